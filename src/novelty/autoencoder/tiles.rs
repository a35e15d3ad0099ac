//! From the caller's tiles to the network's batches.

use candle_core::{Device, Tensor};
use ndarray::{Array4, ArrayView4, Axis};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::{Augment, MAX_CHANNELS, TILE_SIDE};
use crate::{Error, Result};

/// Far beyond any scaled value, yet its square leaves room in a float.
const LARGEST: f32 = 1e6;

pub fn check_channels(channels: usize) -> Result<()> {
    if (1..=MAX_CHANNELS).contains(&channels) {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "an autoencoder takes 1 to {MAX_CHANNELS} channels, not {channels}"
    )))
}

pub fn check_shape(tiles: ArrayView4<f32>, channels: usize) -> Result<()> {
    let (_, rows, columns, found) = tiles.dim();
    if (rows, columns, found) == (TILE_SIDE, TILE_SIDE, channels) {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "the autoencoder takes tiles of {TILE_SIDE} × {TILE_SIDE} pixels with {channels} channels, \
         not {columns} × {rows} with {found}"
    )))
}

/// The tiles as they are.
pub fn batch(tiles: ArrayView4<f32>) -> Result<Tensor> {
    tensor(tiles.as_standard_layout().into_owned())
}

/// The chosen tiles, each augmented with a random stream of its own.
pub fn augmented_batch(
    tiles: ArrayView4<f32>,
    chosen: &[usize],
    augment: &Augment<'_>,
    random: &mut Pcg64Mcg,
) -> Result<Tensor> {
    let mut batch = Array4::zeros((chosen.len(), TILE_SIDE, TILE_SIDE, tiles.dim().3));
    let seeds: Vec<u64> = chosen.iter().map(|_| random.random()).collect();
    let work = batch.outer_iter_mut().into_par_iter().zip(chosen).zip(seeds);
    work.for_each(|((mut tile, &index), seed)| {
        tile.assign(&tiles.index_axis(Axis(0), index));
        augment(tile, &mut Pcg64Mcg::seed_from_u64(seed));
    });
    tensor(batch)
}

fn tensor(batch: Array4<f32>) -> Result<Tensor> {
    let shape = batch.dim();
    let (values, _) = batch.into_raw_vec_and_offset();
    // A fold is vectorised, where `all` would stop to look at each value.
    if !values.iter().fold(true, |usable, value| usable & (value.abs() <= LARGEST)) {
        return Err(Error::invalid(
            "a tile holds a missing or huge value: fill its gaps and scale it to about 0 to 1",
        ));
    }
    Ok(Tensor::from_vec(values, shape, &Device::Cpu)?)
}
