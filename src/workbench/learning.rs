//! The tables that the mission leaves to be learned, and how far they can be trusted.

use std::collections::BTreeMap;

use super::{Lane, Outcome, Viewer, Workbench};
use crate::Shared;
use crate::analysis::Model;
use crate::analysis::validation::Census;
use crate::belief::calibration::Validation;
use crate::mission::{Confusion, Dependence, Learned, Teacher};
use crate::raster::Label;
use crate::spectra::unit_minerals;

type Shares = Shared<BTreeMap<Label, Vec<f64>>>;
type Counts = Shared<Vec<(Label, Vec<u32>)>>;

impl Workbench {
    /// All that is learned.
    pub fn learned(&self) -> Outcome<Shared<Learned>> {
        self.until_edited(Self::learn)
    }

    fn learn(&self) -> Outcome<Shared<Learned>> {
        let tables = self.learned_tables()?;
        let is_wanted = self.mission().hypotheses.dependence == Dependence::Learned
            && !tables.census.is_empty();
        let dependence = is_wanted
            .then(|| self.calibration())
            .transpose()?
            .flatten()
            .map(|(dependence, _)| dependence);
        Ok(self.memo((tables, dependence), |(tables, dependence), _| {
            Shared::from(Learned { dependence: *dependence, ..Learned::clone(tables) })
        }))
    }

    /// The dependence in use, and how beliefs fare with it on regions of known unit. None if
    /// there is nothing to validate against.
    pub fn calibration(&self) -> Outcome<Option<(f64, Shared<Validation>)>> {
        let mission = self.history.settled();
        let inputs = (mission.hypotheses.clone(), self.learned_tables()?, mission.seed);
        self.derive(Lane::Medium, "Cross-validating", inputs, |(hypotheses, tables, seed), _| {
            // What the model lacks is reported where the model is asked for.
            let Ok(Model { reference, dependence, .. }) = Model::new(&hypotheses, &tables) else {
                return Ok(None);
            };
            Ok(match hypotheses.dependence {
                Dependence::Learned => reference
                    .calibrate(seed)
                    .map(|found| (found.dependence, found.validation.into())),
                _ => reference
                    .validate(dependence, seed)
                    .map(|validation| (dependence, validation.into())),
            })
        })
    }

    pub(super) fn learned_tables(&self) -> Outcome<Shared<Learned>> {
        let mission = self.mission();
        if let Some(onboard) = &mission.onboard {
            return Ok(onboard.learned.clone());
        }
        let teacher = mission.recognition.teacher;
        let reads = mission.hypotheses.confusion == Confusion::Learned && self.can_read();
        let (reader, shares) = (reads.then(|| self.reader(Viewer::Rover)), self.shares());
        let census = (reads && teacher != Teacher::Library).then(|| self.census());
        let inputs = (
            self.mineral_map()?,
            shares?,
            reader.transpose()?,
            census.transpose()?.unwrap_or_default(),
            teacher,
        );
        Ok(self.memo(inputs, |(minerals, shares, reader, census, teacher), _| {
            // A name that a reference map lacks is more likely misspelt than meant.
            let lenient = reader.as_ref().filter(|_| *teacher != Teacher::ReferenceMap);
            Shared::from(Learned {
                minerals: minerals
                    .iter()
                    .flat_map(|map| &map.classes)
                    .map(|class| class.name.clone())
                    .collect(),
                shares: BTreeMap::clone(shares),
                confusion: reader.as_ref().map(|reader| reader.confusion.clone()),
                confusion_of_unknown: lenient.map(|reader| reader.confusion_of_unknown()),
                census: census.to_vec(),
                dependence: None,
            })
        }))
    }

    fn shares(&self) -> Outcome<Shares> {
        let Some(minerals) = self.mineral_map()? else { return Ok(Shared::default()) };
        let Some(units) = self.unit_map()? else { return Ok(Shared::default()) };
        // Examples have a split of their own.
        let instance = usize::from(self.history.settled().recognition.teacher == Teacher::Examples);
        let inputs = (units, minerals.clone(), self.split_of(instance, minerals)?);
        self.derive(
            Lane::Medium,
            "Counting minerals by unit",
            inputs,
            |(units, minerals, split), _| {
                let table = unit_minerals(
                    &units.labels,
                    &units.numbers(),
                    &minerals.labels,
                    &minerals.numbers(),
                    &split,
                );
                let rows = table.outer_iter().map(|row| row.to_vec());
                Ok(units.numbers().into_iter().zip(rows).collect::<BTreeMap<_, _>>().into())
            },
        )
    }

    fn census(&self) -> Outcome<Counts> {
        let Some(units) = self.unit_map()? else { return Ok(Shared::default()) };
        let mission = self.history.settled();
        let classifier =
            (self.spectra(Viewer::Rover)?, self.trained(Viewer::Rover)?, self.split()?);
        let ground = (mission.regions.map.clone(), mission.study_area, self.lattice_of(mission)?);
        self.derive(
            Lane::Medium,
            "Counting readings by region",
            (classifier, ground, units, mission.seed),
            |inputs, progress| {
                let ((image, trained, split), (regions, area, lattice), units, seed) = &inputs;
                let classes: Vec<_> = units.numbers().into_iter().map(Some).collect();
                let census = Census {
                    image,
                    trained,
                    split,
                    regions,
                    unit_map: &units.labels,
                    classes: &classes,
                    area: *area,
                    seed: *seed,
                };
                let known = census
                    .known_regions(|pixel| lattice.is_held_out(pixel), progress)?
                    .into_values();
                Ok(known
                    .map(|region| (units.classes[region.unit].number, region.counts))
                    .collect::<Vec<_>>()
                    .into())
            },
        )
    }
}
