//! Dijkstra's algorithm and A* from cell to cell.
//!
//! Costs are whole numbers, so the queue is a row of buckets and not a heap. A cell's neighbours
//! are worked out side by side, as three rows of four lanes with the cell in the middle of the
//! first three columns.

use std::hint::select_unpredictable;
use std::ops::Range;

use wide::{f32x4, i32x4};

use super::queue::{BucketQueue, Entry};
use super::{Cell, DriveGrid, FASTEST_PACE, headings, neighbour};
use crate::Result;
use crate::terrain::line::distance_to_line;
use crate::terrain::rover::{FLAT_M_PER_M_CLIMBED, FLAT_M_PER_M_DESCENDED};
use crate::terrain::{HALF_TURN, HEADINGS, Resource};
use crate::work::Progress;

/// The cost of the shortest step on level, fast ground in the middle of the window.
const STEP: u32 = 1024;
/// The costs in one bucket of A*. It ends on the first path that it finds, so this is its error.
const FINE_BUCKET: u32 = STEP / 16;
/// So many rows are taken to have cells of one size.
const ROWS_PER_BAND: usize = 32;
/// No step costs more, however steep or slow.
const DEAREST_STEP: f32 = (STEP << 14) as f32;

/// The lane of the neighbour on each heading.
const LANES: [usize; 8] = [6, 9, 10, 8, 4, 1, 0, 2];
/// The heading of each lane that has one.
const HEADING_OF_LANE: [usize; 16] = [6, 5, 7, 0, 4, 0, 0, 0, 3, 1, 2, 0, 0, 0, 0, 0];
/// For each set of moves, a bit for each of their lanes.
const OPEN_LANES: [u16; 256] = {
    let (mut table, mut index) = ([0; 256], 0);
    while index < 256 * 8 {
        table[index / 8] |= ((index / 8) as u16 >> (index % 8) & 1) << LANES[index % 8];
        index += 1;
    }
    table
};
/// The two headings beside each.
const BESIDE: [[usize; 2]; 8] = [[2, 7], [2, 3], [0, 1], [1, 4], [3, 6], [6, 7], [4, 5], [5, 0]];

/// The least cost so far of each cell in a window.
#[derive(Clone, Debug)]
pub struct Costs {
    window: [Range<usize>; 2],
    /// What each falls short of `i32::MAX`, so that 0 means unreached and untouched pages take no
    /// memory. There is a rim of cells around the window.
    spare: Vec<i32>,
    width: usize,
}

/// What the steps in a window of the grid cost.
pub struct Search<'a> {
    grid: &'a DriveGrid,
    window: [Range<usize>; 2],
    /// Whether climbs or ground types count.
    is_timed: bool,
    pub units_per_m: f64,
    /// For each band of rows, the length of the step to each lane.
    lengths: Vec<Lanes>,
}

/// A figure for each of a cell's neighbours.
#[derive(Clone, Copy)]
struct Lanes([f32x4; 3]);

impl Costs {
    fn new(window: [Range<usize>; 2], grid: &DriveGrid) -> Self {
        let ([cols, rows], width) = (&window, window[0].len() + 2);
        let mut spare = vec![0; width * (rows.len() + 2) + 1];
        // No move leaves the grid. Elsewhere the rim must seem reached, to keep the search in.
        if cols.len() < grid.width || rows.len() < grid.height {
            let bottom = width * (rows.len() + 1);
            let sides = (width..=bottom).step_by(width).flat_map(|first| [first - 1, first]);
            for index in (0..width).chain(sides).chain(bottom..bottom + width) {
                spare[index] = i32::MAX;
            }
        }
        Self { window, spare, width }
    }

    pub fn get(&self, cell: Cell) -> Option<u32> {
        let is_inside = self.window[0].contains(&cell[0]) && self.window[1].contains(&cell[1]);
        let spare = is_inside.then(|| self.spare[self.index(cell)]).filter(|&spare| spare > 0)?;
        Some(i32::MAX.abs_diff(spare))
    }

    #[inline(always)]
    fn index(&self, [col, row]: Cell) -> usize {
        (row + 1 - self.window[1].start) * self.width + col + 1 - self.window[0].start
    }
}

