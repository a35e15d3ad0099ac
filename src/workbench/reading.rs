//! From spectra to readings. This is too slow to follow a drag, so it follows the settled mission.

use std::sync::Arc;

use super::{Lane, Outcome, Workbench};
use crate::analysis::Reader;
use crate::mission::Teacher;
use crate::raster::Label;
use crate::scene::{Class, ClassMap, Image, Instrument};
use crate::spectra::library::{Background, Settings, Spread};
use crate::spectra::{Classifier, Pca, Split, Trained};
use crate::{Error, Shared};

/// Whose spectrometer is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewer {
    /// The one that made the scene.
    Orbiter,
    /// The rover's, which by default is the same.
    Rover,
}

impl Workbench {
    /// The scene as a viewer measures it, with the scientist's bad bands.
    pub fn spectra(&self, viewer: Viewer) -> Outcome<Image> {
        let recognition = &self.history.settled().recognition;
        let inputs = (self.required_image()?, recognition.switched_bands.clone());
        let scene = self.memo(inputs, |(image, switched), _| image.with_bands_switched(switched));
        match self.distinct(viewer) {
            Viewer::Orbiter => Ok(scene),
            Viewer::Rover => Ok(self
                .memo((scene, recognition.instrument), |(scene, instrument), _| {
                    scene.seen_by(*instrument)
                })?),
        }
    }

    /// The principal components of the study area.
    pub fn pca(&self) -> Outcome<Arc<Pca>> {
        self.pca_of(Viewer::Orbiter)
    }

    /// What ground is compared by when regions are found: the scene and its components.
    pub fn features(&self) -> Outcome<(Image, Arc<Pca>)> {
        Ok((self.spectra(Viewer::Orbiter)?, self.pca()?))
    }

    /// The study area's usual ground and noise.
    pub fn background(&self, viewer: Viewer) -> Outcome<Shared<Background>> {
        let inputs = (self.spectra(viewer)?, self.history.settled().study_area);
        self.derive_of(
            self.distinct(viewer) as usize,
            Lane::Medium,
            "Measuring the noise",
            inputs,
            |(image, area), progress| Ok(Background::measure(&image, area, progress)?.into()),
        )
    }

    /// How spectra are matched with the library, the bland spectrum included.
    pub fn matching(&self, viewer: Viewer) -> Outcome<Shared<Settings>> {
        let recognition = &self.history.settled().recognition;
        let bland = recognition
            .bland_region
            .map(|id| self.spread(self.distinct(viewer) as usize, viewer, id));
        let inputs = (recognition.matching.clone(), bland.transpose()?);
        Ok(self.memo_of(self.distinct(viewer) as usize, inputs, |(settings, bland), _| {
            Shared::from(Settings {
                bland: bland.as_ref().map(|spread| spread.mean.clone()),
                ..settings.clone()
            })
        }))
    }

    /// The mean spectrum of a region, and its spread. Several can be kept, told apart by `instance`.
    pub fn region_spectrum(&self, instance: usize, id: Label) -> Outcome<Shared<Spread>> {
        self.spread(Viewer::Rover as usize + 1 + instance, Viewer::Orbiter, id)
    }

    /// Whether the mission has what [`Self::reader`] needs.
    pub fn can_read(&self) -> bool {
        let (sources, recognition) = (&self.mission().sources, &self.mission().recognition);
        sources.scene.is_some()
            && match recognition.teacher {
                Teacher::ReferenceMap => sources.minerals.is_some(),
                Teacher::Library => sources.library.is_some(),
                Teacher::Examples => !recognition.examples.is_empty(),
            }
    }

    /// What turns a viewer's spectra into readings.
    pub fn reader(&self, viewer: Viewer) -> Outcome<Shared<Reader>> {
        let (mission, instance) = (self.history.settled(), self.distinct(viewer) as usize);
        let image = self.spectra(viewer)?;
        if mission.recognition.teacher != Teacher::Library {
            // Asked for first, so that the components are found while the map is read.
            let trained = self.trained(viewer);
            let inputs = (image, self.training_map()?.classes.clone(), trained?);
            return Ok(self.memo_of(instance, inputs, |(image, classes, trained), _| {
                Shared::from(Reader::trained(image.clone(), classes.clone(), trained.clone()))
            }));
        }
        let library =
            self.library()?.ok_or_else(|| Error::invalid("the mission has no library"))?;
        let wanted = (mission.hypotheses.mineral_names(), self.matching(viewer)?, mission.seed);
        let inputs = (image, self.background(viewer)?, library, wanted);
        self.derive_of(
            instance,
            Lane::Medium,
            "Estimating the confusion",
            inputs,
            |inputs, progress| {
                let (image, background, library, (minerals, settings, seed)) = inputs;
                Ok(Reader::matching(
                    image,
                    &background,
                    &library,
                    &minerals,
                    &settings,
                    seed,
                    progress,
                )?
                .into())
            },
        )
    }

