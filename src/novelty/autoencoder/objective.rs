//! What each autoencoder is asked to minimise. Every term is a mean over tiles.

use candle_core::{Device, Result, Shape, Tensor};
use rand_distr::{Distribution, StandardNormal};
use rand_pcg::Pcg64Mcg;

use super::network::{Network, Norm};
use super::ops::squared_error;
use super::{Kind, LATENT};

/// The weights of the regularisers, against the squared error summed over a tile.
const DIVERGENCE_WEIGHT: f64 = 1.0;
const SPHERE_WEIGHT: f64 = 10.0;
pub const CRITIC_WEIGHT: f64 = 1.0;

/// A batch's trip through the network.
pub struct Pass {
    pub embeddings: Tensor,
    /// Everything but the critic's term, whose meaning shifts as the critic learns.
    pub loss: Tensor,
}

impl Pass {
    pub fn new(
        network: &Network,
        tiles: &Tensor,
        norm: &mut Norm,
        random: &mut Pcg64Mcg,
    ) -> Result<Self> {
        let code = network.encode(tiles, norm)?;
        let (embeddings, penalty) = match network.kind {
            Kind::Variational => {
                let mean = code.narrow(1, 0, LATENT)?;
                // The limits keep a wild step from overflowing the exponential.
                let log_variance = code.narrow(1, LATENT, LATENT)?.clamp(-20f32, 20f32)?;
                let noise = ((&log_variance * 0.5)?.exp()? * normal(mean.shape(), random)?)?;
                ((&mean + noise)?, Some((divergence(&mean, &log_variance)? * DIVERGENCE_WEIGHT)?))
            }
            Kind::Wasserstein => (code, None),
            Kind::Spherical => (code.clone(), Some((off_sphere(&code)? * SPHERE_WEIGHT)?)),
        };
        let drawn = network.decode(&embeddings, norm)?;
        let error = (squared_error(&drawn, tiles)? / tiles.dim(0)? as f64)?;
        Ok(Self { embeddings, loss: penalty.map_or(Ok(error.clone()), |term| error + term)? })
    }
}

/// The Kullback-Leibler divergence of diagonal Gaussians from the standard normal, in nats.
pub fn divergence(mean: &Tensor, log_variance: &Tensor) -> Result<Tensor> {
    let terms = ((mean.sqr()? + log_variance.exp()?)? - log_variance)?.affine(0.5, -0.5)?;
    terms.sum(1)?.mean_all()
}

/// The distance of rows from the unit sphere.
pub fn off_sphere(rows: &Tensor) -> Result<Tensor> {
    (lengths(rows)? - 1.0)?.abs()?.mean_all()
}

/// The length of each row, with a gradient that stays finite at zero.
pub fn lengths(rows: &Tensor) -> Result<Tensor> {
    (rows.sqr()?.sum(1)? + 1e-12)?.sqrt()
}

/// Standard normal draws. candle's own cannot be seeded on the CPU.
pub fn normal(shape: &Shape, random: &mut Pcg64Mcg) -> Result<Tensor> {
    let values: Vec<f32> = StandardNormal.sample_iter(random).take(shape.elem_count()).collect();
    Tensor::from_vec(values, shape, &Device::Cpu)
}
