use std::str::FromStr;

use itertools::Itertools;

use crate::mission::Output;
use crate::{Error, Result};

/// A kind of file that a command plan is written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Timed drive and measure commands, with all that is known about them.
    Json,
    /// A row for each waypoint.
    Csv,
    /// The route as a line, and its waypoints as points, in degrees.
    GeoJson,
    /// The same in the scene's own map system.
    GeoPackage,
    /// A command sequence for NASA's AMMOS tools.
    SeqJson,
    /// A plan for QGroundControl.
    Qgc,
    /// A list of waypoints for ArduPilot.
    Mavlink,
    /// A route for a handheld receiver.
    Gpx,
    /// A route for Google Earth.
    Kml,
    /// The mission without its imagery.
    HypothesisMap,
    /// A page for the planning meeting.
    Report,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 11] = [
        Self::Json,
        Self::Csv,
        Self::GeoJson,
        Self::GeoPackage,
        Self::SeqJson,
        Self::Qgc,
        Self::Mavlink,
        Self::Gpx,
        Self::Kml,
        Self::HypothesisMap,
        Self::Report,
    ];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    /// Its name in the window.
    pub fn title(self) -> &'static str {
        self.names()[1]
    }

    /// What its files end in.
    pub fn extension(self) -> &'static str {
        self.names()[2]
    }

    /// Who reads it, in a few words.
    pub fn audience(self) -> &'static str {
        self.names()[3]
    }

    /// Whether a vehicle runs it as it stands, so that it must not go on past a night.
    pub fn holds_one_day(self) -> bool {
        matches!(self, Self::SeqJson | Self::Qgc | Self::Mavlink)
    }

    /// What a file of it may replace.
    pub fn output(self) -> Output {
        if self == Self::HypothesisMap { Output::HypothesisMap } else { Output::Derived }
    }

    /// Whether a rover or a crew may drive by it, so that writing it sends the plan.
    pub fn commands_rover(self) -> bool {
        !matches!(self, Self::Report | Self::HypothesisMap)
    }

    /// Fails if it cannot describe a scene on this body, or on none.
    pub fn check_body(self, body: Option<&str>) -> Result<()> {
        let is_earth_only =
            |format: &Self| matches!(format, Self::Qgc | Self::Mavlink | Self::Gpx | Self::Kml);
        if !is_earth_only(&self) || body == Some("Earth") {
            return Ok(());
        }
        let scene = body.map_or("has no map coordinates".to_owned(), |body| {
            format!("lies on {}{body}", if body == "Moon" { "the " } else { "" })
        });
        let others = Self::ALL
            .into_iter()
            .filter(|format| !is_earth_only(format))
            .map(Self::name)
            .join(", ");
        Err(Error::invalid(format!(
            "{} describes places on Earth only, and this scene {scene}; these formats would do: {others}",
            self.title()
        )))
    }

    fn names(self) -> [&'static str; 4] {
        match self {
            Self::Json => ["json", "JSON", "json", "Timed commands, for scripts"],
            Self::Csv => ["csv", "CSV", "csv", "For spreadsheets and JMARS"],
            Self::GeoJson => ["geojson", "GeoJSON", "geojson", "For MMGIS and QGIS, in degrees"],
            Self::GeoPackage => {
                ["gpkg", "GeoPackage", "gpkg", "For a GIS, in the scene's map system"]
            }
            Self::SeqJson => [
                "seqjson",
                "SeqJSON",
                "seq.json",
                "Input to a mission's own checks, not a flight product",
            ],
            Self::Qgc => {
                ["qgc", "QGroundControl plan", "plan", "For field rovers on PX4 or ArduPilot"]
            }
            Self::Mavlink => [
                "mavlink",
                "MAVLink waypoints",
                "waypoints",
                "For ArduPilot; a fence goes in a second file",
            ],
            Self::Gpx => ["gpx", "GPX", "gpx", "For a field crew's receivers"],
            Self::Kml => ["kml", "KML", "kml", "For Google Earth"],
            Self::HypothesisMap => [
                "hypothesis-map",
                "Hypothesis map",
                "hmap",
                "The beliefs themselves, for a rover that plans",
            ],
            Self::Report => ["report", "Report", "html", "One page for the planning meeting"],
        }
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|format| format.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| {
            Error::invalid(format!("the formats are {}", Self::ALL.map(Self::name).join(", ")))
        })
    }
}
