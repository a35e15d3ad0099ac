//! A whole area's pixels, a few at a time and side by side, as vector instructions want them.

use std::ops::{Deref, DerefMut, Range};
use std::sync::Mutex;

use itertools::{Itertools, izip};
use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use super::Image;
use super::fill::Decoder;
use super::format::{Cursor, Lines};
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

/// The stored numbers of two bands, for each pixel of a batch.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Pairs(pub [[i16; 2]; LANES]);

/// Neighbouring pixels of a row, not yet decoded. Lanes past the end of the row hold anything.
pub(crate) struct Batch<'a> {
    cursor: Cursor<'a>,
    decoder: &'a Decoder,
    room: &'a mut [Lanes],
    place_in_row: usize,
    pixels: usize,
}

/// How 16-bit numbers stand for values: number × `gain` + the band's offset.
pub(crate) struct Integers {
    pub gain: f64,
    pub offsets: Vec<f64>,
    /// No number strictly between these two is fill.
    pub plain: [i16; 2],
}

/// Rows that are labelled side by side, and then packed into the map: one row of its tiles.
const ROWS_AT_ONCE: usize = 256;
/// Fewer rows are taken of an image so wide that they would have more pixels than this.
const PIXELS_AT_ONCE: usize = 1 << 25;

impl Image {
    /// Labels every pixel of `area`, streaming through the file on all threads.
    ///
    /// Each thread makes itself a `labeller`, which gets `bands` of one batch after another.
    pub(crate) fn label<F: FnMut(Batch) -> Result<[Label; LANES]> + Send>(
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
        let width = area.width as usize;
        let block_rows = ROWS_AT_ONCE.min(PIXELS_AT_ONCE / width);
        let strip_rows = self.strip_rows(area, bands).min(block_rows.div_ceil(8));
        let threads = rayon::current_num_threads().min(area.rows().len().div_ceil(strip_rows));
        let mut workers = (0..threads).map(|_| (self.batches(bands), labeller())).collect_vec();

        progress.begin(area.height as usize);
        for top in area.rows().step_by(block_rows) {
            let mut block = Array2::zeros(((top..area.rows().end).len().min(block_rows), width));
            let strips = block.as_slice_mut().expect("it is new").chunks_mut(strip_rows * width);
            let strips = Mutex::new(strips.zip((top..).step_by(strip_rows)));
            let next = || strips.lock().expect("taking a strip does not panic").next();
            workers.par_iter_mut().try_for_each(|(batches, labeller)| {
                while let Some((strip, row)) = next() {
                    let window = PixelRect { row, height: (strip.len() / width) as u32, ..area };
                    batches.read(window, 1, |pixels, batch| {
                        let labels = &mut strip[pixels];
                        labels.copy_from_slice(&labeller(batch)?[..labels.len()]);
                        Ok(())
                    })?;
                    progress.advance(window.height as usize)?;
                }
                Ok::<_, Error>(())
            })?;
            labels.write(Pixel::new(area.col, top), block.view());
        }
        Ok(labels)
    }

    /// A reader of these bands, which the image must have.
    pub(crate) fn batches(&self, bands: &[usize]) -> Batches<'_> {
        let (fetched, decoder) = self.decoder(bands);
        let room = vec![Lanes::default(); fetched.len()];
        Batches { image: self, fetched, decoder, lines: Lines::default(), room }
    }

    /// How many rows of `window` to read at once.
    pub(crate) fn strip_rows(&self, window: PixelRect, bands: &[usize]) -> usize {
        self.raster().source.strip_rows(window.width, bands.len())
    }

    /// How these bands are stored, if it is as 16-bit numbers with one gain.
    pub(crate) fn integers(&self, bands: &[usize]) -> Option<Integers> {
        let least = self.raster().source.number().least_as_i16()?;
        let encodings = bands.iter().map(|&band| self.raster().encodings.get(band));
        let encodings: Vec<_> = encodings.collect::<Option<_>>()?;
        let gain = encodings.iter().map(|encoding| encoding.gain).all_equal_value().ok()?;
        let [below, above] = self.decoder(bands).1.plain();
        gain.is_normal().then(|| Integers {
            gain,
            offsets: encodings.iter().map(|encoding| encoding.offset).collect(),
            plain: [(below as i16).max(least.saturating_sub(1)), above as i16],
        })
    }
}

impl<'a> Batch<'a> {
    /// How many batches lie to its left.
    pub fn place_in_row(&self) -> usize {
        self.place_in_row
    }

    /// How many of its lanes lie within the row.
    pub fn pixels(&self) -> usize {
        self.pixels
    }

    /// For each band, what [`Image::read`] would give.
    pub fn values(self) -> &'a [Lanes] {
        self.cursor.by_band(self.room);
        self.decoder.batch(self.room)
    }

    /// The bands two by two, for an image that has [`Image::integers`]. There are none if a number
    /// is not strictly within `range`, or if a pixel may be blank.
    pub fn integers(&mut self, [below, above]: [i16; 2]) -> Option<&[Pairs]> {
        let bands = self.decoder.bands();
        let pairs: &mut [Pairs] = bytemuck::cast_slice_mut(&mut self.room[..bands.div_ceil(2)]);
        let [least, most] = self.cursor.by_pair(bands, pairs);
        let is_dark = |(a, b): ([i16; 2], [i16; 2])| a[0].max(a[1]).max(b[0]).max(b[1]) <= 0;
        let may_be_blank =
            || least <= 0 && izip!(pairs[0].0, pairs[pairs.len() / 2].0).any(is_dark);
        (below < least && most < above && !may_be_blank()).then_some(pairs)
    }
}

/// Reads strips as batches. It serves one thread, and keeps its memory from strip to strip.
pub(crate) struct Batches<'a> {
    image: &'a Image,
    fetched: Vec<usize>,
    decoder: Decoder,
    lines: Lines,
    room: Vec<Lanes>,
}

impl Batches<'_> {
    /// Visits every `step`th pixel of every `step`th row of a strip that lies in the image. With
    /// each batch come the places of its pixels among all those, in raster order.
    pub fn read(
        &mut self,
        strip: PixelRect,
        step: u32,
        mut visit: impl FnMut(Range<usize>, Batch) -> Result<()>,
    ) -> Result<()> {
        let Self { image, fetched, decoder, lines, room } = self;
        image.raster().source.lines(strip, step, fetched, lines).map_err(|why| image.error(why))?;
        let (rows, cols) = strip.shape_at(step);
        for row in 0..rows {
            for (place_in_row, col) in (0..cols).step_by(LANES).enumerate() {
                let (first, pixels) = (row * cols + col, LANES.min(cols - col));
                let batch =
                    Batch { cursor: lines.at(row, col), decoder, room, place_in_row, pixels };
                visit(first..first + pixels, batch)?;
            }
        }
        Ok(())
    }
}

impl Lanes {
    /// The same value for every pixel.
    pub fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    /// Puts spectra (pixel × band) side by side. Any lanes that are left keep what they held.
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
