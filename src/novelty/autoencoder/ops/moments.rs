//! The statistics of batch normalisation, and the gradient through them.

use itertools::izip;
use rayon::prelude::*;

/// Keeps the scale of a constant channel finite.
const EPSILON: f32 = 1e-5;
/// Pixels side by side in a row of sums, so that even three channels fill whole vectors.
const ABREAST: usize = 16;
/// About the floats to a task. Tasks do not depend on the threads, so neither do their sums.
const TASK: usize = 1 << 15;

/// What normalises each channel, as `(value - mean) * scale`.
#[derive(Clone, Debug)]
pub struct Moments {
    pub mean: Vec<f32>,
    pub scale: Vec<f32>,
}

impl Moments {
    /// Moments that change nothing.
    pub fn identity(channels: usize) -> Self {
        Self { mean: vec![0.0; channels], scale: vec![1.0; channels] }
    }

    /// Measures pixels of `channels` values each.
    pub(super) fn of(values: &[f32], channels: usize) -> Self {
        // Measured from the first pixel, the squares do not drown a small variance in a large mean.
        let origin = values[..channels].repeat(ABREAST);
        let [offset, square] = channel_means(values, values, &origin, |value, _, origin| {
            [value - origin, (value - origin) * (value - origin)]
        });
        let scale = |(offset, square): (&f32, f32)| {
            ((square - offset * offset).max(0.0) + EPSILON).sqrt().recip()
        };
        Self {
            mean: izip!(&offset, origin).map(|(offset, origin)| offset + origin).collect(),
            scale: izip!(&offset, square).map(scale).collect(),
        }
    }

    /// Turns the gradient of the normalised `values` into that of the values that were measured.
    pub(super) fn backward(&self, values: &[f32], gradient: &mut [f32]) {
        let mean = self.mean.repeat(ABREAST);
        let [drift, tilt] = channel_means(values, gradient, &mean, |value, gradient, mean| {
            [gradient, gradient * (value - mean)]
        });
        let tilt: Vec<_> = izip!(tilt, &self.scale).map(|(tilt, s)| tilt * s * s).collect();
        let [drift, tilt, scale] = [&drift, &tilt, &self.scale].map(|row| row.repeat(ABREAST));
        let rows = gradient.par_chunks_mut(mean.len()).zip(values.par_chunks(mean.len()));
        rows.with_min_len(TASK.div_ceil(mean.len())).for_each(|(gradient, values)| {
            for (gradient, value, mean, drift, tilt, scale) in
                izip!(gradient, values, &mean, &drift, &tilt, &scale)
            {
                *gradient = (*gradient - drift - (value - mean) * tilt) * scale;
            }
        });
    }
}

/// Each channel's means of the two `terms` of `a`, `b` and a row of `ABREAST` constant pixels.
fn channel_means(
    a: &[f32],
    b: &[f32],
    constants: &[f32],
    terms: impl Fn(f32, f32, f32) -> [f32; 2] + Sync,
) -> [Vec<f32>; 2] {
    let (row, channels) = (constants.len(), constants.len() / ABREAST);
    let task = TASK.next_multiple_of(row);
    let sums = a.par_chunks(task).zip(b.par_chunks(task)).map(|(a, b)| {
        let mut sums = vec![0.0; 2 * row];
        let (firsts, seconds) = sums.split_at_mut(row);
        for (a, b) in izip!(a.chunks(row), b.chunks(row)) {
            for (first, second, &a, &b, &c) in izip!(&mut *firsts, &mut *seconds, a, b, constants) {
                let terms = terms(a, b, c);
                *first += terms[0];
                *second += terms[1];
            }
        }
        sums
    });
    let (sums, pixels) = (super::total(sums.collect()), (a.len() / channels) as f32);
    [&sums[..row], &sums[row..]].map(|sums| {
        let mean = |channel| sums[channel..].iter().step_by(channels).sum::<f32>() / pixels;
        (0..channels).map(mean).collect()
    })
}
