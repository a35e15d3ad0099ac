//! Straight lines on a grid of pixels.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::Position;

/// Row by row from the top, the columns of the pixels that lie within `reach` of a line, across and
/// down. They may lie outside the grid.
pub fn strips(
    a: Position,
    b: Position,
    [reach_x, reach_y]: [f64; 2],
) -> impl Iterator<Item = (isize, RangeInclusive<isize>)> {
    let ([x0, y0], [x1, y1]) = if a[1] <= b[1] { (a, b) } else { (b, a) };
    let (is_level, slope) = (y1 - y0 < 1e-9, (x1 - x0) / (y1 - y0));
    (floor(y0 - reach_y)..=floor(y1 + reach_y)).map(move |row| {
        let x_at = |y: f64| x0 + slope * (y.clamp(y0, y1) - y0);
        let (top, bottom) = (row as f64 - reach_y, row as f64 + 1.0 + reach_y);
        let (p, q) = if is_level { (x0, x1) } else { (x_at(top), x_at(bottom)) };
        let (left, right) = if p < q { (p, q) } else { (q, p) };
        (row, floor(left - reach_x)..=floor(right + reach_x))
    })
}

/// The parts of a line that lie in one pixel each, as shares of the way from `a` to `b`.
pub fn parts_by_pixel(a: Position, b: Position) -> impl Iterator<Item = (f64, f64)> {
    let shares = [0.0].into_iter().chain(crossings(a[0], b[0]).merge(crossings(a[1], b[1])));
    shares.chain([1.0]).tuple_windows()
}

/// The shares of the way at which one coordinate passes a whole number, in rising order.
pub fn crossings(from: f64, to: f64) -> impl Iterator<Item = f64> {
    let (from, to) = if from <= to { (from, to) } else { (-from, -to) };
    (floor(from) + 1..-floor(-to)).map(move |whole| (whole as f64 - from) / (to - from))
}

/// The line without the points at which it does not turn.
pub fn without_collinear_points(line: impl IntoIterator<Item = Position>) -> Vec<Position> {
    let mut kept: Vec<Position> = Vec::new();
    for point in line.into_iter().dedup() {
        if let [.., before, last] = kept[..]
            && distance_to_line(last, before, point) < 1e-7
        {
            kept.pop();
        }
        kept.push(point);
    }
    kept
}

/// The distance from a point to the nearest point of the line from `a` to `b`.
pub fn distance_to_line(point: Position, a: Position, b: Position) -> f64 {
    let ([x, y], [dx, dy]) = ([point[0] - a[0], point[1] - a[1]], [b[0] - a[0], b[1] - a[1]]);
    let share = ((x * dx + y * dy) / (dx * dx + dy * dy).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    (x - share * dx).hypot(y - share * dy)
}

/// `f64::floor` is a library call on the processors that the build must run on.
#[inline]
pub fn floor(value: f64) -> isize {
    let whole = value as isize;
    whole.saturating_sub(isize::from(value < whole as f64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_touches_the_pixels_whose_corners_it_passes() {
        let cols = |a, b| strips(a, b, [0.01; 2]).map(|(_, cols)| cols).collect_vec();
        assert_eq!(cols([0.5, 0.5], [2.5, 2.5]), [0..=1, 0..=2, 1..=2]);
        assert_eq!(cols([4.5, 0.5], [0.5, 1.5]), [2..=4, 0..=2]);
        assert_eq!(cols([3.0, 5.5], [3.0, 6.5]), [2..=3, 2..=3]);
    }

    #[test]
    fn a_point_where_a_line_turns_back_is_kept() {
        let line = [[0.0, 0.0], [1.0, 1.0], [3.0, 3.0], [3.0, 3.0], [2.0, 2.0]];
        assert_eq!(without_collinear_points(line), [[0.0, 0.0], [3.0, 3.0], [2.0, 2.0]]);
    }
}
