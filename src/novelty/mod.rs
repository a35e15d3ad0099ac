//! Finding ground that is unlike what has been seen.

pub mod autoencoder;
pub mod tsne;
