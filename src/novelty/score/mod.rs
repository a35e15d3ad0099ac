//! How novel a tile is, given those seen so far.

mod distance;
mod mixture;
mod rost;

use std::str::FromStr;
use std::sync::OnceLock;

pub use distance::{Likeness, Likenesses};
use mixture::Mixture;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use rost::Topics;
pub use rost::Words;

use super::{Embedding, Tile, Tiles, Tiling};
use crate::work::Progress;
use crate::{Error, Result};

/// A way to score tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Strategy {
    /// The latent distance to the most similar seen tile.
    #[default]
    Distance,
    /// The negative log density under a Gaussian mixture of the seen tiles.
    Mixture,
    /// The topic perplexity of ROST, which needs no autoencoder.
    Rost,
    /// A random number.
    Random,
}

/// A strategy with what it knows about one scene.
#[derive(Clone, Debug, PartialEq)]
pub enum Scorer {
    /// See [`Strategy::Distance`].
    Distance(Embedding),
    /// See [`Strategy::Mixture`].
    Mixture(Embedding),
    /// See [`Strategy::Rost`].
    Rost(Words),
    /// See [`Strategy::Random`].
    Random(Tiling),
}

impl Strategy {
    /// Every strategy.
    pub const ALL: [Self; 4] = [Self::Distance, Self::Mixture, Self::Rost, Self::Random];

    /// Its name on the command line and in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Distance => "distance",
            Self::Mixture => "gmm",
            Self::Rost => "rost",
            Self::Random => "random",
        }
    }

    /// What a legend calls its scores.
    pub fn measure(self) -> &'static str {
        match self {
            Self::Distance => "Latent distance",
            Self::Mixture => "Surprise (nats)",
            Self::Rost => "Topic perplexity",
            Self::Random => "Random score",
        }
    }

    /// Prepares for the `embedding` of these `tiles`. Only ROST takes any time.
    pub fn scorer(
        self,
        tiles: &Tiles,
        embedding: &Embedding,
        seed: u64,
        progress: &Progress,
    ) -> Result<Scorer> {
        Ok(match self {
            Self::Distance => Scorer::Distance(embedding.clone()),
            Self::Mixture => Scorer::Mixture(embedding.clone()),
            Self::Rost => Scorer::Rost(Words::new(tiles, seed, progress)?),
            Self::Random => Scorer::Random(tiles.tiling().clone()),
        })
    }
}

impl FromStr for Strategy {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::invalid("the strategies are distance, gmm, rost and random"))
    }
}

impl Scorer {
    /// The tiles that it scores.
    pub fn tiling(&self) -> &Tiling {
        match self {
            Self::Distance(embedding) | Self::Mixture(embedding) => embedding.tiling(),
            Self::Rost(words) => words.tiling(),
            Self::Random(tiling) => tiling,
        }
    }
}

/// What a scorer has learned from the tiles seen so far.
#[derive(Clone, Debug)]
pub(super) enum Memory {
    Distance(Likenesses),
    /// The mixture is fitted when it is first asked for, so marking many tiles costs one fit.
    Mixture(Embedding, OnceLock<Mixture>),
    Rost(Box<Topics>),
    Random,
}

/// The mixture is fitted to the start, and again whenever this many more tiles have been seen.
const REFIT_EVERY: usize = 5;

impl Memory {
    pub fn new(scorer: &Scorer, start: Tile, seed: u64) -> Self {
        let mut memory = match scorer {
            Scorer::Distance(embedding) => {
                return Self::Distance(Likenesses::new(embedding, start));
            }
            Scorer::Mixture(embedding) => Self::Mixture(embedding.clone(), OnceLock::new()),
            Scorer::Rost(words) => Self::Rost(Box::new(Topics::new(words))),
            Scorer::Random(_) => Self::Random,
        };
        memory.see_last(&[start], seed);
        memory
    }

    /// Takes in the newest of the `seen` tiles.
    pub fn see_last(&mut self, seen: &[Tile], seed: u64) {
        let tile = seen[seen.len() - 1];
        match self {
            Self::Distance(likenesses) => likenesses.see(tile),
            Self::Mixture(_, mixture) if fitted(seen) == seen => *mixture = OnceLock::new(),
            Self::Rost(topics) => topics.see(tile, &mut stream(seed, seen, tile)),
            Self::Mixture(..) | Self::Random => {}
        }
    }

    /// The novelty of usable tiles. A tile's score does not depend on which others are asked for.
    pub fn scores(&self, tiles: &[Tile], seen: &[Tile], seed: u64) -> Vec<f32> {
        const TILES_A_TASK: usize = 64;
        match self {
            Self::Distance(likenesses) => {
                tiles.iter().map(|&t| likenesses.of(t).distance).collect()
            }
            Self::Mixture(embedding, mixture) => {
                let mixture = mixture.get_or_init(|| {
                    let (points, rng) = (fitted(seen), &mut stream(seed, fitted(seen), 0));
                    Mixture::fit(embedding.select(points).view(), embedding.variance(), rng)
                });
                mixture.surprise(embedding.select(tiles).view())
            }
            Self::Rost(topics) => (tiles.par_iter().with_min_len(TILES_A_TASK))
                .map(|&tile| topics.perplexity(tile, &mut stream(seed, seen, tile)))
                .collect(),
            Self::Random => tiles.iter().map(|&tile| stream(seed, seen, tile).random()).collect(),
        }
    }
}

/// The tiles that the mixture was last due to be fitted to.
fn fitted(seen: &[Tile]) -> &[Tile] {
    &seen[..=(seen.len() - 1) / REFIT_EVERY * REFIT_EVERY]
}

/// Random numbers of its own for each tile at each step.
pub(super) fn stream(seed: u64, seen: &[Tile], tile: Tile) -> Pcg64Mcg {
    let salt: u64 = Pcg64Mcg::seed_from_u64(seed).random();
    Pcg64Mcg::seed_from_u64(salt ^ ((seen.len() as u64) << 32 | tile as u64))
}
