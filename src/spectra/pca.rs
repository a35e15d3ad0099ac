use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, Mat, MatRef, Par};
use itertools::{Itertools, izip};
use ndarray::{Array1, Array2, Array3, ArrayView1, ArrayView2, Axis, s};
use rayon::prelude::*;

use super::eigen::eigen;
use super::integer::round_axis;
use super::projection::Projection;
use crate::geo::PixelRect;
use crate::scene::{Image, LANES, Lanes};
use crate::work::Progress;
use crate::{Error, Result};

/// The leading principal components of an image's spectra.
#[derive(Clone, Debug, PartialEq)]
pub struct Pca {
    pub(super) bands: Vec<usize>,
    /// From the mean spectrum, along the components.
    pub(super) projection: Projection,
    pub(super) variances: Array1<f64>,
}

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
        let nothing_varies =
            || Error::invalid("the study area holds nothing but fill or a single spectrum");
        let (mean, covariance) = moments(sample.view(), &usable).ok_or_else(nothing_varies)?;
        let (variances, axes) = eigen(covariance.view())?;

        let rounding = (4.0 * f64::from(f32::EPSILON)).powi(2) * (mean.dot(&mean) + variances[0]);
        let rank = variances.iter().take_while(|&&variance| variance > rounding).count();
        if rank == 0 {
            return Err(nothing_varies());
        }
        let dimensions = rank.min(Self::MAX_DIMENSIONS);
        let mut projection = Projection::new(mean.iter().map(|&value| value as f32).collect());
        let bands = usable.iter().map(|&index| unflagged[index]).collect_vec();
        let holds_integers = image.integers(&bands).is_some();
        for axis in axes.outer_iter().take(dimensions) {
            let mut weights = axis.iter().map(|&weight| weight as f32).collect_vec();
            if holds_integers {
                round_axis(&mut weights);
            }
            projection.push(weights.into_iter());
        }
        Ok(Self { bands, projection, variances: variances.slice_move(s![..dimensions]) })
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
        if !image.has_any(window, &self.bands)? {
            return Ok(values);
        }
        let mut shown = Projection::new(self.projection.origin().to_vec());
        self.projection.axes().take(3).for_each(|axis| shown.push(axis.into_iter()));
        // In strips, as all bands of a whole window may be far larger than the picture.
        let strip_rows = image.strip_rows(window, &self.bands).div_ceil(step as usize);
        let pixels = values.as_slice_mut().expect("it is new").as_chunks_mut::<3>().0;
        let strips = pixels.par_chunks_mut(strip_rows * cols).enumerate().with_min_len(4);
        strips.try_for_each_init(
            || (image.batches(&self.bands), Vec::new()),
            |(batches, room), (index, pixels)| {
                let row = window.row + (index * strip_rows) as u32 * step;
                let height = (pixels.len() / cols - 1) as u32 * step + 1;
                batches.read(PixelRect { row, height, ..window }, step, |places, batch| {
                    for (axis, scores) in shown.apply(batch.values(), room).iter().enumerate() {
                        izip!(&mut pixels[places.clone()], scores.0)
                            .for_each(|(pixel, score)| pixel[axis] = score);
                    }
                    Ok(())
                })
            },
        )?;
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

    /// Takes pixels × [`Self::bands`], and gives pixels × components. Fill makes them NaN.
    pub(super) fn scores(&self, spectra: ArrayView2<'_, f32>) -> Array2<f32> {
        let mut scores = Array2::zeros((spectra.nrows(), self.dimensions()));
        let (mut batch, mut projected) = (vec![Lanes::default(); self.bands.len()], Vec::new());
        let batches = spectra.axis_chunks_iter(Axis(0), LANES);
        for (mut out, spectra) in scores.axis_chunks_iter_mut(Axis(0), LANES).zip(batches) {
            Lanes::load(&mut batch, spectra);
            let projected = self.projection.apply(&batch, &mut projected);
            for (out, lanes) in izip!(out.columns_mut(), projected) {
                izip!(out, lanes.0).for_each(|(out, score)| *out = score);
            }
        }
        scores
    }

    pub(super) fn projection(&self) -> &Projection {
        &self.projection
    }
}

