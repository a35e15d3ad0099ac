//! From a surface to the moves that are allowed on it.

use itertools::{Itertools, izip};
use ndarray::{Array2, ArrayViewMut1, Zip, s};
use rayon::prelude::*;

use super::{DriveGrid, EAST, FASTEST_PACE, SOUTH, SOUTH_EAST, SOUTH_WEST, headings, neighbour};
use crate::geo::{Pixel, PixelRect};
use crate::quantity::length;
use crate::raster::{Label, Span};
use crate::terrain::heights::SAME_SHAPE_COLS;
use crate::terrain::line::strips;
use crate::terrain::{HALF_TURN, HEADINGS, HeightGrid, Resource, Surface, Warp};
use crate::work::Progress;
use crate::{Error, Result};

/// While the grid is built, a cell has a bit for each of the first four headings on which the step
/// is within the limit, and this one if the vehicle may be there.
const DRIVABLE: u8 = 1 << HALF_TURN;
const ALL_STEPS: u8 = DRIVABLE - 1;

/// A terrain model is not cut into more cells than this, and a larger scene without one is taken in
/// blocks of pixels.
const MOST_MADE_CELLS: f64 = 32e6;
/// With nothing in the way, this many are enough.
const MOST_OPEN_CELLS: f64 = 2e6;
/// The most cells that a footprint or a margin may reach from the vehicle's middle.
const MOST_REACH: usize = 200;
/// Slopes keep this share below the limit, so that no other order of sums finds one above it.
const BELOW_LIMIT: f64 = 1.0 - 1e-8;

impl DriveGrid {
    /// Judges every cell of the surface.
    pub fn new(surface: Surface, resource: Resource, progress: &Progress) -> Result<Self> {
        surface.rover.check()?;
        let (warp, subdivision, mut cells) = match surface.heights() {
            Some(heights) => cells_of_model(&surface, heights, progress)?,
            None => cells_of_scene(&surface),
        };
        for labels in [&surface.keep_out, &surface.no_data] {
            for (span, _) in labels.spans(labels.bounds()) {
                cover(&mut cells, &warp, &span, |cell| *cell &= !DRIVABLE);
            }
        }
        let is_open = surface.heights().is_none() && cells.iter().all(|cell| cell & DRIVABLE != 0);
        if surface.rover.margin_m > 0.0 && !is_open {
            widen_obstacles(&mut cells, &surface, &warp)?;
        }
        keep_within(&mut cells, &warp, surface.area);
        progress.check()?;

        let ((height, width), moves) = (cells.dim(), moves(&cells));
        let has_paces = resource != Resource::Distance && surface.has_speeds();
        let paces = if has_paces { paces(&surface, &warp, (height, width)) } else { Vec::new() };
        Ok(Self { surface, resource, warp, width, height, subdivision, moves, paces, is_open })
    }
}

/// The scene's pixels along the side of a cell, where there is no terrain model.
pub fn scene_block(surface: &Surface) -> f64 {
    let is_open =
        surface.keep_out.is_empty() && surface.no_data.is_empty() && !surface.has_speeds();
    let most_cells = if is_open { MOST_OPEN_CELLS } else { MOST_MADE_CELLS };
    (surface.area.area() as f64 / most_cells).sqrt().ceil()
}

fn cells_of_scene(surface: &Surface) -> (Warp, usize, Array2<u8>) {
    let area = surface.area;
    let block = scene_block(surface);
    // Keep-out zones just outside the area reach into it with their margin.
    let size_m = surface.ruler.pixel_size_m(area.middle());
    let padding = size_m.map(|size_m| {
        (surface.rover.margin_m / (block * size_m)).ceil().min(MOST_REACH as f64) + 1.0
    });
    let origin = [area.col, area.row].map(f64::from);
    let cell = |at: [f64; 2]| [0, 1].map(|axis| (at[axis] - origin[axis]) / block + padding[axis]);
    let [cols, rows] = [(area.width, padding[0]), (area.height, padding[1])]
        .map(|(side, padding)| ((f64::from(side) / block).ceil() + 2.0 * padding) as usize);
    let warp = Warp::following(area, cell).expect("it is affine");
    (warp, 1, Array2::from_elem((rows, cols), DRIVABLE | ALL_STEPS))
}

