use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::work::Progress;
use crate::{Error, Result};

/// The worker threads. Clones share them.
#[derive(Clone)]
pub struct Pool {
    lanes: Arc<[ThreadPool; 4]>,
    running: Arc<Mutex<Vec<Weak<Running>>>>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

/// Each lane has threads of its own, so that long work never holds up short work.
#[derive(Clone, Copy, Debug)]
pub enum Lane {
    /// What the eye waits for: tiles, spectra, one gain curve.
    Quick,
    /// What follows an edit within seconds: learning, planning.
    Medium,
    /// What the scientist starts and then watches: simulations, maps.
    Long,
    /// What takes minutes, and keeps every thread that it is given: experiments, training.
    Longest,
}

/// Work that has not finished.
#[derive(Debug)]
pub struct Running {
    /// What it does, such as "Planning".
    pub name: &'static str,
    /// How far it is, and the way to cancel it.
    pub progress: Progress,
    /// When it was asked for.
    pub since: Instant,
}

/// The claim on a piece of work's result. Dropping it cancels the work.
pub struct Task<T> {
    progress: Progress,
    result: Receiver<Result<T>>,
}

impl Pool {
    /// `wake` is called from a worker whenever there is a new result.
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        let lane = |name: &'static str| {
            let builder =
                ThreadPoolBuilder::new().thread_name(move |index| format!("{name}-{index}"));
            builder.build().expect("the system can start threads")
        };
        Self {
            lanes: Arc::new(["quick", "medium", "long", "longest"].map(lane)),
            running: Arc::default(),
            wake: Arc::new(wake),
        }
    }

    /// A pool for a thread that [waits](super::Workbench::wait) for its results.
    pub fn for_this_thread() -> Self {
        let thread = std::thread::current();
        Self::new(move || thread.unpark())
    }

    /// Starts a piece of work. If it panics, its result is an error.
    pub fn spawn<T: Send + 'static>(
        &self,
        lane: Lane,
        name: &'static str,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) -> Task<T> {
        let running = self.track(name);
        let (sender, result) = channel();
        let task = Task { progress: running.progress.clone(), result };
        let wake = self.waker();
        self.lanes[lane as usize].spawn(move || {
            let run = || running.progress.check().and_then(|()| work(&running.progress));
            let result = catch_unwind(AssertUnwindSafe(run));
            // Nobody listens once the task is dropped.
            sender.send(result.unwrap_or_else(|panic| Err(fault(name, &*panic)))).ok();
            drop(running);
            wake();
        });
        task
    }

    /// Lists work that is done elsewhere as running, until the result is dropped.
    pub fn track(&self, name: &'static str) -> Arc<Running> {
        let running =
            Arc::new(Running { name, progress: Progress::default(), since: Instant::now() });
        self.list().push(Arc::downgrade(&running));
        running
    }

    /// The unfinished work, oldest first.
    pub fn running(&self) -> Vec<Arc<Running>> {
        self.list().iter().filter_map(Weak::upgrade).collect()
    }

    pub(super) fn waker(&self) -> Arc<dyn Fn() + Send + Sync> {
        self.wake.clone()
    }

    fn list(&self) -> MutexGuard<'_, Vec<Weak<Running>>> {
        let mut list = self.running.lock().unwrap_or_else(PoisonError::into_inner);
        list.retain(|running| running.strong_count() > 0);
        list
    }
}

impl<T> Task<T> {
    /// The result, the first time that this is called after the work has ended.
    pub fn take(&mut self) -> Option<Result<T>> {
        self.result.try_recv().ok()
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

fn fault(name: &str, panic: &(dyn Any + Send)) -> Error {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let cause = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("unknown");
    Error::invalid(format!("{} hit a fault in Outcrop: {cause}", name.to_lowercase()))
}
