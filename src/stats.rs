//! Summaries of trials, and the test that compares two sets of them.

use itertools::Itertools;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// The arithmetic mean; NaN for no values.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// What a Tukey box plot draws.
#[derive(Clone, Debug, PartialEq)]
pub struct BoxSummary {
    /// The smallest value within 1.5 box lengths of the box.
    pub lower_whisker: f64,
    /// The 25th percentile.
    pub quartile_1: f64,
    /// The 50th percentile.
    pub median: f64,
    /// The 75th percentile.
    pub quartile_3: f64,
    /// The largest value within 1.5 box lengths of the box.
    pub upper_whisker: f64,
    /// The values beyond the whiskers, in rising order.
    pub outliers: Vec<f64>,
}

impl BoxSummary {
    /// Summarises the finite values, if there are any. Quartiles interpolate as NumPy's do.
    pub fn of(values: &[f64]) -> Option<Self> {
        let sorted = values
            .iter()
            .copied()
            .filter(|v| v.is_finite())
            .sorted_by(f64::total_cmp)
            .collect_vec();
        let last = sorted.len().checked_sub(1)?;
        let [quartile_1, median, quartile_3] = [0.25, 0.5, 0.75].map(|share| {
            let at = share * last as f64;
            let (below, above) = (sorted[at as usize], sorted[at.ceil() as usize]);
            below + at.fract() * (above - below)
        });
        let reach = 1.5 * (quartile_3 - quartile_1);
        let fences = quartile_1 - reach..=quartile_3 + reach;
        let (inside, outliers): (Vec<_>, _) = sorted.into_iter().partition(|v| fences.contains(v));
        Some(Self {
            lower_whisker: inside.first()?.min(quartile_1),
            quartile_1,
            median,
            quartile_3,
            upper_whisker: inside.last()?.max(quartile_3),
            outliers,
        })
    }
}

/// The outcome of a paired t-test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TTest {
    /// The mean of `a - b`.
    pub mean_difference: f64,
    /// Student's statistic; infinite when every pair differs by the same amount.
    pub t: f64,
    /// The two-sided p-value.
    pub p: f64,
}

/// Tests whether `a` and `b` differ on average. Needs the same number of each, and at least two.
/// Identical samples give t = 0 and p = 1.
pub fn paired_t_test(a: &[f64], b: &[f64]) -> Option<TTest> {
    if a.len() != b.len() {
        return None;
    }
    let count = a.len() as f64;
    let student = StudentsT::new(0.0, 1.0, count - 1.0).ok()?;
    let differences = a.iter().zip(b).map(|(a, b)| a - b).collect_vec();
    let mean_difference = mean(&differences);
    let scatter: f64 = differences.iter().map(|d| (d - mean_difference).powi(2)).sum();
    let standard_error = (scatter / (count - 1.0) / count).sqrt();
    let t = if mean_difference == 0.0 { 0.0 } else { mean_difference / standard_error };
    (!t.is_nan()).then(|| TTest { mean_difference, t, p: 2.0 * student.sf(t.abs()) })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The figures are those of `scipy.stats.ttest_rel` in SciPy 1.17.
    #[test]
    fn t_test_matches_scipy() {
        let a = [3.1, 2.4, 5.0, 4.2, 3.3, 2.9, 4.8, 3.7];
        let b = [2.8, 2.6, 4.1, 3.5, 3.4, 2.1, 4.0, 3.6];
        let test = paired_t_test(&a, &b).unwrap();
        assert!((test.t - 2.638_492_720_402).abs() < 1e-9);
        assert!((test.p - 0.033_496_735_879).abs() < 1e-9);
        assert_eq!(paired_t_test(&a, &a).unwrap().p, 1.0);
        assert_eq!(paired_t_test(&[2.0, 3.0], &[1.0, 2.0]).unwrap().p, 0.0);
        assert_eq!(paired_t_test(&[1.0], &[2.0]), None);
    }

    /// The quartiles are those of `numpy.percentile`.
    #[test]
    fn box_summary_matches_numpy() {
        let summary = BoxSummary::of(&[20.0, 1.0, 2.0, 2.5, 3.0, 4.0, 4.5, 5.0]).unwrap();
        assert_eq!([summary.quartile_1, summary.median, summary.quartile_3], [2.375, 3.5, 4.625]);
        assert_eq!([summary.lower_whisker, summary.upper_whisker], [1.0, 5.0]);
        assert_eq!(summary.outliers, [20.0]);
        assert_eq!(BoxSummary::of(&[]), None);
    }
}
