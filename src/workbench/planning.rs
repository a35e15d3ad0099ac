//! From the ground to a plan.

use std::collections::BTreeMap;

use ndarray::Array2;

use super::derived::settled;
use super::{Lane, Outcome, Stream, Unready, Workbench};
use crate::analysis::{self, Plan, Planning, Stakes, Surroundings};
use crate::belief::Likelihood;
use crate::mission::Mission;
use crate::raster::{Label, Labels};
use crate::traverse::{GainCurves, Ground, Interest, Lattice, Settings, Waypoint, gain_by_budget};
use crate::{ById, Error, Shared};

/// What the budget allows.
#[derive(Clone, Debug, PartialEq)]
pub struct Reach {
    /// The sites.
    pub lattice: Lattice,
    /// Whether a traverse can pass each of them, by row and column.
    pub sites: Array2<bool>,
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
    /// The sites.
    pub fn lattice(&self) -> Outcome<Lattice> {
        self.lattice_of(self.mission())
    }

    pub(super) fn lattice_of(&self, mission: &Mission) -> Outcome<Lattice> {
        Ok(analysis::lattice(mission, settled(self.ruler())?)?)
    }

    /// What decides where the rover can drive.
    pub fn surroundings(&self) -> Outcome<Surroundings> {
        let route = &self.mission().route;
        let (no_data, terrain) = (self.no_data(), self.terrain());
        Ok(Surroundings {
            ruler: self.ruler()?,
            lattice: self.lattice()?,
            forbidden: no_data?.into_iter().chain([self.mission().forbidden_ground()]).collect(),
            terrain: terrain?,
            reliefs: self.mission().onboard.as_ref().and_then(|onboard| onboard.reliefs.clone()),
            rover_at: route.start.filter(|_| route.is_start_exact),
            rover: route.rover,
            resource: route.resource,
        })
    }

    /// The legs between the sites, and their costs.
    pub fn ground(&self) -> Outcome<ById<Ground>> {
        self.until_edited(|bench| {
            bench.derive(
                Lane::Medium,
                "Surveying the ground",
                bench.surroundings()?,
                |surroundings, progress| surroundings.ground(progress).map(ById::from),
            )
        })
    }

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
        // What the scientist has yet to say is told before any work is waited for.
        analysis::request(self.mission())?;
        self.mission().route.check_working_day(self.clock())?;
        let (ground, stakes) = (self.ground(), self.stakes());
        Ok(Planning::new(self.mission(), ground?, stakes?)?)
    }

    /// What the budget allows.
    pub fn reach(&self) -> Outcome<Shared<Reach>> {
        let inputs = (analysis::request(self.mission())?, self.ground()?);
        self.derive(Lane::Quick, "Finding what is in reach", inputs, |(request, ground), _| {
            let problem = crate::traverse::Problem::new(&ground, &request)?;
            let (budget, least_budget) = (problem.budget(), problem.least_budget());
            Ok(Reach {
                lattice: ground.lattice().clone(),
                sites: problem.reach(),
                budget,
                least_budget,
            }
            .into())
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

    /// `[distance, height]` along today's plan.
    pub fn profile(&self) -> Outcome<Shared<Vec<[f64; 2]>>> {
        let terrain =
            self.terrain()?.ok_or_else(|| Error::invalid("a profile needs a terrain model"))?;
        self.derive(
            Lane::Medium,
            "Reading heights",
            (self.plan()?, terrain),
            |(plan, terrain), _| Ok(plan.profile(&terrain)?.into()),
        )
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

    pub(super) fn no_data(&self) -> Outcome<Option<Labels>> {
        let Some(image) = self.image()? else {
            return Ok(self.mission().onboard.as_ref().map(|onboard| onboard.no_data.clone()));
        };
        let inputs = (image, self.history.settled().study_area);
        self.derive(Lane::Medium, "Finding gaps in the scene", inputs, |(image, area), progress| {
            image.no_data(area, progress).map(Some)
        })
    }
}
