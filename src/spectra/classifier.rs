use std::sync::Arc;

use ndarray::{Array1, ArrayView2, Axis};
use rayon::prelude::*;

use super::Pca;
use super::gaussian::Gaussian;
use super::integer::IntegerProjection;
use super::judge::{Candidate, Judge};
use crate::Result;
use crate::geo::{Pixel, PixelRect};
use crate::raster::{Label, Labels};
use crate::scene::{Batch, Image, LANES, Lanes};
use crate::work::Progress;

/// Tells which mineral a spectrum most probably shows. [`Classifier::train`] makes one.
#[derive(Clone, Debug, PartialEq)]
pub struct Classifier {
    pub(super) pca: Arc<Pca>,
    pub(super) minerals: Vec<Label>,
    /// The minerals that had training pixels.
    pub(super) candidates: Vec<Candidate>,
}

impl Classifier {
    /// Takes a Gaussian, if it has one, and the weight of its prior for each of `minerals`.
    pub(super) fn new(
        pca: Arc<Pca>,
        minerals: &[Label],
        classes: impl Iterator<Item = (Option<Gaussian>, f64)>,
    ) -> Self {
        let candidates = classes.enumerate().filter_map(|(mineral, (gaussian, prior))| {
            Some(Candidate::new(mineral, &gaussian?, prior))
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
        self.readings(self.pca.scores(row.view()).view())[0]
    }

    /// The class number of every pixel of `area`, and 0 for fill. It streams through the file.
    pub fn map(&self, image: &Image, area: PixelRect, progress: &Progress) -> Result<Labels> {
        let projection = self.pca.projection();
        // For a few pixels, preparing the quicker way takes longer than it saves.
        let integers = (area.area() >= 1024).then(|| image.integers(self.pca.bands())).flatten();
        let quick = &integers.and_then(|stored| IntegerProjection::new(projection, &stored));
        let numbers = &[&[0], &self.minerals[..]].concat();
        let labeller = || {
            // A judge for each column, since a batch is most like the one above it.
            let columns = (area.width as usize).div_ceil(LANES);
            let (mut judges, mut room) = (vec![Judge::new(&self.candidates); columns], Vec::new());
            move |mut batch: Batch| {
                let judge = &mut judges[batch.place_in_row()];
                let readings =
                    match quick.as_ref().and_then(|quick| quick.apply(&mut batch, &mut room)) {
                        Some(scores) => judge.readings(scores),
                        None => judge.readings(projection.apply(batch.values(), &mut room)),
                    };
                Ok(std::array::from_fn(|lane| numbers[readings[lane] as usize]))
            }
        };
        image.label(area, self.pca.bands(), labeller, progress)
    }

    /// The readings of scattered pixels, which must be in raster order, in one pass of the file.
    pub fn classify_pixels(
        &self,
        image: &Image,
        pixels: &[Pixel],
        progress: &Progress,
    ) -> Result<Vec<Option<usize>>> {
        const PIXELS_A_TASK: usize = 1024;
        progress.begin(pixels.len());
        let parts = pixels.par_chunks(PIXELS_A_TASK).map(|pixels| {
            let scores = self.pca.scores(image.pick(pixels, self.pca.bands())?.view());
            progress.advance(pixels.len()).map(|()| self.readings(scores.view()))
        });
        Ok(parts.collect::<Result<Vec<_>>>()?.concat())
    }

    /// Takes pixels × component scores.
    pub(super) fn readings(&self, scores: ArrayView2<'_, f32>) -> Vec<Option<usize>> {
        let mut batch = vec![Lanes::default(); scores.ncols()];
        let mut judge = Judge::new(&self.candidates);
        let batches = scores.axis_chunks_iter(Axis(0), LANES).flat_map(|scores| {
            Lanes::load(&mut batch, scores);
            judge.readings(&batch).into_iter().take(scores.nrows())
        });
        batches.map(|reading| (reading as usize).checked_sub(1)).collect()
    }
}
