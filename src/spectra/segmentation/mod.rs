//! Regions that follow the spectra: a magic wand, and the division of a whole area.
//! `docs/regions.md` describes the methods.

mod divide;
mod features;
mod merge;
mod wand;

pub use divide::{MOST_REGIONS, segment};
pub use wand::wand;
