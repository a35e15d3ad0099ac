//! The three autoencoders, and their training.
//!
//! Tiles are indexed by tile, row, column and channel, and scaled by the caller to about 0 to 1.

mod critic;
mod file;
#[cfg(test)]
mod gradient_tests;
mod kind;
mod model;
mod network;
mod objective;
mod ops;
mod schedule;
mod tiles;
mod trainer;

pub use kind::Kind;
pub use model::Autoencoder;
pub use trainer::{Augment, Epoch, Trainer};

/// Pixels along a tile.
pub const TILE_SIDE: usize = 64;
/// Dimensions of an embedding.
pub const LATENT: usize = 64;
/// The most channels that a tile may have.
pub const MAX_CHANNELS: usize = 64;

impl From<candle_core::Error> for crate::Error {
    fn from(error: candle_core::Error) -> Self {
        Self::invalid(format!("the autoencoder failed: {error}"))
    }
}
