use std::sync::Mutex;

use gdal::GeoTransformEx;

use super::crs::{Crs, Projection, nearest_turn};
use super::grid::apply;
use super::{Alignment, Grid, lerp};
use crate::{Error, Result};

/// Finds the scene's pixel positions in a layer that has a grid of its own.
pub struct Registration {
    /// `None` where the two share their pixels.
    route: Option<Route>,
    alignment: Alignment,
}

/// How far an interpolated position may lie from the true one, in the layer's pixels.
const TOLERANCE: f64 = 0.01;

impl Registration {
    /// Fails, in words about the layer, if it lies on another body or beside the scene, or if the
    /// two differ in size and one has no projection.
    pub fn new(scene: &Grid, layer: &Grid) -> Result<Self> {
        let same_size = scene.bounds() == layer.bounds();
        let (Some(from), Some(to)) = (scene.georeference(), layer.georeference()) else {
            let unplaced = if layer.georeference().is_none() { "it" } else { "the scene" };
            return same_size.then_some(Self::by(None)).ok_or_else(|| {
                Error::invalid(format!(
                    "has {} × {} pixels where the scene has {} × {}, and {unplaced} has no map \
                     projection to line them up by",
                    layer.width, layer.height, scene.width, scene.height
                ))
            });
        };
        if from.1.body() != to.1.body() {
            let [here, there] = [layer, scene].map(|g| g.body().unwrap_or("no stated body".into()));
            return Err(Error::invalid(format!("lies on {here}, but the scene is on {there}")));
        }
        let routes = Route::new(&from, &to, layer).zip(Route::new(&to, &from, scene));
        let (route, back) = routes
            .ok_or_else(|| Error::invalid("its map system cannot be converted to the scene's"))?;
        if same_size && scene.mesh(2).all(|at| is_near(route.position(at), at)) {
            return Ok(Self::by(None));
        }
        if !route.reaches(scene, layer) && !back.reaches(layer, scene) {
            return Err(Error::invalid("does not overlap the scene"));
        }
        Ok(Self::by(Some(route)))
    }

    /// For a layer that is taken to cover just what the scene does.
    pub fn stretched(scene: &Grid, layer: &Grid) -> Self {
        let [across, down] = [(layer.width, scene.width), (layer.height, scene.height)]
            .map(|(own, scenes)| f64::from(own) / f64::from(scenes));
        Self::by(Some(Route {
            map_from_pixel: [0.0, 1.0, 0.0, 0.0, 0.0, 1.0],
            projections: None,
            longitudes: None,
            pixel_from_map: [0.0, across, 0.0, 0.0, 0.0, down],
        }))
    }

    fn by(route: Option<Route>) -> Self {
        Self { route, alignment: Alignment::default() }
    }

    /// The same for a layer that control points have moved.
    #[must_use]
    pub fn aligned(self, alignment: Alignment) -> Self {
        Self { alignment, ..self }
    }

    /// The layer's pixels along a side of the scene's pixel at a position, by the longer side.
    pub fn pixels_per_pixel(&self, [x, y]: [f64; 2]) -> f64 {
        let [here, right, below] = [[x, y], [x + 1.0, y], [x, y + 1.0]].map(|at| self.position(at));
        let [across, down] =
            [right, below].map(|there| (there[0] - here[0]).hypot(there[1] - here[1]));
        across.max(down)
    }

    /// Whether the layer's pixels are the scene's.
    pub fn is_identity(&self) -> bool {
        self.route.is_none() && self.alignment == Alignment::default()
    }

    /// The layer's position for one of the scene; NaN where the layer's projection has none.
    pub fn position(&self, at: [f64; 2]) -> [f64; 2] {
        let at = self.alignment.shown(at);
        self.route.as_ref().map_or(at, |route| route.position(at))
    }

    /// The layer's positions for `count` evenly spaced ones, from `from` to `to` inclusive.
    pub fn line(&self, from: [f64; 2], to: [f64; 2], count: usize) -> Vec<[f64; 2]> {
        let last = count.saturating_sub(1);
        let exact = |index: usize| self.position(lerp(from, to, index as f64 / last.max(1) as f64));
        let mut positions = vec![exact(0); count];
        if last > 0 {
            positions[last] = exact(last);
            fill_between(&mut positions, 0, &exact);
        }
        positions
    }
}

/// Fills in what lies between two known ends. Projecting is slow, so the line is halved only until
/// its pieces are straight.
fn fill_between(line: &mut [[f64; 2]], first_index: usize, exact: &impl Fn(usize) -> [f64; 2]) {
    // A long S-shaped piece could pass for straight at its middle.
    const LONGEST_PIECE: usize = 128;
    let last = line.len() - 1;
    if last < 2 {
        return;
    }
    let (start, end, middle) = (line[0], line[last], last / 2);
    let straight = |index: usize| lerp(start, end, index as f64 / last as f64);
    line[middle] = exact(first_index + middle);
    if last <= LONGEST_PIECE && is_near(line[middle], straight(middle)) {
        line.iter_mut().enumerate().for_each(|(index, position)| *position = straight(index));
    } else {
        fill_between(&mut line[..=middle], first_index, exact);
        fill_between(&mut line[middle..], first_index + middle, exact);
    }
}

fn is_near(a: [f64; 2], b: [f64; 2]) -> bool {
    (a[0] - b[0]).hypot(a[1] - b[1]) <= TOLERANCE
}

/// The way from one grid's pixels over the map to another's.
struct Route {
    map_from_pixel: [f64; 6],
    /// Out of one system and into the other, where they differ.
    projections: Option<Mutex<[Projection; 2]>>,
    /// The central x and the full turn of a target whose longitudes may count from 0 to 360.
    longitudes: Option<(f64, f64)>,
    pixel_from_map: [f64; 6],
}

impl Route {
    fn new(from: &([f64; 6], Crs), to: &([f64; 6], Crs), target: &Grid) -> Option<Self> {
        let projections = match from.1 == to.1 {
            true => None,
            false => Some(Mutex::new([from.1.projection()?, to.1.projection()?])),
        };
        let centre = apply(&to.0, [target.width, target.height].map(|side| f64::from(side) / 2.0));
        Some(Self {
            map_from_pixel: from.0,
            projections,
            longitudes: to.1.full_turn().map(|turn| (centre[0], turn)),
            pixel_from_map: to.0.invert().ok()?,
        })
    }

    fn position(&self, at: [f64; 2]) -> [f64; 2] {
        let mut on_map = apply(&self.map_from_pixel, at);
        if let Some(projections) = &self.projections {
            let [from, to] = &*projections.lock().expect("projecting does not panic");
            on_map = from.convert(on_map, to).unwrap_or([f64::NAN; 2]);
        }
        if let Some((centre, full_turn)) = self.longitudes {
            on_map[0] = nearest_turn(on_map[0], centre, full_turn);
        }
        apply(&self.pixel_from_map, on_map)
    }

    fn reaches(&self, source: &Grid, target: &Grid) -> bool {
        let within = |at: f64, side: u32| 0.0 < at && at < f64::from(side);
        let mut positions = source.mesh(32).map(|at| self.position(at));
        positions.any(|[x, y]| within(x, target.width) && within(y, target.height))
    }
}
