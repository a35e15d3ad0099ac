//! The Wasserstein autoencoder's adversary.
//!
//! The critic scores standard normal draws high and embeddings low. With its slope held to 1, the
//! gap between the two mean scores estimates their Wasserstein distance, which the encoder narrows.

use candle_core::{DType, Device, Module, Result, Tensor, Var};
use candle_nn::{AdamW, Linear, Optimizer, ParamsAdamW};
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::LATENT;
use super::network::{SLOPE, initial, linear};
use super::objective::{lengths, normal};

const HIDDEN: usize = 128;
/// The weight of the penalty on slopes above 1.
const STEEPNESS_WEIGHT: f64 = 10.0;
/// Little momentum, since the critic's target moves.
const ADAM: ParamsAdamW =
    ParamsAdamW { lr: 1e-3, beta1: 0.5, beta2: 0.9, eps: 1e-8, weight_decay: 0.0 };

pub struct Critic {
    pub(super) hidden: [Linear; 2],
    /// One row. A bias would cancel in the gap.
    pub(super) last: Tensor,
    optimiser: AdamW,
}

impl Critic {
    pub fn new(precision: DType, random: &mut Pcg64Mcg) -> Result<Self> {
        let mut variables = Vec::new();
        let mut source = |_, shape: &[usize], inputs| {
            let variable = Var::from_tensor(&initial(shape, inputs, random)?.to_dtype(precision)?)?;
            variables.push(variable.clone());
            Ok(variable.into_inner())
        };
        let first = linear("first", LATENT, HIDDEN, &mut source)?;
        let second = linear("second", HIDDEN, HIDDEN, &mut source)?;
        let last = source("last".into(), &[1, HIDDEN], HIDDEN)?;
        Ok(Self { hidden: [first, second], last, optimiser: AdamW::new(variables, ADAM)? })
    }

    /// The mean score of some points, higher where they look like normal draws.
    pub fn score(&self, points: &Tensor) -> Result<Tensor> {
        self.activate(points)?.0.matmul(&self.last.t()?)?.mean_all()
    }

    /// Takes one step towards telling these embeddings from normal draws.
    pub fn learn(&mut self, embeddings: &Tensor, random: &mut Pcg64Mcg) -> Result<()> {
        let loss = self.loss(&embeddings.detach(), random)?;
        self.optimiser.backward_step(&loss)
    }

    pub(super) fn loss(&self, embeddings: &Tensor, random: &mut Pcg64Mcg) -> Result<Tensor> {
        let (count, precision) = (embeddings.dim(0)?, embeddings.dtype());
        let draws = normal(embeddings.shape(), random)?.to_dtype(precision)?;
        let shares: Vec<f32> = random.random_iter().take(count).collect();
        let shares = Tensor::from_vec(shares, (count, 1), &Device::Cpu)?.to_dtype(precision)?;
        let between = (embeddings + (&draws - embeddings)?.broadcast_mul(&shares)?)?;
        let steepness = (lengths(&self.gradient(&between)?)? - 1.0)?.relu()?.sqr()?.mean_all()?;
        (self.score(embeddings)? - self.score(&draws)?)? + (steepness * STEEPNESS_WEIGHT)?
    }

    /// The gradient of each point's score, written out because candle differentiates only once.
    pub(super) fn gradient(&self, points: &Tensor) -> Result<Tensor> {
        let (_, slopes) = self.activate(points)?;
        let mut layers = self.hidden.iter().zip(slopes).rev();
        layers.try_fold(self.last.clone(), |above, (layer, slopes)| {
            slopes.broadcast_mul(&above)?.matmul(layer.weight())
        })
    }

    /// The last hidden values, and the slope of each layer's leaky ReLU where the points met it.
    fn activate(&self, points: &Tensor) -> Result<(Tensor, Vec<Tensor>)> {
        let (mut values, mut slopes) = (points.clone(), Vec::new());
        for layer in &self.hidden {
            let sums = layer.forward(&values)?;
            let is_positive = sums.detach().gt(0f32)?.to_dtype(sums.dtype())?;
            let slope = is_positive.affine(f64::from(1.0 - SLOPE), f64::from(SLOPE))?;
            values = (sums * &slope)?;
            slopes.push(slope);
        }
        Ok((values, slopes))
    }
}
