//! What a day's readings did to the beliefs.

use std::cmp::Reverse;
use std::collections::HashMap;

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
    /// The discoveries among them, and then the surprising ones, the least expected first.
    pub surprises: Vec<Judged>,
}

/// A reading beside what was expected of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Judged {
    /// What came back.
    pub measurement: Measurement,
    /// What it reads as, spelled as the tables have it.
    pub reading: String,
    /// Its region; 0 for none.
    pub region: Label,
    /// The chance that the morning's belief gave it. None if it does not count.
    pub chance: Option<f64>,
    /// Whether it and all readings that were no likelier had less than 5% between them.
    pub is_surprising: bool,
    /// Whether the tables do not list it.
    pub is_discovery: bool,
}

const SURPRISING_BELOW: f64 = 0.05;

impl Debrief {
    /// Some of the mission's measurements after some `earlier` ones, as they look with today's
    /// priors, regions and tables.
    pub fn after(
        mission: &Mission,
        model: Result<Shared<Model>>,
        earlier: &[Measurement],
        measurements: &[Measurement],
    ) -> Result<Self> {
        // Without tables nothing counts, but what came back can still be listed.
        let earlier = if model.is_ok() { earlier } else { &[] };
        let units = mission.hypotheses.units.len();
        let before = Beliefs::new(&mission.regions, units, earlier, model, None)?;
        Ok(Self::new(before.into(), &mission.regions.map, measurements))
    }

    /// Takes some measurements into beliefs about the regions of a map.
    pub fn new(before: Shared<Beliefs>, map: &Labels, measurements: &[Measurement]) -> Self {
        let model = before.model.as_ref().ok();
        let (mut counted, mut readings) = (Vec::new(), Vec::new());
        let (mut columns, mut expected) = (HashMap::new(), HashMap::new());
        for measurement in measurements {
            let region = map.get(measurement.pixel);
            let column = *columns
                .entry(&measurement.reading)
                .or_insert_with(|| model?.reading(measurement.reading.as_ref()?).ok());
            let known = model.zip(column);
            let odds = known.zip(before.regions.get(&region)).map(|((model, column), verdict)| {
                counted.push((region, column));
                let chances = expected
                    .entry(region)
                    .or_insert_with(|| expected_readings(verdict, model.likelihood_in(region)));
                let chance = chances[column];
                (chance, chances.iter().filter(|&&other| other <= chance).sum::<f64>())
            });
            let reading = known
                .map_or(measurement.reading_name(), |(model, column)| &model.readings()[column]);
            let is_named = !reading.eq_ignore_ascii_case(Measurement::UNCLASSIFIED);
            readings.push(Judged {
                measurement: measurement.clone(),
                reading: reading.to_owned(),
                region,
                chance: odds.map(|(chance, _)| chance),
                is_surprising: odds.is_some_and(|(_, tail)| tail < SURPRISING_BELOW),
                is_discovery: is_named && model.is_some() && column.is_none(),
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
        let regions = regions.collect();
        let surprises =
            readings.iter().filter(|judged| judged.is_surprising || judged.is_discovery);
        let surprises =
            surprises.cloned().sorted_by_key(|judged| judged.chance.map(f64::to_bits)).collect();
        Self { regions, surprises, before, after: after.into(), readings }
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
