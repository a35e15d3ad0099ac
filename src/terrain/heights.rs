use std::fmt;

use itertools::Itertools;
use ndarray::{Array2, ArrayView2, s};
use rayon::prelude::*;

use super::line::{crossings, floor};
use super::{HALF_TURN, Position, Warp};
use crate::geo::{Pixel, PixelRect, Ruler, lerp};
use crate::work::Progress;
use crate::{Error, Result};

/// The pixels of a terrain model that lie under an area of the scene, as its file has them.
#[derive(Clone)]
pub struct HeightGrid {
    /// Where they lie in the model.
    window: PixelRect,
    /// From the scene to the window.
    warp: Warp,
    heights_m: Array2<f32>,
}

/// The size and shape of pixels on the ground.
#[derive(Clone, Copy, Debug)]
pub(super) struct PixelShape {
    /// From a centre to its neighbours' on the first four headings.
    pub step_m: [f64; HALF_TURN],
}

/// So many pixels of a row are taken to have one shape.
pub(super) const SAME_SHAPE_COLS: usize = 256;
/// The pixels that are read at a time.
const STRIP_PIXELS: usize = 1 << 20;

impl HeightGrid {
    /// The most pixels of a terrain model that a study area may cover.
    pub const MAX_PIXELS: u64 = 400_000_000;

    /// The warp from an area of the scene to a model, and the model's pixels within `reach_m` of it.
    pub fn window_under(
        area: PixelRect,
        reach_m: f64,
        ruler: &Ruler,
        model_bounds: PixelRect,
        model_position: impl Fn(Position) -> Position,
    ) -> Result<(Warp, PixelRect)> {
        let warp = Warp::following(area, model_position).ok_or_else(|| {
            Error::invalid(
                "the terrain model's projection has a seam or a pole in the study area: reproject it to the scene's",
            )
        })?;
        let [across_m, down_m, ..] = warp.step_lengths_m(ruler, warp.forward(area.middle()));
        let span = |axis: usize, size_m: f64| {
            let (least, most) = (warp.nodes().iter().map(|node| node[axis]).minmax())
                .into_option()
                .expect("a mesh has nodes");
            let padding = reach_m / size_m + 3.0;
            (least - padding) as u32..(most + padding) as u32
        };
        let window = PixelRect::spanning(span(0, across_m), span(1, down_m))
            .intersection(model_bounds)
            .ok_or_else(|| Error::invalid("the terrain model lies beside the study area"))?;
        if window.area() > Self::MAX_PIXELS {
            return Err(Error::invalid(format!(
                "the study area covers {} × {} pixels of the terrain model, more than the limit of \
                 {} million: choose a smaller study area",
                window.width,
                window.height,
                Self::MAX_PIXELS / 1_000_000
            )));
        }
        Ok((warp, window))
    }

    /// Reads a window of a model, strip by strip. `read` gives metres, with NaN for no height.
    pub fn read(
        warp: &Warp,
        window: PixelRect,
        read: impl Fn(PixelRect) -> Result<Array2<f32>> + Sync,
        progress: &Progress,
    ) -> Result<Self> {
        let mut heights_m = Array2::zeros(window.shape_at(1));
        let rows = STRIP_PIXELS.div_ceil(window.width as usize).next_multiple_of(256);
        let strips = heights_m.axis_chunks_iter_mut(ndarray::Axis(0), rows);
        progress.begin(strips.len());
        strips.into_par_iter().enumerate().try_for_each(|(index, mut strip)| {
            let (row, height) = (window.row + (index * rows) as u32, strip.nrows() as u32);
            strip.assign(&read(PixelRect { row, height, ..window })?);
            progress.advance(1)
        })?;
        let warp = warp.then(|[x, y]| [x - f64::from(window.col), y - f64::from(window.row)]);
        Ok(Self::new(Pixel::new(window.col, window.row), warp, heights_m))
    }

    /// Heights that begin at a pixel of their model. `warp` leads from the scene to the array.
    pub fn new(first: Pixel, warp: Warp, heights_m: Array2<f32>) -> Self {
        let (height, width) = (heights_m.nrows() as u32, heights_m.ncols() as u32);
        let heights_m = match heights_m.is_standard_layout() {
            true => heights_m,
            false => heights_m.as_standard_layout().into_owned(),
        };
        let window = PixelRect { col: first.col, row: first.row, width, height };
        Self { window, warp, heights_m }
    }

    /// Where its pixels lie in the model.
    pub fn window(&self) -> PixelRect {
        self.window
    }

    /// From the scene to its own pixels.
    pub fn warp(&self) -> &Warp {
        &self.warp
    }

