//! Simulated scenes to try Outcrop on, grown from the recipes of `sample_missions/`.
//!
//! A recipe's landforms are eroded into terrain, its units are laid over that as geology,
//! their minerals and covers make the surface, and a sensor takes the picture.

mod drainage;
mod field;
mod geology;
mod mission;
mod recipe;
mod sensor;
mod surface;
mod terrain;

use std::path::{Path, PathBuf};

use gdal::spatial_ref::SpatialRef;
use itertools::Itertools;
use ndarray::{Array2, Axis, s};

use self::recipe::Recipe;
use self::sensor::Sensor;
use self::surface::Surface;
use self::terrain::Terrain;
use crate::geo::{Grid, Pixel, PixelRect, prepare_gdal};
use crate::raster::{Label, Labels, Rgb};
use crate::scene::{Class, ClassMap, write_cube, write_layers};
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
    recipe_json: &'static str,
}

/// A sample's rasters, and a traverse worth planning on them.
#[derive(Clone, Debug, PartialEq)]
pub struct SampleFiles {
    /// The spectral cube.
    pub image: PathBuf,
    /// The true unit of every pixel. Its connected areas make good regions.
    pub units: PathBuf,
    /// The reference mineral of every pixel.
    pub minerals: PathBuf,
    /// The terrain model, in metres.
    pub elevation: PathBuf,
    /// A distance between sites that suits the size of the units.
    pub spacing_m: f64,
    /// Where the traverse starts.
    pub start: Pixel,
    /// Where it ends: a site of the lattice that starts at `start`.
    pub goal: Pixel,
}

impl Sample {
    /// Every sample, in the order in which to offer them.
    pub fn all() -> &'static [Self] {
        &[Self {
            name: "hydrothermal",
            title: "Hydrothermal district",
            summary: "A simulated desert basin like Cuprite, Nevada, with two altered hills, \
                      32 units, 20 minerals and 224 bands.",
            recipe_json: include_str!("../../sample_missions/hydrothermal.json"),
        }]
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
        let recipe = self.recipe();
        let grid = grid(&recipe)?;
        let files = SampleFiles {
            image: folder.join("scene.img"),
            units: folder.join("units.img"),
            minerals: folder.join("minerals.img"),
            elevation: folder.join("elevation.tif"),
            spacing_m: recipe.spacing_m,
            start: Pixel::new(recipe.start[0], recipe.start[1]),
            goal: Pixel::new(recipe.goal[0], recipe.goal[1]),
        };
        std::fs::create_dir_all(folder).map_err(|cause| Error::file(folder, cause))?;

        progress.begin(4);
        let terrain = Terrain::new(&recipe, progress)?;
        progress.advance(1)?;
        let units = geology::map_units(&recipe, &terrain)?;
        progress.advance(1)?;
        let surface = Surface::new(&recipe, &terrain, &units);
        progress.advance(1)?;

        let legend = recipe.units.iter().map(|unit| (&unit.name, unit.colour));
        class_map(&units, legend).write(&files.units, &grid)?;
        let legend = recipe.minerals.iter().map(|mineral| (&mineral.name, mineral.colour));
        class_map(&surface.map_minerals(recipe.seed), legend).write(&files.minerals, &grid)?;
        write_layers(
            &files.elevation,
            &grid,
            &["Elevation (m)".to_owned()],
            |window: PixelRect| {
                let (rows, cols) = (window.rows(), window.cols());
                let part = s![
                    rows.start as usize..rows.end as usize,
                    cols.start as usize..cols.end as usize
                ];
                let elevations_m =
                    &terrain.heights_m.slice(part) + recipe.landforms.playa_elevation_m;
                elevations_m.insert_axis(Axis(2))
            },
        )?;
        let sensor = Sensor::new(&recipe);
        let wavelengths_nm = sensor.wavelengths_nm.iter().map(|&nm| f64::from(nm)).collect_vec();
        write_cube(&files.image, &grid, &wavelengths_nm, |window| {
            sensor.image(&terrain, &surface, window)
        })?;
        progress.advance(1)?;
        Ok(files)
    }

    fn recipe(&self) -> Recipe {
        serde_json::from_str(self.recipe_json).expect("a test reads every built-in recipe")
    }
}

fn grid(recipe: &Recipe) -> Result<Grid> {
    prepare_gdal();
    let crs_wkt = SpatialRef::from_epsg(recipe.epsg).and_then(|crs| crs.to_wkt());
    let crs_wkt =
        crs_wkt.map_err(|cause| Error::invalid(format!("EPSG:{}: {cause}", recipe.epsg)))?;
    let ([east_m, north_m], size_m) = (recipe.top_left_m, f64::from(recipe.pixel_size_m));
    Ok(Grid {
        width: recipe.width,
        height: recipe.height,
        map_from_pixel: Some([east_m, size_m, 0.0, north_m, 0.0, -size_m]),
        crs_wkt: Some(crs_wkt),
        pixel_size_m: None,
    })
}

fn class_map<'a>(
    numbers: &Array2<Label>,
    legend: impl Iterator<Item = (&'a String, Rgb)>,
) -> ClassMap {
    let class = |(number, (name, colour)): (_, (&String, _))| Class {
        number,
        name: name.clone(),
        colour: Some(colour),
    };
    ClassMap {
        labels: Labels::from_array(numbers.view()),
        classes: (1..).zip(legend).map(class).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unit_is_made_of_its_recipes_minerals() {
        for recipe in Sample::all().iter().map(Sample::recipe) {
            for name in recipe.units.iter().flat_map(|unit| unit.minerals.keys()) {
                assert!(recipe.minerals.iter().any(|mineral| mineral.name == *name), "{name}");
            }
        }
    }
}
