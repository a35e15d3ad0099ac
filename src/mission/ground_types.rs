//! Kinds of ground, such as sand or bedrock, and how the vehicle fares on each.

use super::Mission;
use super::edit::positive;
use crate::geo::Grid;
use crate::raster::{Label, Labels, Shape};
use crate::table::position;
use crate::{Error, Result, Shared};

/// The kinds of ground, and where each lies.
#[derive(Clone, Debug, PartialEq)]
pub struct GroundTypes {
    /// On the scene's grid. Label n is `list[n - 1]`, and 0 is ordinary ground.
    pub map: Labels,
    /// The kinds, whether or not any ground is of them.
    pub list: Shared<Vec<GroundType>>,
}

/// One kind of ground.
#[derive(Clone, Debug, PartialEq)]
pub struct GroundType {
    /// What the team calls it.
    pub name: String,
    /// The speed on it where it is flat, or none for the vehicle's own.
    pub speed_m_s: Option<f64>,
    /// Whether the vehicle must keep off it.
    pub is_forbidden: bool,
    /// The pixels that its imported outlines cross. Whatever type they have, part of each is of
    /// this one, so they are forbidden with it.
    pub fringe: Option<Labels>,
}

/// A change to the ground types.
#[derive(Clone, Debug)]
pub enum GroundTypeEdit {
    /// Adds a type that covers no ground yet.
    Add,
    /// Replaces the name and the rules of the type at an index.
    Set(usize, GroundType),
    /// Removes the type at an index. Its ground becomes ordinary.
    Remove(usize),
    /// Gives the covered ground the type at an index, or makes it ordinary.
    Paint(Shape, Option<usize>),
    /// Lays other types over these. Those of the same name are one type, and keep their rules.
    Overlay(GroundTypes),
    /// Removes them all.
    Clear,
}

impl GroundType {
    /// A type that is driven like ordinary ground.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), speed_m_s: None, is_forbidden: false, fringe: None }
    }
}

impl GroundTypes {
    /// The most types that a mission may have.
    pub const MAX_COUNT: usize = 255;

    pub(super) fn new(grid: &Grid) -> Self {
        Self { map: Labels::new(grid.width, grid.height), list: Shared::default() }
    }

    /// The label of the type at an index of the list.
    pub fn label(index: usize) -> Label {
        index as Label + 1
    }

    /// The type that a label of the map stands for; none for ordinary ground.
    pub fn of_label(&self, label: Label) -> Option<&GroundType> {
        self.list.get(usize::from(label).checked_sub(1)?)
    }

    /// The index of the type with this name, whatever its letter case and spacing.
    pub fn index_of(&self, name: &str) -> Option<usize> {
        position(&self.list.iter().map(|kind| kind.name.clone()).collect::<Vec<_>>(), name)
    }

    pub(super) fn apply(&mut self, edit: GroundTypeEdit) -> Result<()> {
        match edit {
            GroundTypeEdit::Add => {
                let mut names = (self.list.len() + 1..).map(|number| format!("Ground {number}"));
                let name = names.find(|name| self.index_of(name).is_none());
                self.list.push(GroundType::named(name.expect("there is no end of numbers")));
            }
            GroundTypeEdit::Set(index, kind) => {
                self.check_listed(index)?;
                self.list[index] = GroundType { fringe: self.list[index].fringe.take(), ..kind };
            }
            GroundTypeEdit::Remove(index) => {
                self.check_listed(index)?;
                self.list.remove(index);
                let gone = Self::label(index);
                self.map.relabel(|old| if old == gone { 0 } else { old - Label::from(old > gone) });
            }
            GroundTypeEdit::Paint(shape, index) => {
                index.map(|index| self.check_listed(index)).transpose()?;
                self.map.cover(&shape, |_| index.map_or(0, Self::label));
                for fringe in self.list.iter_mut().filter_map(|kind| kind.fringe.as_mut()) {
                    fringe.cover(&shape, |_| 0);
                }
            }
            GroundTypeEdit::Overlay(other) => {
                other.check_map()?;
                let labels: Vec<_> = other.list.iter().map(|kind| self.adopt(kind)).collect();
                let spans = other.map.spans(other.map.bounds());
                self.map.paint(spans, |theirs, _| labels[usize::from(theirs) - 1]);
            }
            GroundTypeEdit::Clear => {
                self.list.clear();
                self.map.relabel(|_| 0);
            }
        }
        self.check_list()
    }

    /// The label of the type of that name, which is added if there is none.
    fn adopt(&mut self, kind: &GroundType) -> Label {
        let index = self.index_of(&kind.name).unwrap_or_else(|| {
            self.list.push(kind.clone());
            self.list.len() - 1
        });
        if let Some(theirs) = &kind.fringe {
            let own = self.list[index].fringe.get_or_insert_with(|| theirs.clone());
            own.paint(theirs.spans(theirs.bounds()), |_, _| 1);
        }
        Self::label(index)
    }

    fn check_listed(&self, index: usize) -> Result<()> {
        let missing = || Error::invalid(format!("there is no ground type {}", index + 1));
        self.list.get(index).map(drop).ok_or_else(missing)
    }

    /// What must hold of every file that is opened.
    pub(super) fn check_map(&self) -> Result<()> {
        self.check_list()?;
        let highest = self.map.counts(self.map.bounds()).into_keys().next_back();
        highest.map_or(Ok(()), |label| self.check_listed(usize::from(label) - 1))
    }

    pub(super) fn check_count(count: usize) -> Result<()> {
        if count > Self::MAX_COUNT {
            return Err(Error::invalid(format!(
                "a mission has at most {} ground types, not {count}",
                Self::MAX_COUNT
            )));
        }
        Ok(())
    }

    fn check_list(&self) -> Result<()> {
        Self::check_count(self.list.len())?;
        for GroundType { name, speed_m_s, .. } in self.list.iter() {
            speed_m_s
                .map(|speed| positive(&format!("the speed on \"{name}\""), speed))
                .transpose()?;
        }
        Ok(())
    }
}

impl Mission {
    /// 1 where the vehicle must never go: in keep-out zones, and on forbidden types of ground.
    pub fn forbidden_ground(&self) -> Labels {
        let (mut forbidden, types) = (self.route.keep_out.clone(), &self.ground_types);
        if types.list.iter().any(|kind| kind.is_forbidden) {
            let is_forbidden = |label| types.of_label(label).is_some_and(|kind| kind.is_forbidden);
            let spans = types.map.spans(types.map.bounds());
            forbidden.paint(spans.filter(|&(_, label)| is_forbidden(label)), |_, _| 1);
        }
        for fringe in
            types.list.iter().filter(|kind| kind.is_forbidden).flat_map(|kind| &kind.fringe)
        {
            forbidden.paint(fringe.spans(fringe.bounds()), |_, _| 1);
        }
        forbidden
    }
}
