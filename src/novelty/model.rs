use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use ndarray::{Array2, ArrayView3, Axis, s};

use super::autoencoder::{Autoencoder, Kind, LATENT};
use super::{Channels, Embedding, Scaling, Tile, Tiles};
use crate::work::Progress;
use crate::{Error, Result};

/// An autoencoder with the scaling of its input, which together work on any scene.
///
/// Clones share the weights, and only clones are equal.
#[derive(Clone, Debug)]
pub struct Model {
    pub(super) autoencoder: Arc<Autoencoder>,
    pub(super) scaling: Scaling,
}

/// The entry of a model file's metadata that holds the scaling as JSON.
const SCALING_KEY: &str = "scaling";

/// Tiles that are unpacked to floats at a time.
const BATCH: usize = 256;

impl Model {
    /// Reads a safetensors file that [`Self::save`] wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let (autoencoder, metadata) = Autoencoder::load(&path)?;
        let scaling = (metadata.get(SCALING_KEY))
            .and_then(|json| serde_json::from_str::<Scaling>(json).ok())
            .filter(|it| it.is_sound() && it.channels().count() == autoencoder.channels())
            .ok_or_else(|| Error::file(path, "the model's input scaling is missing or damaged"))?;
        Ok(Self { autoencoder: autoencoder.into(), scaling })
    }

    /// Writes the weights and the scaling to one safetensors file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let scaling = serde_json::to_string(&self.scaling).expect("a scaling is plain numbers");
        self.autoencoder.save(path, BTreeMap::from([(SCALING_KEY.to_owned(), scaling)]))
    }

    /// Which autoencoder it is.
    pub fn kind(&self) -> Kind {
        self.autoencoder.kind()
    }

    /// What the tiles that it is given must hold.
    pub fn channels(&self) -> Channels {
        self.scaling.channels()
    }

    /// Embeds every usable tile.
    pub fn embed(&self, tiles: &Tiles, progress: &Progress) -> Result<Embedding> {
        let usable = tiles.tiling().usable();
        let mut points = Array2::zeros((0, LATENT));
        progress.begin(usable.len());
        for batch in usable.chunks(BATCH) {
            let inputs = tiles.inputs(batch, &self.scaling)?;
            let encoded = self.autoencoder.encode(inputs.view(), &progress.part())?;
            points.append(Axis(0), encoded.view()).expect("rows of one length");
            progress.advance(batch.len())?;
        }
        // Far below where sums of squares overflow.
        if !points.iter().all(|value| value.abs() < 1e12) {
            return Err(Error::invalid("the model's embeddings are not finite; train it again"));
        }
        Ok(Embedding::new(tiles.tiling().clone(), points))
    }

    /// For each of a few usable tiles, what the network is shown and what it draws from the
    /// embedding, both in the form of [`Tiles::thumbnail`].
    pub fn reconstructions(&self, tiles: &Tiles, shown: &[Tile]) -> Result<Vec<[Vec<u8>; 2]>> {
        let inputs = tiles.inputs(shown, &self.scaling)?;
        let outputs = self.autoencoder.reconstruct(inputs.view())?;
        let picture = |tile: ArrayView3<'_, f32>| {
            tile.slice(s![.., .., ..3]).iter().map(|value| (value * 255.0).round() as u8).collect()
        };
        let pairs = inputs.outer_iter().zip(outputs.outer_iter());
        Ok(pairs.map(|(input, output)| [picture(input), picture(output)]).collect())
    }
}

impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.autoencoder, &other.autoencoder)
    }
}
