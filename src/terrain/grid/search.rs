//! Cheapest ways from cell to cell, by Dijkstra's algorithm and A*.
//!
//! Costs are whole numbers, so the queue is a row of buckets and not a heap.

use std::collections::VecDeque;
use std::ops::Range;

use super::{Cell, DriveGrid, FASTEST_PACE, headings, neighbour};
use super::{EAST, NORTH, NORTH_EAST, NORTH_WEST, SOUTH, SOUTH_EAST, SOUTH_WEST, WEST};
use crate::Result;
use crate::terrain::line::{distance_to_line, floor};
use crate::terrain::rover::{FLAT_M_PER_M_CLIMBED, FLAT_M_PER_M_DESCENDED};
use crate::terrain::{HALF_TURN, Position, Resource, Warp};
use crate::work::Progress;

/// The cost of the cheapest drive from one place to every cell.
#[derive(Clone, Debug)]
pub struct CostField {
    warp: Warp,
    costs: Costs,
    /// What one of the whole numbers is in the resource's unit.
    unit: f64,
}

/// The cost of the shortest step on level, fast ground in the middle of the grid.
const STEP: u32 = 1024;
/// The costs in one bucket of A*. It ends on the first path that it finds, so this is its error.
const FINE_BUCKET: u32 = STEP / 16;

impl DriveGrid {
    /// The cheapest way between two drivable positions, with both ends and the turning points.
    pub fn cheapest_path(
        &self,
        from: Position,
        to: Position,
        progress: &Progress,
    ) -> Result<Option<Vec<Position>>> {
        let is_even = self.resource == Resource::Distance
            || (self.surface.heights().is_none() && self.paces.is_empty());
        if is_even && self.is_clear(from, to) {
            return Ok(Some(vec![from, to]));
        }
        let path = self.path_within(from, to, usize::MAX, self.resource, progress)?;
        Ok(path.map(|path| self.tightened(&path)))
    }

    /// A short way between two positions, found quickly by looking near them first. It strays no
    /// farther from them than `most_detour` times their distance, which may be infinite.
    pub fn short_path(
        &self,
        from: Position,
        to: Position,
        most_detour: f64,
        progress: &Progress,
    ) -> Result<Option<Vec<Position>>> {
        if self.is_clear(from, to) {
            return Ok(Some(vec![from, to]));
        }
        let cells = self.work_between(from, to);
        let widest = ((most_detour * cells as f64) as usize).min(self.width.max(self.height));
        let mut padding = cells / 8 + 4;
        loop {
            if let Some(path) = self.path_within(from, to, padding, Resource::Distance, progress)? {
                return Ok(Some(self.pulled(&path, Resource::Distance)));
            } else if padding >= widest {
                return Ok(None);
            }
            padding = widest.min(4 * padding);
        }
    }

    /// The cost of driving from a position to everywhere; none if it is not drivable.
    pub fn costs_from(&self, from: Position, progress: &Progress) -> Result<Option<CostField>> {
        let Some(source) = self.cell_at(from).filter(|_| self.is_drivable(from)) else {
            return Ok(None);
        };
        let search = Search::new(self, [0..self.width, 0..self.height], self.resource);
        let costs = search.run(source, None, progress)?;
        let speed_m_s = self.surface.fastest_m_s();
        let per_km = self.surface.rover.drive(1e3, 0.0, 0.0, speed_m_s).of(self.resource);
        let unit = per_km / 1e3 / search.units_per_m;
        Ok(Some(CostField { warp: self.warp.clone(), costs, unit }))
    }

