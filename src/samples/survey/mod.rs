//! A colour picture of a few hectares of desert, as a drone would take it.

mod ground;
mod litter;

use std::path::Path;

use ndarray::{Array2, Array3, Zip};
use serde::Deserialize;

use self::ground::{Dunes, Ground};
use self::litter::Stray;
use super::SampleFiles;
use super::field::{Field, Noise, mix, place, ramp, tabulate, within};
use super::frame::Frame;
use super::recipe::Capsule;
use super::sun::{shadow_depths_m, sunlight};
use crate::Result;
use crate::scene::write_cube;
use crate::work::Progress;

/// Dunes, gravel and washes, what grows and lies on them, and what should not be there.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Survey {
    frame: Frame,
    palette: Palette,
    dunes: Dunes,
    washes: Vec<Capsule>,
    stones: usize,
    /// How many seeds fall. Most that take root do so beside a wash.
    shrubs: usize,
    /// The share of the sunlight that thin cloud takes where it is thickest.
    cloud: f32,
    strays: Vec<Stray>,
}

/// Reflectance in the bands of [`WAVELENGTHS_NM`].
type Colour = [f32; 3];

const WAVELENGTHS_NM: [f64; 3] = [640.0, 550.0, 460.0];

/// Each thing varies between two colours.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Palette {
    sand: [Colour; 2],
    gravel: [Colour; 2],
    wash: [Colour; 2],
    stone: [Colour; 2],
    shrub: [Colour; 2],
}

impl Survey {
    pub fn write(&self, folder: &Path, progress: &Progress) -> Result<SampleFiles> {
        let files = self.frame.files(folder);
        progress.begin(4);
        let mut ground = Ground::new(self);
        progress.advance(1)?;
        self.frame.write_elevation(&files.elevation, &ground.mapv(|spot| spot.earth_m))?;
        progress.advance(1)?;
        litter::scatter(self, &mut ground);
        let picture = self.photograph(&ground);
        progress.advance(1)?;
        write_cube(&files.image, &self.frame.grid()?, &WAVELENGTHS_NM, |window| {
            let (part, (rows, cols)) = (within(&picture, window), window.shape_at(1));
            Array3::from_shape_fn((rows, cols, 3), |(row, col, band)| part[(row, col)][band])
        })?;
        progress.advance(1)?;
        Ok(files)
    }

    /// Apparent reflectance under the sun, thin cloud and a blue sky.
    fn photograph(&self, ground: &Array2<Ground>) -> Array2<Colour> {
        const SKYLIGHT: Colour = [0.3, 0.31, 0.35];
        let Frame { seed, pixel_size_m, .. } = self.frame;
        let tops_m: Field = Zip::from(ground).par_map_collect(|spot| spot.earth_m + spot.above_m);
        let shadows_m = shadow_depths_m(&tops_m, pixel_size_m);
        let clouds = Noise::new(seed, "clouds", 32.0);
        tabulate(self.frame.shape(), |cell| {
            let cloud = ramp(clouds.at(place(cell).map(|at| at / 45.0)), 0.0, 0.5);
            let clear = (1.0 - self.cloud * cloud) * (1.0 - ramp(shadows_m[cell], 0.0, 0.15));
            let direct = clear * sunlight(&tops_m, pixel_size_m, cell);
            std::array::from_fn(|band| ground[cell].colour[band] * mix(direct, 1.0, SKYLIGHT[band]))
        })
    }
}

fn blend([from, to]: [Colour; 2], share: f32) -> Colour {
    std::array::from_fn(|band| mix(from[band], to[band], share))
}
