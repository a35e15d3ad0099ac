//! Passes over an image that find where it holds data.

use itertools::{Itertools, izip};
use ndarray::Array2;
use rayon::prelude::*;

use super::{Batch, Image, LANES};
use crate::Result;
use crate::geo::{Pixel, PixelRect};
use crate::raster::{Label, Labels};
use crate::work::Progress;

impl Image {
    /// Labels with 1 the pixels of `window` that hold no data, on the image's whole grid.
    pub fn no_data(&self, window: PixelRect, progress: &Progress) -> Result<Labels> {
        let lacks_data = |witnesses: Batch| {
            let mut missing = [1; LANES];
            for band in witnesses.values() {
                izip!(&mut missing, band.0).for_each(|(all, v)| *all &= Label::from(v.is_nan()));
            }
            Ok(missing)
        };
        self.label(window, &self.witness_bands(), || lacks_data, progress)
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
        let mut values = self.lattice(window, step, bands, progress)?;
        while 2 * values.len() < about * bands.len() && step > step_for(MOST_PIXELS_TRIED) {
            step /= 2;
            values = self.lattice(window, step, bands, progress)?;
        }

        let pixels = || values.chunks(bands.len().max(1));
        let mut gaps = vec![0_u32; bands.len()];
        for pixel in pixels() {
            izip!(&mut gaps, pixel).for_each(|(gaps, value)| *gaps += u32::from(value.is_nan()));
        }
        let live = gaps.iter().map(|&gaps| 2 * gaps as usize <= pixels().len()).collect_vec();
        let has_gap = |pixel: &[f32]| {
            izip!(&live, pixel).fold(false, |any, (live, value)| any | (live & value.is_nan()))
        };
        let whole = pixels().positions(|pixel| !has_gap(pixel)).collect_vec();
        if whole.is_empty() {
            return Err(self.error("holds no data in this area, only fill"));
        }
        let count = about.min(whole.len());
        for index in 0..count {
            let from = whole[index * whole.len() / count] * bands.len();
            values.copy_within(from..from + bands.len(), index * bands.len());
        }
        values.truncate(count * bands.len());
        Ok(Array2::from_shape_vec((count, bands.len()), values).expect("a row a pixel"))
    }

    /// The values of every `step`th pixel of every `step`th row, if it holds data.
    fn lattice(
        &self,
        window: PixelRect,
        step: u32,
        bands: &[usize],
        progress: &Progress,
    ) -> Result<Vec<f32>> {
        const ROWS_A_READ: u32 = 4;
        let read = |&row: &u32| {
            let rows = row..window.rows().end.min(row + ROWS_A_READ * step);
            let strip = self.read(PixelRect::spanning(window.cols(), rows.clone()), step, bands)?;
            progress.advance(rows.len()).map(|()| strip)
        };
        let mut values = Vec::new();
        progress.begin(window.height as usize);
        let tops = window.rows().step_by((ROWS_A_READ * step) as usize).collect_vec();
        for tops in tops.chunks(2 * rayon::current_num_threads()) {
            for strip in tops.par_iter().map(read).collect::<Result<Vec<_>>>()? {
                for pixel in strip.rows() {
                    let pixel = pixel.to_slice().expect("in standard layout");
                    if pixel.iter().any(|value| !value.is_nan()) {
                        values.extend_from_slice(pixel);
                    }
                }
            }
        }
        Ok(values)
    }

    /// At most `most` evenly spread rows, starting in the middle.
    pub(super) fn spread_rows(&self, most: u32) -> impl Iterator<Item = PixelRect> {
        let bounds = self.grid().bounds();
        let rows = (bounds.height / 2..bounds.height).chain(0..bounds.height / 2);
        rows.step_by(bounds.height.div_ceil(most) as usize)
            .map(move |row| PixelRect::spanning(bounds.cols(), row..row + 1))
    }

    /// Looks along evenly spread rows until it meets data, which is mostly in the first.
    pub(super) fn require_data(&self) -> Result<()> {
        const MOST_ROWS: u32 = 1024;
        let (bounds, witnesses) = (self.grid().bounds(), self.witness_bands());
        let centre = Pixel::new(bounds.width / 2, bounds.height / 2);
        let lines = self.spread_rows(MOST_ROWS);
        for window in std::iter::once(PixelRect::between(centre, centre)).chain(lines) {
            if self.read(window, 1, &witnesses)?.iter().any(|value| !value.is_nan()) {
                return Ok(());
            }
        }
        Err(self.error("holds no data, only fill"))
    }
}
