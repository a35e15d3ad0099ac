//! A scene as another instrument would measure it.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::{Itertools, iproduct, izip};
use ndarray::{Array, Dimension};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;

use super::fill::Encoding;
use super::format::{Fault, Raster, Source};
use super::{Band, Image, is_wavelength_range};
use crate::geo::{Pixel, PixelRect};
use crate::{Error, Result};

/// How a spectrometer falls short of the one that made the scene. By default it does not.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Instrument {
    /// The wavelengths that it covers.
    pub range_nm: Option<[f64; 2]>,
    /// The distance between its bands, and their full width at half maximum.
    pub resolution_nm: Option<f64>,
    /// The standard deviation of its further noise, as a share of the signal.
    pub noise: f64,
}

/// Makes each band from some of another image's.
struct Relay {
    image: Image,
    /// For each band, the other image's bands and their weights.
    responses: Vec<Response>,
    noise: f32,
}

type Response = Vec<(usize, f32)>;

impl Instrument {
    /// The finest resolution, which bounds the number of bands.
    pub const FINEST_NM: f64 = 1.0;

    /// Fails, naming the figure, if one makes no sense.
    pub fn check(&self) -> Result<()> {
        let fault = if !self.range_nm.is_none_or(is_wavelength_range) {
            "range must rise from above 0 nm"
        } else if self.resolution_nm.is_some_and(|nm| !(nm >= Self::FINEST_NM && nm.is_finite())) {
            "resolution must be 1 nm or coarser"
        } else if !(0.0..=1.0).contains(&self.noise) {
            "noise must be from 0 to 100% of the signal"
        } else {
            return Ok(());
        };
        Err(Error::invalid(format!("the instrument's {fault}")))
    }

    fn bands(&self, scene: &[Band]) -> Vec<(Band, Response)> {
        let [from, to] = self.range_nm.unwrap_or([0.0, f64::INFINITY]);
        let needs_wavelengths = self.range_nm.is_some() || self.resolution_nm.is_some();
        let covers = |band: &Band| {
            band.wavelength_nm.map_or(!needs_wavelengths, |nm| (from..=to).contains(&nm))
        };
        let covered =
            scene.iter().enumerate().filter(|(_, band)| !band.flagged_bad && covers(band));
        let Some(width) = self.resolution_nm else {
            return covered.map(|(index, band)| (band.clone(), vec![(index, 1.0)])).collect();
        };
        let covered =
            covered.filter_map(|(index, band)| Some((index, band.wavelength_nm?))).collect_vec();
        let (first, last) =
            covered.iter().map(|&(_, nm)| nm).minmax().into_option().unwrap_or_default();
        let band = |centre: f64| {
            // Across a gap in the scene's bands there is nothing to make a band of.
            covered.iter().any(|(_, nm)| (nm - centre).abs() <= width / 2.0).then_some(())?;
            let near = covered.iter().filter(|(_, nm)| (nm - centre).abs() <= width);
            let weights = near
                .map(|&(index, nm)| (index, 16_f64.powf(-((nm - centre) / width).powi(2))))
                .collect_vec();
            let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
            let band = Band {
                name: format!("{centre:.0} nm"),
                wavelength_nm: Some(centre),
                flagged_bad: false,
            };
            Some((
                band,
                weights
                    .into_iter()
                    .map(|(index, weight)| (index, (weight / total) as f32))
                    .collect(),
            ))
        };
        (0..=((last - first) / width) as u32)
            .filter_map(|step| band(first + f64::from(step) * width))
            .collect()
    }
}

impl Image {
    /// What an instrument would measure at each pixel. A pixel's noise is the same every time.
    pub fn seen_by(&self, instrument: Instrument) -> Result<Self> {
        let bands = instrument.bands(self.bands());
        if bands.is_empty() {
            return Err(Error::invalid(
                "the scene has no good band with a wavelength in the instrument's range",
            ));
        }
        let (bands, responses): (Vec<_>, _) = bands.into_iter().unzip();
        let noise = instrument.noise as f32;
        Ok(self.with_raster(Raster {
            encodings: vec![Encoding::default(); bands.len()],
            bands,
            source: Arc::new(Relay { image: self.clone(), responses, noise }),
            ..self.raster_to_restate()
        }))
    }

    /// The image with these bands flagged as bad if they were good, and as good if they were bad.
    pub fn with_bands_switched(&self, switched: &BTreeSet<usize>) -> Self {
        if switched.is_empty() {
            return self.clone();
        }
        let mut raster = self.raster_to_restate();
        for (index, band) in raster.bands.iter_mut().enumerate() {
            band.flagged_bad ^= switched.contains(&index);
        }
        self.with_raster(raster)
    }
}

impl Source for Relay {
    fn read(
        &self,
        window: PixelRect,
        step: u32,
        bands: &[usize],
        out: &mut [f32],
    ) -> Result<(), Fault> {
        let pixels =
            iproduct!(window.rows().step_by(step as usize), window.cols().step_by(step as usize));
        let pixels = pixels.map(|(row, col)| Pixel::new(col, row));
        self.respond(pixels, bands, |needed| self.image.read(window, step, needed), out)
    }

    fn pick(&self, pixels: &[Pixel], bands: &[usize], out: &mut [f32]) -> Result<(), Fault> {
        self.respond(pixels.iter().copied(), bands, |needed| self.image.pick(pixels, needed), out)
    }
}

impl Relay {
    /// Makes `bands` of the pixels for which `read` gives any of the other image's bands.
    fn respond<D: Dimension>(
        &self,
        pixels: impl Iterator<Item = Pixel>,
        bands: &[usize],
        read: impl FnOnce(&[usize]) -> Result<Array<f32, D>>,
        out: &mut [f32],
    ) -> Result<(), Fault> {
        let responses = bands.iter().map(|&band| &self.responses[band]);
        let needed = responses.clone().flatten().map(|&(band, _)| band).sorted().dedup();
        let needed = needed.collect_vec();
        let place = |&(band, weight): &(usize, f32)| {
            (needed.partition_point(|&other| other < band), weight)
        };
        let responses =
            responses.map(|response| response.iter().map(place).collect_vec()).collect_vec();

        let values = read(&needed)?;
        let spectra = values.as_slice().expect("in standard layout").chunks(needed.len());
        for (out, values, Pixel { row, col }) in izip!(out.chunks_mut(bands.len()), spectra, pixels)
        {
            for (out, response, &band) in izip!(out, &responses, bands) {
                *out = response.iter().map(|&(index, weight)| weight * values[index]).sum();
                if self.noise > 0.0 {
                    let seed = u64::from(row) << 40 ^ u64::from(col) << 16 ^ band as u64;
                    let error: f32 = Pcg64Mcg::seed_from_u64(seed).sample(StandardNormal);
                    *out *= 1.0 + self.noise * error;
                }
            }
        }
        Ok(())
    }
}
