use std::collections::HashMap;

use itertools::Itertools;

use super::Polygon;
use crate::geo::{Pixel, PixelRect};
use crate::raster::Span;

/// The outlines of spans, none of which continues another, along their pixels' edges.
///
/// No ring touches itself, as simple features require. Outer rings run anticlockwise on screen,
/// and the polygon with the smallest comes first.
pub fn polygons(spans: &[Span]) -> Vec<Polygon> {
    let loops = boundaries(spans).into_iter().flat_map(simple_loops).map(Loop::new);
    let (mut shells, holes): (Vec<_>, Vec<_>) = loops.partition(|ring| ring.area > 0);
    shells.sort_by_key(|shell| shell.area);
    let mut polygons = shells.iter().map(|shell| vec![shell.ring()]).collect_vec();
    for hole in holes {
        let inside = hole.first_pixel();
        let fits = |shell: &Loop| shell.area > -hole.area && shell.bounds.contains(inside);
        let candidates = shells.iter().positions(fits).collect_vec();
        // The largest is the dearest to test, and needs no test.
        let (largest, smaller) = candidates.split_last().expect("a hole lies in a shell");
        let owner = smaller.iter().find(|&&shell| shells[shell].encloses(inside));
        polygons[*owner.unwrap_or(largest)].push(hole.ring());
    }
    polygons
}

/// A corner, named by the pixel to its lower right.
type Corner = Pixel;

/// Walks down the left ends of spans and up their right ends.
fn boundaries(spans: &[Span]) -> Vec<Vec<Corner>> {
    let sides = spans.iter().flat_map(|&Span { row, ref cols }| {
        let [left, right] =
            [cols.start, cols.end].map(|col| [row, row + 1].map(|row| Corner::new(col, row)));
        [Side { from: left[0], to: left[1] }, Side { from: right[1], to: right[0] }]
    });
    let sides = sides.collect_vec();

    // Along a line between rows, a boundary joins the first end of a side to the second, the third
    // to the fourth, and so on. With right ends first, pixels that meet at a corner stay apart.
    let ends = sides.iter().enumerate().flat_map(|(index, &Side { from, to })| {
        let is_left = from.row < to.row;
        [(from, is_left, false, index), (to, is_left, true, index)]
    });
    let mut next = vec![None; sides.len()];
    for ((_, _, a_arrives, a), (.., b)) in ends.sorted_unstable().tuples() {
        let (arriving, leaving) = if a_arrives { (a, b) } else { (b, a) };
        next[arriving] = Some(leaving);
    }

    let walk = |mut side: usize| {
        let mut corners = Vec::new();
        while let Some(following) = next[side].take() {
            if sides[side].to != sides[following].from {
                corners.extend([sides[side].to, sides[following].from]);
            }
            side = following;
        }
        corners
    };
    (0..sides.len()).map(walk).filter(|corners| !corners.is_empty()).collect()
}

struct Side {
    from: Corner,
    to: Corner,
}

/// Cuts a boundary wherever it comes back to a corner.
fn simple_loops(boundary: Vec<Corner>) -> Vec<Vec<Corner>> {
    let (mut loops, mut path, mut places) = (Vec::new(), Vec::new(), HashMap::new());
    for corner in boundary {
        if let Some(&place) = places.get(&corner) {
            let closed = path.split_off(place);
            for corner in &closed {
                places.remove(corner);
            }
            loops.push(closed);
        }
        places.insert(corner, path.len());
        path.push(corner);
    }
    loops.push(path);
    loops
}

struct Loop {
    corners: Vec<Corner>,
    /// Negative for a hole.
    area: i64,
    bounds: PixelRect,
}

impl Loop {
    fn new(corners: Vec<Corner>) -> Self {
        let swept =
            |(a, b): (&Corner, &Corner)| i64::from(a.col) * (i64::from(a.row) - i64::from(b.row));
        let extent = |of: fn(&Corner) -> u32| {
            let (low, high) = corners.iter().map(of).minmax().into_option().unwrap_or_default();
            low..high
        };
        Self {
            area: corners.iter().circular_tuple_windows().map(swept).sum(),
            bounds: PixelRect::spanning(extent(|corner| corner.col), extent(|corner| corner.row)),
            corners,
        }
    }

    fn first_pixel(&self) -> Pixel {
        self.corners.iter().copied().min().unwrap_or_default()
    }

    fn encloses(&self, pixel: Pixel) -> bool {
        let passes_on_the_left = |(a, b): &(&Corner, &Corner)| {
            a.col <= pixel.col && (a.row <= pixel.row) != (b.row <= pixel.row)
        };
        self.corners.iter().circular_tuple_windows().filter(passes_on_the_left).count() % 2 == 1
    }

    fn ring(&self) -> super::Ring {
        let closed = self.corners.iter().chain(self.corners.first());
        closed.map(|corner| [corner.col.into(), corner.row.into()]).collect()
    }
}
