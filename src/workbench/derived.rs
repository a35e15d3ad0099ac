//! Results that are kept for as long as their inputs stay the same.
//!
//! Each place that calls one of these methods has its own slot, told apart by the type of its
//! closure. The closure may capture nothing, so a result cannot depend on more than its inputs.

use std::any::{Any, TypeId};
use std::cell::RefMut;
use std::collections::HashMap;
use std::sync::mpsc::{Receiver, channel};

use super::{Lane, Task, Workbench};
use crate::work::Progress;
use crate::{Error, Result, Shared};

/// A result, or why there is none yet.
pub type Outcome<T> = std::result::Result<T, Unready>;

/// Why there is no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unready {
    /// It, or something that it needs, is being worked out.
    Working,
    /// It, or something that it needs, failed or was cancelled.
    Failed(Error),
}

/// What to show of a result: the last one stays while the next is worked out.
#[derive(Clone, Debug)]
pub struct Latest<T> {
    /// The result, which is stale unless `state` is `Ok`.
    pub value: Option<T>,
    /// How the newest request stands.
    pub state: Outcome<()>,
}

/// The items that a piece of work has yielded so far.
#[derive(Clone, Debug)]
pub struct Stream<T> {
    /// In the order in which they came.
    pub items: Shared<Vec<T>>,
    /// `Ok` once there will be no more.
    pub state: Outcome<()>,
}

/// Hands one item of a [`Stream`] over.
pub type Yield<'a, T> = &'a (dyn Fn(T) + Sync);

#[derive(Default)]
pub(super) struct Slots {
    by_place: HashMap<(TypeId, usize), Box<dyn Any>>,
    /// Counts [`Workbench::retry`]. A failure from before the last one is tried again.
    attempt: u64,
}

struct Job<I, O> {
    inputs: I,
    attempt: u64,
    task: Task<O>,
    outcome: Outcome<O>,
}

