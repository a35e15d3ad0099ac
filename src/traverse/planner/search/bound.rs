//! An upper bound on the gain of any walk, by Lagrangian relaxation.
//!
//! Put a price on each group's measurements. A walk's gain is then what the prices of its
//! measurements sum to, plus each group's gain less its price. Neither part can exceed its own
//! maximum: the first is found by dynamic programming over walks that are paid on every pass, the
//! second group by group. Any prices give a valid bound, and subgradient steps lower it.

use itertools::Itertools;

use crate::Result;
use crate::traverse::Site;
use crate::traverse::gains::Tally;
use crate::traverse::planner::Task;

/// The fewest and the most changes of the prices.
const ROUNDS: [usize; 2] = [12, 40];
/// Between those, the states that are worked out in all.
const WORK: usize = 2_000_000;
/// With more states than this, ticks are made coarser.
const MOST_STATES: usize = 1 << 21;
/// Ticks to the cheapest leg, finest first. With 5, a diagonal loses only 1% in rounding.
const TICKS_PER_LEG: [f64; 3] = [5.0, 2.0, 1.0];

/// `walk` is a good solution, whose gain guides the steps.
pub fn bound(task: &Task<'_>, walk: &[Site]) -> Result<f64> {
    let at_stops = Tally::new(task.gains).add_all(task.course.stop_sites());
    let attained = task.gain(walk) - at_stops;
    let tally = task.tally();
    let groups = (0..task.gains.increments.len()).map(|group| tally.remaining(group)).collect_vec();

    // One price for all needs no walks: they hold only so many measurements.
    let most = task.problem.most_measurements();
    let mut offers = groups.concat();
    offers.sort_by(|a, b| b.total_cmp(a));
    let price = offers.get(most).copied().unwrap_or(0.0);
    let surpluses = groups.iter().map(|increments| surplus(increments, price).0);
    let mut least = price * most as f64 + surpluses.sum::<f64>();

    // A tour of targets takes shortcuts, which are not among the walks.
    let mut ticks = TICKS_PER_LEG.iter().filter(|_| task.gains.targets.is_empty());
    let Some(mut walks) = ticks.find_map(|&ticks| Walks::new(task, &tally, ticks)) else {
        return Ok(at_stops + least);
    };
    let mut prices =
        groups.iter().map(|g| price.min(g.first().copied().unwrap_or(0.0))).collect_vec();
    let (mut direction, mut pace) = (vec![0.0; groups.len()], 1.0);
    for _ in 0..(WORK / walks.work()).clamp(ROUNDS[0], ROUNDS[1]) {
        task.progress.check()?;
        let (mut bound, counts) = walks.best_paid(&prices);
        for (group, increments) in groups.iter().enumerate() {
            let (surplus, wanted) = surplus(increments, prices[group]);
            bound += surplus;
            // Remembering earlier directions damps the zigzag between two walks.
            direction[group] = 0.6 * direction[group] + 0.4 * (wanted as f64 - counts[group]);
        }
        pace *= if bound < least { 1.0 } else { 0.93 };
        least = least.min(bound);
        let length_squared: f64 = direction.iter().map(|d| d * d).sum();
        if least <= attained || length_squared == 0.0 {
            break;
        }
        let step = 0.4 * pace * (bound - attained) / length_squared;
        prices.iter_mut().zip(&direction).for_each(|(p, d)| *p = (*p + step * d).max(0.0));
    }
    Ok(at_stops + least)
}

/// The greatest gain less price in one group, and the number of measurements that gives it.
fn surplus(increments: &[f64], price: f64) -> (f64, usize) {
    let (mut sum, mut best) = (0.0, (0.0, 0));
    for (increment, count) in increments.iter().zip(1..) {
        sum += increment - price;
        if sum > best.0 {
            best = (sum, count);
        }
    }
    best
}

/// All walks within the budget and some more, as costs are rounded down to whole ticks and
/// required stops are ignored. A state is a place with the ticks that are left there, and its index
/// is the place's plus a row of all places for each tick.
struct Walks {
    /// The start comes first.
    places: Vec<Place>,
    /// The places that a walk can be at, by the ticks that are left.
    rows: Vec<Vec<u32>>,
    /// How far back a measurement moves the state.
    measurement: usize,
    /// For each state, the most that can be earned on leaving, and on arriving.
    leaving: Vec<f64>,
    arriving: Vec<f64>,
}

