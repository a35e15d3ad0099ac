//! Command plans, and the formats that they are exported in: a file each.

mod csv;
mod geojson;
mod json;
mod plan;

use std::path::Path;
use std::str::FromStr;

use itertools::Itertools;
pub use plan::{CommandPlan, Stop};

use crate::disk::write_atomically;
use crate::{Error, Result};

/// A kind of file that a command plan is written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Timed drive and measure commands, with all that is known about them.
    Json,
    /// A row for each waypoint.
    Csv,
    /// The route as a line, and its measurements as points.
    GeoJson,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 3] = [Self::Json, Self::Csv, Self::GeoJson];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Csv => "csv",
            Self::GeoJson => "geojson",
        }
    }

    /// Its name in the window.
    pub fn title(self) -> &'static str {
        match self {
            Self::Json => "JSON",
            Self::Csv => "CSV",
            Self::GeoJson => "GeoJSON",
        }
    }

    /// What its files end in.
    pub fn extension(self) -> &'static str {
        self.name()
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|format| format.name().eq_ignore_ascii_case(name)).ok_or_else(
            || {
                Error::invalid(format!(
                    "the formats are {}",
                    Self::ALL.map(Self::name).iter().join(", ")
                ))
            },
        )
    }
}

impl CommandPlan {
    /// The plan in a format. The same plan always gives the same text.
    pub fn text(&self, format: Format) -> String {
        match format {
            Format::Json => format!("{:#}\n", json::document(self)),
            Format::Csv => csv::text(self),
            Format::GeoJson => format!("{:#}\n", geojson::document(self)),
        }
    }

    /// Writes the plan atomically.
    pub fn export(&self, format: Format, path: &Path) -> Result<()> {
        write_atomically(path, self.text(format).as_bytes())
    }
}