impl<'a> Search<'a> {
    pub fn new(grid: &'a DriveGrid, window: [Range<usize>; 2], resource: Resource) -> Self {
        let [cols, rows] = &window;
        let lengths_m = |row: usize| {
            let middle = [cols.start.midpoint(cols.end) as f64, row as f64 + 0.5];
            grid.warp.step_lengths_m(&grid.surface.ruler, middle)
        };
        let [across_m, down_m, ..] = lengths_m(rows.start.midpoint(rows.end));
        let units_per_m = f64::from(STEP) / across_m.min(down_m);
        let band = |first: usize| {
            let lengths_m = lengths_m(first.midpoint(rows.end.min(first + ROWS_PER_BAND)));
            let length = |lane| lengths_m[HEADING_OF_LANE[lane] % HALF_TURN] * units_per_m;
            Lanes::from_fn(|down, across| length(4 * down + across).round().max(1.0) as f32)
        };
        let lengths = rows.clone().step_by(ROWS_PER_BAND).map(band).collect();
        Self { grid, is_timed: !grid.is_even(resource), units_per_m, lengths, window }
    }

    /// The cost from `source` to every cell, at any angle. The window must be the whole grid.
    pub fn everywhere(&self, source: Cell, progress: &Progress) -> Result<Costs> {
        match self.is_timed {
            true => self.spread::<true, STEP>(source, None, |_| 0, progress),
            false => self.spread::<false, STEP>(source, None, |_| 0, progress),
        }
    }

    /// The costs from `source`, by eight neighbours, as far as it takes to reach `goal`.
    pub fn towards(&self, source: Cell, goal: Cell, progress: &Progress) -> Result<Costs> {
        let least =
            |heading| self.lengths.iter().map(|band| band.on(heading) as u32).min().unwrap_or(0);
        let (across, down, diagonal) = (least(0), least(1), least(2).min(least(3)));
        let estimate = |[col, row]: Cell| {
            let (cols, rows) = (col.abs_diff(goal[0]) as u32, row.abs_diff(goal[1]) as u32);
            let both = cols.min(rows);
            both * diagonal + (cols - both) * across + (rows - both) * down
        };
        match self.is_timed {
            true => self.spread::<true, FINE_BUCKET>(source, Some(goal), estimate, progress),
            false => self.spread::<false, FINE_BUCKET>(source, Some(goal), estimate, progress),
        }
    }

    /// The cells from `goal` back to `source`. Of the many equally cheap ways it takes the one
    /// nearest the straight line, which straightens best.
    pub fn way_back(&self, costs: &Costs, source: Cell, goal: Cell) -> Vec<Cell> {
        let point = |cell: Cell| cell.map(|at| at as f64);
        let aside = |cell: &Cell| distance_to_line(point(*cell), point(source), point(goal));
        let before = |&cell: &Cell| {
            let cost = costs.get(cell).filter(|_| cell != source)?;
            let cheapest = headings(self.grid.moves[self.grid.index(cell)]).filter_map(|heading| {
                let other = neighbour(cell, heading);
                let earlier = costs.get(other).filter(|&earlier| earlier < cost)?;
                let steps =
                    if self.is_timed { self.timed_steps(other).0 } else { *self.lengths(other) };
                // Steps differ by a unit or two from band to band, which is no reason to swerve.
                (earlier + steps.on((heading + HALF_TURN) % 8) as u32 <= cost + 2).then_some(other)
            });
            cheapest.min_by(|a, b| aside(a).total_cmp(&aside(b)))
        };
        std::iter::successors(Some(goal), before).collect()
    }