impl Workbench {
    /// The result of `work` on a worker. New inputs cancel the work on the old ones.
    pub fn derive<I, O, W>(&self, lane: Lane, name: &'static str, inputs: I, work: W) -> Outcome<O>
    where
        I: Clone + PartialEq + Send + 'static,
        O: Clone + Send + 'static,
        W: FnOnce(I, &Progress) -> Result<O> + Send + 'static,
    {
        self.derive_of(0, lane, name, inputs, work)
    }

    /// Like [`Self::derive`], for a place that keeps several results, told apart by `instance`.
    pub fn derive_of<I, O, W>(
        &self,
        instance: usize,
        lane: Lane,
        name: &'static str,
        inputs: I,
        work: W,
    ) -> Outcome<O>
    where
        I: Clone + PartialEq + Send + 'static,
        O: Clone + Send + 'static,
        W: FnOnce(I, &Progress) -> Result<O> + Send + 'static,
    {
        let attempt = self.attempt();
        let start = |inputs| self.pool.spawn(lane, name, move |progress| work(inputs, progress));
        Job::poll(&mut self.slot::<W, _>(instance), inputs, attempt, start)
    }

    /// Like [`Self::derive`], for work that yields items as it goes. One place may keep several
    /// streams going, told apart by `instance`.
    pub fn stream<I, T, W>(
        &self,
        lane: Lane,
        name: &'static str,
        instance: usize,
        inputs: I,
        work: W,
    ) -> Stream<T>
    where
        I: Clone + PartialEq + Send + 'static,
        T: Clone + Send + 'static,
        W: FnOnce(I, Yield<'_, T>, &Progress) -> Result<()> + Send + 'static,
    {
        type Feed<T> = (Receiver<T>, Shared<Vec<T>>);
        let attempt = self.attempt();
        let mut slot = self.slot::<W, (Option<Job<I, ()>>, Option<Feed<T>>)>(instance);
        let (job, feed) = &mut *slot;
        let state = Job::poll(job, inputs, attempt, |inputs| {
            let ((sender, receiver), wake) = (channel(), self.pool.waker());
            *feed = Some((receiver, Shared::default()));
            self.pool.spawn(lane, name, move |progress| {
                work(inputs, &|item| sender.send(item).map_or((), |()| wake()), progress)
            })
        });
        let (receiver, items) = feed.as_mut().expect("starting the job made the feed");
        receiver.try_iter().for_each(|item| items.push(item));
        Stream { items: items.clone(), state }
    }

    /// The result of `work` on this thread, so it must be quick. It is shown its last result.
    pub fn memo<I, O, W>(&self, inputs: I, work: W) -> O
    where
        I: PartialEq + 'static,
        O: Clone + 'static,
        W: FnOnce(&I, Option<O>) -> O + 'static,
    {
        self.memo_of(0, inputs, work)
    }

    /// Like [`Self::memo`], for a place that keeps several results, told apart by `instance`.
    pub fn memo_of<I, O, W>(&self, instance: usize, inputs: I, work: W) -> O
    where
        I: PartialEq + 'static,
        O: Clone + 'static,
        W: FnOnce(&I, Option<O>) -> O + 'static,
    {
        let mut slot = self.slot::<W, Option<(I, O)>>(instance);
        let result = match slot.take() {
            Some((old, result)) if old == inputs => result,
            outdated => work(&inputs, outdated.map(|(_, result)| result)),
        };
        *slot = Some((inputs, result.clone()));
        result
    }

    /// Asks for a result, and keeps the last one while a newer one is on its way.
    pub fn latest<T: Clone + 'static, A>(&self, ask: A) -> Latest<T>
    where
        A: FnOnce(&Self) -> Outcome<T> + 'static,
    {
        self.latest_of((), move |bench, ()| ask(bench))
    }

    /// Like [`Self::latest`], for a result that takes an argument.
    pub fn latest_of<X, T: Clone + 'static, A>(&self, argument: X, ask: A) -> Latest<T>
    where
        A: FnOnce(&Self, X) -> Outcome<T> + 'static,
    {
        let outcome = ask(self, argument);
        let mut kept = self.slot::<A, Option<T>>(0);
        if outcome.as_ref().err() != Some(&Unready::Working) {
            *kept = outcome.as_ref().ok().cloned();
        }
        Latest { value: kept.clone(), state: outcome.map(|_| ()) }
    }

    /// Keeps a result of the mission alone until the next edit. Checking all that a late result
    /// depends on is slow when many panels ask for it in every frame.
    pub(super) fn until_edited<T: Clone + 'static, A>(&self, ask: A) -> Outcome<T>
    where
        A: FnOnce(&Self) -> Outcome<T> + 'static,
    {
        let now = (self.history.revision(), self.attempt());
        let slot = || self.slot::<A, Option<((u64, u64), T)>>(0);
        let kept = slot().take().filter(|(then, _)| *then == now);
        let result = kept.map_or_else(|| ask(self), |(_, result)| Ok(result))?;
        *slot() = Some((now, result.clone()));
        Ok(result)
    }

    /// Blocks until there is a result. The pool must be [this thread's](super::Pool::for_this_thread).
    pub fn wait<T>(&self, ask: impl Fn(&Self) -> Outcome<T>) -> Result<T> {
        loop {
            match ask(self) {
                Ok(result) => return Ok(result),
                Err(Unready::Failed(error)) => return Err(error),
                Err(Unready::Working) => std::thread::park(),
            }
        }
    }

    /// Has files looked at again, and failed and cancelled work start again when next asked for.
    pub fn retry(&self) {
        self.slots.borrow_mut().attempt += 1;
    }

    /// How often it has been told to [retry](Self::retry).
    pub(super) fn attempt(&self) -> u64 {
        self.slots.borrow().attempt
    }

    fn slot<Place: 'static, T: Default + 'static>(&self, instance: usize) -> RefMut<'_, T> {
        const { assert!(size_of::<Place>() == 0, "pass what the closure captures as an input") };
        RefMut::map(self.slots.borrow_mut(), |slots| {
            let entry = slots.by_place.entry((TypeId::of::<(Place, T)>(), instance));
            let slot = entry.or_insert_with(|| Box::<T>::default());
            slot.downcast_mut().expect("the slot's type is part of its key")
        })
    }
}

impl<I: Clone + PartialEq, O: Clone> Job<I, O> {
    fn poll(
        slot: &mut Option<Self>,
        inputs: I,
        attempt: u64,
        start: impl FnOnce(I) -> Task<O>,
    ) -> Outcome<O> {
        slot.take_if(|job| {
            job.inputs != inputs
                || (job.attempt < attempt && matches!(job.outcome, Err(Unready::Failed(_))))
        });
        let job = slot.get_or_insert_with(|| Self {
            task: start(inputs.clone()),
            inputs: inputs.clone(),
            attempt,
            outcome: Err(Unready::Working),
        });
        // Equal inputs may lie elsewhere in memory. With the newer ones, pointers compare next time.
        job.inputs = inputs;
        if let Some(result) = job.task.take() {
            job.attempt = attempt;
            job.outcome = result.map_err(Unready::Failed);
        }
        job.outcome.clone()
    }
}

impl<T> Stream<T> {
    /// All the items, once there will be no more.
    pub fn finished(self) -> Outcome<Shared<Vec<T>>> {
        self.state.map(|()| self.items)
    }
}

impl From<Error> for Unready {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Waits for work, but leaves its failure to the caller.
pub(super) fn settled<T>(outcome: Outcome<T>) -> Outcome<Result<T>> {
    match outcome {
        Err(Unready::Working) => Err(Unready::Working),
        Err(Unready::Failed(error)) => Ok(Err(error)),
        Ok(value) => Ok(Ok(value)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geo::Grid;
    use crate::mission::Mission;
    use crate::workbench::Pool;

    fn bench() -> Workbench {
        Workbench::new(Mission::new(Grid::plain(1, 1)), Pool::for_this_thread())
    }

    fn spin(progress: &Progress) -> Result<u32> {
        loop {
            progress.check()?;
            std::thread::yield_now();
        }
    }

    /// Runs until it is cancelled if the number is 0.
    fn double(bench: &Workbench, number: u32) -> Outcome<u32> {
        bench.derive(Lane::Long, "Doubling", number, |number, progress| {
            if number == 0 { spin(progress) } else { Ok(2 * number) }
        })
    }

    #[test]
    fn the_newest_request_wins_and_stops_the_older() {
        let bench = bench();
        assert_eq!(double(&bench, 0), Err(Unready::Working));
        assert_eq!(bench.wait(|bench| double(bench, 4)), Ok(8));
        let idle = |bench: &Workbench| {
            bench.pool.running().is_empty().then_some(()).ok_or(Unready::Working)
        };
        assert_eq!(bench.wait(idle), Ok(()));
    }

    #[test]
    fn cancelled_work_waits_for_a_retry() {
        let bench = bench();
        assert_eq!(double(&bench, 0), Err(Unready::Working));
        bench.pool.running()[0].progress.cancel();
        assert_eq!(bench.wait(|bench| double(bench, 0)), Err(Error::Cancelled));
        bench.retry();
        assert_eq!(double(&bench, 0), Err(Unready::Working));
    }

    #[test]
    fn long_work_does_not_starve_quick_work() {
        let bench = bench();

        let _busy: Vec<_> =
            (0..256).map(|_| bench.pool.spawn(Lane::Long, "Spinning", spin)).collect();
        assert_eq!(
            bench.wait(|bench| bench.derive(Lane::Quick, "Adding", 1, |n, _| Ok(n + 1))),
            Ok(2)
        );
    }

    #[test]
    fn a_panic_becomes_an_error() {
        let divide = |bench: &Workbench| bench.derive(Lane::Quick, "Dividing", 0, |n, _| Ok(1 / n));
        let message = bench().wait(divide).unwrap_err().to_string();
        assert_eq!(message, "dividing hit a fault in Outcrop: attempt to divide by zero");
    }

    #[test]
    fn a_stream_ends_with_all_its_items() {
        let count = |bench: &Workbench| {
            let Stream { items, state } =
                bench.stream(Lane::Long, "Counting", 0, 3, |end, emit, _| {
                    (0..end).for_each(emit);
                    Ok(())
                });
            state.map(|()| items.to_vec())
        };
        assert_eq!(bench().wait(count), Ok(vec![0, 1, 2]));
    }
}
