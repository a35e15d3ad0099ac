//! Turns a drivable line of many points into one of few, at any angle.
//!
//! Every new piece is tested, and no old one is, so a line that was drivable stays so.

use itertools::Itertools;

use super::{DriveGrid, headings};
use crate::terrain::line::floor;
use crate::terrain::{HEADINGS, Position, Resource, without_collinear_points};

/// A turning point must save this share of the drive around it, or it is not worth the turn.
const WORTH_A_TURN: f64 = 0.005;
/// The most times that the turning points are gone over.
const MOST_ROUNDS: usize = 6;

impl DriveGrid {
    /// The line pulled tight, with its turning points moved to where they serve best.
    pub fn tightened(&self, loose: &[Position]) -> Vec<Position> {
        let pulled = self.pulled(loose, self.resource);
        let mut line = pulled.clone();
        for _ in 0..MOST_ROUNDS {
            let before = line.clone();
            let mut index = 1;
            while index + 1 < line.len() {
                if self.is_needless(&line[index - 1..=index + 1]) {
                    line.remove(index);
                } else if let Some(corner) = self.one_turn_for_two(&line[index - 1..]) {
                    line.splice(index..index + 2, [corner]);
                } else {
                    line[index] = self.best_turn(line[index - 1], line[index], line[index + 1]);
                    index += 1;
                }
            }
            if line == before {
                break;
            }
        }
        // Sparing a turn may cost a little, but never more than pulling has saved.
        if self.cost(&line) <= self.cost(loose).max(self.cost(&pulled)) { line } else { pulled }
    }

    /// From each point straight to a far later one, for as long as that is clear and no dearer.
    pub(super) fn pulled(&self, line: &[Position], resource: Resource) -> Vec<Position> {
        let costs = line.iter().tuple_windows().map(|(&a, &b)| self.surface.cost(a, b, resource));
        let so_far = [0.0].into_iter().chain(costs).scan(0.0, |sum, cost| {
            *sum += cost;
            Some(*sum)
        });
        let (so_far, last) = (so_far.collect_vec(), line.len() - 1);
        let reaches = |from: usize, to: usize| {
            let most = (so_far[to] - so_far[from]) * (1.0 + WORTH_A_TURN);
            self.is_clear(line[from], line[to])
                && self.surface.cost(line[from], line[to], resource) <= most
        };
        let (mut pulled, mut from) = (vec![line[0]], 0);
        while from < last {
            // A point may be in sight beyond one that is not, so the far ones are tried first.
            let (mut near, mut far) = (last, last + 1);
            while near > from + 1 && !reaches(from, near) {
                (near, far) = (from.midpoint(near).max(from + 1), near);
            }
            while far - near > 1 {
                let middle = near.midpoint(far);
                if reaches(from, middle) { near = middle } else { far = middle }
            }
            pulled.push(line[near]);
            from = near;
        }
        without_collinear_points(pulled)
    }

    /// Whether a straight drive between a line's ends does as well as the line.
    fn is_needless(&self, line: &[Position]) -> bool {
        self.does_as_well(&[line[0], line[line.len() - 1]], line)
    }

    /// Where the pieces before and after the line's first two turns would meet, if that does as well.
    fn one_turn_for_two(&self, line: &[Position]) -> Option<Position> {
        let &[a, b, c, d] = line.first_chunk()?;
        let cross = |p: Position, q: Position| p[0] * q[1] - p[1] * q[0];
        let towards = |from: Position, to: Position| [to[0] - from[0], to[1] - from[1]];
        let share = cross(towards(a, d), towards(d, c)) / cross(towards(a, b), towards(d, c));
        let cell = self.warp.forward(crate::geo::lerp(a, b, share)).map(floor);
        let cell = self.cell(cell).filter(|_| share.is_finite())?;
        let around =
            headings(self.moves[self.index(cell)]).map(|heading| super::neighbour(cell, heading));
        let mut corners = [cell].into_iter().chain(around).map(|cell| self.centre(cell));
        corners.find(|&corner| self.does_as_well(&[a, corner, d], &[a, b, c, d]))
    }

    fn does_as_well(&self, new: &[Position], old: &[Position]) -> bool {
        self.is_drivable_line(new) && self.cost(new) <= self.cost(old) * (1.0 + WORTH_A_TURN)
    }

    /// Moves a turning point from cell to cell, in ever smaller strides, while that saves anything.
    fn best_turn(&self, before: Position, mut turn: Position, after: Position) -> Position {
        let shorter = self.work_between(before, turn).min(self.work_between(turn, after));
        let (mut stride, mut least) =
            (shorter.div_ceil(4) as isize, self.cost(&[before, turn, after]));
        while stride > 0 {
            let [col, row] = self.warp.forward(turn).map(floor);
            let cells = HEADINGS.map(|[across, down]| [col + stride * across, row + stride * down]);
            let better = cells.into_iter().filter_map(|cell| self.cell(cell)).find_map(|cell| {
                let line = [before, self.centre(cell), after];
                let cost = self.cost(&line);
                (cost < least * (1.0 - 1e-5) && self.is_drivable_line(&line))
                    .then_some((line[1], cost))
            });
            match better {
                Some(better) => (turn, least) = better,
                None => stride /= 2,
            }
        }
        turn
    }

    fn is_drivable_line(&self, line: &[Position]) -> bool {
        line.iter().all(|&at| self.surface.area.pixel_at(at).is_some())
            && line.iter().tuple_windows().all(|(&a, &b)| self.is_clear(a, b))
    }

    fn cost(&self, line: &[Position]) -> f64 {
        line.iter().tuple_windows().map(|(&a, &b)| self.surface.cost(a, b, self.resource)).sum()
    }
}