    #[inline(always)]
    fn spread<const IS_TIMED: bool, const BUCKET: u32>(
        &self,
        source: Cell,
        goal: Option<Cell>,
        estimate: impl Fn(Cell) -> u32,
        progress: &Progress,
    ) -> Result<Costs> {
        let mut costs = Costs::new(self.window.clone(), self.grid);
        let (width, first) = (costs.width, costs.index(source));
        let offsets = HEADINGS.map(|[across, down]| down * width as isize + across);
        costs.spare[first] = i32::MAX;
        let (mut queue, mut batch) = (BucketQueue::new(estimate(source) / BUCKET), Vec::new());
        queue.push(0, Entry::new(source, i32::MAX, 0));
        while queue.pop_front(&mut batch) {
            progress.check()?;
            // Dropping the outdated entries in a pass of their own lets the waits for memory overlap.
            let mut fresh = 0;
            for place in 0..batch.len() {
                let entry = batch[place];
                batch[fresh] = entry;
                fresh += usize::from(costs.spare[costs.index(entry.cell())] == entry.spare);
            }
            if goal.is_none() {
                self.settle::<IS_TIMED>(&mut batch[..fresh], &mut costs, &offsets);
            }
            // A field is no worse than the grid's paths without going back over a cell.
            let done = i32::MAX.wrapping_sub_unsigned((queue.front + 1) * BUCKET);
            for &entry in &batch[..fresh] {
                let (cell, spare) = (entry.cell(), entry.spare);
                if Some(cell) == goal {
                    return Ok(costs);
                }
                let (index, moves) = (costs.index(cell), self.grid.moves[self.grid.index(cell)]);
                let steps = if IS_TIMED { self.timed_steps(cell).0 } else { *self.lengths(cell) };
                let mut better = 0;
                let mut onward = [i32x4::ZERO; 4];
                for (row, middle) in [index - width, index, index + width].into_iter().enumerate() {
                    let around: [i32; 4] =
                        costs.spare[middle - 1..middle + 3].try_into().expect("four");
                    onward[row] = i32x4::splat(spare) - steps.0[row].fast_trunc_int();
                    let mut is_better = onward[row].simd_gt(i32x4::from(around));
                    if goal.is_none() {
                        is_better &= i32x4::splat(done).simd_gt(i32x4::from(around));
                    }
                    better |= is_better.to_bitmask() << (4 * row);
                }
                let onward: [i32; 16] = bytemuck::cast(onward);
                better &= u32::from(OPEN_LANES[usize::from(moves)]);
                while better != 0 {
                    let lane = better.trailing_zeros() as usize % 16;
                    let (heading, spare) = (HEADING_OF_LANE[lane] % 8, onward[lane]);
                    let next = neighbour(cell, heading);
                    costs.spare[index.wrapping_add_signed(offsets[heading])] = spare;
                    let bucket =
                        ((i32::MAX - spare) as u32).saturating_add(estimate(next)) / BUCKET;
                    queue.push(bucket, Entry::new(next, spare, heading));
                    better &= better - 1;
                }
            }
        }
        Ok(costs)
    }

    /// Gives cells their costs at any angle.
    #[inline(never)]
    fn settle<const IS_TIMED: bool>(
        &self,
        entries: &mut [Entry],
        costs: &mut Costs,
        offsets: &[isize; 8],
    ) {
        for entry in entries.iter_mut() {
            let cell = entry.cell();
            let (index, moves) = (costs.index(cell), self.grid.moves[self.grid.index(cell)]);
            let spare_on = |heading: usize| {
                costs.spare[index.wrapping_add_signed(offsets[heading])]
                    & -i32::from(moves >> heading & 1)
            };
            let timed = if IS_TIMED { Some(self.timed_steps(cell)) } else { None };
            entry.spare +=
                saving_at_any_angle(*entry, spare_on, self.lengths(cell), timed.as_ref());
        }
        // Stored afterwards, so that no cell waits for its neighbour's square root.
        for entry in entries {
            let index = costs.index(entry.cell());
            costs.spare[index] = entry.spare;
        }
    }

    #[inline(always)]
    fn lengths(&self, [_, row]: Cell) -> &Lanes {
        &self.lengths[(row - self.window[1].start) / ROWS_PER_BAND]
    }