    /// The pixels that the classifier learns from.
    pub fn split(&self) -> Outcome<Shared<Split>> {
        self.split_of(0, self.training_map()?)
    }

    /// A viewer's classifier, and how well it does.
    pub fn trained(&self, viewer: Viewer) -> Outcome<Shared<Trained>> {
        let (pca, split) = (self.pca_of(viewer), self.split());
        let inputs = (self.spectra(viewer)?, self.training_map()?.numbers(), pca?, split?);
        self.derive_of(
            self.distinct(viewer) as usize,
            Lane::Medium,
            "Training the classifier",
            inputs,
            |inputs, progress| {
                let (image, minerals, pca, split) = inputs;
                Ok(Classifier::train(&image, pca, &split, &minerals, progress)?.into())
            },
        )
    }

    /// The minerals of the study area, as the orbiter sees them.
    pub fn classified(&self) -> Outcome<Shared<ClassMap>> {
        let inputs = (self.reader(Viewer::Orbiter)?, self.history.settled().study_area);
        self.derive(Lane::Long, "Mapping minerals", inputs, |(reader, area), progress| {
            Ok(reader.map(area, progress)?.into())
        })
    }

    /// The best map of minerals that there is: the reference map, or else the classified one.
    pub fn orbital_map(&self) -> Outcome<Shared<ClassMap>> {
        self.mineral_map()?.map_or_else(|| self.classified(), Ok)
    }

    pub(super) fn split_of(
        &self,
        instance: usize,
        minerals: Shared<ClassMap>,
    ) -> Outcome<Shared<Split>> {
        let mission = self.history.settled();
        let inputs = (
            minerals,
            mission.regions.map.clone(),
            mission.study_area,
            self.lattice_of(mission)?,
            mission.seed,
        );
        self.derive_of(
            instance,
            Lane::Medium,
            "Drawing training pixels",
            inputs,
            |(minerals, regions, area, lattice, seed), _| {
                Ok(Split::draw(
                    &minerals.labels,
                    &regions,
                    area,
                    |pixel| lattice.is_held_out(pixel),
                    seed,
                )
                .into())
            },
        )
    }

    fn training_map(&self) -> Outcome<Shared<ClassMap>> {
        let mission = self.history.settled();
        if mission.recognition.teacher != Teacher::Examples {
            return Ok(self
                .mineral_map()?
                .ok_or_else(|| Error::invalid("the mission has no mineral map to learn from"))?);
        }
        let inputs = (mission.recognition.examples.clone(), mission.hypotheses.mineral_names());
        self.derive(Lane::Medium, "Gathering the examples", inputs, |(labels, names), _| {
            let class = |number: Label| Class {
                number,
                name: names[usize::from(number) - 1].clone(),
                colour: None,
            };
            Ok(ClassMap {
                classes: labels.counts(labels.bounds()).into_keys().map(class).collect(),
                labels,
            }
            .into())
        })
    }

    fn pca_of(&self, viewer: Viewer) -> Outcome<Arc<Pca>> {
        let inputs = (self.spectra(viewer)?, self.history.settled().study_area);
        self.derive_of(
            self.distinct(viewer) as usize,
            Lane::Medium,
            "Finding principal components",
            inputs,
            |(image, area), progress| Pca::fit(&image, area, progress).map(Arc::new),
        )
    }

    fn spread(&self, instance: usize, viewer: Viewer, id: Label) -> Outcome<Shared<Spread>> {
        let inputs = (self.spectra(viewer)?, self.history.settled().regions.map.clone(), id);
        self.derive_of(
            instance,
            Lane::Medium,
            "Averaging a region",
            inputs,
            |(image, regions, id), progress| {
                Ok(Spread::of_label(&image, &regions, id, regions.bounds(), progress)?.into())
            },
        )
    }

    /// A rover with the scene's own instrument shares the orbiter's results.
    fn distinct(&self, viewer: Viewer) -> Viewer {
        if self.history.settled().recognition.instrument == Instrument::default() {
            Viewer::Orbiter
        } else {
            viewer
        }
    }
}
