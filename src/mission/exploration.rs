use super::edit::not_negative;
use crate::Result;
use crate::geo::Pixel;

/// What the search for novel ground starts from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Exploration {
    /// A pixel of each tile that the scientist has marked as seen.
    pub seen: Vec<Pixel>,
    /// What the most novel ground is worth to a planner, in bits.
    pub weight: f64,
}

/// A change to the search for novel ground.
#[derive(Clone, Debug)]
pub enum ExplorationEdit {
    /// Replaces what has been seen.
    Seen(Vec<Pixel>),
    /// Sets what novelty is worth.
    Weight(f64),
}

impl ExplorationEdit {
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Seen(_) => "seen tiles",
            Self::Weight(_) => "novelty weight",
        }
    }
}

impl Exploration {
    pub(super) fn apply(&mut self, edit: ExplorationEdit) -> Result<()> {
        match edit {
            ExplorationEdit::Seen(pixels) => self.seen = pixels,
            ExplorationEdit::Weight(weight) => self.weight = weight,
        }
        self.check()
    }

    /// What must hold after every edit, and of every file that is opened.
    pub(super) fn check(&self) -> Result<()> {
        not_negative("the novelty weight", self.weight).map(|_| ())
    }
}
