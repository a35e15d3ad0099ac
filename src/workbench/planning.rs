//! From the ground to a plan.

use std::collections::BTreeMap;

use super::{Lane, Outcome, Stream, Unready, Workbench};
use crate::analysis::{Plan, Planning, Stakes};
use crate::belief::Likelihood;
use crate::geo::Pixel;
use crate::raster::Label;
use crate::terrain::ProfilePoint;
use crate::traverse::{GainCurves, Interest, Problem, Settings, Waypoint, gain_by_budget};
use crate::{ById, Error, Shared};

/// What the budget allows.
#[derive(Clone, Debug, PartialEq)]
pub struct Reach {
    /// The sites that a traverse can pass.
    pub sites: Vec<Pixel>,
    /// The budget, given or by default.
    pub budget: f64,
    /// The least that would do.
    pub least_budget: f64,
}

#[derive(Clone)]
enum Planned {
    Draft(Vec<Waypoint>),
    Done(Shared<Plan>),
}

/// The budgets that [`Workbench::gain_by_budget`] tries, from the least to twice today's.
const BUDGET_STEPS: usize = 12;

impl Workbench {
    /// What there is to learn, and where.
    pub fn stakes(&self) -> Outcome<Stakes> {
        let mission = self.mission();
        let measured = mission.measurements.clone();
        let curiosity = self.memo(self.curiosity()?, |curiosity, _| {
            curiosity.as_ref().map(|(clusters, weight)| {
                Shared::from((clusters.labels.clone(), clusters.increments(*weight)))
            })
        });
        let curiosity = curiosity.or_else(|| mission.onboard.as_ref()?.curiosity.clone());
        if mission.regions.list.is_empty() {
            // With no hypothesis to test, a route needs no model.
            let nothing =
                self.memo(mission.regions.map.clone(), |regions, _| Stakes::none(regions.clone()));
            return Ok(Stakes { measured, curiosity, ..nothing });
        }
        let (curves, own_curves) = self.memo(self.model()?, |model, _| {
            let cache = |likelihood: &Likelihood| ById::from(GainCurves::new(likelihood.clone()));
            (
                cache(&model.likelihood),
                model
                    .regional
                    .iter()
                    .map(|(&id, own)| (id, cache(own)))
                    .collect::<BTreeMap<_, _>>(),
            )
        });
        let interests =
            self.memo((self.beliefs()?, mission.regions.list.clone()), |(beliefs, regions), _| {
                let interest = |id: &Label| Interest {
                    belief: beliefs.regions[id].belief.clone(),
                    priority: regions[id].priority,
                };
                Shared::from(
                    regions.keys().map(|id| (*id, interest(id))).collect::<BTreeMap<_, _>>(),
                )
            });
        Ok(Stakes {
            regions: mission.regions.map.clone(),
            interests,
            curves,
            own_curves,
            curiosity,
            measured,
        })
    }

    /// All that a planner is given.
    pub fn planning(&self) -> Outcome<Planning> {
        let requirements = self.requirements()?;
        self.mission().route.check_working_day(self.clock())?;
        let (ground, stakes) = (self.ground(), self.stakes());
        Ok(Planning { ground: ground?, requirements, stakes: stakes?, seed: self.mission().seed })
    }

    /// What the budget allows.
    pub fn reach(&self) -> Outcome<Shared<Reach>> {
        let inputs = (self.requirements()?, self.ground()?);
        self.derive(Lane::Quick, "Finding what is in reach", inputs, |(requirements, ground), _| {
            let problem = Problem::new(&ground, &requirements.request)?;
            let (budget, least_budget) = (problem.budget(), problem.least_budget());
            let sites = ground.sites().pixels().zip(problem.reach());
            let sites = sites.filter_map(|(pixel, is_in_reach)| is_in_reach.then_some(pixel));
            Ok(Reach { sites: sites.collect(), budget, least_budget }.into())
        })
    }

    /// The traverse that the mission's planner chooses today.
    pub fn plan(&self) -> Outcome<Shared<Plan>> {
        let Stream { items, state } = self.planned()?;
        match items.last() {
            Some(Planned::Done(plan)) => Ok(plan.clone()),
            _ => state.and(Err(Unready::Working)),
        }
    }

    /// The best route so far of a plan that is still being made.
    pub fn draft(&self) -> Option<Vec<Waypoint>> {
        match self.planned().ok()?.items.last()? {
            Planned::Draft(waypoints) => Some(waypoints.clone()),
            Planned::Done(_) => None,
        }
    }

    /// `[budget, gain]` from the least budget to twice today's, as `search` would spend it.
    pub fn gain_by_budget(&self) -> Outcome<Shared<Vec<[f64; 2]>>> {
        self.derive(Lane::Long, "Trying other budgets", self.planning()?, |planning, progress| {
            let problem = planning.problem()?;
            let (least, today) = (problem.least_budget(), problem.budget());
            let spread = (0..=BUDGET_STEPS)
                .map(|step| least + (2.0 * today - least) * step as f64 / BUDGET_STEPS as f64);
            let budgets: Vec<f64> = spread.chain([today]).collect();
            let settings = Settings::seeded(planning.seed);
            Ok(gain_by_budget(&problem, &planning.objective(), &budgets, settings, progress)?
                .into())
        })
    }

    /// The heights and tilts along today's plan.
    pub fn profile(&self) -> Outcome<Shared<Vec<ProfilePoint>>> {
        let inputs = (self.surface()?, self.plan()?);
        self.derive(Lane::Quick, "Following the path", inputs, |(surface, plan), _| {
            let profile = surface.profile(&plan.path.points());
            Ok(profile.ok_or_else(|| Error::invalid("a profile needs a terrain model"))?.into())
        })
    }

    fn planned(&self) -> Outcome<Stream<Planned>> {
        let inputs = (self.planning()?, self.mission().route.planner);
        Ok(self.stream(
            Lane::Medium,
            "Planning",
            0,
            inputs,
            |(planning, planner), emit, progress| {
                let plan = planning.plan(planner, |draft| emit(Planned::Draft(draft)), progress)?;
                emit(Planned::Done(plan.into()));
                Ok(())
            },
        ))
    }
}
