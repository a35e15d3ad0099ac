//! Where the readings of a simulated traverse come from.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::str::FromStr;

use itertools::Itertools;
use rand::distr::{Distribution, weighted::WeightedIndex};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{Beliefs, Model, Reader};
use crate::belief::Belief;
use crate::geo::Pixel;
use crate::raster::{Label, Labels};
use crate::{Result, Shared};

/// What a simulation takes the ground to be.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scenario {
    /// Or none for the scene where that will do, and else the prior.
    pub source: Option<Source>,
    /// Whether planners are to be scored. The scene will then do only with a map of units.
    pub needs_truth: bool,
    /// Regions that are supposed to be the unit of this name, whatever the source.
    pub supposed: BTreeMap<Label, String>,
}

/// Where simulated readings come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The classifier reads the scene's spectrum at the site.
    Scene,
    /// Each region's unit is drawn from today's belief, and its readings from the model.
    Prior,
}

/// A scenario with all that it takes to give readings. With one seed, a site always reads the
/// same, so planners are compared on the same ground.
#[derive(Clone, Debug, PartialEq)]
pub struct World {
    /// For [`Source::Scene`].
    pub sensor: Option<Sensor>,
    /// The tables.
    pub model: Shared<Model>,
    /// What units are drawn from.
    pub beliefs: Shared<Beliefs>,
    /// The unit that each of some regions is supposed to be.
    pub supposed: BTreeMap<Label, usize>,
}

/// Reads the scene as the rover would read the ground.
#[derive(Clone, Debug, PartialEq)]
pub struct Sensor {
    /// The rover's.
    pub reader: Shared<Reader>,
    /// The model's reading for each of the reader's.
    pub readings: Vec<usize>,
    /// The unit that the reference map gives each region, where it gives one.
    pub units: Shared<BTreeMap<Label, usize>>,
}

/// Below this, readings are drawn as independent, which saves breaking a stick ten thousand times.
const LEAST_DEPENDENCE: f64 = 1e-4;

impl World {
    /// Where its readings come from.
    pub fn source(&self) -> Source {
        if self.sensor.is_some() { Source::Scene } else { Source::Prior }
    }

    /// What a region really is, if that is known.
    pub fn true_unit(&self, region: Label, seed: u64) -> Option<usize> {
        match (self.supposed.get(&region), &self.sensor) {
            (Some(&unit), _) => Some(unit),
            (None, Some(sensor)) => sensor.units.get(&region).copied(),
            (None, None) => {
                let chances =
                    WeightedIndex::new(&self.beliefs.regions.get(&region)?.posterior).ok()?;
                Some(chances.sample(&mut stream(seed, Draw::Unit, region.into())))
            }
        }
    }

    /// The probability that a belief about a region gives its true unit, if that is known.
    pub fn correct_probability(&self, region: Label, belief: &Belief, seed: u64) -> Option<f64> {
        Some(belief.posterior(self.model.likelihood_in(region))[self.true_unit(region, seed)?])
    }

    /// That probability averaged over the regions: today, and after each step's reading.
    pub fn correct_by_step(&self, steps: &[(Label, Option<usize>)], seed: u64) -> Option<Vec<f64>> {
        let known = self.beliefs.regions.iter().filter_map(|(&id, verdict)| {
            Some((
                id,
                (verdict.belief.clone(), self.correct_probability(id, &verdict.belief, seed)?),
            ))
        });
        let mut known: BTreeMap<_, _> = known.collect();
        let count = NonZero::new(known.len())?.get() as f64;
        let mut means = vec![known.values().map(|(_, correct)| correct).sum::<f64>() / count];
        for &(id, reading) in steps {
            let mut mean = means[means.len() - 1];
            if let Some(((belief, correct), reading)) = known.get_mut(&id).zip(reading) {
                belief.observe(reading);
                let before =
                    std::mem::replace(correct, self.correct_probability(id, belief, seed)?);
                mean += (*correct - before) / count;
            }
            means.push(mean);
        }
        Some(means)
    }

    /// The reading at a pixel of a region; none where the scene has no data.
    pub fn read(&self, pixel: Pixel, region: Label, seed: u64) -> Result<Option<usize>> {
        match self.sensor.as_ref().filter(|_| !self.supposed.contains_key(&region)) {
            Some(Sensor { reader, readings, .. }) => {
                Ok(reader.read(pixel)?.map(|own| readings[own]))
            }
            None => Ok(self.drawn_reading(pixel, region, seed)),
        }
    }

