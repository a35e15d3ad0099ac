//! Beliefs are worked out on the calling thread, so that a heatmap follows an edit in the same
//! frame.

use std::collections::BTreeMap;

use super::derived::settled;
use super::{Lane, Outcome, Unready, Viewer, Workbench};
use crate::analysis::{Beliefs, Model};
use crate::belief::{Belief, Effort};
use crate::raster::Label;
use crate::spectra::Spectrometer;
use crate::{Error, Result, Shared};

impl Workbench {
    /// The mission's tables in full.
    pub fn model(&self) -> Outcome<Shared<Model>> {
        self.learned()?;
        Ok(self.provisional_model()?)
    }

    /// What it takes to read the rover's measurements: the model, and for spectra a spectrometer.
    pub fn instrument(&self) -> Outcome<(Shared<Model>, Result<Shared<Spectrometer>>)> {
        Ok((self.model()?, settled(self.spectrometer())?))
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
        Ok(self.provisional_beliefs()?)
    }

    /// Today's priors and measurements under the tables that were learned last. Painting starts
    /// the learning anew, and heatmaps must not wait for it.
    pub fn provisional_beliefs(&self) -> Result<Shared<Beliefs>> {
        let mission = self.mission();
        let units = mission.hypotheses.units.len();
        let inputs = (
            mission.regions.clone(),
            units,
            mission.measurements.clone(),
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

    fn provisional_model(&self) -> Result<Shared<Model>> {
        let learned = self.latest(Self::learned);
        let learned = match (learned.value, learned.state) {
            (Some(learned), _) => learned,
            (None, Err(Unready::Failed(error))) => return Err(error),
            (None, _) => return Err(Error::invalid("the model is still being learned")),
        };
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
