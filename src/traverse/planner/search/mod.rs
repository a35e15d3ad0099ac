//! Outcrop's own planner: a beam search for the whole walk, then large-neighbourhood search, which
//! cuts stretches out of the walk and lets the same beam search fill them.

mod beam;
mod bound;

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
const ITERATIONS_PER_LEG: f64 = 8_000.0;
/// Longer walks get no more iterations than one of this many legs.
const MOST_LEGS: f64 = 600.0;
/// The most iterations before the first route, at the default effort.
const FIRST_ROUTE_ITERATIONS: f64 = 300_000.0;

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
    let first = (iterations as f64 * 0.4).min(task.settings.effort * FIRST_ROUTE_ITERATIONS);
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
        let per_leg = 100.0 * 4f64.powf(self.rng.random_range(-1.0..1.0));
        let iterations = (((legs + 4.0) * per_leg) as usize).min(most_iterations).max(200);
        if self.rng.random_bool(0.3) {
            return self.refilled(&walk, stretch, 0.0, iterations);
        }
        let moved_legs = (1.0 + legs * 0.4) * self.rng.random_range(-1.0..1.0);
        let extra = (moved_legs * self.task.ground.typical_leg_cost()).round();
        let Some(walk) = self.refilled(&walk, stretch, extra, iterations)? else { return Ok(None) };
        let stretch = self.stretch(&walk);
        self.refilled(&walk, stretch, 0.0, iterations)
    }

    /// Short stretches are as likely as those twice as long, and the ends as likely as the middle.
    fn stretch(&mut self, walk: &[Site]) -> RangeInclusive<usize> {
        let last = walk.len() - 1;
        let longest = (1.5 * last as f64).max(8.0);
        let legs = self.rng.random_range(5f64.ln()..longest.ln()).exp() as usize;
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
        let mut course = course.along(&walk[stretch], goal);
        if course.stops().len() > 1 && self.rng.random_bool(0.5) {
            let mut stops = course.stops().to_vec();
            let at = self.rng.random_range(0..stops.len() - 1);
            let end = stops.len().min(at + 4);
            stops[at..end].shuffle(&mut self.rng);
            let other = Course::new(stops, course.goal().clone());
            if other.cost_to_finish(0, walk[first]) <= allowance {
                course = other;
            }
        }
        if course.cost_to_finish(0, walk[first]) > allowance {
            return Ok(None);
        }
        let rate = 0.7 * self.gain / self.task.allowance.max(ground.typical_leg_cost());
        let beam = Beam {
            ground,
            start: walk[first],
            course: &course,
            allowance,
            rate: rate.max(1e-12),
            iterations,
        };
        let (filling, iterations) = beam.run(&mut tally, &mut self.rng, progress)?;
        self.iterations += iterations;
        Ok((!filling.is_empty()).then(|| [before, &filling, after].concat()))
    }
}
