//! Days that are played with simulated downlinks, on a copy of the mission.

use std::collections::BTreeMap;

use super::{Days, Debrief, Downlink, Planning, Report, Requirements, World};
use crate::mission::{Measurement, Mission};
use crate::terrain::{Position, Usage};
use crate::traverse::{Interest, Waypoint};
use crate::work::Progress;
use crate::{Result, Shared};

/// One simulated day.
#[derive(Clone, Debug, PartialEq)]
pub struct RehearsedDay {
    /// Its index among the mission's days.
    pub day: usize,
    /// What the rover drove.
    pub driven: Vec<Waypoint>,
    /// The line of that drive.
    pub line: Vec<Position>,
    /// The line that the morning's plan had for the days after.
    pub line_ahead: Vec<Position>,
    /// What the drive took.
    pub usage: Usage,
    /// What the morning's plan expected of it.
    pub expected_bits: f64,
    /// What came of it.
    pub debrief: Shared<Debrief>,
}

impl Planning {
    /// Plans, drives a day, takes its simulated readings in as a real downlink would be, and
    /// plans again, for so many days.
    pub fn rehearse(
        mut self,
        mut mission: Mission,
        world: &World,
        days: usize,
        report: impl Fn(RehearsedDay),
        progress: &Progress,
    ) -> Result<()> {
        let mut beliefs = world.beliefs.clone();
        progress.begin(days);
        for _ in 0..days {
            let plan = self.plan(mission.route.planner, |_| (), &progress.part())?;
            plan.check()?;
            let saved = plan.unchecked();
            let night = saved.first_day().len() - 1;
            let today = &plan.score.waypoints[..=night];
            let mut measurements = Vec::new();
            for stop in today.iter().filter(|stop| stop.waypoint.measure) {
                let pixel = stop.waypoint.pixel;
                let reading = world.read(pixel, stop.region, self.seed)?;
                let name = reading.map(|reading| &world.model.readings()[reading]);
                measurements.extend(name.map(|name| Measurement::new(pixel, name)));
            }
            let (evening, debrief) = (
                today[today.len() - 1],
                Debrief::new(beliefs, &self.stakes.regions, &measurements),
            );
            beliefs = debrief.after.clone();
            report(RehearsedDay {
                day: mission.today(),
                driven: saved.first_day().to_vec(),
                line: plan.path.between(0..=night),
                line_ahead: plan.path.between(night..=plan.path.legs.len() - 1),
                usage: evening.so_far,
                expected_bits: today.iter().map(|stop| stop.gain_bits).sum(),
                debrief: debrief.into(),
            });

            let day = Some(mission.clock().number(mission.today()));
            let row = |measurement| Report { measurement, day, is_missed: false };
            let downlink = Downlink {
                rows: measurements.into_iter().map(row).collect(),
                rover: Some(evening.waypoint.pixel),
                days: Days::Today,
                ..Downlink::default()
            };
            mission.apply(mission.sending(saved))?;
            mission.apply(downlink.take_in(&mission, None)?.edit)?;
            let updated = |(&id, interest): (_, &Interest)| {
                (id, Interest { belief: beliefs.regions[&id].belief.clone(), ..*interest })
            };
            self.stakes.interests =
                self.stakes.interests.iter().map(updated).collect::<BTreeMap<_, _>>().into();
            self.stakes.measured = mission.measurements.clone();
            let requirements = Requirements::new(&mission, &self.ground.grid().surface().ruler)?;
            self = self.with(requirements, &progress.part())?;
            progress.advance(1)?;
        }
        Ok(())
    }
}
