use faer::Mat;
use itertools::izip;
use ndarray::{Array1, ArrayView2};
use pulp::{Arch, Simd, WithSimd};

use super::gaussian::Gaussian;
use super::projection::{Pair, Projection};
use crate::scene::{LANES, Lanes};

/// Finds the candidate of least loss for one batch of component scores after another.
///
/// A loss only grows as it is summed, so a candidate is dropped once it trails in every lane. Those
/// that did well last time go first, which changes how soon a result comes, never the result.
#[derive(Clone)]
pub(super) struct Judge<'a> {
    /// For each half of a batch.
    orders: [Vec<&'a Candidate>; 2],
}

/// A mineral's Gaussian.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Candidate {
    pub mineral: usize,
    /// Takes component scores from the mineral's mean to axes in which its covariance is the
    /// identity. Each axis uses one more component than the one before.
    pub whitening: Projection,
    /// -2 log(prior × density) at the mean, less a constant.
    pub least_loss: f32,
}

impl<'a> Judge<'a> {
    pub fn new(candidates: &'a [Candidate]) -> Self {
        Self { orders: [(); 2].map(|()| candidates.iter().collect()) }
    }

    /// In each lane the mineral's index + 1, or 0 for fill.
    pub fn readings(&mut self, scores: &[Lanes]) -> [u32; LANES] {
        Arch::new().dispatch(Contest { judge: self, scores })
    }
}

struct Contest<'a, 'b> {
    judge: &'b mut Judge<'a>,
    scores: &'b [Lanes],
}

impl WithSimd for Contest<'_, '_> {
    type Output = [u32; LANES];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [u32; LANES] {
        let mut winners = [0; LANES];
        let pairs = bytemuck::cast_slice_mut::<_, [S::u32s; 2]>(&mut winners);
        for (pair, winners) in pairs.iter_mut().enumerate() {
            let order = &mut self.judge.orders[pair * 4 * S::F32_LANES / LANES];
            // Fill makes its losses NaN, so no candidate wins it.
            let mut least = [simd.splat_f32s(f32::MAX); 2];
            for place in 0..order.len() {
                let Some(losses) = order[place].losses(simd, self.scores, pair, least) else {
                    continue;
                };
                let mineral = simd.splat_u32s(order[place].mineral as u32 + 1);
                for (least, winner, loss) in izip!(&mut least, &mut *winners, losses) {
                    let tied = simd.equal_f32s(loss, *least);
                    let earlier = simd.and_m32s(tied, simd.less_than_u32s(mineral, *winner));
                    let wins = simd.or_m32s(simd.less_than_f32s(loss, *least), earlier);
                    *winner = simd.select_u32s(wins, mineral, *winner);
                    *least = simd.select_f32s(wins, loss, *least);
                }
                order[..=place].rotate_right(1);
            }
        }
        winners
    }
}

impl Candidate {
    /// `prior` need only be in proportion to those of the others.
    pub fn new(mineral: usize, gaussian: &Gaussian, prior: f64) -> Self {
        Self {
            mineral,
            whitening: triangular(&gaussian.mean, gaussian.whitening.view()),
            least_loss: (gaussian.log_determinant - 2.0 * prior.ln()) as f32,
        }
    }

    /// For one pair of a batch's vectors, unless all of them exceed their bounds.
    #[inline(always)]
    fn losses<S: Simd>(
        &self,
        simd: S,
        scores: &[Lanes],
        pair: usize,
        bounds: Pair<S>,
    ) -> Option<Pair<S>> {
        let mut losses = [simd.splat_f32s(self.least_loss); 2];
        for group in 0..self.whitening.groups() {
            for values in self.whitening.coordinates(simd, group, scores, pair) {
                for (loss, value) in izip!(&mut losses, values) {
                    *loss = simd.mul_add_e_f32s(value, value, *loss);
                }
            }
            let hopeful = simd.or_m32s(
                simd.less_than_or_equal_f32s(losses[0], bounds[0]),
                simd.less_than_or_equal_f32s(losses[1], bounds[1]),
            );
            if simd.first_true_m32s(hopeful) >= S::F32_LANES {
                return None;
            }
        }
        Some(losses)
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
