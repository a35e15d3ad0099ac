//! Outcrop's own planner: a beam search for the whole walk, then large-neighbourhood search, which
//! cuts stretches out of the walk and lets the same beam search fill them.

mod beam;
mod bound;
mod rivals;
mod tree;

use std::collections::HashSet;
use std::ops::RangeInclusive;

use beam::Beam;
pub use bound::bound;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::{Task, Visit, direct};
use crate::Result;
use crate::traverse::Site;
use crate::traverse::course::{Course, Target};

/// Iterations at the default effort, for each leg that the budget can pay for.
const ITERATIONS_PER_LEG: f64 = 5_000.0;
/// Longer walks get no more iterations than one of this many legs.
const MOST_LEGS: f64 = 600.0;
/// The most iterations before the first route, at the default effort.
const FIRST_ROUTE_ITERATIONS: f64 = 200_000.0;
/// The share of all iterations that the first route gets, if that is fewer.
const FIRST_ROUTE_SHARE: f64 = 0.4;
/// The middle of the range of iterations that a refill gets for each leg of its stretch.
const REFILL_ITERATIONS_PER_LEG: f64 = 100.0;
/// The chance that a neighbour refills one stretch and not two.
const SINGLE_REFILL_CHANCE: f64 = 0.3;
/// The most budget that moves from one stretch to another, as a share of the first's length.
const MOST_MOVED_SHARE: f64 = 0.4;
const LEAST_STRETCH_LEGS: f64 = 5.0;
/// Returns diminish, so a little more budget is worth only this share of the walk's mean rate.
const MARGINAL_RATE_SHARE: f64 = 0.7;

/// Shows `draft` the first route and each better one.
pub fn walk(task: &Task<'_>, draft: &mut dyn FnMut(&[Visit])) -> Result<Vec<Site>> {
    let leg_cost = task.ground.typical_leg_cost();
    // Past this, the budget would pay for every site and a long way between them.
    let useful = 3.0 * task.gains.group_of.len() as f64 * (leg_cost + task.ground.measure_cost());
    let least =
        task.course.cost_to_finish(0, task.start).max(task.ground.drive_cost(task.previous));
    let task = &Task { allowance: task.allowance.min(least + useful), ..*task };
    let legs = (task.allowance / (leg_cost + task.ground.measure_cost() / 2.0)).min(MOST_LEGS);
    let iterations = (task.settings.effort * ITERATIONS_PER_LEG * legs) as usize;

    let walk = if task.previous.is_empty() { direct::walk(task) } else { task.previous.to_vec() };
    let mut search = Search { task, rng: task.rng(), gain: task.gain(&walk), walk, iterations: 0 };
    let first =
        (iterations as f64 * FIRST_ROUTE_SHARE).min(task.settings.effort * FIRST_ROUTE_ITERATIONS);
    let whole =
        search.refilled(&search.walk.clone(), 0..=search.walk.len() - 1, 0.0, first as usize)?;
    search.offer(whole);
    draft(&task.visits(&search.walk));
    while search.iterations < iterations {
        let neighbour = search.neighbour(iterations - search.iterations)?;
        if search.offer(neighbour) {
            draft(&task.visits(&search.walk));
        }
    }
    Ok(search.walk)
}

struct Search<'a> {
    task: &'a Task<'a>,
    rng: Pcg64Mcg,
    walk: Vec<Site>,
    gain: f64,
    iterations: usize,
}

