use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use gdal::spatial_ref::{AxisMappingStrategy, SpatialRef};
use gdal::vector::{
    Feature, FieldDefn, Geometry, LayerAccess, LayerOptions, OGRFieldType, OGRwkbGeometryType,
};
use gdal::{Dataset, DriverManager};
use itertools::Itertools;
use serde_json::json;

use super::attributes::{COLOUR, FullNames, ID, NAME, number_names};
use super::{Fault, Format, Outline, Outlines, Polygon, placement, trace};
use crate::disk::{Scratch, remove_if_there, replace};
use crate::geo::{Grid, prepare_gdal};
use crate::raster::hex;
use crate::work::Progress;
use crate::{Error, Result};

/// Writes each region as one feature along its pixels' edges, in the format that `path` ends in.
///
/// A draft is read back first, and replaces an earlier file only if nothing was lost.
pub fn write(path: impl AsRef<Path>, grid: &Grid, outlines: &Outlines) -> Result<()> {
    let path = path.as_ref();
    let write = || -> Result<(), Fault> {
        prepare_gdal();
        let format = Format::of(path)?;
        let shapes = shapes(outlines)?;
        let scratch = Scratch::beside(path)?;
        let draft = scratch.path().join("regions").with_extension(super::extension(path));
        match format {
            Format::GeoJson => write_geojson(&draft, grid, &outlines.regions, &shapes)?,
            _ => write_table(&draft, format, grid, &outlines.regions, &shapes)?,
        }
        require_same(&super::read(&draft, grid, &Progress::default())?, outlines)?;
        for (new, old) in companions(&draft).zip(companions(path)) {
            if new.exists() { replace(&new, &old) } else { remove_if_there(&old) }?;
        }
        Ok(replace(&draft, path)?)
    };
    write().map_err(|fault| Error::file(path, fault))
}

/// The polygons of each region, in pixel positions.
fn shapes(Outlines { labels, regions }: &Outlines) -> Result<Vec<Vec<Polygon>>, Fault> {
    if labels.is_empty() {
        return Err("there is no painted region to write".into());
    }
    let mut ids = HashSet::from([0]);
    if let Some(region) = regions.iter().find(|region| !ids.insert(region.id)) {
        return Err(format!("a region cannot have the id {}, which is taken", region.id).into());
    }
    let mut spans = labels.spans(labels.bounds()).map(|(span, id)| (id, span)).into_group_map();
    let mut shape =
        |region: &Outline| trace::polygons(&spans.remove(&region.id).unwrap_or_default());
    let shapes = regions.iter().map(&mut shape).collect();
    match spans.keys().min() {
        Some(id) => Err(format!("region {id} is painted but not listed").into()),
        None => Ok(shapes),
    }
}

/// In degrees where that is possible, since many readers of GeoJSON know nothing else.
fn write_geojson(
    path: &Path,
    grid: &Grid,
    regions: &[Outline],
    shapes: &[Vec<Polygon>],
) -> Result<(), Fault> {
    let (shapes, system) = match grid.body().and_then(|_| placement::in_degrees(shapes, grid)) {
        Some(degrees) => (degrees, grid.geographic_crs()),
        None => {
            let on_map =
                |shape: &Vec<_>| shape.iter().map(|p| placement::on_map(p, grid)).collect();
            (shapes.iter().map(on_map).collect(), grid.crs_wkt.clone())
        }
    };
    let features = regions.iter().zip(shapes).map(|(region, polygons)| {
        let mut properties =
            json!({ID: region.id, NAME: region.name, COLOUR: region.colour.map(hex)});
        for (name, number) in &region.numbers {
            properties[name] = json!(number);
        }
        let geometry = (!polygons.is_empty())
            .then(|| json!({"type": "MultiPolygon", "coordinates": polygons}));
        json!({"type": "Feature", "properties": properties, "geometry": geometry}).to_string()
    });
    let crs = system.map(|name| json!({"type": "name", "properties": {"name": name}}));
    let crs = crs.map(|crs| format!("\"crs\":{crs},")).unwrap_or_default();
    let features = features.format(",\n");
    Ok(fs::write(
        path,
        format!("{{\"type\":\"FeatureCollection\",{crs}\"features\":[\n{features}\n]}}\n"),
    )?)
}

/// A Shapefile or GeoPackage, in the scene's own system.
fn write_table(
    path: &Path,
    format: Format,
    grid: &Grid,
    regions: &[Outline],
    shapes: &[Vec<Polygon>],
) -> Result<(), Fault> {
    let mut dataset =
        DriverManager::get_driver_by_name(format.driver())?.create_vector_only(path)?;
    if format == Format::Shapefile {
        let full_names = FullNames::shortening(&number_names(regions));
        full_names.save(path)?;
        write_layer(&mut dataset, Some(&full_names), grid, regions, shapes)?;
    } else {
        let mut transaction = dataset.start_transaction()?;
        write_layer(&mut transaction, None, grid, regions, shapes)?;
        transaction.commit()?;
    }
    Ok(dataset.close()?)
}

