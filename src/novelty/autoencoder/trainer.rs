//! Training, an epoch at a time.

use std::time::{Duration, Instant};

use candle_core::{DType, Tensor, Var};
use candle_nn::{Optimizer, ParamsAdamW};
use ndarray::{ArrayView4, ArrayViewMut3, Axis};
use rand::SeedableRng;
use rand::seq::{SliceRandom, index};
use rand_pcg::Pcg64Mcg;

use super::critic::Critic;
use super::network::{Network, Norm};
use super::objective::{CRITIC_WEIGHT, Pass};
use super::ops::{Adam, Moments, keep_freed_memory};
use super::schedule::Schedule;
use super::{Autoencoder, Kind, tiles};
use crate::work::Progress;
use crate::{Error, Result};

/// The most tiles to a step.
const BATCH: usize = 64;
/// The most tiles from which the batch-norm moments are measured after an epoch.
const CALIBRATION_TILES: usize = 256;

/// Changes a copy of a training tile, indexed by row, column and channel, each time it is used.
pub type Augment<'a> = dyn Fn(ArrayViewMut3<f32>, &mut Pcg64Mcg) + Sync + 'a;

/// Trains one autoencoder. A seed gives the same model on any number of threads, however often
/// the training is cancelled and taken up again.
pub struct Trainer {
    network: Network,
    optimiser: Adam,
    critic: Option<Critic>,
    schedule: Schedule,
    random: Pcg64Mcg,
    epochs: usize,
    /// The epoch under way, which outlives a cancellation.
    round: Round,
    best: Autoencoder,
    /// Unknown for a model that came trained, until there are tiles to measure it on.
    best_loss: Option<f32>,
}

/// How an epoch went. A loss is the squared error summed over a tile plus the model's regulariser,
/// though never the critic's term.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Epoch {
    /// Counted from 1.
    pub number: usize,
    /// The mean over the epoch's steps, on augmented tiles.
    pub training_loss: f32,
    /// The mean at the epoch's end, on tiles as they are.
    pub validation_loss: f32,
    /// The rate that the epoch used.
    pub learning_rate: f64,
    /// The speed of the steps, without validation.
    pub train_tiles_per_s: f64,
}

#[derive(Default)]
struct Round {
    order: Vec<usize>,
    done: usize,
    loss_sum: f64,
    time: Duration,
}

impl Trainer {
    /// Starts from random weights, for tiles of 1 to [`MAX_CHANNELS`](super::MAX_CHANNELS) channels.
    pub fn new(kind: Kind, channels: usize, seed: u64) -> Result<Self> {
        tiles::check_channels(channels)?;
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let network = Network::random(kind, channels, &mut random)?;
        let moments = network.normalised_channels().map(Moments::identity).collect();
        Self::start(Autoencoder { network: network.into(), moments }, Some(f32::INFINITY), random)
    }

    /// Goes on from a trained model, which stays the best until an epoch beats it. The optimiser,
    /// the schedule and the critic start afresh.
    pub fn from_model(model: &Autoencoder, seed: u64) -> Result<Self> {
        Self::start(model.clone(), None, Pcg64Mcg::seed_from_u64(seed))
    }

    fn start(best: Autoencoder, best_loss: Option<f32>, mut random: Pcg64Mcg) -> Result<Self> {
        keep_freed_memory();
        let network = best.network.thawed()?;
        let variables = network.weights.values().map(Var::from_tensor);
        let settings = ParamsAdamW { weight_decay: 0.0, ..ParamsAdamW::default() };
        let has_critic = network.kind == Kind::Wasserstein;
        Ok(Self {
            optimiser: Adam::new(variables.collect::<Result<_, _>>()?, settings)?,
            critic: has_critic.then(|| Critic::new(DType::F32, &mut random)).transpose()?,
            network,
            schedule: Schedule::new(),
            random,
            epochs: 0,
            round: Round::default(),
            best,
            best_loss,
        })
    }

    /// Learns from every training tile once, and then measures the loss on the validation tiles,
    /// or on the training tiles if there are none. After a cancellation, a call with the same
    /// tiles finishes the interrupted epoch.
    pub fn epoch(
        &mut self,
        training: ArrayView4<f32>,
        validation: ArrayView4<f32>,
        augment: &Augment<'_>,
        progress: &Progress,
    ) -> Result<Epoch> {
        let count = training.dim().0;
        if count == 0 {
            return Err(Error::invalid("there are no tiles to train on"));
        }
        let validation = if validation.is_empty() { training.view() } else { validation.view() };
        tiles::check_shape(training, self.network.channels)?;
        tiles::check_shape(validation, self.network.channels)?;
        progress.begin(count);
        let best_loss = match self.best_loss {
            Some(loss) => loss,
            None => *self.best_loss.insert(validation_loss(&self.best, validation, progress)?),
        };

        self.learn(training, augment, progress)?;
        let model = self.calibrated(training, augment)?;
        let validation_loss = validation_loss(&model, validation, progress)?;
        if validation_loss < best_loss {
            (self.best, self.best_loss) = (model, Some(validation_loss));
        }
        self.schedule.record(validation_loss);
        self.epochs += 1;
        let round = std::mem::take(&mut self.round);
        Ok(Epoch {
            number: self.epochs,
            training_loss: (round.loss_sum / count as f64) as f32,
            validation_loss,
            learning_rate: self.optimiser.learning_rate(),
            train_tiles_per_s: count as f64 / round.time.as_secs_f64(),
        })
    }

