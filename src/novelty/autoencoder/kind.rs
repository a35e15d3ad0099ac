//! The three ways to give a latent space its shape.

use std::str::FromStr;

use crate::{Error, Result};

/// What an autoencoder asks of its embeddings, besides a good reconstruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// Each tile is a Gaussian, kept near the standard normal.
    Variational,
    /// A critic must not be able to tell the embeddings from standard normal draws.
    Wasserstein,
    /// Embeddings lie near the unit sphere.
    Spherical,
}

impl Kind {
    /// All three, in the order of the paper.
    pub const ALL: [Self; 3] = [Self::Variational, Self::Wasserstein, Self::Spherical];

    /// The short name for files and the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Variational => "vae",
            Self::Wasserstein => "wae",
            Self::Spherical => "sae",
        }
    }

    /// The name to show.
    pub fn title(self) -> &'static str {
        match self {
            Self::Variational => "Variational",
            Self::Wasserstein => "Wasserstein",
            Self::Spherical => "Spherical",
        }
    }
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_meant = |kind: &Self| {
            [kind.name(), kind.title()].iter().any(|name| name.eq_ignore_ascii_case(text))
        };
        let unknown = || Error::invalid(format!("{text:?} is no autoencoder: use vae, wae or sae"));
        Self::ALL.into_iter().find(is_meant).ok_or_else(unknown)
    }
}
