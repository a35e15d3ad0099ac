//! What follows from a mission: the science of the modules above, put to its inputs.
//!
//! These are plain functions of values. The [`workbench`](crate::workbench) decides when they run.

mod beliefs;
mod model;
mod picture;
mod planning;
pub mod validation;
mod world;

pub use beliefs::{Beliefs, Verdict};
pub use model::{Learned, Model};
pub use picture::{Picture, Preset};
pub use planning::{Plan, Planning, Stakes, Surroundings, lattice, request};
pub use world::{Scenario, Sensor, Source, World, mapped_units};
