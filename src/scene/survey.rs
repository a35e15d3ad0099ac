//! Passes over an image that find where it holds data.

use itertools::Itertools;
use ndarray::{Array2, ArrayView1, Axis};

use super::{Image, strips};
use crate::Result;
use crate::geo::{Pixel, PixelRect};
use crate::raster::{Label, Labels};
use crate::work::Progress;

impl Image {
    /// Labels with 1 the pixels of `window` that hold no data, on the image's whole grid.
    pub fn no_data(&self, window: PixelRect, progress: &Progress) -> Result<Labels> {
        let witnesses = self.witness_bands();
        let mut labels = Labels::new(self.grid().width, self.grid().height);
        progress.begin(window.height as usize);
        for strip in strips(window, witnesses.len()) {
            let values = self.read(strip, 1, &witnesses)?;
            let missing = values.map_axis(Axis(2), |pixel| Label::from(!holds_data(&pixel)));
            labels.write(Pixel::new(strip.col, strip.row), missing.view());
            progress.advance(strip.height as usize)?;
        }
        Ok(labels)
    }

    /// An even spread of about `about` pixels of `window` that hold data, a row each.
    ///
    /// Pixels with gaps are left out, but a band that is fill in most pixels cannot veto them: only
    /// the column of such a band can hold NaN. Fails if there is no data.
    pub fn sample(
        &self,
        window: PixelRect,
        bands: &[usize],
        about: usize,
        progress: &Progress,
    ) -> Result<Array2<f32>> {
        // Bounds the search for data in a window that is nearly all fill.
        const MOST_PIXELS_TRIED: f64 = 4e6;
        let about = about.max(1);
        let step_for = |pixels: f64| ((window.area() as f64 / pixels).sqrt() as u32).max(1);
        let mut step = step_for(about as f64);
        let mut pixels = self.lattice(window, step, bands, progress)?;
        while 2 * pixels.nrows() < about && step > step_for(MOST_PIXELS_TRIED) {
            step /= 2;
            pixels = self.lattice(window, step, bands, progress)?;
        }

        let gaps = |band: ArrayView1<'_, f32>| band.iter().filter(|value| value.is_nan()).count();
        let live = pixels.columns().into_iter().positions(|band| 2 * gaps(band) <= band.len());
        let live = live.collect_vec();
        let whole = pixels.outer_iter().positions(|pixel| live.iter().all(|&b| !pixel[b].is_nan()));
        let whole = whole.collect_vec();
        if whole.is_empty() {
            return Err(self.error("holds no data in this area, only fill"));
        }
        let count = about.min(whole.len());
        let kept = (0..count).map(|index| whole[index * whole.len() / count]).collect_vec();
        Ok(pixels.select(Axis(0), &kept))
    }

    /// Every `step`th pixel of every `step`th row, if it holds data.
    fn lattice(
        &self,
        window: PixelRect,
        step: u32,
        bands: &[usize],
        progress: &Progress,
    ) -> Result<Array2<f32>> {
        const ROWS_A_READ: u32 = 16;
        let mut pixels = Array2::zeros((0, bands.len()));
        progress.begin(window.height as usize);
        for row in window.rows().step_by((ROWS_A_READ * step) as usize) {
            let rows = row..window.rows().end.min(row + ROWS_A_READ * step);
            let strip = PixelRect::spanning(window.cols(), rows);
            for pixel in self.read(strip, step, bands)?.rows().into_iter().filter(holds_data) {
                pixels.push_row(pixel).expect("a value for each band");
            }
            progress.advance(strip.height as usize)?;
        }
        Ok(pixels)
    }

    /// Looks along evenly spread rows until it meets data, which is mostly in the first.
    pub(super) fn require_data(&self) -> Result<()> {
        const MOST_ROWS: u32 = 1024;
        let (bounds, witnesses) = (self.grid().bounds(), self.witness_bands());
        let middle = bounds.height / 2;
        let rows = (middle..bounds.height).chain(0..middle);
        let centre = Pixel::new(bounds.width / 2, middle);
        let lines = rows
            .step_by(bounds.height.div_ceil(MOST_ROWS) as usize)
            .map(|row| PixelRect::spanning(bounds.cols(), row..row + 1));
        for window in std::iter::once(PixelRect::between(centre, centre)).chain(lines) {
            if self.read(window, 1, &witnesses)?.iter().any(|value| !value.is_nan()) {
                return Ok(());
            }
        }
        Err(self.error("holds no data, only fill"))
    }
}

fn holds_data(pixel: &ArrayView1<'_, f32>) -> bool {
    pixel.iter().any(|value| !value.is_nan())
}
