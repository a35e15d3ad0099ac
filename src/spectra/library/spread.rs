use itertools::Itertools;
use ndarray::{Array2, s};
use rayon::prelude::*;

use crate::geo::PixelRect;
use crate::raster::{Label, Labels, Span};
use crate::scene::Image;
use crate::work::Progress;
use crate::{Error, Result};

/// The mean spectrum of an area, and how far its pixels stray from it.
#[derive(Clone, Debug, PartialEq)]
pub struct Spread {
    /// For each of the image's bands; NaN where all is fill.
    pub mean: Vec<f32>,
    /// The standard deviation in each band.
    pub deviation: Vec<f32>,
    /// The pixels that hold data.
    pub pixels: u64,
}

/// Rows to a task. Tasks are summed in order, so the threads do not affect the result.
const ROWS_A_TASK: u32 = 32;

impl Spread {
    /// Of the pixels under `spans`, which lie in the image in raster order. Fails if none has data.
    pub fn of_spans(image: &Image, spans: &[Span], progress: &Progress) -> Result<Self> {
        progress.begin(spans.len());
        let tasks = spans.chunk_by(|a, b| a.row / ROWS_A_TASK == b.row / ROWS_A_TASK).collect_vec();
        let parts = tasks.into_par_iter().map(|spans| moments(image, spans, progress));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        let total =
            parts.iter().fold(Array2::zeros((image.bands().len(), 3)), |sum, part| sum + part);
        let pixels = total.column(0).fold(0.0, |most: f64, &count| most.max(count)) as u64;
        if pixels == 0 {
            return Err(Error::invalid("the area has no pixels that hold data"));
        }
        let of_bands = total.rows().into_iter().map(|band| {
            let (mean, mean_square) = (band[1] / band[0], band[2] / band[0]);
            (mean as f32, (mean_square - mean * mean).abs().sqrt() as f32)
        });
        let (mean, deviation) = of_bands.unzip();
        Ok(Self { mean, deviation, pixels })
    }

    /// Of the pixels of `area` that have this label.
    pub fn of_label(
        image: &Image,
        labels: &Labels,
        label: Label,
        area: PixelRect,
        progress: &Progress,
    ) -> Result<Self> {
        let spans = labels.spans(area).filter_map(|(span, found)| (found == label).then_some(span));
        Self::of_spans(image, &spans.collect_vec(), progress)
    }
}

/// For each band the count, sum and sum of squares of its values. A row is read once, however
/// speckled it is.
fn moments(image: &Image, spans: &[Span], progress: &Progress) -> Result<Array2<f64>> {
    let bands = (0..image.bands().len()).collect_vec();
    let mut moments = vec![[0.0; 3]; bands.len()];
    for spans in spans.chunk_by(|a, b| a.row == b.row && a.cols.end <= b.cols.start) {
        let (row, start, end) =
            (spans[0].row, spans[0].cols.start, spans[spans.len() - 1].cols.end);
        let line = image.read(PixelRect::spanning(start..end, row..row + 1), 1, &bands)?;
        for col in spans.iter().flat_map(|span| span.cols.clone()) {
            let pixel = line.slice(s![0, (col - start) as usize, ..]);
            for ([count, sum, squares], &value) in moments.iter_mut().zip(pixel) {
                if !value.is_nan() {
                    *count += 1.0;
                    *sum += f64::from(value);
                    *squares += f64::from(value).powi(2);
                }
            }
        }
        progress.advance(spans.len())?;
    }
    Ok(moments.into())
}
