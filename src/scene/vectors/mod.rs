//! Vector files: regions in and out, and any features in. `docs/regions.md` gives the rules.

mod attributes;
mod features;
mod fill;
mod geopackage;
mod open;
mod placement;
mod read;
mod trace;
mod write;

use std::path::Path;

pub use features::{Feature, read_features, read_lines};
pub use geopackage::{Features, geopackage};
pub use read::read;
pub use trace::polygons as traced_polygons;
pub use write::{companions, write};

use super::format::{Fault, extension};
use crate::raster::{Label, Labels, Rgb};

/// Regions on a scene's grid, with what a vector file says about them.
#[derive(Clone, Debug, PartialEq)]
pub struct Outlines {
    /// Each pixel's region id.
    pub labels: Labels,
    /// In the order of the file.
    pub regions: Vec<Outline>,
}

/// The attributes of one region.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outline {
    /// Its label.
    pub id: Label,
    /// The `name` attribute.
    pub name: Option<String>,
    /// The `colour` attribute.
    pub colour: Option<Rgb>,
    /// Its other attributes that are numbers, in the order of the file's columns.
    pub numbers: Vec<(String, f64)>,
}

/// Whether a file is named like one that [`read`] and [`write()`] take.
pub fn is_vector(path: impl AsRef<Path>) -> bool {
    Format::of(path.as_ref()).is_ok()
}

/// Whether a file is named like one that [`read_features`] takes.
pub fn is_readable(path: impl AsRef<Path>) -> bool {
    Format::to_read(path.as_ref()).is_ok()
}

/// Corners in order, of which the last repeats the first.
type Ring = Vec<[f64; 2]>;

/// An outer ring and its holes.
type Polygon = Vec<Ring>;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    GeoJson,
    Shapefile,
    GeoPackage,
    /// One that is never written, by its driver.
    Other(&'static str),
}

impl Format {
    const GPX: Self = Self::Other("GPX");
    const KML: Self = Self::Other("KML");

    fn to_read(path: &Path) -> Result<Self, Fault> {
        match extension(path).as_str() {
            "json" => Ok(Self::GeoJson),
            "gpx" => Ok(Self::GPX),
            "kml" => Ok(Self::KML),
            "fgb" => Ok(Self::Other("FlatGeobuf")),
            _ => Self::of(path).map_err(|_| {
                "expected a name that ends in .geojson, .json, .shp, .gpkg, .fgb, .kml or .gpx"
                    .into()
            }),
        }
    }

    fn of(path: &Path) -> Result<Self, Fault> {
        match extension(path).as_str() {
            "geojson" => Ok(Self::GeoJson),
            "shp" => Ok(Self::Shapefile),
            "gpkg" => Ok(Self::GeoPackage),
            _ => Err("expected a name that ends in .geojson, .shp or .gpkg".into()),
        }
    }

    /// GDAL's name for it.
    fn driver(self) -> &'static str {
        match self {
            Self::GeoJson => "GeoJSON",
            Self::Shapefile => "ESRI Shapefile",
            Self::GeoPackage => "GPKG",
            Self::Other(driver) => driver,
        }
    }
}
