//! The commands that work on an image's tiles, without a mission.

mod explore;
mod puck;
mod rank;
mod train;

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
pub use puck::Puck;

use super::report::Report;
use crate::cli::progress;
use crate::mission::Guard;
use crate::novelty::{Channels, Embedding, Model, Source, TileSize, Tiles};
use crate::scene::{Image, Terrain};
use crate::{Error, Result};

#[derive(Subcommand)]
pub enum Novelty {
    /// Train an autoencoder on the tiles of an image
    Train(train::Train),
    /// Walk from tile to tile, always to the most novel, and measure the entropy of what was seen
    Explore(explore::Explore),
    /// List the tiles that are least like any that has been seen
    Rank(rank::Rank),
}

/// An image and how it is cut.
#[derive(Args)]
#[command(next_help_heading = "Tiles")]
struct Scene {
    /// A raster or a coloured point cloud
    #[arg(help_heading = None)]
    image: PathBuf,
    /// A tile's side on the ground [default: 64 pixels, unless the image is tiny or huge]
    #[arg(long, value_name = "METRES")]
    tile_size: Option<f64>,
    /// A tile's side in the image
    #[arg(long, value_name = "PIXELS", conflicts_with = "tile_size")]
    tile_pixels: Option<u32>,
    /// For an image with no map projection
    #[arg(long, value_name = "METRES")]
    pixel_size: Option<f64>,
    /// A terrain model, for colour with height
    #[arg(long, value_name = "RASTER")]
    elevation: Option<PathBuf>,
}

impl Novelty {
    pub fn run(self) -> Result<Report> {
        match self {
            Self::Train(command) => command.run(),
            Self::Explore(command) => command.run(),
            Self::Rank(command) => command.run(),
        }
    }
}

impl Scene {
    fn guard(&self) -> Guard {
        Guard::default().reading([&self.image]).reading(&self.elevation)
    }

    /// An image as these options cut it, with the given channels or those that suit it.
    fn source(&self, image: &Path, channels: Option<Channels>) -> Result<Source> {
        let source = Source::new(Image::open(image)?);
        let terrain = self.elevation.as_ref().map(|it| Terrain::open(it, source.image.grid()));
        let suited = if terrain.is_some() { Channels::ColourAndHeight } else { source.channels };
        let size = self.tile_size.map(TileSize::Metres).or(self.tile_pixels.map(TileSize::Pixels));
        Ok(Source {
            channels: channels.unwrap_or(suited),
            size: size.unwrap_or_default(),
            pixel_size_m: self.pixel_size,
            terrain: terrain.transpose()?,
            ..source
        })
    }

    fn tiles(&self, image: &Path, channels: Option<Channels>) -> Result<Tiles> {
        progress::reported("Cutting tiles", |progress| {
            Tiles::cut(&self.source(image, channels)?, progress)
        })
    }
}

/// Blames the model's file if it does not suit the tiles.
fn embed(model: &Model, path: &Path, tiles: &Tiles) -> Result<Embedding> {
    progress::reported("Embedding", |progress| model.embed(tiles, progress))
        .map_err(|cause| Error::file(path, cause))
}
