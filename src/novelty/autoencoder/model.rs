//! A trained autoencoder.

use std::fmt;
use std::sync::Arc;

use candle_core::Tensor;
use ndarray::{Array, Array2, Array4, ArrayView4, Axis, RemoveAxis};
use rayon::prelude::*;

use super::network::{DEPTH, Network, Norm};
use super::ops::Moments;
use super::{Kind, LATENT, tiles};
use crate::Result;
use crate::work::Progress;

/// Tiles that one thread takes through the network at a time.
const BATCH: usize = 32;

/// Turns tiles into embeddings, and back. It never changes, and clones share their weights.
#[derive(Clone)]
pub struct Autoencoder {
    pub(super) network: Arc<Network>,
    /// Of each block, the encoder's first.
    pub(super) moments: Arc<[Moments]>,
}

impl Autoencoder {
    /// Which of the three it is.
    pub fn kind(&self) -> Kind {
        self.network.kind
    }

    /// The channels of the tiles that it takes.
    pub fn channels(&self) -> usize {
        self.network.channels
    }

    /// A row of [`LATENT`] numbers for each tile. The variational model gives its Gaussian's mean.
    pub fn encode(&self, tiles: ArrayView4<f32>, progress: &Progress) -> Result<Array2<f32>> {
        let encoder = self.network.freeze(&self.moments[..DEPTH])?;
        let embeddings = Array2::zeros((tiles.dim().0, LATENT));
        self.map_batches(tiles, embeddings, progress, |batch| {
            self.network.encode(batch, &mut Norm::Fixed(&encoder))?.narrow(1, 0, LATENT)
        })
    }

    /// Each tile as the decoder draws it from its embedding. Values may stray outside 0 to 1.
    pub fn reconstruct(&self, tiles: ArrayView4<f32>) -> Result<Array4<f32>> {
        let blocks = self.network.freeze(&self.moments)?;
        self.map_batches(tiles, Array4::zeros(tiles.dim()), &Progress::default(), |batch| {
            let norm = &mut Norm::Fixed(&blocks);
            self.network.decode(&self.network.encode(batch, norm)?.narrow(1, 0, LATENT)?, norm)
        })
    }

    fn map_batches<D: RemoveAxis>(
        &self,
        tiles: ArrayView4<f32>,
        mut results: Array<f32, D>,
        progress: &Progress,
        map: impl Fn(&Tensor) -> candle_core::Result<Tensor> + Sync,
    ) -> Result<Array<f32, D>> {
        tiles::check_shape(tiles, self.channels())?;
        progress.begin(tiles.dim().0);
        let batches = tiles.axis_chunks_iter(Axis(0), BATCH).into_par_iter();
        let places = results.axis_chunks_iter_mut(Axis(0), BATCH);
        batches.zip(places).try_for_each(|(batch, mut place)| {
            let values = map(&tiles::batch(batch)?)?.flatten_all()?.to_vec1()?;
            place.as_slice_mut().expect("whole rows of a new array").copy_from_slice(&values);
            progress.advance(batch.dim().0)
        })?;
        Ok(results)
    }
}

impl fmt::Debug for Autoencoder {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Autoencoder({}, {} channels)", self.kind().name(), self.channels())
    }
}
