//! What follows from a mission: the science of the modules above, put to its inputs.
//!
//! These are plain functions of values. The [`workbench`](crate::workbench) decides when they run.

mod beliefs;
mod checks;
mod debrief;
mod downlink;
mod learned;
mod measurements_csv;
mod model;
mod observations;
mod orbital;
mod overview;
mod picture;
mod plan;
mod planning;
mod reader;
mod readings;
mod reason;
mod rehearsal;
mod requirements;
mod scene_values;
mod stakes;
mod tables;
mod terrain_layer;
pub mod validation;
mod world;

pub use beliefs::{Beliefs, Verdict};
pub use checks::{check_inputs, check_lines};
pub use debrief::{Debrief, Judged};
pub use downlink::{DayReport, Days, Downlink, Intake, Report, StopReport};
pub use measurements_csv::measurements_csv;
pub use model::Model;
pub use orbital::{suggested_priors, type_area_shares};
pub use overview::{overview, usual_bands};
pub use picture::{Palette, Picture};
pub use plan::Plan;
pub use planning::Planning;
pub use reader::{Method, Reader};
pub use readings::Readings;
pub use reason::{Reason, Rival};
pub use rehearsal::RehearsedDay;
pub use requirements::{Requirements, lattice, request};
pub use scene_values::SceneValues;
pub use stakes::Stakes;
pub use tables::TableKind;
pub use terrain_layer::{TerrainLayer, TerrainValues};
pub use world::{Scenario, Sensor, Source, World, mapped_units};