struct Place {
    group: Option<usize>,
    /// What stopping here for good earns: nothing at a goal, and minus infinity elsewhere.
    ending: f64,
    /// How far back each leg moves the state.
    legs: Vec<usize>,
}

impl Walks {
    /// `None` if there would be too many states.
    fn new(task: &Task<'_>, tally: &Tally<'_>, ticks_per_leg: f64) -> Option<Self> {
        let (ground, reach, to_goal) =
            (task.ground, task.within_reach(), &task.course.goal().field);
        let sites = reach.reached();
        let tick = ground.least_leg_cost() / ticks_per_leg * (1.0 - 1e-9);
        let ticks = |cost: f64| (cost / tick) as usize;
        let total = ticks(task.allowance * (1.0 + 1e-12));
        let states =
            sites.len().checked_mul(total.checked_add(1)?).filter(|&n| n <= MOST_STATES)?;
        let legs = sites.iter().flat_map(|&site| ground.legs_from(site));
        let least_kept = legs.map(|leg| ticks(leg.1) as f64 * tick / leg.1).fold(1.0, f64::min);

        let mut index_of = vec![None; ground.sites().count()];
        sites.iter().enumerate().for_each(|(index, &site)| index_of[site] = Some(index));
        let rows_back = |cost| ticks(cost).min(total + 1) * sites.len();
        let (mut places, mut rows) = (Vec::new(), vec![Vec::new(); total + 1]);
        for (index, &site) in sites.iter().enumerate() {
            let least_used = ticks(reach[site] * least_kept * (1.0 - 1e-12));
            let least_left = ticks(to_goal[site]).saturating_sub(1);
            for row in rows[..=total - least_used].iter_mut().skip(least_left) {
                row.push(index as u32);
            }
            let leg = |(other, cost): (Site, f64)| Some(rows_back(cost) + index - index_of[other]?);
            places.push(Place {
                group: task.gains.group(site).filter(|_| tally.is_open(site)),
                ending: if to_goal[site] == 0.0 { 0.0 } else { f64::NEG_INFINITY },
                legs: ground.legs_from(site).filter_map(leg).collect(),
            });
        }
        let (measurement, nothing) =
            (rows_back(ground.measure_cost()), vec![f64::NEG_INFINITY; states]);
        Some(Self { places, rows, measurement, leaving: nothing.clone(), arriving: nothing })
    }

    /// The states that each pricing works out.
    fn work(&self) -> usize {
        self.rows.iter().map(Vec::len).sum()
    }

    /// The most that a walk earns at these prices, and its measurements in each group.
    fn best_paid(&mut self, prices: &[f64]) -> (f64, Vec<f64>) {
        // Nothing here is NaN, which `f64::max` would spend time on.
        let greater = |a: f64, b: f64| if a > b { a } else { b };
        for (left, row) in self.rows.iter().enumerate() {
            for &index in row {
                let place = &self.places[index as usize];
                let state = left * self.places.len() + index as usize;
                let legs = place.legs.iter().map(|&leg| earned(&self.arriving, state, leg));
                self.leaving[state] = legs.fold(place.ending, greater);
                self.arriving[state] =
                    greater(self.leaving[state], self.measuring(place, state, prices));
            }
        }
        let first = self.arriving.len() - self.places.len();
        let (mut counts, mut next) = (vec![0.0; prices.len()], Some(first));
        while let Some(mut state) = next {
            let place = &self.places[state % self.places.len()];
            if let Some(group) = place.group
                && self.measuring(place, state, prices) >= self.leaving[state]
            {
                counts[group] += 1.0;
                state -= self.measurement;
            }
            let is_best = |&leg: &usize| earned(&self.arriving, state, leg) == self.leaving[state];
            let goes_on = self.leaving[state] > place.ending;
            next =
                place.legs.iter().copied().find(is_best).filter(|_| goes_on).map(|leg| state - leg);
        }
        (self.arriving[first], counts)
    }

    #[inline]
    fn measuring(&self, place: &Place, state: usize, prices: &[f64]) -> f64 {
        let paid = |group: usize| prices[group] + earned(&self.leaving, state, self.measurement);
        place.group.map_or(f64::NEG_INFINITY, paid)
    }
}

/// The value of the state that lies so far `back`, if there are the ticks to get there.
#[inline]
fn earned(values: &[f64], state: usize, back: usize) -> f64 {
    values.get(state.wrapping_sub(back)).copied().unwrap_or(f64::NEG_INFINITY)
}
