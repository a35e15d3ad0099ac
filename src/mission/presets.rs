use std::str::FromStr;

use itertools::Itertools;
use ndarray::Array2;

use super::{Edit, HypothesisEdit};
use crate::belief::normalised;
use crate::table::Table;

/// A unit–mineral table to start from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preset {
    /// What the command line calls it.
    pub name: &'static str,
    /// What the window calls it.
    pub title: &'static str,
    csv: &'static str,
}

impl Preset {
    /// Every preset.
    pub const ALL: [Self; 2] = [
        Self {
            name: "hydrothermal",
            title: "Hydrothermal alteration",
            csv: include_str!("../../assets/presets/hydrothermal.csv"),
        },
        Self {
            name: "mars-aqueous",
            title: "Mars aqueous settings",
            csv: include_str!("../../assets/presets/mars-aqueous.csv"),
        },
    ];

    /// Makes its rows the mission's units, which can then be edited like any others.
    pub fn edit(self) -> Edit {
        HypothesisEdit::UnitMinerals(self.table().expect("a test reads every preset")).into()
    }

    fn table(self) -> Option<Table> {
        let mut reader = csv::Reader::from_reader(self.csv.as_bytes());
        let columns = reader.headers().ok()?.iter().skip(1).map(str::to_owned).collect_vec();
        let records: Vec<(String, Vec<f64>)> = reader.deserialize().try_collect().ok()?;
        let (rows, shares): (Vec<_>, Vec<_>) =
            records.into_iter().map(|(unit, shares)| (unit, normalised(shares))).unzip();
        let values = Array2::from_shape_vec((rows.len(), columns.len()), shares.concat()).ok()?;
        Some(Table { rows, columns, values })
    }
}

impl FromStr for Preset {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let names =
            || format!("the presets are {}", Self::ALL.iter().map(|preset| preset.name).join(", "));
        Self::ALL.into_iter().find(|preset| preset.name == name).ok_or_else(names)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_preset_rules_a_mineral_out() {
        for preset in Preset::ALL {
            assert!(preset.table().unwrap().values.iter().all(|&share| share > 0.0));
        }
    }
}
