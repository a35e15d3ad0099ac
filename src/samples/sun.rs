//! Direct light on a field of heights.

use itertools::iproduct;

use super::field::{Cell, Field, mix};

/// A unit vector to the right, downwards and up: a summer afternoon's sun, a little north of west.
const TO_SUN: [f32; 3] = [-0.74, -0.27, 0.616];

/// The sunlight on a slope, as a share of that on level ground.
pub(super) fn sunlight(heights_m: &Field, pixel_size_m: f32, (row, col): Cell) -> f32 {
    let (rows, cols) = heights_m.dim();
    let (left, right) = (col.saturating_sub(1), (col + 1).min(cols - 1));
    let (top, bottom) = (row.saturating_sub(1), (row + 1).min(rows - 1));
    let slope = |from: Cell, to: Cell, pixels: usize| {
        (heights_m[to] - heights_m[from]) / (pixels as f32 * pixel_size_m)
    };
    let dx = slope((row, left), (row, right), right - left);
    let dy = slope((top, col), (bottom, col), bottom - top);
    let [sun_x, sun_y, sun_z] = TO_SUN;
    let facing = (sun_z - dx * sun_x - dy * sun_y) / (1.0 + dx * dx + dy * dy).sqrt();
    facing.max(0.0) / sun_z
}

/// How far each cell lies under the top of a shadow; 0 in the sun.
pub(super) fn shadow_depths_m(heights_m: &Field, pixel_size_m: f32) -> Field {
    let [sun_x, sun_y, sun_z] = TO_SUN;
    let (rows, cols) = heights_m.dim();
    let mut tops_m = heights_m.clone();
    // A ray enters each cell from the column to its left, between this row and the one above.
    for (row, col) in iproduct!(1..rows, 1..cols) {
        let before_m = mix(tops_m[(row, col - 1)], tops_m[(row - 1, col - 1)], sun_y / sun_x);
        tops_m[(row, col)] = tops_m[(row, col)].max(before_m + pixel_size_m * sun_z / sun_x);
    }
    tops_m - heights_m
}
