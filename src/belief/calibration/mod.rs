//! Whether probabilities mean what they say: learning the dependence between readings, checking
//! beliefs against regions whose unit is known, and what the tables can and cannot explain.
//! `docs/beliefs.md` gives the methods and the figures.

mod cross_validation;
mod priors;
mod reference;
mod scores;
mod separation;
mod surprise;

pub use cross_validation::Calibration;
pub use priors::suggested_prior;
pub use reference::{KnownRegion, Reference};
pub use scores::{Score, Validation};
pub use separation::{Separation, separations};
pub use surprise::fits_no_unit;
