use std::sync::Arc;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use itertools::{Itertools, izip};
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis};
use rayon::prelude::*;

use super::gaussian::Gaussian;
use super::pca::{BATCH, Pca, Projector};
use crate::Result;
use crate::geo::{Pixel, PixelRect};
use crate::raster::{Label, Labels};
use crate::scene::Image;
use crate::work::Progress;

/// Tells which mineral a spectrum most probably shows. [`Classifier::train`] makes one.
#[derive(Clone, Debug, PartialEq)]
pub struct Classifier {
    pca: Arc<Pca>,
    minerals: Vec<Label>,
    /// The minerals that had training pixels.
    candidates: Vec<Candidate>,
}

#[derive(Clone, Debug, PartialEq)]
struct Candidate {
    mineral: usize,
    /// Takes a row of component scores to axes in which the mineral's covariance is the identity.
    whitening: Mat<f32>,
    whitened_mean: Vec<f32>,
    /// -2 log(prior × density) at the mean, less a constant.
    least_loss: f32,
}

/// Rows that are classified side by side, and then packed into the map.
const ROWS_AT_ONCE: usize = 256;

/// Values that a thread reads at a time: few enough to be still in its cache when they are used.
const STRIP_VALUES: usize = 1 << 18;

impl Classifier {
    /// Takes a Gaussian, if it has one, and the weight of its prior for each of `minerals`.
    pub(super) fn new(
        pca: Arc<Pca>,
        minerals: &[Label],
        classes: impl Iterator<Item = (Option<Gaussian>, f64)>,
    ) -> Self {
        let size = pca.dimensions();
        let candidates = classes.enumerate().filter_map(|(mineral, (gaussian, prior))| {
            let Gaussian { mean, whitening, log_determinant } = gaussian?;
            Some(Candidate {
                mineral,
                whitening: Mat::from_fn(size, size, |score, axis| whitening[[axis, score]] as f32),
                whitened_mean: whitening.dot(&mean).iter().map(|&value| value as f32).collect(),
                least_loss: (log_determinant - 2.0 * prior.ln()) as f32,
            })
        });
        Self { pca, minerals: minerals.to_vec(), candidates: candidates.collect() }
    }

    /// The class number of each mineral, in the order of the tables' rows.
    pub fn minerals(&self) -> &[Label] {
        &self.minerals
    }

    /// The components that it works in.
    pub fn pca(&self) -> &Arc<Pca> {
        &self.pca
    }

    /// The reading of a spectrum with all of the image's bands, as an index into
    /// [`Self::minerals`]. There is none if a band that it needs is fill or missing.
    pub fn classify(&self, spectrum: &[f32]) -> Option<usize> {
        let used = self.pca.bands().iter().map(|&band| spectrum.get(band).copied());
        let row = used.collect::<Option<Array1<f32>>>()?.insert_axis(Axis(0));
        Scorer::new(self).readings(row.view())[0]
    }

    /// The class number of every pixel of `area`, and 0 for fill. It streams through the file.
    pub fn map(&self, image: &Image, area: PixelRect, progress: &Progress) -> Result<Labels> {
        let width = area.width as usize;
        let strip_rows = (STRIP_VALUES / (width * self.pca.bands().len()).max(1)).clamp(1, 16);
        let mut labels = Labels::new(image.grid().width, image.grid().height);
        progress.begin(area.height as usize);
        for top in area.rows().step_by(ROWS_AT_ONCE) {
            let mut block = Array2::zeros(((top..area.rows().end).len().min(ROWS_AT_ONCE), width));
            let strips = block.axis_chunks_iter_mut(Axis(0), strip_rows).into_par_iter();
            strips.enumerate().try_for_each_init(
                || Scorer::new(self),
                |scorer, (index, strip)| {
                    let (row, rows) = (top + (index * strip_rows) as u32, strip.nrows());
                    scorer.label(image, PixelRect { row, height: rows as u32, ..area }, strip)?;
                    progress.advance(rows)
                },
            )?;
            labels.write(Pixel::new(area.col, top), block.view());
        }
        Ok(labels)
    }
}

/// A classifier with the memory that one thread needs to run it.
pub(super) struct Scorer<'a> {
    classifier: &'a Classifier,
    projector: Projector<'a>,
    whitened: Mat<f32>,
}

impl<'a> Scorer<'a> {
    pub fn new(classifier: &'a Classifier) -> Self {
        let whitened = Mat::zeros(BATCH, classifier.pca.dimensions());
        Self { classifier, projector: Projector::new(&classifier.pca), whitened }
    }

    /// Takes any number of pixels × [`Pca::bands`].
    pub fn readings(&mut self, spectra: ArrayView2<'_, f32>) -> Vec<Option<usize>> {
        let batches = spectra.axis_chunks_iter(Axis(0), BATCH);
        batches.flat_map(|batch| self.batch(batch).into_iter().take(batch.nrows())).collect_vec()
    }

    fn label(
        &mut self,
        image: &Image,
        window: PixelRect,
        mut labels: ArrayViewMut2<'_, Label>,
    ) -> Result<()> {
        let spectra = self.classifier.pca.spectra(image, window, 1)?;
        for (label, reading) in labels.iter_mut().zip(self.readings(spectra.view())) {
            *label = reading.map_or(0, |mineral| self.classifier.minerals[mineral]);
        }
        Ok(())
    }

    fn batch(&mut self, spectra: ArrayView2<'_, f32>) -> [Option<usize>; BATCH] {
        const NO_MINERAL: u32 = u32::MAX;
        let scores = self.projector.batch(spectra);
        let (mut least, mut best) = ([f32::INFINITY; BATCH], [NO_MINERAL; BATCH]);
        for candidate in &self.classifier.candidates {
            matmul(&mut self.whitened, Accum::Replace, scores, &candidate.whitening, 1.0, Par::Seq);
            let mut losses = [candidate.least_loss; BATCH];
            for (axis, mean) in candidate.whitened_mean.iter().enumerate() {
                for (loss, value) in losses.iter_mut().zip(self.whitened.col_as_slice(axis)) {
                    *loss += (value - mean).powi(2);
                }
            }
            // Fill has made its losses NaN, so no candidate wins it.
            for (least, best, loss) in izip!(&mut least, &mut best, losses) {
                *best = if loss < *least { candidate.mineral as u32 } else { *best };
                *least = if loss < *least { loss } else { *least };
            }
        }
        best.map(|mineral| (mineral != NO_MINERAL).then_some(mineral as usize))
    }
}
