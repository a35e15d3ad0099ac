//! A mission's tables, with what has been learned put in where it gives none.

use ndarray::{Array2, ArrayView1};

use crate::belief::calibration::{KnownRegion, Reference};
use crate::belief::{Likelihood, normalised};
use crate::mission::{Confusion, Hypotheses, Learned, Unit};
use crate::table::{Table, position};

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

    /// The same with a reading for each of the mission's minerals that has been `reported` by name
    /// and that the classifier does not know, or none if there is no such mineral. Whoever named it
    /// is taken to be right as often as the classifier is with the others.
    pub fn with_readings(&self, hypotheses: &Hypotheses, reported: &[String]) -> Option<Self> {
        let known =
            self.confusion.as_ref().filter(|_| hypotheses.confusion == Confusion::Learned)?;
        let mut further = hypotheses.mineral_names();
        further.retain(|name| {
            position(&known.columns, name).is_none() && position(reported, name).is_some()
        });
        if further.is_empty() {
            return None;
        }
        let (rows, columns) =
            ([&known.rows[..], &further].concat(), [&known.columns[..], &further].concat());
        let accuracy = known.values.diag().mean()?;
        let mistake = (1.0 - accuracy) / (columns.len() - 1) as f64;
        let widened = |row: ArrayView1<'_, f64>| {
            normalised(row.iter().copied().chain(further.iter().map(|_| mistake)))
        };
        let own_row = |own: usize| {
            (0..columns.len()).map(move |column| if column == own { accuracy } else { mistake })
        };
        let values = known.values.outer_iter().flat_map(widened);
        let values = values.chain((known.columns.len()..columns.len()).flat_map(own_row));
        let values = Array2::from_shape_vec((rows.len(), columns.len()), values.collect()).ok()?;
        let mut learned = self.clone();
        learned.confusion_of_unknown =
            self.confusion_of_unknown.as_ref().map(|row| widened(row.view()).into());
        learned.census.iter_mut().for_each(|(_, counts)| counts.resize(columns.len(), 0));
        Some(Self { confusion: Some(Table { rows, columns, values }), ..learned })
    }

    /// The regions of known unit. Counting their readings takes the place of the `chained` tables
    /// only for units whose shares are as they were learned, so that every edit takes effect.
    pub fn reference(
        &self,
        hypotheses: &Hypotheses,
        chained: &Likelihood,
        may_count: bool,
    ) -> Reference {
        let (units, names) = (&hypotheses.units, hypotheses.mineral_names());
        let census = self.census.iter().filter(|_| hypotheses.confusion == Confusion::Learned);
        let known = census.filter_map(|(class, counts)| {
            Some(KnownRegion {
                unit: units.iter().position(|unit| unit.class == Some(*class))?,
                counts: counts.clone(),
            })
        });
        let may_count =
            may_count && self.minerals.iter().all(|mineral| position(&names, mineral).is_some());
        let mut unedited = hypotheses.clone();
        unedited.units.iter_mut().for_each(|unit| unit.minerals = None);
        let [today, as_learned] =
            [hypotheses, &unedited].map(|hypotheses| self.unit_minerals(hypotheses).values);
        let is_edited = |unit: usize| {
            today.row(unit).iter().zip(as_learned.row(unit)).any(|(a, b)| (a - b).abs() > 1e-9)
        };
        Reference::new(known.collect(), chained, |unit| !may_count || is_edited(unit))
    }
}
