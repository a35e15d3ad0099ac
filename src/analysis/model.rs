use std::collections::BTreeMap;

use ndarray::{Array2, ArrayView1};

use crate::belief::{Likelihood, normalised};
use crate::mission::{Confusion, Hypotheses, Unit};
use crate::raster::Label;
use crate::table::{Table, position};
use crate::{Error, Result};

/// A mission's tables in full: what the scientist gave, and for the rest what was learned.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// P(mineral | unit).
    pub unit_minerals: Table,
    /// P(reading | mineral), a row for each of the mission's minerals.
    pub confusion: Table,
    /// P(reading | unit).
    pub likelihood: Likelihood,
}

/// What the reference maps have taught, as far as the mission needs it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Learned {
    /// The classes of the mineral map.
    pub minerals: Vec<String>,
    /// The share of each of them in each class of the unit map.
    pub shares: BTreeMap<Label, Vec<f64>>,
    /// P(reading | mineral) among them.
    pub confusion: Option<Array2<f64>>,
}

impl Model {
    /// Fails with what is still missing.
    pub fn new(hypotheses: &Hypotheses, learned: &Learned) -> Result<Self> {
        if hypotheses.units.is_empty() {
            return Err(Error::invalid(
                "there are no units: give a unit map or a unit–mineral table",
            ));
        }
        if hypotheses.minerals.is_empty() {
            return Err(Error::invalid(
                "there are no minerals: give a mineral map or a unit–mineral table",
            ));
        }
        let unit_minerals = learned.unit_minerals(hypotheses);
        let known = known_confusion(hypotheses, learned)?;

        let readings = known.columns.len();
        let mut values =
            Array2::from_elem((hypotheses.minerals.len(), readings), 1.0 / readings as f64);
        for (index, name) in unit_minerals.columns.iter().enumerate() {
            let is_held = unit_minerals.values.column(index).iter().any(|&share| share > 0.0);
            match position(&known.rows, name) {
                Some(row) => values.row_mut(index).assign(&known.values.row(row)),
                None if is_held => return Err(unreadable(name, &hypotheses.confusion)),
                None => {}
            }
        }
        Ok(Self {
            likelihood: Likelihood::new(
                unit_minerals.values.view(),
                values.view(),
                hypotheses.dependence,
            ),
            confusion: Table {
                rows: unit_minerals.columns.clone(),
                columns: known.columns,
                values,
            },
            unit_minerals,
        })
    }

    /// The names of the readings, in the order of the likelihood's columns.
    pub fn readings(&self) -> &[String] {
        &self.confusion.columns
    }

    /// The column of a reading.
    pub fn reading(&self, name: &str) -> Result<usize> {
        position(self.readings(), name).ok_or_else(|| {
            let known = self.readings().join(", ");
            Error::invalid(format!("\"{name}\" is not one of the instrument's readings ({known})"))
        })
    }
}

impl Learned {
    /// P(mineral | unit) for the mission's units and minerals. A unit that is neither given nor
    /// mapped holds all minerals equally.
    pub fn unit_minerals(&self, hypotheses: &Hypotheses) -> Table {
        let columns = hypotheses.mineral_names();
        let classes: Vec<_> = columns.iter().map(|name| position(&self.minerals, name)).collect();
        let learned = |unit: &Unit| {
            let shares = unit.class.and_then(|class| self.shares.get(&class));
            let share = |class: &Option<usize>| Some(shares?[(*class)?]);
            normalised(classes.iter().map(|class| share(class).unwrap_or(0.0)))
        };
        let mut values = Array2::zeros((hypotheses.units.len(), columns.len()));
        for (mut row, unit) in values.outer_iter_mut().zip(&hypotheses.units) {
            row.assign(&ArrayView1::from(&unit.minerals.clone().unwrap_or_else(|| learned(unit))));
        }
        Table { rows: hypotheses.unit_names(), columns, values }
    }
}

fn known_confusion(hypotheses: &Hypotheses, learned: &Learned) -> Result<Table> {
    let square = |names: Vec<String>, values| Table { rows: names.clone(), columns: names, values };
    match (&hypotheses.confusion, &learned.confusion) {
        (Confusion::Given(table), _) => Ok(table.clone()),
        (Confusion::Learned, Some(values)) => Ok(square(learned.minerals.clone(), values.clone())),
        (Confusion::Learned, None) => Err(Error::invalid(
            "the instrument's accuracy is unknown: give a confusion table, or a scene and a mineral \
             map to learn one from",
        )),
        (&Confusion::Assumed(accuracy), _) => {
            let count = hypotheses.minerals.len();
            let right = if count == 1 { 1.0 } else { accuracy };
            let chance = |(mineral, reading)| {
                if mineral == reading { right } else { (1.0 - right) / (count - 1) as f64 }
            };
            Ok(square(hypotheses.mineral_names(), Array2::from_shape_fn((count, count), chance)))
        }
    }
}

fn unreadable(mineral: &str, confusion: &Confusion) -> Error {
    Error::invalid(match confusion {
        Confusion::Learned => {
            format!(
                "mineral \"{mineral}\" is not in the mineral map, so it needs a confusion table"
            )
        }
        _ => format!("the confusion table has no row for mineral \"{mineral}\""),
    })
}
