use ndarray::{Array1, Array2, Array3, Zip};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;

use super::field::mix;
use super::frame::Frame;
use super::recipe::{District, Spectrometer};
use super::sun::sunlight;
use super::surface::Surface;
use super::terrain::Terrain;
use crate::geo::PixelRect;

/// An imaging spectrometer that looks straight down.
pub(super) struct Sensor {
    pub wavelengths_nm: Array1<f32>,
    /// Material × band.
    reflectances: Array2<f32>,
    /// The deviation of each band's noise.
    noise: Array1<f32>,
    seed: u16,
    pixel_size_m: f32,
}

/// The share of the light on level ground that comes from the sky.
const SKYLIGHT: f32 = 0.15;

impl Sensor {
    pub fn new(recipe: &District) -> Self {
        let Spectrometer { bands, first_nm, step_nm, noise, ref air } = recipe.spectrometer;
        let wavelengths_nm = Array1::from_shape_fn(bands, |band| first_nm + step_nm * band as f32);
        let materials = Surface::materials(recipe);
        let reflectances =
            Array2::from_shape_fn((materials.len(), wavelengths_nm.len()), |(material, band)| {
                materials[material].reflectance(wavelengths_nm[band])
            });
        let noise = wavelengths_nm
            .mapv(|at_nm| noise * air.iter().map(|band| band.at(at_nm)).sum::<f32>().exp());
        let Frame { seed, pixel_size_m, .. } = recipe.frame;
        Self { wavelengths_nm, reflectances, noise, seed, pixel_size_m }
    }

    /// Apparent reflectance, as row × column × band. A pixel is the same in any window.
    pub fn image(&self, terrain: &Terrain, surface: &Surface, window: PixelRect) -> Array3<f32> {
        let (rows, cols) = window.shape_at(1);
        let mut cube = Array3::zeros((rows, cols, self.wavelengths_nm.len()));
        Zip::indexed(cube.rows_mut()).par_for_each(|(row, col), mut spectrum| {
            let cell @ (row, col) = (window.row as usize + row, window.col as usize + col);
            let light = mix(sunlight(&terrain.heights_m, self.pixel_size_m, cell), 1.0, SKYLIGHT);
            for (share, material) in surface.shares(cell).iter().zip(self.reflectances.rows()) {
                spectrum.scaled_add(light * share, &material);
            }
            let key = u64::from(self.seed) << 48 | (row as u64) << 24 | col as u64;
            let mut rng = Pcg64Mcg::seed_from_u64(key);
            spectrum.zip_mut_with(&self.noise, |value, deviation| {
                *value += deviation * rng.sample::<f32, _>(StandardNormal);
            });
        });
        cube
    }
}
