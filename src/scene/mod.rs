//! Images, class maps and terrain, in and out of the files that they come in.

mod band;
mod batches;
mod blocks;
mod cache;
mod class_map;
mod corrections;
mod fill;
mod format;
mod heights;
mod image;
mod instrument;
mod length;
mod mask;
mod overlay;
mod palette;
pub mod point_cloud;
mod survey;
mod terrain;
pub mod vectors;
mod write;

pub use band::{Band, is_wavelength_range, wavelength_nm};
pub(crate) use batches::{Batch, Integers, LANES, Lanes, Pairs};
pub use class_map::{Class, ClassMap};
pub use corrections::Corrections;
pub use format::EnviHeader;
pub use heights::HeightScale;
pub use image::Image;
pub use instrument::Instrument;
pub use mask::read_mask;
pub use overlay::Overlay;
pub use terrain::Terrain;
pub use write::{files_written, write_cube, write_layers};

use crate::geo::PixelRect;

/// Cuts a window into runs of whole rows that are worth one read and fit in the cache.
fn strips(window: PixelRect, bands: usize) -> impl Iterator<Item = PixelRect> {
    const VALUES: usize = 1 << 18;
    let height = (VALUES / (window.width as usize * bands).max(1)).max(1);
    window.rows().step_by(height).map(move |row| {
        PixelRect::spanning(window.cols(), row..window.rows().end.min(row + height as u32))
    })
}
