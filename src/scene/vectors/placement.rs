//! Between the coordinates of a vector file and the scene's pixel positions.

use gdal::spatial_ref::SpatialRef;
use gdal::{GeoTransform, GeoTransformEx};
use itertools::{Itertools, iproduct};

use super::{Fault, Format, Polygon, Ring};
use crate::geo::{Grid, Registration};

/// The way from a file's coordinates to the scene.
pub(super) struct Placement {
    /// To the scene's pixels, or to those of the frame if there is a reprojection.
    pixel_from_file: GeoTransform,
    reprojection: Option<Reprojection>,
}

/// Treats the file as a raster, the frame, that just holds its outlines.
struct Reprojection {
    scene_from_frame: Registration,
    /// The scene's place in the frame, with a margin.
    scene: Extent,
}

/// A straight edge is followed in pieces of this many pixels, as it bends in another projection.
const PIECE_PIXELS: f64 = 8.0;

impl Placement {
    /// Coordinates without a system are taken to be in the scene's.
    pub fn new(
        scene: &Grid,
        format: Format,
        file_wkt: Option<String>,
        positions: impl Iterator<Item = [f64; 2]>,
    ) -> Result<Self, Fault> {
        const SIDE: u32 = 1024;
        let is_projected = |grid: &Grid| grid.lon_lat(&[]).is_some();
        if !is_projected(scene) && [Format::GPX, Format::KML].contains(&format) {
            return Err("is in degrees, but the scene has no map projection".into());
        }
        let extent = Extent::of(positions);
        let file_wkt = meant_system(file_wkt, format, &extent, scene);
        let Extent { low, high } = extent.with_area();
        let [width, height] = [0, 1].map(|axis| (high[axis] - low[axis]) / f64::from(SIDE));
        let file_from_frame = [low[0], width, 0.0, high[1], 0.0, -height];
        let frame = Grid {
            map_from_pixel: Some(file_from_frame),
            crs_wkt: file_wkt,
            ..Grid::plain(SIDE, SIDE)
        };
        if !is_projected(scene) || !is_projected(&frame) {
            return Ok(Self {
                pixel_from_file: map_from_pixel(scene).invert()?,
                reprojection: None,
            });
        }

        let frame_from_scene = Registration::new(scene, &frame)?;
        let along = |side: u32| (-1..=33).map(move |node| f64::from(side) * f64::from(node) / 32.0);
        let mesh = iproduct!(along(scene.width), along(scene.height));
        let reprojection = Reprojection {
            scene_from_frame: Registration::new(&frame, scene)?,
            scene: Extent::of(mesh.map(|at| frame_from_scene.position(at.into()))),
        };
        Ok(Self { pixel_from_file: file_from_frame.invert()?, reprojection: Some(reprojection) })
    }

    /// NaN where the scene's projection does not reach.
    pub fn position(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let at = self.pixel_from_file.apply(x, y).into();
        self.reprojection.as_ref().map_or(at, |onward| onward.scene_from_frame.position(at))
    }

    /// None for a line far from the scene, which its projection could throw anywhere.
    pub fn line(&self, line: &Ring) -> Option<Ring> {
        let line = transformed(line, &self.pixel_from_file);
        let Some(reprojection) = &self.reprojection else { return Some(line) };
        let is_near = Extent::of(line.iter().copied()).meets(&reprojection.scene);
        is_near.then(|| reprojection.line(&line))
    }

    /// Leaves out rings far from the scene.
    pub fn on_scene(&self, polygon: &Polygon) -> Polygon {
        polygon.iter().filter_map(|ring| self.line(ring)).collect()
    }
}

/// GeoJSON, KML and GPX are degrees on Earth by their standards, and say so whatever they hold.
/// On another body they are that body's degrees, and numbers too large for degrees are the scene's.
fn meant_system(
    stated: Option<String>,
    format: Format,
    extent: &Extent,
    scene: &Grid,
) -> Option<String> {
    let system = Grid { crs_wkt: stated, ..Grid::plain(1, 1) };
    let is_by_default = [Format::GeoJson, Format::KML, Format::GPX].contains(&format)
        && system.is_geographic()
        && system.body().as_deref() == Some("Earth");
    if !is_by_default {
        return system.crs_wkt;
    }
    let degrees = Extent { low: [-360.0, -90.0], high: [360.0, 90.0] };
    if !extent.meets(&degrees) {
        return None;
    }
    let on_body = |name: String| SpatialRef::from_definition(&name).ok()?.to_wkt().ok();
    scene.geographic_crs().and_then(on_body).or(system.crs_wkt)
}

