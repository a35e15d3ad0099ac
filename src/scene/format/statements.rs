//! The one place where what a file states becomes what Outcrop takes it to mean.
//!
//! Each format only collects its statements, in the file's own words and units.

use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;

use super::number::Kind;
use super::special::SpecialValues;
use super::{Fault, Raster, Source};
use crate::geo::Grid;
use crate::raster::Rgb;
use crate::scene::band::{Band, is_no_unit, unit_of_list, wavelength_nm};
use crate::scene::fill::Encoding;

/// What the files of a raster say about it.
pub(in crate::scene) struct Statements {
    pub files: Vec<PathBuf>,
    pub grid: Grid,
    /// The unit of the map coordinates, where it is stated apart from their system.
    pub map_unit_m: Option<f64>,
    /// The longitude of the projection's centre, if the file counts longitudes westward.
    pub(super) centre_west_deg: Option<f64>,
    /// Whether it says that latitudes are planetographic, on a flattened body.
    pub(super) is_planetographic: bool,
    pub bands: Vec<StatedBand>,
    /// The unit of the first band's values.
    pub(super) unit: Option<String>,
    pub(super) kind: Kind,
    pub(super) special: SpecialValues,
    pub(super) class_names: Vec<String>,
    pub(super) class_colours: Vec<Rgb>,
    assumptions: Vec<String>,
    /// Those of GDAL's warnings that a format has listened for and not acted on.
    pub(super) warnings: Vec<String>,
}

/// What they say about one band.
#[derive(Clone, Default)]
pub(in crate::scene) struct StatedBand {
    pub name: Option<String>,
    pub wavelength: Option<f64>,
    pub wavelength_unit: Option<String>,
    pub flagged_bad: bool,
    pub encoding: Encoding,
}

impl Statements {
    /// Nothing yet but a size and a place.
    pub fn new(files: Vec<PathBuf>, grid: Grid) -> Self {
        Self {
            files,
            grid,
            map_unit_m: None,
            centre_west_deg: None,
            is_planetographic: false,
            bands: Vec::new(),
            unit: None,
            kind: Kind::F32,
            special: SpecialValues::default(),
            class_names: Vec::new(),
            class_colours: Vec::new(),
            assumptions: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Records, for the user, how something unstated or unclear is taken.
    pub fn assume(&mut self, sentence: impl Into<String>) {
        self.assumptions.push(sentence.into());
    }

    /// Takes this as the unit of the values, unless it is a blank or there is one already.
    pub(super) fn state_unit(&mut self, unit: Option<impl AsRef<str>>) {
        let unit = unit.map(|unit| unit.as_ref().trim().to_owned());
        self.unit = self.unit.take().or(unit.filter(|unit| !is_no_unit(unit)));
    }

    /// Gives the bands a list of wavelengths, if it has one for each and they have none.
    pub(super) fn state_wavelengths(&mut self, values: &[f64], unit: Option<&str>) {
        if values.len() == self.bands.len() && self.bands.iter().all(|b| b.wavelength.is_none()) {
            for (band, &value) in self.bands.iter_mut().zip(values) {
                (band.wavelength, band.wavelength_unit) = (Some(value), unit.map(str::to_owned));
            }
        }
    }

    /// The raster whose stored numbers `source` reads. Fails if the statements cannot be true.
    pub fn interpret(mut self, source: impl Source + 'static) -> Result<Raster, Fault> {
        self.settle_place()?;
        self.state_unit(self.vertical_unit());
        let encodings = self.bands.iter().map(|band| band.encoding).collect_vec();
        if let Some(band) = encodings.iter().position(|e| !(e.gain + e.offset).is_finite()) {
            return Err(format!("the scale of band {} is not a number", band + 1).into());
        }
        Ok(Raster {
            bands: self.settle_bands(),
            encodings,
            files: self.files,
            grid: self.grid,
            unit: self.unit,
            extremes: self.kind.extremes(),
            class_names: self.class_names,
            class_colours: self.class_colours,
            assumptions: self.assumptions,
            warnings: self.warnings,
            source: self.special.hidden_in(Arc::new(source)),
        })
    }

    /// The wavelengths that share a stated unit, or the lack of one, are judged as one list.
    fn settle_bands(&mut self) -> Vec<Band> {
        let stated = std::mem::take(&mut self.bands);
        let mut all_nm = vec![None; stated.len()];
        for stated_unit in stated.iter().map(|band| band.wavelength_unit.as_deref()).unique() {
            let (indices, values): (Vec<_>, Vec<_>) = (stated.iter().enumerate())
                .filter(|(_, band)| band.wavelength_unit.as_deref() == stated_unit)
                .filter_map(|(index, band)| Some((index, band.wavelength?)))
                .unzip();
            match unit_of_list(&values, stated_unit) {
                Ok(unit) => {
                    if Some(unit) != stated_unit {
                        self.assume(format!("Wavelengths are in {unit}; the file gives no unit."));
                    }
                    for (index, value) in indices.into_iter().zip(values) {
                        all_nm[index] = wavelength_nm(value, Some(unit));
                    }
                }
                Err(_) if values.is_empty() => {}
                Err(why) => self.assume(format!("The stated wavelengths are not used: {why}.")),
            }
        }
        let bands = stated.iter().zip(all_nm).enumerate().map(|(index, (band, nm))| Band {
            flagged_bad: band.flagged_bad,
            ..Band::new(index, band.name.as_deref(), nm)
        });
        bands.collect()
    }
}
