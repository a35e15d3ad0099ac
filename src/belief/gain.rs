//! Expected information gain.
//!
//! Sequences of readings are drawn from the model itself, so the error does not grow with their
//! length and one pass yields the whole curve.

use itertools::izip;
use rand::{RngExt, SeedableRng};
use rand_distr::{Distribution, weighted::WeightedAliasIndex};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::{Belief, Likelihood, entropy_bits};
use crate::raster::vectorised;

const LANES: usize = 8;
type Lanes = [f32; LANES];
/// Sequences to a task. Each task has its own seed, so the threads do not affect the result.
const BATCH: usize = 512;
/// A log weight whose exponential is 0, and whose products stay finite.
const NEVER: f32 = -1e9;

/// How hard to work on a gain curve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// Good to about 0.01 bits, for figures that are shown.
    Fine,
    /// Good to about 0.05 bits, for replanning inside a simulation.
    Coarse,
}

impl Effort {
    /// Fewer units make a sequence cheaper, and their smaller gains deserve more of them.
    fn sequences(self, units: usize) -> usize {
        match self {
            Self::Fine => ((1 << 19) / units).next_power_of_two().clamp(1 << 13, 1 << 16),
            Self::Coarse => BATCH,
        }
    }
}

impl Belief {
    /// The exact gain of one more reading, in bits.
    pub fn gain_of_next(&self, likelihood: &Likelihood) -> f64 {
        let posterior = self.posterior(likelihood);
        let repeat = likelihood.chance_of_repeat(self.readings.len());
        let expected_entropy = (0..likelihood.readings()).map(|reading| {
            let of_unit = |(unit, p)| p * likelihood.of_unit(unit)[reading];
            let fresh: f64 = posterior.iter().enumerate().map(of_unit).sum();
            let seen = self.readings.iter().filter(|&&other| other == reading).count();
            let repeated = seen as f64 / self.readings.len().max(1) as f64;
            let mut next = self.clone();
            next.observe(reading);
            ((1.0 - repeat) * fresh + repeat * repeated) * entropy_bits(&next.posterior(likelihood))
        });
        (entropy_bits(&posterior) - expected_entropy.sum::<f64>()).max(0.0)
    }

    /// The gain of 0 to `readings` more readings, in bits: the expected drop in the entropy of
    /// [`Self::posterior`]. It never falls, and a longer curve begins with the shorter one.
    pub fn gain_curve(
        &self,
        likelihood: &Likelihood,
        readings: usize,
        effort: Effort,
        seed: u64,
    ) -> Vec<f64> {
        let mut curve = vec![0.0, self.gain_of_next(likelihood)];
        if readings < curve.len() {
            return curve[..=readings].to_vec();
        }
        let sampler = Sampler::new(self, likelihood, effort);
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let seeds: Vec<u64> = (0..sampler.sequences / BATCH).map(|_| rng.random()).collect();
        let batches: Vec<Vec<f64>> = (seeds.into_par_iter().enumerate())
            .map(|(batch, seed)| sampler.entropy_sums(batch, readings, seed))
            .collect();

        let entropy = entropy_bits(&sampler.posterior);
        for step in 1..readings {
            let nats =
                batches.iter().map(|sums| sums[step]).sum::<f64>() / sampler.sequences as f64;
            curve.push((entropy - nats / std::f64::consts::LN_2).max(curve[step]));
        }
        curve
    }
}

/// Follows eight sequences at once, one to a SIMD lane.
struct Sampler<'a> {
    belief: &'a Belief,
    likelihood: &'a Likelihood,
    sequences: usize,
    posterior: Vec<f64>,
    /// The units that are still possible.
    candidates: Vec<Candidate>,
    /// For each reading, its log likelihood under each candidate.
    log_likelihoods: Vec<Vec<f32>>,
}

struct Candidate {
    /// The posterior probability of this unit and those before it.
    cumulative: f64,
    log_prior: f32,
    log_evidence: f32,
    fresh_reading: WeightedAliasIndex<f32>,
}

