use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use itertools::Itertools;

use super::edit::{distribution, not_negative};
use super::{Hypotheses, Overrides};
use crate::belief::{normalised, uniform};
use crate::geo::Grid;
use crate::raster::{Label, Labels, Rgb, Shape, category_colour};
use crate::scene::{Class, ClassMap};
use crate::table::{Table, folded, position};
use crate::{Error, Result, Shared};

/// The painted regions. Every label of the map is a region; a region may have no pixels yet.
#[derive(Clone, Debug, PartialEq)]
pub struct Regions {
    /// The region of each pixel.
    pub map: Labels,
    /// Each region by its id.
    pub list: Shared<BTreeMap<Label, Shared<Region>>>,
}

/// An area that one unit explains.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    /// What the scientist calls it.
    pub name: String,
    /// Its colour on the map.
    pub colour: Rgb,
    /// A probability for each unit, or none for equal ones.
    pub prior: Option<Arc<[f64]>>,
    /// Weights its gain; 1 by default.
    pub priority: f64,
    /// Tables of its own.
    pub overrides: Option<Shared<Overrides>>,
}

/// A change to the regions.
#[derive(Clone, Debug)]
pub enum RegionEdit {
    /// Adds an empty region under the id of [`Regions::next_id`].
    Add,
    /// Gives the covered pixels to a region; if `locked`, only those of no region.
    Paint {
        /// The region that gets them.
        id: Label,
        /// What is covered.
        shape: Shape,
        /// Whether other regions are protected.
        locked: bool,
    },
    /// Takes the covered pixels from every region, or from only one.
    Erase(Shape, Option<Label>),
    /// Renames a region.
    Rename(Label, String),
    /// Recolours a region.
    Recolour(Label, Rgb),
    /// Sets a region's prior, or makes it uniform.
    Prior(Label, Option<Vec<f64>>),
    /// Sets a region's science priority.
    Priority(Label, f64),
    /// Gives a region's pixels to another, whose name and prior stand.
    Merge {
        /// The region that goes.
        from: Label,
        /// The region that stays.
        into: Label,
    },
    /// Makes each of these pieces of a region a region of its own, with the same beliefs.
    Split(Label, Labels),
    /// Gives a region tables of its own. Empty ones give it the mission's again.
    Override(Label, Overrides),
    /// Deletes a region.
    Delete(Label),
    /// Replaces all regions with the classes of a raster.
    Replace(ClassMap),
    /// Sets priors from a table with a row for each region and a column for each unit.
    Priors(Table),
}

impl RegionEdit {
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Add => "new region",
            Self::Paint { .. } => "painting",
            Self::Erase(..) => "erasing",
            Self::Rename(..) => "region name",
            Self::Recolour(..) => "region colour",
            Self::Prior(..) | Self::Priors(_) => "prior",
            Self::Priority(..) => "priority",
            Self::Merge { .. } => "merging regions",
            Self::Split(..) => "splitting a region",
            Self::Override(..) => "a region's tables",
            Self::Delete(_) => "deleting a region",
            Self::Replace(_) => "importing regions",
        }
    }
}

impl Region {
    fn new(id: Label) -> Self {
        let colour = category_colour(usize::from(id) - 1);
        Self { name: format!("Region {id}"), colour, prior: None, priority: 1.0, overrides: None }
    }

    /// The prior over this many units.
    pub fn prior_over(&self, units: usize) -> Arc<[f64]> {
        self.prior.clone().unwrap_or_else(|| uniform(units).into())
    }
}

impl Regions {
    pub(super) fn new(grid: &Grid) -> Self {
        Self { map: Labels::new(grid.width, grid.height), list: Shared::default() }
    }

    pub(super) fn checked(
        map: Labels,
        regions: impl Iterator<Item = (Label, Region)>,
        hypotheses: &Hypotheses,
    ) -> Result<Self> {
        let mut list = BTreeMap::new();
        for (id, region) in regions {
            not_negative("a priority", region.priority)?;
            region.overrides.iter().try_for_each(|overrides| overrides.check())?;
            if let Some(prior) = &region.prior {
                distribution(
                    &format!("the prior of region {id}"),
                    prior.to_vec(),
                    hypotheses.units.len(),
                )?;
            }
            if id == 0 || list.insert(id, region.into()).is_some() {
                return Err(Error::invalid(format!("region id {id} is taken")));
            }
        }
        let regions = Self { map, list: list.into() };
        regions
            .map
            .counts(regions.map.bounds())
            .into_keys()
            .try_for_each(|id| regions.check(id))?;
        Ok(regions)
    }

    /// The id that the next new region gets.
    pub fn next_id(&self) -> Result<Label> {
        let after_last = self.list.keys().next_back().map_or(Some(1), |last| last.checked_add(1));
        after_last
            .or_else(|| (1..Label::MAX).find(|id| !self.list.contains_key(id)))
            .ok_or_else(|| Error::invalid(format!("a mission has at most {} regions", Label::MAX)))
    }

