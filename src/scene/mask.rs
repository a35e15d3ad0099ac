//! Rasters that mark ground, laid on a scene so that no mark is lost.

use std::path::Path;

use itertools::Itertools;

use super::vectors::Feature;
use super::{Image, strips};
use crate::Result;
use crate::geo::{Grid, Pixel, PixelRect, Registration};
use crate::raster::{Labels, Span};
use crate::work::Progress;

/// 1 for each pixel of `grid` that is touched by a pixel of the raster that is neither 0 nor fill.
pub fn read_mask(path: &Path, grid: &Grid, progress: &Progress) -> Result<Labels> {
    let image = Image::open_even_if_blank(path)?;
    let mask_from_scene = image.register_single_band("a mask", grid)?;
    let scene_from_mask = Registration::new(image.grid(), grid).map_err(|why| image.error(why))?;
    let window = window_over(grid, &mask_from_scene, image.grid().bounds());

    let mut labels = Labels::new(grid.width, grid.height);
    progress.begin(window.height as usize);
    for strip in strips(window, 1) {
        let values = image.read(strip, 1, &[0])?;
        let rows = values.outer_iter().zip(strip.rows());
        let mut marked = Vec::new();
        for (values, row) in rows {
            let mut col = strip.col;
            let marks = values.iter().map(|value| value.abs() > 0.0);
            for (count, is_marked) in marks.dedup_with_count() {
                let cols = col..col + count as u32;
                col = cols.end;
                marked.extend(is_marked.then_some(Span { row, cols }));
            }
        }
        if !scene_from_mask.is_identity() {
            let polygons = marked.iter().map(|span| vec![outline(span, &scene_from_mask)]);
            marked = Feature { polygons: polygons.collect(), ..Feature::default() }
                .touched(grid.bounds());
        }
        labels.paint(marked.into_iter().map(|span| (span, 1)), |new, _| new);
        progress.advance(strip.height as usize)?;
    }
    Ok(labels)
}

/// The part of a mask that lies over the scene, with a margin for what the mesh misses.
fn window_over(scene: &Grid, mask_from_scene: &Registration, mask: PixelRect) -> PixelRect {
    let along = |side: u32| (-1..=33).map(move |node| f64::from(side) * f64::from(node) / 32.0);
    let mesh = itertools::iproduct!(along(scene.width), along(scene.height));
    let pixels = mesh.map(|at| mask.nearest(mask_from_scene.position(at.into()))).collect_vec();
    let [cols, rows] = [|pixel: &Pixel| pixel.col, |pixel: &Pixel| pixel.row].map(|index| {
        let (first, last) = pixels.iter().map(index).minmax().into_option().unwrap_or_default();
        first..last + 1
    });
    PixelRect::spanning(cols, rows)
}

/// A ring around a span of the mask, on the scene.
fn outline(Span { row, cols }: &Span, scene_from_mask: &Registration) -> Vec<[f64; 2]> {
    /// A long span may bend in the scene's projection.
    const PIECE_PIXELS: usize = 16;
    let [left, right, top, bottom] = [cols.start, cols.end, *row, row + 1].map(f64::from);
    let corners = cols.len().div_ceil(PIECE_PIXELS) + 1;
    let mut ring = scene_from_mask.line([left, top], [right, top], corners);
    ring.extend(scene_from_mask.line([right, bottom], [left, bottom], corners));
    ring.push(ring[0]);
    ring.retain(|at| at.iter().all(|value| value.is_finite()));
    ring
}
