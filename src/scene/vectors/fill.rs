use itertools::Itertools;

use super::Polygon;
use crate::geo::PixelRect;
use crate::raster::Span;

/// How far a position may be off, in pixels, after it has been written in degrees and read back.
const ROUNDING: f64 = 1e-3;

/// The pixels of a grid whose centres lie in any of the polygons, in raster order.
pub(super) fn covered(polygons: &[Polygon], grid: PixelRect) -> Vec<Span> {
    merged(polygons.iter().flat_map(|polygon| inside(polygon, grid)))
}

/// The pixels that share any ground with the polygons, in no order and with repeats.
pub(super) fn touched(polygons: &[Polygon], grid: PixelRect) -> impl Iterator<Item = Span> {
    // An outline that runs along a pixel's edge takes nothing of the pixel outside it.
    let edges = polygons.iter().flatten().flat_map(move |ring| along(ring, -1e-6, grid));
    polygons.iter().flat_map(move |polygon| inside(polygon, grid)).chain(edges)
}

/// The pixels that a line meets, if only at an edge or a corner, in no order and with repeats.
pub(super) fn touched_by_line(line: &[[f64; 2]], grid: PixelRect) -> impl Iterator<Item = Span> {
    along(line, ROUNDING, grid)
}

/// The pixels that a line meets when each has grown by `reach` on all sides.
fn along(line: &[[f64; 2]], reach: f64, grid: PixelRect) -> impl Iterator<Item = Span> {
    let met = move |a: f64, b: f64, end: u32| {
        let [first, last] = [a.min(b) - reach, a.max(b) + reach].map(f64::floor);
        first as u32..((last + 1.0) as u32).min(end)
    };
    // The first corner is doubled, so that a single point is an edge too.
    let edges = line.first().into_iter().chain(line).tuple_windows();
    let spans = edges.flat_map(move |(a, b): (&[f64; 2], &[f64; 2])| {
        met(a[1], b[1], grid.height).map(move |row| {
            let x_at = |y: f64| a[0] + ((y - a[1]) / (b[1] - a[1])).clamp(0.0, 1.0) * (b[0] - a[0]);
            let ys = [f64::from(row) - reach, f64::from(row + 1) + reach];
            let [from, to] = if a[1] == b[1] { [a[0], b[0]] } else { ys.map(x_at) };
            Span { row, cols: met(from, to, grid.width) }
        })
    });
    spans.filter(|span| !span.cols.is_empty())
}

/// The same pixels as disjoint spans in raster order.
pub(super) fn merged(spans: impl Iterator<Item = Span>) -> Vec<Span> {
    spans
        .sorted_unstable_by_key(|span| (span.row, span.cols.start))
        .coalesce(|a, b| match a.row == b.row && b.cols.start <= a.cols.end {
            true => Ok(Span { row: a.row, cols: a.cols.start..a.cols.end.max(b.cols.end) }),
            false => Err((a, b)),
        })
        .collect()
}

/// The even-odd rule, worked edge by edge, as a mapped outline has far more corners than a row has
/// crossings.
fn inside(polygon: &Polygon, grid: PixelRect) -> impl Iterator<Item = Span> {
    let first_centre_from = |at: f64, end: u32| ((at - 0.5).ceil() as u32).min(end);
    let edges = polygon.iter().flat_map(|ring| ring.iter().circular_tuple_windows());
    let crossings = edges.flat_map(|(a, b): (&[f64; 2], &[f64; 2])| {
        // Neighbours that share an edge must round it alike, whichever way they run along it.
        let (top, bottom) = if a[1] <= b[1] { (a, b) } else { (b, a) };
        let slope = (bottom[0] - top[0]) / (bottom[1] - top[1]);
        let rows =
            first_centre_from(top[1], grid.height)..first_centre_from(bottom[1], grid.height);
        rows.map(move |row| {
            let x = top[0] + (f64::from(row) + 0.5 - top[1]) * slope;
            (row, first_centre_from(x, grid.width))
        })
    });
    let spans = crossings.sorted_unstable().tuples();
    spans
        .map(|((row, start), (_, end))| Span { row, cols: start..end })
        .filter(|span| !span.cols.is_empty())
}