    /// The cost of each step from a cell and to it, and the pace on the way. Those of steps that
    /// may not be taken mean nothing.
    #[inline(always)]
    fn timed_steps(&self, cell @ [col, row]: Cell) -> (Lanes, Lanes, Lanes) {
        let grid = self.grid;
        let beside =
            |at: usize, place: usize, count: usize| (at + place).saturating_sub(1).min(count - 1);
        let around =
            |down, across| [beside(col, across, grid.width), beside(row, down, grid.height)];
        let (mut rises, mut paces) = (Lanes([f32x4::ZERO; 3]), Lanes([f32x4::ONE; 3]));
        if let Some(heights) = grid.surface.heights() {
            let is_inner = grid.subdivision == 1 && (1..grid.height - 1).contains(&row);
            let four = |row: usize| {
                Some(f32x4::from(*heights.row(row).get(col.checked_sub(1)?..)?.first_chunk()?))
            };
            let inner = || Some(Lanes([four(row - 1)?, four(row)?, four(row + 1)?]));
            let heights_m = is_inner.then(inner).flatten().unwrap_or_else(|| {
                Lanes::from_fn(|down, across| {
                    let [col, row] = around(down, across);
                    heights.row(row / grid.subdivision)[col / grid.subdivision]
                })
            });
            rises = heights_m
                .map(|_, height_m| (height_m - heights_m.middle()) * self.units_per_m as f32);
        }
        if !grid.paces.is_empty() {
            let own =
                Lanes::from_fn(|down, across| grid.paces[grid.index(around(down, across))].into());
            paces = own.map(|_, pace| (pace + own.middle()) / f32::from(2 * FASTEST_PACE));
        }
        let lengths = self.lengths(cell);
        let costs = |up: f64, down: f64| {
            rises.map(|row, rise| {
                let flat = lengths.0[row] + (rise * up as f32).fast_max(rise * -down as f32);
                (flat * paces.0[row]).fast_min(DEAREST_STEP.into())
            })
        };
        let (up, down) = (FLAT_M_PER_M_CLIMBED, FLAT_M_PER_M_DESCENDED);
        (costs(up, down), costs(down, up), paces)
    }
}

impl Lanes {
    /// From the value in each row and each of the first three columns.
    #[inline(always)]
    fn from_fn(value: impl Fn(usize, usize) -> f32) -> Self {
        let row = |down| f32x4::from([value(down, 0), value(down, 1), value(down, 2), 0.0]);
        Self([row(0), row(1), row(2)])
    }

    #[inline(always)]
    fn map(&self, change: impl Fn(usize, f32x4) -> f32x4) -> Self {
        Self([change(0, self.0[0]), change(1, self.0[1]), change(2, self.0[2])])
    }

    #[inline(always)]
    fn on(&self, heading: usize) -> f32 {
        bytemuck::cast_ref::<_, [f32; 12]>(&self.0)[LANES[heading % 8]]
    }

    #[inline(always)]
    fn middle(&self) -> f32 {
        self.0[1].as_array()[1]
    }
}

/// What a cell saves by being come to from between the neighbour that it was reached from and one
/// beside that. Eight headings alone would make lines of equal cost into octagons, up to 8% short.
#[inline(always)]
fn saving_at_any_angle(
    entry: Entry,
    spare_on: impl Fn(usize) -> i32,
    lengths: &Lanes,
    timed: Option<&(Lanes, Lanes, Lanes)>,
) -> i32 {
    let back = (entry.heading() + HALF_TURN) % 8;
    let [left, right] = BESIDE[back];
    let other = select_unpredictable(spare_on(left % 8) >= spare_on(right % 8), left, right) % 8;
    let (straight, diagonal) = select_unpredictable(back & 2 == 0, (back, other), (other, back));
    let pace = timed.map_or(1.0, |(_, _, paces)| paces.on(straight).max(paces.on(diagonal)));
    // What the way by a neighbour adds to the cell's cost, but for the level length of its last step.
    let excess = |heading: usize| {
        let climb = timed.map_or(0.0, |(_, back, paces)| {
            back.on(heading) - paces.on(heading) * lengths.on(heading)
        });
        (entry.spare - spare_on(heading)) as f32 + climb
    };
    let (near, far, aside) = (excess(straight), excess(diagonal), lengths.on(straight ^ 1));
    let sine = (near - far) / (pace * aside);
    let saving = -(near + pace * lengths.on(straight) * (1.0 - sine * sine).abs().sqrt());
    let is_between = (sine > 0.0) & (sine * lengths.on(diagonal) < aside) & (saving > 0.0);
    select_unpredictable(is_between, saving as i32, 0)
}
