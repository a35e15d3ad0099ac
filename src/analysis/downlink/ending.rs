//! Where a day ended. It follows from the day's measurements as a set, in whatever order they came.

use itertools::Itertools;

use super::drive::{Drive, distance};
use crate::geo::Pixel;
use crate::mission::{Doubt, Filing, Measurement, SentPlan};

/// What a day's measurements tell of the evening.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The rover stood here.
    At(Pixel),
    /// They do not settle it. The rover got at least as far as the pixel.
    Unsettled(Doubt, Option<Pixel>),
}

/// Of the plans that cover a day, the one that most of its measurements were made for. Among
/// equals, one that was exported goes before one that was not, and then a later before an earlier.
pub fn plan_driven(sent: &[SentPlan], day: usize, made: &[&Measurement]) -> Option<(usize, Drive)> {
    let drives = sent.iter().enumerate();
    let drives = drives.filter_map(|(index, plan)| Some((index, Drive::of(plan, day)?)));
    drives.max_by_key(|(index, drive)| {
        let fixes = made.iter().filter_map(|made| drive.locate(made.pixel));
        (fixes.filter(|fix| fix.stop.is_some()).count(), sent[*index].is_exported)
    })
}

/// Goes by the measurements' times where they have any, and else by the order of the plan's stops.
pub fn ending(made: &[&Measurement], drive: Option<&Drive>) -> Ending {
    let latest_time = made.iter().filter_map(|made| made.time).max();
    let may_be_last = |made: &&Measurement| made.time.is_none() || made.time == latest_time;
    let last = made.iter().copied().filter(may_be_last).collect_vec();
    if last.iter().all(|made| made.time.is_some())
        && let Ok(pixel) = last.iter().map(|made| made.pixel).all_equal_value()
    {
        return Ending::At(drive.and_then(|drive| drive.finish(pixel)).unwrap_or(pixel));
    }
    let Some(drive) = drive else { return Ending::Unsettled(Doubt::Unmatched, None) };

    let sure = last.iter().filter(|made| made.filing == Filing::OnDay);
    let on_plan = sure.filter_map(|made| Some((drive.locate(made.pixel)?.waypoint, made.pixel)));
    let to_go = |pixel: Pixel| distance(pixel.centre(), drive.end().centre());
    let furthest_first = |a: &(usize, Pixel), b: &(usize, Pixel)| {
        b.0.cmp(&a.0).then(to_go(a.1).total_cmp(&to_go(b.1))).then(a.1.cmp(&b.1))
    };
    let on_plan = on_plan.sorted_by(furthest_first).map(|(_, pixel)| pixel).collect_vec();
    let furthest = on_plan.first().copied();
    let finish = on_plan.iter().find_map(|&pixel| drive.finish(pixel));
    if on_plan.len() < last.len() {
        return Ending::Unsettled(Doubt::Unmatched, finish.or(furthest));
    }
    finish.map_or(Ending::Unsettled(Doubt::CutShort, furthest), Ending::At)
}
