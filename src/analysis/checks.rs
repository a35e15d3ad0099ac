//! The rules of a mission, added to the checker's rules of the ground.

use itertools::Itertools;

use super::Requirements;
use crate::geo::Pixel;
use crate::mission::{Fingerprint, Mission, SavedPlan};
use crate::quantity::count;
use crate::terrain::{Check, Checks, Elevation, Position, Resource, Surface, Usage, check_route};
use crate::traverse::{Itinerary, Request};

/// Sums of one drive in two orders differ by less than this share.
const ROUNDING: f64 = 1e-7;

/// Every check of a plan. `so_far` has what it has taken on leaving each waypoint.
pub(super) fn check_plan(
    itinerary: &Itinerary,
    so_far: &[Usage],
    budget: Option<f64>,
    surface: &Surface,
    requirements: &Requirements,
) -> Checks {
    let Requirements { request, resource, calendar, .. } = requirements;
    let (costs, last) =
        (so_far.iter().map(|usage| usage.of(*resource)).collect_vec(), so_far.len() - 1);
    let mut checks = check_route(surface, &[itinerary.path.points()]);
    checks.list.push(places_check(itinerary, request));
    checks.list.push(budget_check(costs[last], budget, *resource));
    if let Some(budget) = budget.filter(|_| calendar.days > 1) {
        checks.list.push(days_check(itinerary, &costs, budget, requirements));
    }
    let nights = itinerary.nights.iter().copied().chain(request.goal.is_none().then_some(last));
    let nights = nights.map(|night| itinerary.path.position(night)).collect_vec();
    if !nights.is_empty() {
        checks.list.push(nights_check(&nights, surface, calendar.overnight_slope_deg));
    }
    checks
}

/// The checks of lines that were made elsewhere. They have no stops and no nights.
pub fn check_lines(lines: &[Vec<Position>], surface: &Surface, mission: &Mission) -> Checks {
    let (mut checks, route) = (check_route(surface, lines), &mission.route);
    let is_on_map = lines.iter().flatten().all(|&at| mission.grid.bounds().pixel_at(at).is_some());
    checks.list.push(if is_on_map {
        let usage: Usage = lines.iter().map(|line| surface.usage(line)).sum();
        budget_check(usage.of(route.resource), route.budget, route.resource)
    } else {
        Check::not_checked("budget", "part of the route is off the map")
    });
    if route.calendar.days > 1 {
        checks.list.push(Check::not_checked("days", "a line does not say where its nights are"));
    }
    checks
}

/// Whether a saved plan was made for the inputs that its mission has `today`.
pub fn check_inputs(saved: &SavedPlan, mission: &Mission, today: &Fingerprint) -> Check {
    const NAME: &str = "inputs";
    let stale = |what: &str| {
        Check::failed(NAME, format!("is stale, as {what} changed since it was made"), Vec::new())
    };
    let Some(then) = &saved.inputs else {
        let mut chosen = saved
            .waypoints
            .iter()
            .filter(|stop| stop.measure && !mission.route.stops.contains(&stop.pixel));
        return match chosen
            .any(|stop| mission.measurements.iter().any(|made| made.pixel == stop.pixel))
        {
            true => stale("the measurements"),
            false => Check::not_checked(NAME, "the plan does not say what it was made for"),
        };
    };
    match &today.changes_since(then)[..] {
        [] => Check::passed(NAME, "as they were when the plan was made"),
        changes => stale(&changes.join(" and ")),
    }
}

fn places_check(Itinerary { waypoints, .. }: &Itinerary, request: &Request) -> Check {
    const NAME: &str = "stops";
    let missed = |what: &str, pixel: Pixel| Check::failed(NAME, what, vec![pixel.centre()]);
    let is_measured =
        |stop: &&Pixel| waypoints.iter().any(|own| own.measure && own.pixel == **stop);
    if waypoints[0].pixel != request.start {
        missed("does not begin at the start,", request.start)
    } else if let Some(goal) =
        request.goal.filter(|&goal| waypoints[waypoints.len() - 1].pixel != goal)
    {
        missed("does not end at the goal,", goal)
    } else if let Some(&stop) = request.stops.iter().find(|stop| !is_measured(stop)) {
        missed("does not measure at the required stop", stop)
    } else {
        Check::passed(NAME, "all are kept")
    }
}

fn budget_check(cost: f64, budget: Option<f64>, resource: Resource) -> Check {
    const NAME: &str = "budget";
    let (spent, unit) = (resource.quantity(cost), resource.unit());
    match budget {
        None => Check::not_checked(NAME, format!("it takes {spent}, and no budget is set")),
        Some(budget) if cost <= budget * (1.0 + ROUNDING) => {
            Check::passed(NAME, format!("{spent} of {}", resource.quantity(budget)))
        }
        Some(budget) => {
            let what = format!("takes {cost:.1} {unit}, over its budget of {budget:.1} {unit}");
            Check::failed(NAME, what, Vec::new())
        }
    }
}

fn days_check(
    itinerary: &Itinerary,
    costs: &[f64],
    budget: f64,
    requirements: &Requirements,
) -> Check {
    const NAME: &str = "days";
    let (days, allowed) = (itinerary.nights.len() + 1, requirements.calendar.days);
    if days > allowed {
        return Check::failed(
            NAME,
            format!("takes {days} days, but has only {allowed}"),
            Vec::new(),
        );
    }
    let daily = budget / allowed as f64;
    let evenings = itinerary.nights.iter().copied().chain([costs.len() - 1]);
    let mornings = [0.0].into_iter().chain(itinerary.nights.iter().map(|&night| costs[night]));
    let too_long = (evenings.zip(mornings))
        .filter(|&(evening, morning)| costs[evening] - morning > daily + budget * ROUNDING)
        .map(|(evening, _)| itinerary.path.position(evening));
    let daily = requirements.resource.quantity(daily);
    Check::of(
        NAME,
        too_long.collect(),
        format!("{} within {daily} each", count(days, "day")),
        || format!("takes more than a day's {daily} on the day that ends"),
    )
}

fn nights_check(nights: &[Position], surface: &Surface, limit_deg: f64) -> Check {
    const NAME: &str = "nights";
    if surface.elevation == Elevation::Unknown {
        return Check::not_checked(NAME, "there is no terrain model");
    }
    let tilts = nights.iter().map(|&at| (at, surface.tilt_deg(at))).collect_vec();
    let steepest_deg = tilts.iter().fold(0.0, |most, &(_, tilt)| tilt.max(most));
    let unfit = tilts.iter().filter(|(_, tilt)| tilt.is_nan() || *tilt > limit_deg);
    Check::of(
        NAME,
        unfit.map(|&(at, _)| at).collect(),
        format!("{steepest_deg:.1}° of {limit_deg}°"),
        || {
            format!(
                "spends a night at a tilt of {steepest_deg:.1}°, over the limit of {limit_deg}°,"
            )
        },
    )
}
