use ndarray::{Array1, Array2, ArrayView2};
use rand::seq::index;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::belief::{Likelihood, normalised};

/// Regions whose unit is known, and the P(reading | unit) that is counted from their readings.
///
/// Counting beats chaining the two tables because the instrument's mistakes depend on the unit as
/// well as on the mineral. A unit keeps its chained row if the scientist has set it, or if too few
/// of its readings were counted.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    regions: Vec<KnownRegion>,
    chained: Array2<f64>,
    /// For each unit whose row is counted, its readings over all its regions.
    pooled: Vec<Option<Array1<f64>>>,
}

/// A region of the reference map, and what the instrument reads in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KnownRegion {
    /// Its unit: a row of the [`Likelihood`].
    pub unit: usize,
    /// How often each reading came up, on pixels that the classifier has not learned from.
    pub counts: Vec<u32>,
}

/// Added to every count (Jeffreys' prior), so that no reading rules a unit out for good.
const SMOOTHING: f64 = 0.5;

impl Reference {
    /// Fewer readings than this make neither a row of the table nor a region worth scoring.
    pub const LEAST_READINGS: usize = 60;
    /// No region weighs more than this many readings, or the largest would speak for its unit.
    pub const MOST_READINGS: usize = 2_000;

    /// `chained` is the likelihood of the mission's own tables. `is_given` tells the units whose
    /// row must stand: those with edited mineral shares, or all under a given confusion table.
    ///
    /// # Panics
    ///
    /// If a region's unit or counts do not fit the rows and columns of `chained`.
    pub fn new(
        regions: Vec<KnownRegion>,
        chained: &Likelihood,
        is_given: impl Fn(usize) -> bool,
    ) -> Self {
        let shape = (chained.units(), chained.readings());
        let mut sums = Array2::<f64>::zeros(shape);
        for region in &regions {
            assert_eq!(region.counts.len(), chained.readings(), "a count for each reading");
            sums.row_mut(region.unit).scaled_add(1.0, &region.weights());
        }
        let pooled = (sums.outer_iter().enumerate()).map(|(unit, sum)| {
            Some(sum.to_owned()).filter(|sum| !is_given(unit) && is_enough(sum))
        });
        Self {
            regions,
            chained: Array2::from_shape_fn(shape, |(unit, z)| chained.of_unit(unit)[z]),
            pooled: pooled.collect(),
        }
    }

    /// The likelihood to use, counted on all regions.
    pub fn likelihood(&self, dependence: f64) -> Likelihood {
        self.likelihood_of(&self.pooled, dependence)
    }

    /// Whether a unit's row is counted rather than chained.
    pub fn is_counted(&self, unit: usize) -> bool {
        self.pooled[unit].is_some()
    }

    /// The regions that have enough readings to be scored.
    pub fn scored_regions(&self) -> impl Iterator<Item = &KnownRegion> {
        self.regions.iter().filter(|region| region.total() >= Self::LEAST_READINGS)
    }

    /// Whether one of the regions can be scored by a table that was not counted on it: its unit's
    /// row is given, or has enough readings from other regions.
    pub fn can_leave_out(&self, region: &KnownRegion) -> bool {
        !self.is_counted(region.unit) || self.others(region).is_some()
    }

    /// The likelihood to score one of the regions by: counted without it, where that
    /// [can be done](Self::can_leave_out).
    pub fn likelihood_without(&self, region: &KnownRegion, dependence: f64) -> Likelihood {
        let mut pooled = self.pooled.clone();
        if let Some(others) = self.others(region) {
            pooled[region.unit] = Some(others);
        }
        self.likelihood_of(&pooled, dependence)
    }

    fn others(&self, region: &KnownRegion) -> Option<Array1<f64>> {
        Some(self.pooled[region.unit].as_ref()? - region.weights()).filter(is_enough)
    }

    fn likelihood_of(&self, pooled: &[Option<Array1<f64>>], dependence: f64) -> Likelihood {
        let mut table = self.chained.clone();
        for (mut row, counts) in table.outer_iter_mut().zip(pooled) {
            if let Some(counts) = counts {
                row.assign(&Array1::from(normalised(counts + SMOOTHING)));
            }
        }
        unchained(table.view(), dependence)
    }
}

impl KnownRegion {
    /// The number of its readings.
    pub fn total(&self) -> usize {
        self.counts.iter().map(|&count| count as usize).sum()
    }

    /// Endless random visits to it, each of `length` readings (or all it has) with no pixel twice.
    pub fn visits(&self, length: usize, seed: u64) -> impl Iterator<Item = Vec<usize>> {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        std::iter::repeat_with(move || self.visit(length, &mut rng))
    }

    fn visit(&self, length: usize, rng: &mut impl Rng) -> Vec<usize> {
        let mut total = 0;
        let running_total = |&count: &u32| {
            total += count as usize;
            total
        };
        let ends: Vec<usize> = self.counts.iter().map(running_total).collect();
        let pixels = index::sample(rng, total, length.min(total));
        pixels.iter().map(|pixel| ends.partition_point(|&end| end <= pixel)).collect()
    }

    fn weights(&self) -> Array1<f64> {
        let scale = (Reference::MOST_READINGS as f64 / self.total() as f64).min(1.0);
        self.counts.iter().map(|&count| f64::from(count) * scale).collect()
    }
}

/// The likelihood of a table that already is P(reading | unit).
pub(super) fn unchained(table: ArrayView2<'_, f64>, dependence: f64) -> Likelihood {
    Likelihood::new(table, Array2::eye(table.ncols()).view(), dependence)
}

fn is_enough(counts: &Array1<f64>) -> bool {
    counts.sum().round() >= Reference::LEAST_READINGS as f64
}
