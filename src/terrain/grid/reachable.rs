//! What can be driven to at all, and what stands in the way of the rest.

use super::{DriveGrid, EAST, WEST, headings, neighbour};
use super::{NORTH, NORTH_EAST, NORTH_WEST, SOUTH, SOUTH_EAST, SOUTH_WEST};
use crate::Result;
use crate::terrain::{Position, Resource, Rover, Surface, check_route};
use crate::work::Progress;

const NORTHWARDS: u8 = NORTH | NORTH_WEST | NORTH_EAST;
const SOUTHWARDS: u8 = SOUTH | SOUTH_WEST | SOUTH_EAST;

/// The ground that some drivable way leads to from one place.
pub struct Reachable<'a> {
    grid: &'a DriveGrid,
    cells: Vec<bool>,
}

impl Reachable<'_> {
    /// Whether the vehicle can drive to a position and stand there.
    pub fn contains(&self, at: Position) -> bool {
        let is_reached =
            self.grid.cell_at(at).is_some_and(|cell| self.cells[self.grid.index(cell)]);
        is_reached && self.grid.is_drivable(at)
    }
}

impl DriveGrid {
    /// Floods the ground from a position, a run of cells at a time.
    pub fn reachable_from(&self, from: Position) -> Reachable<'_> {
        let mut cells = vec![false; self.moves.len()];
        let mut seeds = Vec::from_iter(self.cell_at(from).filter(|_| self.is_drivable(from)));
        while let Some([col, row]) = seeds.pop() {
            let first_of_row = self.index([0, row]);
            if cells[first_of_row + col] {
                continue;
            }
            let moves = &self.moves[first_of_row..][..self.width];
            let first = moves[..=col].iter().rposition(|moves| moves & WEST == 0).unwrap_or(0);
            let last = col + moves[col..].iter().position(|moves| moves & EAST == 0).unwrap_or(0);
            cells[first_of_row + first..=first_of_row + last].fill(true);
            for (side, other_row) in [(NORTHWARDS, row.wrapping_sub(1)), (SOUTHWARDS, row + 1)] {
                let Some([_, other_row]) = self.cell([0, other_row as isize]) else { continue };
                let beyond = &self.moves[self.index([0, other_row])..][..self.width];
                for col in first..=last {
                    // On open ground, the seeds of the cell before lead to the same run.
                    if col > first && moves[col - 1] & moves[col] & beyond[col] == u8::MAX {
                        continue;
                    }
                    let others =
                        headings(moves[col] & side).map(|heading| neighbour([col, row], heading));
                    seeds.extend(others.filter(|&other| !cells[self.index(other)]));
                }
            }
        }
        Reachable { grid: self, cells }
    }

    /// Goes on from "A vehicle there …", of a position that is not drivable.
    pub fn why_undrivable(&self, at: Position) -> String {
        let checks = check_route(&self.surface, &[vec![at]]);
        let beside = "is too near ground that it cannot drive";
        let detail = checks.failure().map_or(beside, |check| &check.detail);
        // Whoever asks has named the place already.
        detail.rsplit_once(" at ").map_or(detail, |(what, _)| what).trim_end_matches(',').to_owned()
    }

    /// The same ground for a vehicle with another slope limit.
    pub fn with_slope_limit(&self, max_slope_deg: f64, progress: &Progress) -> Result<Self> {
        let rover = Rover { max_slope_deg, ..self.surface.rover };
        Self::new(Surface { rover, ..self.surface.clone() }, Resource::Distance, progress)
    }

    /// The first of some places that cannot be driven to from the first of them.
    pub fn first_unreachable(&self, places: &[Position]) -> Option<Position> {
        let reachable = self.reachable_from(*places.first()?);
        places.iter().copied().find(|&place| !reachable.contains(place))
    }

    /// The least slope limit, to a tenth of a degree, at which places that are apart now are all
    /// joined. They must be so at 90°.
    pub fn least_slope_limit_deg(&self, places: &[Position], progress: &Progress) -> Result<f64> {
        let (mut too_low, mut enough) = ((10.0 * self.surface.rover.max_slope_deg) as u32, 900);
        while enough > too_low + 1 {
            let middle = too_low.midpoint(enough);
            match self
                .with_slope_limit(f64::from(middle) / 10.0, progress)?
                .first_unreachable(places)
            {
                None => enough = middle,
                Some(_) => too_low = middle,
            }
        }
        Ok(f64::from(enough) / 10.0)
    }
}
