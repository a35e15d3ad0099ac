//! Beliefs are worked out on the calling thread, so that a heatmap follows an edit in the same
//! frame.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::derived::settled;
use super::{Lane, Outcome, Unready, Viewer, Workbench};
use crate::analysis::{Beliefs, Model, Readings};
use crate::belief::{Belief, Effort};
use crate::raster::Label;
use crate::spectra::{Air, Spectrometer};
use crate::{Error, Result, Shared};

impl Workbench {
    /// The mission's tables in full.
    pub fn model(&self) -> Outcome<Shared<Model>> {
        self.learned()?;
        Ok(self.provisional_model()?)
    }

    /// What the measurements read as, with today's classifier.
    pub fn readings(&self) -> Outcome<Readings> {
        let measurements = self.mission().measurements.clone();
        let has_spectra = self.memo(measurements.clone(), |measurements, _| {
            measurements.iter().any(|made| made.reading.is_none())
        });
        if !has_spectra {
            return Ok(Readings::as_stated(measurements));
        }
        let is_off_earth = self.body().is_some_and(|body| body != "Earth");
        let air = if is_off_earth { Air::Dry } else { Air::Humid };
        let inputs = (measurements, settled(self.spectrometer())?, air);
        self.derive(
            Lane::Medium,
            "Reading the spectra",
            inputs,
            |(all, spectrometer, air), progress| Readings::new(all, spectrometer, air, progress),
        )
    }

    pub(super) fn spectrometer(&self) -> Outcome<Shared<Spectrometer>> {
        if let Some(onboard) = &self.mission().onboard {
            return Ok(onboard
                .spectrometer
                .clone()
                .ok_or_else(|| Error::invalid("this hypothesis map has no classifier"))?);
        }
        Ok(self.memo(self.reader(Viewer::Rover)?, |reader, _| Shared::from(reader.spectrometer())))
    }

    /// What is believed about every region.
    pub fn beliefs(&self) -> Outcome<Shared<Beliefs>> {
        self.learned()?;
        self.readings()?;
        Ok(self.provisional_beliefs()?)
    }

    /// Today's priors and measurements under the tables that were learned last. Painting starts
    /// the learning anew, and heatmaps must not wait for it.
    pub fn provisional_beliefs(&self) -> Result<Shared<Beliefs>> {
        let mission = self.mission();
        let units = mission.hypotheses.units.len();
        let readings = self.latest(Self::readings).value;
        let inputs = (
            mission.regions.clone(),
            units,
            readings.map_or(mission.measurements.clone(), |readings| readings.measurements),
            self.provisional_model(),
        );
        self.memo(
            inputs,
            |(regions, units, measurements, model), previous: Option<Result<Shared<Beliefs>>>| {
                let previous = previous.and_then(Result::ok);
                Beliefs::new(regions, *units, measurements, model.clone(), previous.as_deref())
                    .map(Shared::from)
            },
        )
    }

    /// For each of these regions, the gain of 0 to `readings` more readings.
    pub fn gain_curves(
        &self,
        ids: &[Label],
        readings: usize,
    ) -> Outcome<Shared<BTreeMap<Label, Vec<f64>>>> {
        let beliefs = self.beliefs()?;
        let of_region = |id: &Label| Some((*id, beliefs.regions.get(id)?.belief.clone()));
        let asked: Vec<(Label, Belief)> = ids.iter().filter_map(of_region).collect();
        let inputs = (asked, self.model()?, readings, self.mission().seed);
        self.derive(
            Lane::Quick,
            "Working out gain",
            inputs,
            |(asked, model, readings, seed), progress| {
                progress.begin(asked.len());
                let mut known = std::collections::HashMap::new();
                let curves = asked.iter().map(|(id, belief)| {
                    let curve = known
                        .entry((belief, model.regional.contains_key(id).then_some(id)))
                        .or_insert_with(|| {
                            belief.gain_curve(
                                model.likelihood_in(*id),
                                readings,
                                Effort::Fine,
                                seed,
                            )
                        });
                    progress.advance(1).map(|()| (*id, curve.clone()))
                });
                Ok(curves.collect::<Result<BTreeMap<_, _>>>()?.into())
            },
        )
    }

    /// The names that measurements came with.
    fn stated_readings(&self) -> Shared<Vec<String>> {
        self.memo(self.mission().measurements.clone(), |measurements, _| {
            let names = measurements.iter().filter_map(|made| made.reading.as_ref());
            Shared::from(names.unique().cloned().collect_vec())
        })
    }

    fn provisional_model(&self) -> Result<Shared<Model>> {
        let learned = self.latest(Self::learned);
        let learned = match (learned.value, learned.state) {
            (Some(learned), _) => learned,
            (None, Err(Unready::Failed(error))) => return Err(error),
            (None, _) => return Err(Error::invalid("the model is still being learned")),
        };
        let learned = self.memo(
            (learned, self.mission().hypotheses.clone(), self.stated_readings()),
            |(learned, hypotheses, stated), _| {
                learned.with_readings(hypotheses, stated).map_or(learned.clone(), Shared::from)
            },
        );
        let regions = self.mission().regions.list.iter();
        let overrides: Vec<_> =
            regions.filter_map(|(&id, region)| Some((id, region.overrides.clone()?))).collect();
        self.memo(
            (self.mission().hypotheses.clone(), learned, overrides),
            |(hypotheses, learned, overrides), _| {
                Model::with_overrides(hypotheses, learned, overrides).map(Shared::from)
            },
        )
    }
}
