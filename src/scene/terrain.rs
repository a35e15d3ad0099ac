use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ndarray::{Array2, Axis};

use super::blocks::Blocks;
use super::{HeightScale, Image};
use crate::Result;
use crate::geo::{Alignment, Grid, Pixel, PixelRect, Registration, Ruler};

/// An elevation model at its own resolution and projection, asked in the scene's pixel positions.
///
/// Heights are interpolated between the model's pixels, so that a coarse model has slopes and not
/// steps. Clones share a cache, and only clones are equal.
#[derive(Clone)]
pub struct Terrain(Arc<Model>);

struct Model {
    blocks: Blocks,
    registration: Registration,
}

impl Terrain {
    /// Opens a single-band raster of heights that overlaps the scene's `grid`.
    pub fn open(path: impl AsRef<Path>, grid: &Grid) -> Result<Self> {
        Self::open_aligned(path, grid, Alignment::default())
    }

    /// The same for a model that control points have moved.
    pub fn open_aligned(path: impl AsRef<Path>, grid: &Grid, alignment: Alignment) -> Result<Self> {
        let image = Image::open(path)?;
        let registration =
            image.register_single_band("an elevation model", grid)?.aligned(alignment);
        let heights = HeightScale::of(&image)?.apply(&image);
        Ok(Self(Arc::new(Model { blocks: Blocks::new(heights), registration })))
    }

    /// Whether an image looks like heights rather than brightness: one band on a map, with neither
    /// the range of bytes or reflectances nor slopes that would average over 45°.
    pub fn is_likely(image: &Image) -> Result<bool> {
        const SIDE: u32 = 256;
        let grid = image.grid();
        let Ok(ruler) = Ruler::new(grid) else { return Ok(false) };
        if !matches!(image.bands(), [band] if band.wavelength_nm.is_none()) {
            return Ok(false);
        }
        let middle = |side: u32| side.saturating_sub(SIDE) / 2..side.min((side + SIDE) / 2);
        let window = PixelRect::spanning(middle(grid.width), middle(grid.height));
        let values = image.read(window, 1, &[0])?;
        let data = || values.iter().filter(|value| !value.is_nan());
        let is_brightness = data()
            .all(|value| value.fract() == 0.0 && (0.0..256.0).contains(value))
            || data().all(|value| (-0.1..1.5).contains(value));
        let rises =
            values.windows((1, 2, 1)).into_iter().map(|pair| pair[[0, 1, 0]] - pair[[0, 0, 0]]);
        let rises: Vec<f64> =
            rises.filter(|rise| !rise.is_nan()).map(|rise| rise.abs().into()).collect();
        let run_m = ruler.pixel_size_m(window.middle())[0] * rises.len() as f64;
        Ok(!is_brightness && rises.iter().sum::<f64>() < run_m)
    }

    /// The file that it was opened by.
    pub fn path(&self) -> &Path {
        self.0.blocks.image().path()
    }

    /// All the files that it consists of.
    pub fn files(&self) -> Vec<PathBuf> {
        self.0.blocks.image().files()
    }

    /// The model's own grid.
    pub fn grid(&self) -> &Grid {
        self.0.blocks.image().grid()
    }

    /// The way from a position in the scene to one in the model.
    pub fn registration(&self) -> &Registration {
        &self.0.registration
    }

    /// Heights in metres of a window of the model's own pixels; NaN for voids. It reads the file
    /// and leaves the cache alone, so it suits one pass over a large model.
    pub fn read_heights(&self, window: PixelRect) -> Result<Array2<f32>> {
        Ok(self.0.blocks.image().read(window, 1, &[0])?.remove_axis(Axis(2)))
    }

    /// Heights in metres at every `step`th pixel of a window of the scene; NaN where there is none.
    pub fn heights(&self, window: PixelRect, step: u32) -> Result<Array2<f32>> {
        let (rows, cols) = window.shape_at(step);
        let centre = |col: usize, row: usize| {
            Pixel::new(window.col + col as u32 * step, window.row + row as u32 * step).centre()
        };
        // An overview of a fine model skips its pixels too.
        let (col, row) = (cols / 2, rows / 2);
        let spacing = self.pixels_between(centre(col, row), centre(col + 1, row));
        let model_step = 1 << (spacing as u32).max(1).ilog2();
        let mut heights = Vec::with_capacity(rows * cols);
        for row in 0..rows {
            let (first, last) = (centre(0, row), centre(cols.saturating_sub(1), row));
            heights.extend(self.along(first, last, cols, model_step)?);
        }
        Ok(Array2::from_shape_vec((rows, cols), heights).expect("sized to the window"))
    }

    /// The model's columns or rows between two positions, whichever are more, but no more than it has.
    fn pixels_between(&self, a: [f64; 2], b: [f64; 2]) -> f64 {
        let [a, b] = [a, b].map(|at| self.0.registration.position(at));
        let grid = self.grid();
        let pixels = (a[0] - b[0]).abs().max((a[1] - b[1]).abs());
        pixels.min(f64::from(grid.width.max(grid.height)))
    }

    fn along(&self, from: [f64; 2], to: [f64; 2], count: usize, step: u32) -> Result<Vec<f32>> {
        let mut cursor = self.0.blocks.cursor(step);
        let positions = self.0.registration.line(from, to, count);
        positions.into_iter().map(|at| cursor.bilinear(at)).collect()
    }
}

impl PartialEq for Terrain {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Terrain").field(&self.path()).finish()
    }
}
