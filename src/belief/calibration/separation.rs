use itertools::Itertools;

use crate::belief::Likelihood;

/// What it takes to tell two units apart, starting from even odds between them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Separation {
    /// The two units, in order.
    pub units: [usize; 2],
    /// The readings after which the expected log odds put the true one at 95%, whichever it is.
    /// There is no such number if the region's readings repeat themselves before they get there.
    pub readings: Option<u32>,
    /// The probability of the true one at the log odds that endless readings lead to.
    pub ceiling: f64,
}

/// The odds of 95%.
const SURE_ODDS: f64 = 19.0;
/// No one reading counts for more, or a zero for some rare reading would settle it at once.
const GREATEST_ODDS: f64 = 1_000.0;
/// Rows that differ by less than this are equal but for rounding.
const LEAST_NATS: f64 = 1e-9;

/// Every pair of units, the hardest to tell apart first.
pub fn separations(likelihood: &Likelihood) -> Vec<Separation> {
    let nats = |a, b| evidence_nats(likelihood, a, b).min(evidence_nats(likelihood, b, a));
    let pairs = (0..likelihood.units()).array_combinations().map(|[a, b]| ([a, b], nats(a, b)));
    let dependence = likelihood.chance_of_repeat(1);
    (pairs.sorted_by(|a, b| a.1.total_cmp(&b.1)))
        .map(|(units, nats)| Separation::new(units, nats, dependence))
        .collect()
}

impl Separation {
    /// More readings than a traverse spends on one region.
    pub const MANY_READINGS: u32 = 40;

    /// Whether the instrument cannot tell the two apart in practice.
    pub fn is_impractical(&self) -> bool {
        self.readings.is_none_or(|readings| readings > Self::MANY_READINGS)
    }

    fn new(units: [usize; 2], nats_a_reading: f64, dependence: f64) -> Self {
        if nats_a_reading < LEAST_NATS {
            return Self { units, readings: None, ceiling: 0.5 };
        }
        // n readings are worth n / (1 + dependence × (n − 1)) independent ones; this solves for n.
        let independent = SURE_ODDS.ln() / nats_a_reading;
        let readings = independent * (1.0 - dependence) / (1.0 - dependence * independent);
        Self {
            units,
            readings: (dependence * independent < 1.0).then(|| (readings.ceil() as u32).max(1)),
            ceiling: 1.0 / (1.0 + (-nats_a_reading / dependence).exp()),
        }
    }
}

/// How far a reading in a region of `truth` moves the log odds against `rival`, on average.
fn evidence_nats(likelihood: &Likelihood, truth: usize, rival: usize) -> f64 {
    let chances = likelihood.of_unit(truth).into_iter().zip(likelihood.of_unit(rival));
    chances.filter(|(p, _)| **p > 0.0).map(|(p, q)| p * (p / q).min(GREATEST_ODDS).ln()).sum()
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::super::reference::unchained;
    use super::*;
    use crate::belief::Belief;

    #[test]
    fn the_readings_named_are_the_first_to_reach_95_percent() {
        let table = array![[0.8, 0.2], [0.2, 0.8]];
        for (dependence, expected) in [(0.0, 4), (0.1, 5), (0.2, 10), (0.25, 24)] {
            let likelihood = unchained(table.view(), dependence);
            assert_eq!(separations(&likelihood)[0].readings, Some(expected));
        }
        // Ten readings in the unit's own proportions are the typical case.
        let after = |readings: &[usize]| {
            let mut belief = Belief::new([0.5, 0.5]);
            readings.iter().for_each(|&reading| belief.observe(reading));
            belief.posterior(&unchained(table.view(), 0.2))[0]
        };
        let five = [0, 0, 0, 0, 1];
        assert!(after(&five) < 0.95 && after(&five.repeat(2)) > 0.95);
        let ceiling = separations(&unchained(table.view(), 0.2))[0].ceiling;
        assert!((after(&five.repeat(1_000)) - ceiling).abs() < 1e-4);
    }

    #[test]
    fn some_pairs_are_never_told_apart() {
        let table = array![[0.6, 0.4, 0.0], [0.0, 0.0, 1.0], [0.4, 0.6, 0.0], [0.6, 0.4, 0.0]];
        let pairs = |dependence| separations(&unchained(table.view(), dependence));
        assert_eq!(pairs(0.0)[0], Separation { units: [0, 3], readings: None, ceiling: 0.5 });
        assert_eq!(pairs(0.0)[1].readings, Some(37));
        assert_eq!(pairs(0.2).iter().filter(|pair| pair.is_impractical()).count(), 3);
        assert_eq!(pairs(1.0)[5].readings, Some(1));
    }
}
