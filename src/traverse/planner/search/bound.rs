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

/// Changes of the prices.
const ROUNDS: usize = 40;
/// The most states for each leg of the budget; more, and ticks are made coarser.
const STATES_PER_LEG: f64 = 2_000.0;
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

    let Some(mut walks) = TICKS_PER_LEG.iter().find_map(|&ticks| Walks::new(task, &tally, ticks))
    else {
        return Ok(at_stops + least);
    };
    let mut prices =
        groups.iter().map(|g| price.min(g.first().copied().unwrap_or(0.0))).collect_vec();
    let (mut direction, mut pace) = (vec![0.0; groups.len()], 1.0);
    for _ in 0..ROUNDS {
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
/// required stops are ignored. A state is a site with the ticks that are left there.
struct Walks {
    /// The start comes first.
    places: Vec<Place>,
    measure_ticks: usize,
    /// For each state, the most that can be earned on leaving, and on arriving.
    leaving: Vec<f64>,
    arriving: Vec<f64>,
}

struct Place {
    group: Option<usize>,
    may_end: bool,
    /// The ticks that can be left here.
    ticks: std::ops::Range<usize>,
    first_state: usize,
    /// Each neighbour's index, and the ticks to it.
    legs: Vec<(usize, usize)>,
}

impl Walks {
    /// `None` if there would be too many states.
    fn new(task: &Task<'_>, tally: &Tally<'_>, ticks_per_leg: f64) -> Option<Self> {
        let (ground, reach, to_goal) =
            (task.ground, task.within_reach(), &task.course.goal().field);
        let tick = ground.least_leg_cost() / ticks_per_leg * (1.0 - 1e-9);
        let ticks = |cost: f64| (cost / tick) as usize;
        let legs = reach.reached().iter().flat_map(|&site| ground.legs_from(site));
        let least_kept = legs.map(|leg| ticks(leg.1) as f64 * tick / leg.1).fold(1.0, f64::min);
        let most_states =
            STATES_PER_LEG * (task.allowance / ground.typical_leg_cost()).clamp(10.0, 500.0);
        let total = ticks(task.allowance * (1.0 + 1e-12));

        let mut index_of = vec![None; ground.lattice().sites()];
        reach.reached().iter().enumerate().for_each(|(index, &site)| index_of[site] = Some(index));
        let (mut places, mut states) = (Vec::new(), 0usize);
        for &site in reach.reached() {
            let least_used = ticks(reach[site] * least_kept * (1.0 - 1e-12));
            let left =
                ticks(to_goal[site]).saturating_sub(1)..(total - least_used).checked_add(1)?;
            let first_state = states;
            states =
                states.checked_add(left.len()).filter(|&states| states as f64 <= most_states)?;
            let leg = |(other, cost): (Site, f64)| Some((index_of[other]?, ticks(cost)));
            places.push(Place {
                group: task.gains.group(site).filter(|_| tally.is_open(site)),
                may_end: to_goal[site] == 0.0,
                ticks: left,
                first_state,
                legs: ground.legs_from(site).filter_map(leg).collect(),
            });
        }
        let measure_ticks = ticks(ground.measure_cost());
        Some(Self {
            places,
            measure_ticks,
            leaving: vec![0.0; states],
            arriving: vec![0.0; states],
        })
    }

    /// The most that a walk earns at these prices, and its measurements in each group.
    fn best_paid(&mut self, prices: &[f64]) -> (f64, Vec<f64>) {
        let total = self.places[0].ticks.end - 1;
        for left in 0..=total {
            for place in &self.places {
                let Some(state) = place.state(left) else { continue };
                self.leaving[state] = self.best_leg(place, left).0;
                self.arriving[state] = self.leaving[state].max(self.measuring(place, left, prices));
            }
        }
        let mut counts = vec![0.0; prices.len()];
        let mut next = Some((0, total));
        while let Some((index, mut left)) = next {
            let place = &self.places[index];
            if let Some(group) = place.group
                && self.measuring(place, left, prices) >= place.value(&self.leaving, left)
            {
                counts[group] += 1.0;
                left -= self.measure_ticks;
            }
            next = self.best_leg(place, left).1;
        }
        (self.places[0].value(&self.arriving, total), counts)
    }

    /// What leaving earns at best, and the place and ticks that it leads to unless the walk ends.
    fn best_leg(&self, place: &Place, left: usize) -> (f64, Option<(usize, usize)>) {
        let mut best = (if place.may_end { 0.0 } else { f64::NEG_INFINITY }, None);
        for &(other, ticks) in place.legs.iter().filter(|leg| leg.1 <= left) {
            let earned = self.places[other].value(&self.arriving, left - ticks);
            if earned > best.0 {
                best = (earned, Some((other, left - ticks)));
            }
        }
        best
    }

    fn measuring(&self, place: &Place, left: usize, prices: &[f64]) -> f64 {
        let after = place.group.zip(left.checked_sub(self.measure_ticks));
        after.map_or(f64::NEG_INFINITY, |(group, left)| {
            prices[group] + place.value(&self.leaving, left)
        })
    }
}

impl Place {
    fn state(&self, left: usize) -> Option<usize> {
        self.ticks.contains(&left).then(|| self.first_state + left - self.ticks.start)
    }

    fn value(&self, values: &[f64], left: usize) -> f64 {
        self.state(left).map_or(f64::NEG_INFINITY, |state| values[state])
    }
}