    /// In metres, with NaN where the model has none.
    pub fn heights_m(&self) -> ArrayView2<'_, f32> {
        self.heights_m.view()
    }

    /// The longer side of a pixel in the middle.
    pub fn pixel_size_m(&self, ruler: &Ruler) -> f64 {
        let [across_m, down_m, ..] = self.middle_shape(ruler).step_m;
        across_m.max(down_m)
    }

    /// The tilt in degrees of a vehicle on each pixel; NaN where a height under it is missing.
    pub fn tilts_deg(&self, ruler: &Ruler, footprint_m: f64) -> Array2<f32> {
        let (mut tilts, radii) =
            (Array2::zeros(self.heights_m.dim()), self.radii(ruler, footprint_m));
        tilts.outer_iter_mut().into_par_iter().enumerate().for_each(|(row, mut tilts)| {
            let gradients = self.squared_gradients(row, radii, &self.shapes(ruler, row));
            for (tilt, gradient) in tilts.iter_mut().zip(gradients) {
                *tilt = (gradient as f32).sqrt().atan().to_degrees();
            }
        });
        tilts
    }

    /// The row and column of the pixel under a position of the scene.
    pub fn index_under(&self, at: Position) -> Option<[usize; 2]> {
        self.index_at(self.warp.forward(at))
    }

    /// The height at a position of its own, between the centres of its pixels.
    pub(super) fn height_at(&self, [x, y]: Position) -> f64 {
        let (rows, cols) = self.heights_m.dim();
        let between = |at: f64, count: usize| {
            let at = (at - 0.5).clamp(0.0, (count - 1) as f64);
            let first = at as usize;
            (first, (first + 1).min(count - 1), at - first as f64)
        };
        let ((left, right, across), (top, bottom, down)) = (between(x, cols), between(y, rows));
        let along = |row| {
            let [a, b] = [left, right].map(|col| [f64::from(self.heights_m[[row, col]])]);
            lerp(a, b, across)
        };
        lerp(along(top), along(bottom), down)[0]
    }

    /// The sums of the rises and of the falls along a straight line of the scene.
    pub(super) fn climb_and_descent_m(&self, from: Position, to: Position) -> [f64; 2] {
        let (mut climb_m, mut descent_m) = (0.0, 0.0);
        for (a, b) in self.warp.pieces(from, to) {
            // Samples stay on the pixels' centre lines, so that joining two lines adds none.
            let axis = usize::from((a[1] - b[1]).abs() > (a[0] - b[0]).abs());
            let mut last_m = self.height_at(a);
            for share in crossings(a[axis] - 0.5, b[axis] - 0.5).chain([1.0]) {
                let height_m = self.height_at(lerp(a, b, share));
                climb_m += (height_m - last_m).max(0.0);
                descent_m += (last_m - height_m).max(0.0);
                last_m = height_m;
            }
        }
        [climb_m, descent_m]
    }

    /// The row and column of the pixel at a position of its own.
    pub(super) fn index_at(&self, [x, y]: Position) -> Option<[usize; 2]> {
        let index = [usize::try_from(floor(y)).ok()?, usize::try_from(floor(x)).ok()?];
        self.heights_m.get(index).map(|_| index)
    }

    /// The columns and rows that a footprint reaches to either side of its middle; at least one.
    pub(super) fn radii(&self, ruler: &Ruler, footprint_m: f64) -> [usize; 2] {
        let [across_m, down_m, ..] = self.middle_shape(ruler).step_m;
        // A projection's scale must not decide whether a footprint of whole pixels reaches the last.
        [across_m, down_m].map(|size_m| ((1.02 * footprint_m / 2.0 / size_m) as usize).max(1))
    }

    /// The heights under a footprint on a pixel. At an edge they are those just inside it.
    pub(super) fn under(
        &self,
        [row, col]: [usize; 2],
        [across, down]: [usize; 2],
    ) -> Option<ArrayView2<'_, f32>> {
        let top = footprint_start(row, down, self.heights_m.nrows())?;
        let left = footprint_start(col, across, self.heights_m.ncols())?;
        Some(self.heights_m.slice(s![top..=top + 2 * down, left..=left + 2 * across]))
    }

    pub(super) fn shape(&self, ruler: &Ruler, [row, col]: [usize; 2]) -> PixelShape {
        let first = col - col % SAME_SHAPE_COLS;
        let middle = first.midpoint(self.heights_m.ncols().min(first + SAME_SHAPE_COLS));
        PixelShape { step_m: self.warp.step_lengths_m(ruler, [middle as f64, row as f64 + 0.5]) }
    }

    /// One for each [`SAME_SHAPE_COLS`] of a row.
    pub(super) fn shapes(&self, ruler: &Ruler, row: usize) -> Vec<PixelShape> {
        let firsts = (0..self.heights_m.ncols()).step_by(SAME_SHAPE_COLS);
        firsts.map(|col| self.shape(ruler, [row, col])).collect()
    }

    /// The squared tangent of the tilt on each pixel of a row. The plane's two slopes are sums over
    /// sums of columns, so a wide footprint costs its side and not its area.
    pub(super) fn squared_gradients(
        &self,
        row: usize,
        [across, down]: [usize; 2],
        shapes: &[PixelShape],
    ) -> Vec<f64> {
        let (rows, cols) = self.heights_m.dim();
        let (Some(top), Some(inner)) =
            (footprint_start(row, down, rows), cols.checked_sub(2 * across).filter(|&n| n > 0))
        else {
            return vec![f64::NAN; cols];
        };
        let (mut sums, mut moments) = (vec![0.0; cols], vec![0.0; cols]);
        for offset in 0..=2 * down {
            let (heights, arm) = (self.row(top + offset), offset as f64 - down as f64);
            for ((sum, moment), &height) in sums.iter_mut().zip(&mut moments).zip(heights) {
                *sum += f64::from(height);
                *moment += arm * f64::from(height);
            }
        }
        let (mut rises_x, mut rises_y) = (vec![0.0; cols], vec![0.0; cols]);
        let inertia = |radius: usize| (radius * (radius + 1) * (2 * radius + 1)) as f64 / 3.0;
        let weight_x = 1.0 / (inertia(across) * (2 * down + 1) as f64);
        let weight_y = 1.0 / (inertia(down) * (2 * across + 1) as f64);
        for offset in 0..=2 * across {
            let arm = weight_x * (offset as f64 - across as f64);
            let rises = rises_x[across..][..inner].iter_mut().zip(&mut rises_y[across..]);
            for ((x, y), (sum, moment)) in rises.zip(sums[offset..].iter().zip(&moments[offset..]))
            {
                *x += arm * sum;
                *y += weight_y * moment;
            }
        }
        for rises in [&mut rises_x, &mut rises_y] {
            let (first, last) = (rises[across], rises[across + inner - 1]);
            rises[..across].fill(first);
            rises[across + inner..].fill(last);
        }
        let chunks = rises_x.chunks_mut(SAME_SHAPE_COLS).zip(rises_y.chunks(SAME_SHAPE_COLS));
        for ((xs, ys), shape) in chunks.zip(shapes) {
            let squared = shape.squared_gradient();
            xs.iter_mut().zip(ys).for_each(|(x, &y)| *x = squared(*x, y));
        }
        rises_x
    }

    pub(super) fn row(&self, row: usize) -> &[f32] {
        self.heights_m.row(row).to_slice().expect("in standard layout")
    }

    fn middle_shape(&self, ruler: &Ruler) -> PixelShape {
        let middle = self.warp.forward(self.warp.area().middle());
        PixelShape { step_m: self.warp.step_lengths_m(ruler, middle) }
    }
}

