//! Spends what a walk leaves of the budget on small detours, best value first.

use itertools::Itertools;

use super::Task;
use crate::Result;
use crate::traverse::Site;
use crate::traverse::gains::Tally;

/// A round takes every detour whose gain for its cost is at least this share of the best one's.
const GOOD_ENOUGH: f64 = 0.9;

pub fn padded(task: &Task<'_>, mut walk: Vec<Site>) -> Result<Vec<Site>> {
    let mut tally = task.tally();
    let measured = task.choose_measurements(&walk);
    let measuring = measured.len() as f64 * task.ground.measure_cost();
    let mut spare = task.allowance - task.ground.drive_cost(&walk) - measuring;
    tally.add_all(measured);
    loop {
        task.progress.check()?;
        let rate_after = |index| Some(best_detour(task, &walk, index, spare, &mut tally)?.rate);
        let rates = (0..walk.len()).map(rate_after).collect_vec();
        let Some(best_rate) = rates.iter().flatten().copied().reduce(f64::max) else {
            return Ok(walk);
        };
        // From the end, so that an insertion moves no index that is still to come.
        for index in (0..walk.len()).rev().filter(|&i| rates[i] >= Some(GOOD_ENOUGH * best_rate)) {
            if let Some(detour) = best_detour(task, &walk, index, spare, &mut tally)
                && detour.rate >= GOOD_ENOUGH * best_rate
            {
                spare -= detour.cost;
                tally.add_all(detour.sites.iter().copied());
                walk.splice(index + 1..=index, detour.sites);
            }
        }
    }
}

/// One or two sites to put between two of a walk's, or after its last.
struct Detour {
    sites: Vec<Site>,
    cost: f64,
    /// The gain for each unit of cost.
    rate: f64,
}

fn best_detour(
    task: &Task<'_>,
    walk: &[Site],
    after: usize,
    spare: f64,
    tally: &mut Tally<'_>,
) -> Option<Detour> {
    let ground = task.ground;
    let rejoin_cost = |site| match walk.get(after + 1) {
        Some(&next) => ground.leg_cost(site, next),
        None if task.course.goal().field[site] == 0.0 => 0.0,
        None => f64::INFINITY,
    };
    let saved = rejoin_cost(walk[after]);
    let mut best: Option<Detour> = None;
    let mut consider = |sites: &[Site], drive_cost: f64| {
        let drive_cost = drive_cost + rejoin_cost(sites[sites.len() - 1]) - saved;
        if drive_cost > spare {
            return;
        }
        let open = sites.iter().copied().filter(|&site| tally.is_open(site)).collect_vec();
        let cost = drive_cost + open.len() as f64 * ground.measure_cost();
        // On rough ground a detour can be cheaper than the leg that it replaces.
        let rate = tally.gain_of(&open) / cost.max(1e-3 * ground.least_leg_cost());
        if cost <= spare && rate > best.as_ref().map_or(0.0, |best| best.rate) {
            best = Some(Detour { sites: sites.to_vec(), cost, rate });
        }
    };
    for (first, first_cost) in ground.legs_from(walk[after]) {
        consider(&[first], first_cost);
        for (second, second_cost) in ground.legs_from(first) {
            consider(&[first, second], first_cost + second_cost);
        }
    }
    best
}
