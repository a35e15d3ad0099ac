use std::collections::HashSet;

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
        let ground = problem.ground;
        let site = |&Waypoint { pixel, .. }| {
            let site = ground.lattice().site(pixel);
            site.ok_or_else(|| broken(format!("passes {pixel}, which is not a site")))
        };
        let sites: Vec<Site> = waypoints.iter().map(site).collect::<Result<_>>()?;
        let measured = measured_sites(waypoints, &sites)?;
        check_course(&sites, &measured, problem)?;
        let gains = objective.gains_at(measured, usize::MAX, progress)?;

        let (mut tally, mut usage, mut gain_bits) = (Tally::new(&gains), Usage::default(), 0.0);
        let mut scored = Vec::with_capacity(waypoints.len());
        for (index, (&waypoint, &site)) in waypoints.iter().zip(&sites).enumerate() {
            if let Some(previous) = index.checked_sub(1) {
                usage += ground.leg(sites[previous], site).ok_or_else(|| {
                    broken(format!(
                        "cannot drive from {} to {}: they are not neighbours, or a keep-out zone, \
                         missing data or a steep slope lies between them",
                        waypoints[previous].pixel, waypoint.pixel
                    ))
                })?;
            }
            let mut added = 0.0;
            if waypoint.measure {
                usage += ground.measurement();
                added = tally.add_all([site]);
            }
            gain_bits += added;
            let region = objective.region(site);
            scored.push(ScoredWaypoint { waypoint, region, so_far: usage, gain_bits: added });
        }
        let (cost, budget) = (usage.of(ground.resource()), problem.budget());
        if cost > budget {
            let unit = ground.resource().unit();
            return Err(broken(format!(
                "takes {cost:.1} {unit}, over its budget of {budget:.1} {unit}"
            )));
        }
        Ok(Self { usage, cost, gain_bits, waypoints: scored })
    }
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

fn broken(rule: String) -> Error {
    Error::invalid(format!("the traverse {rule}"))
}
