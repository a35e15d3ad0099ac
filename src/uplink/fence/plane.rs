//! Points and segments in a plane.

use itertools::Itertools;

pub type Point = [f64; 2];
pub type Segment = [Point; 2];

pub fn between(from: Point, to: Point, share: f64) -> Point {
    [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]))
}

pub fn distance(a: Point, b: Point) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// The cross product of two directions, which is positive if the second turns clockwise on screen.
pub fn cross([a, b]: Segment, [c, d]: Segment) -> f64 {
    (b[0] - a[0]) * (d[1] - c[1]) - (b[1] - a[1]) * (d[0] - c[0])
}

/// Twice the signed area of a triangle.
pub fn turn(a: Point, b: Point, c: Point) -> f64 {
    cross([a, b], [b, c])
}

/// By the even-odd rule.
pub fn encloses(ring: &[Point], at: Point) -> bool {
    let passes_on_the_left = |&(&a, &b): &(&Point, &Point)| {
        (a[1] <= at[1]) != (b[1] <= at[1])
            && between(a, b, (at[1] - a[1]) / (b[1] - a[1]))[0] < at[0]
    };
    ring.iter().circular_tuple_windows().filter(passes_on_the_left).count() % 2 == 1
}

/// Whether two segments come within `gap` of each other.
pub fn are_within(gap: f64, first: Segment, second: Segment) -> bool {
    let is_beyond = |[a, b]: Segment, [c, d]: Segment| {
        (0..2).any(|axis| a[axis].min(b[axis]) > c[axis].max(d[axis]) + gap)
    };
    if is_beyond(first, second) || is_beyond(second, first) {
        return false;
    }
    let parts = |[a, b]: Segment, [c, d]: Segment| turn(a, b, c) * turn(a, b, d) < 0.0;
    let is_near = |line: Segment, ends: Segment| ends.iter().any(|&end| reach(line, end) <= gap);
    (parts(first, second) && parts(second, first))
        || is_near(first, second)
        || is_near(second, first)
}

/// The distance from a segment to a point.
fn reach([a, b]: Segment, at: Point) -> f64 {
    let along = (at[0] - a[0]) * (b[0] - a[0]) + (at[1] - a[1]) * (b[1] - a[1]);
    let share = if a == b { 0.0 } else { along / distance(a, b).powi(2) };
    distance(between(a, b, share.clamp(0.0, 1.0)), at)
}
