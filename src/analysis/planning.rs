//! A mission in the terms that planners know: ground, a request and an objective.

use itertools::Itertools;
use ndarray::Array1;

use super::Stakes;
use crate::geo::Pixel;
use crate::mission::{Fingerprint, Goal, Mission, Route, SavedPlan};
use crate::quantity::count;
use crate::scene::Terrain;
use crate::traverse::{
    Approach, Calendar, Ground, Objective, Planner, Problem, Request, Score, Settings, Traverse,
    Waypoint,
};
use crate::work::Progress;
use crate::{ById, Error, Result};

/// All that a planner is given.
#[derive(Clone, Debug, PartialEq)]
pub struct Planning {
    /// Where the rover can drive.
    pub ground: ById<Ground>,
    /// What it must do.
    pub request: Request,
    /// The days that it has.
    pub calendar: Calendar,
    /// Where it is not to measure.
    pub skipped: Vec<Pixel>,
    /// A route by hand, which takes the planner's place.
    pub drawn: Vec<Pixel>,
    /// What there is to learn.
    pub stakes: Stakes,
    /// The mission's seed.
    pub seed: u64,
}

/// A traverse, scored stop by stop.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// Who made it, unless it was drawn.
    pub planner: Planner,
    /// Whether it was drawn by hand.
    pub is_drawn: bool,
    /// The drive to its first site, if the rover stands on none.
    pub approach: Option<Approach>,
    /// The route and its totals.
    pub traverse: Traverse,
    /// What each waypoint takes and yields.
    pub score: Score,
    /// The waypoints at which the rover stays overnight.
    pub nights: Vec<usize>,
    /// The steepest stretch that it drives.
    pub steepest_deg: f64,
    /// The rule that it breaks. Such a plan is shown, so that it can be mended, but never exported.
    pub fault: Option<Error>,
}

/// What the mission asks of a traverse. Fails while the start or the goal is not set.
pub fn request(mission: &Mission) -> Result<Request> {
    let Route { start, goal, stops, budget, .. } = &mission.route;
    let start = start.ok_or_else(|| Error::invalid("the traverse has no start"))?;
    let goal = match *goal {
        Goal::Unset => return Err(Error::invalid("the traverse has no goal")),
        Goal::At(pixel) => Some(pixel),
        Goal::Start => Some(start),
        Goal::Free => None,
    };
    if let Some(pixel) = mission.route.pixels().find(|&pixel| !mission.study_area.contains(pixel)) {
        return Err(Error::invalid(format!(
            "the start, goal or stop at {pixel} lies outside the study area"
        )));
    }
    Ok(Request { start, goal, stops: stops.clone(), budget: *budget })
}

impl Planning {
    /// Fails while the start or the goal is not set.
    pub fn new(mission: &Mission, ground: ById<Ground>, stakes: Stakes) -> Result<Self> {
        let Route { calendar, skipped, drawn, .. } = mission.route.clone();
        Ok(Self {
            ground,
            request: request(mission)?,
            calendar,
            skipped,
            drawn,
            stakes,
            seed: mission.seed,
        })
    }

    /// The same with the planner left to itself.
    pub fn unedited(self) -> Self {
        let request = Request { stops: Vec::new(), ..self.request };
        Self { request, skipped: Vec::new(), drawn: Vec::new(), ..self }
    }

