use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use itertools::{Itertools, iproduct};

use super::{Fault, Source};
use crate::geo::PixelRect;

/// An uncompressed cube in any interleave.
pub(super) struct RawFile {
    pub path: PathBuf,
    /// The offset of the first value.
    pub start: u64,
    pub number: Number,
    pub big_endian: bool,
    /// The bytes from one row, one column and one band to the next.
    pub strides: [u64; 3],
}

#[derive(Clone, Copy)]
pub(super) enum Number {
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Number {
    pub fn bytes(self) -> u64 {
        match self {
            Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

/// The rows fetched together hold about this much, so that they are decoded from the cache.
const BATCH_BYTES: u64 = 1 << 20;

/// Reading over a gap this small is quicker than another call.
const GAP_BYTES: u64 = 2048;

impl Source for RawFile {
    fn read(
        &self,
        window: PixelRect,
        step: u32,
        bands: &[usize],
        out: &mut [f32],
    ) -> Result<(), Fault> {
        let [row_stride, col_stride, band_stride] = self.strides;
        let cols = window.shape_at(step).1;
        let spacing = col_stride * u64::from(step);
        // A line is one band of one row. Those of a row overlap if the file interleaves by pixel.
        let line_bytes = (cols as u64 - 1) * spacing + self.number.bytes();
        let lines_apart = if col_stride > band_stride { 1 } else { bands.len() as u64 };
        let batch = (BATCH_BYTES / (line_bytes * lines_apart)).max(1) as usize;
        let corner = self.start + u64::from(window.col) * col_stride;

        let mut file = File::open(&self.path)?;
        let mut bytes = Vec::new();
        let rows = window.rows().step_by(step as usize).collect_vec();
        for (rows, out) in rows.chunks(batch).zip(out.chunks_mut(batch * cols * bands.len())) {
            let offsets = iproduct!(rows, bands).map(|(&row, &band)| {
                corner + u64::from(row) * row_stride + band as u64 * band_stride
            });
            let starts = fetch(&mut file, &offsets.collect_vec(), line_bytes, &mut bytes)
                .map_err(|error| format!("its data is truncated or unreadable ({error})"))?;
            for (starts, out) in starts.chunks(bands.len()).zip(out.chunks_mut(cols * bands.len()))
            {
                self.decode_row(&bytes, starts, spacing as usize, out);
            }
        }
        Ok(())
    }
}

/// Reads `length` bytes at each offset, in the file's order and in as few calls as pay.
/// Returns where each piece starts in `bytes`.
fn fetch(
    file: &mut File,
    offsets: &[u64],
    length: u64,
    bytes: &mut Vec<u8>,
) -> std::io::Result<Vec<usize>> {
    let order = (0..offsets.len()).sorted_unstable_by_key(|&piece| offsets[piece]).collect_vec();
    let mut starts = vec![0; offsets.len()];
    let mut filled = 0;
    for pieces in order.chunk_by(|&a, &b| offsets[b] <= offsets[a] + length + GAP_BYTES) {
        let (first, last) = (offsets[pieces[0]], offsets[pieces[pieces.len() - 1]]);
        let end = filled + (last + length - first) as usize;
        bytes.resize(end.max(bytes.len()), 0);
        file.seek(SeekFrom::Start(first))?;
        file.read_exact(&mut bytes[filled..end])?;
        for &piece in pieces {
            starts[piece] = filled + (offsets[piece] - first) as usize;
        }
        filled = end;
    }
    Ok(starts)
}

impl RawFile {
    fn decode_row(&self, bytes: &[u8], starts: &[usize], spacing: usize, out: &mut [f32]) {
        macro_rules! decode {
            ($number:ty) => {
                if self.big_endian {
                    interleave(bytes, starts, spacing, out, |v| <$number>::from_be_bytes(v) as f32)
                } else {
                    interleave(bytes, starts, spacing, out, |v| <$number>::from_le_bytes(v) as f32)
                }
            };
        }
        match self.number {
            Number::U8 => decode!(u8),
            Number::I16 => decode!(i16),
            Number::U16 => decode!(u16),
            Number::I32 => decode!(i32),
            Number::U32 => decode!(u32),
            Number::I64 => decode!(i64),
            Number::U64 => decode!(u64),
            Number::F32 => decode!(f32),
            Number::F64 => decode!(f64),
        }
    }
}

/// Gathers pixels from the lines that begin at `starts` and have a value every `spacing` bytes.
fn interleave<const N: usize>(
    bytes: &[u8],
    starts: &[usize],
    spacing: usize,
    out: &mut [f32],
    value: impl Fn([u8; N]) -> f32,
) {
    for (col, pixel) in out.chunks_exact_mut(starts.len()).enumerate() {
        let bytes = &bytes[col * spacing..];
        for (out, &start) in pixel.iter_mut().zip(starts) {
            *out = value(*bytes[start..].first_chunk().expect("the whole line was fetched"));
        }
    }
}
