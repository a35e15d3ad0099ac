//! Values that vary over the grid: making them, roughening them and smoothing them.

use std::f32::consts::SQRT_2;

use fastnoise_lite::{FastNoiseLite, FractalType};
use itertools::iproduct;
use ndarray::{Array2, ArrayView2, ArrayViewMut1, Zip, s};

use crate::geo::PixelRect;

/// A value for each row and column.
pub(super) type Field = Array2<f32>;

/// A row and a column.
pub(super) type Cell = (usize, usize);

/// Works out a value for every cell, on all cores.
pub(super) fn tabulate<T: Send>(shape: Cell, value: impl Fn(Cell) -> T + Sync) -> Array2<T> {
    Zip::from(ndarray::indices(shape)).par_map_collect(&value)
}

/// The cell as `[x, y]`.
pub(super) fn place((row, col): Cell) -> [f32; 2] {
    [col as f32, row as f32]
}

/// The part of a field that lies in `window`.
pub(super) fn within<T>(field: &Array2<T>, window: PixelRect) -> ArrayView2<'_, T> {
    let (top, left, (rows, cols)) = (window.row as usize, window.col as usize, window.shape_at(1));
    field.slice(s![top..top + rows, left..left + cols])
}

/// The cells of a grid within `radius` of a place, each with its distance as a share of that.
pub(super) fn disc(
    (rows, cols): Cell,
    centre: [f32; 2],
    radius: f32,
) -> impl Iterator<Item = (Cell, f32)> {
    let reach =
        |at: f32, size: usize| (at - radius) as usize..((at + radius + 1.0) as usize).min(size);
    let square = iproduct!(reach(centre[1], rows), reach(centre[0], cols));
    square
        .map(move |cell| (cell, distance(place(cell), centre) / radius))
        .filter(|(_, out)| *out < 1.0)
}

pub(super) fn distance(a: [f32; 2], b: [f32; 2]) -> f32 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// The eight cells around one, with their distances. Those beyond an edge are no valid index.
pub(super) fn neighbours((row, col): Cell) -> [(Cell, f32); 8] {
    let (above, below, left, right) = (row.wrapping_sub(1), row + 1, col.wrapping_sub(1), col + 1);
    [
        ((above, col), 1.0),
        ((below, col), 1.0),
        ((row, left), 1.0),
        ((row, right), 1.0),
        ((above, left), SQRT_2),
        ((above, right), SQRT_2),
        ((below, left), SQRT_2),
        ((below, right), SQRT_2),
    ]
}

/// Rises smoothly from 0 at `low` to 1 at `high`.
pub(super) fn ramp(value: f32, low: f32, high: f32) -> f32 {
    let share = ((value - low) / (high - low)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

pub(super) fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

/// Fractal noise between -1 and 1.
pub(super) struct Noise(FastNoiseLite);

impl Noise {
    /// Has detail from `wavelength` down to a few pixels. Each `purpose` gets a pattern of its own.
    pub fn new(seed: u16, purpose: &str, wavelength: f32) -> Self {
        let hash = |hash: i32, byte| hash.wrapping_mul(131).wrapping_add(i32::from(byte));
        let mut noise = FastNoiseLite::with_seed(purpose.bytes().fold(seed.into(), hash) >> 1);
        noise.set_frequency(Some(wavelength.recip()));
        noise.set_fractal_type(Some(FractalType::FBm));
        noise.set_fractal_octaves(Some((wavelength.log2() as i32 - 1).max(1)));
        Self(noise)
    }

    pub fn at(&self, [x, y]: [f32; 2]) -> f32 {
        self.0.get_noise_2d(x, y)
    }

    /// Moves a place by up to `reach` on each axis, which turns plain shapes into natural ones.
    pub fn warp(&self, [x, y]: [f32; 2], reach: f32) -> [f32; 2] {
        const FAR_AWAY: f32 = 4096.0;
        [x + reach * self.at([x, y]), y + reach * self.at([x + FAR_AWAY, y])]
    }
}

/// Three box filters on each axis, which come close to a Gaussian whose deviation is `radius`.
pub(super) fn blurred(mut field: Field, radius: usize) -> Field {
    for _ in 0..3 {
        Zip::from(field.rows_mut()).par_for_each(|row| box_filter(row, radius));
        Zip::from(field.columns_mut()).par_for_each(|column| box_filter(column, radius));
    }
    field
}

fn box_filter(mut line: ArrayViewMut1<'_, f32>, radius: usize) {
    let mut sums = vec![0.0; line.len() + 1];
    for (index, &value) in line.iter().enumerate() {
        sums[index + 1] = sums[index] + f64::from(value);
    }
    for (index, value) in line.iter_mut().enumerate() {
        let (start, end) = (index.saturating_sub(radius), (index + radius + 1).min(sums.len() - 1));
        *value = (sums[end] - sums[start]) as f32 / (end - start) as f32;
    }
}
