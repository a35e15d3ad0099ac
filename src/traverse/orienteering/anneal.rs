//! Simulated annealing of several tours, of which the worse half is dropped after each round.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::tour::Tour;
use crate::Result;
use crate::work::Progress;

/// How many tours are made, of which the best enter the first round.
const FIRST_TOURS: usize = 16;
/// How many tours are annealed in each round. The rounds share the steps equally.
const ROUNDS: [usize; 4] = [16, 8, 4, 2];
/// The rounds if there are few steps for each node, which are then better spent on few tours.
const SHORT_ROUNDS: [usize; 2] = [4, 2];
const FEW_STEPS_PER_NODE: f64 = 32.0;

/// The steps of all rounds together at an effort of 1.
const STEPS_PER_NODE: f64 = 130.0;
const MOST_STEPS: f64 = 48_000.0;
/// A step takes longer in a larger network, which therefore gets fewer.
const MOST_STEPS_TIMES_NODES: f64 = 2.4e7;

/// The temperatures between which each round cools, in values of a usual visit.
const HOT: f64 = 0.8;
const COLD: f64 = 0.05;
/// A tour with fewer steps than this for each visit is kept cooler, as it could not recover.
const AMPLE_STEPS_PER_VISIT: f64 = 10.0;
/// What the cost of a usual leg is worth while it is unspent, in values of a usual visit.
const WORTH_OF_UNSPENT: f64 = 0.5;

/// The best tour found, which is no worse than `first`.
pub fn search<'a>(
    first: Tour<'a>,
    seed: u64,
    effort: f64,
    progress: &Progress,
) -> Result<Tour<'a>> {
    let nodes = first.network.visits().len() as f64;
    if nodes == 0.0 {
        return Ok(first);
    }
    let steps =
        effort * (STEPS_PER_NODE * nodes).min(MOST_STEPS).min(MOST_STEPS_TIMES_NODES / nodes);
    let rounds: &[usize] = if steps < FEW_STEPS_PER_NODE * nodes { &SHORT_ROUNDS } else { &ROUNDS };
    let mut rng = Pcg64Mcg::seed_from_u64(seed);
    let rngs: Vec<_> = (0..FIRST_TOURS).map(|_| Pcg64Mcg::from_rng(&mut rng)).collect();
    let mut searches: Vec<_> = rngs
        .into_par_iter()
        .enumerate()
        .map(|(index, rng)| Search::new(&first, index, rng))
        .collect();
    for &tours in rounds {
        searches.sort_by(|a, b| b.best.compare(&a.best));
        searches.truncate(tours);
        let steps = (steps / (rounds.len() * tours) as f64).ceil() as usize;
        searches.par_iter_mut().try_for_each(|search| search.anneal(steps, progress))?;
    }
    Ok(searches.into_iter().map(|search| search.best).max_by(Tour::compare).unwrap_or(first))
}

struct Search<'a> {
    best: Tour<'a>,
    rng: Pcg64Mcg,
}

impl<'a> Search<'a> {
    /// Search number 0 goes on from `first`, so that the result is never worse. The others start
    /// afresh, since small changes seldom lead from one cluster of places to another.
    fn new(first: &Tour<'a>, number: usize, mut rng: Pcg64Mcg) -> Self {
        let mut tour = match number {
            0 => first.clone(),
            1..4 => first.with_most_valuable(&mut rng),
            _ => first.with_random_direction(&mut rng),
        };
        tour.improve(&mut rng);
        Self { best: if tour.is_within_budget() { tour } else { first.clone() }, rng }
    }

    fn anneal(&mut self, steps: usize, progress: &Progress) -> Result<()> {
        let Self { best, rng } = self;
        let mut current = best.clone();
        let (visit, leg) = (usual_value(best), best.mean_leg().max(f64::MIN_POSITIVE));
        let ample = AMPLE_STEPS_PER_VISIT * best.order().len() as f64;
        let hot = HOT * (steps as f64 / ample).min(1.0).sqrt();
        for step in 0..steps {
            progress.check()?;
            let Some(tour) = current.changed(rng).filter(Tour::is_within_budget) else { continue };
            if tour.compare(best).is_gt() {
                *best = tour.clone();
            }
            let gained = (tour.value() - current.value()) / visit;
            let spent = (tour.cost() - current.cost()) / leg;
            let temperature = hot * (COLD / HOT).powf(step as f64 / steps as f64);
            if gained - WORTH_OF_UNSPENT * spent >= temperature * rng.random::<f64>().ln() {
                current = tour;
            }
        }
        best.improve(rng);
        Ok(())
    }
}

/// The mean value of the visits that a tour could do without, or 1 if they have none.
fn usual_value(tour: &Tour) -> f64 {
    let optional = tour.visits().iter().filter(|&&node| !tour.network.required[node]);
    let total: f64 = optional.clone().map(|&node| tour.loss(node)).sum();
    if total > 0.0 { total / optional.count() as f64 } else { 1.0 }
}
