use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use ndarray::{Array3, s};

use super::Image;
use crate::Result;
use crate::geo::{Alignment, Grid, PixelRect, Registration};

/// A further image, laid over the scene at its own resolution. Only clones are equal.
///
/// It is read on a grid that is the scene's with each pixel cut into `fineness` × `fineness`.
#[derive(Clone)]
pub struct Overlay {
    image: Image,
    registration: Arc<Registration>,
    fineness: u32,
    has_palette: bool,
}

/// Finer grids than this lose their place in the 24 bits of a shader's numbers.
const LONGEST_SIDE: u32 = 1 << 23;

impl Overlay {
    /// Opens an image that overlaps the scene's `grid`. If either has no projection, it is
    /// stretched over the scene, and control points do the rest.
    pub fn open(path: &Path, grid: &Grid, alignment: Alignment) -> Result<Self> {
        let image = Image::open(path)?;
        let coloured = image.in_palette_colours();
        let (has_palette, image) = (coloured.is_some(), coloured.unwrap_or(image));
        let registration = match grid.is_placed() && image.grid().is_placed() {
            true => Registration::new(grid, image.grid()).map_err(|cause| image.error(cause))?,
            false => Registration::stretched(grid, image.grid()),
        };
        let registration = registration.aligned(alignment);
        // The slack keeps an image on the scene's own grid from counting as finer.
        let per_pixel = 0.95 * registration.pixels_per_pixel(grid.bounds().middle());
        let finest = 1 << (LONGEST_SIDE / grid.width.max(grid.height)).max(1).ilog2();
        let fineness = (per_pixel.ceil() as u32).clamp(1, finest).next_power_of_two();
        Ok(Self { image, registration: registration.into(), fineness, has_palette })
    }

    /// The image on its own grid.
    pub fn image(&self) -> &Image {
        &self.image
    }

    /// Whether its bands are the red, green and blue of the file's palette, from 0 to 255.
    pub fn has_palette(&self) -> bool {
        self.has_palette
    }

    /// The pixels of its fine grid along a side of one of the scene's: a power of two.
    pub fn fineness(&self) -> u32 {
        self.fineness
    }

    /// Like [`Image::read`] for a window of the fine grid, with NaN beyond the image's edges.
    pub fn read(&self, window: PixelRect, step: u32, bands: &[usize]) -> Result<Array3<f32>> {
        let (rows, cols) = window.shape_at(step);
        let in_scene = |col: usize, row: usize| {
            [(window.col, col), (window.row, row)].map(|(first, index)| {
                (f64::from(first + index as u32 * step) + 0.5) / f64::from(self.fineness)
            })
        };
        let line = |row| self.registration.line(in_scene(0, row), in_scene(cols - 1, row), cols);
        let bounds = self.image.grid().bounds();
        let pixels = (0..rows).flat_map(line).map(|at| bounds.pixel_at(at)).collect_vec();

        let mut values = Array3::from_elem((rows, cols, bands.len()), f32::NAN);
        let extent = |along: fn(&crate::geo::Pixel) -> u32| {
            pixels
                .iter()
                .flatten()
                .map(along)
                .minmax()
                .into_option()
                .map(|(low, high)| low..high + 1)
        };
        let Some((across, down)) = extent(|pixel| pixel.col).zip(extent(|pixel| pixel.row)) else {
            return Ok(values);
        };
        let covered = PixelRect::spanning(across, down);
        let own_step = ((covered.area() as f64 / (2 * rows * cols) as f64).sqrt() as u32).max(1);
        let own = self.image.read(covered, own_step, bands)?;
        for (mut out, pixel) in values.rows_mut().into_iter().zip(pixels) {
            if let Some(pixel) = pixel {
                let [row, col] = [pixel.row - covered.row, pixel.col - covered.col]
                    .map(|at| (at / own_step) as usize);
                out.assign(&own.slice(s![row, col, ..]));
            }
        }
        Ok(values)
    }
}

impl PartialEq for Overlay {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.registration, &other.registration)
    }
}

impl std::fmt::Debug for Overlay {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Overlay").field(&self.image.path()).finish()
    }
}
