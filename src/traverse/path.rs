//! From a walk over the sites to the line that is driven.

use std::ops::RangeInclusive;

use itertools::Itertools;
use rayon::prelude::*;

use super::ground::LegStyle;
use super::{Ground, Site, Waypoint};
use crate::Result;
use crate::geo::Pixel;
use crate::terrain::{Position, without_collinear_points};
use crate::work::Progress;

/// The line that a traverse drives.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path {
    /// For each waypoint, the turning points on the way there and last its own position.
    pub legs: Vec<Vec<Position>>,
}

/// Where a traverse stops, and how it drives between.
#[derive(Clone, Debug, PartialEq)]
pub struct Itinerary {
    /// The start, the stops and the end. On the paper's lattice, every site that is passed.
    pub waypoints: Vec<Waypoint>,
    /// The waypoints at which the rover stays overnight.
    pub nights: Vec<usize>,
    /// The line through them.
    pub path: Path,
}

/// A line that is dearer by no more than this share differs only by rounding.
const ROUNDING: f64 = 1e-8;

impl Path {
    /// Straight from the centre of one waypoint to that of the next.
    pub fn straight(waypoints: &[Waypoint]) -> Self {
        Self { legs: waypoints.iter().map(|waypoint| vec![waypoint.pixel.centre()]).collect() }
    }

    /// Its waypoints and turning points, in order.
    pub fn points(&self) -> Vec<Position> {
        self.legs.concat()
    }

    /// Its ends and the points at which it turns.
    pub fn corners(&self) -> Vec<Position> {
        without_collinear_points(self.points())
    }

    /// Where the rover stands at a waypoint.
    pub fn position(&self, waypoint: usize) -> Position {
        *self.legs[waypoint].last().expect("a leg ends at its waypoint")
    }

    /// The line from one waypoint to a later one, with both ends.
    pub fn between(&self, waypoints: RangeInclusive<usize>) -> Vec<Position> {
        let (first, last) = waypoints.into_inner();
        [vec![self.position(first)], self.legs[first + 1..=last].concat()].concat()
    }
}

impl Ground {
    /// Joins the stops of a walk by paths that cost no more than its legs did. Besides its
    /// measurements, it stops at its `nights` and at the pixels of `via`.
    pub fn itinerary(
        &self,
        walk: &[Waypoint],
        nights: &[usize],
        via: &[Pixel],
        progress: &Progress,
    ) -> Result<Itinerary> {
        let sites = walk.iter().map(|waypoint| self.site_of(waypoint)).collect_vec();
        let is_stop = |&index: &usize| {
            let Waypoint { pixel, measure } = walk[index];
            let is_end = index == 0 || index + 1 == walk.len();
            is_end
                || measure
                || !self.straightens()
                || nights.contains(&index)
                || via.contains(&pixel)
        };
        let stops = (0..walk.len()).filter(is_stop).collect_vec();
        let drives =
            stops.par_windows(2).map(|pair| self.drive(&sites[pair[0]..=pair[1]], progress));
        let legs = drives.map(|line| Ok(line?[1..].to_vec())).collect::<Result<Vec<_>>>()?;
        Ok(Itinerary {
            waypoints: stops.iter().map(|&index| walk[index]).collect(),
            nights: stops.iter().positions(|index| nights.contains(index)).collect(),
            path: Path { legs: [vec![self.line(&sites[..1])], legs].concat() },
        })
    }

    pub(super) fn straightens(&self) -> bool {
        matches!(self.style(), LegStyle::Straightened | LegStyle::WithShortcuts)
    }

    /// The line that is driven from the first site of a walk to its last, with both ends.
    pub(super) fn drive(&self, walk: &[Site], progress: &Progress) -> Result<Vec<Position>> {
        let legs = self.line(walk);
        if !self.straightens() {
            return Ok(legs);
        }
        let (grid, from, to) = (self.grid(), legs[0], legs[legs.len() - 1]);
        let cost = |line: &Vec<Position>| grid.surface().usage(line).of(self.resource());
        let most = cost(&legs) * (1.0 + ROUNDING);
        // The legs of the cheapest route have been searched for already, and may be very long.
        let is_known = walk.iter().all_unique()
            && walk.iter().tuple_windows().all(|(&from, &to)| self.is_on_route(from, to));
        let searched = if is_known { None } else { grid.cheapest_path(from, to, progress)? };
        let lines =
            [searched, Some(grid.tightened(&legs)), Some(without_collinear_points(legs.clone()))];
        let affordable =
            lines.into_iter().flatten().filter(|line| line.len() > 1 && cost(line) <= most);
        // Of lines that cost nearly the same, the one with fewer turns is the better to drive.
        let worth = |line: &Vec<Position>| cost(line) * (1.0 + 1e-3 * line.len() as f64);
        Ok(affordable.min_by(|a, b| worth(a).total_cmp(&worth(b))).unwrap_or(legs))
    }

    /// The site of a waypoint that a planner has chosen on this ground.
    pub(super) fn site_of(&self, waypoint: &Waypoint) -> Site {
        self.sites().site(waypoint.pixel).expect("planners stop at sites")
    }
}
