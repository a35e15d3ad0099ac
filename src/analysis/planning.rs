//! From a mission's requirements and ground to a plan.

use itertools::Itertools;

use super::{Plan, Requirements, Stakes};
use crate::geo::Pixel;
use crate::traverse::{Ground, Objective, Planner, Problem, Settings, Traverse, Waypoint};
use crate::work::Progress;
use crate::{ById, Result, Shared};

/// All that a planner is given.
#[derive(Clone, Debug, PartialEq)]
pub struct Planning {
    /// Where the rover can drive and stop.
    pub ground: ById<Ground>,
    /// What it must do.
    pub requirements: Shared<Requirements>,
    /// What there is to learn.
    pub stakes: Stakes,
    /// The mission's seed.
    pub seed: u64,
}

impl Planning {
    /// The same for other requirements, with the sites laid out anew where they must be.
    pub fn with(self, requirements: Requirements, progress: &Progress) -> Result<Self> {
        let [old, new] =
            [&*self.requirements, &requirements].map(|own| own.layout(&self.stakes.regions));
        let ground = match old == new {
            true => self.ground,
            false => new.ground(self.ground.grid().clone(), progress)?.into(),
        };
        Ok(Self { ground, requirements: requirements.into(), ..self })
    }

    /// Fails if the request cannot be met, saying why.
    pub fn problem(&self) -> Result<Problem<'_>> {
        Problem::new(&self.ground, &self.requirements.request)
    }

    /// What measuring at each site is worth.
    pub fn objective(&self) -> Objective {
        self.stakes.objective_for(self.ground.sites(), &self.requirements)
    }

    /// The pixels of the targets that no drivable way leads to.
    pub fn unreachable_targets(&self) -> Vec<Pixel> {
        let pixels = self.requirements.targets.iter().map(|target| target.0);
        pixels.filter(|&pixel| self.ground.sites().site(pixel).is_none()).unique().collect()
    }

    /// Follows the drawn route, or else runs a planner and shows `draft` what it finds on the way.
    pub fn plan(
        &self,
        planner: Planner,
        draft: impl FnMut(Vec<Waypoint>),
        progress: &Progress,
    ) -> Result<Plan> {
        let Requirements { request, calendar, drawn, .. } = &*self.requirements;
        let objective = self.objective();
        if !drawn.is_empty() {
            let problem = Problem::on_any_budget(&self.ground, request)?;
            let walk = calendar.sheltered(problem.sketch(drawn, &objective, progress)?, &problem);
            return self.driven(planner, &walk, &problem, progress);
        }
        let (mut curves_s, mut search_s, mut bound_bits) = (0.0, 0.0, None);
        let (problem, mut draft) = (self.problem()?, Some(draft));
        let walk = calendar.fit(
            &problem,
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
        bound_bits.take_if(|_| calendar.days > 1 || self.stakes.curiosity.is_some());
        let plan = self.driven(planner, &walk, &problem, progress)?;
        Ok(Plan { traverse: Traverse { curves_s, search_s, bound_bits, ..plan.traverse }, ..plan })
    }

    /// The plan that drives to the stops of a walk.
    fn driven(
        &self,
        planner: Planner,
        walk: &[Waypoint],
        problem: &Problem<'_>,
        progress: &Progress,
    ) -> Result<Plan> {
        let (requirements, surface) = (&*self.requirements, self.ground.grid().surface());
        let nights = requirements.calendar.nights(walk, problem);
        let itinerary = self.ground.itinerary(
            walk,
            nights.as_deref().unwrap_or_default(),
            &requirements.drawn,
            progress,
        )?;
        let budget = Some(problem.budget());
        let plan =
            Plan::new(planner, itinerary, budget, surface, requirements, &self.stakes, progress)?;
        // Why a route within its budget does not fit the days says more than that it does not.
        let misfit = nights.err().filter(|_| plan.traverse.cost <= problem.budget());
        Ok(Plan { fault: misfit.or(plan.fault), ..plan })
    }
}
