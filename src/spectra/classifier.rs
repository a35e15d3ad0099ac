use std::sync::Arc;

use faer::Mat;
use itertools::izip;
use ndarray::{Array1, ArrayView2, Axis};
use pulp::{Arch, Simd, WithSimd};

use super::Pca;
use super::gaussian::Gaussian;
use super::projection::{Projection, pairs_mut};
use crate::Result;
use crate::geo::PixelRect;
use crate::raster::{Label, Labels};
use crate::scene::{Image, LANES, Lanes};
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
    /// Takes component scores from the mineral's mean to axes in which its covariance is the
    /// identity. Each axis uses one more component than the one before.
    whitening: Projection,
    /// -2 log(prior × density) at the mean, less a constant.
    least_loss: f32,
}

impl Classifier {
    /// Takes a Gaussian, if it has one, and the weight of its prior for each of `minerals`.
    pub(super) fn new(
        pca: Arc<Pca>,
        minerals: &[Label],
        classes: impl Iterator<Item = (Option<Gaussian>, f64)>,
    ) -> Self {
        let candidates = classes.enumerate().filter_map(|(mineral, (gaussian, prior))| {
            let Gaussian { mean, whitening, log_determinant } = gaussian?;
            Some(Candidate {
                mineral,
                whitening: triangular(&mean, whitening.view()),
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
        self.readings(self.pca.scores(row.view()).view())[0]
    }

    /// The class number of every pixel of `area`, and 0 for fill. It streams through the file.
    pub fn map(&self, image: &Image, area: PixelRect, progress: &Progress) -> Result<Labels> {
        let labeller = || {
            let (mut scores, mut judge) = (Vec::new(), Judge::new(self));
            move |batch: &mut [Lanes]| {
                let readings = judge.readings(self.pca.projection().apply(batch, &mut scores));
                readings.map(|reading| reading.map_or(0, |mineral| self.minerals[mineral]))
            }
        };
        image.label(area, self.pca.bands(), labeller, progress)
    }

    /// Takes pixels × component scores.
    pub(super) fn readings(&self, scores: ArrayView2<'_, f32>) -> Vec<Option<usize>> {
        let (mut batch, mut judge) = (vec![Lanes::default(); scores.ncols()], Judge::new(self));
        let batches = scores.axis_chunks_iter(Axis(0), LANES).flat_map(|scores| {
            Lanes::load(&mut batch, scores);
            judge.readings(&batch).into_iter().take(scores.nrows())
        });
        batches.collect()
    }
}

/// Turns the axes of a whitening, which changes no distance, until half its weights are 0.
fn triangular(mean: &Array1<f64>, whitening: ArrayView2<'_, f64>) -> Projection {
    let last = mean.len() - 1;
    let mirrored = Mat::from_fn(last + 1, last + 1, |axis, score| whitening[[axis, last - score]]);
    let mirrored = mirrored.qr();
    let mut projection = Projection::new(mean.iter().map(|&value| value as f32).collect());
    for axis in 0..=last {
        projection
            .push((0..axis + 1).map(|score| mirrored.R()[(last - axis, last - score)] as f32));
    }
    projection
}

/// Finds the candidate of least loss for one batch after another.
///
/// A loss only grows as it is summed, so a candidate is dropped once it trails in every lane.
/// Neighbouring pixels are alike, so the last winners go first. The order changes no result.
struct Judge<'a> {
    order: Vec<&'a Candidate>,
}

impl<'a> Judge<'a> {
    fn new(classifier: &'a Classifier) -> Self {
        Self { order: classifier.candidates.iter().collect() }
    }

    fn readings(&mut self, scores: &[Lanes]) -> [Option<usize>; LANES] {
        let winners = Arch::new().dispatch(Contest { order: &mut self.order, scores });
        winners.map(|mineral| mineral.is_finite().then_some(mineral as usize))
    }
}

struct Contest<'a, 'b> {
    order: &'b mut [&'a Candidate],
    scores: &'b [Lanes],
}

impl WithSimd for Contest<'_, '_> {
    /// The winning minerals, as floats so that they fit the lanes.
    type Output = Lanes;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Lanes {
        let mut winners = Lanes::splat(f32::INFINITY);
        for (pair, winners) in pairs_mut::<S>(&mut winners).iter_mut().enumerate() {
            // Fill makes its losses NaN, so no candidate wins it.
            let mut least = [simd.splat_f32s(f32::MAX); 2];
            for place in 0..self.order.len() {
                let Candidate { mineral, whitening, least_loss } = self.order[place];
                let losses = [simd.splat_f32s(*least_loss); 2];
                let Some(losses) = whitening.add_squares(simd, self.scores, pair, losses, least)
                else {
                    continue;
                };
                let mineral = simd.splat_f32s(*mineral as f32);
                for (least, winner, loss) in izip!(&mut least, &mut *winners, losses) {
                    let tied = simd.equal_f32s(loss, *least);
                    let earlier = simd.and_m32s(tied, simd.less_than_f32s(mineral, *winner));
                    let wins = simd.or_m32s(simd.less_than_f32s(loss, *least), earlier);
                    *winner = simd.select_f32s(wins, mineral, *winner);
                    *least = simd.select_f32s(wins, loss, *least);
                }
                self.order[..=place].rotate_right(1);
            }
        }
        winners
    }
}
