//! Gain as a sum over the combinations of readings: all of them, or a uniform sample.

use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::index;
use rand_pcg::Pcg64Mcg;
use statrs::function::factorial::{ln_binomial, ln_factorial};

use crate::belief::{Belief, Likelihood, entropy_bits};

/// Enumeration refuses more combinations than this, which take about a second.
pub const MOST_COMBINATIONS: usize = 500_000;

/// The exact gain of `readings` more readings, in bits, unless they have
/// [too many](MOST_COMBINATIONS) combinations.
pub fn enumerated_gain(belief: &Belief, likelihood: &Likelihood, readings: usize) -> Option<f64> {
    (ln_combinations(likelihood, readings) <= (MOST_COMBINATIONS as f64).ln()).then(|| {
        let posterior = belief.posterior(likelihood);
        let terms = (0..likelihood.readings())
            .combinations_with_replacement(readings)
            .map(|combination| term_bits(belief, &posterior, likelihood, &combination, 0.0));
        entropy_bits(&posterior) - terms.sum::<f64>()
    })
}

/// The paper's Monte Carlo gain of `readings` more readings, in bits: importance sampling with
/// every combination equally likely to be drawn. It is unbiased, but noisy where the likely
/// combinations are a small share of all, as they are for many readings of many kinds.
pub fn uniformly_sampled_gain(
    belief: &Belief,
    likelihood: &Likelihood,
    readings: usize,
    samples: usize,
    seed: u64,
) -> f64 {
    let posterior = belief.posterior(likelihood);
    let ln_weight = ln_combinations(likelihood, readings) - (samples as f64).ln();
    let mut rng = Pcg64Mcg::seed_from_u64(seed);
    let terms = (0..samples).map(|_| {
        // Smith and Tromble's method. Readings and the bars between their kinds stand in one row,
        // and a reading's kind is the number of bars before it.
        let places = index::sample(&mut rng, readings + likelihood.readings() - 1, readings);
        let kinds = places.iter().sorted_unstable().enumerate().map(|(rank, place)| place - rank);
        term_bits(belief, &posterior, likelihood, &kinds.collect_vec(), ln_weight)
    });
    entropy_bits(&posterior) - terms.sum::<f64>()
}

fn ln_combinations(likelihood: &Likelihood, readings: usize) -> f64 {
    ln_binomial((readings + likelihood.readings() - 1) as u64, readings as u64)
}

/// The chance of a sorted combination, times the entropy that it leaves, times a weight.
fn term_bits(
    belief: &Belief,
    posterior: &[f64],
    likelihood: &Likelihood,
    combination: &[usize],
    ln_weight: f64,
) -> f64 {
    let (mut after, mut chances) = (belief.clone(), posterior.to_vec());
    for &reading in combination {
        let earlier = after.readings();
        let repeat = likelihood.chance_of_repeat(earlier.len());
        let seen = earlier.iter().filter(|&&other| other == reading).count();
        let repeated = repeat * seen as f64 / earlier.len().max(1) as f64;
        for (unit, chance) in chances.iter_mut().enumerate() {
            *chance *= (1.0 - repeat) * likelihood.of_unit(unit)[reading] + repeated;
        }
        after.observe(reading);
    }
    let alike = combination.chunk_by(|a, b| a == b).map(|run| ln_factorial(run.len() as u64));
    let ln_orders = ln_factorial(combination.len() as u64) - alike.sum::<f64>();
    let ln_chance = chances.iter().sum::<f64>().ln() + ln_orders;
    (ln_chance + ln_weight).exp() * entropy_bits(&after.posterior(likelihood))
}
