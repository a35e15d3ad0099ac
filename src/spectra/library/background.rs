use std::f32::consts::SQRT_2;

use itertools::Itertools;
use ndarray::{Array2, ArrayView1, ArrayView2, Axis, s};

use super::radiance;
use super::settings::UsableBand;
use crate::Result;
use crate::geo::PixelRect;
use crate::scene::{Band, Image};
use crate::work::Progress;

/// What matching must know of a scene: its bands, its usual ground and its noise.
#[derive(Clone, Debug, PartialEq)]
pub struct Background {
    /// The scene's bands. Setting `flagged_bad` switches one off.
    pub bands: Vec<Band>,
    /// An even spread of pixels, a row each.
    pixels: Array2<f32>,
    noise: Vec<f32>,
}

const PIXELS: usize = 1000;
const NOISE_ROWS: usize = 32;
const PAIRS_A_ROW: usize = 64;

impl Background {
    /// Samples `area`, which takes about as long whatever its size.
    pub fn measure(image: &Image, area: PixelRect, progress: &Progress) -> Result<Self> {
        let all = (0..image.bands().len()).collect_vec();
        let pixels = image.sample(area, &all, PIXELS, progress)?;
        let mut differences = Array2::zeros((0, all.len()));
        for row in area.rows().step_by(area.rows().len().div_ceil(NOISE_ROWS)) {
            let line = image.read(PixelRect { row, height: 1, ..area }, 1, &all)?;
            let pairs = line.rows().into_iter().tuple_windows();
            for (left, right) in pairs.step_by(area.cols().len().div_ceil(PAIRS_A_ROW)) {
                // Projecting a scene onto a map repeats pixels, which says nothing of noise.
                if left.iter().zip(right).any(|(a, b)| (a - b).abs() > 0.0) {
                    differences.push_row((&left - &right).view()).expect("a value for each band");
                }
            }
            progress.check()?;
        }
        let noise = all.iter().map(|&band| noise(differences.view(), band)).collect();
        Ok(Self { bands: image.bands().to_vec(), pixels, noise })
    }

    /// Featureless ground of reflectance 0.3 under an instrument with these bands and this noise.
    pub fn grey(bands: Vec<Band>, noise: f32) -> Self {
        let count = bands.len();
        Self { bands, pixels: Array2::from_elem((1, count), 0.3), noise: vec![noise; count] }
    }

    /// The standard deviation of the noise in each band, in the scene's own units.
    pub fn noise(&self) -> &[f32] {
        &self.noise
    }

    /// Whether the spectra bear the marks of sunlight or air that reflectance has had removed.
    pub fn is_radiance(&self) -> bool {
        radiance::is_radiance(self)
    }

    pub(super) fn pixels(&self) -> impl Iterator<Item = &[f32]> {
        self.pixels.rows().into_iter().map(|row| row.to_slice().expect("in standard layout"))
    }

    /// The nearest band that is switched on, if one lies within `reach_nm`.
    pub(super) fn band_near(&self, nm: f64, reach_nm: f64) -> Option<usize> {
        let gaps = self.good_bands().map(|(band, at)| (band, (at - nm).abs()));
        let near = gaps.filter(|(_, gap)| *gap <= reach_nm);
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(band, _)| band)
    }

    /// The bands that are switched on and have a wavelength.
    pub(super) fn good_bands(&self) -> impl Iterator<Item = UsableBand> {
        let good = self.bands.iter().enumerate().filter(|(_, band)| !band.flagged_bad);
        good.filter_map(|(index, band)| Some((index, band.wavelength_nm?)))
    }

    /// The good bands that hold a signal. Files often do not flag those that water vapour blocks.
    pub(super) fn clear_bands(&self) -> Vec<UsableBand> {
        const LEAST_SIGNAL_TO_NOISE: f32 = 8.0;
        let clear = self.good_bands().filter(|&(band, _)| {
            let values = self.pixels.column(band);
            let bright = quantile(values.iter().copied(), 0.9);
            let whole = !values.iter().any(|value| value.is_nan());
            whole && bright > LEAST_SIGNAL_TO_NOISE * self.noise[band]
        });
        clear.collect()
    }
}

/// Neighbouring pixels differ by noise and by their ground. The ground's part is smooth along the
/// spectrum, so a second difference across bands removes it, unless the bands beside are worse.
fn noise(differences: ArrayView2<'_, f32>, band: usize) -> f32 {
    const DEVIATIONS_A_MEDIAN: f32 = 1.4826;
    let deviation = |values: ArrayView1<'_, f32>| {
        DEVIATIONS_A_MEDIAN * quantile(values.iter().map(|value| value.abs()), 0.5)
    };
    let mut noise = deviation(differences.column(band)) / SQRT_2;
    if let Some(last_start) = differences.ncols().checked_sub(3) {
        let start = band.saturating_sub(1).min(last_start);
        let three = differences.slice(s![.., start..start + 3]);
        let bends = three.map_axis(Axis(1), |d| d[0] - 2.0 * d[1] + d[2]);
        noise = noise.min(deviation(bends.view()) / 12.0_f32.sqrt());
    }
    if noise.is_nan() { 0.0 } else { noise }
}

/// The value that `share` of the numbers among `values` lie below; NaN if there are none.
pub(super) fn quantile(values: impl Iterator<Item = f32>, share: f32) -> f32 {
    let mut values = values.filter(|value| !value.is_nan()).collect_vec();
    let Some(last) = values.len().checked_sub(1) else { return f32::NAN };
    *values.select_nth_unstable_by((last as f32 * share).round() as usize, f32::total_cmp).1
}
