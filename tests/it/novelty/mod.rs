//! Tiles, models, scores and walks.

mod commands;
mod experiment;
mod exploring;
mod models;
mod point_clouds;
mod tiles;

use std::path::Path;

use ndarray::{Array2, Array3};
use outcrop::geo::{Grid, PixelRect};
use outcrop::novelty::{Embedding, Layout, Source, State, TileSize, Tiles, Tiling};
use outcrop::scene::{Image, write_layers};
use outcrop::work::Progress;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;

/// Writes and opens an image whose values are a function of column, row and band.
fn image(
    path: &Path,
    [cols, rows, bands]: [u32; 3],
    value: impl Fn(u32, u32, usize) -> f32,
) -> Image {
    let names = Vec::from_iter((0..bands).map(|band| format!("Band {band}")));
    let strip = |strip: PixelRect| {
        let (rows, cols) = strip.shape_at(1);
        Array3::from_shape_fn((rows, cols, names.len()), |(row, col, band)| {
            value(strip.col + col as u32, strip.row + row as u32, band)
        })
    };
    write_layers(path, &Grid::plain(cols, rows), &names, strip).unwrap();
    Image::open(path).unwrap()
}

/// Simulated sand with ripples, which repeats every 64 pixels.
fn ripples(col: u32, row: u32, band: usize) -> f32 {
    let wave = |period: u32| ((col + 2 * row) % period) as f32 / period as f32;
    [0.5, 0.4, 0.3, 0.35, 0.2, 0.25][band] + 0.1 * wave(16) + 0.02 * band as f32 * wave(32)
}

fn cut(source: &Source) -> Tiles {
    Tiles::cut(source, &Progress::default()).unwrap()
}

/// 40 × 30 tiles of 4 pixels, each in the state that its column and row are given.
fn tiling(state: impl Fn([u32; 2]) -> State) -> Tiling {
    let grid = Grid::plain(160, 120);
    let layout = Layout::new(&grid, grid.bounds(), TileSize::Pixels(4)).unwrap();
    let states = (0..layout.count()).map(|tile| state(layout.position(tile)));
    Tiling::new(layout, states.collect()).unwrap()
}

/// Standard normal points, which `change` may then alter.
fn embedding(tiling: Tiling, dimensions: usize, change: impl Fn(&mut Array2<f32>)) -> Embedding {
    let rng = &mut Pcg64Mcg::seed_from_u64(7);
    let shape = (tiling.usable().len(), dimensions);
    let mut points = Array2::from_shape_simple_fn(shape, || rng.sample(StandardNormal));
    change(&mut points);
    Embedding::new(tiling, points)
}
