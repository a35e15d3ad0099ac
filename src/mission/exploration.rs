use std::collections::BTreeMap;
use std::path::PathBuf;

use super::edit::{not_negative, positive};
use crate::Result;
use crate::geo::Pixel;
use crate::novelty::autoencoder::Kind;
use crate::novelty::{Channels, TileSize};

/// What the search for novel ground starts from.
#[derive(Clone, Debug, PartialEq)]
pub struct Exploration {
    /// What the tiles hold, or none for what suits the scene.
    pub channels: Option<Channels>,
    /// The ground that one tile covers.
    pub tile_size: TileSize,
    /// The autoencoder that judges novelty.
    pub kind: Kind,
    /// The file of each model that has been saved or loaded. Paths are absolute.
    pub models: BTreeMap<Kind, PathBuf>,
    /// A pixel of each tile that the scientist has marked as seen.
    pub seen: Vec<Pixel>,
    /// What the most novel ground is worth to a planner, in bits.
    pub weight: f64,
}

/// A change to the search for novel ground.
#[derive(Clone, Debug)]
pub enum ExplorationEdit {
    /// Sets what the tiles hold.
    Channels(Channels),
    /// Sets the size of the tiles.
    TileSize(TileSize),
    /// Chooses the autoencoder.
    Kind(Kind),
    /// Sets or removes the file of an autoencoder's model.
    Model(Kind, Option<PathBuf>),
    /// Replaces what has been seen.
    Seen(Vec<Pixel>),
    /// Sets what novelty is worth.
    Weight(f64),
}

impl ExplorationEdit {
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Channels(_) => "tile input",
            Self::TileSize(_) => "tile size",
            Self::Kind(_) => "kind of autoencoder",
            Self::Model(..) => "model file",
            Self::Seen(_) => "seen tiles",
            Self::Weight(_) => "novelty weight",
        }
    }
}

impl Exploration {
    pub(super) fn apply(&mut self, edit: ExplorationEdit) -> Result<()> {
        match edit {
            ExplorationEdit::Channels(channels) => self.channels = Some(channels),
            ExplorationEdit::TileSize(size) => self.tile_size = size,
            ExplorationEdit::Kind(kind) => self.kind = kind,
            ExplorationEdit::Model(kind, Some(path)) => drop(self.models.insert(kind, path)),
            ExplorationEdit::Model(kind, None) => drop(self.models.remove(&kind)),
            ExplorationEdit::Seen(pixels) => self.seen = pixels,
            ExplorationEdit::Weight(weight) => self.weight = weight,
        }
        self.check()
    }

    /// What must hold after every edit, and of every file that is opened.
    pub(super) fn check(&self) -> Result<()> {
        match self.tile_size {
            TileSize::Automatic => {}
            TileSize::Pixels(side) => _ = positive("the tile size", side.into())?,
            TileSize::Metres(side_m) => _ = positive("the tile size", side_m)?,
        }
        not_negative("the novelty weight", self.weight).map(|_| ())
    }
}

impl Default for Exploration {
    fn default() -> Self {
        Self {
            channels: None,
            tile_size: TileSize::Automatic,
            kind: Kind::Wasserstein,
            models: BTreeMap::new(),
            seen: Vec::new(),
            weight: 0.0,
        }
    }
}
