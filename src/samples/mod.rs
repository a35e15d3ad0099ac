//! Simulated scenes to try Outcrop on, grown from the recipes of `sample_missions/`.
//!
//! In a district, landforms become terrain, units are laid over that as geology, their minerals
//! and covers make the surface, and a sensor takes the picture. A survey is a close view in colour.

mod basin;
mod crater;
mod district;
mod drainage;
mod field;
mod frame;
mod geology;
mod mission;
mod recipe;
mod sensor;
mod sun;
mod surface;
mod survey;
mod terrain;

use std::path::{Path, PathBuf};

use itertools::Itertools;

use self::recipe::Recipe;
use crate::geo::Pixel;
use crate::work::Progress;
use crate::{Error, Result};

/// A simulated scene whose recipe is built into the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    /// What the command line calls it.
    pub name: &'static str,
    /// What the window calls it.
    pub title: &'static str,
    /// One sentence on what it shows.
    pub summary: &'static str,
    /// A small picture of it.
    pub thumbnail_png: &'static [u8],
    preset: Option<&'static str>,
    recipe_json: &'static str,
}

/// A sample's rasters, and a traverse worth planning on them.
#[derive(Clone, Debug, PartialEq)]
pub struct SampleFiles {
    /// The spectral cube or colour image.
    pub image: PathBuf,
    /// The true unit of every pixel. Its connected areas make good regions.
    pub units: Option<PathBuf>,
    /// The reference mineral of every pixel.
    pub minerals: Option<PathBuf>,
    /// Named regions as a geologist would draw them, which do not tell what they are made of.
    pub regions: Option<PathBuf>,
    /// A simulated spectral library of the scene's minerals, as CSV.
    pub library: Option<PathBuf>,
    /// The name of the unit–mineral table in `assets/presets/` that suits the scene.
    pub preset: Option<&'static str>,
    /// The terrain model, in metres.
    pub elevation: PathBuf,
    /// A distance between sites that suits the size of the units.
    pub spacing_m: f64,
    /// How far the vehicle keeps from ground that it cannot drive.
    pub margin_m: f64,
    /// Where the traverse starts.
    pub start: Pixel,
    /// Where it ends: a site of the lattice that starts at `start`.
    pub goal: Pixel,
}

impl Sample {
    /// Every sample, in the order in which to offer them.
    pub fn all() -> &'static [Self] {
        &[
            Self {
                name: "hydrothermal",
                title: "Hydrothermal district",
                summary: "A simulated desert basin like Cuprite, Nevada, with two altered hills, \
                      32 units, 20 minerals and 224 bands.",
                preset: None,
                thumbnail_png: include_bytes!("../../assets/samples/hydrothermal.png"),
                recipe_json: include_str!("../../sample_missions/hydrothermal.json"),
            },
            Self {
                name: "mars-delta",
                title: "Delta on Mars",
                summary: "A simulated crater lake like Jezero, with an inlet, a delta and a spectral \
                      library, but no reference maps.",
                preset: Some("mars-aqueous"),
                thumbnail_png: include_bytes!("../../assets/samples/mars-delta.png"),
                recipe_json: include_str!("../../sample_missions/mars-delta.json"),
            },
            Self {
                name: "desert-survey",
                title: "Desert survey",
                summary: "A simulated drone picture of dunes, gravel and washes, with four things \
                      that do not belong there.",
                preset: None,
                thumbnail_png: include_bytes!("../../assets/samples/desert-survey.png"),
                recipe_json: include_str!("../../sample_missions/desert-survey.json"),
            },
        ]
    }

    /// The sample that the command line calls `name`.
    pub fn named(name: &str) -> Result<Self> {
        Self::all().iter().copied().find(|sample| sample.name == name).ok_or_else(|| {
            let names = Self::all().iter().map(|sample| sample.name).join(", ");
            Error::invalid(format!("there is no sample called \"{name}\"; choose from: {names}"))
        })
    }

    /// Generates the rasters, the same every time, in `folder`, which is made if need be.
    pub fn write_scene(&self, folder: &Path, progress: &Progress) -> Result<SampleFiles> {
        std::fs::create_dir_all(folder).map_err(|cause| Error::file(folder, cause))?;
        let files = match self.recipe() {
            Recipe::District(district) => district.write(folder, progress)?,
            Recipe::Survey(survey) => survey.write(folder, progress)?,
        };
        Ok(SampleFiles { preset: self.preset, ..files })
    }

    fn recipe(&self) -> Recipe {
        serde_json::from_str(self.recipe_json).expect("a test reads every built-in recipe")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unit_is_made_of_its_recipes_minerals() {
        for recipe in Sample::all().iter().map(Sample::recipe) {
            let Recipe::District(recipe) = recipe else { continue };
            for name in recipe.units.iter().flat_map(|unit| unit.minerals.keys()) {
                assert!(recipe.minerals.iter().any(|mineral| mineral.name == *name), "{name}");
            }
        }
    }
}