fn write_layer(
    dataset: &mut Dataset,
    shapefile: Option<&FullNames>,
    grid: &Grid,
    regions: &[Outline],
    shapes: &[Vec<Polygon>],
) -> Result<(), Fault> {
    let system = system(grid.crs_wkt.as_deref())?;
    let layer = dataset.create_layer(LayerOptions {
        name: "regions",
        srs: system.as_ref(),
        ty: OGRwkbGeometryType::wkbMultiPolygon,
        options: shapefile.and(Some(&["ENCODING=UTF-8"])),
    })?;
    let (whole, text) = (OGRFieldType::OFTInteger, OGRFieldType::OFTString);
    let fixed = [(ID, whole), (NAME, text), (COLOUR, text)];
    layer.create_defn_fields(&fixed)?;
    let names = number_names(regions);
    for &name in &names {
        let column = shapefile.map_or(name, |full_names| full_names.column(name));
        let field = FieldDefn::new(column, OGRFieldType::OFTReal)?;
        if shapefile.is_some() {
            fit_digits(&field, regions.iter().filter_map(|region| number(region, name)));
        }
        let refusal = |_| format!("this format cannot hold an attribute named \"{name}\"");
        field.add_to_layer(&layer).map_err(refusal)?;
    }

    for (region, polygons) in regions.iter().zip(shapes) {
        let mut feature = Feature::new(layer.defn())?;
        feature.set_field_integer(0, region.id.into())?;
        for (index, text) in [(1, region.name.clone()), (2, region.colour.map(hex))] {
            text.map(|text| feature.set_field_string(index, &text)).transpose()?;
        }
        for (name, index) in names.iter().zip(fixed.len()..) {
            number(region, name)
                .map(|number| feature.set_field_double(index, number))
                .transpose()?;
        }
        if !polygons.is_empty() {
            feature.set_geometry(geometry(polygons, grid)?)?;
        }
        feature.create(&layer)?;
    }
    Ok(())
}

/// A system with x before y, whatever its authority says.
pub(super) fn system(wkt: Option<&str>) -> Result<Option<SpatialRef>, Fault> {
    let mut system = wkt.map(SpatialRef::from_wkt).transpose()?;
    if let Some(system) = &mut system {
        system.set_axis_mapping_strategy(AxisMappingStrategy::TraditionalGisOrder);
    }
    Ok(system)
}

fn number(region: &Outline, name: &str) -> Option<f64> {
    region.numbers.iter().find(|(own, _)| own == name).map(|(_, number)| *number)
}

/// A Shapefile holds numbers as text, by default with too few decimals to give them back.
fn fit_digits(field: &FieldDefn, numbers: impl Iterator<Item = f64>) {
    const WIDEST: usize = 254;
    let (mut whole, mut decimals) = (1, 1);
    for text in numbers.map(|number| number.to_string()) {
        let (before, after) = text.split_once('.').unwrap_or((&text, ""));
        // One to spare, as the shortest text of a number need not be its rounding to that length.
        (whole, decimals) = (whole.max(before.len()), decimals.max(after.len() + 1));
    }
    field.set_width((whole + 1 + decimals).min(WIDEST) as i32);
    field.set_precision(decimals.min(WIDEST.saturating_sub(whole + 1)) as i32);
}

fn geometry(polygons: &[Polygon], grid: &Grid) -> Result<Geometry, Fault> {
    let mut whole = Geometry::empty(OGRwkbGeometryType::wkbMultiPolygon)?;
    for polygon in polygons {
        let mut part = Geometry::empty(OGRwkbGeometryType::wkbPolygon)?;
        for corners in placement::on_map(polygon, grid) {
            let mut ring = Geometry::empty(OGRwkbGeometryType::wkbLinearRing)?;
            corners.into_iter().for_each(|corner| ring.add_point_2d(corner.into()));
            part.add_geometry(ring)?;
        }
        whole.add_geometry(part)?;
    }
    Ok(whole)
}

fn require_same(found: &Outlines, meant: &Outlines) -> Result<(), Fault> {
    let lost = |what: String| Err(format!("this format cannot hold {what} exactly").into());
    for (found, meant) in found.regions.iter().zip(&meant.regions) {
        let id = meant.id;
        if let Some((name, _)) = meant.numbers.iter().find(|pair| !found.numbers.contains(pair)) {
            return lost(format!("the attribute \"{name}\" of region {id}"));
        }
        if found.name.as_deref().unwrap_or("") != meant.name.as_deref().unwrap_or("") {
            return lost(format!("the name of region {id}"));
        }
    }
    if found.labels != meant.labels || found.regions.len() != meant.regions.len() {
        return lost("outlines in the scene's map system".to_owned());
    }
    Ok(())
}

/// The other files of a Shapefile, and those that index an earlier one. Other formats have none.
pub fn companions(path: &Path) -> impl Iterator<Item = PathBuf> {
    let endings = ["shx", "dbf", "prj", "cpg", "qix", "sbn", "sbx", FullNames::EXTENSION];
    let is_shapefile = matches!(Format::of(path), Ok(Format::Shapefile));
    endings.into_iter().filter(move |_| is_shapefile).map(|ending| path.with_extension(ending))
}
