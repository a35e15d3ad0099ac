use std::path::PathBuf;

use super::{
    Confusion, Dictionary, Epoch, ExplorationEdit, GroundTypeEdit, HypothesisEdit, JournalEdit,
    Mission, RecognitionEdit, RegionEdit, Route, RouteEdit, SavedPlan, SourceEdit, TargetEdit,
    Teacher,
};
use crate::geo::{Pixel, PixelRect};
use crate::scene::Class;
use crate::{Error, Result};

/// One change to a mission. Applying it reads no file; [`Import`](super::Import) does that first.
#[derive(Clone, Debug)]
pub enum Edit {
    /// Changes regions or their priors.
    Region(RegionEdit),
    /// Changes units, minerals or their tables.
    Hypothesis(HypothesisEdit),
    /// Changes how minerals are recognised.
    Recognition(RecognitionEdit),
    /// Changes what is asked of the traverse.
    Route(RouteEdit),
    /// Changes the targets.
    Target(TargetEdit),
    /// Changes the ground types.
    GroundType(GroundTypeEdit),
    /// Changes the search for novel ground.
    Exploration(ExplorationEdit),
    /// Limits the work to part of the scene.
    StudyArea(PixelRect),
    /// Gives the metres to a pixel of a scene with no map projection.
    PixelSize(f64),
    /// Sets the reference map of units, and adds its classes as units.
    UnitMap(PathBuf, Vec<Class>),
    /// Sets the reference map of minerals, and adds its classes as minerals.
    MineralMap(PathBuf, Vec<Class>),
    /// Sets the spectral library.
    Library(PathBuf),
    /// Sets or removes the terrain model.
    Elevation(Option<PathBuf>),
    /// Changes how the files are taken.
    Source(SourceEdit),
    /// Changes the record of what the rover has done.
    Journal(JournalEdit),
    /// Numbers the days, and ties them to the calendar.
    Epoch(Epoch),
    /// Sets how the rover's commands are spelled.
    Dictionary(Dictionary),
    /// Sets the seed.
    Seed(u64),
    /// Sets or removes the traverse that is exported.
    Plan(Option<SavedPlan>),
    /// Several edits that stand or fall together, named after the first.
    All(Vec<Edit>),
}

impl Edit {
    /// Drops the pinned and skipped stops and the drawn route.
    pub fn unedited_route() -> Self {
        let edits = [RouteEdit::Stops, RouteEdit::Skipped, RouteEdit::Drawn];
        Self::All(edits.map(|edit| edit(Vec::new()).into()).into())
    }

    /// Completes "Undo …".
    pub fn name(&self) -> &'static str {
        match self {
            Self::Region(edit) => edit.name(),
            Self::Hypothesis(edit) => edit.name(),
            Self::Recognition(edit) => edit.name(),
            Self::Library(_) => "library",
            Self::Route(edit) => edit.name(),
            Self::Target(_) => "targets",
            Self::GroundType(_) => "ground types",
            Self::Exploration(edit) => edit.name(),
            Self::StudyArea(_) => "study area",
            Self::PixelSize(_) => "pixel size",
            Self::UnitMap(..) | Self::MineralMap(..) => "reference map",
            Self::Elevation(_) => "terrain model",
            Self::Source(edit) => edit.name(),
            Self::Journal(_) => "measurements",
            Self::Epoch(_) => "start time",
            Self::Dictionary(_) => "command dictionary",
            Self::Seed(_) => "seed",
            Self::Plan(_) => "plan",
            Self::All(edits) => edits.first().map_or("nothing", Self::name),
        }
    }
}

impl Mission {
    /// Applies an edit whole, or fails and changes nothing.
    pub fn apply(&mut self, edit: impl Into<Edit>) -> Result<()> {
        let mut edited = self.clone();
        edited.change(edit.into())?;
        if edited.sources != self.sources {
            edited.sources.drop_unused_ties();
        }
        *self = edited;
        Ok(())
    }

