use std::collections::BTreeMap;

use ndarray::{Array2, Axis};

use crate::belief::Likelihood;
use crate::belief::calibration::Reference;
use crate::mission::{Confusion, Dependence, Hypotheses, Learned, Overrides};
use crate::raster::Label;
use crate::table::{Table, position};
use crate::{Error, Result, Shared};

/// A mission's tables in full: what the scientist gave, and for the rest what was learned.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// P(mineral | unit).
    pub unit_minerals: Table,
    /// P(reading | mineral), a row for each of the mission's minerals.
    pub confusion: Table,
    /// The regions that it can be checked against.
    pub reference: Reference,
    /// The correlation between two readings of a region.
    pub dependence: f64,
    /// P(reading | unit), outside the regions that have their own.
    pub likelihood: Likelihood,
    /// P(reading | unit) in the regions that override the tables.
    pub regional: BTreeMap<Label, Likelihood>,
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
        let confusion = full_confusion(hypotheses, learned, &unit_minerals)?;
        let dependence = match hypotheses.dependence {
            Dependence::Learned => learned.dependence.unwrap_or(Likelihood::DEFAULT_DEPENDENCE),
            Dependence::Given(dependence) => dependence,
            Dependence::Independent => 0.0,
        };
        let chained =
            Likelihood::new(unit_minerals.values.view(), confusion.values.view(), dependence);
        let reference = learned.reference(
            hypotheses,
            &chained,
            hypotheses.dependence != Dependence::Independent,
        );
        let likelihood = reference.likelihood(dependence);
        Ok(Self {
            unit_minerals,
            confusion,
            reference,
            dependence,
            likelihood,
            regional: BTreeMap::new(),
        })
    }

    /// The same, with the regions that have tables of their own.
    pub fn with_overrides(
        hypotheses: &Hypotheses,
        learned: &Learned,
        overrides: &[(Label, Shared<Overrides>)],
    ) -> Result<Self> {
        let mut model = Self::new(hypotheses, learned)?;
        for (id, overrides) in overrides {
            let own = model
                .in_same_order(overrides)
                .and_then(|overrides| Self::new(&hypotheses.overridden(&overrides), learned));
            let own =
                own.map_err(|cause| Error::invalid(format!("the tables of region {id}: {cause}")))?;
            model.regional.insert(*id, own.likelihood);
        }
        Ok(model)
    }

    /// P(reading | unit) in a region.
    pub fn likelihood_in(&self, region: Label) -> &Likelihood {
        self.regional.get(&region).unwrap_or(&self.likelihood)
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

    /// A reading has one column in every region.
    fn in_same_order(&self, overrides: &Overrides) -> Result<Overrides> {
        let Some(own) = &overrides.confusion else { return Ok(overrides.clone()) };
        let mut values = Array2::zeros((own.rows.len(), self.readings().len()));
        for (name, column) in own.columns.iter().zip(own.values.axis_iter(Axis(1))) {
            values.column_mut(self.reading(name)?).assign(&column);
        }
        let confusion = Table { rows: own.rows.clone(), columns: self.readings().to_vec(), values };
        Ok(Overrides { confusion: Some(confusion), ..overrides.clone() })
    }
}

/// A row for each of the mission's minerals. One that no unit holds needs none of its own.
fn full_confusion(
    hypotheses: &Hypotheses,
    learned: &Learned,
    unit_minerals: &Table,
) -> Result<Table> {
    let known = known_confusion(hypotheses, learned)?;
    let is_learned = hypotheses.confusion == Confusion::Learned;
    let readings = known.columns.len();
    let mut values =
        Array2::from_elem((hypotheses.minerals.len(), readings), 1.0 / readings as f64);
    for (index, name) in unit_minerals.columns.iter().enumerate() {
        let unknown =
            learned.confusion_of_unknown.as_ref().filter(|_| is_learned).map(|row| row.view());
        match position(&known.rows, name).map(|row| known.values.row(row)).or(unknown) {
            Some(row) => values.row_mut(index).assign(&row),
            None if unit_minerals.values.column(index).iter().all(|&share| share == 0.0) => {}
            None if is_learned => {
                return Err(Error::invalid(format!(
                    "mineral \"{name}\" is not in the mineral map: rename or delete it, or give a confusion table"
                )));
            }
            None => {
                return Err(Error::invalid(format!(
                    "the confusion table has no row for mineral \"{name}\""
                )));
            }
        }
    }
    Ok(Table { rows: unit_minerals.columns.clone(), columns: known.columns, values })
}

fn known_confusion(hypotheses: &Hypotheses, learned: &Learned) -> Result<Table> {
    match (&hypotheses.confusion, &learned.confusion) {
        (Confusion::Given(table), _) | (Confusion::Learned, Some(table)) => Ok(table.clone()),
        (Confusion::Learned, None) => Err(Error::invalid(
            "the instrument's accuracy is unknown: give a confusion table, or a scene with a \
             mineral map, a library or examples to learn one from",
        )),
        (&Confusion::Assumed(accuracy), _) => {
            let (names, count) = (hypotheses.mineral_names(), hypotheses.minerals.len());
            let right = if count == 1 { 1.0 } else { accuracy };
            let chance = |(mineral, reading)| {
                if mineral == reading { right } else { (1.0 - right) / (count - 1) as f64 }
            };
            Ok(Table {
                rows: names.clone(),
                columns: names,
                values: Array2::from_shape_fn((count, count), chance),
            })
        }
    }
}
