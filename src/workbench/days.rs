//! Days that are over, and days that are only played.

use itertools::{Either, Itertools};

use super::derived::settled;
use super::{Lane, Outcome, Stream, Workbench};
use crate::Shared;
use crate::analysis::{DayReport, Debrief, RehearsedDay, Scenario, measurements_csv};
use crate::mission::{Clock, SavedPlan, SentPlan};

impl Workbench {
    /// Names and times the days.
    pub fn clock(&self) -> Clock {
        Clock::new(self.mission().epoch, self.body().as_deref())
    }

    /// Today's plan, if there is a sound one. The rover may have driven it, though it was not sent.
    pub fn plan_on_show(&self) -> Outcome<Option<SavedPlan>> {
        let plan = settled(self.plan())?.ok().filter(|plan| plan.fault.is_none());
        Ok(plan.map(|plan| plan.unchecked()))
    }

    /// What one of the mission's days did to the beliefs.
    pub fn debrief(&self, day: usize) -> Outcome<Shared<Debrief>> {
        let inputs = (self.mission().clone(), day, settled(self.model())?, self.readings()?);
        self.derive(
            Lane::Quick,
            "Going over the day",
            inputs,
            |(mission, day, model, readings), _| {
                let (all, range) = (&readings.measurements, mission.range_of(day));
                Ok(Debrief::after(&mission, model, &all[..range.start], &all[range])?.into())
            },
        )
    }

    /// What the measurements at these places in the mission's list add to all the others.
    pub fn debrief_of(&self, places: &[usize]) -> Outcome<Debrief> {
        let (model, readings) = (settled(self.model())?, self.readings()?);
        let all = readings.measurements.iter().cloned().enumerate();
        let (these, others): (Vec<_>, Vec<_>) = all.partition_map(|(place, made)| {
            if places.binary_search(&place).is_ok() {
                Either::Left(made)
            } else {
                Either::Right(made)
            }
        });
        Ok(Debrief::after(self.mission(), model, &others, &these)?)
    }

    /// A day's plan beside what came back. Until a plan is sent, today's is the one on show.
    pub fn day_report(&self, day: usize) -> Outcome<Shared<DayReport>> {
        let mission = self.mission();
        let mut plan = mission.plan_of(day).cloned();
        if day == mission.today() && plan.as_ref().is_none_or(|sent| !sent.is_exported) {
            let on_show = |plan: SavedPlan| SentPlan {
                first_day: day,
                plan: plan.into(),
                is_exported: false,
            };
            plan = self.plan_on_show()?.map(on_show).or(plan);
        }
        self.derive(
            Lane::Quick,
            "Listing the stops",
            (mission.clone(), day, plan),
            |(mission, day, plan), _| Ok(DayReport::new(&mission, day, plan.as_ref()).into()),
        )
    }

    /// The log as a table.
    pub fn measurements_csv(&self) -> Outcome<Shared<String>> {
        self.derive(
            Lane::Medium,
            "Listing the measurements",
            self.mission().clone(),
            |mission, _| Ok(measurements_csv(&mission).into()),
        )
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
