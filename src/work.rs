//! Progress and cancellation, shared between a piece of work and whoever waits for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::{Error, Result};

/// A handle on running work. Clones share one state; the default is work that nobody watches.
///
/// ```
/// let progress = outcrop::work::Progress::default();
/// progress.begin(4);
/// progress.advance(1)?;
/// assert_eq!(progress.fraction(), Some(0.25));
/// progress.cancel();
/// assert!(progress.advance(1).is_err());
/// # Ok::<(), outcrop::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Progress {
    cancelled: Arc<AtomicBool>,
    steps: Arc<Steps>,
}

#[derive(Debug, Default)]
struct Steps {
    done: AtomicUsize,
    total: AtomicUsize,
}

impl Progress {
    /// Starts a stage of `total` steps.
    pub fn begin(&self, total: usize) {
        self.steps.done.store(0, Relaxed);
        self.steps.total.store(total, Relaxed);
    }

    /// Counts finished steps, and fails once the work is cancelled.
    pub fn advance(&self, steps: usize) -> Result<()> {
        self.steps.done.fetch_add(steps, Relaxed);
        self.check()
    }

    /// Fails once the work is cancelled.
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Asks the work to stop at its next check.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// The finished share of the current stage, if its length is known.
    pub fn fraction(&self) -> Option<f32> {
        let total = self.steps.total.load(Relaxed);
        (total > 0).then(|| (self.steps.done.load(Relaxed) as f32 / total as f32).min(1.0))
    }

    /// A handle for one part of the work: cancelled with the whole, but with steps of its own.
    pub fn part(&self) -> Self {
        Self { cancelled: self.cancelled.clone(), steps: Arc::default() }
    }
}
