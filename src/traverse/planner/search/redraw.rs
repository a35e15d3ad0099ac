use std::collections::HashSet;
use std::ops::RangeInclusive;

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::beam::Beam;
use crate::Result;
use crate::traverse::Site;
use crate::traverse::course::{Course, Destination};
use crate::traverse::planner::Task;

/// With fewer iterations, a beam's moves would be too long to steer by.
const LEAST_ITERATIONS: usize = 400;

/// The walk with the best stretch that a beam search finds in place of the old one.
pub fn redraw(
    task: &Task<'_>,
    walk: &[Site],
    stretch: RangeInclusive<usize>,
    iterations: usize,
    rng: &mut Pcg64Mcg,
) -> Result<Vec<Site>> {
    let Task { ground, course, progress, .. } = *task;
    let (first, last) = stretch.clone().into_inner();
    let (before, start, after) = (&walk[..first], walk[first], &walk[last + 1..]);

    let mut tally = task.tally();
    let measured: HashSet<_> = task.choose_measurements(walk).into_iter().collect();
    let kept = before.iter().chain(after).filter(|site| measured.contains(site));
    let measuring = kept.filter_map(|&site| tally.add(site)).count() as f64 * ground.measure_cost();
    let driving = ground.drive_cost(&walk[..=first]) + ground.drive_cost(&walk[last..]);
    let allowance = task.allowance - driving - measuring;

    let goal = match after {
        [] => course.goal().clone(),
        _ => Destination::at(ground, walk[last], allowance),
    };
    let course = &reordered(course.along(&walk[stretch], goal), start, allowance, rng);
    let (rate, iterations) = (super::marginal_rate(task, walk), iterations.max(LEAST_ITERATIONS));
    let beam = Beam { ground, start, course, allowance, rate, iterations };
    let filling = beam.run(tally, rng, progress)?;
    Ok(if filling.is_empty() { walk.to_vec() } else { [before, &filling, after].concat() })
}

/// Half the time, the course with a few of its stops shuffled, if that can be afforded.
fn reordered(course: Course, start: Site, allowance: f64, rng: &mut Pcg64Mcg) -> Course {
    let mut stops = course.stops().to_vec();
    if stops.len() < 2 || rng.random_bool(0.5) {
        return course;
    }
    let first = rng.random_range(0..stops.len() - 1);
    let end = stops.len().min(first + 4);
    stops[first..end].shuffle(rng);
    let other = Course::new(stops, course.goal().clone());
    if other.cost_to_finish(0, start) <= allowance { other } else { course }
}
