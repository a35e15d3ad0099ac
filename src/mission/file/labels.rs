//! Painted rasters as text: spans of four little-endian `u32` (row, first column, length, label)
//! in raster order, compressed with zlib, in base64.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::bufread::{ZlibDecoder, ZlibEncoder};
use itertools::Itertools;

use super::{MAX_BYTES, damaged};
use crate::Result;
use crate::geo::PixelRect;
use crate::raster::{Label, Labels, Span};

pub fn encode(labels: &Labels) -> String {
    let spans = labels.spans(labels.bounds());
    let numbers = spans.flat_map(|(Span { row, cols }, label)| {
        [row, cols.start, cols.end - cols.start, label.into()]
    });
    let bytes = numbers.flat_map(u32::to_le_bytes).collect_vec();
    let mut compressed = Vec::new();
    let mut encoder = ZlibEncoder::new(bytes.as_slice(), Compression::default());
    encoder.read_to_end(&mut compressed).expect("reading from memory cannot fail");
    BASE64_STANDARD.encode(compressed)
}

pub fn decode(text: &str, bounds: PixelRect) -> Result<Labels> {
    let compressed = BASE64_STANDARD.decode(text).map_err(damaged)?;
    let mut bytes = Vec::new();
    let mut decoder = ZlibDecoder::new(compressed.as_slice()).take(MAX_BYTES);
    decoder.read_to_end(&mut bytes).map_err(damaged)?;

    let numbers = bytes.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes));
    let span = |(row, col, length, label): (u32, u32, u32, u32)| {
        let end =
            col.checked_add(length).filter(|&end| end <= bounds.width && row < bounds.height)?;
        Some((Span { row, cols: col..end }, Label::try_from(label).ok()?))
    };
    let in_order = |spans: &Vec<(Span, Label)>| {
        let mut pairs = spans.iter().map(|(span, _)| span).tuple_windows();
        pairs.all(|(a, b)| (a.row, a.cols.end) <= (b.row, b.cols.start))
    };
    let spans: Option<Vec<_>> = numbers.tuples().map(span).collect();
    let spans = spans.filter(in_order).filter(|_| decoder.limit() > 0);
    let spans = spans.ok_or_else(|| damaged("a painted map does not fit the grid"))?;

    let mut labels = Labels::new(bounds.width, bounds.height);
    labels.paint(spans, |new, _| new);
    Ok(labels)
}
