use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use itertools::{Itertools, iproduct};
use wide::f32x8;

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

/// The side of the squares that are transposed at once.
const LANES: usize = 8;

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
    let (bands, cols) = (starts.len(), out.len() / starts.len());
    let run = |start: usize, count: usize| bytes[start..start + count * N].as_chunks::<N>().0;
    let convert = |start: usize, out: &mut [f32]| {
        let stored = run(start, out.len());
        out.iter_mut().zip(stored).for_each(|(out, stored)| *out = value(*stored));
    };
    if bands == 1 && spacing == N {
        return convert(starts[0], out);
    }
    let mut whole_cols = 0;
    if spacing == N && bands >= LANES {
        // Lines are packed, so squares of them turn into pixels within registers.
        whole_cols = cols / LANES * LANES;
        for col in (0..whole_cols).step_by(LANES) {
            for band in (0..bands).step_by(LANES).map(|band| band.min(bands - LANES)) {
                let mut lines = [[0.0; LANES]; LANES];
                for (line, start) in lines.iter_mut().zip(&starts[band..band + LANES]) {
                    convert(start + col * N, line);
                }
                for (pixel, col) in f32x8::transpose(bytemuck::cast(lines)).iter().zip(col..) {
                    out[col * bands + band..][..LANES].copy_from_slice(pixel.as_array());
                }
            }
        }
    }
    // Bands that are neighbours in the file convert together.
    let groups = starts.chunk_by(|a, b| a + N == *b).map(|group| (group[0], group.len()));
    let groups = groups.collect_vec();
    for (col, mut pixel) in out.chunks_exact_mut(bands).enumerate().skip(whole_cols) {
        for &(start, count) in &groups {
            convert(start + col * spacing, pixel.split_off_mut(..count).expect("a value a band"));
        }
    }
}
