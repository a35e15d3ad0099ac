//! Outcrop's own planner. Each attempt redraws some or all of a walk by beam search, which finds
//! where to go, and then anneals it, which finds how to spend the last of the budget. Attempts run
//! in rounds, each from the best few different walks of those before. Where there are
//! targets, a tour of them and of that walk's stops has the last word.

mod anneal;
mod beam;
mod bound;
mod ledger;
mod pool;
mod redraw;
mod reshape;
mod rivals;
mod tour;
mod tree;

use std::ops::RangeInclusive;

use anneal::anneal;
pub use bound::bound;
use itertools::Itertools;
use pool::Pool;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use redraw::redraw;

use super::{Task, Visit, direct};
use crate::Result;
use crate::traverse::Site;
use crate::traverse::gains::Gains;

/// Where there is no route yet, one attempt comes before the rounds so that there soon is.
const OPENING: Round = Round { parents: 1, redraws_all: true, noise: 0.0 };
/// Each with its number of attempts at the default effort.
const ROUNDS: [(f64, Round); 5] = [
    (12.0, Round { parents: 1, redraws_all: true, noise: 0.4 }),
    (8.0, Round { parents: 4, redraws_all: false, noise: 0.4 }),
    (6.0, Round { parents: 3, redraws_all: false, noise: 0.4 }),
    (6.0, Round { parents: 2, redraws_all: false, noise: 0.3 }),
    (4.0, Round { parents: 1, redraws_all: false, noise: 0.2 }),
];
/// The iterations of an attempt's beam search, on an ordinary walk at the default effort.
const BEAM_ITERATIONS: f64 = 800.0;
/// Likewise for an attempt without noise. Its finer moves find narrow ways that the others miss.
const FINE_BEAM_ITERATIONS: f64 = 10_000.0;
/// Likewise, the changes that an attempt's annealing tries.
const ANNEALING_CHANGES: f64 = 33_000.0;
/// Walks of so many legs are ordinary, and all take about the same time.
const ORDINARY_LEGS: RangeInclusive<f64> = 24.0..=150.0;
/// Longer walks get no more iterations than one of this many legs.
const MOST_LEGS: f64 = 500.0;
/// The least share of a walk that is redrawn.
const LEAST_REDRAWN_SHARE: f64 = 0.5;
/// Returns diminish, so a little more budget is worth only this share of a walk's mean rate.
const MARGINAL_RATE_SHARE: f64 = 0.7;

/// Attempts that do not depend on each other.
struct Round {
    /// How many of the best walks they begin from.
    parents: usize,
    redraws_all: bool,
    /// The beam sees each group's gain scaled by up to e to this power, either way, which sends
    /// attempts through different groups.
    noise: f64,
}

/// With more required stops, a beam would have too many stages to search.
const MOST_BEAM_STOPS: usize = 64;

/// Shows `draft` the first route and each better one.
pub fn walk(task: &Task<'_>, draft: &mut dyn FnMut(&[Visit])) -> Result<Vec<Site>> {
    let (gains, stops) = (task.gains, task.course.stops().len());
    // Besides the targets, the stops and the two ends.
    let has_choice = gains.group_of.iter().flatten().count() > gains.targets.len() + stops + 2;
    let needs_beam = (has_choice || task.ground.is_regular()) && stops <= MOST_BEAM_STOPS;
    if needs_beam && gains.targets.is_empty() {
        return walk_by_legs(task, draft);
    }
    let first = match task.previous {
        [] if needs_beam => walk_by_legs(task, draft)?,
        [] => direct::walk(task),
        previous => previous.to_vec(),
    };
    tour::tour(task, &first)
}

