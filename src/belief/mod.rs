//! What is believed about a region, how readings change it, and what more readings are worth.
//!
//! This is the science hypothesis map of Candela et al.: a unit holds minerals, and the
//! instrument reads a mineral as itself or as another. Nothing here does I/O.

pub mod calibration;
mod distribution;
pub mod estimators;
mod gain;
mod likelihood;

use std::sync::Arc;

pub use distribution::{
    entropy_bits, hellinger, most_probable, nearest_other, normalised, uniform, with_share,
};
pub use gain::Effort;
pub use likelihood::Likelihood;

/// A region's prior and its readings so far.
///
/// It keeps both, and not only the posterior, because dependent readings are worth less the more
/// of them there are.
#[derive(Clone, Debug, PartialEq)]
pub struct Belief {
    prior: Arc<[f64]>,
    /// In ascending order, since the order in which they came changes nothing.
    readings: Vec<usize>,
}

impl Belief {
    /// A belief with no readings yet. The prior has a probability for each unit.
    pub fn new(prior: impl Into<Arc<[f64]>>) -> Self {
        Self { prior: prior.into(), readings: Vec::new() }
    }

    /// Takes in one reading: a column of the [`Likelihood`].
    pub fn observe(&mut self, reading: usize) {
        self.readings.insert(self.readings.partition_point(|&other| other < reading), reading);
    }

    /// The probability of each unit before any reading.
    pub fn prior(&self) -> &[f64] {
        &self.prior
    }

    /// The readings so far.
    pub fn readings(&self) -> &[usize] {
        &self.readings
    }

    /// The probability of each unit after the readings.
    pub fn posterior(&self, likelihood: &Likelihood) -> Vec<f64> {
        if self.readings.is_empty() {
            return self.prior.to_vec();
        }
        let weight = likelihood.weight_of_each(self.readings.len());
        let evidence = self.log_evidence(likelihood);
        normalised(self.prior.iter().zip(evidence).map(|(prior, log)| prior * (weight * log).exp()))
    }

    /// Each unit's log likelihood, less the greatest among the units that the prior allows.
    fn log_evidence(&self, likelihood: &Likelihood) -> Vec<f64> {
        let of_unit = |(unit, &prior)| match prior {
            0.0 => f64::NEG_INFINITY,
            _ => self.readings.iter().map(|&reading| likelihood.log(unit, reading)).sum(),
        };
        let logs: Vec<f64> = self.prior.iter().enumerate().map(of_unit).collect();
        let greatest = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        logs.into_iter().map(|log| log - greatest).collect()
    }
}

/// Equal beliefs have equal gain curves, and hashing finds them. A prior never holds NaN.
impl Eq for Belief {}

impl std::hash::Hash for Belief {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        // Adding zero turns -0 into the 0 that it equals.
        self.prior.iter().for_each(|p| state.write_u64((p + 0.0).to_bits()));
        self.readings.hash(state);
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, array};

    use super::*;

    fn after(prior: [f64; 2], readings: &[usize], table: Array2<f64>, dependence: f64) -> Vec<f64> {
        let mut belief = Belief::new(prior);
        readings.iter().for_each(|&reading| belief.observe(reading));
        belief.posterior(&Likelihood::new(table.view(), Array2::eye(2).view(), dependence))
    }

    #[test]
    fn dependent_readings_count_for_less() {
        let table = array![[0.8, 0.2], [0.2, 0.8]];
        let odds = |readings, dependence| {
            let posterior = after([0.5, 0.5], readings, table.clone(), dependence);
            posterior[0] / posterior[1]
        };
        assert!((odds(&[0, 0, 0], 0.0) - 64.0).abs() < 1e-9);
        assert!((odds(&[0, 0, 0], 0.25) - 16.0).abs() < 1e-9);
        assert!((odds(&[0], 0.25) - 4.0).abs() < 1e-9);
    }

    #[test]
    fn zeros_are_kept() {
        assert_eq!(after([0.5, 0.5], &[1], array![[1.0, 0.0], [0.5, 0.5]], 0.2), [0.0, 1.0]);
        assert_eq!(after([1.0, 0.0], &[1], array![[1.0, 0.0], [0.5, 0.5]], 0.2), [1.0, 0.0]);
    }

    #[test]
    fn a_reading_that_no_unit_allows_tells_nothing() {
        assert_eq!(after([0.25, 0.75], &[1], array![[1.0, 0.0], [1.0, 0.0]], 0.0), [0.25, 0.75]);
    }
}
