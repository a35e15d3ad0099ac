use std::collections::HashSet;
use std::path::Path;

use gdal::vector::{Geometry, Layer, LayerAccess, OGRwkbGeometryType, geometry_type_flatten};

use super::attributes::{self, FullNames};
use super::open::Source;
use super::placement::Placement;
use super::{Fault, Format, Outline, Outlines, Polygon, Ring, fill};
use crate::geo::Grid;
use crate::raster::{Label, Labels};
use crate::work::Progress;
use crate::{Error, Result, ffi};

/// Lays the polygons and closed lines of a file on `grid`. A pixel belongs to the last feature that
/// holds its centre, and features that hold none are left out.
///
/// Features with the same `id` are one region. Unless all have an `id` from 1 to 65,535, they count
/// from 1.
pub fn read(path: impl AsRef<Path>, grid: &Grid, progress: &Progress) -> Result<Outlines> {
    let outlines = outlines(path.as_ref(), grid, progress);
    progress.check()?;
    outlines.map_err(|fault| Error::file(path, fault))
}

/// A feature, in the file's coordinates. It has no polygons if it has no geometry at all.
struct Shape {
    outline: Outline,
    polygons: Vec<Polygon>,
}

fn outlines(path: &Path, grid: &Grid, progress: &Progress) -> Result<Outlines, Fault> {
    let format = Format::of(path)?;
    let source = Source::open(path, format)?;
    let full_names =
        if format == Format::Shapefile { FullNames::load(path)? } else { FullNames::default() };
    for mut layer in source.dataset.layers() {
        let shapes = shapes(&mut layer, &full_names, progress);
        source.require_self_contained()?;
        let shapes = shapes?;
        if shapes.iter().any(|shape| !shape.polygons.is_empty()) {
            let corners = shapes.iter().flat_map(|shape| &shape.polygons).flatten().flatten();
            let placement = Placement::new(grid, format, system_wkt(&layer), corners.copied())?;
            return painted(shapes, &placement, grid, progress);
        }
    }
    Err("holds no polygons or closed lines".into())
}

fn shapes(layer: &mut Layer, names: &FullNames, progress: &Progress) -> Result<Vec<Shape>, Fault> {
    let id_is_key = ffi::key_column(layer).eq_ignore_ascii_case(attributes::ID)
        && layer.defn().field_index(attributes::ID).is_err();

    let mut shapes = Vec::new();
    ffi::clear_last_error();
    for feature in layer.features() {
        progress.check()?;
        require_no_failure()?;
        let mut outline = attributes::of_feature(&feature, names);
        if id_is_key {
            outline.id = feature.fid().and_then(|key| key.try_into().ok()).unwrap_or(0);
        }
        let polygons = feature.geometry_by_index(0).ok().map(polygons).transpose()?;
        if polygons.as_ref().is_none_or(|polygons| !polygons.is_empty()) {
            shapes.push(Shape { outline, polygons: polygons.unwrap_or_default() });
        }
        if shapes.len() > Label::MAX.into() {
            return Err(format!("has more than {} outlines", Label::MAX).into());
        }
    }
    require_no_failure()?;
    if shapes.iter().any(|shape| shape.outline.id == 0) {
        shapes.iter_mut().zip(1..=Label::MAX).for_each(|(shape, id)| shape.outline.id = id);
    }
    Ok(shapes)
}

/// GDAL passes over what a damaged file lacks, and only notes that it did.
pub(super) fn require_no_failure() -> Result<(), Fault> {
    ffi::last_failure().map_or(Ok(()), |cause| Err(format!("is damaged: {cause}").into()))
}

fn polygons(geometry: &Geometry) -> Result<Vec<Polygon>, Fault> {
    use OGRwkbGeometryType::*;
    let parts = || (0..geometry.geometry_count()).map(|index| geometry.get_geometry(index));
    let polygon: Polygon = match geometry_type_flatten(geometry.geometry_type()) {
        kind if kind == wkbLineString => ring(geometry).into_iter().collect(),
        kind if kind == wkbPolygon => parts().filter_map(|part| ring(&part)).collect(),
        // A traced outline comes as many open lines that meet at their ends.
        kind if kind == wkbMultiLineString => {
            return ffi::with_polygonized(geometry, polygons).ok_or(NO_POLYGONS)?;
        }
        kind if (wkbCircularString..=wkbMultiSurface).contains(&kind) => {
            return linear(geometry, polygons);
        }
        _ => {
            return Ok(parts()
                .map(|part| polygons(&part))
                .collect::<Result<Vec<_>, _>>()?
                .concat());
        }
    };
    Ok(if polygon.is_empty() { Vec::new() } else { vec![polygon] })
}

const NO_POLYGONS: &str = "has lines that GDAL cannot turn into polygons";

/// Hands over a geometry whose arcs have become many short lines.
pub(super) fn linear<T>(
    curved: &Geometry,
    take: impl FnOnce(&Geometry) -> Result<T, Fault>,
) -> Result<T, Fault> {
    const ARC_STEP_DEG: f64 = 1.0;
    ffi::with_linear(curved, ARC_STEP_DEG, take).ok_or(NO_POLYGONS)?
}

/// A line's corners, if it encloses anything.
fn ring(line: &Geometry) -> Option<Ring> {
    let corners = (0..line.point_count()).map(|index| line.get_point(index as i32));
    let mut ring: Ring = corners.map(|(x, y, _)| [x, y]).collect();
    // A polygon's ring is closed even if its writer forgot to say so.
    if line.geometry_name() == "LINEARRING" && ring.first() != ring.last() {
        ring.push(ring[0]);
    }
    let is_finite = ring.as_flattened().iter().all(|value| value.is_finite());
    (is_finite && ring.len() > 3 && ring.first() == ring.last()).then_some(ring)
}

pub(super) fn system_wkt(layer: &Layer) -> Option<String> {
    let system = layer.spatial_ref()?;
    // A GeoPackage has systems that stand for none.
    let is_defined = !system.name()?.starts_with("Undefined");
    is_defined.then(|| system.to_wkt().ok()).flatten()
}

fn painted(
    shapes: Vec<Shape>,
    placement: &Placement,
    grid: &Grid,
    progress: &Progress,
) -> Result<Outlines, Fault> {
    let mut labels = Labels::new(grid.width, grid.height);
    let (mut regions, mut ids) = (Vec::new(), HashSet::new());
    progress.begin(shapes.len());
    for Shape { outline, polygons } in shapes {
        let placed: Vec<_> = polygons.iter().map(|polygon| placement.on_scene(polygon)).collect();
        let spans = fill::covered(&placed, grid.bounds());
        let (id, is_kept) = (outline.id, polygons.is_empty() || !spans.is_empty());
        labels.paint(spans.into_iter().map(|span| (span, id)), |new, _| new);
        if is_kept && ids.insert(id) {
            regions.push(outline);
        }
        progress.advance(1)?;
    }
    match (labels.is_empty(), grid.map_from_pixel) {
        (false, _) => Ok(Outlines { labels, regions }),
        (true, Some(_)) => Err("does not overlap the scene".into()),
        (true, None) => Err("does not overlap the scene, which has no map projection and so \
                             takes x as the column and y as minus the row"
            .into()),
    }
}
