use itertools::{Itertools, iproduct};
use ndarray::{Array2, Axis, Zip, s};
use rayon::prelude::*;

use crate::Result;
use crate::geo::{Pixel, PixelRect};
use crate::raster::Span;
use crate::scene::Image;
use crate::spectra::pca::{Pca, without_fill};
use crate::work::Progress;

/// Turns spectra into points whose distances say how unlike two pixels are, in units of the spread
/// of the whole area. The shape of a spectrum counts for much, and its brightness for little.
pub(super) struct Likeness<'a> {
    image: &'a Image,
    pca: &'a Pca,
    typical_brightness: f32,
    weights: Feature,
}

/// The leading components of a spectrum's shape, then its brightness. Fill is NaN throughout.
pub(super) type Feature = [f32; FEATURES];
const FEATURES: usize = 8;

/// A window, cut into square cells that are each described by their top left pixel.
pub(super) struct Cells {
    pub features: Array2<Feature>,
    window: PixelRect,
    side: u32,
}

impl<'a> Likeness<'a> {
    pub fn fit(
        image: &'a Image,
        pca: &'a Pca,
        area: PixelRect,
        progress: &Progress,
    ) -> Result<Self> {
        const SAMPLE_PIXELS: usize = 4000;
        // Components with less than this share of the variance are mostly noise.
        const NOISE_SHARE: f32 = 0.01;

        let spectra = image.sample(area, pca.bands(), SAMPLE_PIXELS, progress)?;
        let spectra = without_fill(spectra.view());
        let brightness = spectra.map_axis(Axis(1), |spectrum| spectrum.dot(&spectrum).sqrt());
        let typical_brightness = brightness.mean().filter(|mean| mean.is_normal()).unwrap_or(1.0);
        let unweighted = Self { image, pca, typical_brightness, weights: [1.0; FEATURES] };

        let sample = Array2::from(unweighted.features(spectra));
        if sample.is_empty() {
            return Ok(unweighted);
        }
        // Half-way to whitening: absorptions count beside the continuum, and noise stays small.
        let variances = sample.var_axis(Axis(0), 0.0);
        let floor = NOISE_SHARE * variances.sum() + f32::EPSILON.powi(2);
        let mut weights = variances.mapv(|variance| (variance + floor).powf(-0.25));
        // Brightness gets no such help, or shade would stand out wherever the ground varies little.
        weights[FEATURES - 1] = weights.iter().copied().fold(f32::INFINITY, f32::min);
        let spread = (&variances * weights.pow2()).sum().sqrt().max(f32::EPSILON);
        Ok(Self { weights: std::array::from_fn(|axis| weights[axis] / spread), ..unweighted })
    }

    /// Cells are single pixels, unless the window is too large to read in a second or so.
    pub fn read(&self, window: PixelRect, progress: &Progress) -> Result<Cells> {
        const MOST_CELLS: usize = 1 << 20;
        const MOST_VALUES: usize = 1 << 27;
        let most_cells = MOST_CELLS.min(MOST_VALUES / self.pca.bands().len());
        let side = (window.area() as f64 / most_cells as f64).sqrt().ceil().max(1.0) as u32;

        let mut features = Array2::from_elem(window.shape_at(side), [0.0; FEATURES]);
        progress.begin(features.nrows());
        features.outer_iter_mut().into_par_iter().enumerate().try_for_each(
            |(index, mut line)| {
                let row = PixelRect { row: window.row + index as u32 * side, height: 1, ..window };
                let spectra = self.pca.spectra(self.image, row, side)?;
                line.assign(&ndarray::aview1(&self.features(spectra)));
                progress.advance(1)
            },
        )?;
        Ok(Cells { features: despeckled(&features), window, side })
    }

