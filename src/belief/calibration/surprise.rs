use itertools::Itertools;
use ndarray::ArrayView1;
use rand::distr::{Distribution, weighted::WeightedIndex};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::belief::{Belief, Likelihood};

/// The regions that are simulated for a unit.
const SIMULATED: usize = 199;
/// A unit fits once this many of them stray as far as the real one: a test at the level of 5%.
const AS_FAR: usize = 10;
/// Simulated regions get no more readings. Fewer readings stray further, so this errs to silence.
const MOST_READINGS: usize = 40;

/// Whether a region's readings fit none of the units, whatever its prior: for every unit, fewer
/// than 5% of its regions would give readings so far from the unit's own shares.
///
/// The regions are simulated with the likelihood's dependence and a fixed seed. The nearest unit
/// goes first, so an ordinary region takes microseconds.
pub fn fits_no_unit(belief: &Belief, likelihood: &Likelihood) -> bool {
    let readings = belief.readings();
    let distances = (0..likelihood.units())
        .map(|unit| (unit, divergence_nats(readings, likelihood.of_unit(unit))))
        .filter(|(_, nats)| nats.is_finite());
    let fits = |(unit, nats): (usize, f64)| {
        let simulated = simulated_divergences(likelihood, unit, readings.len().min(MOST_READINGS));
        simulated.take(SIMULATED).filter(|&other| other >= nats).nth(AS_FAR - 1).is_some()
    };
    !readings.is_empty() && !distances.sorted_by(|a, b| a.1.total_cmp(&b.1)).any(fits)
}

/// The Kullback–Leibler divergence of the shares of sorted readings from a unit's.
fn divergence_nats(readings: &[usize], chances: ArrayView1<'_, f64>) -> f64 {
    let term = |alike: &[usize]| {
        let share = alike.len() as f64 / readings.len() as f64;
        share * (share / chances[alike[0]]).ln()
    };
    readings.chunk_by(|a, b| a == b).map(term).sum()
}

fn simulated_divergences(
    likelihood: &Likelihood,
    unit: usize,
    length: usize,
) -> impl Iterator<Item = f64> {
    let chances = likelihood.of_unit(unit);
    let fresh = WeightedIndex::new(chances).expect("a unit's readings sum to 1");
    let mut rng = Pcg64Mcg::seed_from_u64(0);
    let mut readings = Vec::with_capacity(length);
    std::iter::repeat_with(move || {
        readings.clear();
        for earlier in 0..length {
            readings.push(if rng.random::<f64>() < likelihood.chance_of_repeat(earlier) {
                readings[rng.random_range(0..earlier)]
            } else {
                fresh.sample(&mut rng)
            });
        }
        readings.sort_unstable();
        divergence_nats(&readings, chances)
    })
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::super::reference::unchained;
    use super::*;

    fn is_flagged(counts: [usize; 4], dependence: f64) -> bool {
        let table = array![[0.8, 0.18, 0.02, 0.0], [0.18, 0.8, 0.02, 0.0]];
        let mut belief = Belief::new([1.0, 0.0]);
        for (reading, count) in counts.into_iter().enumerate() {
            (0..count).for_each(|_| belief.observe(reading));
        }
        fits_no_unit(&belief, &unchained(table.view(), dependence))
    }

    #[test]
    fn a_mineral_that_no_unit_favours_is_a_discovery() {
        assert!(is_flagged([1, 0, 9, 0], 0.2));
        assert!(is_flagged([0, 0, 0, 1], 0.2));
        assert!(!is_flagged([8, 1, 1, 0], 0.2));
        assert!(!is_flagged([0; 4], 0.2));
    }

    #[test]
    fn a_unit_that_the_prior_rules_out_still_fits() {
        assert!(!is_flagged([4, 36, 0, 0], 0.0));
    }

    #[test]
    fn dependence_excuses_a_region_that_leans_its_own_way() {
        assert!(is_flagged([50, 50, 0, 0], 0.0));
        assert!(!is_flagged([50, 50, 0, 0], 0.2));
    }
}
