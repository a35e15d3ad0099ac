//! Cutting an image into the squares that are scored.

mod layout;
mod patch;
mod scaling;
mod source;
mod tiling;

use std::array::from_fn;
use std::fmt;
use std::sync::Arc;

use itertools::{Itertools, izip};
pub use layout::{Layout, TileSize};
use ndarray::{Array3, Array4, ArrayView3, Axis, s};
use patch::Patch;
use rayon::prelude::*;
pub use scaling::Scaling;
use source::Reader;
pub use source::{Channels, Source};
pub use tiling::{State, Tile, Tiling};

use crate::geo::PixelRect;
use crate::raster::{Labels, Stretch};
use crate::work::Progress;
use crate::{Error, Result};

/// Samples along a tile's edge.
pub const SIDE: usize = super::autoencoder::TILE_SIDE;

/// An image cut into tiles and held in memory. Clones share them, and only clones are equal.
#[derive(Clone)]
pub struct Tiles {
    tiling: Tiling,
    channels: Channels,
    /// One for each usable tile.
    patches: Arc<[Patch]>,
    stretches: [Stretch; 3],
}

/// The share of a tile that may be fill or painted out.
const MOST_MISSING: f64 = 0.25;

impl Tiles {
    /// Reads the image once, a row of tiles at a time.
    pub fn cut(source: &Source, progress: &Progress) -> Result<Self> {
        let layout = source.layout()?;
        let reader = Reader::new(source, progress)?;
        let [cols, rows] = layout.shape();
        // Two pixels to a sample are enough to average noise away.
        let step = (layout.side_px()[0].min(layout.side_px()[1]) / (2 * SIDE as u32)).max(1);

        let (mut states, mut patches) = (Vec::new(), Vec::new());
        progress.begin(rows as usize);
        for row in 0..rows {
            let [first, last] = [0, cols - 1].map(|col| layout.window(layout.tile([col, row])));
            let strip = PixelRect::spanning(first.col..last.cols().end, first.rows());
            let pixels = reader.read(strip, step)?;
            let cut = (0..cols).into_par_iter().map(|col| {
                let window = layout.window(layout.tile([col, row]));
                let left = ((window.col - strip.col) / step) as usize;
                let pixels = pixels.slice(s![.., left..left + window.shape_at(step).1, ..]);
                patch_of(pixels, window, step, &source.skipped)
            });
            for patch in cut.collect::<Vec<_>>() {
                states.push(patch.as_ref().err().copied().unwrap_or(State::Usable));
                patches.extend(patch);
            }
            progress.advance(1)?;
        }
        let cause = "has no tile that is three quarters data and not painted out";
        let tiling = Tiling::new(layout, states);
        let tiling = tiling.ok_or_else(|| Error::file(source.image.path(), cause))?;
        let stretches = stretches(&patches, source.channels);
        Ok(Self { tiling, channels: source.channels, patches: patches.into(), stretches })
    }

    /// Where they lie, and which are usable.
    pub fn tiling(&self) -> &Tiling {
        &self.tiling
    }

    /// What they hold.
    pub fn channels(&self) -> Channels {
        self.channels
    }

    /// A usable tile as the eye would see it: [`SIDE`] × [`SIDE`] × 3 bytes of red, green and blue.
    pub fn thumbnail(&self, tile: Tile) -> Option<Vec<u8>> {
        Some(self.patches[self.tiling.index(tile)?].picture(self.stretches))
    }

    /// Usable tiles as a network sees them: tile × row × column × channel, from 0 to 1, and the
    /// same however strong the light.
    pub fn inputs(&self, tiles: &[Tile], scaling: &Scaling) -> Result<Array4<f32>> {
        if scaling.channels() != self.channels {
            return Err(Error::invalid(format!(
                "the model was trained on {}, but the tiles hold {}",
                scaling.channels(),
                self.channels
            )));
        }
        Ok(self.values(tiles, |channel, value| scaling.apply(channel, value)))
    }

    fn values(&self, tiles: &[Tile], finish: impl Fn(usize, f32) -> f32 + Sync) -> Array4<f32> {
        let mut values = Array4::zeros((tiles.len(), SIDE, SIDE, self.channels.count()));
        values.axis_iter_mut(Axis(0)).into_par_iter().zip(tiles).for_each(|(out, &tile)| {
            self.patches[self.tiling.index(tile).expect("the tile is usable")].write(out, &finish);
        });
        values
    }
}

impl PartialEq for Tiles {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.patches, &other.patches)
    }
}

impl fmt::Debug for Tiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tiles").field(&self.tiling.layout()).field(&self.channels).finish()
    }
}

/// Up to `most` of the tiles, evenly spread.
pub(super) fn spread(tiles: &[Tile], most: usize) -> Vec<Tile> {
    let count = most.min(tiles.len());
    (0..count).map(|index| tiles[index * tiles.len() / count]).collect()
}

/// The patch of every `step`th pixel of `window`, or the reason why there is none.
fn patch_of(
    pixels: ArrayView3<'_, f32>,
    window: PixelRect,
    step: u32,
    skipped: &Labels,
) -> Result<Patch, State> {
    let painted = skipped.read(window, step);
    let too_many = |count: usize| count as f64 > MOST_MISSING * painted.len() as f64;
    let middle = painted[[painted.nrows() / 2, painted.ncols() / 2]];
    if middle != 0 || too_many(painted.iter().filter(|label| **label != 0).count()) {
        return Err(State::Skipped);
    }
    let (mut pixels, mut gaps): (Array3<f32>, _) = (pixels.to_owned(), 0);
    for (mut pixel, &label) in izip!(pixels.rows_mut(), &painted) {
        if label != 0 || pixel.iter().any(|value| !value.is_finite()) {
            pixel.fill(f32::NAN);
            gaps += 1;
        }
    }
    if too_many(gaps) { Err(State::Frontier) } else { Ok(Patch::new(pixels.view())) }
}

/// Colours share one stretch, which keeps their hue. Components have one each.
fn stretches(patches: &[Patch], channels: Channels) -> [Stretch; 3] {
    from_fn(|channel| {
        let shown = if channels == Channels::Components { channel..channel + 1 } else { 0..3 };
        let ends = patches.iter().flat_map(|patch| patch.ranges().get(shown.clone()).flatten());
        Stretch::clipping(&ends.sorted_by(f32::total_cmp).collect_vec(), 1.0)
    })
}
