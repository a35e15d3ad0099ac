//! Simulated annealing of a walk, by small changes to its shape.
//!
//! The budget is a price here and not a wall, so that cost given up in one place can be spent in
//! another many changes later. The price rises while the walk is too dear and falls while it is not.

use rand::{Rng, RngExt};
use rand_pcg::Pcg64Mcg;

use super::ledger::Ledger;
use super::reshape::{Change, Reshaper};
use crate::Result;
use crate::traverse::Site;
use crate::traverse::planner::Task;

/// The changes that are tried at one temperature and price.
const BATCH: usize = 256;
/// The first temperature, in the marginal worth of a step, which is a leg and its measurement.
const HOTTEST: f64 = 0.25;
/// The last temperature.
const COLDEST: f64 = 0.03;
/// The factor by which the price moves after each batch.
const PRICE_DRIFT: f64 = 1.025;
/// The penalty for missing the budget by a step either way, which grows with the square.
const STIFFNESS: f64 = 0.04;
/// A loss of so many temperatures is refused without a draw.
const HOPELESS: f64 = 8.0;

/// The best walk within the allowance that is met on the way from `walk`, itself included.
pub fn anneal(
    task: &Task<'_>,
    walk: &[Site],
    changes: usize,
    rng: &mut Pcg64Mcg,
) -> Result<Vec<Site>> {
    let Task { ground, allowance, progress, .. } = *task;
    let mut visits = task.visits(walk);
    if ground.measure_cost() == 0.0 {
        visits.iter_mut().for_each(|visit| visit.measure = true);
    }
    let mut ledger = Ledger::new(task);
    let (mut gain, mut driving) = (ledger.exchange(&[], &visits), ground.drive_cost(walk));
    let mut excess = driving + ledger.measuring() - allowance;
    let (mut best_gain, mut best_excess, mut best) = (gain, excess, visits.clone());

    let rate = super::marginal_rate(task, walk);
    let step_cost = ground.typical_leg_cost() + ground.measure_cost();
    let (mut price, stiffness) = (rate, STIFFNESS * rate / step_cost);
    let (reshaper, mut change) = (Reshaper::new(task), Change::default());
    let batches = changes.div_ceil(BATCH);
    for batch in 0..batches {
        progress.check()?;
        let cooled = (COLDEST / HOTTEST).powf(batch as f64 / batches as f64);
        let temperature = HOTTEST * cooled * rate * step_cost;
        let drift = if excess > 0.0 { PRICE_DRIFT } else { PRICE_DRIFT.recip() };
        price = (price * drift).clamp(0.01 * rate, 10.0 * rate);
        for _ in 0..BATCH {
            let Some(dearer) = reshaper.propose(&visits, rng.next_u64(), &mut change) else {
                continue;
            };
            let (old, new) = (&visits[change.replaced.clone()], &change.visits);
            let gained = ledger.exchange(old, new);
            let new_excess = driving + dearer + ledger.measuring() - allowance;
            let penalty = (new_excess - excess) * (price + stiffness * (new_excess + excess));
            if !(is_accepted((penalty - gained) / temperature, rng) && ledger.has_every_stop()) {
                ledger.exchange(new, old);
                continue;
            }
            visits.splice(change.replaced.clone(), new.iter().copied());
            (gain, driving, excess) = (gain + gained, driving + dearer, new_excess);
            // Equal gains differ by rounding, which must not favour the costlier walk.
            let margin = if excess < best_excess { -1e-12 } else { 1e-10 };
            if excess <= 0.0 && gain > best_gain + margin {
                (best_gain, best_excess) = (gain, excess);
                best.clone_from(&visits);
            }
        }
    }
    Ok(best.iter().map(|visit| visit.site).collect())
}

/// Metropolis's rule, for a loss in temperatures.
fn is_accepted(loss: f64, rng: &mut Pcg64Mcg) -> bool {
    loss <= 0.0 || loss < HOPELESS && rng.random::<f32>() < (-loss as f32).exp()
}
