use ndarray::{Array1, Array2, Array3, Zip};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;

use super::field::{Cell, mix};
use super::recipe::{Absorption, Recipe};
use super::surface::Surface;
use super::terrain::Terrain;
use crate::geo::PixelRect;

/// An airborne imaging spectrometer with the range and the number of bands of AVIRIS.
pub(super) struct Sensor {
    pub wavelengths_nm: Array1<f32>,
    /// Material × band.
    reflectances: Array2<f32>,
    /// The deviation of each band's noise.
    noise: Array1<f32>,
    seed: u16,
}

const CLEAR_AIR_NOISE: f32 = 0.003;

/// Little light gets through these bands of the air, so they are noisy.
const WATER_VAPOUR: [Absorption; 3] = [
    Absorption { centre_nm: 1380.0, width_nm: 70.0, depth: 1.2 },
    Absorption { centre_nm: 1875.0, width_nm: 100.0, depth: 1.4 },
    Absorption { centre_nm: 2550.0, width_nm: 180.0, depth: 1.4 },
];

/// A unit vector to the right, downwards and up: a summer afternoon's sun, a little north of west.
const TO_SUN: [f32; 3] = [-0.74, -0.27, 0.616];

impl Sensor {
    pub fn new(recipe: &Recipe) -> Self {
        let wavelengths_nm = Array1::from_shape_fn(224, |band| 380.0 + 9.5 * band as f32);
        let materials = Surface::materials(recipe);
        let reflectances =
            Array2::from_shape_fn((materials.len(), wavelengths_nm.len()), |(material, band)| {
                materials[material].reflectance(wavelengths_nm[band])
            });
        let noise = wavelengths_nm.mapv(|at_nm| {
            CLEAR_AIR_NOISE * WATER_VAPOUR.iter().map(|band| band.at(at_nm)).sum::<f32>().exp()
        });
        Self { wavelengths_nm, reflectances, noise, seed: recipe.seed }
    }

    /// Apparent reflectance, as row × column × band. A pixel is the same in any window.
    pub fn image(&self, terrain: &Terrain, surface: &Surface, window: PixelRect) -> Array3<f32> {
        let (rows, cols) = window.shape_at(1);
        let mut cube = Array3::zeros((rows, cols, self.wavelengths_nm.len()));
        Zip::indexed(cube.rows_mut()).par_for_each(|(row, col), mut spectrum| {
            let cell @ (row, col) = (window.row as usize + row, window.col as usize + col);
            let light = illumination(terrain, cell);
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

/// The light on a slope, as a share of that on level ground.
fn illumination(terrain: &Terrain, cell: Cell) -> f32 {
    const SKYLIGHT: f32 = 0.15;
    let ([dx, dy], [sun_x, sun_y, sun_z]) = (terrain.gradient(cell), TO_SUN);
    let facing = (sun_z - dx * sun_x - dy * sun_y) / (1.0 + dx * dx + dy * dy).sqrt();
    mix(facing.max(0.0) / sun_z, 1.0, SKYLIGHT)
}
