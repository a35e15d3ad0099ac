//! A whole area's pixels, a few at a time and side by side, as vector instructions want them.

use std::ops::{Deref, DerefMut};
use std::sync::Mutex;

use itertools::{Itertools, izip};
use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use super::Image;
use super::fill::Decoder;
use super::format::Lines;
use crate::geo::{Pixel, PixelRect};
use crate::raster::{Label, Labels};
use crate::work::Progress;
use crate::{Error, Result};

/// The pixels in a batch.
pub(crate) const LANES: usize = 32;

/// One value of each pixel of a batch.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Lanes(pub [f32; LANES]);

/// Rows that are labelled side by side, and then packed into the map.
const ROWS_AT_ONCE: usize = 256;

impl Image {
    /// Labels every pixel of `area`, streaming through the file on all threads.
    ///
    /// Each thread makes itself a `labeller`, which gets `bands` of one batch after another, with
    /// the values that [`Self::read`] would give. It may overwrite them.
    pub(crate) fn label<F: FnMut(&mut [Lanes]) -> [Label; LANES] + Send>(
        &self,
        area: PixelRect,
        bands: &[usize],
        labeller: impl Fn() -> F,
        progress: &Progress,
    ) -> Result<Labels> {
        let mut labels = Labels::new(self.grid().width, self.grid().height);
        if !self.has_any(area, bands)? {
            return Ok(labels);
        }
        let (fetched, decoder) = self.decoder(bands);
        let source = &self.raster().source;
        let (width, strip_rows) = (area.width as usize, source.strip_rows(area.width, bands.len()));
        let strip_rows = strip_rows.min(ROWS_AT_ONCE / 8);
        let worker = |_| Worker {
            lines: Lines::default(),
            batch: vec![Lanes::default(); fetched.len()],
            labeller: labeller(),
        };
        let mut workers = (0..rayon::current_num_threads()).map(worker).collect_vec();

        progress.begin(area.height as usize);
        for top in area.rows().step_by(ROWS_AT_ONCE) {
            let mut block = Array2::zeros(((top..area.rows().end).len().min(ROWS_AT_ONCE), width));
            let strips = block.as_slice_mut().expect("it is new").chunks_mut(strip_rows * width);
            let strips = Mutex::new(strips.zip((top..).step_by(strip_rows)));
            let next = || strips.lock().expect("taking a strip does not panic").next();
            workers.par_iter_mut().try_for_each(|worker| {
                while let Some((strip, row)) = next() {
                    let window = PixelRect { row, height: (strip.len() / width) as u32, ..area };
                    let read = source.lines(window, &fetched, &mut worker.lines);
                    read.map_err(|why| self.error(why))?;
                    worker.label(&decoder, strip.chunks_mut(width));
                    progress.advance(window.height as usize)?;
                }
                Ok::<_, Error>(())
            })?;
            labels.write(Pixel::new(area.col, top), block.view());
        }
        Ok(labels)
    }
}

/// What one thread keeps from strip to strip.
struct Worker<F> {
    lines: Lines,
    batch: Vec<Lanes>,
    labeller: F,
}

impl<F: FnMut(&mut [Lanes]) -> [Label; LANES]> Worker<F> {
    fn label<'a>(&mut self, decoder: &Decoder, rows: impl Iterator<Item = &'a mut [Label]>) {
        for (row, labels) in rows.enumerate() {
            for (labels, col) in labels.chunks_mut(LANES).zip((0..).step_by(LANES)) {
                self.lines.batch(row, col, &mut self.batch);
                let found = (self.labeller)(decoder.batch(&mut self.batch));
                labels.copy_from_slice(&found[..labels.len()]);
            }
        }
    }
}

/// Runs `work`, which must be `#[inline(always)]`, with the widest vectors that the processor has.
#[inline(always)]
pub(crate) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    // Without the bound a closure would be called through a shim, which is not inlined.
    pulp::Arch::new().dispatch(work)
}

impl Lanes {
    /// The same value for every pixel.
    pub fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    /// Puts up to [`LANES`] spectra (pixel × band) side by side. The other lanes keep what they held.
    pub fn load(batch: &mut [Self], spectra: ArrayView2<'_, f32>) {
        for (lane, spectrum) in (0..LANES).zip(spectra.as_standard_layout().outer_iter()) {
            let spectrum = spectrum.to_slice().expect("in standard layout");
            izip!(&mut *batch, spectrum).for_each(|(band, value)| band[lane] = *value);
        }
    }
}

impl Deref for Lanes {
    type Target = [f32; LANES];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Lanes {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
