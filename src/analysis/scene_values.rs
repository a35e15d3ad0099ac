//! A layer of the ground as a map draws it.

use ndarray::{Array2, ArrayViewMut1, Axis, Zip};

use crate::geo::{Pixel, PixelRect};
use crate::raster::Labels;

/// A layer's values at every `step`th pixel of an area of the scene. They are NaN where there is
/// none, such as the cost where no drivable way leads.
#[derive(Clone, Debug)]
pub struct SceneValues {
    /// The study area.
    pub area: PixelRect,
    /// The scene's pixels from one value to the next.
    pub step: u32,
    /// By row and column.
    pub values: Array2<f32>,
}

impl SceneValues {
    /// The value at a pixel of the scene, blended from those around it if they all have one.
    pub fn at(&self, pixel: Pixel) -> f32 {
        if !self.area.contains(pixel) {
            return f32::NAN;
        }
        let around = |offset: u32, count: usize| {
            let before = (offset / self.step) as usize;
            (before, (before + 1).min(count - 1), (offset % self.step) as f32 / self.step as f32)
        };
        let (top, bottom, down) = around(pixel.row - self.area.row, self.values.nrows());
        let (left, right, across) = around(pixel.col - self.area.col, self.values.ncols());
        let mix = |a: f32, b: f32, share: f32| if b.is_nan() { a } else { a + share * (b - a) };
        let row = |row| mix(self.values[[row, left]], self.values[[row, right]], across);
        mix(row(top), row(bottom), down)
    }

    /// The same with no value where there is a label.
    #[must_use]
    pub fn without(&self, labels: &Labels) -> Self {
        let labels = labels.read(self.area, self.step);
        let kept = |&value: &f32, &label: &_| if label == 0 { value } else { f32::NAN };
        Self { values: Zip::from(&self.values).and(&labels).map_collect(kept), ..*self }
    }

    /// Running means, which turn steps of this many of the scene's pixels into slopes. They do not
    /// reach across a gap.
    #[must_use]
    pub fn smoothed(&self, width_pixels: f64) -> Self {
        let reach = (width_pixels / f64::from(self.step) / 2.0).round().max(1.0) as usize;
        let mut values = self.values.clone();
        for axis in [0, 1, 0, 1] {
            Zip::from(values.lanes_mut(Axis(axis))).par_for_each(|lane| smooth(lane, reach));
        }
        Self { values, ..*self }
    }
}

fn smooth(mut lane: ArrayViewMut1<'_, f32>, reach: usize) {
    let mut values = lane.to_vec();
    let mut sums = Vec::new();
    for run in values.split_mut(|value| value.is_nan()) {
        sums.clear();
        sums.push(0.0);
        sums.extend(run.iter().scan(0.0, |sum, &value| {
            *sum += f64::from(value);
            Some(*sum)
        }));
        let count = run.len();
        for (index, value) in run.iter_mut().enumerate() {
            // The window stays centred, so that a slope is not bent at its ends.
            let reach = reach.min(index).min(count - 1 - index);
            let sum = sums[index + reach + 1] - sums[index - reach];
            *value = (sum / (2 * reach + 1) as f64) as f32;
        }
    }
    lane.assign(&ndarray::aview1(&values));
}
