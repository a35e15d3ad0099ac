use std::time::{Duration, Instant};

use itertools::Itertools;
use ndarray::{Array4, ArrayViewMut3, Axis, s};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::autoencoder::{Epoch, Kind, Trainer};
use super::tiles::spread;
use super::{Model, SIDE, Scaling, Tile, Tiles, Tiling};
use crate::work::Progress;
use crate::{Error, Result};

/// The training of one model on one scene, an epoch at a time.
///
/// To stop, cancel the epoch's progress; to resume, ask for an epoch again. The model comes out the
/// same either way.
pub struct Training {
    trainer: Trainer,
    training: Array4<f32>,
    validation: Array4<f32>,
    model: Model,
    epochs: Vec<Epoch>,
    /// The time spent on the finished epochs, and on the one under way.
    spent: [Duration; 2],
}

/// A larger scene is sampled, which bounds an epoch's time and memory.
const MOST_TILES: usize = 4096;
const LEAST_TILES: usize = 10;

/// One tile in this many is held out.
const VALIDATION_SHARE: usize = 10;

impl Training {
    /// The epochs to allow when the user names no number. Training may end earlier by itself.
    pub const DEFAULT_EPOCHS: usize = 40;

    /// From random weights, with a scaling fitted to these tiles.
    pub fn new(tiles: &Tiles, kind: Kind, seed: u64) -> Result<Self> {
        let trainer = Trainer::new(kind, tiles.channels().count(), seed)?;
        Self::of(trainer, Scaling::fit(tiles), tiles, seed)
    }

    /// From a trained model, which keeps its scaling.
    pub fn from_model(tiles: &Tiles, model: &Model, seed: u64) -> Result<Self> {
        Self::of(Trainer::from_model(&model.autoencoder, seed)?, model.scaling.clone(), tiles, seed)
    }

    fn of(trainer: Trainer, scaling: Scaling, tiles: &Tiles, seed: u64) -> Result<Self> {
        let [training, validation] = split(tiles.tiling(), seed)?;
        Ok(Self {
            training: tiles.inputs(&training, &scaling)?,
            validation: tiles.inputs(&validation, &scaling)?,
            model: Model { autoencoder: trainer.best().into(), scaling },
            trainer,
            epochs: Vec::new(),
            spent: Default::default(),
        })
    }

    /// Runs the next epoch, or the rest of one that was cancelled.
    pub fn epoch(&mut self, progress: &Progress) -> Result<Epoch> {
        let (began, Self { trainer, training, validation, .. }) = (Instant::now(), &mut *self);
        let epoch = trainer.epoch(training.view(), validation.view(), &relight, progress);
        let [finished, current] = &mut self.spent;
        *current += began.elapsed();
        let epoch = epoch?;
        *finished += std::mem::take(current);
        if self.epochs.iter().all(|earlier| epoch.validation_loss < earlier.validation_loss) {
            self.model.autoencoder = self.trainer.best().into();
        }
        self.epochs.push(epoch);
        Ok(epoch)
    }

    /// The finished epochs, for the loss curves.
    pub fn epochs(&self) -> &[Epoch] {
        &self.epochs
    }

    /// The model with the lowest validation loss so far. It stays equal until an epoch beats it.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The numbers of tiles that are learned from, and that are held out.
    pub fn tile_counts(&self) -> [usize; 2] {
        [&self.training, &self.validation].map(|tiles| tiles.len_of(Axis(0)))
    }

    /// Whether `most_epochs` have run or the validation loss has stopped falling.
    pub fn is_finished(&self, most_epochs: usize) -> bool {
        self.epochs.len() >= most_epochs || self.trainer.is_finished()
    }

    /// The time to `most_epochs` at the pace so far, which is known after the first epoch.
    pub fn time_left(&self, most_epochs: usize) -> Option<Duration> {
        let left = if self.is_finished(most_epochs) { 0 } else { most_epochs - self.epochs.len() };
        let pace = self.spent[0].checked_div(self.epochs.len() as u32)?;
        Some(pace.saturating_mul(left.try_into().unwrap_or(u32::MAX)).saturating_sub(self.spent[1]))
    }
}

/// The tiles to learn from, and those to validate on.
fn split(tiling: &Tiling, seed: u64) -> Result<[Vec<Tile>; 2]> {
    let (layout, mut tiles) = (tiling.layout(), spread(tiling.usable(), MOST_TILES));
    if tiles.len() < LEAST_TILES {
        return Err(Error::invalid(format!(
            "training takes at least {LEAST_TILES} tiles, not {}; choose a smaller tile size",
            tiles.len()
        )));
    }
    // Overlapping tiles would leak into each other, so there the last rows are held out together.
    if !layout.overlaps() {
        tiles.shuffle(&mut Pcg64Mcg::seed_from_u64(seed));
    }
    let validation = tiles.split_off(tiles.len() - tiles.len() / VALIDATION_SHARE);
    let share_pixels = |a, b| layout.window(a).intersection(layout.window(b)).is_some();
    let is_apart = |&tile: &Tile| !validation.iter().any(|&held| share_pixels(tile, held));
    let apart = tiles.iter().copied().filter(is_apart).collect_vec();
    // An area of only a tile or two across has nothing to spare.
    Ok([if 2 * apart.len() >= tiles.len() { apart } else { tiles }, validation])
}

/// Shows a tile under another sun: from any of eight directions, harsher or softer, warmer or
/// colder, and fading across the tile. The light's strength is divided out before.
fn relight(mut tile: ArrayViewMut3<'_, f32>, rng: &mut Pcg64Mcg) {
    let mut turned = tile.to_owned();
    for axis in [Axis(0), Axis(1)] {
        if rng.random() {
            turned.invert_axis(axis);
        }
    }
    if rng.random() {
        turned.swap_axes(0, 1);
    }
    tile.assign(&turned);

    let contrast = rng.random_range(0.85..1.15);
    let [warmth, down, across] = [0.02, 0.05, 0.05].map(|most: f32| rng.random_range(-most..most));
    let from_middle = |at: usize| at as f32 / SIDE as f32 - 0.5;
    for (row, mut line) in tile.slice_mut(s![.., .., ..3]).outer_iter_mut().enumerate() {
        for (col, sample) in line.outer_iter_mut().enumerate() {
            let middle = 0.5 + down * from_middle(row) + across * from_middle(col);
            for (value, cast) in sample.into_iter().zip([warmth, 0.0, -warmth]) {
                *value = middle + cast + contrast * (*value - 0.5);
            }
        }
    }
}