    /// Stick-breaking gives the same readings as the model's Pólya urn, in any order of visits.
    fn drawn_reading(&self, pixel: Pixel, region: Label, seed: u64) -> Option<usize> {
        let likelihood = self.model.likelihood_in(region);
        let fresh = WeightedIndex::new(likelihood.of_unit(self.true_unit(region, seed)?)).ok()?;
        let mut of_site =
            stream(seed, Draw::Site, u64::from(pixel.row) << 32 | u64::from(pixel.col));
        let dependence = likelihood.chance_of_repeat(1);
        if dependence < LEAST_DEPENDENCE {
            return Some(fresh.sample(&mut of_site));
        }
        let mut of_region = stream(seed, Draw::Sticks, region.into());
        loop {
            let reading = fresh.sample(&mut of_region);
            let left = of_region.random::<f64>().powf(dependence / (1.0 - dependence));
            if of_site.random::<f64>() >= left {
                return Some(reading);
            }
        }
    }
}

impl Source {
    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scene => "scene",
            Self::Prior => "prior",
        }
    }

    /// Completes "Readings come from …".
    pub fn description(self) -> &'static str {
        match self {
            Self::Scene => "the scene's spectra",
            Self::Prior => "units drawn from the prior",
        }
    }
}

impl FromStr for Source {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        [Self::Scene, Self::Prior]
            .into_iter()
            .find(|source| source.name() == name)
            .ok_or("expected scene or prior")
    }
}

/// For each region, the unit whose class covers most of it. `classes` has each unit's class.
pub fn mapped_units(
    regions: &Labels,
    unit_map: &Labels,
    classes: &[Option<Label>],
) -> BTreeMap<Label, usize> {
    // In rising order of pixels, so that the commonest class is the last to be put in.
    let overlaps = regions.overlaps(unit_map).into_iter().sorted_by_key(|&(_, pixels)| pixels);
    let commonest: BTreeMap<Label, Label> = overlaps.map(|(pair, _)| pair).collect();
    let unit =
        |(region, class)| Some((region, classes.iter().position(|&other| other == Some(class))?));
    commonest.into_iter().filter_map(unit).collect()
}

enum Draw {
    Unit,
    Sticks,
    Site,
}

/// Random numbers that depend on nothing but the seed and what they are for.
fn stream(seed: u64, draw: Draw, subject: u64) -> Pcg64 {
    let mix = |state: u64, part: u64| Pcg64::seed_from_u64(state).random::<u64>() ^ part;
    Pcg64::seed_from_u64([draw as u64, subject].into_iter().fold(seed, mix))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geo::Grid;
    use crate::mission::Learned;
    use crate::mission::{Confusion, Edit, HypothesisEdit, Mission, RegionEdit};

    #[test]
    fn two_drawn_readings_agree_as_often_as_the_model_says() {
        for dependence in [0.0, 0.2, 1.0] {
            let mut mission = Mission::new(Grid::plain(2, 1));
            let edits = [
                HypothesisEdit::AddUnit,
                HypothesisEdit::AddMineral("a".into()),
                HypothesisEdit::AddMineral("b".into()),
                HypothesisEdit::Confusion(Confusion::Assumed(1.0)),
                HypothesisEdit::Dependence(crate::mission::Dependence::Given(dependence)),
            ];
            mission.apply(Edit::All(edits.map(Edit::from).into())).unwrap();
            mission.apply(RegionEdit::Add).unwrap();
            let model = Shared::from(Model::new(&mission.hypotheses, &Learned::default()).unwrap());
            let beliefs =
                Beliefs::new(&mission.regions, 1, &[], Ok(model.clone()), None).unwrap().into();
            let world = World { sensor: None, model, beliefs, supposed: BTreeMap::new() };

            let agree = |&seed: &u64| {
                world.read(Pixel::new(0, 0), 1, seed) == world.read(Pixel::new(1, 0), 1, seed)
            };
            let share = (0..10_000).filter(agree).count() as f64 / 1e4;
            assert!(
                (share - (dependence + (1.0 - dependence) / 2.0)).abs() < 0.02,
                "{dependence}: {share}"
            );
        }
    }
}
