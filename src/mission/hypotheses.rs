use super::edit::distribution;
use crate::belief::normalised;
use crate::raster::{Label, Rgb, category_colour};
use crate::scene::Class;
use crate::table::{Table, position};
use crate::{Error, Result};

/// The most units, and the most minerals, that a mission may have.
const MAX_CLASSES: usize = 512;

/// What regions may be, and how the instrument could tell.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hypotheses {
    /// The competing explanations of a region.
    pub units: Vec<Unit>,
    /// The properties that units hold.
    pub minerals: Vec<Mineral>,
    /// P(reading | mineral).
    pub confusion: Confusion,
    /// How alike a region's readings are.
    pub dependence: Dependence,
}

/// The correlation between two readings of a region.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Dependence {
    /// By cross-validation where there are reference maps, and a cautious value elsewhere.
    #[default]
    Learned,
    /// From 0 to 1.
    Given(f64),
    /// The model of Candela et al.: none, and readings always follow from the two tables.
    Independent,
}

/// A hypothesis about a region.
#[derive(Clone, Debug, PartialEq)]
pub struct Unit {
    /// Unique among the units.
    pub name: String,
    /// Its colour everywhere.
    pub colour: Rgb,
    /// The number that its class had in the map of units when that was taken in.
    pub class: Option<Label>,
    /// That class's name, by which it is found. Missions before format 3 do not say.
    pub class_name: Option<String>,
    /// The share of each mineral, or none to learn them from the reference maps.
    pub minerals: Option<Vec<f64>>,
}

/// A physical property that units hold in different shares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mineral {
    /// Unique among the minerals. It is what tables and the reference map match by.
    pub name: String,
    /// Its colour everywhere.
    pub colour: Rgb,
}

/// Where P(reading | mineral) comes from.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Confusion {
    /// The classifier's results on held-out pixels, or an estimate for the library.
    #[default]
    Learned,
    /// A row for each mineral and a column for each reading.
    Given(Table),
    /// The instrument is right this often, and its mistakes are spread evenly.
    Assumed(f64),
}

/// A change to the hypotheses. Units and minerals are given by their place in the lists.
#[derive(Clone, Debug)]
pub enum HypothesisEdit {
    /// Adds a unit. Until its shares are set, it holds every mineral equally.
    AddUnit,
    /// Removes a unit.
    RemoveUnit(usize),
    /// Renames a unit.
    RenameUnit(usize, String),
    /// Recolours a unit.
    RecolourUnit(usize, Rgb),
    /// Sets a unit's mineral shares, or has them learned again.
    Shares(usize, Option<Vec<f64>>),
    /// Adds a mineral that no unit holds yet.
    AddMineral(String),
    /// Removes a mineral.
    RemoveMineral(usize),
    /// Makes the table's rows the units, and its columns their minerals.
    UnitMinerals(Table),
    /// Sets where P(reading | mineral) comes from.
    Confusion(Confusion),
    /// Sets the correlation between readings.
    Dependence(Dependence),
    /// Links units to a reference map's classes by name, and adds the classes that match none.
    LinkUnits(Vec<Class>),
    /// Adds the classes of a reference map that are not minerals yet.
    LinkMinerals(Vec<Class>),
}

impl HypothesisEdit {
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::AddUnit => "new unit",
            Self::RemoveUnit(_) => "deleting a unit",
            Self::RenameUnit(..) => "unit name",
            Self::RecolourUnit(..) => "unit colour",
            Self::Shares(..) | Self::UnitMinerals(_) => "mineral shares",
            Self::AddMineral(_) => "new mineral",
            Self::RemoveMineral(_) => "deleting a mineral",
            Self::Confusion(_) => "confusion table",
            Self::Dependence(_) => "dependence",
            Self::LinkUnits(_) | Self::LinkMinerals(_) => "reference map",
        }
    }
}

impl Hypotheses {
    /// The units' names, in order.
    pub fn unit_names(&self) -> Vec<String> {
        self.units.iter().map(|unit| unit.name.clone()).collect()
    }

    /// The minerals' names, in order.
    pub fn mineral_names(&self) -> Vec<String> {
        self.minerals.iter().map(|mineral| mineral.name.clone()).collect()
    }

    /// Applies an edit, and tells for each unit where it stood before, if it is not new.
    pub(super) fn apply(&mut self, edit: HypothesisEdit) -> Result<Vec<Option<usize>>> {
        let mut origins: Vec<_> = (0..self.units.len()).map(Some).collect();
        match edit {
            HypothesisEdit::AddUnit => {
                let taken = self.unit_names();
                let mut names = (taken.len() + 1..).map(|number| format!("Unit {number}"));
                let name = names
                    .find(|name| position(&taken, name).is_none())
                    .expect("numbers never run out");
                self.units.push(Unit::new(name, self.units.len()));
            }
            HypothesisEdit::RemoveUnit(index) => {
                self.unit_mut(index)?;
                self.units.remove(index);
                origins.remove(index);
            }
            HypothesisEdit::RenameUnit(index, name) => {
                self.unit_mut(index)?.name = name.trim().to_owned()
            }
            HypothesisEdit::RecolourUnit(index, colour) => self.unit_mut(index)?.colour = colour,
            HypothesisEdit::Shares(index, shares) => self.unit_mut(index)?.minerals = shares,
            HypothesisEdit::AddMineral(name) => self.add_mineral(name.trim(), None),
            HypothesisEdit::RemoveMineral(index) => self.remove_mineral(index)?,
            HypothesisEdit::UnitMinerals(table) => origins = self.set_unit_minerals(&table),
            HypothesisEdit::Confusion(confusion) => self.confusion = confusion,
            HypothesisEdit::Dependence(dependence) => self.dependence = dependence,
            HypothesisEdit::LinkUnits(classes) => self.link_units(classes),
            HypothesisEdit::LinkMinerals(classes) => {
                for class in classes {
                    self.find_or_add_mineral(&class.name, class.colour);
                }
            }
        }
        origins.resize(self.units.len(), None);
        self.check()?;
        Ok(origins)
    }

