//! Regions as the features of a vector file, with their names and priors as attributes.

use itertools::Itertools;

use super::{Edit, Mission, RegionEdit};
use crate::belief::normalised;
use crate::scene::vectors::{Outline, Outlines};
use crate::scene::{Class, ClassMap};
use crate::table::position;
use crate::{Error, Result};

const PRIORITY: &str = "priority";

impl Mission {
    /// Its regions, with a column for their priority and one for each unit's prior.
    pub fn outlines(&self) -> Outlines {
        let units = self.hypotheses.unit_names();
        let regions = self.regions.list.iter().map(|(&id, region)| {
            let prior = units.iter().cloned().zip(region.prior_over(units.len()).to_vec());
            let numbers =
                [(PRIORITY.to_owned(), region.priority)].into_iter().chain(prior).collect();
            Outline { id, name: Some(region.name.clone()), colour: Some(region.colour), numbers }
        });
        Outlines { labels: self.regions.map.clone(), regions: regions.collect() }
    }

    /// The edit that makes outlines its regions. Columns that are named after units are priors.
    pub(super) fn adopt(&self, Outlines { labels, regions }: Outlines) -> Result<Edit> {
        let class = |outline: &Outline| {
            let name = outline.name.clone().unwrap_or_else(|| outline.id.to_string());
            Class { number: outline.id, name, colour: outline.colour }
        };
        let mut edits = vec![RegionEdit::Replace(ClassMap {
            labels,
            classes: regions.iter().map(class).collect(),
        })];
        let units = self.hypotheses.unit_names();
        for Outline { id, numbers, .. } in regions {
            let (names, values): (Vec<_>, Vec<_>) = numbers.into_iter().unzip();
            let number = |name: &str| position(&names, name).map(|column| values[column]);
            edits.extend(number(PRIORITY).map(|priority| RegionEdit::Priority(id, priority)));
            let (given, missing): (Vec<f64>, Vec<_>) =
                units.iter().map(|unit| number(unit).ok_or(unit)).partition_result();
            match (given.is_empty(), missing.first()) {
                (true, _) => {}
                (false, None) if given.iter().all(|&share| share >= 0.0) => {
                    edits.push(RegionEdit::Prior(id, Some(normalised(given))))
                }
                (false, None) => {
                    return Err(Error::invalid(format!("region {id} has a negative prior")));
                }
                (false, Some(unit)) => {
                    return Err(Error::invalid(format!(
                        "region {id} has priors, but none for \"{unit}\""
                    )));
                }
            }
        }
        Ok(Edit::All(edits.into_iter().map_into().collect()))
    }
}
