//! What is still asked of the traverse after a downlink.

use std::collections::HashSet;

use itertools::Itertools;

use super::drive::{Drive, distance};
use super::log::Log;
use crate::geo::Pixel;
use crate::mission::{Edit, JournalEdit, Mission, RouteEdit, SavedPlan};
use crate::traverse::Calendar;

/// Starts where the `rover` is, with the pins, the drawing and the days that are left.
/// Before the downlink, `today` was the first day that was not over.
pub fn edits(mission: &Mission, log: &Log, today: usize, rover: Option<Pixel>) -> Vec<Edit> {
    let plan_of = |day: usize| Some(&log.sent[log.days[day].plan?]);
    let drive_of = |day: usize| Drive::of(plan_of(day)?, day);
    let touched = log.measurements().filter(|entry| entry.is_new).map(|entry| entry.day);
    let touched = touched.unique().sorted().filter_map(drive_of).collect_vec();

    let mut edits = Vec::from_iter(rover.map(|pixel| JournalEdit::Arrive(pixel).into()));
    edits.push(RouteEdit::Stops(unmeasured(&mission.route.stops, log, &touched)).into());
    if let Some(rover) = rover {
        let last = log.today().saturating_sub(1);
        let driven = (today.min(last)..log.today()).filter_map(drive_of).collect_vec();
        edits.push(RouteEdit::Drawn(still_ahead(&mission.route.drawn, &driven, rover)).into());
    }
    let ended = (today..log.today()).filter_map(plan_of).collect_vec();
    if let Some(sent) = ended.last() {
        edits.extend(days_left(mission, &sent.plan, ended.len()).into_iter().flatten().map_into());
    }
    edits.extend((log.today() > today).then_some(Edit::Plan(None)));
    edits
}

/// The pins that have no new measurement, at them or at the stop that a drive made for them.
fn unmeasured(pins: &[Pixel], log: &Log, drives: &[Drive]) -> Vec<Pixel> {
    let mut measured = HashSet::new();
    for entry in log.measurements().filter(|entry| entry.is_new) {
        let drive = drives.iter().find(|drive| drive.day == entry.day);
        let stop = drive
            .and_then(|drive| Some(drive.waypoints[drive.locate(entry.made.pixel)?.stop?].pixel));
        measured.extend(stop.into_iter().chain([entry.made.pixel]));
    }
    let stop_for = |pin: Pixel| {
        let stops =
            drives.iter().filter_map(|drive| Some(drive.waypoints[drive.locate(pin)?.stop?].pixel));
        stops.min_by(|a, b| {
            distance(a.centre(), pin.centre()).total_cmp(&distance(b.centre(), pin.centre()))
        })
    };
    let is_measured =
        |pin: Pixel| [pin].into_iter().chain(stop_for(pin)).any(|at| measured.contains(&at));
    pins.iter().copied().filter(|&pin| !is_measured(pin)).collect()
}

/// A drawing without the points that the rover has passed, in their order.
fn still_ahead(drawn: &[Pixel], driven: &[Drive], rover: Pixel) -> Vec<Pixel> {
    let Some(last) = driven.last() else { return drawn.to_vec() };
    let reached = (last.day, last.passes(rover).last().unwrap_or(0.0));
    let (mut behind, mut passed) = (0, (0, 0.0));
    for (index, &point) in drawn.iter().enumerate() {
        let mut passes =
            driven.iter().flat_map(|drive| drive.passes(point).map(|at| (drive.day, at)));
        if let Some(pass) = passes.find(|pass| (passed..=reached).contains(pass)) {
            (behind, passed) = (index + 1, pass);
        }
    }
    drawn[behind..].to_vec()
}

/// The last day stays, so that there is always one to plan.
fn days_left(mission: &Mission, plan: &SavedPlan, driven: usize) -> Option<[RouteEdit; 2]> {
    let (route, days) = (&mission.route, mission.route.calendar.days);
    let left = days.saturating_sub(driven).max(1);
    let budget = route.budget.or(plan.budget).map(|budget| budget / days as f64 * left as f64);
    (left < days).then_some([
        RouteEdit::Calendar(Calendar { days: left, ..route.calendar }),
        RouteEdit::Budget(budget),
    ])
}
