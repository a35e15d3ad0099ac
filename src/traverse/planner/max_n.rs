//! As many sites as possible, by Chekuri and Pál's recursive greedy orienteering: guess the middle
//! site and its share of the budget, solve the first half, then the second given the first.
//!
//! Trying every guess takes quasi-polynomial time, so each level tries the first few in a shuffled
//! order of the sites, and detours then spend what is left.

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::Task;
use super::padding::padded;
use crate::Result;
use crate::traverse::Site;
use crate::traverse::course::Destination;
use crate::traverse::field::Field;
use crate::traverse::gains::Tally;

pub fn walk(task: &Task<'_>) -> Result<Vec<Site>> {
    let (leg, measure) = (task.ground.typical_leg_cost(), task.ground.measure_cost());
    let least_cost = task.course.cost_to_finish(0, task.start);
    // Driving further than this would leave too little to measure at the sites passed.
    let for_driving = task.allowance.min(2.0 * task.gains.group_of.len() as f64 * (leg + measure))
        * (leg / (leg + measure));
    let mut slack = (for_driving - least_cost).max(0.0);

    let mut recursion = Recursion { task, tally: task.tally(), rng: task.rng() };
    let mut walk = vec![task.start];
    recursion.tally.add(task.start);
    for (stage, target) in task.course.targets().iter().enumerate() {
        let from = walk[walk.len() - 1];
        let share = slack / (task.course.targets().len() - stage) as f64;
        let part = recursion.best(from, target, target.field[from] + share)?;
        slack -= part.cost - target.field[from];
        recursion.tally.add_all(part.new_sites);
        walk.extend(&part.walk[1..]);
    }
    padded(task, walk)
}

struct Recursion<'a> {
    task: &'a Task<'a>,
    tally: Tally<'a>,
    rng: Pcg64Mcg,
}

struct Part {
    walk: Vec<Site>,
    cost: f64,
    new_sites: Vec<Site>,
}

impl Recursion<'_> {
    /// Leaves the tally as it finds it.
    fn best(&mut self, from: Site, to: &Destination, budget: f64) -> Result<Part> {
        self.task.progress.check()?;
        let ground = self.task.ground;
        let mut best = self.cheapest(from, to);
        let legs = budget / ground.typical_leg_cost();
        let guesses = match legs {
            ..2.0 => return Ok(best),
            ..8.0 => 3,
            ..32.0 => 2,
            _ => 1,
        };
        let outwards = Field::outwards(ground, from, |site, cost| cost + to.field[site] <= budget);
        // Both halves must be well short of the whole, or the recursion would not end.
        let is_midway = |&site: &Site| {
            outwards[site] >= 0.1 * budget && outwards[site].max(to.field[site]) <= 0.6 * budget
        };
        let mut middles = outwards.reached().iter().copied().filter(is_midway).collect_vec();
        middles.shuffle(&mut self.rng);
        // The middle that leaves both halves the most room comes first among a handful.
        let handfuls = middles.chunks(4).take(guesses);
        let detour = |site: Site| outwards[site] + to.field[site];
        for &middle in
            handfuls.filter_map(|h| h.iter().min_by(|a, b| detour(**a).total_cmp(&detour(**b))))
        {
            let share = (budget / 2.0).max(outwards[middle]).min(budget - to.field[middle]);
            let mut part = self.best(from, &Destination::at(ground, middle, budget), share)?;
            self.tally.add_all(part.new_sites.iter().copied());
            let second = self.best(middle, to, budget - part.cost)?;
            part.new_sites.iter().for_each(|&site| self.tally.remove(site));

            part.walk.extend(&second.walk[1..]);
            part.new_sites.extend(second.new_sites);
            part.cost += second.cost;
            if (part.new_sites.len(), best.cost) > (best.new_sites.len(), part.cost) {
                best = part;
            }
        }
        Ok(best)
    }

    fn cheapest(&self, from: Site, to: &Destination) -> Part {
        let mut walk = vec![from];
        self.task.descend(&mut walk, &to.field, &self.tally);
        let new_sites = walk.iter().copied().filter(|&site| self.tally.is_open(site)).collect();
        Part { walk, cost: to.field[from], new_sites }
    }
}
