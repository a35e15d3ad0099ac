//! Pixel grids, map coordinates, bodies and ground distance.

mod pixel;

pub use pixel::{Pixel, PixelRect};
