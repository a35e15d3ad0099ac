//! The architecture that the three autoencoders share.

use std::collections::BTreeMap;

use candle_core::{Device, Module, Result, Tensor, Var};
use candle_nn::Linear;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::ops::{Block, Frozen, Moments, Resample};
use super::{Kind, LATENT, TILE_SIDE};

/// Channels after each block of the encoder.
const WIDTHS: [usize; DEPTH] = [16, 32, 64, 128, 256];
/// Blocks in the encoder, and in the decoder.
pub const DEPTH: usize = 5;
/// Pixels along the smallest image.
const CORE_SIDE: usize = TILE_SIDE >> DEPTH;
const CORE: usize = CORE_SIDE * CORE_SIDE * WIDTHS[DEPTH - 1];
/// Of every leaky ReLU, below zero.
pub const SLOPE: f32 = 0.2;

/// Tensors by the names that they have in a file.
pub type Weights = BTreeMap<String, Tensor>;

/// Supplies a tensor, given its name, its shape and the inputs to each output of its layer.
pub type Source<'a> = dyn FnMut(String, &[usize], usize) -> Result<Tensor> + 'a;

/// Draws a layer's first values uniformly within ±1/√inputs.
pub fn initial(shape: &[usize], inputs: usize, random: &mut Pcg64Mcg) -> Result<Tensor> {
    let bound = (inputs as f32).sqrt().recip();
    let values = (0..shape.iter().product()).map(|_: usize| random.random_range(-bound..bound));
    Tensor::from_vec(values.collect(), shape, &Device::Cpu)
}

pub fn linear(name: &str, inputs: usize, outputs: usize, source: &mut Source) -> Result<Linear> {
    let weight = source(format!("{name}.weight"), &[outputs, inputs], inputs)?;
    Ok(Linear::new(weight, Some(source(format!("{name}.bias"), &[outputs], inputs)?)))
}

pub struct Network {
    pub kind: Kind,
    pub channels: usize,
    /// The same tensors as in the layers.
    pub weights: Weights,
    encoder: Vec<Block>,
    to_code: Linear,
    from_code: Linear,
    decoder: Vec<Block>,
}

impl Network {
    pub fn new(kind: Kind, channels: usize, source: &mut Source) -> Result<Self> {
        let mut weights = Weights::new();
        let source: &mut Source = &mut |name, shape, inputs| {
            let tensor = source(name.clone(), shape, inputs)?;
            weights.insert(name, tensor.clone());
            Ok(tensor)
        };
        let widths = [[channels].as_slice(), &WIDTHS].concat();
        let mirrored: Vec<_> = widths.iter().copied().rev().collect();
        let code = if kind == Kind::Variational { 2 * LATENT } else { LATENT };

        let encoder = blocks("encoder", Resample::Halve, &widths, source)?;
        let to_code = linear("to_code", CORE, code, source)?;
        let from_code = linear("from_code", LATENT, CORE, source)?;
        let mut decoder = blocks("decoder", Resample::Double, &mirrored, source)?;
        // Height and principal components stray outside 0 to 1, so the output is left unbounded.
        decoder[DEPTH - 1].slope = 1.0;
        Ok(Self { kind, channels, weights, encoder, to_code, from_code, decoder })
    }

    /// Random weights that start by drawing a nearly even grey from nearly noiseless embeddings,
    /// which saves the first epochs from unlearning a loud picture.
    pub fn random(kind: Kind, channels: usize, random: &mut Pcg64Mcg) -> Result<Self> {
        let last = format!("decoder.{}", DEPTH - 1);
        Self::new(kind, channels, &mut |name, shape, inputs| {
            let values = initial(shape, inputs, random)?;
            match name.rsplit_once('.') {
                Some((layer, "kernel")) if layer == last => values * 0.1,
                Some((layer, "bias")) if layer == last => values.affine(0.1, 0.5),
                Some(("to_code", "bias")) if kind == Kind::Variational => {
                    let log_variances = (values.narrow(0, LATENT, LATENT)? - 4.0)?;
                    Tensor::cat(&[values.narrow(0, 0, LATENT)?, log_variances], 0)
                }
                _ => Ok(values),
            }
        })
    }

    /// A copy that can learn.
    pub fn thawed(&self) -> Result<Self> {
        self.mapped(|tensor| Ok(Var::from_tensor(&tensor.detach())?.into_inner()))
    }

    /// A copy that further learning leaves alone.
    pub fn snapshot(&self) -> Result<Self> {
        self.mapped(|tensor| tensor.detach().copy())
    }

    fn mapped(&self, map: impl Fn(&Tensor) -> Result<Tensor>) -> Result<Self> {
        Self::new(self.kind, self.channels, &mut |name, _, _| map(&self.weights[&name]))
    }

    /// The channels that each block normalises, the encoder's first.
    pub fn normalised_channels(&self) -> impl Iterator<Item = usize> {
        self.encoder.iter().chain(&self.decoder).map(|block| block.kernel.dims()[2])
    }

    /// Each tile's embedding, followed by its log variances if the model is variational.
    pub fn encode(&self, tiles: &Tensor, norm: &mut Norm) -> Result<Tensor> {
        self.to_code.forward(&norm.through(&self.encoder, 0, tiles)?.flatten_from(1)?)
    }

    pub fn decode(&self, embeddings: &Tensor, norm: &mut Norm) -> Result<Tensor> {
        let core = self.from_code.forward(embeddings)?;
        let core = core.reshape(((), CORE_SIDE, CORE_SIDE, WIDTHS[DEPTH - 1]))?;
        norm.through(&self.decoder, DEPTH, &core)
    }

    /// Prepares as many blocks as there are moments, the encoder's first.
    pub fn freeze(&self, moments: &[Moments]) -> Result<Vec<Frozen>> {
        let blocks = self.encoder.iter().chain(&self.decoder);
        blocks.zip(moments).map(|(block, moments)| block.freeze(moments)).collect()
    }
}

fn blocks(
    name: &str,
    resample: Resample,
    widths: &[usize],
    source: &mut Source,
) -> Result<Vec<Block>> {
    let block = |(index, &[inputs, outputs]): (usize, &[usize; 2])| {
        let kernel =
            source(format!("{name}.{index}.kernel"), &[3, 3, inputs, outputs], 9 * inputs)?;
        let bias = source(format!("{name}.{index}.bias"), &[outputs], 9 * inputs)?;
        Ok(Block { resample, slope: SLOPE, kernel, bias })
    };
    widths.array_windows().enumerate().map(block).collect()
}

/// Where batch normalisation gets its moments.
pub enum Norm<'a> {
    /// From the batch at hand. Each block's are added to the list.
    Batch(&'a mut Vec<Moments>),
    /// From blocks that have them built in.
    Fixed(&'a [Frozen]),
}

impl Norm<'_> {
    /// Runs images through `blocks`, which start at the network's `first` block.
    fn through(&mut self, blocks: &[Block], first: usize, images: &Tensor) -> Result<Tensor> {
        (first..).zip(blocks).try_fold(images.clone(), |images, (index, block)| match self {
            Self::Fixed(frozen) => frozen[index].apply(&images),
            Self::Batch(measured) => {
                let (images, moments) = block.train(&images)?;
                measured.push(moments);
                Ok(images)
            }
        })
    }
}
