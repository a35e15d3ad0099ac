//! A Gaussian for each class, its covariance shrunk towards its diagonal by as much as predicts
//! left-out pixels best.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;

use super::eigen::eigen;
use crate::Result;

/// A density whose logarithm at x is -(|whitening (x - mean)|² + log_determinant) / 2 + a constant.
#[derive(Debug)]
pub(super) struct Gaussian {
    pub mean: Array1<f64>,
    pub whitening: Array2<f64>,
    pub log_determinant: f64,
}

impl Gaussian {
    /// Fits each class that has any samples (pixel × dimension). `scene_variances` are positive,
    /// and matter only when no class shows a spread of its own.
    pub fn fit_classes(
        classes: &[Array2<f64>],
        scene_variances: ArrayView1<'_, f64>,
    ) -> Result<Vec<Option<Self>>> {
        let (mut squares, mut degrees_of_freedom) = (scene_variances.to_owned(), 1.0);
        for samples in classes.iter().filter(|samples| samples.nrows() > 1) {
            squares += &(samples.var_axis(Axis(0), 0.0) * samples.nrows() as f64);
            degrees_of_freedom += samples.nrows() as f64 - 1.0;
        }
        let pooled_variances = squares / degrees_of_freedom;
        let fit = |samples: &Array2<f64>| {
            let mean = samples.mean_axis(Axis(0))?;
            let scatter = Scatter::of((samples - &mean).view(), pooled_variances.view());
            Some(scatter.map(|scatter| scatter.gaussian(mean, scatter.best_shrinkage())))
        };
        classes.par_iter().map(|samples| fit(samples).transpose()).collect()
    }
}

/// A class's scatter matrix W, in the axes in which W is diagonal and the shrinkage target T is
/// the identity. Every blend of the two is diagonal there, so trying one inverts nothing.
struct Scatter {
    /// The diagonal of T, in the samples' own axes.
    target: Array1<f64>,
    /// Takes a centred sample to the new axes.
    rotation: Array2<f64>,
    /// The diagonal of W.
    spread: Array1<f64>,
    /// The square of each sample's every coordinate.
    squares: Array2<f64>,
}

impl Scatter {
    fn of(centred: ArrayView2<'_, f64>, pooled_variances: ArrayView1<'_, f64>) -> Result<Self> {
        // One imagined pixel of the usual spread keeps the variances of the smallest class above 0.
        let target = (centred.pow2().sum_axis(Axis(0)) + pooled_variances) / centred.nrows() as f64;
        let scaled = &centred / &target.sqrt();
        let (spread, axes) = eigen(scaled.t().dot(&scaled).view())?;
        Ok(Self {
            squares: scaled.dot(&axes.t()).pow2(),
            rotation: axes / target.sqrt(),
            spread: spread.mapv(|value| value.max(0.0)),
            target,
        })
    }

    fn count(&self) -> f64 {
        self.squares.nrows() as f64
    }

    /// Tries ten values to a decade, from 1 down to 1e-5.
    fn best_shrinkage(&self) -> f64 {
        if self.count() < 3.0 {
            return 1.0;
        }
        let shrinkages = (0..=50).map(|step| 0.1_f64.powf(f64::from(step) / 10.0));
        let losses = shrinkages.map(|shrinkage| (self.left_out_loss(shrinkage), shrinkage));
        let finite = losses.filter(|(loss, _)| loss.is_finite());
        finite.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(1.0, |(_, shrinkage)| shrinkage)
    }

    /// The mean of -2 log density, less a constant, of each sample under the Gaussian of the rest.
    ///
    /// Leaving a sample out changes W by rank one, so the Sherman-Morrison formula and the matrix
    /// determinant lemma give every sample's term from one matrix.
    fn left_out_loss(&self, shrinkage: f64) -> f64 {
        let count = self.count();
        let weight = (1.0 - shrinkage) / (count - 2.0);
        let variances = &self.spread * weight + shrinkage;
        // A sample lies this much further from the mean of the rest than from the mean of all.
        let stretch = count / (count - 1.0);
        let losses = self.squares.dot(&variances.recip()).mapv(|distance| {
            let determinant_ratio = 1.0 - weight * stretch * distance;
            determinant_ratio.ln() + stretch.powi(2) * distance / determinant_ratio
        });
        self.log_determinant(&variances) + losses.sum() / count
    }

