//! From what the rover sends back to the next morning's mission.

use std::collections::HashSet;

use itertools::Itertools;

use crate::geo::Pixel;
use crate::mission::{Day, Edit, JournalEdit, Measurement, Mission, RouteEdit, SavedPlan};
use crate::traverse::{Calendar, Lattice, Waypoint};

/// What came back from the rover.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Downlink {
    /// In the order in which they were made.
    pub measurements: Vec<Measurement>,
    /// The last place that it reports from.
    pub last_seen: Option<Pixel>,
    /// Where a scientist says that it stands now.
    pub rover: Option<Pixel>,
    /// Whether a scientist says that a day is over. Otherwise the measurements tell.
    pub ends_day: Option<bool>,
}

/// A report from more sites off the planned route than this is not from a drive along it.
const MOST_STEPS_OFF_ROUTE: u32 = 2;

impl Downlink {
    /// Whether it has a measurement at a pixel that a mission has none at.
    pub fn is_news(&self, mission: &Mission) -> bool {
        self.news(mission).next().is_some()
    }

    /// Of some plans, the first of those that the most measurements lie on.
    pub fn likeliest<'a>(
        &self,
        plans: &'a [SavedPlan],
        lattice: &Lattice,
    ) -> Option<&'a SavedPlan> {
        let sites = self.sites(lattice);
        plans.iter().rev().max_by_key(|plan| {
            plan.waypoints.iter().filter(|stop| sites.contains(&stop.pixel)).count()
        })
    }

    /// Takes it into a mission whose rover was driving `plan`.
    ///
    /// New measurements from along the plan end the day: tomorrow starts where the rover is, with
    /// the stops and the days that are left. A downlink with nothing new changes nothing.
    pub fn edit(self, mission: &Mission, lattice: &Lattice, plan: Option<&SavedPlan>) -> Edit {
        let route = plan.map_or(&[][..], |plan| &plan.waypoints);
        let is_on_route = |pixel: Pixel| {
            mission.study_area.contains(pixel)
                && steps_off(route, pixel, lattice) <= MOST_STEPS_OFF_ROUTE
        };
        // Late news from around the morning's position is no sign of a drive.
        let is_onward = |pixel: Pixel| {
            nearest(route, pixel).is_some_and(|index| route[index].pixel != route[0].pixel)
        };
        let rover = self
            .rover
            .or(self.last_seen.filter(|&pixel| is_on_route(pixel) || self.ends_day == Some(true)));
        let yesterday =
            mission.days.last().filter(|day| self.completes(day, mission, route, lattice));
        let has_driven = yesterday.is_none()
            && self.is_news(mission)
            && self.news(mission).chain(rover).any(is_onward);
        let farther = yesterday.and_then(|day| {
            let along = |pixel: Option<Pixel>| nearest(&day.planned, pixel?);
            self.last_seen.filter(|_| along(self.last_seen) > along(day.ended_at))
        });
        let driven = plan.zip(rover).filter(|_| self.ends_day.unwrap_or(has_driven));
        let days = driven.map_or(Vec::new(), |(plan, rover)| days_driven(plan, rover));

        let reached = if self.is_news(mission) { self.sites(lattice) } else { HashSet::new() };
        let stops = mission
            .route
            .stops
            .iter()
            .copied()
            .filter(|&stop| !reached.contains(&lattice.nearest(stop)));
        let mut edits =
            days.iter().map(|day| JournalEdit::NewDay(day.to_vec()).into()).collect_vec();
        edits.push(JournalEdit::Observe(self.measurements).into());
        edits.extend(
            driven
                .map(|(_, rover)| rover)
                .or(self.rover)
                .or(farther)
                .map(|at| JournalEdit::Arrive(at).into()),
        );
        edits.push(RouteEdit::Stops(stops.collect()).into());
        if let Some((plan, rover)) = driven {
            let passed = days.concat();
            let passed = &passed[..nearest(&passed, rover).map_or(0, |index| index + 1)];
            edits.push(RouteEdit::Drawn(still_ahead(&mission.route.drawn, passed, lattice)).into());
            edits.extend(days_left(mission, plan, days.len()).into_iter().flatten().map_into());
            edits.push(Edit::Plan(None));
        }
        Edit::All(edits)
    }

    /// Whether all its news is from a day in the history, as when a downlink comes in parts. Ground
    /// that is also on today's `route` counts if the file repeats earlier rows.
    fn completes(
        &self,
        day: &Day,
        mission: &Mission,
        route: &[Waypoint],
        lattice: &Lattice,
    ) -> bool {
        let news = self.news(mission).collect_vec();
        let repeats = news.len() < self.measurements.len();
        let is_of_day = |&pixel: &Pixel| {
            let [then, now] = [&day.planned, route].map(|route| steps_off(route, pixel, lattice));
            then <= MOST_STEPS_OFF_ROUTE && (then < now || (then == now && repeats))
        };
        !news.is_empty() && news.iter().all(is_of_day)
    }

    fn news(&self, mission: &Mission) -> impl Iterator<Item = Pixel> {
        let known: HashSet<_> = mission.measurements.iter().map(|made| made.pixel).collect();
        self.measurements.iter().map(|made| made.pixel).filter(move |pixel| !known.contains(pixel))
    }

    fn sites(&self, lattice: &Lattice) -> HashSet<Pixel> {
        self.measurements.iter().filter_map(|made| lattice.site_beside(made.pixel)).collect()
    }
}

fn steps_off(route: &[Waypoint], pixel: Pixel, lattice: &Lattice) -> u32 {
    route.iter().map(|stop| lattice.steps_between(stop.pixel, pixel)).min().unwrap_or(u32::MAX)
}

/// The waypoint that is nearest to a pixel, on its first pass. A loop's start counts as its end.
fn nearest(route: &[Waypoint], pixel: Pixel) -> Option<usize> {
    let gap = |at: Pixel| {
        u64::from(at.col.abs_diff(pixel.col)).pow(2) + u64::from(at.row.abs_diff(pixel.row)).pow(2)
    };
    (0..route.len()).min_by_key(|&index| (gap(route[index].pixel), index == 0))
}

/// The plan's days up to the one that the rover is in. A little past a night is still that day.
fn days_driven(plan: &SavedPlan, rover: Pixel) -> Vec<&[Waypoint]> {
    let reached = nearest(&plan.waypoints, rover).unwrap_or(0);
    let is_behind = |night: usize| {
        night + (MOST_STEPS_OFF_ROUTE as usize) < reached
            || (night < reached
                && (plan.nights.contains(&reached) || reached + 1 == plan.waypoints.len()))
    };
    plan.days().take(1 + plan.nights.iter().filter(|&&night| is_behind(night)).count()).collect()
}

/// A drawing without the points that the rover has passed, in their order.
fn still_ahead(drawn: &[Pixel], mut passed: &[Waypoint], lattice: &Lattice) -> Vec<Pixel> {
    let mut behind = 0;
    for (index, &point) in drawn.iter().enumerate() {
        if let Some(place) = passed.iter().position(|stop| stop.pixel == lattice.nearest(point)) {
            (behind, passed) = (index + 1, &passed[place + 1..]);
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
