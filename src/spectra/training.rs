use std::sync::Arc;

use itertools::Itertools;
use ndarray::Array2;
use rayon::prelude::*;

use super::gaussian::Gaussian;
use super::pca::without_fill;
use super::tables::smoothed_rows;
use super::{Classifier, Pca, Split};
use crate::geo::Pixel;
use crate::raster::Label;
use crate::scene::Image;
use crate::work::Progress;
use crate::{Error, Result};

/// A classifier, and how it did on pixels that it has not seen.
#[derive(Clone, Debug, PartialEq)]
pub struct Trained {
    /// The classifier.
    pub classifier: Classifier,
    /// P(reading | true mineral), a row for each true mineral. It has no zeros, and the row of a
    /// mineral without validation pixels is uniform.
    pub confusion: Array2<f64>,
    /// The validation pixels of each true mineral (row) that gave each reading (column).
    pub counts: Array2<u32>,
    /// The share of validation pixels classified right; 0 if there are none.
    pub accuracy: f64,
}

impl Classifier {
    /// Fits a Gaussian to each of `minerals` (class numbers, in the order of the tables' rows) and
    /// tries it on the validation pixels. A mineral without training pixels is never reported.
    pub fn train(
        image: &Image,
        pca: Arc<Pca>,
        split: &Split,
        minerals: &[Label],
        progress: &Progress,
    ) -> Result<Trained> {
        let training = minerals.iter().map(|&mineral| split.training(mineral));
        let validation = minerals.iter().map(|&mineral| split.validation(mineral));
        let sets = training.chain(validation).collect_vec();
        let scores = gather(image, &pca, &sets, progress)?;
        let (training, validation) = scores.split_at(minerals.len());
        if training.iter().all(|scores| scores.is_empty()) {
            return Err(Error::invalid(
                "there is nothing to train on: the mineral map labels too few pixels of the study \
                 area that have a spectrum",
            ));
        }

        let samples = training.iter().map(|scores| scores.mapv(f64::from)).collect_vec();
        let gaussians = Gaussian::fit_classes(&samples, pca.variances())?;
        let priors = samples.iter().map(|samples| samples.nrows() as f64);
        let classifier = Self::new(pca, minerals, gaussians.into_iter().zip(priors));
        progress.check()?;

        let mut counts = Array2::<u32>::zeros((minerals.len(), minerals.len()));
        counts.outer_iter_mut().into_par_iter().zip(validation).for_each(|(mut row, scores)| {
            for reading in classifier.readings(scores.view()).into_iter().flatten() {
                row[reading] += 1;
            }
        });
        let accuracy = f64::from(counts.diag().sum()) / f64::from(counts.sum().max(1));
        Ok(Trained { classifier, confusion: smoothed_rows(counts.view()), counts, accuracy })
    }
}

/// The scores (pixel × component) of each set of pixels, less fill, in one pass of the file.
fn gather(
    image: &Image,
    pca: &Pca,
    sets: &[&[Pixel]],
    progress: &Progress,
) -> Result<Vec<Array2<f32>>> {
    const PIXELS_A_TASK: usize = 1024;
    let mut scores =
        sets.iter().map(|set| Array2::zeros((set.len(), pca.dimensions()))).collect_vec();
    let slots = sets.iter().zip(&mut scores);
    let mut slots = slots.flat_map(|(set, out)| set.iter().zip(out.outer_iter_mut())).collect_vec();
    slots.par_sort_unstable_by_key(|(pixel, _)| **pixel);

    progress.begin(slots.len());
    slots.par_chunks_mut(PIXELS_A_TASK).try_for_each(|slots| {
        let pixels = slots.iter().map(|(pixel, _)| **pixel).collect_vec();
        let found = pca.scores(image.pick(&pixels, pca.bands())?.view());
        for ((_, slot), scores) in slots.iter_mut().zip(found.outer_iter()) {
            slot.assign(&scores);
        }
        progress.advance(slots.len())
    })?;

    Ok(scores.par_iter().map(|set| without_fill(set.view())).collect())
}
