use std::sync::Arc;

use itertools::izip;
use ndarray::{Array2, ArrayView4, Axis, s};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use crate::Result;
use crate::novelty::tiles::spread;
use crate::novelty::{SIDE, Scaling, Tile, Tiles, Tiling, kmeans};
use crate::work::Progress;

/// Every usable tile as a bag of visual words: one for the texture and one for the colour of each
/// of its 8 × 8 blocks. Clones share the words, and only clones are equal.
#[derive(Clone, Debug)]
pub struct Words {
    tiling: Tiling,
    words: Arc<[Word]>,
}

pub(super) type Word = u8;

/// The number of different words of texture and of colour.
const KINDS: [usize; 2] = [128, 64];
pub(super) const VOCABULARY: usize = KINDS[0] + KINDS[1];

const BLOCK: usize = 8;
const BLOCKS: usize = (SIDE / BLOCK).pow(2);
pub(super) const WORDS_A_TILE: usize = 2 * BLOCKS;

const SAMPLE_TILES: usize = 256;
const TILES_A_TASK: usize = 16;

impl Words {
    /// Learns a vocabulary from the tiles by k-means, and spells each of them in it.
    pub fn new(tiles: &Tiles, seed: u64, progress: &Progress) -> Result<Self> {
        let (tiling, scaling) = (tiles.tiling().clone(), Scaling::fit(tiles));
        let described = |some: &[Tile]| tiles.inputs(some, &scaling).map(|it| describe(it.view()));
        progress.begin(tiling.usable().len());
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let sample = described(&spread(tiling.usable(), SAMPLE_TILES))?;
        let centres = [0, 1].map(|kind| kmeans::centres(sample[kind].view(), KINDS[kind], rng));

        let spell = |some: &[Tile]| {
            let blocks = described(some)?;
            let [textures, colours] =
                [0, 1].map(|kind| kmeans::nearest(blocks[kind].view(), centres[kind].view()));
            progress.advance(some.len())?;
            let pairs = izip!(textures, colours);
            Ok(pairs.flat_map(|(a, b)| [a as Word, (KINDS[0] + b) as Word]).collect())
        };
        let words: Vec<Vec<Word>> =
            tiling.usable().par_chunks(TILES_A_TASK).map(spell).collect::<Result<_>>()?;
        Ok(Self { words: words.concat().into(), tiling })
    }

    /// The tiles.
    pub fn tiling(&self) -> &Tiling {
        &self.tiling
    }

    pub(super) fn of(&self, tile: Tile) -> &[Word; WORDS_A_TILE] {
        &self.words.as_chunks().0[self.tiling.index(tile).expect("the tile is usable")]
    }
}

impl PartialEq for Words {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.words, &other.words)
    }
}

/// A row for each block of each tile: its pattern of light and dark, and its mean colour.
fn describe(inputs: ArrayView4<'_, f32>) -> [Array2<f32>; 2] {
    let (tiles, _, _, channels) = inputs.dim();
    let mut textures = Array2::zeros((tiles * BLOCKS, BLOCK * BLOCK));
    let mut colours = Array2::zeros((tiles * BLOCKS, channels));
    let blocks = inputs.exact_chunks((1, BLOCK, BLOCK, channels));
    for (block, mut texture, mut colour) in izip!(blocks, textures.rows_mut(), colours.rows_mut()) {
        let block = block.slice_move(s![0, .., .., ..]);
        izip!(&mut texture, block.rows()).for_each(|(grey, sample)| *grey = sample.sum());
        texture -= texture.sum() / texture.len() as f32;
        izip!(&mut colour, block.axis_iter(Axis(2)))
            .for_each(|(mean, channel)| *mean = channel.sum() / channel.len() as f32);
    }
    [textures, colours]
}
