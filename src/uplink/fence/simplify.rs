//! Takes corners out of outlines by forbidding more ground, the least first.
//!
//! Outlines run with the forbidden ground on their left on screen.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter::successors;

use itertools::Itertools;

use super::Zone;
use super::plane::{Point, Segment, are_within, between, cross, distance, encloses, turn};

/// In pixels. An outline that comes this near to itself counts as crossing itself.
const TOUCHING: f64 = 1e-6;

/// The zones with at most so many corners in all, if that can be done. New edges keep the first of
/// the `clearances` from the route that allows it.
pub fn simplified(
    zones: Vec<Zone>,
    route: &[Point],
    most_corners: usize,
    clearances: &[f64],
) -> Option<Vec<Zone>> {
    let mut rings = zones.iter().map(|zone| Ring::new(&zone.corners)).collect_vec();
    let mut excess = rings.iter().map(|ring| ring.len).sum::<usize>().saturating_sub(most_corners);
    for &clearance in clearances {
        // The bits of a float that is not negative sort as it does.
        let entry = |rings: &[Ring], ring: usize, corner: usize| {
            Some(Reverse((rings[ring].cut_at(corner)?.area().to_bits(), ring, corner)))
        };
        let all = rings
            .iter()
            .enumerate()
            .flat_map(|(index, ring)| ring.from(ring.first).map(move |corner| (index, corner)));
        let mut queue: BinaryHeap<_> =
            all.filter_map(|(ring, corner)| entry(&rings, ring, corner)).collect();
        while excess > 0
            && let Some(Reverse((area, index, corner))) = queue.pop()
        {
            let ring = &mut rings[index];
            let cut = ring.cut_at(corner).filter(|cut| cut.area().to_bits() == area);
            let Some(cut) = cut.filter(|cut| cut.spares(route, clearance) && ring.allows(cut))
            else {
                continue;
            };
            let changed = ring.apply(&cut);
            excess -= 1;
            queue.extend(changed.into_iter().filter_map(|corner| entry(&rings, index, corner)));
        }
    }
    let zone = |(zone, ring): (Zone, Ring)| Zone {
        corners: ring.from(ring.first).map(|corner| ring.points[corner]).collect(),
        ..zone
    };
    (excess == 0).then(|| zones.into_iter().zip(rings).map(zone).collect())
}

/// An outline as a linked list, so that a corner keeps its index while others go.
struct Ring {
    points: Vec<Point>,
    /// The corners before and after each one that is still there.
    links: Vec<Option<[usize; 2]>>,
    first: usize,
    len: usize,
}

/// A way to lose one corner and forbid one triangle.
struct Cut {
    corner: usize,
    triangle: [Point; 3],
    /// Whether the triangle's middle point replaces the corner and the next, which bulge outwards.
    /// Otherwise that point is the corner itself, which lies in a dent.
    is_extension: bool,
}

impl Ring {
    fn new(points: &[Point]) -> Self {
        let len = points.len();
        let links = (0..len).map(|at| Some([(at + len - 1) % len, (at + 1) % len])).collect();
        Self { points: points.to_vec(), links, first: 0, len }
    }

    fn neighbours(&self, corner: usize) -> [usize; 2] {
        self.links[corner].expect("corners link only to those that are left")
    }

    /// Once round from a corner.
    fn from(&self, corner: usize) -> impl Iterator<Item = usize> {
        successors(Some(corner), |&corner| Some(self.neighbours(corner)[1])).take(self.len)
    }

    fn cut_at(&self, corner: usize) -> Option<Cut> {
        /// Edges that are nearly parallel would meet far away.
        const LONGEST_EXTENSION: f64 = 4.0;
        let [before, after] = self.links[corner].filter(|_| self.len > 3)?;
        let [a, b, c, d] =
            [before, corner, after, self.neighbours(after)[1]].map(|at| self.points[at]);
        if turn(a, b, c) >= 0.0 {
            return Some(Cut { corner, triangle: [a, b, c], is_extension: false });
        }
        let converging = cross([a, b], [c, d]);
        let meeting = between(a, b, cross([a, c], [c, d]) / converging);
        let do_meet = turn(b, c, d) < 0.0
            && converging < 0.0
            && distance(b, meeting) <= LONGEST_EXTENSION * distance(b, c);
        do_meet.then_some(Cut { corner, triangle: [b, meeting, c], is_extension: true })
    }

    /// Whether the outline would still not cross itself.
    fn allows(&self, cut: &Cut) -> bool {
        let beyond = self.neighbours(self.neighbours(cut.corner)[1])[1];
        let others = self.from(beyond).take(self.len - if cut.is_extension { 2 } else { 3 });
        cut.spares(&others.map(|corner| self.points[corner]).collect_vec(), TOUCHING)
    }

    /// Gives the corners whose own cuts have changed.
    fn apply(&mut self, cut: &Cut) -> [usize; 4] {
        let [before, after] = self.neighbours(cut.corner);
        let ([earlier, _], [_, beyond]) = (self.neighbours(before), self.neighbours(after));
        (self.links[before], self.links[after]) = (Some([earlier, after]), Some([before, beyond]));
        self.links[cut.corner] = None;
        if cut.is_extension {
            self.points[after] = cut.triangle[1];
        }
        (self.first, self.len) = (after, self.len - 1);
        [earlier, before, after, beyond]
    }
}

impl Cut {
    fn area(&self) -> f64 {
        let [a, b, c] = self.triangle;
        turn(a, b, c).abs() / 2.0
    }

    /// Whether a line stays out of the triangle, and more than `gap` from its new edges.
    fn spares(&self, line: &[Point], gap: f64) -> bool {
        let [a, b, c] = self.triangle;
        let edges: &[Segment] = if self.is_extension { &[[a, b], [b, c]] } else { &[[a, c]] };
        let pieces = line.iter().chain(line.last()).copied().tuple_windows();
        pieces.map(|(from, to)| [from, to]).all(|piece| {
            !encloses(&self.triangle, piece[0])
                && !edges.iter().any(|&edge| are_within(gap, edge, piece))
        })
    }
}
