//! What a day's readings did to the beliefs.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Beliefs, Model, Verdict};
use crate::belief::{Likelihood, hellinger};
use crate::mission::{Measurement, Mission};
use crate::raster::{Label, Labels};
use crate::{Result, Shared};

/// The beliefs on either side of some readings, and how each reading looked beforehand.
#[derive(Clone, Debug, PartialEq)]
pub struct Debrief {
    /// In the morning.
    pub before: Shared<Beliefs>,
    /// In the evening.
    pub after: Shared<Beliefs>,
    /// The regions that were read, the most changed first.
    pub regions: Vec<Label>,
    /// In the order in which they came.
    pub readings: Vec<Judged>,
    /// Those of them that were surprising, the least expected first.
    pub surprises: Vec<Judged>,
}

/// A reading beside what was expected of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Judged {
    /// The reading.
    pub measurement: Measurement,
    /// Its region; 0 for none.
    pub region: Label,
    /// The chance that the morning's belief gave it. None if it does not count.
    pub chance: Option<f64>,
    /// Whether it and all readings that were no likelier had less than 5% between them.
    pub is_surprising: bool,
}

const SURPRISING_BELOW: f64 = 0.05;

impl Debrief {
    /// One of the mission's days, as it looks with today's priors, regions and tables.
    pub fn of_day(mission: &Mission, day: usize, model: Shared<Model>) -> Result<Self> {
        let (units, earlier) = (mission.hypotheses.units.len(), mission.measurements_before(day));
        let before = Beliefs::new(&mission.regions, units, earlier, Ok(model), None)?;
        Self::new(before.into(), &mission.regions.map, mission.measurements_of(day))
    }

    /// Takes some measurements into beliefs about the regions of a map.
    pub fn new(
        before: Shared<Beliefs>,
        map: &Labels,
        measurements: &[Measurement],
    ) -> Result<Self> {
        let model = before.model.clone()?;
        let (mut counted, mut readings) = (Vec::new(), Vec::new());
        for measurement in measurements {
            let region = map.get(measurement.pixel);
            let known = before.regions.get(&region).zip(model.reading(&measurement.reading).ok());
            let odds = known.map(|(verdict, reading)| {
                counted.push((region, reading));
                let chances = expected_readings(verdict, model.likelihood_in(region));
                (
                    chances[reading],
                    chances.iter().filter(|&&other| other <= chances[reading]).sum::<f64>(),
                )
            });
            readings.push(Judged {
                measurement: measurement.clone(),
                region,
                chance: odds.map(|(chance, _)| chance),
                is_surprising: odds.is_some_and(|(_, tail)| tail < SURPRISING_BELOW),
            });
        }
        let after = before.after(counted.iter().copied());
        let change =
            |id: &Label| hellinger(&before.regions[id].posterior, &after.regions[id].posterior);
        let regions = counted
            .iter()
            .map(|&(id, _)| id)
            .unique()
            .sorted_by_cached_key(|id| Reverse(change(id).to_bits()));
        let surprises = readings.iter().filter(|judged| judged.is_surprising).cloned();
        let surprises = surprises.sorted_by_key(|judged| judged.chance.map(f64::to_bits)).collect();
        Ok(Self { regions: regions.collect(), surprises, before, after: after.into(), readings })
    }

    /// By how much the sum of the regions' entropies fell. Surprises can make it rise.
    pub fn entropy_removed_bits(&self) -> f64 {
        self.before.entropy_bits() - self.after.entropy_bits()
    }
}

/// The chance of each reading as a region's next: a fresh draw from its unit, or a repeat.
fn expected_readings(verdict: &Verdict, likelihood: &Likelihood) -> Vec<f64> {
    let earlier = verdict.belief.readings();
    let repeats = likelihood.chance_of_repeat(earlier.len());
    let fresh = |reading: usize| -> f64 {
        verdict
            .posterior
            .iter()
            .enumerate()
            .map(|(unit, p)| p * likelihood.of_unit(unit)[reading])
            .sum()
    };
    let mut chances =
        (0..likelihood.readings()).map(|reading| (1.0 - repeats) * fresh(reading)).collect_vec();
    earlier.iter().for_each(|&reading| chances[reading] += repeats / earlier.len() as f64);
    chances
}
