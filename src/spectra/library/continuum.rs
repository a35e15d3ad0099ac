//! The continuum of a spectrum: its upper convex hull.

use itertools::Itertools;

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
        order.map(|index| (index, wavelengths_nm[index] as f32, values[index])).multiunzip();
    Hull::default().divide(&at_nm, &mut sorted);
    let mut removed = vec![f32::NAN; values.len()];
    for (index, value) in order.into_iter().zip(sorted) {
        removed[index] = value;
    }
    removed
}

/// Memory for finding one hull after another.
#[derive(Default)]
pub(super) struct Hull {
    corners: Vec<Corner>,
}

#[derive(Clone, Copy)]
struct Corner {
    index: usize,
    nm: f32,
    value: f32,
}

impl Hull {
    /// Divides `values` at rising wavelengths by their hull; NaN where that is not above zero.
    pub fn divide(&mut self, at_nm: &[f32], values: &mut [f32]) {
        self.corners.clear();
        for (index, (&nm, &value)) in at_nm.iter().zip(&*values).enumerate() {
            while let [.., a, b] = self.corners[..]
                && (b.value - a.value) * (nm - a.nm) <= (value - a.value) * (b.nm - a.nm)
            {
                self.corners.pop();
            }
            self.corners.push(Corner { index, nm, value });
        }
        let over = |value: f32, hull: f32| if hull > 0.0 { value / hull } else { f32::NAN };
        for (a, b) in self.corners.iter().tuple_windows() {
            let slope = if b.nm > a.nm { (b.value - a.value) / (b.nm - a.nm) } else { 0.0 };
            for (value, nm) in values[a.index..b.index].iter_mut().zip(&at_nm[a.index..]) {
                *value = over(*value, a.value + slope * (nm - a.nm));
            }
        }
        if let Some(last) = values.last_mut() {
            *last = over(*last, *last);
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