    /// The covariance is (1 - shrinkage) W / (n - 1) + shrinkage T.
    fn gaussian(&self, mean: Array1<f64>, shrinkage: f64) -> Gaussian {
        let weight = (1.0 - shrinkage) / (self.count() - 1.0).max(1.0);
        let variances = &self.spread * weight + shrinkage;
        Gaussian {
            mean,
            whitening: &self.rotation / &variances.sqrt().insert_axis(Axis(1)),
            log_determinant: self.log_determinant(&variances),
        }
    }

    fn log_determinant(&self, variances: &Array1<f64>) -> f64 {
        (variances * &self.target).ln().sum()
    }
}

#[cfg(test)]
mod tests {
    use faer::linalg::solvers::Solve;
    use faer::{Col, Mat};
    use itertools::Itertools;
    use rand::{RngExt, SeedableRng};
    use rand_distr::StandardNormal;
    use rand_pcg::Pcg64Mcg;

    use super::*;

    const DIMENSIONS: usize = 6;

    /// Samples whose coordinates share a part of size `common`.
    fn draw(count: usize, common: f64) -> (Array2<f64>, Scatter) {
        let mut rng = Pcg64Mcg::seed_from_u64(count as u64);
        let mut normal =
            |shape| Array2::<f64>::from_shape_simple_fn(shape, || rng.sample(StandardNormal));
        let samples = normal((count, DIMENSIONS)) + normal((count, 1)) * common;
        let centred = &samples - samples.mean_axis(Axis(0)).unwrap();
        (samples, Scatter::of(centred.view(), Array1::ones(DIMENSIONS).view()).unwrap())
    }

    /// -2 log density of `point`, straight from the definition.
    fn loss(samples: &Array2<f64>, target: &Array1<f64>, shrinkage: f64, point: &[f64]) -> f64 {
        let mean = samples.mean_axis(Axis(0)).unwrap();
        let centred = samples - &mean;
        let sample_covariance = centred.t().dot(&centred) / (samples.nrows() - 1) as f64;
        let blend = sample_covariance * (1.0 - shrinkage) + Array2::from_diag(target) * shrinkage;
        let covariance = Mat::from_fn(DIMENSIONS, DIMENSIONS, |i, j| blend[[i, j]]);
        let offset = Col::from_fn(DIMENSIONS, |i| point[i] - mean[i]);
        covariance.determinant().ln()
            + offset.transpose() * covariance.partial_piv_lu().solve(&offset)
    }

    #[test]
    fn the_closed_form_equals_leaving_each_sample_out() {
        for (count, shrinkage) in [3, 5, 40].into_iter().cartesian_product([0.01, 0.3, 1.0]) {
            let (samples, scatter) = draw(count, 2.0);
            let left_out = (0..count).map(|out| {
                let rest = samples.select(Axis(0), &(0..count).filter(|&i| i != out).collect_vec());
                loss(&rest, &scatter.target, shrinkage, &samples.row(out).to_vec())
            });
            let expected = left_out.sum::<f64>() / count as f64;
            assert!((scatter.left_out_loss(shrinkage) - expected).abs() < 1e-8);
        }
    }

    #[test]
    fn whitening_gives_the_density_of_the_blend() {
        let (samples, scatter) = draw(4, 1.0);
        let gaussian = scatter.gaussian(samples.mean_axis(Axis(0)).unwrap(), 0.2);
        let point = Array1::linspace(-1.0, 2.0, DIMENSIONS);
        let distance = gaussian.whitening.dot(&(&point - &gaussian.mean)).pow2().sum();
        let expected = loss(&samples, &scatter.target, 0.2, &point.to_vec());
        assert!((distance + gaussian.log_determinant - expected).abs() < 1e-9);
    }

    #[test]
    fn shrinks_only_where_there_is_no_correlation_to_lose() {
        assert!(draw(500, 3.0).1.best_shrinkage() < 0.01);
        assert!(draw(30, 0.0).1.best_shrinkage() > 0.5);
    }
}