fn cells_of_model(
    surface: &Surface,
    heights: &HeightGrid,
    progress: &Progress,
) -> Result<(Warp, usize, Array2<u8>)> {
    let radii = heights.radii(&surface.ruler, surface.rover.footprint_m);
    if radii.iter().any(|&radius| radius > MOST_REACH) {
        return Err(too_wide("footprint", surface.rover.footprint_m, 2 * MOST_REACH));
    }
    let (rows, cols) = heights.heights_m().dim();
    if cols <= 2 * radii[0] || rows <= 2 * radii[1] {
        return Err(Error::invalid(format!(
            "the terrain model's {cols} × {rows} pixels are too few to judge tilt, which takes {} × {} under this vehicle",
            2 * radii[0] + 1,
            2 * radii[1] + 1
        )));
    }
    let mut pixels = Array2::zeros((rows, cols));
    progress.begin(pixels.nrows());
    pixels.outer_iter_mut().into_par_iter().enumerate().try_for_each(|(row, pixels)| {
        judge_row(surface, heights, radii, row, pixels);
        progress.advance(1)
    })?;

    if surface.rover.margin_m > 0.0 {
        close_beside_steps(&mut pixels);
    }
    let [across, down] = heights.warp().half_pixel(surface.area.middle());
    let wanted = (0.5 / across.min(down) - 1e-3).ceil();
    let parts = wanted.min((MOST_MADE_CELLS / pixels.len() as f64).sqrt()).max(1.0) as usize;
    let warp = heights.warp().then(|at| at.map(|at| at * parts as f64));
    Ok((warp, parts, if parts == 1 { pixels } else { subdivided(&pixels, parts) }))
}

fn judge_row(
    surface: &Surface,
    heights: &HeightGrid,
    radii: [usize; 2],
    row: usize,
    pixels: ArrayViewMut1<'_, u8>,
) {
    let limit = BELOW_LIMIT * surface.rover.max_slope_deg.to_radians().tan();
    let pixels = pixels.into_slice().expect("in standard layout");
    let shapes = heights.shapes(&surface.ruler, row);
    for (pixel, gradient) in pixels.iter_mut().zip(heights.squared_gradients(row, radii, &shapes)) {
        *pixel = if gradient <= limit * limit { DRIVABLE | ALL_STEPS } else { ALL_STEPS };
    }
    let (rows, cols) = heights.heights_m().dim();
    for (heading, [across, down]) in HEADINGS.into_iter().enumerate().take(HALF_TURN) {
        let Some(other_row) = row.checked_add_signed(down).filter(|&row| row < rows) else {
            continue;
        };
        for (first, shape) in (0..).step_by(SAME_SHAPE_COLS).zip(&shapes) {
            let end = (first + SAME_SHAPE_COLS).min(cols - usize::from(across > 0));
            let first = first.max(usize::from(across < 0));
            let others = &heights.row(other_row)[first.wrapping_add_signed(across)..];
            let most_m = limit * shape.step_m[heading];
            for (pixel, &here, &there) in
                izip!(&mut pixels[first..end], &heights.row(row)[first..end], others)
            {
                *pixel &=
                    !(u8::from((f64::from(there) - f64::from(here)).abs() > most_m) << heading);
            }
        }
    }
}

/// Makes both sides of each step that is too steep into obstacles, for a margin to widen.
fn close_beside_steps(pixels: &mut Array2<u8>) {
    for (row, col) in ndarray::indices(pixels.dim()) {
        for heading in headings(!pixels[[row, col]] & ALL_STEPS) {
            for [col, row] in [[col, row], neighbour([col, row], heading)] {
                pixels[[row, col]] &= !DRIVABLE;
            }
        }
    }
}

