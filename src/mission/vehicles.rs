//! Vehicles to start from, and the files in which users keep their own.

use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::table::folded;
use crate::terrain::Rover;
use crate::{Error, Result};

/// A real vehicle's figures, as far as they are published.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VehiclePreset {
    /// What the command line calls it.
    pub name: &'static str,
    /// What the window calls it.
    pub title: &'static str,
    /// Which figures are published, and which assumed.
    pub basis: &'static str,
    figures: VehicleFile,
}

/// A vehicle as its file has it. Only the first two figures must be given.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VehicleFile {
    max_slope_deg: f64,
    speed_m_s: f64,
    footprint_m: Option<f64>,
    margin_m: Option<f64>,
    drive_power_w: Option<f64>,
    measure_time_s: Option<f64>,
    measure_energy_wh: Option<f64>,
}

impl VehiclePreset {
    /// Every preset.
    pub const ALL: [Self; 5] = [
        Self {
            name: "perseverance",
            title: "Perseverance",
            basis: "The slope limit is NASA's, and the speed the median of its drives. The footprint and measuring are assumed, and so is driving on its whole supply.",
            figures: figures(30.0, 72.0 / 3600.0, 3.0, 110.0, [1200.0, 20.0]),
        },
        Self {
            name: "curiosity",
            title: "Curiosity",
            basis: "The slope limit is NASA's, and the speed the median of its drives. The footprint and measuring are assumed, and so is driving on its whole supply.",
            figures: figures(30.0, 34.0 / 3600.0, 3.0, 110.0, [1200.0, 20.0]),
        },
        Self {
            name: "viper",
            title: "VIPER",
            basis: "The slope limit and the prospecting speed are NASA's. The power is its battery over 9 h of work. The footprint and measuring are assumed.",
            figures: figures(15.0, 0.1, 1.5, 600.0, [600.0, 100.0]),
        },
        Self {
            name: "zoe",
            title: "Zoë",
            basis: "The speed is its makers'. All other figures are assumed.",
            figures: figures(20.0, 1.0, 2.0, 150.0, [120.0, 2.0]),
        },
        Self {
            name: "person",
            title: "A person on foot",
            basis: "All figures are assumed.",
            figures: figures(35.0, 1.1, 0.5, 300.0, [300.0, 10.0]),
        },
    ];

    /// The preset with this name or title, whatever its letter case.
    pub fn named(name: &str) -> Option<Self> {
        let name = folded(&name.replace(['-', '_'], " "));
        let is_named = |preset: &Self| {
            let title = folded(preset.title);
            [preset.name, &title, title.trim_start_matches("a ")].contains(&name.as_str())
        };
        Self::ALL.into_iter().find(is_named)
    }

    /// The preset that has these figures, whatever the margin.
    pub fn of(rover: Rover) -> Option<Self> {
        Self::ALL.into_iter().find(|preset| preset.replacing(rover) == rover)
    }

    /// Its figures with the margin of the `old` vehicle, which is the team's caution and not the
    /// vehicle's.
    pub fn replacing(self, old: Rover) -> Rover {
        self.figures.replacing(old)
    }

    /// The presets' names, for a message.
    pub fn names() -> String {
        Self::ALL.iter().map(|preset| preset.name).join(", ")
    }
}

const fn figures(
    max_slope_deg: f64,
    speed_m_s: f64,
    footprint_m: f64,
    drive_power_w: f64,
    [measure_time_s, measure_energy_wh]: [f64; 2],
) -> VehicleFile {
    VehicleFile {
        max_slope_deg,
        speed_m_s,
        footprint_m: Some(footprint_m),
        margin_m: None,
        drive_power_w: Some(drive_power_w),
        measure_time_s: Some(measure_time_s),
        measure_energy_wh: Some(measure_energy_wh),
    }
}

impl VehicleFile {
    /// Reads a vehicle's file.
    pub fn read(path: &Path) -> Result<Self> {
        const MAX_BYTES: u64 = 1 << 16;
        let size = path.metadata().map_err(|cause| Error::file(path, cause))?.len();
        if size > MAX_BYTES {
            return Err(Error::file(path, "it is too large for a vehicle"));
        }
        let bytes = std::fs::read(path).map_err(|cause| Error::file(path, cause))?;
        serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0)
            .map_err(|cause| Error::file(path, format!("it is not a vehicle: {cause}")))
    }

    /// What the file of a vehicle holds.
    pub fn text(rover: Rover) -> String {
        let measuring = [rover.measure_time_s, rover.measure_energy_wh];
        let Rover { max_slope_deg, speed_m_s, footprint_m, drive_power_w, .. } = rover;
        let file = Self {
            margin_m: Some(rover.margin_m),
            ..figures(max_slope_deg, speed_m_s, footprint_m, drive_power_w, measuring)
        };
        format!("{:#}\n", serde_json::json!(file))
    }

    /// Its figures. Those that it leaves out are the defaults, but the `old` margin stays.
    pub fn replacing(self, old: Rover) -> Rover {
        let default = Rover::default();
        Rover {
            max_slope_deg: self.max_slope_deg,
            speed_m_s: self.speed_m_s,
            footprint_m: self.footprint_m.unwrap_or(default.footprint_m),
            margin_m: self.margin_m.unwrap_or(old.margin_m),
            drive_power_w: self.drive_power_w.unwrap_or(default.drive_power_w),
            measure_time_s: self.measure_time_s.unwrap_or(default.measure_time_s),
            measure_energy_wh: self.measure_energy_wh.unwrap_or(default.measure_energy_wh),
        }
    }
}
