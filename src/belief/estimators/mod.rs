//! The ways in which Candela et al. work out gain, to set beside [`Belief::gain_curve`].
//!
//! The order of readings changes nothing, so all three work on combinations of readings.
//!
//! [`Belief::gain_curve`]: super::Belief::gain_curve

mod combinations;
mod logistic;

pub use combinations::{MOST_COMBINATIONS, enumerated_gain, uniformly_sampled_gain};
pub use logistic::Logistic;
