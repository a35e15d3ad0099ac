//! The named places that the scientist wants measured.

use std::collections::HashSet;

use super::Mission;
use super::edit::not_negative;
use crate::geo::Pixel;
use crate::table::{Cell, csv_text, folded};
use crate::{Error, Result};

/// A named place that the scientist wants measured. Several may share a pixel.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    /// What the team calls it.
    pub name: String,
    /// Where it is.
    pub pixel: Pixel,
    /// What a measurement there adds to a plan's score.
    pub value_bits: f64,
    /// Whether every plan must measure there.
    pub is_required: bool,
    /// Anything else that there is to say about it.
    pub note: String,
}

/// A change to the targets.
#[derive(Clone, Debug)]
pub enum TargetEdit {
    /// Adds targets, which take the place of any that the mission has by the same names.
    Add(Vec<Target>),
    /// Replaces the target at an index.
    Set(usize, Target),
    /// Removes the target at an index.
    Remove(usize),
    /// Removes them all.
    Clear,
}

impl Target {
    /// The most targets that a mission may have.
    pub const MAX_COUNT: usize = 2000;
    /// What a target is worth unless the scientist says otherwise.
    pub const DEFAULT_VALUE_BITS: f64 = 1.0;
    /// Far above any gain, and low enough for sums of values to keep their precision.
    pub const MAX_VALUE_BITS: f64 = 1e6;

    /// An optional target of the default value.
    pub fn new(name: impl Into<String>, pixel: Pixel) -> Self {
        Self {
            name: name.into(),
            pixel,
            value_bits: Self::DEFAULT_VALUE_BITS,
            is_required: false,
            note: String::new(),
        }
    }

    /// Fails if a mission cannot have so many targets.
    pub fn check_count(count: usize) -> Result<()> {
        if count > Self::MAX_COUNT {
            return Err(Error::invalid(format!(
                "a mission has at most {} targets, not {count}",
                Self::MAX_COUNT
            )));
        }
        Ok(())
    }
}

impl Mission {
    /// A target at `pixel`, by a name that no other has.
    pub fn new_target(&self, pixel: Pixel) -> Target {
        let taken: HashSet<_> = self.targets.iter().map(|target| folded(&target.name)).collect();
        let mut names = (self.targets.len() + 1..).map(|number| format!("Target {number}"));
        let name = names.find(|name| !taken.contains(&folded(name)));
        Target::new(name.expect("there is no end of numbers"), pixel)
    }

    /// Its targets as a table that reads back as they are.
    pub fn targets_csv(&self) -> String {
        let centres: Vec<_> = self.targets.iter().map(|target| target.pixel.centre()).collect();
        let lon_lats = self.grid.lon_lat(&centres).unwrap_or_default();
        let header = ["name", "col", "row", "lon", "lat", "value", "required", "note"];
        let rows = self.targets.iter().enumerate().map(|(index, target)| {
            let Target { name, pixel, value_bits, is_required, note } = target;
            let [lon, lat] = [0, 1].map(|axis| lon_lats.get(index).map(|at| at[axis]).into());
            let required = if *is_required { "yes" } else { "no" };
            let (col, row, value) = (pixel.col.into(), pixel.row.into(), (*value_bits).into());
            vec![name.into(), col, row, lon, lat, value, required.into(), note.into()]
        });
        csv_text([header.map(Cell::from).into()].into_iter().chain(rows))
    }

    pub(super) fn change_targets(&mut self, edit: TargetEdit) -> Result<()> {
        let count = self.targets.len();
        let listed = |index: usize| {
            let missing = || Error::invalid(format!("there is no target {}", index + 1));
            (index < count).then_some(index).ok_or_else(missing)
        };
        match edit {
            TargetEdit::Add(targets) => {
                targets.iter().try_for_each(|target| self.check_target(target))?;
                let names: HashSet<_> = targets.iter().map(|new| folded(&new.name)).collect();
                self.targets.retain(|old| !names.contains(&folded(&old.name)));
                self.targets.extend(targets);
            }
            TargetEdit::Set(index, target) => {
                self.check_target(&target)?;
                self.targets[listed(index)?] = target;
            }
            TargetEdit::Remove(index) => drop(self.targets.remove(listed(index)?)),
            TargetEdit::Clear => self.targets.clear(),
        }
        Target::check_count(self.targets.len())
    }

    fn check_target(&self, target: &Target) -> Result<()> {
        let of_target = |cause| Error::invalid(format!("target \"{}\": {cause}", target.name));
        self.check_pixel(target.pixel).map_err(of_target)?;
        if not_negative("its value", target.value_bits).map_err(of_target)? > Target::MAX_VALUE_BITS
        {
            let cause = format!("its value is at most {} bits", Target::MAX_VALUE_BITS);
            return Err(of_target(Error::invalid(cause)));
        }
        Ok(())
    }
}
