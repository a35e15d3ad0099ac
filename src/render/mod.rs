//! Draws the map with the shaders in `shaders/`.
//!
//! Raw values go to the GPU once. A new stretch, opacity or colour map changes a few uniforms, a
//! new posterior one small table, and a stroke only the tiles that it touched.

mod gpu;
mod image;
mod labels;
mod view;

pub use gpu::{Draw, Gpu};
pub use image::{ImageLayer, ImageStyle, Shading};
pub use labels::{Fill, LabelLayer, LabelStyle};
pub use view::View;
