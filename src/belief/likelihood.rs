use ndarray::{Array2, ArrayView1, ArrayView2};

/// Stands in for the logarithm of 0. It rules a unit out as surely, yet when readings contradict
/// every unit the least contradicted remain, in place of 0 / 0.
const LOG_OF_IMPOSSIBLE: f64 = -1e7;

/// How readings come about: P(reading | unit), and how alike one region's readings are.
#[derive(Clone, Debug, PartialEq)]
pub struct Likelihood {
    reading_given_unit: Array2<f64>,
    dependence: f64,
}

impl Likelihood {
    /// The dependence that brings confidence in line with accuracy on real Cuprite.
    pub const DEFAULT_DEPENDENCE: f64 = 0.2;

    /// Chains P(mineral | unit) with P(reading | mineral).
    ///
    /// `dependence` is the correlation between two readings of a region: from 0, the independent
    /// readings of Candela et al., to 1, where all readings repeat the first.
    pub fn new(
        unit_minerals: ArrayView2<'_, f64>,
        confusion: ArrayView2<'_, f64>,
        dependence: f64,
    ) -> Self {
        Self { reading_given_unit: unit_minerals.dot(&confusion), dependence }
    }

    /// The same, with at least the default dependence. No real ground gives independent readings,
    /// so none should be called strange for failing to.
    pub fn with_real_dependence(&self) -> Self {
        Self { dependence: self.dependence.max(Self::DEFAULT_DEPENDENCE), ..self.clone() }
    }

    /// The number of units.
    pub fn units(&self) -> usize {
        self.reading_given_unit.nrows()
    }

    /// The number of different readings.
    pub fn readings(&self) -> usize {
        self.reading_given_unit.ncols()
    }

    /// The probability of each reading as the first in a region of this unit.
    pub fn of_unit(&self, unit: usize) -> ArrayView1<'_, f64> {
        self.reading_given_unit.row(unit)
    }

    /// The chance that a region's next reading only repeats one of the `earlier` ones, picked at
    /// random, and is no fresh draw from its unit. This is a Pólya urn.
    pub fn chance_of_repeat(&self, earlier: usize) -> f64 {
        match earlier {
            0 => 0.0,
            _ => self.dependence * earlier as f64 * self.weight_of_each(earlier),
        }
    }

    /// What each of `count` correlated readings is worth, in independent readings.
    pub(super) fn weight_of_each(&self, count: usize) -> f64 {
        1.0 / (1.0 + self.dependence * (count as f64 - 1.0))
    }

    pub(super) fn log(&self, unit: usize, reading: usize) -> f64 {
        self.reading_given_unit[[unit, reading]].ln().max(LOG_OF_IMPOSSIBLE)
    }
}
