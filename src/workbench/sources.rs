//! The files that a mission refers to. Each is `None` if the mission has none.

use std::path::Path;

use super::{Lane, Outcome, Workbench};
use crate::geo::{Pixel, Ruler};
use crate::scene::{ClassMap, Image, Terrain};
use crate::spectra::library::Library;
use crate::work::Progress;
use crate::{Error, Result, Shared, geo::Grid};

impl Workbench {
    /// The scene.
    pub fn image(&self) -> Outcome<Option<Image>> {
        let Some(path) = self.mission().sources.scene.clone() else { return Ok(None) };
        let inputs = (path, self.mission().grid.bounds());
        self.derive(Lane::Quick, "Opening the scene", inputs, |(path, bounds), _| {
            let image = Image::open(&path)?;
            if image.grid().bounds() == bounds {
                return Ok(Some(image));
            }
            let (width, height) = (bounds.width, bounds.height);
            Err(Error::file(
                path,
                format!("it is no longer the mission's {width} × {height} pixels"),
            ))
        })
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

    /// Ground distance. It fails for a scene with neither a map projection nor a pixel size.
    pub fn ruler(&self) -> Outcome<Ruler> {
        let grid = self.mission().grid.clone();
        self.derive(Lane::Quick, "Reading the projection", grid, |grid, _| Ruler::new(&grid))
    }

    /// The terrain model.
    pub fn terrain(&self) -> Outcome<Option<Terrain>> {
        let Some(path) = self.mission().sources.elevation.clone() else { return Ok(None) };
        let inputs = (path, self.history.settled().grid.clone());
        self.derive(Lane::Medium, "Opening the terrain model", inputs, |(path, grid), _| {
            Terrain::open(path, &grid).map(Some)
        })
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
        let Some(path) = self.mission().sources.units.clone() else { return Ok(None) };
        let inputs = (path, self.history.settled().grid.clone());
        self.derive(Lane::Medium, "Reading the unit map", inputs, |(path, grid), progress| {
            class_map(&path, &grid, progress)
        })
    }

    /// The reference map of minerals.
    pub fn mineral_map(&self) -> Outcome<Option<Shared<ClassMap>>> {
        let Some(path) = self.mission().sources.minerals.clone() else { return Ok(None) };
        let inputs = (path, self.history.settled().grid.clone());
        self.derive(Lane::Medium, "Reading the mineral map", inputs, |(path, grid), progress| {
            class_map(&path, &grid, progress)
        })
    }
}

fn class_map(path: &Path, grid: &Grid, progress: &Progress) -> Result<Option<Shared<ClassMap>>> {
    Ok(Some(ClassMap::read(path, grid, progress)?.into()))
}