    fn change(&mut self, edit: Edit) -> Result<()> {
        match edit {
            Edit::Region(edit) => {
                let replaces_all = matches!(edit, RegionEdit::Replace(_));
                self.regions.apply(edit, &self.hypotheses)?;
                if self
                    .recognition
                    .bland_region
                    .is_some_and(|id| replaces_all || !self.regions.list.contains_key(&id))
                {
                    self.recognition.bland_region = None;
                }
            }
            Edit::Hypothesis(edit) => self.change_hypotheses(edit)?,
            Edit::Recognition(edit) => {
                // Whoever gives the instrument something to learn from has stopped guessing at it.
                if matches!(
                    (&edit, &self.hypotheses.confusion),
                    (RecognitionEdit::Teacher(_), Confusion::Assumed(_))
                ) {
                    self.hypotheses.confusion = Confusion::Learned;
                }
                if let RecognitionEdit::BlandRegion(Some(id)) = edit {
                    self.regions.check(id)?;
                }
                self.recognition.apply(edit, self.hypotheses.minerals.len())?;
            }
            Edit::Library(path) => {
                self.sources.library = Some(path);
                self.change(RecognitionEdit::Teacher(Teacher::Library).into())?;
            }
            Edit::Route(edit) => {
                if let RouteEdit::Start(pixel) = edit {
                    self.settle_at(pixel);
                }
                self.route.apply(edit);
                self.check_route()?;
            }
            Edit::Target(edit) => self.change_targets(edit)?,
            Edit::GroundType(edit) => self.ground_types.apply(edit)?,
            Edit::Exploration(edit) => self.exploration.apply(edit)?,
            Edit::StudyArea(area) => {
                let outside = || Error::invalid("the study area lies outside the scene");
                self.study_area = area.intersection(self.grid.bounds()).ok_or_else(outside)?;
            }
            Edit::PixelSize(metres) => {
                self.grid.pixel_size_m = Some(positive("the pixel size", metres)?)
            }
            Edit::UnitMap(path, classes) => {
                self.sources.units = Some(path);
                self.change(HypothesisEdit::LinkUnits(classes).into())?;
            }
            Edit::MineralMap(path, classes) => {
                self.sources.minerals = Some(path);
                self.change(HypothesisEdit::LinkMinerals(classes).into())?;
                self.change(RecognitionEdit::Teacher(Teacher::ReferenceMap).into())?;
            }
            Edit::Elevation(path) => self.sources.elevation = path,
            Edit::Source(edit) => self.change_sources(edit)?,
            Edit::Journal(edit) => self.change_journal(edit)?,
            Edit::Epoch(epoch) => self.epoch = epoch,
            Edit::Dictionary(dictionary) => self.dictionary = dictionary.into(),
            Edit::Seed(seed) => self.seed = seed,
            Edit::Plan(plan) => self.plan = plan.map(Into::into),
            Edit::All(edits) => edits.into_iter().try_for_each(|edit| self.change(edit))?,
        }
        Ok(())
    }

    /// Priors, regions' own tables and examples all refer to units or minerals, and must follow.
    fn change_hypotheses(&mut self, edit: HypothesisEdit) -> Result<()> {
        let old_names = self.hypotheses.unit_names();
        let removed_mineral =
            if let HypothesisEdit::RemoveMineral(index) = edit { Some(index) } else { None };
        let origins = self.hypotheses.apply(edit)?;
        self.regions.follow_units(&origins);
        for (old, name) in old_names.iter().enumerate() {
            let new = origins
                .iter()
                .position(|&origin| origin == Some(old))
                .map(|index| self.hypotheses.units[index].name.as_str());
            if new != Some(name) {
                self.regions.follow_unit_name(name, new);
            }
        }
        removed_mineral.into_iter().for_each(|index| self.recognition.forget_mineral(index));
        Ok(())
    }

    pub(super) fn check_route(&self) -> Result<()> {
        let Route { skipped, drawn, .. } = &self.route;
        self.route
            .pixels()
            .chain(skipped.iter().chain(drawn).copied())
            .try_for_each(|pixel| self.check_pixel(pixel))?;
        self.route.check()
    }

    /// Fails for a pixel outside the grid.
    pub fn check_pixel(&self, pixel: Pixel) -> Result<()> {
        if self.grid.bounds().contains(pixel) {
            return Ok(());
        }
        let (width, height) = (self.grid.width, self.grid.height);
        Err(Error::invalid(format!(
            "pixel {pixel} lies outside the scene of {width} × {height} pixels"
        )))
    }
}

/// Beyond these no setting means anything, and products of settings would leave the range of floats.
const LEAST_SETTING: f64 = 1e-6;
const GREATEST_SETTING: f64 = 1e12;

pub(super) fn positive(setting: &str, value: f64) -> Result<f64> {
    match value {
        LEAST_SETTING.. => not_negative(setting, value),
        _ if value > 0.0 => Err(Error::invalid(format!(
            "{setting} must be at least {LEAST_SETTING}, not {value:e}"
        ))),
        _ => Err(Error::invalid(format!("{setting} must be a number above 0, not {value}"))),
    }
}

pub(super) fn not_negative(setting: &str, value: f64) -> Result<f64> {
    match value {
        0.0..=GREATEST_SETTING => Ok(value),
        GREATEST_SETTING.. => Err(Error::invalid(format!(
            "{setting} must be at most {GREATEST_SETTING:e}, not {value:e}"
        ))),
        _ => Err(Error::invalid(format!("{setting} must be a number from 0 up, not {value}"))),
    }
}

/// Checks that `shares` are `count` probabilities that sum to 1.
pub(super) fn distribution(what: &str, shares: Vec<f64>, count: usize) -> Result<Vec<f64>> {
    let sums_to_one = (shares.iter().sum::<f64>() - 1.0).abs() < 1e-6;
    if shares.len() == count && sums_to_one && shares.iter().all(|&share| share >= 0.0) {
        Ok(shares)
    } else {
        Err(Error::invalid(format!("{what} must be {count} probabilities that sum to 1")))
    }
}

macro_rules! edits_from {
    ($($variant:ident($part:ty)),*) => {$(
        impl From<$part> for Edit {
            fn from(edit: $part) -> Self {
                Self::$variant(edit)
            }
        }
    )*};
}

edits_from!(
    Region(RegionEdit),
    Hypothesis(HypothesisEdit),
    Recognition(RecognitionEdit),
    Route(RouteEdit),
    Target(TargetEdit),
    GroundType(GroundTypeEdit),
    Exploration(ExplorationEdit),
    Source(SourceEdit),
    Journal(JournalEdit)
);