    /// The cheapest way by the centres of cells, no more than `padding` cells outside the box
    /// around its ends.
    fn path_within(
        &self,
        from: Position,
        to: Position,
        padding: usize,
        resource: Resource,
        progress: &Progress,
    ) -> Result<Option<Vec<Position>>> {
        let (Some(source), Some(goal)) = (self.cell_at(from), self.cell_at(to)) else {
            return Ok(None);
        };
        if !(self.is_drivable(from) && self.is_drivable(to)) {
            return Ok(None);
        }
        let window = [(0, self.width), (1, self.height)].map(|(axis, count)| {
            let (first, last) = (source[axis].min(goal[axis]), source[axis].max(goal[axis]));
            first.saturating_sub(padding)..count.min((last + 1).saturating_add(padding))
        });
        let search = Search::new(self, window, resource);
        let costs = search.run(source, Some(goal), progress)?;
        Ok(costs.get(goal).map(|_| {
            let cells = search.way_back(&costs, source, goal).into_iter().rev();
            [from].into_iter().chain(cells.map(|cell| self.centre(cell))).chain([to]).collect()
        }))
    }
}

impl CostField {
    /// The cost to a position, in the resource's unit, unless no drivable way leads there.
    pub fn at(&self, at: Position) -> Option<f64> {
        let cell = self.warp.forward(at).map(|at| floor(at) as usize);
        Some(f64::from(self.costs.get(cell)?) * self.unit)
    }
}

/// The least cost so far of each cell in a window.
#[derive(Clone, Debug)]
struct Costs {
    window: [Range<usize>; 2],
    /// Each has its bits flipped, so that 0 means unreached and untouched pages take no memory.
    flipped: Vec<u32>,
}

impl Costs {
    fn get(&self, cell: Cell) -> Option<u32> {
        let is_inside = self.window[0].contains(&cell[0]) && self.window[1].contains(&cell[1]);
        is_inside.then(|| !self.flipped[self.index(cell)]).filter(|&cost| cost != u32::MAX)
    }

    #[inline(always)]
    fn index(&self, [col, row]: Cell) -> usize {
        let [cols, rows] = &self.window;
        (row - rows.start) * (cols.end - cols.start) + col - cols.start
    }
}

/// What the steps in a window of the grid cost.
struct Search<'a> {
    grid: &'a DriveGrid,
    window: [Range<usize>; 2],
    /// Whether climbs and ground types count.
    is_timed: bool,
    units_per_m: f64,
    /// For each band of [`Self::ROWS_PER_BAND`], the length of a step on the first four headings.
    lengths: Vec<[u32; HALF_TURN]>,
}

impl<'a> Search<'a> {
    /// So many rows are taken to have cells of one size.
    const ROWS_PER_BAND: usize = 32;

    fn new(grid: &'a DriveGrid, window: [Range<usize>; 2], resource: Resource) -> Self {
        let lengths_m = |row: usize| {
            let middle = window[0].start.midpoint(window[0].end);
            grid.warp.step_lengths_m(&grid.surface.ruler, [middle as f64, row as f64 + 0.5])
        };
        let [across_m, down_m, ..] = lengths_m(window[1].start.midpoint(window[1].end));
        let units_per_m = f64::from(STEP) / across_m.min(down_m);
        let bands = window[1].clone().step_by(Self::ROWS_PER_BAND);
        let middles =
            bands.map(|first| first.midpoint(window[1].end.min(first + Self::ROWS_PER_BAND)));
        let in_units = |length_m: f64| ((length_m * units_per_m).round() as u32).max(1);
        let lengths = middles.map(|row| lengths_m(row).map(in_units)).collect();
        Self { grid, is_timed: resource != Resource::Distance, units_per_m, lengths, window }
    }

    /// Spreads from `source` until `goal` is reached, or else everywhere.
    fn run(&self, source: Cell, goal: Option<Cell>, progress: &Progress) -> Result<Costs> {
        let Some(goal) = goal else {
            return match self.is_timed {
                true => self.spread::<true, STEP>(source, None, |_| 0, progress),
                false => self.spread::<false, STEP>(source, None, |_| 0, progress),
            };
        };
        let least =
            |heading: usize| self.lengths.iter().map(|band| band[heading]).min().unwrap_or(0);
        let (across, down, diagonal) = (least(0), least(1), least(2).min(least(3)));
        let estimate = |cell: Cell| {
            let [cols, rows] = [0, 1].map(|axis| cell[axis].abs_diff(goal[axis]) as u32);
            let both = cols.min(rows);
            both * diagonal + (cols - both) * across + (rows - both) * down
        };
        match self.is_timed {
            true => self.spread::<true, FINE_BUCKET>(source, Some(goal), estimate, progress),
            false => self.spread::<false, FINE_BUCKET>(source, Some(goal), estimate, progress),
        }
    }

