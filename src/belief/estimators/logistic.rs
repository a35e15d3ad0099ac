use faer::linalg::solvers::Solve;
use faer::{Col, Mat};

/// A generalised logistic (Richards) curve of gain against the number of readings, which starts
/// at 0 and rises to a ceiling.
///
/// It is `(1 + ν q exp(−b n))^(−1/ν)`, moved and scaled to meet both ends. Independent readings
/// have the entropy as their ceiling; dependent ones stop short of it, and the curve overshoots.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Logistic {
    ceiling_bits: f64,
    /// ln b, ln q and ν.
    shape: [f64; 3],
}

/// The loss has long curved valleys, so the fit starts from several shapes. None has ν = 0.
const STARTS: [[f64; 3]; 4] =
    [[-1.0, 0.0, 0.5], [-2.0, -0.5, -1.0], [-1.0, 1.5, 1.0], [-3.0, 0.5, -0.5]];
const STEPS: usize = 200;
const NUDGE: f64 = 1e-6;

impl Logistic {
    /// The least-squares fit to `gains_bits`, the gains of 1, 2, 3… readings.
    pub fn fit(gains_bits: &[f64], ceiling_bits: f64) -> Self {
        let fits = STARTS.map(|shape| Self { ceiling_bits, shape }.refined(gains_bits));
        let better = |a: Self, b: Self| if b.loss(gains_bits) < a.loss(gains_bits) { b } else { a };
        fits.into_iter().fold(fits[0], better)
    }

    /// The gain of a number of readings.
    pub fn gain_bits(&self, readings: usize) -> f64 {
        let [ln_rate, ln_lag, bend] = self.shape;
        let rise = |n: f64| (-(bend * (ln_lag - ln_rate.exp() * n).exp()).ln_1p() / bend).exp();
        self.ceiling_bits * (rise(readings as f64) - rise(0.0)) / (1.0 - rise(0.0))
    }

    /// Levenberg–Marquardt. A step to where the curve is undefined has a loss of NaN, and fails.
    fn refined(mut self, gains: &[f64]) -> Self {
        let mut damping = 1e-2;
        for _ in 0..STEPS {
            let slopes = Mat::from_fn(gains.len(), 3, |point, parameter| {
                let nudged = self.moved(|other| if other == parameter { NUDGE } else { 0.0 });
                (nudged.gain_bits(point + 1) - self.gain_bits(point + 1)) / NUDGE
            });
            let normal = slopes.transpose() * &slopes + damping * Mat::<f64>::identity(3, 3);
            let step = normal.partial_piv_lu().solve(slopes.transpose() * self.residuals(gains));
            let next = self.moved(|parameter| step[parameter]);
            if next.loss(gains) < self.loss(gains) {
                (self, damping) = (next, damping / 3.0);
            } else {
                damping *= 4.0;
            }
        }
        self
    }

    fn moved(self, by: impl Fn(usize) -> f64) -> Self {
        Self { shape: std::array::from_fn(|i| self.shape[i] + by(i)), ..self }
    }

    fn residuals(&self, gains: &[f64]) -> Col<f64> {
        Col::from_fn(gains.len(), |point| gains[point] - self.gain_bits(point + 1))
    }

    fn loss(&self, gains: &[f64]) -> f64 {
        self.residuals(gains).squared_norm_l2()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn six_points_of_a_richards_curve_give_the_rest() {
        let rise = |n: usize| (1.0 + 2.0 * (-0.3 * n as f64).exp()).powf(-1.0 / 0.7);
        let truth = |n| 3.0 * (rise(n) - rise(0)) / (1.0 - rise(0));
        let curve = Logistic::fit(&[1, 2, 3, 4, 5, 6].map(truth), 3.0);
        (0..40).for_each(|n| assert!((curve.gain_bits(n) - truth(n)).abs() < 1e-3, "{n}"));
    }

    #[test]
    fn nothing_to_gain_fits_a_flat_curve() {
        assert_eq!(Logistic::fit(&[0.0; 6], 0.0).gain_bits(9), 0.0);
        assert!(Logistic::fit(&[0.0; 6], 1.0).gain_bits(9).abs() < 1e-3);
    }
}
