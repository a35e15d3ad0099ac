use itertools::Itertools;

use super::Polygon;
use crate::geo::PixelRect;
use crate::raster::Span;

/// The pixels of a grid whose centres lie in any of the polygons, in raster order.
pub(super) fn covered(polygons: &[Polygon], grid: PixelRect) -> Vec<Span> {
    let spans = polygons.iter().flat_map(|polygon| inside(polygon, grid));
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
