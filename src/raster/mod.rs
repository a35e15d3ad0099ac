//! Painted rasters as sparse copy-on-write tiles, the shapes that paint them, and colour maps.

mod areas;
mod colour;
mod cut;
mod labels;
mod pyramid;
mod shape;
mod simd;
mod tile;

pub use colour::{ColourMap, Ratio, Rgb, Stretch, category_colour, hex};
pub use labels::{Label, Labels, Span};
pub use pyramid::PyramidTile;
pub use shape::Shape;
pub(crate) use simd::vectorised;