impl Search<'_> {
    /// Takes `walk` unless it is worse, and says whether it is better.
    fn offer(&mut self, walk: Option<Vec<Site>>) -> bool {
        let Some(walk) = walk else { return false };
        let (gain, ground) = (self.task.gain(&walk), self.task.ground);
        let is_better = gain > self.gain + 1e-9;
        let is_as_good =
            gain > self.gain - 1e-12 && ground.drive_cost(&walk) <= ground.drive_cost(&self.walk);
        if is_better || is_as_good {
            (self.walk, self.gain) = (walk, gain);
        }
        is_better
    }

    /// Refills one stretch, or two with budget moved from one to the other.
    fn neighbour(&mut self, most_iterations: usize) -> Result<Option<Vec<Site>>> {
        let walk = self.walk.clone();
        let stretch = self.stretch(&walk);
        let legs = (stretch.end() - stretch.start()) as f64;
        let per_leg = REFILL_ITERATIONS_PER_LEG * 4f64.powf(self.rng.random_range(-1.0..1.0));
        let iterations = (((legs + 4.0) * per_leg) as usize).min(most_iterations).max(200);
        if self.rng.random_bool(SINGLE_REFILL_CHANCE) {
            return self.refilled(&walk, stretch, 0.0, iterations);
        }
        let moved_legs = (1.0 + legs * MOST_MOVED_SHARE) * self.rng.random_range(-1.0..1.0);
        let extra = moved_legs * self.task.ground.typical_leg_cost();
        let Some(walk) = self.refilled(&walk, stretch, extra, iterations)? else { return Ok(None) };
        let stretch = self.stretch(&walk);
        self.refilled(&walk, stretch, 0.0, iterations)
    }

    /// Its length is log-uniform, up to the whole walk.
    fn stretch(&mut self, walk: &[Site]) -> RangeInclusive<usize> {
        let last = walk.len() - 1;
        let longest = (1.5 * last as f64).max(8.0);
        let legs = self.rng.random_range(LEAST_STRETCH_LEGS.ln()..longest.ln()).exp() as usize;
        let centre = self.rng.random_range(0..=last);
        let first = centre.saturating_sub(legs / 2).min(last.saturating_sub(legs));
        first..=last.min(first + legs)
    }

    /// The walk with the best stretch found in place of the old, such that the whole costs at most
    /// the allowance plus `extra`; `None` if no stretch is cheap enough.
    fn refilled(
        &mut self,
        walk: &[Site],
        stretch: RangeInclusive<usize>,
        extra: f64,
        iterations: usize,
    ) -> Result<Option<Vec<Site>>> {
        let Task { ground, course, progress, .. } = *self.task;
        let (first, last) = stretch.clone().into_inner();
        let (before, after) = (&walk[..first], &walk[last + 1..]);
        // Cutting and scoring count too, so that refills that come to nothing still end the search.
        self.iterations += 20 + walk.len();

        let mut tally = self.task.tally();
        let measured: HashSet<_> = self.task.choose_measurements(walk).into_iter().collect();
        let kept = before.iter().chain(after).filter(|site| measured.contains(site));
        let measuring =
            kept.filter_map(|&site| tally.add(site)).count() as f64 * ground.measure_cost();
        let driving = ground.drive_cost(&walk[..=first]) + ground.drive_cost(&walk[last..]);
        let allowance = self.task.allowance + extra - driving - measuring;

        let goal = match after {
            [] => course.goal().clone(),
            _ => Target::new(ground, Some(walk[last]), allowance),
        };
        let course = self.reordered(course.along(&walk[stretch], goal), walk[first], allowance);
        if course.cost_to_finish(0, walk[first]) > allowance {
            return Ok(None);
        }
        let rate =
            MARGINAL_RATE_SHARE * self.gain / self.task.allowance.max(ground.typical_leg_cost());
        let beam = Beam {
            ground,
            start: walk[first],
            course: &course,
            allowance,
            rate: rate.max(1e-12),
            iterations,
        };
        let (filling, iterations) = beam.run(tally, &mut self.rng, progress)?;
        self.iterations += iterations;
        Ok((!filling.is_empty()).then(|| [before, &filling, after].concat()))
    }

    /// Half the time, the course with a few of its stops shuffled, if that can be afforded.
    fn reordered(&mut self, course: Course, start: Site, allowance: f64) -> Course {
        let mut stops = course.stops().to_vec();
        if stops.len() < 2 || self.rng.random_bool(0.5) {
            return course;
        }
        let first = self.rng.random_range(0..stops.len() - 1);
        let end = stops.len().min(first + 4);
        stops[first..end].shuffle(&mut self.rng);
        let other = Course::new(stops, course.goal().clone());
        if other.cost_to_finish(0, start) <= allowance { other } else { course }
    }
}
