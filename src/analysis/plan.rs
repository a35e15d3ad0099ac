//! A traverse with its path, its figures and its checks.

use itertools::Itertools;

use super::checks::check_plan;
use super::{Requirements, Stakes};
use crate::mission::{Fingerprint, Mission, SavedPlan};
use crate::quantity::count;
use crate::terrain::{Checks, Position, Surface, Usage};
use crate::traverse::{Itinerary, Path, Planner, Score, Sites, Traverse, Waypoint};
use crate::work::Progress;
use crate::{Error, Result};

/// A traverse, scored stop by stop and checked.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// Who made it, unless it was drawn.
    pub planner: Planner,
    /// Whether it was drawn by hand.
    pub is_drawn: bool,
    /// The waypoints and the totals.
    pub traverse: Traverse,
    /// The line through them.
    pub path: Path,
    /// Leg by leg, where each straight drive at one speed ends, and what it takes.
    pub drives: Vec<Vec<(Position, Usage)>>,
    /// What each waypoint takes and yields.
    pub score: Score,
    /// The waypoints at which the rover stays overnight.
    pub nights: Vec<usize>,
    /// How it fares by each rule.
    pub checks: Checks,
    /// The rule that it breaks. Such a plan is shown, so that it can be mended, but never exported.
    pub fault: Option<Error>,
}

impl Plan {
    /// Replays an itinerary on the raw inputs. Nothing of the planner's ground comes into it.
    pub fn new(
        planner: Planner,
        itinerary: Itinerary,
        budget: Option<f64>,
        surface: &Surface,
        requirements: &Requirements,
        stakes: &Stakes,
        progress: &Progress,
    ) -> Result<Self> {
        let Itinerary { waypoints, path, .. } = &itinerary;
        let (mut drives, mut so_far) = (Vec::new(), Vec::new());
        let (mut at, mut usage) = (path.position(0), Usage::default());
        for (leg, waypoint) in path.legs.iter().zip(waypoints) {
            let mut pieces = Vec::new();
            for &to in leg {
                let from = std::mem::replace(&mut at, to);
                surface.for_each_stretch(from, to, |end, [there, _]| pieces.push((end, there)));
            }
            usage += pieces.iter().map(|piece| piece.1).sum();
            if waypoint.measure {
                usage += surface.rover.measurement();
            }
            drives.push(pieces);
            so_far.push(usage);
        }
        let sites = Sites::at(&requirements.lattice, waypoints.iter().map(|stop| stop.pixel));
        let objective = stakes.objective_for(&sites.into(), requirements);
        let score = Score::new(waypoints, &so_far, &objective, progress)?;
        let checks = check_plan(&itinerary, &so_far, budget, surface, requirements);
        let resource = requirements.resource;
        Ok(Self {
            planner,
            is_drawn: !requirements.drawn.is_empty(),
            traverse: Traverse::of(&score, resource, budget.unwrap_or(usage.of(resource))),
            fault: checks
                .failure()
                .map(|check| Error::invalid(format!("the traverse {}", check.detail))),
            path: itinerary.path,
            nights: itinerary.nights,
            drives,
            score,
            checks,
        })
    }

    /// A saved plan as it fares on today's inputs, whatever it was made for.
    pub fn of_saved(
        saved: &SavedPlan,
        surface: &Surface,
        requirements: &Requirements,
        stakes: &Stakes,
        progress: &Progress,
    ) -> Result<Self> {
        let (mut waypoints, mut nights) = (saved.waypoints.clone(), saved.nights.clone());
        let mut requirements = requirements.clone();
        if saved.path.is_none() {
            // It was made on the lattice, and left out the drive there from between its sites.
            let start = requirements.request.start;
            if waypoints.first().is_none_or(|first| first.pixel != start) {
                waypoints.insert(0, Waypoint { pixel: start, measure: false });
                nights.iter_mut().for_each(|night| *night += 1);
            }
            requirements = requirements.on_lattice();
        }
        let path = saved.path.clone().unwrap_or_else(|| Path::straight(&waypoints));
        let budget = requirements.request.budget.or(saved.budget);
        let itinerary = Itinerary { waypoints, nights, path };
        Self::new(saved.planner, itinerary, budget, surface, &requirements, stakes, progress)
    }

    /// The planner's name, or "drawn".
    pub fn author(&self) -> &'static str {
        if self.is_drawn { "drawn" } else { self.planner.name() }
    }

    /// Fails with the rule that it breaks.
    pub fn check(&self) -> Result<()> {
        self.fault.clone().map_or(Ok(()), Err)
    }

    /// Such as "24 in 9 regions".
    pub fn coverage(&self) -> String {
        let measured = self.score.waypoints.iter().filter(|stop| stop.waypoint.measure);
        let regions = measured.clone().map(|stop| stop.region).filter(|&id| id != 0).unique();
        match regions.count() {
            0 => measured.count().to_string(),
            regions => format!("{} in {}", measured.count(), count(regions, "region")),
        }
    }

    /// What a mission keeps of it, with no record of its inputs.
    pub fn unchecked(&self) -> SavedPlan {
        SavedPlan {
            planner: self.planner,
            waypoints: self.traverse.waypoints.clone(),
            path: Some(self.path.clone()),
            nights: self.nights.clone(),
            budget: Some(self.traverse.budget),
            inputs: None,
        }
    }

    /// What the mission that it was made for keeps of it. This reads samples of the mission's files.
    pub fn saved(&self, mission: &Mission) -> SavedPlan {
        SavedPlan { inputs: Some(Fingerprint::of(mission)), ..self.unchecked() }
    }
}