    fn spread<const IS_TIMED: bool, const BUCKET: u32>(
        &self,
        source: Cell,
        goal: Option<Cell>,
        estimate: impl Fn(Cell) -> u32,
        progress: &Progress,
    ) -> Result<Costs> {
        let window = self.window.clone();
        let mut costs = Costs { flipped: vec![0; window[0].len() * window[1].len()], window };
        let first = costs.index(source);
        costs.flipped[first] = !0;
        // Each entry is a cell and its cost when it was queued.
        let entry = |[col, row]: Cell, cost: u32| [col as u32, row as u32, cost];
        let mut buckets = VecDeque::from([vec![entry(source, 0)]]);
        let (mut front, mut batch, mut queued) = (estimate(source) / BUCKET, Vec::new(), 1_usize);
        while queued > 0 {
            if buckets[0].is_empty() {
                buckets.rotate_left(1);
                front += 1;
                continue;
            }
            progress.check()?;
            std::mem::swap(&mut batch, &mut buckets[0]);
            queued -= batch.len();
            for [col, row, cost] in batch.drain(..) {
                let cell = [col as usize, row as usize];
                if costs.flipped[costs.index(cell)] != !cost {
                    continue;
                } else if Some(cell) == goal {
                    return Ok(costs);
                }
                let moves = self.moves(cell);
                let cost = if goal.is_none() {
                    self.settle::<IS_TIMED>(&mut costs, cell, moves, cost)
                } else {
                    cost
                };
                for heading in 0..8 {
                    if moves & (1 << heading) == 0 {
                        continue;
                    }
                    let next = neighbour(cell, heading);
                    let cost = cost.saturating_add(self.step::<IS_TIMED>(cell, heading));
                    let index = costs.index(next);
                    if !cost > costs.flipped[index] {
                        costs.flipped[index] = !cost;
                        let bucket = cost.saturating_add(estimate(next)) / BUCKET;
                        let ahead = bucket.saturating_sub(front) as usize;
                        if ahead >= buckets.len() {
                            buckets.resize_with(ahead + 1, Vec::new);
                        }
                        buckets[ahead].push(entry(next, cost));
                        queued += 1;
                    }
                }
            }
        }
        Ok(costs)
    }

    /// Lowers a cell's cost to that of arriving at any angle, from between two of its neighbours.
    /// Eight headings alone would make lines of equal cost into octagons, up to 8% short.
    #[inline(always)]
    fn settle<const IS_TIMED: bool>(
        &self,
        costs: &mut Costs,
        cell: Cell,
        moves: u8,
        cost: u32,
    ) -> u32 {
        /// The straight headings, each with the diagonal ones beside it.
        const FANS: [(usize, [usize; 2]); 4] = [(0, [2, 7]), (1, [2, 3]), (4, [3, 6]), (5, [6, 7])];
        let lengths = self.lengths(cell).map(|length| length as f32);
        let cost_at = |heading: usize| match moves & (1 << heading) {
            0 => u32::MAX,
            _ => !costs.flipped[costs.index(neighbour(cell, heading))],
        };
        let (straight, beside) = FANS.into_iter().min_by_key(|fan| cost_at(fan.0)).expect("four");
        let diagonal = if cost_at(beside[0]) <= cost_at(beside[1]) { beside[0] } else { beside[1] };
        if cost_at(straight) >= cost || cost_at(diagonal) >= cost {
            return cost;
        }
        let pace = match self.grid.paces.get(self.grid.index(cell)) {
            Some(&pace) if IS_TIMED => f32::from(pace) / f32::from(FASTEST_PACE),
            _ => 1.0,
        };
        // What each neighbour's way adds to `cost` but for the length of its last step.
        let [near, far] = [straight, diagonal].map(|heading| {
            let step = self.step::<IS_TIMED>(neighbour(cell, heading), (heading + HALF_TURN) % 8);
            step as f32 - (cost - cost_at(heading)) as f32 - pace * lengths[heading % HALF_TURN]
        });
        let (ahead, aside) = (lengths[straight % 2], lengths[1 - straight % 2]);
        let sine = (near - far) / (pace * aside);
        if !(0.0..aside / lengths[diagonal % HALF_TURN]).contains(&sine) {
            return cost;
        }
        let saving = -(near + pace * ahead * (1.0 - sine * sine).sqrt());
        let (cost, index) = (cost - saving as u32, costs.index(cell));
        costs.flipped[index] = !cost;
        cost
    }

