use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ndarray::{Array2, Array3, Axis};
use rayon::prelude::*;

use super::field::{Cell, Field, neighbours, tabulate};

/// Where water runs. Each cell shares its water among all lower neighbours, so that streams gather
/// in valleys and spread on fans.
pub(super) struct Drainage {
    /// Every cell comes after those that it drains to.
    upstream_order: Vec<Cell>,
    /// The share that goes to each of the [`neighbours`].
    shares: Array2<[f32; 8]>,
}

impl Drainage {
    /// Drains `heights_m`, which must not be negative, to the cells at 0. Most of a cell's
    /// water takes the steepest way.
    pub fn new(heights_m: &Field) -> Self {
        let (levels_m, upstream_order) = flood(heights_m);
        let shares = tabulate(heights_m.dim(), |cell| {
            let weights = neighbours(cell).map(|(beside, length)| {
                let beside = levels_m.get(beside);
                beside.map_or(0.0, |level| ((levels_m[cell] - level) / length).max(0.0).powi(3))
            });
            let total = weights.iter().sum::<f32>().max(f32::MIN_POSITIVE);
            weights.map(|weight| weight / total)
        });
        Self { upstream_order, shares }
    }

    /// Every cell, after those that it drains to.
    pub fn upstream(&self) -> impl Iterator<Item = Cell> {
        self.upstream_order.iter().copied()
    }

    /// The cells that take this one's water, each with its share and its distance in pixels.
    pub fn receivers(&self, cell: Cell) -> impl Iterator<Item = (Cell, f32, f32)> {
        let ways =
            neighbours(cell).into_iter().zip(self.shares[cell]).filter(|(_, share)| *share > 0.0);
        ways.map(|((receiver, length), share)| (receiver, share, length))
    }

    /// For each cell, the sum of what is put in there and upstream.
    pub fn accumulate(&self, mut load: Field) -> Field {
        for &cell in self.upstream_order.iter().rev() {
            for (receiver, share, _) in self.receivers(cell) {
                load[receiver] += share * load[cell];
            }
        }
        load
    }

    /// The number of pixels that drain through each cell.
    pub fn catchments(&self) -> Field {
        self.accumulate(Field::ones(self.shares.dim()))
    }

    /// For each layer and cell, the mean over its catchment, weighted by the positive `supply`.
    pub fn upstream_means(&self, mut layers: Array3<f32>, supply: &Field) -> Array3<f32> {
        let total = self.accumulate(supply.clone());
        layers.axis_iter_mut(Axis(0)).into_par_iter().for_each(|mut layer| {
            let mean = self.accumulate(&layer * supply) / &total;
            layer.assign(&mean);
        });
        layers
    }
}

/// Fills every hollow until it spills (a priority flood), and lists the cells from low to high.
fn flood(heights_m: &Field) -> (Field, Vec<Cell>) {
    // An even fall across a filled hollow would lead streams along the grid's axes. The fraction
    // of a height serves as a random number, to make them wander.
    let least_fall_m = |cell: Cell| 0.002 + 0.1 * heights_m[cell].fract().powi(3);
    // Floats that are not negative sort as their bits do, and one integer compares fastest.
    let entry = |level_m: f32, (row, col): Cell| {
        Reverse(u64::from(level_m.to_bits()) << 32 | (row as u64) << 16 | col as u64)
    };
    let mut levels_m = heights_m.mapv(|height| if height == 0.0 { 0.0 } else { f32::NAN });
    let outlets = levels_m.indexed_iter().filter(|(_, level)| **level == 0.0);
    let mut shore: BinaryHeap<_> = outlets.map(|(cell, _)| entry(0.0, cell)).collect();
    let mut order = Vec::with_capacity(heights_m.len());
    while let Some(Reverse(bits)) = shore.pop() {
        let cell = (usize::from((bits >> 16) as u16), usize::from(bits as u16));
        order.push(cell);
        for (beside, length) in neighbours(cell) {
            if levels_m.get(beside).is_some_and(|level| level.is_nan()) {
                let spill_m = levels_m[cell] + least_fall_m(beside) * length;
                levels_m[beside] = heights_m[beside].max(spill_m);
                shore.push(entry(levels_m[beside], beside));
            }
        }
    }
    (levels_m, order)
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn all_water_reaches_the_outlet_even_from_a_hollow() {
        let heights_m = array![[9.0, 9.0, 9.0, 9.0], [9.0, 1.0, 5.0, 0.0], [9.0, 9.0, 9.0, 9.0]];
        let catchments = Drainage::new(&heights_m).catchments();
        assert!((catchments[(1, 3)] - 12.0).abs() < 1e-4);
    }
}
