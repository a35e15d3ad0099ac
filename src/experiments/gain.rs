//! Figure 3 of Candela et al.: the gain of 0 to 15 readings, worked out in four ways.

use std::time::Instant;

use ndarray::Array2;
use serde::Serialize;

use crate::Result;
use crate::belief::estimators::{Logistic, enumerated_gain, uniformly_sampled_gain};
use crate::belief::{Belief, Effort, Likelihood, entropy_bits, uniform};
use crate::stats::mean;
use crate::work::Progress;

/// One way to work out gain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum GainMethod {
    /// The exact sum over all combinations of readings.
    Direct,
    /// The paper's importance sampling, from uniformly drawn combinations.
    MonteCarlo,
    /// The paper's generalised logistic curve through the first six Monte Carlo points.
    Logistic,
    /// [`Belief::gain_curve`], which draws readings from the model.
    Outcrop,
}

/// A method's answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GainCurve {
    /// Whose it is.
    pub method: GainMethod,
    /// The gain of 0, 1, 2… readings. The direct curve ends where enumeration gets too long.
    pub gain_bits: Vec<f64>,
    /// The root mean square difference from the direct curve, as far as that goes.
    pub rms_error_bits: f64,
    /// The share of the direct curve's variance that it explains; none if that curve is flat.
    pub r_squared: Option<f64>,
    /// The time that the whole curve took, with the Monte Carlo points of a fit.
    pub time_s: f64,
}

/// The settings of the paper.
const READINGS: usize = 15;
const SAMPLES: usize = 10_000;
const FITTED_POINTS: usize = 6;

/// What [`gain_example`] is, in words.
pub const GAIN_EXAMPLE: &str = "Eight equally likely units and independent readings. Each unit \
    reads as a mineral of its own 60% of the time, and as the other seven equally often.";

/// The process of [`GAIN_EXAMPLE`]. The paper does not give the tables of its own.
pub fn gain_example() -> (Belief, Likelihood) {
    let chance = |(mineral, reading)| if mineral == reading { 0.6 } else { 0.4 / 7.0 };
    let confusion = Array2::from_shape_fn((8, 8), chance);
    (Belief::new(uniform(8)), Likelihood::new(Array2::eye(8).view(), confusion.view(), 0.0))
}

/// The four curves for a belief, in the order of [`GainMethod`]. The methods take turns, so that
/// none slows another.
pub fn compare_gains(
    belief: &Belief,
    likelihood: &Likelihood,
    seed: u64,
    progress: &Progress,
) -> Result<[GainCurve; 4]> {
    progress.begin(2 * READINGS + FITTED_POINTS);
    let points = |count: usize, gain: &dyn Fn(usize) -> Option<f64>| -> Result<Vec<f64>> {
        let gains = (1..=count).map_while(gain).map(|bits| progress.advance(1).map(|()| bits));
        std::iter::once(Ok(0.0)).chain(gains).collect()
    };
    let sampled = |readings: usize| {
        let seed = seed.rotate_left(u32::BITS) ^ readings as u64;
        Some(uniformly_sampled_gain(belief, likelihood, readings, SAMPLES, seed))
    };
    let fitted = || {
        let ceiling_bits = entropy_bits(&belief.posterior(likelihood));
        let curve = Logistic::fit(&points(FITTED_POINTS, &sampled)?[1..], ceiling_bits);
        Ok((0..=READINGS).map(|readings| curve.gain_bits(readings)).collect())
    };

    let direct = timed(|| points(READINGS, &|n| enumerated_gain(belief, likelihood, n)))?;
    let ours = || Ok(belief.gain_curve(likelihood, READINGS, Effort::Fine, seed));
    let curves = [
        (GainMethod::Direct, direct.clone()),
        (GainMethod::MonteCarlo, timed(|| points(READINGS, &sampled))?),
        (GainMethod::Logistic, timed(fitted)?),
        (GainMethod::Outcrop, timed(ours)?),
    ];
    Ok(curves.map(|(method, (gains, time_s))| GainCurve::new(method, gains, time_s, &direct.0)))
}

impl GainMethod {
    /// Its name in a legend.
    pub fn label(self) -> &'static str {
        match self {
            Self::Direct => "Direct enumeration",
            Self::MonteCarlo => "Paper's Monte Carlo",
            Self::Logistic => "Generalised logistic fit",
            Self::Outcrop => "Outcrop",
        }
    }
}

impl GainCurve {
    fn new(method: GainMethod, gain_bits: Vec<f64>, time_s: f64, exact: &[f64]) -> Self {
        let mean_square = |others: &[f64]| {
            mean(&exact.iter().zip(others).map(|(a, b)| (a - b).powi(2)).collect::<Vec<_>>())
        };
        let error = mean_square(&gain_bits);
        let variance = mean_square(&vec![mean(exact); exact.len()]);
        let r_squared = (variance > f64::EPSILON).then(|| 1.0 - error / variance);
        Self { method, gain_bits, rms_error_bits: error.sqrt(), r_squared, time_s }
    }
}

fn timed(work: impl FnOnce() -> Result<Vec<f64>>) -> Result<(Vec<f64>, f64)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64()))
}