impl<'a> Sampler<'a> {
    fn new(belief: &'a Belief, likelihood: &'a Likelihood, effort: Effort) -> Self {
        let posterior = belief.posterior(likelihood);
        let evidence = belief.log_evidence(likelihood);
        let mut cumulative = 0.0;
        let candidate = |unit: usize| {
            cumulative += posterior[unit];
            let chances = likelihood.of_unit(unit).iter().map(|&p| p as f32).collect();
            Candidate {
                cumulative,
                log_prior: belief.prior[unit].ln() as f32,
                log_evidence: evidence[unit] as f32,
                fresh_reading: WeightedAliasIndex::new(chances)
                    .expect("a unit's readings sum to 1"),
            }
        };
        let units: Vec<_> = (0..posterior.len()).filter(|&unit| posterior[unit] > 0.0).collect();
        let candidates: Vec<_> = units.iter().copied().map(candidate).collect();
        let logs =
            |reading| units.iter().map(|&unit| likelihood.log(unit, reading) as f32).collect();
        Self {
            belief,
            likelihood,
            sequences: effort.sequences(candidates.len()),
            posterior,
            candidates,
            log_likelihoods: (0..likelihood.readings()).map(logs).collect(),
        }
    }

    /// The true unit of a sequence. Units get their exact shares, which removes that much noise.
    fn truth(&self, sequence: usize) -> &Candidate {
        let quantile = (sequence as f64 + 0.5) / self.sequences as f64;
        let index = self.candidates.partition_point(|candidate| candidate.cumulative < quantile);
        &self.candidates[index.min(self.candidates.len() - 1)]
    }

    /// The entropy in nats after each of `readings` readings, summed over a batch of sequences.
    fn entropy_sums(&self, batch: usize, readings: usize, seed: u64) -> Vec<f64> {
        let mut seeds = Pcg64Mcg::seed_from_u64(seed);
        let mut sums = vec![0.0; readings];
        let mut log_weights = vec![[0.0; LANES]; self.candidates.len()];
        let [mut evidence, mut drawn, mut weights] = [(); 3].map(|()| log_weights.clone());
        let log_priors: Vec<_> = self.candidates.iter().map(|c| [c.log_prior; LANES]).collect();
        let mut histories: [Vec<usize>; LANES] = Default::default();
        for first in (batch * BATCH..(batch + 1) * BATCH).step_by(LANES) {
            let mut rng = Pcg64Mcg::seed_from_u64(seeds.random());
            let truths: [_; LANES] = std::array::from_fn(|lane| self.truth(first + lane));
            izip!(&mut evidence, &self.candidates)
                .for_each(|(sum, c)| *sum = [c.log_evidence; LANES]);
            histories.iter_mut().for_each(|history| history.clone_from(&self.belief.readings));

            for (sum, earlier) in sums.iter_mut().zip(self.belief.readings.len()..) {
                let repeat = self.likelihood.chance_of_repeat(earlier);
                for (lane, history) in histories.iter_mut().enumerate() {
                    let reading = if repeat > 0.0 && rng.random::<f64>() < repeat {
                        history[rng.random_range(0..earlier)]
                    } else {
                        truths[lane].fresh_reading.sample(&mut rng)
                    };
                    history.push(reading);
                    let logs = &self.log_likelihoods[reading];
                    izip!(&mut drawn, logs).for_each(|(drawn, &log)| drawn[lane] = log);
                }
                let weight = self.likelihood.weight_of_each(earlier + 1) as f32;
                let entropies = vectorised(
                    #[inline(always)]
                    || {
                        let all = izip!(
                            evidence.as_flattened_mut(),
                            drawn.as_flattened(),
                            log_priors.as_flattened(),
                            log_weights.as_flattened_mut()
                        );
                        for (evidence, drawn, log_prior, log_weight) in all {
                            *evidence += drawn;
                            *log_weight = *evidence * weight + log_prior;
                        }
                        entropy_nats(&mut log_weights, &mut weights)
                    },
                );
                *sum += f64::from(entropies);
            }
        }
        sums
    }
}

/// Summed over the lanes, the entropy of the distribution that is proportional to `exp(logs)`.
#[inline(always)]
fn entropy_nats(logs: &mut [Lanes], weights: &mut [Lanes]) -> f32 {
    let larger = |a: f32, b: f32| if a > b { a } else { b };
    let mut greatest = [NEVER; LANES];
    for log in &*logs {
        greatest = lanes(|lane| larger(greatest[lane], log[lane]));
    }
    for log in &mut *logs {
        // The floor keeps clear of subnormal numbers, which are slow.
        *log = lanes(|lane| larger(log[lane] - greatest[lane], -40.0));
    }
    izip!(weights.as_flattened_mut(), logs.as_flattened())
        .for_each(|(weight, &log)| *weight = exp(log));
    let (mut total, mut weighted_logs) = ([0.0; LANES], [0.0; LANES]);
    for (weight, log) in izip!(&*weights, &*logs) {
        total = lanes(|lane| total[lane] + weight[lane]);
        weighted_logs = lanes(|lane| weighted_logs[lane] + weight[lane] * log[lane]);
    }
    // One logarithm serves for all: each total lies between 1 and the number of units.
    let product: f64 = total.iter().map(|&total| f64::from(total)).product();
    product.ln() as f32 - lanes(|lane| weighted_logs[lane] / total[lane]).iter().sum::<f32>()
}

