//! Outcrop turns a scientist's hypotheses about a scene into the rover traverse that tests them.
//!
//! The modules stand in layers, in the order below: each may import only those above it.
//! `docs/architecture.md` has the map and the invariants.

mod error;
mod shared;
pub use error::{Error, Result};
pub use shared::{ById, Shared};

pub mod disk;
mod ffi;
pub mod quantity;
pub mod stats;
pub mod table;
pub mod work;

pub mod geo;

pub mod raster;

pub mod terrain;

pub mod belief;

pub mod scene;

pub mod spectra;

pub mod novelty;
pub mod traverse;

pub mod mission;

pub mod analysis;

pub mod experiments;
pub mod samples;
pub mod uplink;

pub mod workbench;

pub mod render;

pub mod cli;
pub mod gui;
