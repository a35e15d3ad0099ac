use super::Beliefs;
use crate::Result;
use crate::mission::Mission;
use crate::table::{Cell, Table, csv_text};

/// A table that can be written as CSV. All but the last read back as they were.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableKind {
    /// P(mineral | unit).
    UnitMinerals,
    /// P(reading | mineral).
    Confusion,
    /// Each region's prior.
    Priors,
    /// Each region's posterior.
    Posteriors,
}

impl TableKind {
    /// Every kind.
    pub const ALL: [Self; 4] =
        [Self::UnitMinerals, Self::Confusion, Self::Priors, Self::Posteriors];

    /// Its name in file names.
    pub fn name(self) -> &'static str {
        ["unit-minerals", "confusion", "priors", "posteriors"][self as usize]
    }

    /// Its name in the window.
    pub fn title(self) -> &'static str {
        ["Unit–mineral table", "Confusion table", "Priors", "Posteriors"][self as usize]
    }

    /// The table as it is in use, whether given or learned.
    pub fn csv(self, mission: &Mission, beliefs: &Beliefs) -> Result<String> {
        let of_table = |corner, table: &Table| {
            let rows = table
                .rows
                .iter()
                .zip(table.values.rows())
                .map(|(name, row)| (name.into(), row.to_vec()));
            text(corner, &table.columns, rows)
        };
        let regions = beliefs.regions.iter().map(|(&id, verdict)| {
            let shares =
                if self == Self::Priors { verdict.belief.prior() } else { &verdict.posterior };
            (u32::from(id).into(), shares.to_vec())
        });
        Ok(match self {
            Self::UnitMinerals => of_table("unit", &beliefs.model.clone()?.unit_minerals),
            Self::Confusion => of_table("mineral", &beliefs.model.clone()?.confusion),
            Self::Priors | Self::Posteriors => {
                text("region", &mission.hypotheses.unit_names(), regions)
            }
        })
    }
}

fn text(corner: &str, columns: &[String], rows: impl Iterator<Item = (Cell, Vec<f64>)>) -> String {
    let header = [Cell::from(corner)].into_iter().chain(columns.iter().map(Cell::from)).collect();
    let rows = rows.map(|(name, values)| {
        [name].into_iter().chain(values.into_iter().map(Cell::from)).collect()
    });
    csv_text([header].into_iter().chain(rows))
}
