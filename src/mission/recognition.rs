use std::collections::BTreeSet;

use crate::geo::Grid;
use crate::raster::{Label, Labels, Shape};
use crate::scene::{Instrument, is_wavelength_range};
use crate::spectra::library::Settings;
use crate::{Error, Result};

/// How minerals are recognised in spectra.
#[derive(Clone, Debug, PartialEq)]
pub struct Recognition {
    /// What says how each mineral looks.
    pub teacher: Teacher,
    /// The painted examples: each pixel's mineral, counted from 1.
    pub examples: Labels,
    /// How spectra are matched with the library. Its bland spectrum comes from `bland_region`.
    pub matching: Settings,
    /// The region of featureless ground that spectra are ratioed to.
    pub bland_region: Option<Label>,
    /// The bands that are bad where the file calls them good, and good where it calls them bad.
    pub switched_bands: BTreeSet<usize>,
    /// The rover's spectrometer.
    pub instrument: Instrument,
}

/// What says how each mineral looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Teacher {
    /// A map of minerals, on which the classifier is trained.
    ReferenceMap,
    /// A spectral library, with which spectra are matched.
    Library,
    /// Painted examples, on which the classifier is trained.
    Examples,
}

/// A change to how minerals are recognised.
#[derive(Clone, Debug)]
pub enum RecognitionEdit {
    /// Chooses what says how each mineral looks.
    Teacher(Teacher),
    /// Marks the covered pixels as examples of a mineral, or of none.
    Example(Shape, Option<usize>),
    /// Sets how spectra are matched with the library.
    Matching(Settings),
    /// Chooses the region that spectra are ratioed to.
    BlandRegion(Option<Label>),
    /// Replaces the switched bands.
    SwitchedBands(BTreeSet<usize>),
    /// Describes the rover's spectrometer.
    Instrument(Instrument),
}

impl RecognitionEdit {
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Teacher(_) => "source of minerals",
            Self::Example(..) => "examples",
            Self::Matching(_) | Self::BlandRegion(_) => "library matching",
            Self::SwitchedBands(_) => "bad bands",
            Self::Instrument(_) => "instrument",
        }
    }
}

impl Recognition {
    pub(super) fn new(grid: &Grid) -> Self {
        Self {
            teacher: Teacher::ReferenceMap,
            examples: Labels::new(grid.width, grid.height),
            matching: Settings::default(),
            bland_region: None,
            switched_bands: BTreeSet::new(),
            instrument: Instrument::default(),
        }
    }

    pub(super) fn apply(&mut self, edit: RecognitionEdit, minerals: usize) -> Result<()> {
        match edit {
            RecognitionEdit::Teacher(teacher) => self.teacher = teacher,
            RecognitionEdit::Example(_, Some(mineral)) if mineral >= minerals => {
                return Err(Error::invalid("there is no such mineral"));
            }
            RecognitionEdit::Example(shape, mineral) => {
                self.examples.cover(&shape, |_| mineral.map_or(0, |index| index as Label + 1));
            }
            RecognitionEdit::Matching(settings) => {
                self.matching = Settings { bland: None, ..settings }
            }
            RecognitionEdit::BlandRegion(id) => self.bland_region = id,
            RecognitionEdit::SwitchedBands(bands) => self.switched_bands = bands,
            RecognitionEdit::Instrument(instrument) => self.instrument = instrument,
        }
        self.check()
    }

    /// Keeps the examples in step with the minerals when one is removed.
    pub(super) fn forget_mineral(&mut self, index: usize) {
        let gone = index as Label + 1;
        self.examples
            .relabel(|label| if label == gone { 0 } else { label - Label::from(label > gone) });
    }

    /// What must hold after every edit, and of every file that is opened.
    pub(super) fn check(&self) -> Result<()> {
        if !self.matching.range_nm.is_none_or(is_wavelength_range) {
            return Err(Error::invalid("the range to match must rise from above 0 nm"));
        }
        if self.matching.least_fit.is_some_and(|fit| !(0.0..=1.0).contains(&fit)) {
            return Err(Error::invalid("the least fit must be from 0 to 1"));
        }
        self.instrument.check()
    }
}