    /// Whether the validation loss has stopped falling, even at a lower rate.
    pub fn is_finished(&self) -> bool {
        self.schedule.is_finished()
    }

    /// The model with the lowest validation loss so far.
    pub fn best(&self) -> Autoencoder {
        self.best.clone()
    }

    /// Takes the steps that are left of this epoch.
    fn learn(
        &mut self,
        training: ArrayView4<f32>,
        augment: &Augment<'_>,
        progress: &Progress,
    ) -> Result<()> {
        let count = training.dim().0;
        if self.round.order.len() != count {
            self.round = Round { order: (0..count).collect(), ..Round::default() };
            self.round.order.shuffle(&mut self.random);
        }
        self.optimiser.set_learning_rate(self.schedule.rate());
        progress.advance(self.round.done)?;
        while self.round.done < count {
            let started = Instant::now();
            // Batches of even size, because a last one of a few tiles would have wild moments.
            let left = &self.round.order[self.round.done..];
            let size = left.len().div_ceil(left.len().div_ceil(BATCH));
            let batch = tiles::augmented_batch(training, &left[..size], augment, &mut self.random)?;
            // Inside the pool, the many short parallel loops need not put their caller to sleep.
            let loss = rayon::scope(|_| self.step(&batch))?;
            self.round.loss_sum += f64::from(loss) * size as f64;
            self.round.done += size;
            self.round.time += started.elapsed();
            progress.advance(size)?;
        }
        Ok(())
    }

    fn step(&mut self, batch: &Tensor) -> Result<f32> {
        let norm = &mut Norm::Batch(&mut Vec::new());
        let Pass { embeddings, mut loss } =
            Pass::new(&self.network, batch, norm, &mut self.random)?;
        let reported = loss.to_scalar::<f32>()?;
        if !reported.is_finite() {
            return Err(Error::invalid("training has diverged: scale the tiles to about 0 to 1"));
        }
        if let Some(critic) = &mut self.critic {
            critic.learn(&embeddings, &mut self.random)?;
            loss = (loss - (critic.score(&embeddings)? * CRITIC_WEIGHT)?)?;
        }
        self.optimiser.backward_step(&loss)?;
        Ok(reported)
    }

    /// The weights as they stand, with moments measured for them. A running average would lag
    /// behind the weights, badly so in the first epochs.
    fn calibrated(&self, training: ArrayView4<f32>, augment: &Augment<'_>) -> Result<Autoencoder> {
        // The same sample each time, or its noise would mislead the schedule.
        let (mut random, count) = (Pcg64Mcg::seed_from_u64(0), training.dim().0);
        let chosen = index::sample(&mut random, count, count.min(CALIBRATION_TILES)).into_vec();
        // A few tiles are drawn several times, to cover the augmentation and the variational noise.
        let chosen = chosen.repeat((BATCH / chosen.len()).max(1));
        let batch = tiles::augmented_batch(training, &chosen, augment, &mut random)?;
        let (network, mut moments) = (self.network.snapshot()?, Vec::new());
        Pass::new(&network, &batch, &mut Norm::Batch(&mut moments), &mut random)?;
        Ok(Autoencoder { network: network.into(), moments: moments.into() })
    }
}

fn validation_loss(
    model: &Autoencoder,
    tiles: ArrayView4<f32>,
    progress: &Progress,
) -> Result<f32> {
    let blocks = model.network.freeze(&model.moments)?;
    // The same noise each time, so that epochs differ by their weights alone.
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let mut sum = 0.0;
    for batch in tiles.axis_chunks_iter(Axis(0), BATCH) {
        progress.check()?;
        let norm = &mut Norm::Fixed(&blocks);
        let pass = Pass::new(&model.network, &tiles::batch(batch)?, norm, &mut random)?;
        sum += f64::from(pass.loss.to_scalar::<f32>()?) * batch.dim().0 as f64;
    }
    Ok((sum / tiles.dim().0 as f64) as f32)
}
