//! What follows from a mission: the science of the modules above, put to its inputs.
//!
//! These are plain functions of values. The [`workbench`](crate::workbench) decides when they run.

mod beliefs;
mod learned;
mod model;
mod observations;
mod orbital;
mod picture;
mod planning;
mod reader;
mod tables;
pub mod validation;
mod world;

pub use beliefs::{Beliefs, Verdict};
pub use learned::Learned;
pub use model::Model;
pub use observations::read_measurements;
pub use orbital::{suggested_priors, type_area_shares};
pub use picture::{Palette, Picture};
pub use planning::{Plan, Planning, Stakes, Surroundings, lattice, request};
pub use reader::{Method, Reader};
pub use tables::TableKind;
pub use world::{Scenario, Sensor, Source, World, mapped_units};
