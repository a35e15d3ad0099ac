//! The points, lines and polygons of any vector file, at their positions on a scene.

use std::path::Path;

use gdal::vector::{Geometry, Layer, LayerAccess, OGRwkbGeometryType, geometry_type_flatten};
use itertools::Itertools;

use super::open::Source;
use super::placement::Placement;
use super::read::{linear, require_no_failure, system_wkt};
use super::{Fault, Format, attributes, fill};
use crate::geo::{Grid, PixelRect};
use crate::raster::Span;
use crate::table::folded;
use crate::work::Progress;
use crate::{Error, Result, ffi};

/// One feature of a vector file. In its positions, a pixel covers `col..col + 1`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Feature {
    /// The names and values of the attributes that it has set.
    pub attributes: Vec<(String, String)>,
    /// Its points. One that the scene's projection does not reach is NaN.
    pub points: Vec<[f64; 2]>,
    /// Its lines.
    pub lines: Vec<Vec<[f64; 2]>>,
    /// Its polygons, each an outer ring and its holes. A ring's last corner repeats its first.
    pub polygons: Vec<Vec<Vec<[f64; 2]>>>,
}

/// The most corners and points that a file may have.
const MAX_POSITIONS: usize = 10_000_000;

/// Reads the features of all the layers of a file. Straight edges bend with the projection.
pub fn read_features(path: &Path, grid: &Grid, progress: &Progress) -> Result<Vec<Feature>> {
    let features = placed(path, grid, progress, |feature, placement| Feature {
        points: feature.points.iter().map(|&at| placement.position(at)).collect(),
        lines: feature.lines.iter().filter_map(|line| placement.line(line)).collect(),
        polygons: feature.polygons.iter().map(|polygon| placement.on_scene(polygon)).collect(),
        attributes: feature.attributes,
    });
    progress.check()?;
    features.map_err(|fault| Error::file(path, fault))
}

/// Reads the lines of a file in its order, corner for corner, as a route would be driven.
///
/// In their positions a pixel covers `col..col + 1`, so its centre is at halves. They may leave the
/// scene. It fails if the file has no line.
pub fn read_lines(path: impl AsRef<Path>, grid: &Grid) -> Result<Vec<Vec<[f64; 2]>>> {
    let path = path.as_ref();
    let lines = placed(path, grid, &Progress::default(), |feature, placement| {
        let corners = |line: &Vec<_>| line.iter().map(|&at| placement.position(at)).collect_vec();
        feature.lines.iter().map(corners).collect_vec()
    });
    let lines = lines.map_err(|fault| Error::file(path, fault))?.concat();
    if lines.is_empty() {
        Err(Error::file(path, "holds no lines"))
    } else if lines.iter().flatten().flatten().any(|value| !value.is_finite()) {
        Err(Error::file(path, "has a line that goes where the scene's projection does not reach"))
    } else {
        Ok(lines)
    }
}

impl Feature {
    /// The value of the attribute with this name, whatever its letter case.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        let found = self.attributes.iter().find(|(own, _)| folded(own) == folded(name));
        found.map(|(_, value)| value.as_str())
    }

    /// The pixels of a grid that any part of it touches, in raster order.
    pub fn touched(&self, grid: PixelRect) -> Vec<Span> {
        let dots = self.points.iter().map(std::slice::from_ref);
        let lines = self.lines.iter().map(Vec::as_slice).chain(dots);
        let spans = lines.flat_map(|line| fill::touched_by_line(line, grid));
        fill::merged(spans.chain(fill::touched(&self.polygons, grid)))
    }

    /// The pixels of a grid whose centres lie in its polygons, in raster order.
    pub fn covered(&self, grid: PixelRect) -> Vec<Span> {
        fill::covered(&self.polygons, grid)
    }

    /// All its points and corners.
    pub fn positions(&self) -> impl Iterator<Item = [f64; 2]> {
        let lines = self.lines.iter().chain(self.polygons.iter().flatten());
        self.points.iter().chain(lines.flatten()).copied()
    }

    fn add(&mut self, geometry: &Geometry) -> Result<(), Fault> {
        use OGRwkbGeometryType::*;
        let parts = || (0..geometry.geometry_count()).map(|index| geometry.get_geometry(index));
        match geometry_type_flatten(geometry.geometry_type()) {
            _ if geometry.is_empty() => {}
            kind if kind == wkbPoint => self.points.extend(corners(geometry)),
            kind if kind == wkbLineString => self.lines.push(corners(geometry)),
            kind if kind == wkbPolygon => {
                self.polygons.push(parts().map(|ring| closed(corners(&ring))).collect());
            }
            kind if (wkbCircularString..=wkbMultiSurface).contains(&kind) => {
                linear(geometry, |straightened| self.add(straightened))?;
            }
            _ => parts().try_for_each(|part| self.add(&part))?,
        }
        Ok(())
    }
}

fn placed<T>(
    path: &Path,
    grid: &Grid,
    progress: &Progress,
    place: impl Fn(Feature, &Placement) -> T,
) -> Result<Vec<T>, Fault> {
    let format = Format::to_read(path)?;
    let source = Source::open(path, format)?;
    let (mut placed, mut beside) = (Vec::new(), None);
    // GDAL lists the corners of a GPX file's lines once more, as layers of points.
    let is_repeat = |layer: &Layer| format == Format::GPX && layer.name().ends_with("_points");
    for mut layer in source.dataset.layers().filter(|layer| !is_repeat(layer)) {
        let features = features(&mut layer, progress);
        source.require_self_contained()?;
        let features = features?;
        let Some(first) = features.first() else { continue };
        let positions = features.iter().flat_map(Feature::positions);
        match Placement::new(grid, format, system_wkt(&layer), positions) {
            Ok(at) => placed.extend(features.into_iter().map(|feature| place(feature, &at))),
            Err(fault) => {
                let name = first.attribute(attributes::NAME).map(|name| format!("\"{name}\" "));
                let name = name.filter(|_| features.len() == 1).unwrap_or_default();
                beside.get_or_insert(format!("{name}{fault}"));
            }
        }
    }
    match beside {
        Some(fault) => Err(fault.into()),
        None if placed.is_empty() => Err("holds no points, lines or polygons".into()),
        None => Ok(placed),
    }
}

/// Those that have a geometry, in the file's coordinates.
fn features(layer: &mut Layer, progress: &Progress) -> Result<Vec<Feature>, Fault> {
    let (mut features, mut positions) = (Vec::new(), 0);
    ffi::clear_last_error();
    for stored in layer.features() {
        progress.check()?;
        require_no_failure()?;
        let texts = attributes::values(&stored).map(|(name, text, _)| (name, text));
        let mut feature = Feature { attributes: texts.collect(), ..Feature::default() };
        if let Ok(geometry) = stored.geometry_by_index(0) {
            feature.add(geometry)?;
        }
        if feature.positions().flatten().any(|value| !value.is_finite()) {
            return Err("has a position that is not a number".into());
        }
        let count = feature.positions().count();
        positions += count;
        if positions > MAX_POSITIONS {
            return Err(format!("has more than {MAX_POSITIONS} corners and points").into());
        }
        features.extend((count > 0).then_some(feature));
    }
    require_no_failure().map(|()| features)
}

fn corners(geometry: &Geometry) -> Vec<[f64; 2]> {
    let corners = (0..geometry.point_count()).map(|index| geometry.get_point(index as i32));
    corners.map(|(x, y, _)| [x, y]).collect()
}

fn closed(mut ring: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    ring.extend(ring.first().copied().filter(|first| ring.last() != Some(first)));
    ring
}
