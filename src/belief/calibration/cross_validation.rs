//! Learning the dependence from regions that are left out in turn.

use itertools::Itertools;
use ndarray::Array1;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::scores::WORST_LOSS_BITS;
use super::{KnownRegion, Reference, Score, Validation};
use crate::belief::{Belief, Likelihood, uniform};

/// The dependence that a reference map teaches, and how well it serves.
#[derive(Clone, Debug, PartialEq)]
pub struct Calibration {
    /// Fitted on all regions that can be left out of the tables; the default if there are none.
    pub dependence: f64,
    /// Each region is scored with the dependence that the other regions give.
    pub validation: Validation,
}

/// The dependences that are tried. The loss is flat near its least, so finer steps gain nothing.
const CANDIDATES: [f64; 15] =
    [0.0, 0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0];
/// The default dependence has as much say as this many regions.
const REGIONS_FOR_DEFAULT: f64 = 5.0;
const MOST_VISITS: usize = 200;
/// Bounds regions × visits × units, and with it the time, by making fewer visits.
const MOST_WORK: usize = 1 << 17;

impl Reference {
    /// Finds the dependence with the least log loss on regions that the tables were not counted
    /// on. There is none if there is nothing to validate against: no region has
    /// [enough readings](Self::LEAST_READINGS), or there is only one unit.
    pub fn calibrate(&self, seed: u64) -> Option<Calibration> {
        let trials = self.trials(seed)?;
        let weights = CANDIDATES.map(|dependence| {
            let likelihood = self.likelihood(dependence);
            Validation::READINGS.map(|readings| likelihood.weight_of_each(readings))
        });
        let losses: Vec<_> = trials.par_iter().map(|trial| trial.losses(&weights)).collect();
        let fitted = losses.iter().flatten().count();
        let total = losses.iter().flatten().fold(Array1::zeros(CANDIDATES.len()), |a, b| a + b);
        let without = |index: usize| match &losses[index] {
            Some(own) => best_dependence(&(&total - own), fitted - 1),
            None => best_dependence(&total, fitted),
        };
        Some(Calibration {
            dependence: best_dependence(&total, fitted),
            validation: validation(&trials, without),
        })
    }

    /// Scores a dependence that the scientist has set, on the visits that [`Self::calibrate`]
    /// makes with the same seed.
    pub fn validate(&self, dependence: f64, seed: u64) -> Option<Validation> {
        Some(validation(&self.trials(seed)?, |_| dependence))
    }

    fn trials(&self, seed: u64) -> Option<Vec<Trial<'_>>> {
        let (regions, units) = (self.scored_regions().count(), self.likelihood(0.0).units());
        (regions > 0 && units > 1).then(|| {
            let visits = (MOST_WORK / (regions * units)).clamp(1, MOST_VISITS);
            let mut seeds = Pcg64Mcg::seed_from_u64(seed);
            let trial = |region| Trial { reference: self, region, visits, seed: seeds.random() };
            self.scored_regions().map(trial).collect()
        })
    }
}

/// The candidate with the least loss over some regions, shrunk towards the default.
fn best_dependence(losses: &Array1<f64>, regions: usize) -> f64 {
    let best = losses.iter().position_min_by(|a, b| a.total_cmp(b)).map_or(0.0, |i| CANDIDATES[i]);
    let trust = regions as f64 / (regions as f64 + REGIONS_FOR_DEFAULT);
    Likelihood::DEFAULT_DEPENDENCE + trust * (best - Likelihood::DEFAULT_DEPENDENCE)
}

fn validation(trials: &[Trial<'_>], dependence_of: impl Fn(usize) -> f64 + Sync) -> Validation {
    let scores: Vec<_> = (trials.par_iter().enumerate())
        .flat_map_iter(|(index, trial)| trial.scores(dependence_of(index)))
        .collect();
    let left_out = trials.iter().filter(|trial| trial.is_left_out()).count();
    Validation::new(trials.len(), left_out, &scores)
}

/// The visits to one region.
struct Trial<'a> {
    reference: &'a Reference,
    region: &'a KnownRegion,
    visits: usize,
    seed: u64,
}

impl Trial<'_> {
    fn is_left_out(&self) -> bool {
        self.reference.can_leave_out(self.region)
    }

    /// The summed log loss under each candidate, given what it makes a reading worth at each
    /// stage. A region that its table was counted on would argue for too little dependence, so it
    /// has no say.
    fn losses(&self, weights: &[[f64; Validation::READINGS.len()]]) -> Option<Array1<f64>> {
        self.is_left_out().then(|| {
            let likelihood = self.reference.likelihood_without(self.region, 0.0);
            let mut losses = Array1::zeros(weights.len());
            self.each_belief(likelihood.units(), |stage, belief| {
                let evidence = belief.log_evidence(&likelihood);
                for (loss, weights) in losses.iter_mut().zip(weights) {
                    let weight = weights[stage];
                    let total: f64 = evidence.iter().map(|log| (weight * log).exp()).sum();
                    let nats = total.ln() - weight * evidence[self.region.unit];
                    *loss += (nats / std::f64::consts::LN_2).min(WORST_LOSS_BITS);
                }
            });
            losses
        })
    }

    fn scores(&self, dependence: f64) -> Vec<(usize, Score)> {
        let likelihood = self.reference.likelihood_without(self.region, dependence);
        let mut scores = Vec::new();
        self.each_belief(likelihood.units(), |stage, belief| {
            let score = Score::of(&belief.posterior(&likelihood), self.region.unit);
            scores.push((Validation::READINGS[stage], score));
        });
        scores
    }

    /// Shows the belief at each stage of each visit.
    fn each_belief(&self, units: usize, mut look: impl FnMut(usize, &Belief)) {
        let longest = Validation::READINGS[Validation::READINGS.len() - 1];
        for visit in self.region.visits(longest, self.seed).take(self.visits) {
            let mut belief = Belief::new(uniform(units));
            for reading in visit {
                belief.observe(reading);
                if let Ok(stage) = Validation::READINGS.binary_search(&belief.readings().len()) {
                    look(stage, &belief);
                }
            }
        }
    }
}
