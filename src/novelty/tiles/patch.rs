use std::array::from_fn;

use itertools::{Itertools, izip};
use ndarray::{Array3, ArrayView2, ArrayView3, ArrayViewMut3, Axis};

use super::SIDE;
use crate::raster::Stretch;

/// One tile's samples, a byte each between the least and the greatest of their channel.
pub(super) struct Patch {
    /// By row, column and channel.
    levels: Box<[u8]>,
    channels: Vec<Channel>,
}

struct Channel {
    least: f32,
    step: f32,
    mean: f32,
}

/// The level of a sample without data.
const GAP: u8 = u8::MAX;

/// The channels that light changes. A fourth is height.
const LIT: usize = 3;

impl Patch {
    /// Resamples pixels (row × column × channel, NaN for fill) to the size of a tile.
    pub fn new(pixels: ArrayView3<'_, f32>) -> Self {
        let across = resampled(pixels, Axis(1));
        let samples = resampled(across.view(), Axis(0));
        let describe = |channel: ArrayView2<'_, f32>| {
            let values = || channel.iter().copied().filter(|value| value.is_finite());
            let (least, greatest) = values().minmax().into_option().unwrap_or_default();
            let mean = values().map(f64::from).sum::<f64>() / values().count().max(1) as f64;
            Channel { least, step: (greatest - least) / f32::from(GAP - 1), mean: mean as f32 }
        };
        let channels = samples.axis_iter(Axis(2)).map(describe).collect_vec();
        let level = |(value, channel): (&f32, &Channel)| match value.is_finite() {
            true => ((value - channel.least) / channel.step + 0.5) as u8,
            false => GAP,
        };
        Self { levels: izip!(&samples, channels.iter().cycle()).map(level).collect(), channels }
    }

    /// The mean of each channel.
    pub fn means(&self) -> impl Iterator<Item = f32> {
        self.channels.iter().map(|channel| channel.mean)
    }

    /// The least and the greatest of each channel.
    pub fn ranges(&self) -> impl Iterator<Item = [f32; 2]> {
        self.channels.iter().map(|channel| [channel.value(0), channel.value(GAP - 1)])
    }

    /// Writes `finish(channel, value)` for each sample, where the value is free of the strength of
    /// the light and of the tile's altitude. A gap takes its channel's mean.
    pub fn write(&self, mut out: ArrayViewMut3<'_, f32>, finish: impl Fn(usize, f32) -> f32) {
        let power = self.means().take(LIT).map(|mean| mean * mean).sum::<f32>() / LIT as f32;
        let brightness = power.sqrt().max(f32::MIN_POSITIVE);
        let table = |(index, channel): (usize, &Channel)| -> [f32; 256] {
            from_fn(|level| match channel.value(level as u8) {
                // Like a logarithm near the tile's brightness, but a glint stays bounded.
                value if index < LIT => finish(index, value / (value.abs() + brightness)),
                height => finish(index, height - channel.mean),
            })
        };
        let tables = self.channels.iter().enumerate().map(table).collect_vec();
        let out = out.as_slice_mut().expect("tiles are contiguous");
        for (out, &level, table) in izip!(out, &self.levels, tables.iter().cycle()) {
            *out = table[usize::from(level)];
        }
    }

    /// Red, green and blue bytes by row and column, with gaps in black.
    pub fn picture(&self, stretches: [Stretch; 3]) -> Vec<u8> {
        let byte = |(&level, channel, Stretch { low, high }): (&u8, &Channel, Stretch)| {
            let share = (channel.value(level) - low) / (high - low);
            if level == GAP { 0 } else { (share * 255.0).round() as u8 }
        };
        let samples = self.levels.chunks(self.channels.len());
        samples.flat_map(|levels| izip!(levels, &self.channels, stretches).map(byte)).collect()
    }
}

impl Channel {
    fn value(&self, level: u8) -> f32 {
        if level == GAP { self.mean } else { self.least + f32::from(level) * self.step }
    }
}

/// Brings one axis to [`SIDE`] samples with a triangular filter that passes over gaps.
fn resampled(pixels: ArrayView3<'_, f32>, axis: Axis) -> Array3<f32> {
    let count = pixels.len_of(axis);
    if count == SIDE {
        return pixels.to_owned();
    }
    let scale = count as f32 / SIDE as f32;
    let taps = |sample: usize| {
        let centre = (sample as f32 + 0.5) * scale - 0.5;
        let weight = |pixel: usize| 1.0 - (pixel as f32 - centre).abs() / scale.max(1.0);
        (0..count).map(|pixel| (pixel, weight(pixel))).filter(|tap| tap.1 > 0.0).collect_vec()
    };
    let taps = (0..SIDE).map(taps).collect_vec();
    let mut shape = pixels.raw_dim();
    shape[axis.index()] = SIDE;
    let mut samples = Array3::zeros(shape);
    for (samples, pixels) in izip!(samples.lanes_mut(axis), pixels.lanes(axis)) {
        for (sample, taps) in izip!(samples, &taps) {
            let data = taps.iter().filter(|(pixel, _)| pixels[*pixel].is_finite());
            let (sum, weights) = data.fold((0.0, 0.0), |(sum, weights), &(pixel, weight)| {
                (sum + weight * pixels[pixel], weights + weight)
            });
            *sample = sum / weights;
        }
    }
    samples
}
