//! Finding ground that is unlike what has been seen, after Puck et al.
//!
//! A [`Source`] is cut into [`Tiles`], on which a [`Training`] makes a [`Model`]. The model gives
//! the tiles an [`Embedding`], a [`Strategy`] turns that into a [`Scorer`], and an [`Explorer`]
//! ranks tiles by it. `docs/novelty.md` describes the method.

pub mod autoencoder;
mod clusters;
mod embedding;
mod entropy;
mod explorer;
mod kmeans;
mod model;
mod score;
mod tiles;
mod training;
mod tree;
pub mod tsne;

pub use clusters::Clusters;
pub use embedding::Embedding;
pub use explorer::{Candidates, Explorer, Scored};
pub use model::Model;
pub use score::{Likeness, Likenesses, Scorer, Strategy, Words};
pub use tiles::{Channels, Layout, SIDE, Scaling, Source, State, Tile, TileSize, Tiles, Tiling};
pub use training::Training;
pub use tree::{Node, Tree};
