//! The kinds of raster file, each brought to one shape.

mod dataset;
mod emit;
mod envi;
mod envi_header;
mod fault;
mod generic;
mod lines;
mod local;
mod locate;
mod number;
mod raw;

use std::path::{Path, PathBuf};

pub(super) use dataset::transfer;
pub use envi_header::EnviHeader;
pub(super) use fault::Fault;
pub(super) use generic::CLASS_NAME_KEY;
pub(super) use lines::{Cursor, Lines};
pub(super) use local::require as require_local;
pub(super) use locate::extension;
pub(super) use number::Number;

use super::fill::Encoding;
use super::{Band, point_cloud};
use crate::geo::{Grid, Pixel, PixelRect, prepare_gdal};
use crate::raster::Rgb;
use locate::Located;

/// An open raster: what its files state, and the way to its numbers.
pub(super) struct Raster {
    pub files: Vec<PathBuf>,
    pub grid: Grid,
    pub bands: Vec<Band>,
    /// One for each band.
    pub encodings: Vec<Encoding>,
    /// The unit of the first band's values; may be empty.
    pub unit: String,
    /// Indexed by class number, as far as they go.
    pub class_names: Vec<String>,
    /// Indexed by class number, as far as they go.
    pub class_colours: Vec<Rgb>,
    pub source: Box<dyn Source>,
}

pub(super) trait Source: Send + Sync {
    /// Puts the stored numbers of every `step`th pixel into `out`, by row, column and band.
    /// The window lies in the grid, the bands exist, and neither is empty.
    fn read(
        &self,
        window: PixelRect,
        step: u32,
        bands: &[usize],
        out: &mut [f32],
    ) -> Result<(), Fault>;

    /// The same for single pixels, which are in raster order.
    fn pick(&self, pixels: &[Pixel], bands: &[usize], mut out: &mut [f32]) -> Result<(), Fault> {
        const COLUMNS_A_READ: u32 = 1024;
        let stretch = |pixel: &Pixel| (pixel.row, pixel.col / COLUMNS_A_READ);
        let mut line = Vec::new();
        for pixels in pixels.chunk_by(|a, b| stretch(a) == stretch(b)) {
            let window = PixelRect::between(pixels[0], pixels[pixels.len() - 1]);
            line.resize(window.width as usize * bands.len(), 0.0);
            self.read(window, 1, bands, &mut line)?;
            for pixel in pixels {
                let out = out.split_off_mut(..bands.len()).expect("a value for each band");
                let start = (pixel.col - window.col) as usize * bands.len();
                out.copy_from_slice(&line[start..start + bands.len()]);
            }
        }
        Ok(())
    }

    /// What [`Self::read`] gives, but in whichever order is quickest to get.
    fn lines(
        &self,
        window: PixelRect,
        step: u32,
        bands: &[usize],
        lines: &mut Lines,
    ) -> Result<(), Fault> {
        lines.fill_by_pixel(window.shape_at(step), bands.len(), |out| {
            self.read(window, step, bands, out)
        })
    }

    /// How [`Self::lines`] writes its numbers.
    fn number(&self) -> Number {
        Number::default()
    }

    /// How many rows are worth one read, and are still in the cache when they are used.
    fn strip_rows(&self, width: u32, bands: usize) -> usize {
        const VALUES: usize = 1 << 18;
        (VALUES / (width as usize * bands)).max(1)
    }
}

/// Opens the raster that `path` is any part of.
pub(super) fn open(path: &Path) -> Result<Raster, Fault> {
    prepare_gdal();
    let path = local::require(path)?;
    if point_cloud::is_named(&path) {
        return point_cloud::open(&path);
    }
    match locate::locate(&path)? {
        Located::Envi { header, data } => envi::open(header, data),
        Located::NetCdf(path) => emit::open(&path)?.map_or_else(|| generic::open(&path), Ok),
        Located::Other(path) => generic::open(&path),
    }
}

/// A plain grid, unless the sizes are those of a broken header.
fn plausible_grid(width: usize, height: usize, bands: usize) -> Result<Grid, Fault> {
    const LONGEST_SIDE: usize = 2_000_000;
    const MOST_BANDS: usize = 65_536;
    let sides = 1..=LONGEST_SIDE;
    if sides.contains(&width) && sides.contains(&height) && (1..=MOST_BANDS).contains(&bands) {
        return Ok(Grid::plain(width as u32, height as u32));
    }
    Err(format!(
        "claims {width} × {height} pixels in {bands} bands; an image has 1 to {LONGEST_SIDE} \
         pixels a side and 1 to {MOST_BANDS} bands"
    )
    .into())
}
