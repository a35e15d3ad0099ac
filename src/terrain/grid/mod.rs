//! Drivable ground as a grid of allowed moves, and the searches on it.

mod build;
mod neighbours;
mod paths;
mod queue;
mod reachable;
mod search;
mod straighten;

use std::fmt;
use std::ops::RangeInclusive;

pub(super) use build::scene_block;
pub use paths::CostField;
pub use reachable::Reachable;

use super::line::{floor, strips};
use super::{Elevation, HEADINGS, Position, Resource, Surface, Warp};

/// Where a vehicle may drive on a surface, cell by cell.
///
/// Its cells are the terrain model's pixels, cut into smaller ones where the scene's are finer, so
/// that keep-out zones keep their outlines. Without a model they are the scene's pixels.
pub struct DriveGrid {
    surface: Surface,
    resource: Resource,
    /// From the scene to the cells.
    warp: Warp,
    width: usize,
    height: usize,
    /// The cells along the side of a pixel of the terrain model.
    subdivision: usize,
    /// For each cell, a bit for each heading on which the vehicle may leave it; 0 where it may not be.
    moves: Vec<u8>,
    /// For each cell, the time to cross it as a multiple of [`FASTEST_PACE`]. Empty where ground
    /// types do not matter to the cost.
    paces: Vec<u16>,
    /// Whether nothing at all is in the way.
    is_open: bool,
}

/// A column and a row of the grid.
type Cell = [usize; 2];

/// The pace on the fastest ground.
const FASTEST_PACE: u16 = 64;
/// A line keeps this many cells away from what it must not touch, which is more than rounding in
/// an export or the warp's error could move it.
const CLEARANCE: f64 = 0.03;

const EAST: u8 = 1 << 0;
const SOUTH: u8 = 1 << 1;
const SOUTH_EAST: u8 = 1 << 2;
const SOUTH_WEST: u8 = 1 << 3;
const WEST: u8 = 1 << 4;
const NORTH: u8 = 1 << 5;
const NORTH_WEST: u8 = 1 << 6;
const NORTH_EAST: u8 = 1 << 7;

impl DriveGrid {
    /// What it was worked out from.
    pub fn surface(&self) -> &Surface {
        &self.surface
    }

    /// What its cheapest paths spare.
    pub fn resource(&self) -> Resource {
        self.resource
    }

    /// The side of a cell, in the scene's pixels.
    pub fn cell_pixels(&self) -> f64 {
        let [across, down] = self.warp.half_pixel(self.surface.area.middle());
        0.5 / across.max(down)
    }

    /// Whether the vehicle may stand at a position.
    pub fn is_drivable(&self, at: Position) -> bool {
        let at = self.warp.forward(at);
        self.is_clear_in_cells(at, at)
    }

    /// Whether the vehicle may drive straight from one position to another.
    pub fn is_clear(&self, from: Position, to: Position) -> bool {
        if let Elevation::AlongLegs(_) = self.surface.elevation {
            let steepest_deg = self.surface.stored_leg(from, to).map(|leg| leg.steepest_deg());
            if !steepest_deg.is_some_and(|deg| deg <= self.surface.rover.max_slope_deg) {
                return false;
            }
        }
        self.is_open || self.warp.pieces(from, to).all(|(a, b)| self.is_clear_in_cells(a, b))
    }

    /// About how many cells must be looked at to judge and to cost a straight drive.
    pub fn work_between(&self, from: Position, to: Position) -> usize {
        let is_plain =
            self.is_open && self.surface.heights().is_none() && !self.surface.has_speeds();
        let ([x0, y0], [x1, y1]) = (self.warp.forward(from), self.warp.forward(to));
        if is_plain { 1 } else { ((x0 - x1).abs() + (y0 - y1).abs()) as usize + 1 }
    }

    /// A line is clear if every cell that it touches is drivable, and so is every step between two
    /// of them.
    fn is_clear_in_cells(&self, a: Position, b: Position) -> bool {
        let mut above: Option<RangeInclusive<usize>> = None;
        for (row, cols) in strips(a, b, [CLEARANCE; 2]) {
            let (Some([first, row]), Some([last, _])) =
                (self.cell([*cols.start(), row]), self.cell([*cols.end(), row]))
            else {
                return false;
            };
            let moves = &self.moves[row * self.width..][..self.width];
            if moves[last] == 0 || moves[first..last].iter().any(|moves| moves & EAST == 0) {
                return false;
            }
            if let Some(above) = above.replace(first..=last) {
                let upper = &self.moves[(row - 1) * self.width..][..self.width];
                // A diagonal move is also closed by a blocked corner, which this line misses.
                let is_diagonal_closed = |col: usize, other: usize, heading: u8| {
                    above.contains(&other)
                        && moves[col] & heading == 0
                        && moves[other] != 0
                        && upper[col] != 0
                };
                let beside = first.max(above.start().saturating_sub(1))..=last.min(above.end() + 1);
                for col in beside {
                    if (above.contains(&col) && moves[col] & NORTH == 0)
                        || is_diagonal_closed(col, col.wrapping_sub(1), NORTH_WEST)
                        || is_diagonal_closed(col, col + 1, NORTH_EAST)
                    {
                        return false;
                    }
                }
            }
        }
        true
    }

    /// Whether the cost of a drive in a resource depends on its length alone.
    fn is_even(&self, resource: Resource) -> bool {
        resource == Resource::Distance
            || (self.surface.heights().is_none() && self.paces.is_empty())
    }

    fn cell(&self, [col, row]: [isize; 2]) -> Option<Cell> {
        let cell = [col as usize, row as usize];
        (cell[0] < self.width && cell[1] < self.height).then_some(cell)
    }

    fn cell_at(&self, at: Position) -> Option<Cell> {
        self.cell(self.warp.forward(at).map(floor))
    }

    fn index(&self, [col, row]: Cell) -> usize {
        row * self.width + col
    }

    /// A cell's centre in the scene, without the noise of the warp's arithmetic.
    fn centre(&self, cell: Cell) -> Position {
        const GRAIN: f64 = (1 << 24) as f64;
        let at = self.warp.backward(cell.map(|at| at as f64 + 0.5));
        at.map(|at| floor(at * GRAIN + 0.5) as f64 / GRAIN)
    }
}

/// The neighbour of a cell on a heading that it may be left on.
#[inline(always)]
fn neighbour([col, row]: Cell, heading: usize) -> Cell {
    let [across, down] = HEADINGS[heading];
    [col.wrapping_add_signed(across), row.wrapping_add_signed(down)]
}

/// The headings whose bits are set.
#[inline(always)]
fn headings(mut moves: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let heading = (moves != 0).then(|| moves.trailing_zeros() as usize)?;
        moves &= moves - 1;
        Some(heading)
    })
}

impl fmt::Debug for DriveGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "DriveGrid({} × {})", self.width, self.height)
    }
}