impl Reprojection {
    fn line(&self, in_frame: &Ring) -> Ring {
        const MOST_PIECES: usize = 4096;
        let corners = in_frame.iter().map(|&at| (at, self.scene_from_frame.position(at)));
        let edges = corners.tuple_windows().flat_map(|((from, a), (to, b))| {
            // An edge that circles a pole is long in the frame, though its ends meet on the scene.
            match pieces(a, b).max(pieces(from, to)).min(MOST_PIECES) {
                1 => vec![b],
                pieces => self.scene_from_frame.line(from, to, pieces + 1),
            }
        });
        let first = in_frame.first().map(|&at| self.scene_from_frame.position(at));
        first
            .into_iter()
            .chain(edges)
            .filter(|at| at.iter().all(|value| value.is_finite()))
            .collect()
    }
}

/// A polygon of pixel positions in the scene's own system.
pub(super) fn on_map(polygon: &Polygon, scene: &Grid) -> Polygon {
    polygon.iter().map(|ring| transformed(ring, &map_from_pixel(scene))).collect()
}

/// The polygons of several regions in degrees, unless straight lines in degrees cannot follow them:
/// across the date line, or near a pole.
pub(super) fn in_degrees(regions: &[Vec<Polygon>], scene: &Grid) -> Option<Vec<Vec<Polygon>>> {
    const LONGEST_PIECE_DEG: f64 = 1.0;
    let mut regions = regions.to_vec();
    let mut rings = regions.iter_mut().flatten().flatten().collect_vec();
    for ring in &mut rings {
        **ring = in_pieces(ring);
    }
    let positions = rings.iter().flat_map(|ring| ring.iter().copied()).collect_vec();
    let mut degrees = scene.lon_lat(&positions)?.into_iter();
    for ring in rings {
        *ring = degrees.by_ref().take(ring.len()).collect();
        if ring.iter().tuple_windows().any(|(a, b)| (a[0] - b[0]).abs() > LONGEST_PIECE_DEG) {
            return None;
        }
    }
    Some(regions)
}

fn in_pieces(ring: &Ring) -> Ring {
    let starts = ring.iter().tuple_windows().flat_map(|(&a, &b)| {
        let pieces = pieces(a, b);
        let shares = (0..pieces).map(move |piece| piece as f64 / pieces as f64);
        shares.map(move |share| [0, 1].map(|axis| a[axis] + share * (b[axis] - a[axis])))
    });
    starts.chain(ring.last().copied()).collect()
}

fn pieces(a: [f64; 2], b: [f64; 2]) -> usize {
    (((a[0] - b[0]).hypot(a[1] - b[1]) / PIECE_PIXELS).ceil() as usize).max(1)
}

/// A scene that lies nowhere hangs from the origin, as QGIS lays it.
fn map_from_pixel(scene: &Grid) -> GeoTransform {
    scene.map_from_pixel.unwrap_or([0.0, 1.0, 0.0, 0.0, 0.0, -1.0])
}

fn transformed(ring: &Ring, affine: &GeoTransform) -> Ring {
    ring.iter().map(|&[x, y]| affine.apply(x, y).into()).collect()
}

struct Extent {
    low: [f64; 2],
    high: [f64; 2],
}

impl Extent {
    fn of(points: impl Iterator<Item = [f64; 2]>) -> Self {
        let nothing = Self { low: [f64::INFINITY; 2], high: [f64::NEG_INFINITY; 2] };
        points.fold(nothing, |Self { low, high }, [x, y]| Self {
            low: [low[0].min(x), low[1].min(y)],
            high: [high[0].max(x), high[1].max(y)],
        })
    }

    /// A point, or a line along an axis, is widened so that a frame can hold it.
    fn with_area(&self) -> Self {
        const LEAST: f64 = 1e-5;
        let lack = |axis: usize| (LEAST - (self.high[axis] - self.low[axis])).max(0.0);
        Self {
            low: [0, 1].map(|axis| self.low[axis] - lack(axis)),
            high: [0, 1].map(|axis| self.high[axis] + lack(axis)),
        }
    }

    fn meets(&self, other: &Self) -> bool {
        (0..2).all(|axis| self.low[axis] <= other.high[axis] && other.low[axis] <= self.high[axis])
    }
}
