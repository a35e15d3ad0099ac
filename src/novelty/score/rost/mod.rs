//! The baseline of Girdhar et al.: realtime online spatiotemporal topics over visual words.

mod topics;
mod words;

pub use topics::Topics;
pub use words::Words;
