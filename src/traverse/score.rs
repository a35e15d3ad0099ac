use itertools::{Itertools, izip};

use super::gains::Tally;
use super::{Objective, Problem, Site, Waypoint};
use crate::raster::Label;
use crate::terrain::Usage;
use crate::work::Progress;
use crate::{Error, Result};

/// What a list of waypoints takes and should yield, on today's ground and beliefs.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    /// What the whole traverse takes.
    pub usage: Usage,
    /// The expected information gain.
    pub gain_bits: f64,
    /// What planners seek: each region's gain times its priority, and the values of the targets.
    pub score_bits: f64,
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
    /// The gain that its measurement adds to those before it.
    pub gain_bits: f64,
}

impl Score {
    /// Scores waypoints at the objective's sites, given what has been used on leaving each.
    pub fn new(
        waypoints: &[Waypoint],
        so_far: &[Usage],
        objective: &Objective,
        progress: &Progress,
    ) -> Result<Self> {
        let sites: Vec<_> = waypoints.iter().map(|stop| objective.site_of(stop)).try_collect()?;
        let measured =
            izip!(waypoints, &sites).filter(|(stop, _)| stop.measure).map(|(_, &site)| site);
        let gains = objective.information_at(measured.clone().unique(), progress)?;
        let mut tally = Tally::new(&gains);
        let mut score_bits = measured.unique().fold(0.0, |bits, site| bits + objective.value(site));
        let scored = izip!(waypoints, &sites, so_far).map(|(&waypoint, &site, &so_far)| {
            let gain_bits = tally.add_all(waypoint.measure.then_some(site));
            score_bits += objective.priority(site) * gain_bits;
            ScoredWaypoint { waypoint, region: objective.region(site), so_far, gain_bits }
        });
        let waypoints = scored.collect_vec();
        let gain_bits = waypoints.iter().fold(0.0, |bits, scored| bits + scored.gain_bits);
        let usage = so_far.last().copied().unwrap_or_default();
        Ok(Self { usage, gain_bits, score_bits, waypoints })
    }

    /// Scores a walk along the legs of a problem's ground.
    pub(super) fn of_walk(
        walk: &[Waypoint],
        problem: &Problem<'_>,
        objective: &Objective,
        progress: &Progress,
    ) -> Result<Self> {
        let so_far = passed(walk, problem).into_iter().map(|(_, usage)| usage).collect_vec();
        Self::new(walk, &so_far, objective, progress)
    }
}

/// The site of each waypoint of a walk, and what has been used when the rover is ready to leave it.
pub(super) fn passed(walk: &[Waypoint], problem: &Problem<'_>) -> Vec<(Site, Usage)> {
    let ground = problem.ground;
    let (mut passed, mut usage) = (Vec::<(Site, Usage)>::new(), Usage::default());
    for waypoint in walk {
        let site = ground.site_of(waypoint);
        if let Some(&(previous, _)) = passed.last() {
            usage += ground.leg(previous, site).expect("planners keep to open legs");
        }
        if waypoint.measure {
            usage += ground.measurement();
        }
        passed.push((site, usage));
    }
    passed
}

pub(super) fn broken(rule: String) -> Error {
    Error::invalid(format!("the traverse {rule}"))
}
