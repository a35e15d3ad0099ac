//! Days that are over, and days that are only played.

use super::derived::settled;
use super::{Lane, Outcome, Stream, Workbench};
use crate::Shared;
use crate::analysis::{Debrief, RehearsedDay, Scenario};
use crate::mission::{Clock, SavedPlan};

impl Workbench {
    /// Names and times the days.
    pub fn clock(&self) -> Clock {
        Clock::new(self.mission().epoch, self.body().as_deref())
    }

    /// The plans that the rover may have driven: the one that was sent, or else the saved one and today's.
    pub fn plans_in_question(&self) -> Outcome<Vec<SavedPlan>> {
        let saved = self.mission().plan.as_deref().cloned();
        if saved.as_ref().is_some_and(|plan| plan.is_sent) {
            return Ok(Vec::from_iter(saved));
        }
        let todays = settled(self.plan())?.ok().filter(|plan| plan.fault.is_none());
        Ok(todays.map(|plan| plan.unchecked()).into_iter().chain(saved).collect())
    }

    /// What one of the mission's days did to the beliefs.
    pub fn debrief(&self, day: usize) -> Outcome<Shared<Debrief>> {
        let inputs = (self.mission().clone(), day, self.model()?);
        self.derive(Lane::Quick, "Going over the day", inputs, |(mission, day, model), _| {
            Ok(Debrief::of_day(&mission, day, model)?.into())
        })
    }

    /// So many days from today, with simulated downlinks. Nothing of them reaches the mission.
    pub fn rehearsal(&self, days: usize, scenario: &Scenario) -> Outcome<Stream<RehearsedDay>> {
        let inputs = (self.planning()?, self.mission().clone(), self.world(scenario)?, days);
        Ok(self.stream(
            Lane::Long,
            "Rehearsing",
            0,
            inputs,
            |(planning, mission, world, days), emit, progress| {
                planning.rehearse(mission, &world, days, emit, progress)
            },
        ))
    }
}