    pub(super) fn apply(&mut self, edit: RegionEdit, hypotheses: &Hypotheses) -> Result<()> {
        match edit {
            RegionEdit::Add => {
                let id = self.next_id()?;
                self.list.insert(id, Region::new(id).into());
            }
            RegionEdit::Paint { id, shape, locked } => {
                self.check(id)?;
                self.map.cover(&shape, |old| if locked && old != 0 { old } else { id });
            }
            RegionEdit::Erase(shape, only) => {
                self.map
                    .cover(&shape, |old| if only.is_some_and(|id| id != old) { old } else { 0 });
            }
            RegionEdit::Rename(id, name) => self.get_mut(id)?.name = name,
            RegionEdit::Recolour(id, colour) => self.get_mut(id)?.colour = colour,
            RegionEdit::Prior(id, prior) => {
                let checked =
                    prior.map(|prior| distribution("a prior", prior, hypotheses.units.len()));
                self.get_mut(id)?.prior = checked.transpose()?.map(Into::into);
            }
            RegionEdit::Priority(id, priority) => {
                self.get_mut(id)?.priority = not_negative("a priority", priority)?;
            }
            RegionEdit::Merge { from, into } => {
                self.check(into)?;
                if from != into {
                    self.remove(from, into)?;
                }
            }
            RegionEdit::Split(id, pieces) => self.split(id, &pieces)?,
            RegionEdit::Override(id, overrides) => {
                overrides.check()?;
                self.get_mut(id)?.overrides =
                    (overrides != Overrides::default()).then(|| overrides.into());
            }
            RegionEdit::Delete(id) => self.remove(id, 0)?,
            RegionEdit::Replace(ClassMap { labels, classes }) => {
                let painted = labels.counts(labels.bounds()).into_keys();
                let ids = painted.chain(classes.iter().map(|class| class.number)).unique();
                *self = Self::checked(labels, ids.map(|id| (id, Region::new(id))), hypotheses)?;
                for Class { number, name, colour } in classes {
                    let region = self.get_mut(number)?;
                    region.colour = colour.unwrap_or(region.colour);
                    if name != number.to_string() {
                        region.name = name;
                    }
                }
            }
            RegionEdit::Priors(table) => self.set_priors(&table, hypotheses)?,
        }
        Ok(())
    }

    /// Keeps priors in step with the units, given where each unit stood before. A new unit gets an
    /// even share, as a prior of zero would rule it out for good.
    pub(super) fn follow_units(&mut self, origins: &[Option<usize>]) {
        let follow = |prior: &[f64]| {
            let kept = normalised(origins.iter().flatten().map(|&old| prior[old]));
            let weight_of_kept = kept.len() as f64;
            let mut kept = kept.into_iter();
            let weight = |origin: &Option<_>| {
                origin.and_then(|_| kept.next()).map_or(1.0, |p| p * weight_of_kept)
            };
            (!origins.is_empty()).then(|| normalised(origins.iter().map(weight)).into())
        };
        let is_moved = |prior: &Arc<[f64]>| !origins.iter().copied().eq((0..prior.len()).map(Some));
        if self.list.values().filter_map(|region| region.prior.as_ref()).any(is_moved) {
            for region in self.list.values_mut() {
                region.prior = region.prior.as_deref().and_then(follow);
            }
        }
    }

    /// Keeps regions' own tables in step with a unit's name. Without a new one, the unit is gone.
    pub(super) fn follow_unit_name(&mut self, old: &str, new: Option<&str>) {
        let has_own = |region: &Region| {
            region.overrides.as_ref().is_some_and(|own| own.shares.contains_key(old))
        };
        if self.list.values().any(|region| has_own(region)) {
            for region in self.list.values_mut().filter(|region| has_own(region)) {
                let mut own = region.overrides.take().unwrap_or_default();
                let shares = own.shares.remove(old);
                own.shares.extend(new.map(str::to_owned).zip(shares));
                region.overrides = (*own != Overrides::default()).then_some(own);
            }
        }
    }

    fn split(&mut self, id: Label, pieces: &Labels) -> Result<()> {
        let whole = self.get_mut(id)?.clone();
        let mut ids = BTreeMap::new();
        for piece in pieces.counts(pieces.bounds()).into_keys() {
            let new = self.next_id()?;
            let Region { name, colour, .. } = Region::new(new);
            self.list.insert(new, Region { name, colour, ..whole.clone() }.into());
            ids.insert(piece, new);
        }
        self.map.paint(
            pieces.spans(pieces.bounds()),
            |piece, old| if old == id { ids[&piece] } else { old },
        );
        Ok(())
    }

    fn set_priors(&mut self, table: &Table, hypotheses: &Hypotheses) -> Result<()> {
        let units = hypotheses.unit_names();
        if let Some(stranger) = table.columns.iter().find(|name| position(&units, name).is_none()) {
            return Err(Error::invalid(format!(
                "column \"{stranger}\" is not a unit of the mission"
            )));
        }
        let column = |unit: &String| {
            position(&table.columns, unit)
                .ok_or_else(|| Error::invalid(format!("there is no column for unit \"{unit}\"")))
        };
        let columns: Vec<usize> = units.iter().map(column).collect::<Result<_>>()?;
        let by_name: HashMap<_, _> =
            self.list.iter().rev().map(|(&id, region)| (folded(&region.name), id)).collect();
        for (row, shares) in table.rows.iter().zip(table.values.rows()) {
            let number = row.parse().ok().filter(|&number| f64::from(number as Label) == number);
            let by_id =
                number.map(|number: f64| number as Label).filter(|id| self.list.contains_key(id));
            let id = by_id.or_else(|| by_name.get(&folded(row)).copied()).ok_or_else(|| {
                Error::invalid(format!("row \"{row}\" is not a region of the mission"))
            })?;
            self.get_mut(id)?.prior = Some(columns.iter().map(|&column| shares[column]).collect());
        }
        Ok(())
    }

    fn remove(&mut self, id: Label, heir: Label) -> Result<()> {
        self.check(id)?;
        self.list.remove(&id);
        self.map.relabel(|old| if old == id { heir } else { old });
        Ok(())
    }

    fn get_mut(&mut self, id: Label) -> Result<&mut Region> {
        self.check(id)?;
        Ok(self.list.get_mut(&id).expect("it was just checked"))
    }

    pub(super) fn check(&self, id: Label) -> Result<()> {
        self.list
            .get(&id)
            .map(|_| ())
            .ok_or_else(|| Error::invalid(format!("there is no region {id}")))
    }
}
