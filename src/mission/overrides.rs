use std::collections::BTreeMap;

use super::edit::distribution;
use super::hypotheses::check_confusion;
use super::{Confusion, Hypotheses};
use crate::Result;
use crate::belief::normalised;
use crate::table::Table;

/// The tables of one region, as far as they are not the mission's.
///
/// They go by name, so they outlast changes to the lists of units and minerals.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    /// For some units, the share of each mineral.
    pub shares: BTreeMap<String, BTreeMap<String, f64>>,
    /// P(reading | mineral).
    pub confusion: Option<Table>,
}

impl Overrides {
    pub(super) fn check(&self) -> Result<()> {
        for shares in self.shares.values() {
            distribution(
                "a unit's mineral shares",
                shares.values().copied().collect(),
                shares.len(),
            )?;
        }
        self.confusion.iter().try_for_each(check_confusion)
    }
}

impl Hypotheses {
    /// The hypotheses as they stand in a region.
    pub fn overridden(&self, overrides: &Overrides) -> Self {
        let mut own = self.clone();
        for unit in own.units.iter_mut().filter(|_| !self.minerals.is_empty()) {
            if let Some(shares) = overrides.shares.get(&unit.name) {
                let share = |name: &String| shares.get(name).copied().unwrap_or(0.0);
                unit.minerals =
                    Some(normalised(self.minerals.iter().map(|mineral| share(&mineral.name))));
            }
        }
        own.confusion = overrides.confusion.clone().map_or(own.confusion, Confusion::Given);
        own
    }
}
