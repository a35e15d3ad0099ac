//! From what the rover sends back to the next morning's mission.

use std::collections::HashSet;

use itertools::Itertools;

use crate::geo::Pixel;
use crate::mission::{Edit, JournalEdit, Measurement, Mission, RouteEdit, SavedPlan};
use crate::traverse::{Calendar, Lattice};

/// What came back from the rover.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Downlink {
    /// In the order in which they were made.
    pub measurements: Vec<Measurement>,
    /// The last place that it reports from.
    pub last_seen: Option<Pixel>,
    /// Where a scientist says that it stands now.
    pub rover: Option<Pixel>,
}

/// A report from more sites off the planned route than this is not from a drive along it.
const MOST_STEPS_OFF_ROUTE: u32 = 2;

impl Downlink {
    /// Whether it has a measurement at a pixel that a mission has none at.
    pub fn is_news(&self, mission: &Mission) -> bool {
        let known: HashSet<_> = mission.measurements.iter().map(|made| made.pixel).collect();
        self.measurements.iter().any(|made| !known.contains(&made.pixel))
    }

    /// Takes it into a mission whose rover was driving `plan`.
    ///
    /// If the rover is known to have moved, that ends the day: tomorrow starts where it is, with
    /// the stops and the days that are left. A downlink with nothing new changes nothing.
    pub fn edit(self, mission: &Mission, lattice: &Lattice, plan: Option<&SavedPlan>) -> Edit {
        let is_news = self.is_news(mission);
        let is_on_route = |&pixel: &Pixel| {
            let mut route = plan.iter().flat_map(|plan| &plan.waypoints);
            mission.study_area.contains(pixel)
                && route.any(|planned| {
                    lattice.steps_between(planned.pixel, pixel) <= MOST_STEPS_OFF_ROUTE
                })
        };
        let rover = self.rover.or(self.last_seen.filter(|_| is_news).filter(is_on_route));
        let has_moved = rover != mission.days.last().and_then(|day| day.ended_at);
        let driven = plan.zip(rover).filter(|_| is_news || has_moved);

        let reached: HashSet<_> =
            self.measurements.iter().filter_map(|made| lattice.site_beside(made.pixel)).collect();
        let stops = mission
            .route
            .stops
            .iter()
            .copied()
            .filter(|&stop| !(is_news && reached.contains(&lattice.nearest(stop))));

        let mut edits = Vec::from_iter(
            driven.map(|(plan, _)| JournalEdit::NewDay(plan.first_day().to_vec()).into()),
        );
        edits.push(JournalEdit::Observe(self.measurements).into());
        edits.extend(
            rover
                .filter(|_| driven.is_some() || has_moved)
                .map(|pixel| JournalEdit::Arrive(pixel).into()),
        );
        edits.push(RouteEdit::Stops(stops.collect()).into());
        edits.extend(
            driven.into_iter().flat_map(|(plan, rover)| what_is_left(mission, plan, rover)),
        );
        Edit::All(edits)
    }
}

fn what_is_left(mission: &Mission, plan: &SavedPlan, rover: Pixel) -> Vec<Edit> {
    let (route, days) = (&mission.route, mission.route.calendar.days);
    let mut edits = vec![Edit::Plan(None)];
    if days > 1 {
        let budget =
            route.budget.or(plan.budget).map(|budget| budget / days as f64 * (days - 1) as f64);
        edits.push(RouteEdit::Calendar(Calendar { days: days - 1, ..route.calendar }).into());
        edits.push(RouteEdit::Budget(budget).into());
    }
    if !route.drawn.is_empty() {
        let gap = |pixel: Pixel| {
            u64::from(pixel.col.abs_diff(rover.col)).pow(2)
                + u64::from(pixel.row.abs_diff(rover.row)).pow(2)
        };
        let today = plan.first_day();
        let from_the_end = today.iter().rev().position_min_by_key(|planned| gap(planned.pixel));
        let ahead = &plan.waypoints[today.len() - from_the_end.unwrap_or(0)..];
        edits.push(RouteEdit::Drawn(ahead.iter().map(|planned| planned.pixel).collect()).into());
    }
    edits
}
