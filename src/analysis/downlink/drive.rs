//! One day of a plan, as something that measurements can be matched with.

use itertools::Itertools;

use crate::geo::Pixel;
use crate::mission::SentPlan;
use crate::traverse::Waypoint;

/// What a plan has the rover do on one day.
#[derive(Clone, Debug)]
pub struct Drive {
    /// The index of the day.
    pub day: usize,
    /// From where the rover wakes to where it ends. There is at least one.
    pub waypoints: Vec<Waypoint>,
    /// The line from each waypoint to the next, with both ends.
    pub legs: Vec<Vec<[f64; 2]>>,
    /// How many pixels a report may lie from where it was planned.
    tolerance: f64,
    /// The least and the greatest corner of all that can match.
    bounds: [[f64; 2]; 2],
}

/// Where on a drive a report lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fix {
    /// The index of the waypoint.
    pub waypoint: usize,
    /// The same, if that is a stop.
    pub stop: Option<usize>,
    /// Whether it is on that waypoint's very pixel.
    pub is_exact: bool,
}

/// No rover stops on the very spot, so the eight pixels around a stop always count as it.
const LEAST_TOLERANCE: f64 = 1.5;

impl Drive {
    /// Each day of a plan.
    pub fn all_of(sent: &SentPlan) -> Vec<Self> {
        let tolerance = tolerance(&sent.plan.waypoints);
        let days = sent.plan.days().zip(sent.first_day..).filter(|(drive, _)| !drive.is_empty());
        let mut first = 0;
        let drives = days.map(|(waypoints, day)| {
            let last = first + waypoints.len() - 1;
            let legs = (first..last).map(|from| sent.plan.line(from..=from + 1)).collect_vec();
            first = last;
            let mut waypoints = waypoints.to_vec();
            // A night's measurement belongs to the day before.
            waypoints[0].measure &= day == sent.first_day;
            let corner = |pick: fn(f64, f64) -> f64, margin: f64| {
                let centres = waypoints.iter().map(|waypoint| waypoint.pixel.centre());
                let corner = centres.reduce(|a, b| [pick(a[0], b[0]), pick(a[1], b[1])]);
                corner.expect("there is a waypoint").map(|at| at + margin)
            };
            let bounds = [corner(f64::min, -tolerance), corner(f64::max, tolerance)];
            Self { day, waypoints, legs, tolerance, bounds }
        });
        drives.collect()
    }

    /// One day of a plan, if it covers that.
    pub fn of(sent: &SentPlan, day: usize) -> Option<Self> {
        sent.waypoints_of(day)?;
        Self::all_of(sent).into_iter().find(|drive| drive.day == day)
    }

    /// The index and the pixel of each waypoint at which the rover is to measure.
    pub fn stops(&self) -> impl DoubleEndedIterator<Item = (usize, Pixel)> {
        let waypoints = self.waypoints.iter().enumerate();
        waypoints.filter(|(_, stop)| stop.measure).map(|(index, stop)| (index, stop.pixel))
    }

    /// Where the rover is to spend the night.
    pub fn end(&self) -> Pixel {
        self.waypoints[self.waypoints.len() - 1].pixel
    }

    /// Whether two places are the same, as far as a rover on this drive can keep to one.
    pub fn is_beside(&self, a: Pixel, b: Pixel) -> bool {
        distance(a.centre(), b.centre()) <= self.tolerance
    }

    /// The nearest waypoint that a pixel is beside. A report from between them is not one of the plan's.
    pub fn locate(&self, pixel: Pixel) -> Option<Fix> {
        let (at, [least, greatest]) = (pixel.centre(), self.bounds);
        if (0..2).any(|axis| at[axis] < least[axis] || at[axis] > greatest[axis]) {
            return None;
        }
        let gaps = self.waypoints.iter().map(|waypoint| distance(waypoint.pixel.centre(), at));
        let near = gaps.enumerate().filter(|&(_, gap)| gap <= self.tolerance);
        // A stop goes before any place that is only passed, as measurements are made at stops.
        let is_passed = |waypoint: usize| !self.waypoints[waypoint].measure;
        let (waypoint, gap) =
            near.min_by(|a, b| is_passed(a.0).cmp(&is_passed(b.0)).then(a.1.total_cmp(&b.1)))?;
        let stop = self.waypoints[waypoint].measure.then_some(waypoint);
        Some(Fix { waypoint, stop, is_exact: gap == 0.0 })
    }

    /// How far along its waypoints, as an index with a fraction, the rover is each time that it is to
    /// come by a pixel.
    pub fn passes(&self, pixel: Pixel) -> impl Iterator<Item = f64> {
        self.legs.iter().enumerate().filter_map(move |(index, leg)| {
            let pieces = leg.iter().tuple_windows().enumerate().map(|(piece, (&from, &to))| {
                let (share, gap) = nearest_on_leg(from, to, pixel.centre());
                ((piece as f64 + share) / (leg.len() - 1) as f64, gap)
            });
            let (share, gap) = pieces.min_by(|a, b| a.1.total_cmp(&b.1))?;
            (gap <= self.tolerance).then_some(index as f64 + share)
        })
    }

    /// Where the rover ends the day, if a report from `pixel` is of its last stop, or from its end.
    pub fn finish(&self, pixel: Pixel) -> Option<Pixel> {
        let (fix, end) = (self.locate(pixel)?, self.end());
        let last = self.stops().next_back().map_or(0, |(last, _)| last);
        match fix.stop {
            Some(stop) if stop != last => None,
            Some(stop) => Some(if self.waypoints[stop].pixel == end { pixel } else { end }),
            None => (fix.waypoint > last && self.is_beside(pixel, end)).then_some(pixel),
        }
    }
}

/// A third of the usual way from one waypoint to the next, so that a report belongs to one stop.
/// Where they are few and far apart, a place that far off would be another place.
fn tolerance(waypoints: &[Waypoint]) -> f64 {
    const MOST_OF_WHOLE_WAY: f64 = 0.04;
    let centres = waypoints.iter().map(|waypoint| waypoint.pixel.centre());
    let legs = centres.tuple_windows().map(|(from, to)| distance(from, to));
    let legs = legs.sorted_by(f64::total_cmp).collect_vec();
    let usual = legs.get(legs.len() / 2).copied().unwrap_or_default();
    (usual / 3.0).min(MOST_OF_WHOLE_WAY * legs.iter().sum::<f64>()).max(LEAST_TOLERANCE)
}

/// The share of the way from `from` to `to` at which it comes nearest to a position, and how near.
fn nearest_on_leg(from: [f64; 2], to: [f64; 2], at: [f64; 2]) -> (f64, f64) {
    let [dx, dy] = [to[0] - from[0], to[1] - from[1]];
    let along = (at[0] - from[0]) * dx + (at[1] - from[1]) * dy;
    let share = (along / (dx * dx + dy * dy).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    (share, distance([from[0] + share * dx, from[1] + share * dy], at))
}

pub fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}
