//! The files that a mission refers to. Each is `None` if the mission has none.

use std::path::{Path, PathBuf};

use super::{Lane, Outcome, Workbench};
use crate::disk::Watched;
use crate::geo::{Alignment, Grid, Pixel, Ruler};
use crate::mission::Sources;
use crate::scene::{ClassMap, Image, Overlay, Terrain};
use crate::spectra::library::Library;
use crate::{Error, Shared};

type Placed = (PathBuf, Shared<Grid>, Alignment);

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
        let Some(path) = self.mission().sources.scene.clone() else { return Ok(None) };
        let inputs = (path, self.mission().grid.bounds());
        self.derive(Lane::Quick, "Opening the scene", inputs, |(path, bounds), _| {
            let image = Image::open(&path)?;
            image.require_size(bounds).map(|()| Some(image))
        })
    }

    /// The files that the mission names and that are not there.
    pub fn missing_files(&self) -> Outcome<Vec<PathBuf>> {
        let files: Vec<_> = self.mission().files().cloned().collect();
        self.derive(Lane::Quick, "Looking for the files", files, |files, _| {
            Ok(files.into_iter().filter(|path| !path.exists()).collect())
        })
    }

    /// The files that plans depend on, as they were when this was first asked. Results are kept for
    /// as long as the paths stay the same, so they are stale if one of these has changed.
    pub fn files_as_opened(&self) -> Outcome<Shared<Vec<Watched>>> {
        let paths: Vec<_> = self.mission().sources.analysed().cloned().collect();
        self.derive(Lane::Quick, "Looking at the files", paths, |paths, _| {
            Ok(Sources::watch(&paths).into())
        })
    }

    /// The digest of the scene's files, if they no longer hold what the mission was made on.
    pub fn changed_scene(&self) -> Outcome<Option<String>> {
        let Sources { scene: Some(path), scene_digest: Some(then), .. } = &*self.mission().sources
        else {
            return Ok(None);
        };
        let now = self.derive(Lane::Medium, "Checking the scene", path.clone(), |path, _| {
            Ok(path.exists().then(|| Sources::digest_of(&path)))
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
            self.placed(path),
            |(path, grid, alignment), _| Overlay::open(&path, &grid, alignment),
        )
    }

    /// What it takes to lay a raster on the scene.
    fn placed(&self, path: &Path) -> Placed {
        let mission = self.history.settled();
        (path.to_owned(), mission.grid.clone(), mission.sources.alignment(path))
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
            self.placed(path),
            |(path, grid, alignment), _| Terrain::open_aligned(path, &grid, alignment).map(Some),
        )
    }

    /// The spectral library.
    pub fn library(&self) -> Outcome<Option<Shared<Library>>> {
        let Some(path) = self.mission().sources.library.clone() else { return Ok(None) };
        self.derive(Lane::Medium, "Reading the library", path, |path, _| {
            Ok(Some(Library::read(path)?.into()))
        })
    }

    /// The reference map of units.
    pub fn unit_map(&self) -> Outcome<Option<Shared<ClassMap>>> {
        self.class_map(0, "Reading the unit map", &self.mission().sources.units)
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
            self.placed(path),
            |(path, grid, alignment), progress| {
                Ok(Some(ClassMap::read_aligned(path, &grid, alignment, progress)?.into()))
            },
        )
    }
}
