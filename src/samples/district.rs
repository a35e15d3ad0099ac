//! The files of a district.

use std::iter::once;
use std::path::Path;

use itertools::Itertools;
use ndarray::Array2;

use super::recipe::{District, Landforms, Mineral};
use super::sensor::Sensor;
use super::surface::Surface;
use super::{SampleFiles, geology};
use crate::raster::{Label, Labels, Rgb};
use crate::scene::{Class, ClassMap, write_cube};
use crate::table::{Cell, csv_text};
use crate::work::Progress;
use crate::{Error, Result};

impl District {
    pub fn write(&self, folder: &Path, progress: &Progress) -> Result<SampleFiles> {
        let (grid, mut files) = (self.frame.grid()?, self.frame.files(folder));
        progress.begin(4);
        let terrain = match &self.landforms {
            Landforms::Basin(basin) => basin.terrain(&self.frame, progress)?,
            Landforms::Crater(crater) => crater.terrain(&self.frame),
        };
        progress.advance(1)?;
        let units = geology::map_units(self, &terrain)?;
        progress.advance(1)?;
        let surface = Surface::new(self, &terrain, &units);
        progress.advance(1)?;

        let units = class_map(&units, self.units.iter().map(|unit| (&unit.name, unit.colour)));
        if self.reference_maps {
            units.write(files.units.insert(folder.join("units.img")), &grid)?;
            let legend = self.minerals.iter().map(|mineral| (&mineral.name, mineral.colour));
            let minerals = class_map(&surface.map_minerals(self.frame.seed), legend);
            minerals.write(files.minerals.insert(folder.join("minerals.img")), &grid)?;
        } else {
            units.write(files.regions.insert(folder.join("regions.img")), &grid)?;
            let path = files.library.insert(folder.join("simulated-library.csv"));
            std::fs::write(&path, library(&self.minerals))
                .map_err(|cause| Error::file(path, cause))?;
        }
        self.frame.write_elevation(&files.elevation, &terrain.heights_m)?;
        let sensor = Sensor::new(self);
        let wavelengths_nm = sensor.wavelengths_nm.iter().map(|&nm| f64::from(nm)).collect_vec();
        write_cube(&files.image, &grid, &wavelengths_nm, |window| {
            sensor.image(&terrain, &surface, window)
        })?;
        progress.advance(1)?;
        Ok(files)
    }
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

/// The pure minerals as a laboratory would measure them, in CSV.
fn library(minerals: &[Mineral]) -> String {
    let names = minerals.iter().map(|mineral| Cell::from(&mineral.name));
    let rows = (400..=2650_u16).step_by(5).map(|nm| {
        let values = minerals.iter().map(|mineral| mineral.material.reflectance(nm.into()));
        let rounded = values.map(|value| (f64::from(value) * 1e4).round() / 1e4);
        once(nm.into()).chain(rounded).map(Cell::Number).collect()
    });
    csv_text(once(once("wavelength_nm".into()).chain(names).collect()).chain(rows))
}
