//! Figure 7 of Candela et al.: how a region's belief moves with its readings, from an accurate, a
//! uniform and a wrong prior.

use ndarray::Array2;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use serde::Serialize;

use crate::belief::calibration::{KnownRegion, Reference};
use crate::belief::{Belief, Likelihood, entropy_bits, nearest_other, uniform, with_share};
use crate::work::Progress;
use crate::{Error, Result};

/// What the scientist believes at first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum StartingPrior {
    /// Half on the true unit, and the rest spread evenly.
    Accurate,
    /// The same on every unit.
    Uniform,
    /// Half on the unit that is nearest to the true one by Hellinger distance.
    Wrong,
}

/// One column of the figure.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LearningCurve {
    /// Where it starts.
    pub prior: StartingPrior,
    /// By rising number of readings, from none.
    pub stages: Vec<LearningStage>,
}

/// The values of one box of each plot: one for each scored region, averaged over its visits.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LearningStage {
    /// The readings so far.
    pub readings: usize,
    /// The posterior probability of the true unit.
    pub correct_probability: Vec<f64>,
    /// The entropy of the posterior.
    pub entropy_bits: Vec<f64>,
}

const STAGES: [usize; 8] = [0, 1, 2, 5, 10, 20, 30, 40];
/// As in the paper.
const VISITS: usize = 200;

/// The three columns, on the same random visits to each of the reference's scored regions.
///
/// A region is left out of the tables that it is read by, where it can be. The paper's own
/// experiment is that of a reference whose rows are all given, with a `dependence` of 0.
pub fn learning_curves(
    reference: &Reference,
    dependence: f64,
    seed: u64,
    progress: &Progress,
) -> Result<[LearningCurve; 3]> {
    let mut seeds = Pcg64Mcg::seed_from_u64(seed);
    let regions: Vec<(_, u64)> =
        reference.scored_regions().map(|region| (region, seeds.random())).collect();
    if regions.is_empty() {
        return Err(Error::invalid(format!(
            "learning cannot be scored: no region has a unit in the reference map and {} pixels \
             that the classifier has not learned from",
            Reference::LEAST_READINGS
        )));
    }
    progress.begin(regions.len());
    let of_region = |(region, seed)| {
        let likelihood = reference.likelihood_without(region, dependence);
        let means = StartingPrior::ALL.map(|prior| means(region, prior, &likelihood, seed));
        progress.advance(1).map(|()| means)
    };
    let means = regions.into_par_iter().map(of_region).collect::<Result<Vec<_>>>()?;

    Ok(std::array::from_fn(|column| {
        let stage = |(stage, readings): (usize, usize)| {
            let (correct_probability, entropy_bits) =
                means.iter().map(|of_region| of_region[column][stage]).unzip();
            LearningStage { readings, correct_probability, entropy_bits }
        };
        let stages = STAGES.into_iter().enumerate().map(stage).collect();
        LearningCurve { prior: StartingPrior::ALL[column], stages }
    }))
}

impl StartingPrior {
    /// In the order of the figure.
    pub const ALL: [Self; 3] = [Self::Accurate, Self::Uniform, Self::Wrong];

    /// Its name above a plot.
    pub fn label(self) -> &'static str {
        match self {
            Self::Accurate => "Accurate prior",
            Self::Uniform => "Uniform prior",
            Self::Wrong => "Wrong prior",
        }
    }

    fn for_unit(self, unit: usize, likelihood: &Likelihood) -> Vec<f64> {
        let shape = (likelihood.units(), likelihood.readings());
        let table = Array2::from_shape_fn(shape, |(unit, z)| likelihood.of_unit(unit)[z]);
        let favourite = match self {
            Self::Accurate => Some(unit),
            Self::Uniform => None,
            Self::Wrong => nearest_other(table.view(), unit),
        };
        let even = uniform(likelihood.units());
        favourite.map(|unit| with_share(&even, unit, 0.5)).unwrap_or(even)
    }
}

/// The mean probability of the true unit, and the mean entropy, at each stage.
fn means(
    region: &KnownRegion,
    prior: StartingPrior,
    likelihood: &Likelihood,
    seed: u64,
) -> [(f64, f64); STAGES.len()] {
    let start = Belief::new(prior.for_unit(region.unit, likelihood));
    let mut means = [(0.0, 0.0); STAGES.len()];
    for visit in region.visits(STAGES[STAGES.len() - 1], seed).take(VISITS) {
        let mut belief = start.clone();
        for (readings, (probability, bits)) in STAGES.into_iter().zip(&mut means) {
            visit[belief.readings().len()..readings].iter().for_each(|&z| belief.observe(z));
            let posterior = belief.posterior(likelihood);
            *probability += posterior[region.unit] / VISITS as f64;
            *bits += entropy_bits(&posterior) / VISITS as f64;
        }
    }
    means
}
