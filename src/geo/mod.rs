//! Pixel grids, map coordinates, bodies and ground distance.

mod alignment;
mod body;
mod crs;
mod grid;
mod pixel;
mod places;
mod registration;
mod ruler;
mod setup;

pub use alignment::{Alignment, Tie};
pub(crate) use body::Body;
pub use grid::Grid;
pub use pixel::{Pixel, PixelRect};
pub use places::Places;
pub use registration::Registration;
pub use ruler::Ruler;
pub(crate) use setup::{prepare_gdal, with_warnings};

/// The point at `share` of the way from `a` to `b`.
pub(crate) fn lerp<const N: usize>(a: [f64; N], b: [f64; N], share: f64) -> [f64; N] {
    std::array::from_fn(|axis| a[axis] + share * (b[axis] - a[axis]))
}
