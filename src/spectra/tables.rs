//! Tables of conditional probabilities from counted pixels.

use ndarray::{Array2, ArrayView2, Axis};

use super::Split;
use crate::raster::{Label, Labels};

/// P(mineral | unit), a row for each of `unit_numbers` and a column for each of `mineral_numbers`,
/// counted on the split's [survey](Split::survey). It has no zeros, and a unit that the survey
/// missed has a uniform row.
pub fn unit_minerals(
    units: &Labels,
    unit_numbers: &[Label],
    minerals: &Labels,
    mineral_numbers: &[Label],
    split: &Split,
) -> Array2<f64> {
    let index = |numbers: &[Label], label| numbers.iter().position(|&number| number == label);
    let mut counts = Array2::zeros((unit_numbers.len(), mineral_numbers.len()));
    for &pixel in split.survey() {
        let unit = index(unit_numbers, units.get(pixel));
        if let Some(cell) = unit.zip(index(mineral_numbers, minerals.get(pixel))) {
            counts[cell] += 1;
        }
    }
    smoothed_rows(counts.view())
}

/// Each row as a distribution, with half a pixel added to every count (Jeffreys' prior): a zero
/// would let one reading rule out the true unit for good.
pub(super) fn smoothed_rows(counts: ArrayView2<'_, u32>) -> Array2<f64> {
    let weights = counts.mapv(|count| f64::from(count) + 0.5);
    &weights / &weights.sum_axis(Axis(1)).insert_axis(Axis(1))
}