fn walk_by_legs(task: &Task<'_>, draft: &mut dyn FnMut(&[Visit])) -> Result<Vec<Site>> {
    if task.gains.group_of.iter().all(Option::is_none) {
        return Ok(direct::walk(task));
    }
    let (leg_cost, measure_cost) = (task.ground.typical_leg_cost(), task.ground.measure_cost());
    // Past this, the budget would pay for every site and a long way between them.
    let useful = 3.0 * task.gains.group_of.len() as f64 * (leg_cost + measure_cost);
    let least =
        task.course.cost_to_finish(0, task.start).max(task.ground.drive_cost(task.previous));
    let task = &Task { allowance: task.allowance.min(least + useful), ..*task };

    // Effort goes equally to more attempts and to longer ones.
    let breadth = task.settings.effort.sqrt();
    let depth = breadth * size(task.allowance / (leg_cost + measure_cost / 2.0));
    let first = if task.previous.is_empty() { direct::walk(task) } else { task.previous.to_vec() };
    let (mut pool, mut rng, mut shown) = (Pool::new(task, first), task.rng(), Vec::new());
    let opening = (usize::from(task.previous.is_empty()), OPENING);
    let rounds = ROUNDS.map(|(attempts, round)| ((attempts * breadth) as usize, round));
    for (attempts, round) in [opening].into_iter().chain(rounds) {
        let parents = pool.walks().take(round.parents).collect_vec();
        let starts = parents.into_iter().cycle().map(|walk| (walk, Pcg64Mcg::from_rng(&mut rng)));
        let attempt = |(walk, mut rng)| round.attempt(task, walk, depth, &mut rng);
        let starts = starts.take(attempts).collect_vec();
        pool.admit(starts.into_par_iter().map(attempt).collect::<Result<_>>()?);
        if shown != pool.best() {
            shown = pool.best().to_vec();
            draft(&task.visits(&shown));
        }
    }
    Ok(shown)
}

/// The iterations that a walk of so many legs needs, as a multiple of an ordinary walk's.
fn size(legs: f64) -> f64 {
    let (shortest, longest) = ORDINARY_LEGS.into_inner();
    (legs / shortest).clamp(0.25, 1.0) * (legs.clamp(longest, MOST_LEGS) / longest).powi(3)
}

/// What a little more budget would add to `walk`, for each unit of cost; never 0.
fn marginal_rate(task: &Task<'_>, walk: &[Site]) -> f64 {
    let mean_rate = task.gain(walk) / task.allowance.max(task.ground.typical_leg_cost());
    (MARGINAL_RATE_SHARE * mean_rate).max(1e-12)
}

impl Round {
    fn attempt(
        &self,
        task: &Task<'_>,
        walk: &[Site],
        depth: f64,
        rng: &mut Pcg64Mcg,
    ) -> Result<Vec<Site>> {
        let last = walk.len() - 1;
        let stretch = if self.redraws_all { 0..=last } else { random_stretch(last, rng) };
        let gains = &self.distorted(task.gains, rng);
        let iterations = if self.noise == 0.0 { FINE_BEAM_ITERATIONS } else { BEAM_ITERATIONS };
        let iterations = (depth * iterations) as usize;
        let walk = redraw(&Task { gains, ..*task }, walk, stretch, iterations, rng)?;
        anneal(task, &walk, (depth * ANNEALING_CHANGES) as usize, rng)
    }

    fn distorted(&self, gains: &Gains, rng: &mut Pcg64Mcg) -> Gains {
        let mut gains = gains.clone();
        for increments in &mut gains.increments {
            let factor = (self.noise * rng.random_range(-1.0..1.0)).exp();
            increments.iter_mut().for_each(|increment| *increment *= factor);
        }
        gains
    }
}

/// Its share of the walk is log-uniform.
fn random_stretch(last: usize, rng: &mut Pcg64Mcg) -> RangeInclusive<usize> {
    let legs = (last as f64 * LEAST_REDRAWN_SHARE.powf(rng.random())).ceil() as usize;
    let first = rng.random_range(0..=last).saturating_sub(legs / 2).min(last - legs);
    first..=first + legs
}