    /// The cells from `goal` back to `source`. Of the many equally cheap ways it takes the one
    /// nearest the straight line, which straightens best.
    fn way_back(&self, costs: &Costs, source: Cell, goal: Cell) -> Vec<Cell> {
        let point = |cell: Cell| cell.map(|at| at as f64);
        let aside = |cell: &Cell| distance_to_line(point(*cell), point(source), point(goal));
        let before = |&cell: &Cell| {
            let cost = costs.get(cell).filter(|_| cell != source)?;
            let cheapest = headings(self.moves(cell)).filter_map(|heading| {
                let (other, back) = (neighbour(cell, heading), (heading + HALF_TURN) % 8);
                let step = match self.is_timed {
                    true => self.step::<true>(other, back),
                    false => self.step::<false>(other, back),
                };
                let earlier = costs.get(other).filter(|&earlier| earlier < cost)?;
                // Steps differ by a unit or two from band to band, which is no reason to swerve.
                (earlier.saturating_add(step) <= cost.saturating_add(2)).then_some(other)
            });
            cheapest.min_by(|a, b| aside(a).total_cmp(&aside(b)))
        };
        std::iter::successors(Some(goal), before).collect()
    }

    /// The moves from a cell that stay in the window.
    #[inline(always)]
    fn moves(&self, cell @ [col, row]: Cell) -> u8 {
        let [cols, rows] = &self.window;
        let out = (u8::from(col == cols.start) * (WEST | NORTH_WEST | SOUTH_WEST))
            | (u8::from(col + 1 == cols.end) * (EAST | NORTH_EAST | SOUTH_EAST))
            | (u8::from(row == rows.start) * (NORTH | NORTH_WEST | NORTH_EAST))
            | (u8::from(row + 1 == rows.end) * (SOUTH | SOUTH_WEST | SOUTH_EAST));
        self.grid.moves[self.grid.index(cell)] & !out
    }

    #[inline(always)]
    fn lengths(&self, [_, row]: Cell) -> &[u32; HALF_TURN] {
        &self.lengths[(row - self.window[1].start) / Self::ROWS_PER_BAND]
    }

    #[inline(always)]
    fn step<const IS_TIMED: bool>(&self, cell: Cell, heading: usize) -> u32 {
        let length = self.lengths(cell)[heading % HALF_TURN];
        if !IS_TIMED {
            return length;
        }
        let (grid, ends) = (self.grid, [cell, neighbour(cell, heading)]);
        let mut flat = f64::from(length);
        if let Some(heights) = grid.surface.heights() {
            let parts = grid.subdivision;
            let pixels = if parts == 1 { ends } else { ends.map(|end| end.map(|at| at / parts)) };
            let [from_m, to_m] = pixels.map(|[col, row]| heights.heights_m()[[row, col]]);
            let rise = f64::from(to_m - from_m) * self.units_per_m;
            flat += (FLAT_M_PER_M_CLIMBED * rise).max(-FLAT_M_PER_M_DESCENDED * rise);
        }
        if !grid.paces.is_empty() {
            let [from, to] = ends.map(|end| f64::from(grid.paces[grid.index(end)]));
            flat *= (from + to) / f64::from(2 * FASTEST_PACE);
        }
        flat as u32
    }
}
