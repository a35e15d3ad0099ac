use gdal::vector::{
    Feature, Geometry, LayerAccess, LayerOptions, OGRFieldType, OGRwkbGeometryType,
};
use gdal::{Dataset, DriverManager, config};
use itertools::Itertools;
use serde_json::{Map, Value};

use super::write::system;
use super::{Fault, Format};
use crate::geo::prepare_gdal;
use crate::{Error, Result};

/// A layer of points or lines.
pub struct Features {
    /// The layer's name.
    pub name: &'static str,
    /// Whether each feature is a line through its positions, and not a point at its only one.
    pub are_lines: bool,
    /// The map positions and the attributes of each. All have the same attributes.
    pub features: Vec<(Vec<[f64; 2]>, Attributes)>,
}

type Attributes = Map<String, Value>;

/// What GDAL would otherwise take from the clock, so that no two files were alike.
const DATE_OPTION: &str = "OGR_CURRENT_DATE";

/// The bytes of a GeoPackage of these layers.
pub fn geopackage(crs_wkt: &str, layers: &[Features]) -> Result<Vec<u8>> {
    let write = || -> Result<_, Fault> {
        prepare_gdal();
        let scratch = tempfile::tempdir()?;
        let path = scratch.path().join("features.gpkg");
        config::set_thread_local_config_option(DATE_OPTION, "2000-01-01T00:00:00.000Z")?;
        let mut dataset = DriverManager::get_driver_by_name(Format::GeoPackage.driver())?
            .create_vector_only(&path)?;
        let mut transaction = dataset.start_transaction()?;
        layers.iter().try_for_each(|layer| write_layer(&mut transaction, crs_wkt, layer))?;
        transaction.commit()?;
        dataset.close()?;
        config::clear_thread_local_config_option(DATE_OPTION)?;
        Ok(std::fs::read(path)?)
    };
    write().map_err(|fault| Error::invalid(format!("the GeoPackage cannot be made: {fault}")))
}

fn write_layer(
    dataset: &mut Dataset,
    crs_wkt: &str,
    Features { name, are_lines, features }: &Features,
) -> Result<(), Fault> {
    let ty =
        if *are_lines { OGRwkbGeometryType::wkbLineString } else { OGRwkbGeometryType::wkbPoint };
    let layer = dataset.create_layer(LayerOptions {
        name,
        srs: system(Some(crs_wkt))?.as_ref(),
        ty,
        options: None,
    })?;
    let kind = |name: &String| match features
        .iter()
        .map(|(_, fields)| &fields[name])
        .find(|value| !value.is_null())
    {
        Some(value) if value.is_f64() => OGRFieldType::OFTReal,
        Some(value) if value.is_i64() || value.is_boolean() => OGRFieldType::OFTInteger64,
        _ => OGRFieldType::OFTString,
    };
    let names = features.iter().take(1).flat_map(|(_, fields)| fields.keys());
    layer.create_defn_fields(&names.map(|name| (name.as_str(), kind(name))).collect_vec())?;

    for (positions, fields) in features {
        let mut feature = Feature::new(layer.defn())?;
        for (index, value) in fields.values().enumerate() {
            match value {
                Value::Null => {}
                Value::Bool(flag) => feature.set_field_integer64(index, (*flag).into())?,
                // GDAL reads a number from its text, with every digit.
                other => feature.set_field_string(
                    index,
                    &other
                        .as_str()
                        .map_or_else(|| other.to_string(), |text| text.replace('\0', "")),
                )?,
            }
        }
        let mut geometry = Geometry::empty(ty)?;
        positions.iter().for_each(|&position| geometry.add_point_2d(position.into()));
        feature.set_geometry(geometry)?;
        feature.create(&layer)?;
    }
    Ok(())
}
