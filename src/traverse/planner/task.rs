use std::collections::HashSet;

use itertools::Itertools;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::{Settings, Waypoint};
use crate::traverse::course::Course;
use crate::traverse::field::Field;
use crate::traverse::gains::{Gains, Tally};
use crate::traverse::{Ground, Problem, Site, Sites};
use crate::work::Progress;

/// All that a planner is given.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub problem: &'a Problem<'a>,
    pub ground: &'a Ground,
    pub start: Site,
    pub course: &'a Course,
    /// What it may spend on driving and on measuring by choice.
    pub allowance: f64,
    pub gains: &'a Gains,
    pub settings: Settings,
    /// A walk that solves the problem, to improve on; empty if there is none yet.
    pub previous: &'a [Site],
    pub progress: &'a Progress,
}

/// A [`Waypoint`] by site.
#[derive(Clone, Copy, Debug)]
pub struct Visit {
    pub site: Site,
    pub measure: bool,
}

impl<'a> Task<'a> {
    pub fn new(
        problem: &'a Problem<'a>,
        gains: &'a Gains,
        settings: Settings,
        progress: &'a Progress,
    ) -> Self {
        let Problem { ground, start, ref course, .. } = *problem;
        let allowance = problem.allowance();
        Self { problem, ground, start, course, allowance, gains, settings, previous: &[], progress }
    }

    pub fn after(self, previous: &'a [Site]) -> Self {
        Self { previous, ..self }
    }

    pub fn rng(&self) -> Pcg64Mcg {
        Pcg64Mcg::seed_from_u64(self.settings.seed)
    }

    /// The measurements that every walk makes: those at the required stops.
    pub fn tally(&self) -> Tally<'a> {
        let mut tally = Tally::new(self.gains);
        tally.add_all(self.course.stop_sites());
        tally
    }

    /// The cheapest drives from the start, to the sites that leave enough to get to the goal.
    pub fn within_reach(&self) -> Field {
        let to_goal = &self.course.goal().field;
        Field::outwards(self.ground, self.start, |site, cost| {
            cost + to_goal[site] <= self.allowance
        })
    }

    /// Extends `walk` by a cheapest way down `field`, taking the better site where ways tie.
    pub fn descend(&self, walk: &mut Vec<Site>, field: &Field, tally: &Tally<'_>) {
        while let Some((next, _)) = (field.descents(self.ground, walk[walk.len() - 1]))
            .max_by(|a, b| tally.marginal(a.0).total_cmp(&tally.marginal(b.0)))
        {
            walk.push(next);
        }
    }

    /// Where to measure along `walk`, besides the stops: everywhere if that is free, and otherwise
    /// at the best sites that the drive leaves the means for.
    pub fn choose_measurements(&self, walk: &[Site]) -> Vec<Site> {
        let mut tally = self.tally();
        let mut offers = walk.iter().filter_map(|&s| Some((s, tally.add(s)?))).collect_vec();
        if self.ground.measure_cost() > 0.0 {
            let spare = self.allowance - self.ground.drive_cost(walk);
            // Reversing the bits of their places spreads equal offers along the walk.
            offers = (offers.into_iter().enumerate().filter(|(_, offer)| offer.1 > 0.0))
                .sorted_by(|(i, a), (j, b)| {
                    b.1.total_cmp(&a.1).then(i.reverse_bits().cmp(&j.reverse_bits()))
                })
                .map(|(_, offer)| offer)
                .take((spare / self.ground.measure_cost()) as usize)
                .collect();
        }
        offers.into_iter().map(|(site, _)| site).collect()
    }

    /// What a walk is worth, with its measurements well chosen.
    pub fn gain(&self, walk: &[Site]) -> f64 {
        let measured = self.course.stop_sites().chain(self.choose_measurements(walk));
        Tally::new(self.gains).add_all(measured)
    }

    /// The walk with each of its measurements made on the first pass.
    pub fn visits(&self, walk: &[Site]) -> Vec<Visit> {
        let mut due: HashSet<_> =
            self.course.stop_sites().chain(self.choose_measurements(walk)).collect();
        walk.iter().map(|&site| Visit { site, measure: due.remove(&site) }).collect()
    }
}

impl Visit {
    pub fn waypoint(self, sites: &Sites) -> Waypoint {
        Waypoint { pixel: sites.pixel(self.site), measure: self.measure }
    }
}
