//! The files that a mission refers to. Each is `None` if the mission has none.

use std::path::{Path, PathBuf};

use super::{Lane, Outcome, Workbench};
use crate::geo::{Alignment, Grid, Pixel, Ruler};
use crate::mission::{SourceVersion, Sources};
use crate::scene::vectors::{Feature, read_features};
use crate::scene::{ClassMap, Image, Overlay, Terrain};
use crate::spectra::library::Library;
use crate::{Error, Shared};

type Placed = (Shared<SourceVersion>, Shared<Grid>, Alignment);

impl Workbench {
    /// The scene, with the scientist's corrections.
    pub fn image(&self) -> Outcome<Option<Image>> {
        let Some(image) = self.stored_image()? else { return Ok(None) };
        let inputs = (image, self.history.settled().sources.corrections.clone());
        self.derive(Lane::Quick, "Opening the scene", inputs, |(image, corrections), _| {
            image.corrected(&corrections).map(Some)
        })
    }

    /// The scene as its file has it.
    pub fn stored_image(&self) -> Outcome<Option<Image>> {
        let Some(path) = &self.mission().sources.scene else { return Ok(None) };
        let inputs = (self.version(path)?, self.mission().grid.bounds());
        self.derive(Lane::Quick, "Opening the scene", inputs, |(file, bounds), _| {
            let image = Image::open(&file.path)?;
            image.require_size(bounds).map(|()| Some(image))
        })
    }

    /// The files that the mission names and that are not there.
    pub fn missing_files(&self) -> Outcome<Vec<PathBuf>> {
        let files: Vec<_> = self.mission().files().cloned().collect();
        self.derive(
            Lane::Quick,
            "Looking for the files",
            (files, self.attempt()),
            |(files, _), _| Ok(files.into_iter().filter(|path| !path.exists()).collect()),
        )
    }

    /// What GDAL warns of in the mission's rasters.
    pub fn file_warnings(&self) -> Outcome<Vec<String>> {
        let sources = &self.mission().sources;
        let versions: Outcome<Vec<_>> = sources.paths().map(|path| self.version(path)).collect();
        self.derive(Lane::Medium, "Checking the files", versions?, |files, _| {
            Ok(Sources::warnings(files.iter().map(|file| &file.path)))
        })
    }

    /// The digest of the scene's files, if they no longer hold what the mission was made on.
    pub fn changed_scene(&self) -> Outcome<Option<String>> {
        let Sources { scene: Some(path), scene_digest: Some(then), .. } = &*self.mission().sources
        else {
            return Ok(None);
        };
        let now =
            self.derive(Lane::Medium, "Checking the scene", self.version(path)?, |file, _| {
                Ok(file.path.exists().then(|| Sources::digest_of(&file.path)))
            })?;
        Ok(now.filter(|now| now != then))
    }

    /// One of the further images, by its place in the list.
    pub fn overlay(&self, index: usize) -> Outcome<Overlay> {
        let path = &self.mission().sources.images[index];
        self.derive_of(
            index,
            Lane::Quick,
            "Opening an image",
            self.placed(path)?,
            |(file, grid, alignment), _| Overlay::open(&file.path, &grid, alignment),
        )
    }

    /// The features of one of the vector layers, by its place in the list.
    pub fn reference(&self, index: usize) -> Outcome<Shared<Vec<Feature>>> {
        let file = self.version(&self.mission().sources.references[index])?;
        let inputs = (file, self.mission().grid.clone());
        self.derive_of(index, Lane::Medium, "Reading vectors", inputs, |(file, grid), progress| {
            Ok(read_features(&file.path, &grid, progress)?.into())
        })
    }

    /// What it takes to lay a raster on the scene.
    fn placed(&self, path: &Path) -> Outcome<Placed> {
        let mission = self.history.settled();
        Ok((self.version(path)?, mission.grid.clone(), mission.sources.alignment(path)))
    }

    /// The scene, for what cannot do without it.
    pub fn required_image(&self) -> Outcome<Image> {
        Ok(self.image()?.ok_or_else(|| Error::invalid("the mission has no scene"))?)
    }

    /// The scene's values at a pixel. Several can be kept, told apart by `instance`.
    pub fn spectrum(&self, instance: usize, pixel: Pixel) -> Outcome<Shared<Vec<f32>>> {
        let inputs = (self.required_image()?, pixel);
        self.derive_of(instance, Lane::Quick, "Reading a spectrum", inputs, |(image, pixel), _| {
            Ok(image.spectrum(pixel)?.into())
        })
    }

    /// The planet or moon.
    pub fn body(&self) -> Option<String> {
        self.memo(self.mission().grid.clone(), |grid, _| grid.body())
    }

    /// Ground distance. It fails for a scene with neither a map projection nor a pixel size.
    pub fn ruler(&self) -> Outcome<Ruler> {
        let grid = self.mission().grid.clone();
        self.derive(Lane::Quick, "Reading the projection", grid, |grid, _| Ruler::new(&grid))
    }

    /// The terrain model.
    pub fn terrain(&self) -> Outcome<Option<Terrain>> {
        let Some(path) = &self.mission().sources.elevation else { return Ok(None) };
        self.derive(
            Lane::Medium,
            "Opening the terrain model",
            self.placed(path)?,
            |(file, grid, alignment), _| {
                Terrain::open_aligned(&file.path, &grid, alignment).map(Some)
            },
        )
    }

    /// The spectral library.
    pub fn library(&self) -> Outcome<Option<Shared<Library>>> {
        let Some(path) = &self.mission().sources.library else { return Ok(None) };
        self.derive(Lane::Medium, "Reading the library", self.version(path)?, |file, _| {
            Ok(Some(Library::read(&file.path)?.into()))
        })
    }

    /// The reference map of units, with the numbers that the mission has for its classes.
    pub fn unit_map(&self) -> Outcome<Option<Shared<ClassMap>>> {
        let path = &self.mission().sources.units;
        let (Some(map), Some(path)) = (self.class_map(0, "Reading the unit map", path)?, path)
        else {
            return Ok(None);
        };
        let inputs = (map.clone(), self.mission().hypotheses.unit_classes());
        let numbers = self.memo(inputs, |(map, units), _| units.numbers_in(map));
        let numbers = numbers.map_err(|cause| Error::file(path, cause))?;
        if numbers.iter().all(|(old, new)| old == new) {
            return Ok(Some(map));
        }
        self.derive(Lane::Medium, "Matching the classes", (map, numbers), |(map, numbers), _| {
            Ok(Some(map.renumbered(&numbers).into()))
        })
    }

    /// The reference map of minerals.
    pub fn mineral_map(&self) -> Outcome<Option<Shared<ClassMap>>> {
        self.class_map(1, "Reading the mineral map", &self.mission().sources.minerals)
    }

    fn class_map(
        &self,
        instance: usize,
        name: &'static str,
        path: &Option<PathBuf>,
    ) -> Outcome<Option<Shared<ClassMap>>> {
        let Some(path) = path else { return Ok(None) };
        self.derive_of(
            instance,
            Lane::Medium,
            name,
            self.placed(path)?,
            |(file, grid, alignment), progress| {
                Ok(Some(ClassMap::read_aligned(&file.path, &grid, alignment, progress)?.into()))
            },
        )
    }
}