    /// Fails if the request cannot be met, saying why.
    pub fn problem(&self) -> Result<Problem<'_>> {
        Problem::new(&self.ground, &self.request)
    }

    /// What measuring at each site is worth.
    pub fn objective(&self) -> Objective {
        let lattice = self.ground.lattice();
        self.stakes
            .objective(lattice)
            .without(self.skipped.iter().map(|&pixel| lattice.nearest(pixel)))
    }

    /// Follows the drawn route, or else runs a planner and shows `draft` what it finds on the way.
    pub fn plan(
        &self,
        planner: Planner,
        draft: impl FnMut(Vec<Waypoint>),
        progress: &Progress,
    ) -> Result<Plan> {
        let objective = self.objective();
        if !self.drawn.is_empty() {
            let problem = Problem::on_any_budget(&self.ground, &self.request)?;
            let route = self
                .calendar
                .sheltered(problem.sketch(&self.drawn, &objective, progress)?, &problem)?;
            return self.assess(planner, &route, progress);
        }
        let (mut curves_s, mut search_s, mut bound_bits) = (0.0, 0.0, None);
        let mut draft = Some(draft);
        let route = self.calendar.fit(
            &self.problem()?,
            &objective,
            |problem, objective| {
                // Later runs may be for the last days only.
                let mut draft = draft.take();
                let found = planner.plan_with_drafts(
                    problem,
                    objective,
                    Settings::seeded(self.seed),
                    |route| draft.as_mut().map_or((), |draft| draft(route)),
                    progress,
                )?;
                (curves_s, search_s, bound_bits) =
                    (curves_s + found.curves_s, search_s + found.search_s, found.bound_bits);
                Ok(found.waypoints)
            },
            progress,
        )?;
        // Over several days the bound is for a smaller budget, and with curiosity on another sum.
        bound_bits.take_if(|_| self.calendar.days > 1 || self.stakes.curiosity.is_some());
        let plan = self.assess(planner, &route, progress)?;
        Ok(Plan { traverse: Traverse { curves_s, search_s, bound_bits, ..plan.traverse }, ..plan })
    }

    /// A saved plan as it fares today. It fails if the plan is stale or breaks a rule.
    pub fn review(
        &self,
        saved: &SavedPlan,
        today: &Fingerprint,
        progress: &Progress,
    ) -> Result<Plan> {
        let stale = |what: String| {
            Error::invalid(format!(
                "the saved plan is stale, as {what} changed since it was made: plan again"
            ))
        };
        let changes = saved.inputs.iter().flat_map(|then| today.changes_since(then)).join(" and ");
        let lattice = self.ground.lattice();
        let required = self.request.stops.iter().map(|&stop| lattice.nearest(stop)).collect_vec();
        let is_spent = |stop: &Waypoint| {
            stop.measure
                && !required.contains(&stop.pixel)
                && self.stakes.measured.iter().any(|made| made.pixel == stop.pixel)
        };
        if !changes.is_empty() {
            return Err(stale(changes));
        } else if saved.inputs.is_none() && saved.waypoints.iter().any(is_spent) {
            return Err(stale("the measurements".to_owned()));
        }
        let plan = self.assess(saved.planner, &saved.waypoints, progress)?;
        plan.check().map(|()| plan)
    }

    fn assess(&self, planner: Planner, route: &[Waypoint], progress: &Progress) -> Result<Plan> {
        let problem = Problem::on_any_budget(&self.ground, &self.request)?;
        let score = Score::on_any_budget(route, &problem, &self.objective(), progress)?;
        let nights = self.calendar.nights(route, &problem);
        let sites = route.iter().filter_map(|stop| self.ground.lattice().site(stop.pixel));
        let slopes =
            sites.tuple_windows().map(|(from, to)| self.ground.relief(from, to).steepest_deg());
        Ok(Plan {
            planner,
            is_drawn: !self.drawn.is_empty(),
            approach: problem.approach(),
            traverse: Traverse::of(&score, &problem),
            steepest_deg: slopes.fold(0.0, f64::max),
            fault: score.check_budget(&problem).err().or(nights.clone().err()),
            nights: nights.unwrap_or_default(),
            score,
        })
    }
}

impl Plan {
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
        format!("{} in {}", measured.count(), count(regions.count(), "region"))
    }

    /// `[distance, height]` in metres along the route, at the terrain model's own resolution.
    pub fn profile(&self, terrain: &Terrain) -> Result<Vec<[f64; 2]>> {
        let mut points = Vec::new();
        for (from, to) in self.score.waypoints.iter().tuple_windows() {
            let heights =
                terrain.profile(from.waypoint.pixel.centre(), to.waypoint.pixel.centre())?;
            let distances =
                Array1::linspace(from.so_far.length_m, to.so_far.length_m, heights.len());
            points.extend(
                distances
                    .into_iter()
                    .zip(heights)
                    .map(|(distance, height)| [distance, height.into()]),
            );
        }
        Ok(points)
    }

    /// What a mission keeps of it, with no record of its inputs.
    pub fn unchecked(&self) -> SavedPlan {
        SavedPlan {
            planner: self.planner,
            waypoints: self.traverse.waypoints.clone(),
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