/// Cuts each pixel into `parts` × `parts` cells. A step between two cells is that between their pixels.
fn subdivided(pixels: &Array2<u8>, parts: usize) -> Array2<u8> {
    let mut cells = Array2::zeros((pixels.nrows() * parts, pixels.ncols() * parts));
    Zip::indexed(&mut cells).par_for_each(|(row, col), cell| {
        let own = pixels[[row / parts, col / parts]];
        let left = pixels[[row / parts, (col / parts).saturating_sub(1)]];
        let (is_last_row, is_last_col) = (row % parts == parts - 1, col % parts == parts - 1);
        let east = !is_last_col || own & EAST != 0;
        let west = col % parts != 0 || left & EAST != 0;
        let south = !is_last_row || own & SOUTH != 0;
        let diagonal =
            |is_at_side: bool, sideways: bool, heading: u8| match is_last_row && is_at_side {
                true => own & heading != 0,
                false => sideways && south,
            };
        *cell = (own & DRIVABLE)
            | (EAST * u8::from(east))
            | (SOUTH * u8::from(south))
            | (SOUTH_EAST * u8::from(diagonal(is_last_col, east, SOUTH_EAST)))
            | (SOUTH_WEST * u8::from(diagonal(col % parts == 0, west, SOUTH_WEST)));
    });
    cells
}

/// Changes every cell that a span of the scene's pixels overlaps.
fn cover<T>(cells: &mut Array2<T>, warp: &Warp, span: &Span, mut change: impl FnMut(&mut T)) {
    let [first, last] =
        [span.cols.start, span.cols.end - 1].map(|col| Pixel::new(col, span.row).centre());
    let reach = warp.half_pixel(first).map(|half| half * (1.0 - 1e-6));
    let (rows, cols) = cells.dim();
    for (row, within) in warp.pieces(first, last).flat_map(|(a, b)| strips(a, b, reach)) {
        let clamped = |col: isize| col.clamp(0, cols as isize) as usize;
        if (0..rows as isize).contains(&row) {
            let within = clamped(*within.start())..clamped(within.end().saturating_add(1));
            let row = cells.row_mut(row as usize).into_slice().expect("in standard layout");
            row[within].iter_mut().for_each(&mut change);
        }
    }
}

/// Closes the cells that lie beside the area.
fn keep_within(cells: &mut Array2<u8>, warp: &Warp, area: PixelRect) {
    const INSIDE: u8 = DRIVABLE << 1;
    for row in area.rows() {
        cover(cells, warp, &Span { row, cols: area.cols() }, |cell| *cell |= INSIDE);
    }
    cells.par_mapv_inplace(|cell| if cell & INSIDE == 0 { 0 } else { cell });
}

/// Closes every cell of which some point is within the margin of an obstacle.
fn widen_obstacles(cells: &mut Array2<u8>, surface: &Surface, warp: &Warp) -> Result<()> {
    let margin_m = surface.rover.margin_m;
    let sizes_m = warp.nodes().iter().map(|&at| warp.step_lengths_m(&surface.ruler, at));
    let [across_m, down_m] =
        sizes_m.fold([f64::MAX; 2], |[x, y], size| [x.min(size[0]), y.min(size[1])]);
    if margin_m / across_m.min(down_m) > MOST_REACH as f64 {
        return Err(too_wide("margin", margin_m, MOST_REACH));
    }

    let mut cols_to_obstacle = cells.mapv(|cell| if cell & DRIVABLE == 0 { 0 } else { u8::MAX });
    cols_to_obstacle.outer_iter_mut().into_par_iter().for_each(|mut row| {
        for way in [s![..], s![..;-1]] {
            let mut last = u8::MAX;
            for cols in row.slice_mut(way) {
                last = last.saturating_add(1).min(*cols);
                *cols = last;
            }
        }
    });

    // Neighbouring cells touch, so the gap between two is one cell less than their offset.
    let reaches = (0..=MOST_REACH + 1).map_while(|rows: usize| {
        let gap_m = rows.saturating_sub(1) as f64 * down_m;
        let across = (margin_m.powi(2) - gap_m.powi(2)).sqrt() / across_m;
        (gap_m < margin_m * (1.0 - 1e-9)).then(|| (across - 1e-9).ceil().max(1.0) as u8)
    });
    let reaches = reaches.collect_vec();
    cells.outer_iter_mut().into_par_iter().enumerate().for_each(|(row, mut cells)| {
        let around = (row + 1).saturating_sub(reaches.len())..row + reaches.len();
        for other in around.filter(|&other| other < cols_to_obstacle.nrows()) {
            let reach = reaches[other.abs_diff(row)];
            Zip::from(&mut cells)
                .and(cols_to_obstacle.row(other))
                .for_each(|cell, &cols| *cell &= if cols <= reach { 0 } else { u8::MAX });
        }
    });
    Ok(())
}

