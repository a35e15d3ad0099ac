//! From a plan to the files that go to the rover.

use super::derived::settled;
use super::{Lane, Outcome, Workbench};
use crate::analysis::{Plan, Requirements, check_inputs};
use crate::mission::{Fingerprint, Mission, Onboard};
use crate::raster::Labels;
use crate::terrain::{CheckResult, Elevation};
use crate::uplink::{CommandPlan, Contents, Export, Format};
use crate::{Error, Shared};

impl Workbench {
    /// What the planner would do with no stop pinned, skipped or drawn.
    pub fn planners_own(&self) -> Outcome<Shared<Plan>> {
        let route = &self.mission().route;
        if !route.is_edited() {
            return self.plan();
        }
        let inputs = (self.planning()?, route.planner);
        self.derive(Lane::Long, "Planning", inputs, |(planning, planner), progress| {
            let unedited = Requirements::clone(&planning.requirements).unedited();
            Ok(planning.with(unedited, progress)?.plan(planner, |_| (), progress)?.into())
        })
    }

    /// A drawn route that is not the mission's yet, scored quickly enough to follow a drag.
    pub fn sketch(&self, requirements: Requirements) -> Outcome<Shared<Plan>> {
        let inputs = (self.planning()?, requirements, self.mission().route.planner);
        self.derive(
            Lane::Quick,
            "Scoring the route",
            inputs,
            |(planning, requirements, planner), progress| {
                Ok(planning.with(requirements, progress)?.plan(planner, |_| (), progress)?.into())
            },
        )
    }

    /// The saved plan, unless it is stale or breaks a rule.
    pub fn saved_plan(&self) -> Outcome<Shared<Plan>> {
        if let Some(saved) = &self.mission().plan {
            let inputs = check_inputs(saved, self.mission(), &*self.fingerprint()?);
            if inputs.result == CheckResult::Failed {
                return Err(Error::invalid(format!(
                    "the saved plan {}: plan again",
                    inputs.detail
                ))
                .into());
            }
        }
        let plan = self.saved_plan_replayed()?;
        plan.check()?;
        Ok(plan)
    }

    /// The saved plan as it fares on today's ground, whatever it was made for.
    pub fn saved_plan_replayed(&self) -> Outcome<Shared<Plan>> {
        let missing = || {
            Error::invalid(match self.mission().today() > 0 {
                true => {
                    "the last plan is stale, as it has been driven and measured since: run `outcrop plan --save` again"
                }
                false => "the mission has no saved plan: run `outcrop plan --save` first",
            })
        };
        let inputs = (
            self.mission().plan.clone().ok_or_else(missing)?,
            self.requirements()?,
            self.surface()?,
            self.stakes()?,
        );
        self.derive(
            Lane::Medium,
            "Checking the plan",
            inputs,
            |(saved, requirements, surface, stakes), progress| {
                Ok(Plan::of_saved(&saved, &surface, &requirements, &stakes, progress)?.into())
            },
        )
    }

    /// The digests of today's inputs.
    pub fn fingerprint(&self) -> Outcome<Shared<Fingerprint>> {
        let inputs = (self.history.settled().clone(), self.files_as_read()?);
        self.derive(Lane::Medium, "Checking the inputs", inputs, |(mission, _), _| {
            Ok(Fingerprint::of(&mission).into())
        })
    }

    /// A plan as timed commands.
    pub fn command_plan(&self, plan: Shared<Plan>) -> Outcome<Shared<CommandPlan>> {
        let inputs =
            (self.mission().clone(), plan, self.requirements()?, settled(self.beliefs())?.ok());
        self.derive(
            Lane::Quick,
            "Timing the commands",
            inputs,
            |(mission, plan, requirements, beliefs), _| {
                Ok(CommandPlan::new(
                    &mission,
                    &plan,
                    &requirements.request.stops,
                    beliefs.as_deref(),
                )
                .into())
            },
        )
    }

    /// What a file of this format holds of a `plan`: the day of that number, or else all that it can.
    pub fn export(
        &self,
        name: &str,
        format: Format,
        day: Option<i64>,
        plan: fn(&Self) -> Outcome<Shared<Plan>>,
    ) -> Outcome<Export> {
        let mut sent = None;
        let contents = if format == Format::HypothesisMap {
            Contents::HypothesisMap(self.onboard()?)
        } else {
            if format.holds_one_day() && matches!(self.elevation()?, Elevation::AlongLegs(_)) {
                return Err(Error::invalid(
                    "this hypothesis map cannot check tilt, so it gives no commands to a vehicle: export the map again from its mission",
                )
                .into());
            }
            if format.commands_rover() {
                self.mission().check_place()?;
                sent = Some(plan(self)?);
            }
            let whole = self.command_plan(plan(self)?)?;
            let day =
                day.or(format.holds_one_day().then(|| whole.clock.number(*whole.days().start())));
            let part = day.map(|day| whole.of_day(day)).transpose()?.map_or(whole, Shared::from);
            Contents::Plan(format, part, settled(self.beliefs())?.ok(), self.image()?)
        };
        Ok(Export {
            name: self.mission().sources.title(name),
            mission: self.mission().clone(),
            files: self.files_as_read()?,
            contents,
            sent,
        })
    }

    /// The size of the hypothesis map of a mission that goes by `name`.
    pub fn hypothesis_map_bytes(&self, name: String) -> Outcome<usize> {
        let export = self.export(&name, Format::HypothesisMap, None, Self::plan)?;
        let export = Export { mission: self.history.settled().clone(), ..export };
        self.derive(Lane::Long, "Packing the hypothesis map", export, |export, _| {
            Ok(export.bytes()?.len())
        })
    }

    /// The mission as it is to be saved. It gets today's plan, if that is ready and sound.
    /// Making it reads files, so it is left to the caller's thread.
    pub fn mission_to_save(&self) -> impl FnOnce() -> Mission + use<> {
        let mission = self.mission().clone();
        let plan = self.plan().ok().filter(|plan| plan.fault.is_none());
        let files = self.files_as_read().unwrap_or_default();
        let is_fresh = move |_: &_| !files.iter().any(|file| file.has_changed());
        move || Mission {
            plan: plan
                .filter(is_fresh)
                .map(|plan| plan.saved(&mission).into())
                .or(mission.plan.clone()),
            ..mission
        }
    }

    fn onboard(&self) -> Outcome<Onboard> {
        let (elevation, bounds) = (self.elevation()?, self.mission().grid.bounds());
        Onboard::check_size(&elevation)?;
        Ok(Onboard {
            origin: Default::default(),
            learned: self.learned_tables()?,
            no_data: self.no_data()?.unwrap_or_else(|| Labels::new(bounds.width, bounds.height)),
            elevation,
            spectrometer: settled(self.spectrometer())?.ok(),
            curiosity: self.stakes()?.curiosity,
        })
    }
}
