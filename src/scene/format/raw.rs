use std::fs::File;
use std::io;

use itertools::{Itertools, iproduct, izip};

use super::number::Number;
use super::{Fault, Lines, Source};
use crate::geo::{Pixel, PixelRect};
use crate::scene::LANES;

/// An uncompressed cube in any interleave.
///
/// It is read, not mapped: that is as fast, and a file that shrinks gives an error, not a signal.
pub(super) struct RawFile {
    pub file: File,
    /// The offset of the first value.
    pub start: u64,
    pub number: Number,
    /// The bytes from one row, one column and one band to the next.
    pub strides: [u64; 3],
}

/// The rows fetched together hold about this much, so that they are decoded from the cache.
const BATCH_BYTES: u64 = 1 << 19;

/// Where each band takes a call of its own, the calls should be this long.
const CALL_BYTES: u64 = 1 << 15;

/// Reading over a gap this small is quicker than another call.
const GAP_BYTES: u64 = 4096;

const CACHE_LINE: usize = 64;

impl Source for RawFile {
    fn read(
        &self,
        window: PixelRect,
        step: u32,
        bands: &[usize],
        out: &mut [f32],
    ) -> Result<(), Fault> {
        let row_values = window.shape_at(step).1 * bands.len();
        let batch = self.strip_rows(window.width, bands.len());
        let rows = window.rows().step_by(step as usize).collect_vec();
        let mut lines = Lines::default();
        for (rows, out) in izip!(rows.chunks(batch), out.chunks_mut(batch * row_values)) {
            self.fetch(rows, window, step, bands, &mut lines)?;
            for (row, out) in out.chunks_mut(row_values).enumerate() {
                lines.row(row, out);
            }
        }
        Ok(())
    }

    fn pick(&self, pixels: &[Pixel], bands: &[usize], mut out: &mut [f32]) -> Result<(), Fault> {
        let [row_stride, col_stride, band_stride] = self.strides;
        let (rows_at_once, bands_at_once) = if band_stride > row_stride {
            (BATCH_BYTES / 4 / row_stride + 1, 4)
        } else {
            (1, bands.len())
        };
        let is_near = |a: &Pixel, b: &Pixel| {
            u64::from(a.row) / rows_at_once == u64::from(b.row) / rows_at_once
                && (col_stride <= band_stride || u64::from(b.col - a.col) * col_stride < GAP_BYTES)
        };
        let mut lines = Lines::default();
        for pixels in pixels.chunk_by(is_near) {
            let rows = pixels.iter().map(|pixel| pixel.row).dedup().collect_vec();
            let cols = pixels.iter().map(|pixel| pixel.col).minmax().into_option();
            let (left, right) = cols.expect("no chunk is empty");
            let place = |pixel: &Pixel| {
                (rows.partition_point(|&row| row < pixel.row), (pixel.col - left) as usize)
            };
            let places = pixels.iter().map(place).collect_vec();
            let out = out.split_off_mut(..pixels.len() * bands.len()).expect("a value a band");
            for (some, first) in bands.chunks(bands_at_once).zip((0..).step_by(bands_at_once)) {
                self.fetch(&rows, PixelRect::spanning(left..right + 1, 0..0), 1, some, &mut lines)?;
                lines.pick(&places, out.chunks_mut(bands.len()).map(|pixel| &mut pixel[first..]));
            }
        }
        Ok(())
    }

    fn lines(&self, window: PixelRect, bands: &[usize], lines: &mut Lines) -> Result<(), Fault> {
        self.fetch(&window.rows().collect_vec(), window, 1, bands, lines)
    }

    fn strip_rows(&self, width: u32, bands: usize) -> usize {
        let [row_stride, col_stride, band_stride] = self.strides;
        let line_bytes = u64::from(width) * col_stride;
        // The lines of a row overlap if the file interleaves by pixel.
        let lines_apart = if col_stride > band_stride { 1 } else { bands as u64 };
        let row_bytes = row_stride.min(line_bytes + GAP_BYTES).max(line_bytes * lines_apart);
        let fewest = if band_stride > row_stride { CALL_BYTES.div_ceil(row_stride) } else { 1 };
        (BATCH_BYTES / row_bytes).max(fewest) as usize
    }
}

impl RawFile {
    /// Reads `rows` between the sides of `window`, in the file's order and in as few calls as pay.
    fn fetch(
        &self,
        rows: &[u32],
        window: PixelRect,
        step: u32,
        bands: &[usize],
        lines: &mut Lines,
    ) -> Result<(), Fault> {
        let [row_stride, col_stride, band_stride] = self.strides;
        let spacing = col_stride * u64::from(step);
        let length = (window.shape_at(step).1 as u64 - 1) * spacing + self.number.bytes() as u64;
        let corner = self.start + u64::from(window.col) * col_stride;
        let offset = |row: usize, band: usize| {
            let within = u64::from(rows[row]) * row_stride + bands[band] as u64 * band_stride;
            (corner + within, row * bands.len() + band)
        };
        // The sort is quick on what is mostly in order.
        let mut pieces = if band_stride > row_stride {
            iproduct!(0..bands.len(), 0..rows.len()).map(|(b, r)| offset(r, b)).collect_vec()
        } else {
            iproduct!(0..rows.len(), 0..bands.len()).map(|(r, b)| offset(r, b)).collect_vec()
        };
        pieces.sort();

        (lines.bands, lines.spacing, lines.number) = (bands.len(), spacing as usize, self.number);
        lines.starts.resize(pieces.len(), 0);
        let mut filled: usize = 0;
        for pieces in pieces.chunk_by(|a, b| b.0 <= a.0 + length + GAP_BYTES) {
            let (first, last) = (pieces[0].0, pieces[pieces.len() - 1].0);
            // Some processors copy five times slower unless both sides are aligned alike.
            let start = filled.next_multiple_of(CACHE_LINE) + first as usize % CACHE_LINE;
            filled = start + (last + length - first) as usize;
            let bytes = lines.bytes.at_least(filled + LANES * col_stride as usize);
            read_at(&self.file, &mut bytes[start..filled], first)
                .map_err(|error| format!("its data is truncated or unreadable ({error})"))?;
            for &(offset, line) in pieces {
                lines.starts[line] = start + (offset - first) as usize;
            }
        }
        Ok(())
    }
}

#[cfg(unix)]
fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

#[cfg(windows)]
fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    let count = std::os::windows::fs::FileExt::seek_read(file, bytes, offset)?;
    if count == bytes.len() { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}
