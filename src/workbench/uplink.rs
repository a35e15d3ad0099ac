//! From a plan to the files that go to the rover.

use super::derived::settled;
use super::{Lane, Outcome, Workbench};
use crate::analysis::{Plan, Planning};
use crate::mission::{Fingerprint, Mission, Onboard};
use crate::raster::Labels;
use crate::uplink::{CommandPlan, Contents, Export, Format};
use crate::{Error, Shared};

impl Workbench {
    /// What the planner would do with no stop pinned, skipped or drawn.
    pub fn planners_own(&self) -> Outcome<Shared<Plan>> {
        let route = &self.mission().route;
        if !route.is_edited() {
            return self.plan();
        }
        let inputs = (self.planning()?.unedited(), route.planner);
        self.derive(Lane::Long, "Planning", inputs, |(planning, planner), progress| {
            Ok(planning.plan(planner, |_| (), progress)?.into())
        })
    }

    /// A drawn route that is not the mission's yet, scored quickly enough to follow a drag.
    pub fn sketch(&self, planning: Planning) -> Outcome<Shared<Plan>> {
        let inputs = (planning, self.mission().route.planner);
        self.derive(Lane::Quick, "Scoring the route", inputs, |(planning, planner), progress| {
            Ok(planning.plan(planner, |_| (), progress)?.into())
        })
    }

    /// The saved plan, checked against the inputs, the ground and the request of today.
    pub fn saved_plan(&self) -> Outcome<Shared<Plan>> {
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
            self.fingerprint()?,
            self.planning()?,
        );
        self.derive(
            Lane::Medium,
            "Checking the plan",
            inputs,
            |(saved, today, planning), progress| {
                Ok(planning.review(&saved, &today, progress)?.into())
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
        let inputs = (self.mission().clone(), plan, self.lattice()?, settled(self.beliefs())?.ok());
        self.derive(
            Lane::Quick,
            "Timing the commands",
            inputs,
            |(mission, plan, lattice, beliefs), _| {
                Ok(CommandPlan::new(&mission, &plan, &lattice, beliefs.as_deref()).into())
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
        let (ground, bounds) = (self.ground()?, self.mission().grid.bounds());
        let reliefs = self.memo(ground, |ground, _| {
            (!ground.reliefs().is_empty())
                .then(|| Shared::from((ground.lattice().clone(), ground.reliefs().clone())))
        });
        Ok(Onboard {
            origin: Default::default(),
            learned: self.learned_tables()?,
            no_data: self.no_data()?.unwrap_or_else(|| Labels::new(bounds.width, bounds.height)),
            reliefs,
            spectrometer: settled(self.spectrometer())?.ok(),
            curiosity: self.stakes()?.curiosity,
        })
    }
}
