//! Outcrop turns a scientist's hypotheses about a scene into the rover traverse that tests them.
//!
//! The modules stand in layers, in the order below: each may import only those above it.
//! `docs/architecture.md` has the map and the invariants.

mod error;
pub use error::{Error, Result};

pub mod stats;
pub mod table;
pub mod work;

pub mod geo;

pub mod raster;

pub mod belief;

pub mod scene;

pub mod spectra;

pub mod novelty;
pub mod traverse;

pub mod samples;

pub mod render;