impl PixelShape {
    /// The squared steepest slope of a plane, from its rise over a pixel across and a pixel down.
    pub fn squared_gradient(self) -> impl Fn(f64, f64) -> f64 {
        let [across_m, down_m, diagonal_m, other_diagonal_m] = self.step_m;
        // Some projections shear their pixels.
        let shear = (diagonal_m.powi(2) - other_diagonal_m.powi(2)) / 4.0;
        let area_squared = (across_m * down_m).powi(2) - shear.powi(2);
        let [xx, xy, yy] =
            [down_m.powi(2), -2.0 * shear, across_m.powi(2)].map(|term| term / area_squared);
        move |x, y| xx * x * x + xy * x * y + yy * y * y
    }
}

fn footprint_start(middle: usize, radius: usize, count: usize) -> Option<usize> {
    Some(middle.saturating_sub(radius).min(count.checked_sub(2 * radius + 1)?))
}

/// Missing heights equal each other.
impl PartialEq for HeightGrid {
    fn eq(&self, other: &Self) -> bool {
        let same = |(a, b): (&f32, &f32)| a.to_bits() == b.to_bits();
        (self.window, &self.warp) == (other.window, &other.warp)
            && self.heights_m.iter().zip(&other.heights_m).all(same)
    }
}

impl fmt::Debug for HeightGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("HeightGrid").field(&self.window).finish()
    }
}
