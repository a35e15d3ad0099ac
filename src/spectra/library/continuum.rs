//! The continuum of a spectrum: its upper convex hull.

use itertools::{Itertools, izip};

/// Divides a spectrum by its continuum, which leaves 1 outside absorptions and less within them.
///
/// The wavelengths may come in any order. Points with a NaN take no part, and stay NaN.
///
/// ```
/// use outcrop::spectra::library::remove_continuum;
/// assert_eq!(remove_continuum(&[2100.0, 2200.0, 2300.0], &[1.0, 1.0, 3.0]), [1.0, 0.5, 1.0]);
/// ```
pub fn remove_continuum(wavelengths_nm: &[f64], values: &[f32]) -> Vec<f32> {
    let points = wavelengths_nm.iter().zip(values);
    let known = points.positions(|(nm, value)| nm.is_finite() && value.is_finite());
    let order = known.sorted_by(|&a, &b| wavelengths_nm[a].total_cmp(&wavelengths_nm[b]));
    let (order, at_nm, mut sorted): (Vec<_>, Vec<_>, Vec<_>) =
        order.map(|index| (index, wavelengths_nm[index] as f32, [values[index]])).multiunzip();
    divide_by_hull(&at_nm, &mut sorted);
    let mut removed = vec![f32::NAN; values.len()];
    for (index, [value]) in order.into_iter().zip(sorted) {
        removed[index] = value;
    }
    removed
}

/// Divides `N` spectra at rising wavelengths by their hulls; NaN where a hull is not above zero.
///
/// From each point the hull heads for the later one that it sees highest. That takes quadratic
/// time, but has no branch to mispredict, so that many spectra go side by side in SIMD lanes.
#[inline(always)]
pub(super) fn divide_by_hull<const N: usize>(at_nm: &[f32], values: &mut [[f32; N]]) {
    // Two spectrometers may share a wavelength.
    const LEAST_STEP_NM: f32 = 1e-3;
    let Some(mut hull) = values.first().copied() else { return };
    let mut inverse_steps = vec![0.0; at_nm.len()];
    for (index, nm) in at_nm.iter().enumerate() {
        let step_to = |later_nm: &f32| (later_nm - nm).max(LEAST_STEP_NM);
        for (inverse, later_nm) in izip!(&mut inverse_steps, &at_nm[index + 1..]) {
            *inverse = step_to(later_nm).recip();
        }
        let mut steepest = [f32::NEG_INFINITY; N];
        for (per_nm, later) in izip!(&inverse_steps, &values[index + 1..]) {
            // Updated in place, it would be kept in memory and written through masks.
            let mut slopes = [0.0; N];
            for lane in 0..N {
                let slope = (later[lane] - hull[lane]) * per_nm;
                slopes[lane] = if steepest[lane] > slope { steepest[lane] } else { slope };
            }
            steepest = slopes;
        }
        let step_nm = at_nm.get(index + 1).map_or(0.0, step_to);
        for (value, hull, slope) in izip!(&mut values[index], &mut hull, steepest) {
            *value /= if *hull > 0.0 { *hull } else { f32::NAN };
            *hull += slope * step_nm;
        }
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::*;

    #[test]
    fn the_continuum_is_the_highest_chord() {
        let mut rng = Pcg64Mcg::seed_from_u64(1);
        for count in 1..40 {
            let nm = (0..count).map(|_| rng.random_range(400.0..2500.0)).collect_vec();
            let mut values = (0..count).map(|_| rng.random_range(0.1..1.0)).collect_vec();
            values[count / 2] = f32::NAN;
            for (at, found) in remove_continuum(&nm, &values).into_iter().enumerate() {
                let chords = iproduct!(0..count, 0..count)
                    .filter(|&(a, b)| nm[a] < nm[at] && nm[at] < nm[b])
                    .map(|(a, b)| {
                        let share = (nm[at] - nm[a]) / (nm[b] - nm[a]);
                        values[a] + (values[b] - values[a]) * share as f32
                    });
                let expected = values[at] / chords.fold(values[at], f32::max);
                assert!((found - expected).abs() < 1e-3 || (found.is_nan() && expected.is_nan()));
            }
        }
    }
}
