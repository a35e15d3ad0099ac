//! Keeps units with their classes when the map of units is saved again with other numbers.

use std::collections::HashMap;

use itertools::Itertools;

use super::{Hypotheses, Unit};
use crate::raster::Label;
use crate::scene::{Class, ClassMap};
use crate::table::position;
use crate::{Error, Result};

/// The classes that units are linked to.
#[derive(Clone, Debug, PartialEq)]
pub struct UnitClasses(Vec<Link>);

#[derive(Clone, Debug, PartialEq)]
struct Link {
    number: Label,
    name: String,
    /// The mission has not kept the class's name, so `name` is the unit's, which may be another.
    is_name_assumed: bool,
    /// The unit's minerals are learned from the class.
    is_needed: bool,
}

impl Hypotheses {
    /// What it takes to find its units in the map of units.
    pub fn unit_classes(&self) -> UnitClasses {
        let link = |unit: &Unit| {
            Some(Link {
                number: unit.class?,
                name: unit.name_in_map().to_owned(),
                is_name_assumed: unit.class_name.is_none(),
                is_needed: unit.minerals.is_none(),
            })
        };
        UnitClasses(self.units.iter().filter_map(link).collect())
    }
}

impl UnitClasses {
    /// The number that the mission has for each class of a map, by the number that the map has.
    /// It fails if a unit has lost the class that it learns from.
    pub fn numbers_in(&self, map: &ClassMap) -> Result<Vec<(Label, Label)>> {
        let names = map.classes.iter().map(|class| class.name.clone()).collect_vec();
        let by_name = |link: &Link| Some(map.classes[position(&names, &link.name)?].number);
        let mut numbers: HashMap<_, _> =
            self.0.iter().filter_map(|link| Some((by_name(link)?, link.number))).collect();
        let is_renumbered = numbers.iter().any(|(in_map, in_mission)| in_map != in_mission);
        for link in self.0.iter().filter(|link| by_name(link).is_none()) {
            if link.is_name_assumed && !is_renumbered {
                numbers.insert(link.number, link.number);
            } else if link.is_needed {
                return Err(Error::invalid(format!(
                    "it no longer has the class \"{}\", from which a unit learns its minerals; import it again",
                    link.name
                )));
            }
        }
        // The other classes must not pass for a unit's.
        let is_linked = |number: &Label| self.0.iter().any(|link| link.number == *number);
        let in_map = map.numbers();
        let mut spare = (1..=Label::MAX).filter(|n| !is_linked(n) && !in_map.contains(n));
        let mut number = |own: Label| match numbers.get(&own) {
            Some(&linked) => linked,
            None if is_linked(&own) => spare.next().unwrap_or(0),
            None => own,
        };
        Ok(in_map.iter().map(|&own| (own, number(own))).collect())
    }
}

impl ClassMap {
    /// The same map with other numbers for its classes, given as pairs of old and new.
    pub fn renumbered(&self, numbers: &[(Label, Label)]) -> Self {
        let numbers: HashMap<_, _> = numbers.iter().copied().collect();
        let new = |old: Label| numbers.get(&old).copied().unwrap_or(old);
        let mut labels = self.labels.clone();
        labels.relabel(new);
        let classes =
            self.classes.iter().map(|class| Class { number: new(class.number), ..class.clone() });
        Self { labels, classes: classes.sorted_by_key(|class| class.number).collect() }
    }
}
