use itertools::Itertools;

use super::Span;
use crate::geo::PixelRect;

/// What a painting tool covers. A pixel is covered if its centre is.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// A round brush moved along a line, so that a fast stroke has no gaps.
    Stroke {
        /// Where the move began.
        from: [f64; 2],
        /// Where it ended.
        to: [f64; 2],
        /// The brush's radius in pixels.
        radius: f64,
    },
    /// The inside of an outline, by the even-odd rule.
    Polygon(Vec<[f64; 2]>),
    /// Disjoint spans in raster order.
    Spans(Vec<Span>),
}

impl Shape {
    /// The covered pixels of `window`, in raster order.
    pub fn spans(&self, window: PixelRect) -> Vec<Span> {
        let covered = match self {
            &Self::Stroke { from, to, radius } => {
                let ys = [from[1].min(to[1]) - radius, from[1].max(to[1]) + radius];
                scan(window, ys, |y| stroke_crossings(from, to, radius, y))
            }
            Self::Polygon(corners) => {
                let ys = corners.iter().map(|corner| corner[1]).minmax().into_option();
                scan(window, ys.unwrap_or_default().into(), |y| polygon_crossings(corners, y))
            }
            Self::Spans(spans) => spans.clone(),
        };
        let cut = |Span { row, cols }| Span {
            row,
            cols: cols.start.max(window.col)..cols.end.min(window.cols().end),
        };
        let inside = |span: &Span| window.rows().contains(&span.row) && !span.cols.is_empty();
        covered.into_iter().map(cut).filter(inside).collect()
    }
}

/// Fills between the first and second crossing of each row's centre line, the third and fourth, ...
fn scan(
    window: PixelRect,
    [top, bottom]: [f64; 2],
    crossings: impl Fn(f64) -> Vec<f64>,
) -> Vec<Span> {
    let first_centre_from = |at: f64| (at - 0.5).ceil() as u32;
    let rows = first_centre_from(top)..first_centre_from(bottom).min(window.rows().end);
    rows.flat_map(|row| {
        let edges = crossings(f64::from(row) + 0.5).into_iter().map(first_centre_from);
        edges.tuples().map(move |(start, end)| Span { row, cols: start..end })
    })
    .collect()
}

fn polygon_crossings(corners: &[[f64; 2]], y: f64) -> Vec<f64> {
    let edges = corners.iter().circular_tuple_windows::<(_, _)>();
    edges
        .filter(|(a, b)| (a[1] <= y) != (b[1] <= y))
        .map(|(a, b)| a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0]))
        .sorted_by(f64::total_cmp)
        .collect()
}

/// A stroke is convex: two discs and the rectangle between them.
fn stroke_crossings(from: [f64; 2], to: [f64; 2], radius: f64, y: f64) -> Vec<f64> {
    let (sin, cos) = (to[1] - from[1]).atan2(to[0] - from[0]).sin_cos();
    let beside = |[x, y]: [f64; 2], by: f64| [x - by * sin, y + by * cos];
    let body =
        [beside(from, radius), beside(to, radius), beside(to, -radius), beside(from, -radius)];
    let mut xs = polygon_crossings(&body, y);
    for [centre_x, centre_y] in [from, to] {
        let half_chord_squared = radius.powi(2) - (y - centre_y).powi(2);
        if half_chord_squared >= 0.0 {
            xs.extend([-1.0, 1.0].map(|side| centre_x + side * half_chord_squared.sqrt()));
        }
    }
    xs.into_iter().minmax().into_option().map_or_else(Vec::new, |(left, right)| vec![left, right])
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::*;
    use crate::geo::Pixel;

    #[test]
    fn a_stroke_covers_the_centres_within_its_radius() {
        let mut rng = Pcg64Mcg::seed_from_u64(2);
        let window = PixelRect { col: 3, row: 2, width: 30, height: 25 };
        for _ in 0..200 {
            let mut point = || [rng.random_range(-10.0..45.0), rng.random_range(-10.0..45.0)];
            let (from, to, radius): ([f64; 2], _, _) =
                (point(), point(), rng.random_range(0.5..9.0));
            let spans = Shape::Stroke { from, to, radius }.spans(window);
            for (row, col) in (0..40).cartesian_product(0..40) {
                let [x, y] = Pixel::new(col, row).centre();
                let (dx, dy) = (to[0] - from[0], to[1] - from[1]);
                let t = (((x - from[0]) * dx + (y - from[1]) * dy) / (dx * dx + dy * dy))
                    .clamp(0.0, 1.0);
                let near = (x - from[0] - t * dx).hypot(y - from[1] - t * dy) < radius;
                let covered = spans.iter().any(|span| span.row == row && span.cols.contains(&col));
                assert_eq!(covered, near && window.contains(Pixel::new(col, row)));
            }
        }
    }

    #[test]
    fn a_concave_polygon_leaves_its_notch() {
        let u = [[0, 0], [1, 0], [1, 1], [3, 1], [3, 0], [4, 0], [4, 2], [0, 2]];
        let spans =
            Shape::Polygon(u.map(|p| p.map(f64::from)).to_vec()).spans(PixelRect::of_size(9, 9));
        let expected = [(0, 0..1), (0, 3..4), (1, 0..4)].map(|(row, cols)| Span { row, cols });
        assert_eq!(spans, expected);
    }
}
