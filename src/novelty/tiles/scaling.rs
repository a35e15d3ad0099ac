use itertools::Itertools;
use ndarray::{Array4, Axis};
use serde::{Deserialize, Serialize};

use super::{Channels, Tiles, spread};

/// Brings tiles to the range 0 to 1. A model keeps the scaling of the scene that it learned from,
/// so that the same ground looks the same to it in any scene.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scaling {
    channels: Channels,
    means: Vec<f32>,
    deviations: Vec<f32>,
}

const SAMPLE_TILES: usize = 512;

/// Values up to about this many deviations from the mean keep their contrast.
const REACH: f32 = 3.0;

impl Scaling {
    /// Centres and spreads each channel of an even sample of the tiles.
    pub fn fit(tiles: &Tiles) -> Self {
        let sample = spread(tiles.tiling().usable(), SAMPLE_TILES);
        let values: Array4<f32> = tiles.values(&sample, |_, value| value);
        let moments = values.axis_iter(Axis(3)).map(|channel| {
            let average = |of: &dyn Fn(f64) -> f64| {
                channel.fold(0.0, |sum, &value| sum + of(value.into())) / channel.len() as f64
            };
            let mean = average(&|value| value);
            let deviation = average(&|value| (value - mean).powi(2)).sqrt();
            (mean as f32, (deviation as f32).max(1e-6))
        });
        let (means, deviations) = moments.multiunzip();
        Self { channels: tiles.channels(), means, deviations }
    }

    /// What it is made for.
    pub fn channels(&self) -> Channels {
        self.channels
    }

    /// Whether figures from a file are such as [`Self::fit`] gives.
    pub(in crate::novelty) fn is_sound(&self) -> bool {
        [self.means.len(), self.deviations.len()] == [self.channels.count(); 2]
            && self.means.iter().all(|mean| mean.is_finite())
            && self.deviations.iter().all(|deviation| deviation.is_finite() && *deviation > 0.0)
    }

    pub(super) fn apply(&self, channel: usize, value: f32) -> f32 {
        let deviations = (value - self.means[channel]) / self.deviations[channel];
        0.5 + 0.5 * (deviations / REACH).tanh()
    }
}
