use std::fs::File;

use itertools::{Itertools, izip};

use super::number::Number;
use super::{Fault, Lines, Source};
use crate::geo::{Pixel, PixelRect};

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

/// No strip of several rows is larger, however many bands there are.
const MOST_BYTES: u64 = 1 << 25;

/// Reading over a gap this small is quicker than another call.
const GAP_BYTES: u64 = 8192;

const CACHE_LINE: usize = 64;

impl Source for RawFile {
    fn read(
        &self,
        window: PixelRect,
        step: u32,
        bands: &[usize],
        out: &mut [f32],
    ) -> Result<(), Fault> {
        self.by_row(window, step, bands, out, Lines::row)
    }

    fn read_precisely(&self, window: PixelRect, step: u32, out: &mut [f64]) -> Result<(), Fault> {
        self.by_row(window, step, &[0], out, Lines::row_precisely)
    }

    fn pick(&self, pixels: &[Pixel], bands: &[usize], mut out: &mut [f32]) -> Result<(), Fault> {
        let [row_stride, col_stride, band_stride] = self.strides;
        if col_stride > band_stride {
            return self.pick_whole(pixels, bands, out);
        }
        let (rows_at_once, bands_at_once) = if band_stride > row_stride {
            (BATCH_BYTES / 4 / row_stride + 1, 4)
        } else {
            (1, bands.len())
        };
        let strip = |pixel: &Pixel| u64::from(pixel.row) / rows_at_once;
        let mut lines = Lines::default();
        for pixels in pixels.chunk_by(|a, b| strip(a) == strip(b)) {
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

    fn lines(
        &self,
        window: PixelRect,
        step: u32,
        bands: &[usize],
        lines: &mut Lines,
    ) -> Result<(), Fault> {
        self.fetch(&window.rows().step_by(step as usize).collect_vec(), window, step, bands, lines)
    }

    fn number(&self) -> Number {
        self.number
    }

    fn strip_rows(&self, width: u32, bands: usize) -> usize {
        let [row_stride, col_stride, band_stride] = self.strides;
        let line_bytes = u64::from(width) * col_stride;
        // The lines of a row overlap if the file interleaves by pixel.
        let lines_apart = if col_stride > band_stride { 1 } else { bands as u64 };
        let row_bytes = row_stride.min(line_bytes + GAP_BYTES).max(line_bytes * lines_apart);
        let fewest = if band_stride > row_stride { CALL_BYTES.div_ceil(row_stride) } else { 1 };
        (BATCH_BYTES / row_bytes).max(fewest.min(MOST_BYTES / row_bytes)).max(1) as usize
    }
}

impl RawFile {
    /// Fetches a few rows at a time, and has `convert` put each into its part of `out`.
    fn by_row<T>(
        &self,
        window: PixelRect,
        step: u32,
        bands: &[usize],
        out: &mut [T],
        convert: fn(&Lines, usize, &mut [T]),
    ) -> Result<(), Fault> {
        let row_values = window.shape_at(step).1 * bands.len();
        let batch = self.strip_rows(window.width, bands.len()).div_ceil(step as usize);
        let rows = window.rows().step_by(step as usize).collect_vec();
        let mut lines = Lines::default();
        for (rows, out) in izip!(rows.chunks(batch), out.chunks_mut(batch * row_values)) {
            self.fetch(rows, window, step, bands, &mut lines)?;
            for (row, out) in out.chunks_mut(row_values).enumerate() {
                convert(&lines, row, out);
            }
        }
        Ok(())
    }

    /// Picks from a file that interleaves by pixel, with a call for each.
    fn pick_whole(&self, pixels: &[Pixel], bands: &[usize], out: &mut [f32]) -> Result<(), Fault> {
        let ([row_stride, col_stride, _], size) = (self.strides, self.number.bytes());
        let mut lines = Lines::default();
        (lines.bands, lines.spacing, lines.number) =
            (bands.len(), col_stride as usize, self.number);
        lines.starts.extend(bands.iter().map(|band| band * size));
        let length = lines.starts.iter().max().expect("some band") + size;
        for (pixel, out) in izip!(pixels, out.chunks_mut(bands.len())) {
            let offset =
                self.start + u64::from(pixel.row) * row_stride + u64::from(pixel.col) * col_stride;
            self.read_at(offset, &mut lines.bytes.room_for(length, 0)[..length])?;
            lines.pick(&[(0, 0)], std::iter::once(out));
        }
        Ok(())
    }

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
        let spacing = col_stride * u64::from(step.min(window.width));
        let length = (window.shape_at(step).1 as u64 - 1) * spacing + self.number.bytes() as u64;
        let corner = self.start + u64::from(window.col) * col_stride;
        let offset = |row: usize, band: usize| {
            corner + u64::from(rows[row]) * row_stride + bands[band] as u64 * band_stride
        };
        let mut pieces = Vec::with_capacity(rows.len() * bands.len());
        let mut add = |row, band| pieces.push((offset(row, band), row * bands.len() + band));
        if band_stride > row_stride {
            (0..bands.len()).for_each(|band| (0..rows.len()).for_each(|row| add(row, band)));
        } else {
            (0..rows.len()).for_each(|row| (0..bands.len()).for_each(|band| add(row, band)));
        }
        // Mostly they are in order already.
        pieces.sort_by_key(|&(offset, _)| offset);

        (lines.bands, lines.spacing, lines.number) = (bands.len(), spacing as usize, self.number);
        lines.starts.resize(pieces.len(), 0);
        let calls = || pieces.chunk_by(|a, b| b.0 <= a.0 + length + GAP_BYTES);
        let size =
            |pieces: &[(u64, _)]| (pieces[pieces.len() - 1].0 + length - pieces[0].0) as usize;
        let total = calls().map(|pieces| size(pieces) + CACHE_LINE).sum();
        let (bytes, mut filled) = (lines.bytes.room_for(total, lines.spacing), 0_usize);
        for pieces in calls() {
            // Some processors copy five times slower unless both sides are aligned alike.
            let first = pieces[0].0;
            let start = filled + (first as usize).wrapping_sub(filled) % CACHE_LINE;
            filled = start + size(pieces);
            self.read_at(first, &mut bytes[start..filled])?;
            for &(offset, line) in pieces {
                lines.starts[line] = start + (offset - first) as usize;
            }
        }
        Ok(())
    }

    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> Result<(), Fault> {
        #[cfg(unix)]
        let read = std::os::unix::fs::FileExt::read_exact_at(&self.file, bytes, offset);
        #[cfg(windows)]
        let read =
            std::os::windows::fs::FileExt::seek_read(&self.file, bytes, offset).and_then(|count| {
                (count == bytes.len()).then_some(()).ok_or(std::io::ErrorKind::UnexpectedEof.into())
            });
        read.map_err(|error| format!("its data is truncated or unreadable ({error})").into())
    }
}
