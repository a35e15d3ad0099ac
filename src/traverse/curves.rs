use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::belief::{Belief, Effort, Likelihood};

/// Readings of one region beyond this many are taken to add nothing.
const MOST_READINGS: usize = 256;
/// The cache starts afresh when it holds this many curves of one effort.
const MOST_CURVES: usize = 1 << 15;

/// The gain curves of one likelihood, worked out on demand and kept. Share it between plans and
/// threads: what it holds changes how soon a result comes, never the result.
#[derive(Debug)]
pub struct GainCurves {
    likelihood: Likelihood,
    fine: Mutex<Cache>,
    coarse: Mutex<Cache>,
}

type Cache = HashMap<Belief, Arc<[f64]>>;

impl GainCurves {
    /// An empty cache.
    pub fn new(likelihood: Likelihood) -> Self {
        Self { likelihood, fine: Mutex::default(), coarse: Mutex::default() }
    }

    /// The likelihood that the curves are for.
    pub fn likelihood(&self) -> &Likelihood {
        &self.likelihood
    }

    /// What each of the next `readings` readings adds to the gain of those before it, in bits.
    pub(super) fn increments(&self, belief: &Belief, readings: usize, effort: Effort) -> Vec<f64> {
        let readings = readings.min(MOST_READINGS);
        if readings == 0 {
            return Vec::new();
        }
        let kept = self.cache(effort).get(belief).filter(|curve| curve.len() > readings).cloned();
        // The lock is not held meanwhile: the work runs on the pool, whose threads may want it.
        let curve = kept.unwrap_or_else(|| {
            let curve: Arc<[f64]> = belief.gain_curve(&self.likelihood, readings, effort, 0).into();
            let mut cache = self.cache(effort);
            if cache.len() >= MOST_CURVES {
                cache.clear();
            }
            cache.insert(belief.clone(), curve.clone());
            curve
        });
        curve[..=readings].windows(2).map(|pair| pair[1] - pair[0]).collect()
    }

    fn cache(&self, effort: Effort) -> MutexGuard<'_, Cache> {
        let cache = match effort {
            Effort::Fine => &self.fine,
            Effort::Coarse => &self.coarse,
        };
        cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
