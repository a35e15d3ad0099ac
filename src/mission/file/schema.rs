//! The layout of the file. It shares no type with the program, so a refactor cannot change it.
//!
//! What later formats added has a default, and so an older file is read as it stands. What format 3
//! added to the route is left out while it has its default, so that older plans keep their digests.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::journal::{Day, Doubt, Measurement, SentPlan};

/// Column and row.
pub type Pixel = [u32; 2];
pub type Colour = [u8; 3];

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mission {
    pub format: String,
    pub version: u32,
    pub seed: u64,
    pub sources: Sources,
    pub grid: Grid,
    pub study_area: Area,
    pub minerals: Vec<Mineral>,
    pub units: Vec<Unit>,
    pub confusion: Confusion,
    pub dependence: Dependence,
    pub recognition: super::recognition::Recognition,
    pub regions: Vec<Region>,
    pub region_map: String,
    pub measurements: Vec<Measurement>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub wavelengths_nm: Vec<Arc<[f64]>>,
    #[serde(default)]
    pub days: Vec<Day>,
    #[serde(default)]
    pub sent: Vec<SentPlan>,
    #[serde(default)]
    pub doubt: Option<Doubt>,
    #[serde(default)]
    pub epoch: Option<Epoch>,
    #[serde(default)]
    pub dictionary: Option<Dictionary>,
    pub route: Route,
    #[serde(default)]
    pub targets: Vec<Target>,
    #[serde(default)]
    pub ground_types: Vec<GroundType>,
    #[serde(default)]
    pub ground_type_map: Option<String>,
    pub exploration: super::exploration::Exploration,
    pub plan: Option<Plan>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub onboard: Option<super::onboard::Onboard>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sources {
    pub scene: Option<PathBuf>,
    pub units: Option<PathBuf>,
    pub minerals: Option<PathBuf>,
    pub library: Option<PathBuf>,
    pub elevation: Option<PathBuf>,
    #[serde(default)]
    pub scene_digest: Option<String>,
    #[serde(default)]
    pub corrections: Corrections,
    #[serde(default)]
    pub images: Vec<PathBuf>,
    #[serde(default)]
    pub references: Vec<PathBuf>,
    #[serde(default)]
    pub control_points: BTreeMap<PathBuf, Vec<Tie>>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Corrections {
    pub fill: Option<f64>,
    pub scale: Option<f64>,
    pub wavelengths_nm: Option<Vec<f64>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tie {
    pub shown: [f64; 2],
    pub truly: [f64; 2],
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Epoch {
    pub number: i64,
    pub start: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dictionary {
    pub drive: String,
    pub measure: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calendar {
    pub days: usize,
    pub overnight_slope_deg: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grid {
    pub width: u32,
    pub height: u32,
    pub map_from_pixel: Option<[f64; 6]>,
    pub crs_wkt: Option<String>,
    pub pixel_size_m: Option<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Area {
    pub col: u32,
    pub row: u32,
    pub width: u32,
    pub height: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mineral {
    pub name: String,
    pub colour: Colour,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Unit {
    pub name: String,
    pub colour: Colour,
    pub class: Option<u16>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class_name: Option<String>,
    pub minerals: Option<Vec<f64>>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Confusion {
    Learned,
    Given(ConfusionTable),
    Assumed { accuracy: f64 },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Region {
    pub id: u16,
    pub name: String,
    pub colour: Colour,
    pub prior: Option<Vec<f64>>,
    pub priority: f64,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub own_shares: BTreeMap<String, BTreeMap<String, f64>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub own_confusion: Option<ConfusionTable>,
}

#[derive(Serialize, Deserialize)]
pub struct ConfusionTable {
    pub minerals: Vec<String>,
    pub readings: Vec<String>,
    pub rows: Vec<Vec<f64>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Dependence {
    Learned,
    Given(f64),
    Independent,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Route {
    pub anchor: Option<Pixel>,
    pub spacing_m: Option<f64>,
    pub start: Option<Pixel>,
    pub goal: Option<Goal>,
    pub stops: Vec<Pixel>,
    pub resource: String,
    pub budget: Option<f64>,
    pub rover: Rover,
    pub planner: String,
    pub keep_out: String,
    #[serde(default)]
    pub is_start_exact: bool,
    #[serde(default)]
    pub skipped: Vec<Pixel>,
    #[serde(default)]
    pub drawn: Vec<Pixel>,
    #[serde(default)]
    pub calendar: Option<Calendar>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub targets_only: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    pub name: String,
    pub pixel: Pixel,
    pub value_bits: f64,
    pub is_required: bool,
    pub note: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GroundType {
    pub name: String,
    pub speed_m_s: Option<f64>,
    pub is_forbidden: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fringe: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Goal {
    At(Pixel),
    Start,
    Free,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rover {
    pub max_slope_deg: f64,
    pub speed_m_s: f64,
    pub drive_power_w: f64,
    pub measure_time_s: f64,
    pub measure_energy_wh: f64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub footprint_m: Footprint,
    #[serde(default, skip_serializing_if = "is_default")]
    pub margin_m: f64,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Footprint(pub f64);

impl Default for Footprint {
    fn default() -> Self {
        Self(2.0)
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    pub planner: String,
    pub waypoints: Vec<Waypoint>,
    /// For each waypoint, the turning points on the way there and its own position.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<Vec<Vec<[f64; 2]>>>,
    #[serde(default)]
    pub nights: Vec<usize>,
    #[serde(default)]
    pub budget: Option<f64>,
    #[serde(default)]
    pub inputs: Option<BTreeMap<String, String>>,
    /// Format 2 marked the saved plan, where later ones keep a copy in `sent`.
    #[serde(default, skip_serializing)]
    pub is_sent: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Waypoint {
    pub pixel: Pixel,
    pub measure: bool,
}
