//! What a hypothesis map holds in place of the files that it was made from.

use std::collections::BTreeMap;

use ndarray::Array1;

use super::edit::distribution;
use super::hypotheses::check_confusion;
use super::{Mission, Recognition};
use crate::raster::{Label, Labels};
use crate::spectra::Spectrometer;
use crate::table::Table;
use crate::terrain::Elevation;
use crate::{Error, Result, Shared};

/// All that planning and observing would otherwise work out from imagery.
#[derive(Clone, Debug, PartialEq)]
pub struct Onboard {
    /// What it was made from, and by what.
    pub origin: BTreeMap<String, String>,
    /// The tables, as far as they were learned.
    pub learned: Shared<Learned>,
    /// The classifier, if the mission had one.
    pub spectrometer: Option<Shared<Spectrometer>>,
    /// Labelled where the scene has no data.
    pub no_data: Labels,
    /// The heights under the study area.
    pub elevation: Elevation,
    /// Clusters of novel ground, and the bits that each further measurement in each is worth.
    pub curiosity: Option<Shared<(Labels, Vec<Vec<f64>>)>>,
}

/// What the scene and its references have taught, as far as the mission needs it.
///
/// It goes by names and class numbers, so it stays usable while units and minerals are edited.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Learned {
    /// The classes of the mineral map.
    pub minerals: Vec<String>,
    /// The share of each of them in each class of the unit map.
    pub shares: BTreeMap<Label, Vec<f64>>,
    /// P(reading | mineral) for the minerals that the instrument knows.
    pub confusion: Option<Table>,
    /// The row of any other mineral, unless it is an error to have one.
    pub confusion_of_unknown: Option<Array1<f64>>,
    /// For each region of known unit, that unit's class and how often each reading came up.
    pub census: Vec<(Label, Vec<u32>)>,
    /// The dependence between readings that serves those regions best.
    pub dependence: Option<f64>,
}

impl Mission {
    /// The mission without its files, and with what was worked out from them.
    pub fn hypothesis_map(&self, onboard: Onboard) -> Self {
        Self {
            sources: Shared::default(),
            recognition: Recognition::new(&self.grid).into(),
            exploration: Shared::default(),
            plan: None,
            onboard: Some(onboard.into()),
            ..self.clone()
        }
    }
}

impl Onboard {
    /// The most pixels of a terrain model that a hypothesis map may carry.
    pub const MAX_TERRAIN_PIXELS: u64 = 25_000_000;

    /// Fails for more terrain than it may carry.
    pub fn check_size(elevation: &Elevation) -> Result<()> {
        match elevation {
            Elevation::Model(heights) if heights.window().area() > Self::MAX_TERRAIN_PIXELS => {
                Err(Error::invalid(format!(
                    "a hypothesis map carries at most {} million pixels of the terrain model: choose a smaller study area",
                    Self::MAX_TERRAIN_PIXELS / 1_000_000
                )))
            }
            _ => Ok(()),
        }
    }
}

impl Learned {
    /// What must hold of every file that is opened.
    pub(super) fn check(&self) -> Result<()> {
        let readings = self.confusion.as_ref().map_or(0, |table| table.columns.len());
        self.confusion.iter().try_for_each(check_confusion)?;
        for shares in self.shares.values() {
            distribution("a unit's mineral shares", shares.clone(), self.minerals.len())?;
        }
        if let Some(row) = &self.confusion_of_unknown {
            distribution("the readings of an unknown mineral", row.to_vec(), readings)?;
        }
        if self.census.iter().any(|(_, counts)| counts.len() != readings) {
            return Err(Error::invalid("what it has learned does not fit its readings"));
        }
        Ok(())
    }
}