fn too_wide(what: &str, size_m: f64, most: usize) -> Error {
    Error::invalid(format!(
        "a {what} of {} is more than the limit of {most} pixels of this ground",
        length(size_m)
    ))
}

/// A move needs a step within the limit between two drivable cells, and cuts no blocked corner.
/// A diagonal one also needs a gentle way by one of its corners, as a ledge is no lower for being
/// taken at a slant.
fn moves(cells: &Array2<u8>) -> Vec<u8> {
    let cols = cells.ncols();
    let padded = |row: usize| {
        let mut padded = vec![0; cols + 2];
        if row < cells.nrows() {
            padded[1..=cols]
                .copy_from_slice(cells.row(row).to_slice().expect("in standard layout"));
        }
        padded
    };
    let mut moves = vec![0; cells.len()];
    moves.par_chunks_mut(cols).enumerate().for_each(|(row, moves)| {
        let around = [row.wrapping_sub(1), row, row + 1].map(padded);
        let shifted =
            |[across, down]: [isize; 2]| &around[(1 + down) as usize][(1 + across) as usize..];
        for (heading, [across, down]) in HEADINGS.into_iter().enumerate() {
            let [here, there, beside, other_side] =
                [[0, 0], [across, down], [across, 0], [0, down]].map(shifted);
            let (owner, step) =
                (if heading < HALF_TURN { here } else { there }, 1 << (heading % HALF_TURN));
            for (moves, a, b, c, d, owner) in
                izip!(&mut *moves, here, there, beside, other_side, owner)
            {
                *moves |=
                    u8::from((a & b & c & d & DRIVABLE != 0) & (owner & step != 0)) << heading;
            }
        }
        for heading in [2, 3, 6, 7] {
            let [left, top] = HEADINGS[heading].map(|offset| offset.min(0));
            let [top_left, top_right, bottom_left] =
                [[left, top], [left + 1, top], [left, top + 1]].map(shifted);
            let is_falling = heading % HALF_TURN == 2;
            for (moves, a, b, c) in izip!(&mut *moves, top_left, top_right, bottom_left) {
                let [top, bottom, left, right] =
                    [a & EAST != 0, c & EAST != 0, a & SOUTH != 0, b & SOUTH != 0];
                let (upper, lower) = if is_falling { (right, left) } else { (left, right) };
                *moves &= !(u8::from(!((top & upper) | (bottom & lower))) << heading);
            }
        }
    });
    moves
}

fn paces(surface: &Surface, warp: &Warp, shape: (usize, usize)) -> Vec<u16> {
    let pace = |ground_type: Label| {
        let slowness = surface.fastest_m_s() / surface.speed_on(ground_type);
        (f64::from(FASTEST_PACE) * slowness).round() as u16
    };
    let mut paces = Array2::from_elem(shape, pace(0));
    for (span, ground_type) in surface.ground_types.spans(surface.area) {
        let pace = pace(ground_type);
        cover(&mut paces, warp, &span, |cell| *cell = pace);
    }
    paces.into_raw_vec_and_offset().0
}
