//! What is learned from the scene and the reference maps. It is too slow to follow a drag, so it
//! follows the settled mission.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Lane, Outcome, Workbench};
use crate::analysis::Learned;
use crate::mission::Confusion;
use crate::raster::Label;
use crate::scene::ClassMap;
use crate::spectra::{Classifier, Pca, Split, Trained, unit_minerals};
use crate::{Error, Shared};

impl Workbench {
    /// The principal components of the study area.
    pub fn pca(&self) -> Outcome<Arc<Pca>> {
        let inputs = (self.required_image()?, self.history.settled().study_area);
        self.derive(
            Lane::Medium,
            "Finding principal components",
            inputs,
            |(image, area), progress| Pca::fit(&image, area, progress).map(Arc::new),
        )
    }

    /// The pixels that are learned from.
    pub fn split(&self) -> Outcome<Shared<Split>> {
        let mission = self.history.settled();
        let regions = mission.regions.map.clone();
        let inputs = (
            self.required_mineral_map()?,
            regions,
            mission.study_area,
            self.lattice_of(mission)?,
            mission.seed,
        );
        self.derive(
            Lane::Medium,
            "Drawing training pixels",
            inputs,
            |(minerals, regions, area, lattice, seed), _| {
                Ok(Split::draw(
                    &minerals.labels,
                    &regions,
                    area,
                    |pixel| lattice.is_site(pixel),
                    seed,
                )
                .into())
            },
        )
    }

    /// Whether the mission has what [`Self::trained`] needs.
    pub fn can_train(&self) -> bool {
        let sources = &self.mission().sources;
        sources.scene.is_some() && sources.minerals.is_some()
    }

    /// The classifier, and how well it does.
    pub fn trained(&self) -> Outcome<Shared<Trained>> {
        let (pca, split) = (self.pca(), self.split());
        let inputs = (self.required_image()?, self.required_mineral_map()?, pca?, split?);
        self.derive(
            Lane::Medium,
            "Training the classifier",
            inputs,
            |(image, minerals, pca, split), progress| {
                Ok(Classifier::train(&image, pca, &split, &minerals.numbers(), progress)?.into())
            },
        )
    }

    /// The classifier's map of the study area.
    pub fn classified(&self) -> Outcome<Shared<ClassMap>> {
        let area = self.history.settled().study_area;
        let inputs = (self.trained()?, self.required_image()?, self.required_mineral_map()?, area);
        self.derive(
            Lane::Long,
            "Classifying the scene",
            inputs,
            |(trained, image, minerals, area), progress| {
                let labels = trained.classifier.map(&image, area, progress)?;
                Ok(ClassMap { labels, classes: minerals.classes.clone() }.into())
            },
        )
    }

    /// The tables that the mission leaves to be learned.
    pub fn learned(&self) -> Outcome<Shared<Learned>> {
        let hypotheses = &self.mission().hypotheses;
        let wants_shares =
            hypotheses.units.iter().any(|unit| unit.class.is_some() && unit.minerals.is_none());
        let wants_confusion = hypotheses.confusion == Confusion::Learned && self.can_train();
        let Some(minerals) = self.mineral_map()? else { return Ok(Shared::default()) };
        let trained = wants_confusion.then(|| self.trained());
        let shares = wants_shares.then(|| self.shares());
        let inputs = (minerals, shares.transpose()?.unwrap_or_default(), trained.transpose()?);
        Ok(self.memo(inputs, |(minerals, shares, trained), _| {
            Shared::from(Learned {
                minerals: minerals.classes.iter().map(|class| class.name.clone()).collect(),
                shares: BTreeMap::clone(shares),
                confusion: trained.as_ref().map(|trained| trained.confusion.clone()),
            })
        }))
    }

    fn shares(&self) -> Outcome<Shared<BTreeMap<Label, Vec<f64>>>> {
        let Some(units) = self.unit_map()? else { return Ok(Shared::default()) };
        let inputs = (units, self.required_mineral_map()?, self.split()?);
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

    fn required_mineral_map(&self) -> Outcome<Shared<ClassMap>> {
        Ok(self
            .mineral_map()?
            .ok_or_else(|| Error::invalid("the mission has no mineral map to learn from"))?)
    }
}
