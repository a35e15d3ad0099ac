//! What a scientist knows about a scene and its file does not state.

use std::path::Path;

use super::Image;
use super::band::{unit_of_list, wavelength_nm};
use crate::geo::PixelRect;
use crate::table::Records;
use crate::{Error, Result};

/// Each takes the place of what the file says, if it says anything.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Corrections {
    /// The stored number that means no data.
    pub fill: Option<f64>,
    /// What stored numbers are divided by, such as 10,000 for reflectance.
    pub scale: Option<f64>,
    /// One for each band, in the file's order.
    pub wavelengths_nm: Option<Vec<f64>>,
}

impl Corrections {
    /// Fails, naming the figure, if one makes no sense.
    pub fn check(&self) -> Result<()> {
        let is_positive = |value: &f64| *value > 0.0 && value.is_finite();
        let fault = if self.fill.is_some_and(|fill| !fill.is_finite()) {
            "fill value must be a number"
        } else if !self.scale.iter().all(is_positive) {
            "scale must be above 0"
        } else if !self.wavelengths_nm.iter().flatten().all(is_positive) {
            "wavelengths must be above 0 nm"
        } else {
            return Ok(());
        };
        Err(Error::invalid(format!("the scene's {fault}")))
    }

    /// Reads a wavelength for each of `bands`, in nm or µm, from a list or a table.
    pub fn read_wavelengths(path: &Path, bands: usize) -> Result<Vec<f64>> {
        let numbers = Records::read_numbers(path, |name| {
            ["wave", "cent", "nm", "lambda"].iter().any(|word| name.contains(word))
        })?;
        if numbers.len() != bands {
            let found = numbers.len();
            return Err(Error::file(
                path,
                format!("it lists {found} wavelengths, and the scene has {bands} bands"),
            ));
        }
        let unit = unit_of_list(&numbers, None)
            .map_err(|why| Error::file(path, format!("its numbers are no wavelengths: {why}")))?;
        let in_nm = |number: f64| {
            wavelength_nm(number, Some(unit))
                .ok_or_else(|| Error::file(path, format!("{number} is not a wavelength")))
        };
        numbers.into_iter().map(in_nm).collect()
    }
}

impl Image {
    /// The image as it is with these corrections.
    pub fn corrected(&self, corrections: &Corrections) -> Result<Self> {
        if *corrections == Corrections::default() {
            return Ok(self.clone());
        }
        let (mut raster, Corrections { fill, scale, wavelengths_nm }) =
            (self.raster_to_restate(), corrections);
        if let Some(all_nm) = wavelengths_nm {
            let (bands, given) = (raster.bands.len(), all_nm.len());
            if given != bands {
                return Err(self.error(format_args!(
                    "has {bands} bands, but {given} wavelengths are set for it"
                )));
            }
            raster
                .bands
                .iter_mut()
                .zip(all_nm)
                .for_each(|(band, &nm)| band.wavelength_nm = Some(nm));
        }
        for encoding in &mut raster.encodings {
            encoding.fill = fill.or(encoding.fill);
            if let Some(scale) = scale {
                (encoding.gain, encoding.offset) = (scale.recip(), 0.0);
            }
        }
        let image = self.with_raster(raster);
        image.require_data().map(|()| image)
    }

    /// Fails unless it has the size of a mission's grid.
    pub fn require_size(&self, bounds: PixelRect) -> Result<()> {
        let (own, PixelRect { width, height, .. }) = (self.grid(), bounds);
        (own.bounds() == bounds).then_some(()).ok_or_else(|| {
            self.error(format_args!(
                "has {} × {} pixels, and the mission's scene had {width} × {height}",
                own.width, own.height
            ))
        })
    }

    /// The fill value and the scale that it is read with, as [`Corrections`] would give them.
    pub fn fill_and_scale(&self) -> (Option<f64>, f64) {
        let encoding = self.raster().encodings[0];
        (encoding.fill, encoding.gain.recip())
    }
}
