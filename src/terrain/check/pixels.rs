//! The pixels that a line meets.

use std::collections::BTreeSet;

use itertools::{Itertools, iproduct};

use crate::geo::lerp;
use crate::terrain::Position;
use crate::terrain::line::{distance_to_line, floor, parts_by_pixel};

/// A column and a row, which may lie outside their grid.
pub type Place = [isize; 2];

/// A line touches a pixel that it comes this near to, in pixels. It is more than exports round by.
const TOUCH: f64 = 5e-3;
/// A line that is in a pixel for less than this, in pixels, passes through its corner.
const CORNER: f64 = 0.02;

/// The pixels that the pieces of a line pass through, in order.
pub fn pixels_crossed(pieces: &[(Position, Position)]) -> Vec<Place> {
    let within = pieces.iter().flat_map(|&(a, b)| {
        let length = (a[0] - b[0]).hypot(a[1] - b[1]);
        let parts =
            parts_by_pixel(a, b).filter(move |(begin, end)| (end - begin) * length >= CORNER);
        parts.map(move |(begin, end)| lerp(a, b, begin.midpoint(end)))
    });
    let points = [pieces[0].0].into_iter().chain(within).chain([pieces[pieces.len() - 1].1]);
    points.map(|at| at.map(floor)).dedup().collect()
}

/// The pixels, of this size, that a line touches or comes nearer to than the margin.
pub fn pixels_near(a: Position, b: Position, size_m: [f64; 2], margin_m: f64) -> BTreeSet<Place> {
    let reach_m = margin_m.max(TOUCH * size_m[0].min(size_m[1]));
    let [across, down] = size_m.map(|size_m| (reach_m / size_m).ceil() as isize);
    let in_metres = |[x, y]: Position| [x * size_m[0], y * size_m[1]];
    let is_near = |&[col, row]: &Place| {
        let [left, top, right, bottom] = [col, row, col + 1, row + 1].map(|edge| edge as f64);
        let corners = [[left, top], [right, top], [left, bottom], [right, bottom]]
            .map(|corner| distance_to_line(in_metres(corner), in_metres(a), in_metres(b)));
        let ends = [a, b].map(|[x, y]| {
            let [dx, dy] = in_metres([x - x.clamp(left, right), y - y.clamp(top, bottom)]);
            dx.hypot(dy)
        });
        corners.into_iter().chain(ends).any(|distance_m| distance_m < reach_m)
    };
    let crossed = pixels_crossed(&[(a, b)]);
    // A pixel's surroundings are those of the one before, but for their rim.
    let around = crossed.iter().enumerate().flat_map(|(index, &[col, row])| {
        let is_new =
            move |&(dx, dy): &(isize, isize)| index == 0 || dx.abs() == across || dy.abs() == down;
        iproduct!(-across..=across, -down..=down)
            .filter(is_new)
            .map(move |(dx, dy)| [col + dx, row + dy])
    });
    around.filter(is_near).chain(crossed.iter().copied()).collect()
}

pub fn centre(place: Place) -> Position {
    place.map(|at| at as f64 + 0.5)
}