/// The bands that vary and have nearly as many values as the fullest band that does.
fn usable_bands(sample: ArrayView2<'_, f32>) -> Vec<usize> {
    let mut counts = vec![0_u32; sample.ncols()];
    let mut ranges = [f32::INFINITY, f32::NEG_INFINITY].map(|end| vec![end; sample.ncols()]);
    let [least, most] = &mut ranges;
    for spectrum in rows(&sample) {
        for (count, least, most, &value) in izip!(&mut counts, &mut *least, &mut *most, spectrum) {
            *count += u32::from(value.is_finite());
            *least = if value < *least { value } else { *least };
            *most = if value > *most { value } else { *most };
        }
    }
    izip!(&mut counts, least, most)
        .for_each(|(count, least, most)| *count *= u32::from(least < most));
    let fullest = counts.iter().copied().max().unwrap_or(0);
    counts.iter().positions(|&count| count > fullest * 9 / 10).collect()
}

/// The mean and the lower triangle of the covariance of `bands`, over the spectra that have them
/// all, if there are any.
fn moments(sample: ArrayView2<'_, f32>, bands: &[usize]) -> Option<(Array1<f64>, Array2<f64>)> {
    // Parts are summed in order, so the threads do not affect the result.
    const PARTS: usize = 4;
    const SPECTRA_A_PRODUCT: usize = 128;
    let all_finite = |spectrum: &[f32]| spectrum.iter().fold(true, |all, v| all & v.is_finite());
    let is_whole = |spectrum: &&[f32]| {
        all_finite(spectrum) || bands.iter().all(|&band| spectrum[band].is_finite())
    };
    let spectra = rows(&sample).filter(is_whole).collect_vec();
    if spectra.is_empty() || bands.is_empty() {
        return None;
    }
    let mut sums = vec![0.0; sample.ncols()];
    for spectrum in &spectra {
        izip!(&mut sums, *spectrum).for_each(|(sum, &value)| *sum += f64::from(value));
    }
    let mean = bands.iter().map(|&band| sums[band] / spectra.len() as f64).collect_vec();

    let size = bands.len();
    let scatter = |part: &[&[f32]]| {
        let (mut scatter, mut centred) = (Mat::<f64>::zeros(size, size), Vec::new());
        for spectra in part.chunks(SPECTRA_A_PRODUCT) {
            centred.clear();
            for spectrum in spectra {
                centred.extend(izip!(bands, &mean).map(|(&b, mean)| f64::from(spectrum[b]) - mean));
            }
            let centred = MatRef::from_column_major_slice(&centred, size, spectra.len());
            let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
            let turned = centred.transpose();
            matmul(&mut scatter, lower, Accum::Add, centred, full, turned, full, 1.0, Par::Seq);
        }
        scatter
    };
    let parts: Vec<_> = spectra.par_chunks(spectra.len().div_ceil(PARTS)).map(scatter).collect();
    let degrees_of_freedom = (spectra.len() - 1).max(1) as f64;
    let covariance = |at| parts.iter().map(|part| part[at]).sum::<f64>() / degrees_of_freedom;
    Some((mean.into(), Array2::from_shape_fn((size, size), covariance)))
}

fn rows<'a>(spectra: &'a ArrayView2<'_, f32>) -> impl Iterator<Item = &'a [f32]> {
    spectra.outer_iter().map(|spectrum| spectrum.to_slice().expect("in standard layout"))
}

/// The spectra (pixel × band) that have a value in every band.
pub(super) fn without_fill(spectra: ArrayView2<'_, f32>) -> Array2<f32> {
    let complete = spectra.outer_iter().positions(|values| values.iter().all(|v| v.is_finite()));
    spectra.select(Axis(0), &complete.collect_vec())
}
