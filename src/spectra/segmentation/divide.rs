use itertools::Itertools;
use ndarray::{Array2, Zip};

use super::features::{Likeness, around};
use super::merge::Mosaic;
use crate::geo::PixelRect;
use crate::raster::{Label, Labels};
use crate::scene::Image;
use crate::spectra::Pca;
use crate::work::Progress;
use crate::{Error, Result};

/// Divides `area` into about `count` connected regions along spectral boundaries, numbered from 1
/// in raster order on the image's whole grid. Fill stays unlabelled, as do specks of data in it.
pub fn segment(
    image: &Image,
    pca: &Pca,
    area: PixelRect,
    count: usize,
    progress: &Progress,
) -> Result<Labels> {
    const SMOOTHING_PASSES: usize = 3;
    if !(1..=MOST_REGIONS).contains(&count) {
        let expected = format!("expected 1 to {MOST_REGIONS}");
        return Err(Error::invalid(format!("the number of regions is {count}; {expected}")));
    }
    let cells = Likeness::fit(image, pca, area, progress)?.read(area, progress)?;
    let mut regions = Mosaic::of_cells(&cells.features).merged(count, progress)?;
    for _ in 0..SMOOTHING_PASSES {
        regions = smoothed(&regions);
    }
    // Smoothing may cut a region's neck, and the pieces are merged again.
    let regions = Mosaic::of_areas(&cells.features, &regions).merged(count, &progress.part())?;

    let regions = Labels::from_array(regions.view());
    let mut labels = Labels::new(image.grid().width, image.grid().height);
    labels.paint(cells.pixels(regions.spans(regions.bounds())), |new, _| new);
    Ok(labels)
}

/// The most regions that [`segment`] can be asked for.
pub const MOST_REGIONS: usize = 2000;

/// Gives each cell to the region that holds most of the cells around it.
fn smoothed(regions: &Array2<Label>) -> Array2<Label> {
    Zip::indexed(regions).par_map_collect(|at, &own| {
        let near = around(regions, at, 1);
        if own == 0 || near.iter().all_equal() {
            return own;
        }
        let votes = |label: Label| near.iter().filter(|other| **other == label).count();
        let labelled = near.iter().copied().filter(|label| *label != 0);
        labelled.max_by_key(|&label| (votes(label), label == own)).unwrap_or(own)
    })
}
