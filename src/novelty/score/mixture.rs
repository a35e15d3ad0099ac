use std::f32::consts::TAU;

use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Mat, Par, Side};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rand_pcg::Pcg64Mcg;

use crate::novelty::kmeans;

/// Gaussians with full covariances, fitted by expectation maximisation.
#[derive(Clone, Debug)]
pub struct Mixture(Vec<Component>);

/// Its weighted log density at x is `log_peak` - |(x - `mean`) `whitening`|² / 2.
#[derive(Clone, Debug)]
struct Component {
    mean: Array1<f32>,
    whitening: Array2<f32>,
    log_peak: f32,
}

const MOST_COMPONENTS: usize = 3;
const MOST_ROUNDS: usize = 10;

/// Fitting ends when a round adds less than this to a point's log density, on average.
const TOLERANCE: f32 = 0.05;

impl Mixture {
    /// Fits one or more points, with another component whenever each can have a regular covariance.
    ///
    /// Every component also counts one made-up point of `prior_variance` in each dimension, so that
    /// few points give a density too.
    pub fn fit(points: ArrayView2<'_, f32>, prior_variance: f32, rng: &mut Pcg64Mcg) -> Self {
        let count = (points.nrows() / (points.ncols() + 1)).clamp(1, MOST_COMPONENTS);
        let groups = kmeans::nearest(points, kmeans::centres(points, count, rng).view());
        let shares = Array2::from_shape_fn((count, points.nrows()), |(component, point)| {
            f32::from(groups[point] == component)
        });
        let mut mixture = Self::maximising(points, shares.view(), prior_variance);
        let mut fit = f32::NEG_INFINITY;
        for _ in 0..MOST_ROUNDS {
            if mixture.0.len() == 1 {
                break;
            }
            let joint = mixture.log_joint(points);
            let densities = joint.map_axis(Axis(0), log_sum_exp);
            let before = std::mem::replace(&mut fit, densities.sum() / densities.len() as f32);
            if fit - before < TOLERANCE {
                break;
            }
            mixture = Self::maximising(points, (joint - densities).exp().view(), prior_variance);
        }
        mixture
    }

    /// The negative log density of each point, in nats.
    pub fn surprise(&self, points: ArrayView2<'_, f32>) -> Vec<f32> {
        self.log_joint(points).columns().into_iter().map(|joint| -log_sum_exp(joint)).collect()
    }

    /// Takes each component's share of each point.
    fn maximising(points: ArrayView2<'_, f32>, shares: ArrayView2<'_, f32>, prior: f32) -> Self {
        let alive = shares.rows().into_iter().filter(|shares| shares.sum() > 1e-3);
        Self(alive.map(|shares| Component::fit(points, shares, prior)).collect())
    }

    /// Component × point.
    fn log_joint(&self, points: ArrayView2<'_, f32>) -> Array2<f32> {
        let mut joint = Array2::zeros((self.0.len(), points.nrows()));
        for (mut row, Component { mean, whitening, log_peak }) in
            joint.outer_iter_mut().zip(&self.0)
        {
            let white = (&points - mean).dot(whitening);
            row.assign(&white.map_axis(Axis(1), |point| log_peak - point.dot(&point) / 2.0));
        }
        joint
    }
}

impl Component {
    fn fit(points: ArrayView2<'_, f32>, shares: ArrayView1<'_, f32>, prior: f32) -> Self {
        // In many dimensions most shares are next to nothing, and would be slow subnormal numbers.
        let members: Vec<_> = (0..shares.len()).filter(|&point| shares[point] > 1e-8).collect();
        let weight = shares.sum() / shares.len() as f32;
        let (points, shares) = (points.select(Axis(0), &members), shares.select(Axis(0), &members));
        let (size, dimensions) = (shares.sum(), points.ncols());
        let mean = shares.dot(&points) / size;
        let weighted = ((points - &mean) * shares.sqrt().insert_axis(Axis(1))).mapv(f64::from);
        let scatter = weighted.t().dot(&weighted);
        let covariance = Mat::from_fn(dimensions, dimensions, |row, col| {
            let made_up = if row == col { f64::from(prior) } else { 0.0 };
            (scatter[[row, col]] + made_up) / f64::from(size + 1.0)
        });
        let cholesky = covariance.llt(Side::Lower).expect("the prior is far above rounding errors");
        let mut inverse = Mat::zeros(dimensions, dimensions);
        invert_lower_triangular(inverse.as_mut(), cholesky.L(), Par::Seq);
        let whitening =
            Array2::from_shape_fn(scatter.dim(), |(row, col)| inverse[(col, row)] as f32);
        let log_peak =
            weight.ln() + whitening.diag().ln().sum() - dimensions as f32 / 2.0 * TAU.ln();
        Self { mean, whitening, log_peak }
    }
}

fn log_sum_exp(logs: ArrayView1<'_, f32>) -> f32 {
    let greatest = logs.fold(f32::NEG_INFINITY, |a, &b| a.max(b));
    greatest + logs.fold(0.0, |sum, log| sum + (log - greatest).exp()).ln()
}

#[cfg(test)]
mod tests {
    use ndarray::array;
    use rand::{RngExt, SeedableRng};
    use rand_distr::StandardNormal;

    use super::*;

    #[test]
    fn recovers_the_density_that_made_the_points() {
        let rng = &mut Pcg64Mcg::seed_from_u64(1);
        let means = [[0.0, 0.0], [20.0, 0.0], [0.0, 20.0]];
        let mut points = Array2::zeros((6000, 2));
        for (mut point, [x, y]) in points.outer_iter_mut().zip(means.iter().cycle()) {
            let [a, b]: [f32; 2] = [(); 2].map(|()| rng.sample(StandardNormal));
            point.assign(&array![x + a, y + a + 0.5 * b]);
        }
        let mixture = Mixture::fit(points.view(), 1.0, rng);
        let found = mixture.surprise(array![[20.0, 0.0], [1.0, 21.0], [0.0, 1.0]].view());
        let at_mean = (3.0 * TAU * 0.5).ln();
        for (found, squared_deviations) in found.iter().zip([0.0, 1.0, 4.0]) {
            assert!((found - at_mean - squared_deviations / 2.0).abs() < 0.15, "{found}");
        }
    }
}
