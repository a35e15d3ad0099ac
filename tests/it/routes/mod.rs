//! Routes on rough ground, judged by arithmetic that the product has no part in.

mod checker;
pub mod judge;
mod missions;
mod paths;
mod real;

use std::sync::Arc;

use ndarray::Array2;
use outcrop::geo::{Grid, Pixel, PixelRect, Ruler};
use outcrop::terrain::{DriveGrid, Elevation, HeightGrid, Resource, Rover, Surface, Warp};
use outcrop::work::Progress;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// Open ground of square pixels.
pub fn flat([width, height]: [u32; 2], size_m: f64, rover: Rover) -> Surface {
    let grid = Grid { pixel_size_m: Some(size_m), ..Grid::plain(width, height) };
    Surface::flat(grid.bounds(), Ruler::new(&grid).unwrap(), rover)
}

/// Ground whose terrain model has the scene's own pixels.
pub fn hilly(heights_m: Array2<f32>, size_m: f64, rover: Rover) -> Surface {
    let area = PixelRect::of_size(heights_m.ncols() as u32, heights_m.nrows() as u32);
    let heights =
        HeightGrid::new(Pixel::default(), Warp::following(area, |at| at).unwrap(), heights_m);
    Surface {
        elevation: Elevation::Model(heights.into()),
        ..flat([area.width, area.height], size_m, rover)
    }
}

pub fn drive_grid(surface: &Surface, resource: Resource) -> Arc<DriveGrid> {
    DriveGrid::new(surface.clone(), resource, &Progress::default()).unwrap().into()
}

/// Waves, ledges, boulders and voids on pixels of 1 m, of which 15° allows a varying share.
fn rough([cols, rows]: [usize; 2], seed: u64) -> Array2<f32> {
    let mut rng = Pcg64Mcg::seed_from_u64(seed);
    let waves = [(); 5]
        .map(|()| [-0.5..0.5, -0.5..0.5, 0.0..6.3, 0.1..0.55].map(|range| rng.random_range(range)));
    let (ledge, noise) = (rng.random_range(0..2 * cols), rng.random_range(0.01..0.12));
    Array2::from_shape_fn((rows, cols), |(row, col)| {
        let wave = |&[x, y, phase, height]: &[f32; 4]| {
            height * (x * col as f32 + y * row as f32 + phase).sin()
        };
        let boulder = if rng.random_bool(0.004) { 2.0 } else { 0.0 };
        let step = if col + row / 3 > ledge { 0.3 } else { 0.0 };
        let height =
            waves.iter().map(wave).sum::<f32>() + boulder + step + rng.random_range(-noise..noise);
        if rng.random_bool(0.002) { f32::NAN } else { height }
    })
}
