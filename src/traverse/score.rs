use std::collections::HashSet;

use itertools::Itertools;

use super::gains::Tally;
use super::{Objective, Problem, Site, Usage, Waypoint};
use crate::raster::Label;
use crate::work::Progress;
use crate::{Error, Result};

/// What a list of waypoints takes and should yield, on today's ground and beliefs.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    /// What the whole traverse takes.
    pub usage: Usage,
    /// The part of that which the budget counts.
    pub cost: f64,
    /// The expected gain, weighted by the regions' priorities.
    pub gain_bits: f64,
    /// The figures at each waypoint.
    pub waypoints: Vec<ScoredWaypoint>,
}

/// A waypoint with its share of a [`Score`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScoredWaypoint {
    /// The waypoint.
    pub waypoint: Waypoint,
    /// Its region; 0 for none.
    pub region: Label,
    /// What the traverse has taken when the rover is ready to leave here.
    pub so_far: Usage,
    /// What its measurement adds to those before it.
    pub gain_bits: f64,
}

impl Score {
    /// Scores waypoints, or says which of the problem's rules they break.
    pub fn new(
        waypoints: &[Waypoint],
        problem: &Problem<'_>,
        objective: &Objective,
        progress: &Progress,
    ) -> Result<Self> {
        let score = Self::on_any_budget(waypoints, problem, objective, progress)?;
        score.check_budget(problem).map(|()| score)
    }

    /// The same for a route that is still being drawn, and may cost too much.
    pub fn on_any_budget(
        waypoints: &[Waypoint],
        problem: &Problem<'_>,
        objective: &Objective,
        progress: &Progress,
    ) -> Result<Self> {
        let passed = passed(waypoints, problem)?;
        let sites = passed.iter().map(|&(site, _)| site).collect_vec();
        let measured = measured_sites(waypoints, &sites)?;
        check_course(&sites, &measured, problem)?;

        let gains = objective.gains_at(measured, usize::MAX, progress)?;
        let mut tally = Tally::new(&gains);
        let scored = waypoints.iter().zip(passed).map(|(&waypoint, (site, so_far))| {
            let gain_bits = tally.add_all(waypoint.measure.then_some(site));
            ScoredWaypoint { waypoint, region: objective.region(site), so_far, gain_bits }
        });
        let waypoints = scored.collect_vec();
        let usage = waypoints[waypoints.len() - 1].so_far;
        let gain_bits = waypoints.iter().fold(0.0, |bits, scored| bits + scored.gain_bits);
        Ok(Self { usage, cost: usage.of(problem.ground.resource()), gain_bits, waypoints })
    }

    /// Fails if it costs more than the problem allows.
    pub fn check_budget(&self, problem: &Problem<'_>) -> Result<()> {
        let (cost, budget, unit) = (self.cost, problem.budget(), problem.ground.resource().unit());
        if cost > budget {
            return Err(broken(format!(
                "takes {cost:.1} {unit}, over its budget of {budget:.1} {unit}"
            )));
        }
        Ok(())
    }
}

/// The site of each waypoint, and what has been used when the rover is ready to leave it.
pub(super) fn passed(waypoints: &[Waypoint], problem: &Problem<'_>) -> Result<Vec<(Site, Usage)>> {
    let (ground, lattice) = (problem.ground, problem.ground.lattice());
    let (mut passed, mut usage) = (Vec::<(Site, Usage)>::new(), problem.usage_at_start());
    for &Waypoint { pixel, measure } in waypoints {
        let site = lattice
            .site(pixel)
            .ok_or_else(|| broken(format!("passes {pixel}, which is not a site")))?;
        if let Some(&(previous, _)) = passed.last() {
            usage += ground.leg(previous, site).ok_or_else(|| {
                broken(format!(
                    "cannot drive from {} to {pixel}: they are not neighbours, or a keep-out zone, \
                     missing data or a steep slope lies between them",
                    lattice.pixel(previous)
                ))
            })?;
        }
        if measure {
            usage += ground.measurement();
        }
        passed.push((site, usage));
    }
    Ok(passed)
}

fn measured_sites(waypoints: &[Waypoint], sites: &[Site]) -> Result<HashSet<Site>> {
    let mut measured = HashSet::new();
    for (waypoint, &site) in waypoints.iter().zip(sites) {
        if waypoint.measure && !measured.insert(site) {
            return Err(broken(format!("measures twice at {}", waypoint.pixel)));
        }
    }
    Ok(measured)
}

fn check_course(sites: &[Site], measured: &HashSet<Site>, problem: &Problem<'_>) -> Result<()> {
    let fault =
        |what, site| Err(broken(format!("{what} {}", problem.ground.lattice().pixel(site))));
    if sites.first() != Some(&problem.start) {
        return fault("does not begin at the start,", problem.start);
    }
    if let Some(goal) = problem.course.goal().site.filter(|goal| sites.last() != Some(goal)) {
        return fault("does not end at the goal,", goal);
    }
    let missed = problem.course.stop_sites().find(|stop| !measured.contains(stop));
    missed.map_or(Ok(()), |stop| fault("does not measure at the required stop", stop))
}

pub(super) fn broken(rule: String) -> Error {
    Error::invalid(format!("the traverse {rule}"))
}
