//! A day's plan beside what came back from it.

use itertools::Itertools;

use super::drive::Drive;
use crate::geo::Pixel;
use crate::mission::{Mission, SentPlan};

/// What was planned for a day, and what came of each stop.
#[derive(Clone, Debug, PartialEq)]
pub struct DayReport {
    /// The index of the day.
    pub day: usize,
    /// The stops in their order, each once for every measurement there, and then all other reports.
    pub lines: Vec<StopReport>,
    /// The way that was planned, as positions in the scene.
    pub line: Vec<[f64; 2]>,
}

/// A stop, a measurement, or both.
#[derive(Clone, Debug, PartialEq)]
pub struct StopReport {
    /// Where the measurement is, or else the stop.
    pub pixel: Pixel,
    /// The stop's number in the day, from 1.
    pub stop: Option<usize>,
    /// The measurement's place among the mission's.
    pub measurement: Option<usize>,
    /// Whether it has been reported as missed.
    pub is_missed: bool,
}

impl DayReport {
    /// One of the mission's days, or one to come, beside a plan.
    pub fn new(mission: &Mission, day: usize, plan: Option<&SentPlan>) -> Self {
        let drive = plan.and_then(|plan| Drive::of(plan, day));
        let report = |pixel, measurement, is_missed| StopReport {
            pixel,
            stop: None,
            measurement,
            is_missed,
        };
        let measured = mission
            .range_of(day)
            .map(|index| report(mission.measurements[index].pixel, Some(index), false));
        let missed = mission.days.get(day).into_iter().flat_map(|day| &day.missed);
        let missed = missed.map(|blank| report(blank.pixel, None, true));
        let mut by_stop = measured
            .chain(missed)
            .into_group_map_by(|line| drive.as_ref()?.locate(line.pixel)?.stop);

        let mut lines = Vec::new();
        for ((index, pixel), number) in drive.iter().flat_map(Drive::stops).zip(1..) {
            let reports =
                by_stop.remove(&Some(index)).unwrap_or_else(|| vec![report(pixel, None, false)]);
            lines.extend(reports.into_iter().map(|line| StopReport { stop: Some(number), ..line }));
        }
        lines.extend(by_stop.remove(&None).unwrap_or_default());
        Self { day, lines, line: drive.map(|drive| drive.legs.concat()).unwrap_or_default() }
    }
}