/// For -80 to 0, to 1 part in 100,000. It vectorises, and rounds alike on every processor.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // Added to this, a number is rounded to a whole one, which stands in the low bits.
    const UNITS: f32 = (3 << 22) as f32;
    let octaves = x * std::f32::consts::LOG2_E + UNITS;
    let rest = x - (octaves - UNITS) * std::f32::consts::LN_2;
    let series = 1.0 / 6.0 + rest * (1.0 / 24.0 + rest * (1.0 / 120.0));
    let series = 1.0 + rest * (1.0 + rest * (0.5 + rest * series));
    f32::from_bits(series.to_bits().wrapping_add(octaves.to_bits() << 23))
}

#[inline(always)]
fn lanes(value: impl Fn(usize) -> f32) -> Lanes {
    let mut lanes = [0.0; LANES];
    lanes.iter_mut().enumerate().for_each(|(lane, out)| *out = value(lane));
    lanes
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, array};

    use super::*;

    /// Walks the whole tree of sequences, for each true unit in turn.
    fn enumerated_gain(belief: &Belief, likelihood: &Likelihood, readings: usize) -> f64 {
        fn expected_entropy(
            belief: &Belief,
            likelihood: &Likelihood,
            unit: usize,
            left: usize,
        ) -> f64 {
            if left == 0 {
                return entropy_bits(&belief.posterior(likelihood));
            }
            let earlier = belief.readings();
            let repeat = likelihood.chance_of_repeat(earlier.len());
            let branch = |reading| {
                let seen = earlier.iter().filter(|&&other| other == reading).count() as f64;
                let chance = (1.0 - repeat) * likelihood.of_unit(unit)[reading]
                    + repeat * seen / earlier.len().max(1) as f64;
                let mut next = belief.clone();
                next.observe(reading);
                chance * expected_entropy(&next, likelihood, unit, left - 1)
            };
            (0..likelihood.readings()).map(branch).sum()
        }
        let posterior = belief.posterior(likelihood);
        let of_unit = |(unit, p)| p * expected_entropy(belief, likelihood, unit, readings);
        entropy_bits(&posterior) - posterior.iter().enumerate().map(of_unit).sum::<f64>()
    }

    fn likelihood(dependence: f64) -> Likelihood {
        let table = array![[0.7, 0.3, 0.0], [0.3, 0.5, 0.2], [0.1, 0.1, 0.8]];
        Likelihood::new(table.view(), Array2::eye(3).view(), dependence)
    }

    #[test]
    fn curves_match_enumeration() {
        for (dependence, earlier) in [(0.0, &[][..]), (0.0, &[1, 0]), (0.2, &[]), (0.2, &[1, 1, 0])]
        {
            let (likelihood, mut belief) = (likelihood(dependence), Belief::new([0.5, 0.3, 0.2]));
            earlier.iter().for_each(|&reading| belief.observe(reading));
            for (readings, gain) in
                belief.gain_curve(&likelihood, 6, Effort::Fine, 0).into_iter().enumerate()
            {
                let tolerance = if readings < 2 { 1e-12 } else { 0.008 };
                let exact = enumerated_gain(&belief, &likelihood, readings);
                assert!(
                    (gain - exact).abs() < tolerance,
                    "{dependence} {readings}: {gain} for {exact}"
                );
            }
        }
    }

    #[test]
    fn a_curve_depends_on_neither_threads_nor_its_length() {
        let curve = |threads, readings| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| {
                Belief::new([0.5, 0.3, 0.2]).gain_curve(&likelihood(0.2), readings, Effort::Fine, 7)
            })
        };
        assert_eq!(curve(1, 5), curve(3, 9)[..6]);
    }

    #[test]
    fn the_quick_exponential_is_close() {
        for x in (0..=8000).map(|hundredths| hundredths as f32 / -100.0) {
            assert!((exp(x) / x.exp() - 1.0).abs() < 1e-5, "{x}");
        }
    }

    #[test]
    fn certainty_has_nothing_to_gain() {
        let curve = Belief::new([0.0, 1.0, 0.0]).gain_curve(&likelihood(0.2), 4, Effort::Coarse, 0);
        assert_eq!(curve, [0.0; 5]);
    }
}
