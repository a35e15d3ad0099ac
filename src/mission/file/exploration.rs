//! The file's section on novelty.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::read::absolute;
use super::schema;
use super::write::relative;
use crate::geo::Pixel;
use crate::novelty::{self, Channels};
use crate::{Result, mission};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exploration {
    input: Option<Input>,
    tile_size: Option<TileSize>,
    autoencoder: Option<String>,
    /// By the name of the autoencoder.
    #[serde(default)]
    models: BTreeMap<String, PathBuf>,
    seen: Vec<schema::Pixel>,
    weight: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Input {
    Colour,
    ColourAndHeight,
    Components,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum TileSize {
    Pixels(u32),
    Metres(f64),
}

impl Exploration {
    pub fn of(exploration: &mission::Exploration, folder: &Path) -> Self {
        let mission::Exploration { channels, tile_size, kind, models, seen, weight } = exploration;
        Self {
            input: channels.map(|channels| match channels {
                Channels::Colour => Input::Colour,
                Channels::ColourAndHeight => Input::ColourAndHeight,
                Channels::Components => Input::Components,
            }),
            tile_size: match *tile_size {
                novelty::TileSize::Automatic => None,
                novelty::TileSize::Pixels(side) => Some(TileSize::Pixels(side)),
                novelty::TileSize::Metres(side_m) => Some(TileSize::Metres(side_m)),
            },
            autoencoder: Some(kind.name().to_owned()),
            models: (models.iter())
                .map(|(kind, path)| (kind.name().to_owned(), relative(path, folder)))
                .collect(),
            seen: seen.iter().map(|pixel| [pixel.col, pixel.row]).collect(),
            weight: *weight,
        }
    }

    pub fn read(self, folder: &Path) -> Result<mission::Exploration> {
        let usual_kind = mission::Exploration::default().kind;
        let exploration = mission::Exploration {
            channels: self.input.map(|input| match input {
                Input::Colour => Channels::Colour,
                Input::ColourAndHeight => Channels::ColourAndHeight,
                Input::Components => Channels::Components,
            }),
            tile_size: match self.tile_size {
                None => novelty::TileSize::Automatic,
                Some(TileSize::Pixels(side)) => novelty::TileSize::Pixels(side),
                Some(TileSize::Metres(side_m)) => novelty::TileSize::Metres(side_m),
            },
            kind: self.autoencoder.map_or(Ok(usual_kind), |name| name.parse())?,
            models: (self.models.into_iter())
                .map(|(name, path)| Ok((name.parse()?, absolute(&path, folder))))
                .collect::<Result<_>>()?,
            seen: self.seen.into_iter().map(|[col, row]| Pixel::new(col, row)).collect(),
            weight: self.weight,
        };
        exploration.check().map(|()| exploration)
    }
}
