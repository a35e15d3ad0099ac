//! Autoencoders as safetensors files.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use candle_core::safetensors::Load;
use candle_core::{DType, Device, Tensor};
use safetensors::SafeTensors;
use serde::{Deserialize, Serialize};

use super::network::{Network, Weights};
use super::ops::Moments;
use super::{Autoencoder, tiles};
use crate::disk::write_atomically;
use crate::{Error, Result};

/// The entry of the file's metadata that holds a [`Header`] as JSON.
const KEY: &str = "outcrop.autoencoder";
const VERSION: u64 = 1;
/// A model takes about 4 MB, so a file past this is something else and is not read.
const MAX_BYTES: u64 = 64 << 20;

/// What went wrong with a file, before it has the file's name.
type Fault = Box<dyn std::error::Error>;

#[derive(Serialize, Deserialize)]
struct Header {
    version: u64,
    kind: String,
    channels: usize,
    /// Of the tensors' bytes, in the order of their names.
    crc32: u32,
    metadata: BTreeMap<String, String>,
}

impl Autoencoder {
    /// Writes the model with the caller's `metadata`. A failure leaves an earlier file whole.
    pub fn save(&self, path: impl AsRef<Path>, metadata: BTreeMap<String, String>) -> Result<()> {
        let path = path.as_ref();
        write_atomically(path, &self.to_bytes(metadata).map_err(|cause| Error::file(path, cause))?)
    }

    /// Reads a model, and the metadata that it was saved with.
    pub fn load(path: impl AsRef<Path>) -> Result<(Self, BTreeMap<String, String>)> {
        let path = path.as_ref();
        let model = read(path).and_then(|bytes| Self::from_bytes(&bytes));
        model.map_err(|cause| Error::file(path, cause))
    }

    fn to_bytes(&self, metadata: BTreeMap<String, String>) -> Result<Vec<u8>, Fault> {
        let mut tensors = self.network.weights.clone();
        for (block, Moments { mean, scale }) in self.moments.iter().enumerate() {
            for (name, values) in moment_names(block).into_iter().zip([mean, scale]) {
                tensors.insert(name, Tensor::new(values.as_slice(), &Device::Cpu)?);
            }
        }
        let header = Header {
            version: VERSION,
            kind: self.kind().name().to_owned(),
            channels: self.channels(),
            crc32: checksum(&tensors),
            metadata,
        };
        let entries = HashMap::from([(KEY.to_owned(), serde_json::to_string(&header)?)]);
        Ok(safetensors::serialize(&tensors, Some(entries))?)
    }

    fn from_bytes(bytes: &[u8]) -> Result<(Self, BTreeMap<String, String>), Fault> {
        let header = header(bytes)?;
        tiles::check_channels(header.channels)?;
        let mut tensors = Weights::new();
        for (name, view) in SafeTensors::deserialize(bytes)?.iter() {
            tensors.insert(name.to_owned(), view.load(&Device::Cpu)?);
        }
        if checksum(&tensors) != header.crc32 {
            return Err("the model is damaged: its weights do not match their checksum".into());
        }
        let take = |name: String, shape: &[usize]| match tensors.get(&name) {
            Some(tensor) if tensor.dims() == shape && tensor.dtype() == DType::F32 => {
                Ok(tensor.clone())
            }
            _ => Err(candle_core::Error::Msg(format!(
                "the model is damaged: it lacks {name} as floats of shape {shape:?}"
            ))),
        };
        let source = &mut |name, shape: &[usize], _| take(name, shape);
        let network = Network::new(header.kind.parse()?, header.channels, source)?;
        let mut moments = Vec::new();
        for (block, channels) in network.normalised_channels().enumerate() {
            let [mean, scale] = moment_names(block).map(|name| take(name, &[channels])?.to_vec1());
            moments.push(Moments { mean: mean?, scale: scale? });
        }
        Ok((Self { network: network.into(), moments: moments.into() }, header.metadata))
    }
}

fn header(bytes: &[u8]) -> Result<Header, Fault> {
    let (_, contents) = SafeTensors::read_metadata(bytes)
        .map_err(|cause| format!("not a safetensors file, or a damaged one ({cause})"))?;
    let text = contents.metadata().as_ref().and_then(|entries| entries.get(KEY));
    let text = text.ok_or("a safetensors file, but not one of Outcrop's autoencoders")?;
    let damaged = |cause| format!("the model's description is damaged ({cause})");
    // The version comes first, since another version may have other fields.
    let fields: serde_json::Value = serde_json::from_str(text).map_err(damaged)?;
    let version = &fields["version"];
    if version != VERSION {
        return Err(format!("the model has format {version}; this Outcrop reads {VERSION}").into());
    }
    Ok(serde_json::from_value(fields).map_err(damaged)?)
}

fn moment_names(block: usize) -> [String; 2] {
    ["mean", "scale"].map(|moment| format!("norm.{block}.{moment}"))
}

fn checksum(tensors: &Weights) -> u32 {
    let mut crc = flate2::Crc::new();
    tensors.values().for_each(|tensor| crc.update(&safetensors::View::data(tensor)));
    crc.sum()
}

fn read(path: &Path) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(MAX_BYTES).read_to_end(&mut bytes)? as u64 == MAX_BYTES {
        return Err("too large to be one of Outcrop's autoencoders".into());
    }
    Ok(bytes)
}
