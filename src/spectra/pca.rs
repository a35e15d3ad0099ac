use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use itertools::Itertools;
use ndarray::{Array1, Array2, Array3, ArrayView1, ArrayView2, Axis, azip, s};

use super::eigen::eigen;
use crate::geo::PixelRect;
use crate::scene::Image;
use crate::work::Progress;
use crate::{Error, Result};

/// The leading principal components of an image's spectra.
#[derive(Clone, Debug, PartialEq)]
pub struct Pca {
    bands: Vec<usize>,
    mean: Array1<f32>,
    /// Band × component.
    axes: Mat<f32>,
    variances: Array1<f64>,
}

/// Pixels in one matrix product: few enough to stay in the cache. Short batches are padded, so that
/// rounding, and with it a pixel's reading, does not depend on the company that the pixel is in.
pub(super) const BATCH: usize = 128;

const SAMPLE_PIXELS: usize = 20_000;

impl Pca {
    /// The number of components that Candela et al. keep.
    pub const MAX_DIMENSIONS: usize = 20;

    /// Finds the components from an even sample of `area`. Bands that are flagged as bad, often
    /// fill or constant are left out.
    pub fn fit(image: &Image, area: PixelRect, progress: &Progress) -> Result<Self> {
        let unflagged = image.bands().iter().positions(|band| !band.flagged_bad).collect_vec();
        if unflagged.is_empty() {
            return Err(Error::invalid("every band of the scene is flagged as bad"));
        }
        let sample = image.sample(area, &unflagged, SAMPLE_PIXELS, progress)?;
        let usable = usable_bands(sample.view());
        let spectra = without_fill(sample.select(Axis(1), &usable).view()).mapv(f64::from);
        let nothing_varies =
            || Error::invalid("the study area holds nothing but fill or a single spectrum");

        let mean = spectra.mean_axis(Axis(0)).filter(|_| !usable.is_empty());
        let mean = mean.ok_or_else(nothing_varies)?;
        let degrees_of_freedom = (spectra.nrows() - 1).max(1) as f64;
        let centred = spectra - &mean;
        let (variances, axes) = eigen((centred.t().dot(&centred) / degrees_of_freedom).view())?;

        let rounding = (4.0 * f64::from(f32::EPSILON)).powi(2) * (mean.dot(&mean) + variances[0]);
        let rank = variances.iter().take_while(|&&variance| variance > rounding).count();
        if rank == 0 {
            return Err(nothing_varies());
        }
        let dimensions = rank.min(Self::MAX_DIMENSIONS);
        Ok(Self {
            bands: usable.iter().map(|&index| unflagged[index]).collect(),
            mean: mean.mapv(|value| value as f32),
            axes: Mat::from_fn(usable.len(), dimensions, |band, axis| axes[[axis, band]] as f32),
            variances: variances.slice_move(s![..dimensions]),
        })
    }

    /// The number of components.
    pub fn dimensions(&self) -> usize {
        self.variances.len()
    }

    /// The image's bands that the components are made of, in ascending order.
    pub fn bands(&self) -> &[usize] {
        &self.bands
    }

    /// The sample's variance along each component, largest first.
    pub fn variances(&self) -> ArrayView1<'_, f64> {
        self.variances.view()
    }

    /// The first three components at every `step`th pixel of `window`, as row × column × component.
    /// Fill is NaN, and components beyond [`Self::dimensions`] are 0.
    pub fn read(&self, image: &Image, window: PixelRect, step: u32) -> Result<Array3<f32>> {
        let (rows, cols) = window.shape_at(step);
        let mut values = Array3::zeros((rows, cols, 3));
        let shown = s![.., ..self.dimensions().min(3)];
        let mut projector = Projector::new(self);
        // A row at a time, as all bands of a whole window may be far larger than the picture.
        for (mut line, row) in values.outer_iter_mut().zip(window.rows().step_by(step as usize)) {
            let spectra = self.spectra(image, PixelRect { row, height: 1, ..window }, step)?;
            line.slice_mut(shown).assign(&projector.scores(spectra.view()).slice(shown));
        }
        Ok(values)
    }

    /// The pixels of `window` in raster order × [`Self::bands`].
    pub(super) fn spectra(
        &self,
        image: &Image,
        window: PixelRect,
        step: u32,
    ) -> Result<Array2<f32>> {
        let cube = image.read(window, step, &self.bands)?;
        let (rows, cols, bands) = cube.dim();
        Ok(cube.into_shape_clone((rows * cols, bands)).expect("the number of values is the same"))
    }
}

/// Turns batches of spectra into component scores, reusing its memory.
pub(super) struct Projector<'a> {
    pca: &'a Pca,
    centred: Mat<f32>,
    scores: Mat<f32>,
}

impl<'a> Projector<'a> {
    pub fn new(pca: &'a Pca) -> Self {
        let centred = Mat::zeros(pca.bands.len(), BATCH);
        Self { pca, centred, scores: Mat::zeros(BATCH, pca.dimensions()) }
    }

    /// Takes any number of pixels × [`Pca::bands`], and gives pixels × components.
    pub fn scores(&mut self, spectra: ArrayView2<'_, f32>) -> Array2<f32> {
        let mut scores = Array2::zeros((spectra.nrows(), self.pca.dimensions()));
        let batches = spectra.axis_chunks_iter(Axis(0), BATCH);
        for (mut out, batch) in scores.axis_chunks_iter_mut(Axis(0), BATCH).zip(batches) {
            let projected = self.batch(batch);
            out.indexed_iter_mut().for_each(|(index, out)| *out = projected[index]);
        }
        scores
    }

    /// Takes up to [`BATCH`] pixels × [`Pca::bands`], and gives [`BATCH`] pixels × components.
    pub fn batch(&mut self, spectra: ArrayView2<'_, f32>) -> MatRef<'_, f32> {
        let Pca { mean, axes, .. } = self.pca;
        for (pixel, spectrum) in spectra.outer_iter().enumerate() {
            let centred = self.centred.col_as_slice_mut(pixel);
            azip!((out in centred, &value in spectrum, &mean in mean) *out = value - mean);
        }
        matmul(&mut self.scores, Accum::Replace, self.centred.transpose(), axes, 1.0, Par::Seq);
        self.scores.as_ref()
    }
}

/// The bands that vary and have nearly as many values as the fullest band that does.
fn usable_bands(sample: ArrayView2<'_, f32>) -> Vec<usize> {
    let value_count = |band: ArrayView1<'_, f32>| {
        let values = || band.iter().filter(|value| value.is_finite());
        if values().all_equal() { 0 } else { values().count() }
    };
    let counts = sample.columns().into_iter().map(value_count).collect_vec();
    let fullest = counts.iter().copied().max().unwrap_or(0);
    counts.iter().positions(|&count| count > fullest * 9 / 10).collect()
}

/// The spectra (pixel × band) that have a value in every band.
pub(super) fn without_fill(spectra: ArrayView2<'_, f32>) -> Array2<f32> {
    let complete = spectra.outer_iter().positions(|values| values.iter().all(|v| v.is_finite()));
    spectra.select(Axis(0), &complete.collect_vec())
}