    /// What must hold after every edit, and of every file that is opened.
    pub(super) fn check(&self) -> Result<()> {
        check_names("unit", &self.unit_names())?;
        check_names("mineral", &self.mineral_names())?;
        for shares in self.units.iter().filter_map(|unit| unit.minerals.clone()) {
            distribution("a unit's mineral shares", shares, self.minerals.len())?;
        }
        match &self.confusion {
            Confusion::Learned => {}
            Confusion::Assumed(accuracy) => check_share("the instrument's accuracy", *accuracy)?,
            Confusion::Given(table) => check_confusion(table)?,
        }
        match self.dependence {
            Dependence::Given(dependence) => {
                check_share("the dependence between readings", dependence)
            }
            Dependence::Learned | Dependence::Independent => Ok(()),
        }
    }

    fn unit_mut(&mut self, index: usize) -> Result<&mut Unit> {
        self.units.get_mut(index).ok_or_else(|| Error::invalid("there is no such unit"))
    }

    fn link_units(&mut self, classes: Vec<Class>) {
        let names = self.unit_names();
        let linked: Vec<_> = self.units.iter().map(|unit| unit.name_in_map().to_owned()).collect();
        for unit in &mut self.units {
            (unit.class, unit.class_name) = (None, None);
        }
        for class in classes {
            let found = position(&linked, &class.name).or_else(|| position(&names, &class.name));
            let index = found.unwrap_or_else(|| {
                self.units.push(Unit::new(class.name.clone(), self.units.len()));
                self.units.len() - 1
            });
            let unit = &mut self.units[index];
            (unit.class, unit.class_name) = (Some(class.number), Some(class.name));
            unit.colour = class.colour.unwrap_or(unit.colour);
        }
    }

    fn set_unit_minerals(&mut self, table: &Table) -> Vec<Option<usize>> {
        let columns: Vec<usize> =
            table.columns.iter().map(|name| self.find_or_add_mineral(name, None)).collect();
        let names = self.unit_names();
        let origins: Vec<_> = table.rows.iter().map(|name| position(&names, name)).collect();
        let unit = |(row, origin): (usize, &Option<usize>)| {
            let mut shares = vec![0.0; self.minerals.len()];
            columns
                .iter()
                .zip(table.values.row(row))
                .for_each(|(&mineral, &share)| shares[mineral] += share);
            let unit = origin.map_or_else(
                || Unit::new(table.rows[row].clone(), row),
                |old| self.units[old].clone(),
            );
            Unit { minerals: Some(shares), ..unit }
        };
        self.units = origins.iter().enumerate().map(unit).collect();
        origins
    }

    fn find_or_add_mineral(&mut self, name: &str, colour: Option<Rgb>) -> usize {
        position(&self.mineral_names(), name).unwrap_or_else(|| {
            self.add_mineral(name, colour);
            self.minerals.len() - 1
        })
    }

    fn add_mineral(&mut self, name: &str, colour: Option<Rgb>) {
        let colour = colour.unwrap_or_else(|| category_colour(self.minerals.len()));
        self.minerals.push(Mineral { name: name.to_owned(), colour });
        self.units
            .iter_mut()
            .flat_map(|unit| &mut unit.minerals)
            .for_each(|shares| shares.push(0.0));
    }

    fn remove_mineral(&mut self, index: usize) -> Result<()> {
        self.minerals.get(index).ok_or_else(|| Error::invalid("there is no such mineral"))?;
        self.minerals.remove(index);
        for unit in &mut self.units {
            unit.minerals =
                unit.minerals.take().filter(|shares| shares.len() > 1).map(|mut shares| {
                    shares.remove(index);
                    normalised(shares)
                });
        }
        Ok(())
    }
}

impl Unit {
    fn new(name: String, place: usize) -> Self {
        Self { name, colour: category_colour(place), class: None, class_name: None, minerals: None }
    }

    pub(super) fn name_in_map(&self) -> &str {
        self.class_name.as_ref().unwrap_or(&self.name)
    }
}

pub(super) fn check_confusion(table: &Table) -> Result<()> {
    check_names("mineral", &table.rows)?;
    check_names("reading", &table.columns)?;
    let check_row = |row: Vec<f64>| {
        distribution("a row of the confusion table", row, table.columns.len()).map(|_| ())
    };
    table.values.outer_iter().map(|row| row.to_vec()).try_for_each(check_row)
}

fn check_names(kind: &str, names: &[String]) -> Result<()> {
    if names.len() > MAX_CLASSES {
        return Err(Error::invalid(format!(
            "a mission has at most {MAX_CLASSES} {kind}s, not {}",
            names.len()
        )));
    }
    for (index, name) in names.iter().enumerate() {
        if name.is_empty() {
            return Err(Error::invalid(format!("a {kind} needs a name")));
        }
        if position(&names[..index], name).is_some() {
            return Err(Error::invalid(format!("there is already a {kind} called \"{name}\"")));
        }
    }
    Ok(())
}

fn check_share(setting: &str, share: f64) -> Result<()> {
    let in_range = (0.0..=1.0).contains(&share);
    in_range
        .then_some(())
        .ok_or_else(|| Error::invalid(format!("{setting} must be from 0 to 1, not {share}")))
}
