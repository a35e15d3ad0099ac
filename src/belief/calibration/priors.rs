use ndarray::ArrayView2;

use crate::belief::normalised;

/// What a region's pixels are worth together, in independent readings, however many they are. The
/// rover will read the same ground, and at the default dependence can itself reach only five.
const WORTH_IN_READINGS: f64 = 2.0;
/// The share of the prior that is spread evenly, so that the rover can overturn it.
const DOUBT: f64 = 0.2;
/// The share of an orbital map's pixels that may show any mineral, whatever their unit.
const STRAY_PIXELS: f64 = 0.02;

/// A cautious prior for a region, from the `pixels` of each mineral that an orbital map shows in
/// it. `unit_minerals` is P(mineral | unit), with a column for each count.
///
/// Only the minerals' shares count, and no unit is ruled out. Without pixels it is uniform.
pub fn suggested_prior(pixels: &[u64], unit_minerals: ArrayView2<'_, f64>) -> Vec<f64> {
    let total = pixels.iter().sum::<u64>() as f64;
    let weight = (WORTH_IN_READINGS / total).min(1.0);
    let stray = STRAY_PIXELS / pixels.len() as f64;
    let fits = unit_minerals.outer_iter().map(|shares| {
        let log = |(&count, share)| count as f64 * f64::ln((1.0 - STRAY_PIXELS) * share + stray);
        (weight * pixels.iter().zip(shares).map(log).sum::<f64>()).exp()
    });
    let floor = DOUBT / unit_minerals.nrows() as f64;
    normalised(fits).iter().map(|p| (1.0 - DOUBT) * p + floor).collect()
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn more_pixels_of_the_same_do_not_sharpen_a_prior() {
        let table = array![[0.7, 0.3], [0.3, 0.7]];
        let [few, many] = [[8, 2], [8 << 20, 2 << 20]].map(|n| suggested_prior(&n, table.view()));
        assert!((few[0] - many[0]).abs() < 1e-12);
        assert!((0.6..0.7).contains(&few[0]), "{few:?}");
        assert_eq!(suggested_prior(&[0, 0], table.view()), [0.5, 0.5]);
    }

    #[test]
    fn no_unit_is_ruled_out() {
        let prior = suggested_prior(&[1_000, 0], array![[1.0, 0.0], [0.0, 1.0]].view());
        assert!((prior[1] - 0.1).abs() < 1e-3 && (prior[0] + prior[1] - 1.0).abs() < 1e-12);
    }
}