    fn features(&self, mut spectra: Array2<f32>) -> Vec<Feature> {
        // Half the light counts like a spectral angle of about one degree.
        const BRIGHTNESS_WEIGHT: f32 = 0.03;
        // Keeps the logarithm from magnifying the noise of black ground.
        const DARK: f32 = 0.1;
        // Below this share of the typical brightness, a shape is ever more noise and counts ever less.
        const DIM: f32 = 0.5;

        let has_shape = spectra.ncols() >= 3;
        let mut brightness = Vec::with_capacity(spectra.nrows());
        for mut spectrum in spectra.outer_iter_mut() {
            let relative = spectrum.dot(&spectrum).sqrt() / self.typical_brightness;
            if has_shape && relative > 0.0 {
                spectrum *= relative.recip();
            }
            brightness.push(relative);
        }
        let shapes = self.pca.scores(spectra.view()) / self.typical_brightness;
        let feature = |(shape, brightness): (ndarray::ArrayView1<f32>, f32)| {
            if !brightness.is_finite() {
                return [f32::NAN; FEATURES];
            }
            let trust = if has_shape { (brightness / DIM).min(1.0) } else { 1.0 };
            let mut feature: Feature =
                std::array::from_fn(|i| trust * shape.get(i).unwrap_or(&0.0));
            feature[FEATURES - 1] = BRIGHTNESS_WEIGHT * (brightness + DARK).ln();
            std::array::from_fn(|axis| feature[axis] * self.weights[axis])
        };
        shapes.outer_iter().zip(brightness).map(feature).collect()
    }
}

impl Cells {
    /// The cell that holds a pixel of the window, as a pixel of the grid of cells.
    pub fn holding(&self, pixel: Pixel) -> Pixel {
        let Self { window, side, .. } = self;
        Pixel::new((pixel.col - window.col) / side, (pixel.row - window.row) / side)
    }

    /// The pixels of tagged spans of cells. Raster order is kept.
    pub fn pixels<T: Copy>(&self, spans: impl IntoIterator<Item = (Span, T)>) -> Vec<(Span, T)> {
        let Self { window, side, .. } = *self;
        let col = |cell: u32| (window.col + cell * side).min(window.cols().end);
        let row = |cell: u32| (window.row + cell * side).min(window.rows().end);
        let mut pixels = Vec::new();
        for (cell_row, spans) in &spans.into_iter().chunk_by(|(span, _)| span.row) {
            let spans = spans.collect_vec();
            pixels.extend(iproduct!(row(cell_row)..row(cell_row + 1), &spans).map(
                |(row, (Span { cols, .. }, tag))| {
                    (Span { row, cols: col(cols.start)..col(cols.end) }, *tag)
                },
            ));
        }
        pixels
    }
}

pub(super) fn is_fill(feature: &Feature) -> bool {
    feature[0].is_nan()
}

pub(super) fn squared_distance(a: &Feature, b: &Feature) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum()
}

/// The square of cells within `reach` of one, as far as the grid goes.
pub(super) fn around<T>(
    cells: &Array2<T>,
    (row, col): (usize, usize),
    reach: usize,
) -> ndarray::ArrayView2<'_, T> {
    let near = |at: usize, length: usize| at.saturating_sub(reach)..(at + reach + 1).min(length);
    cells.slice(s![near(row, cells.nrows()), near(col, cells.ncols())])
}

/// A 3 × 3 median, which takes out noise and leaves edges sharp. A cell stands in for those of its
/// neighbours that are missing.
fn despeckled(features: &Array2<Feature>) -> Array2<Feature> {
    use wide::f32x8;
    let sorted = |[a, b, c]: [f32x8; 3]| {
        let (low, high) = (a.min(b), a.max(b));
        [low.min(c), low.max(high.min(c)), high.max(c)]
    };
    Zip::indexed(features).par_map_collect(|(row, col), own| {
        if is_fill(own) {
            return *own;
        }
        let three = |at: usize| [at.wrapping_sub(1), at, at + 1];
        let value = |at| f32x8::from(*features.get(at).filter(|f| !is_fill(f)).unwrap_or(own));
        let [a, b, c] = three(row).map(|row| sorted(three(col).map(|col| value((row, col)))));
        // Of three sorted rows, only the highest low, the middle middle and the lowest high can be
        // the median.
        let candidates = [0, 1, 2].map(|rank| sorted([a[rank], b[rank], c[rank]])[2 - rank]);
        sorted(candidates)[1].to_array()
    })
}
