use ndarray::{Array2, Zip};

use super::features::{Cells, Feature, Likeness, around, is_fill, squared_distance};
use crate::geo::{Pixel, PixelRect};
use crate::raster::{Label, Labels, Span};
use crate::scene::Image;
use crate::spectra::Pca;
use crate::work::Progress;
use crate::{Error, Result};

/// The connected part of `area` that is spectrally like `seed`, in raster order.
///
/// `tolerance` is relative to the variety within `area`: 0 takes only what equals the seed, 0.3 a
/// patch of one material, and 1 everything that no fill cuts off.
pub fn wand(
    image: &Image,
    pca: &Pca,
    seed: Pixel,
    tolerance: f32,
    area: PixelRect,
    progress: &Progress,
) -> Result<Vec<Span>> {
    const FIRST_REACH: u32 = 128;
    if !(0.0..=1.0).contains(&tolerance) {
        return Err(Error::invalid(format!("the tolerance is {tolerance}; expected 0 to 1")));
    }
    if !area.contains(seed) {
        return Err(Error::invalid(format!("pixel {seed} lies outside the study area")));
    }
    let likeness = Likeness::fit(image, pca, area, progress)?;
    let radius = 1.5 * tolerance / (1.0 - tolerance.powi(2));

    let mut reach = FIRST_REACH;
    let mut cells = likeness.read(square_around(seed, reach, area), progress)?;
    let example = example_at(cells.holding(seed), &cells, radius)
        .ok_or_else(|| Error::invalid(format!("pixel {seed} holds no data")))?;
    // The window grows only while the patch does, so a small patch is cheap on any scene.
    loop {
        let patch = patch_around(seed, &cells, &example, radius);
        if !is_cut_off(&patch, square_around(seed, reach, area), area) {
            return Ok(patch);
        }
        reach = reach.saturating_mul(3);
        cells = likeness.read(square_around(seed, reach, area), progress)?;
    }
}

/// The mean of a cell and the like ones near it, so that a click on a noisy pixel does no harm.
fn example_at(cell: Pixel, cells: &Cells, radius: f32) -> Option<Feature> {
    let own = &cells.features[index(cell)];
    let near = around(&cells.features, index(cell), 3);
    let alike = near.iter().filter(|other| squared_distance(own, other).sqrt() <= 2.0 * radius);
    let offset = |axis: usize| alike.clone().map(|other| other[axis] - own[axis]).sum::<f32>();
    let count = alike.clone().count() as f32;
    (!is_fill(own)).then(|| std::array::from_fn(|axis| own[axis] + offset(axis) / count))
}

fn patch_around(seed: Pixel, cells: &Cells, example: &Feature, radius: f32) -> Vec<Span> {
    let alike = cells.features.map(|feature| squared_distance(feature, example) <= radius.powi(2));
    // A vote among neighbours closes pinholes, and threads through which the patch would leak.
    let mut chosen: Array2<Label> = Zip::indexed(&cells.features).par_map_collect(|at, own| {
        let voters = around(&cells.features, at, 2).iter().filter(|cell| !is_fill(cell)).count();
        let votes = around(&alike, at, 2).iter().filter(|alike| **alike).count();
        // A cell's own likeness weighs enough to keep corners and the edges of narrow strips.
        let wins = if alike[at] { 3 * votes > voters } else { 5 * votes > 3 * voters };
        Label::from(wins && !is_fill(own))
    });
    let seed = cells.holding(seed);
    chosen[index(seed)] = 1;
    let chosen = Labels::from_array(chosen.view());
    let patch = chosen.area_around(seed, chosen.bounds()).into_iter().map(|span| (span, ()));
    cells.pixels(patch).into_iter().map(|(span, ())| span).collect()
}

/// Whether a patch touches a side of `window` beyond which `area` goes on.
fn is_cut_off(patch: &[Span], window: PixelRect, area: PixelRect) -> bool {
    let beyond = |pixel: Pixel| area.contains(pixel) && !window.contains(pixel);
    patch.iter().any(|Span { row, cols }| {
        let beside = [cols.start.saturating_sub(1), cols.end].map(|col| Pixel::new(col, *row));
        let over = [row.saturating_sub(1), row + 1].map(|row| Pixel::new(cols.start, row));
        beside.into_iter().chain(over).any(beyond)
    })
}

fn square_around(seed: Pixel, reach: u32, area: PixelRect) -> PixelRect {
    let near = |at: u32, within: std::ops::Range<u32>| {
        at.saturating_sub(reach).max(within.start)..at.saturating_add(reach).min(within.end)
    };
    PixelRect::spanning(near(seed.col, area.cols()), near(seed.row, area.rows()))
}

fn index(cell: Pixel) -> (usize, usize) {
    (cell.row as usize, cell.col as usize)
}
