//! The kinds of raster file, each brought to one shape.

mod cube;
mod dataset;
mod envi;
mod envi_header;
mod envi_map;
mod fault;
mod generic;
mod label;
mod lines;
mod local;
mod locate;
mod number;
mod raw;
mod special;
mod statements;
mod system;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(super) use dataset::transfer;
pub use envi_header::EnviHeader;
pub(super) use fault::Fault;
pub(super) use generic::CLASS_NAME_KEY;
pub(super) use lines::{Cursor, Lines};
pub(super) use local::require as require_local;
pub(super) use locate::extension;
pub(super) use number::Number;
pub(super) use statements::{StatedBand, Statements};

use super::fill::Encoding;
use super::{Band, point_cloud};
use crate::geo::{Grid, Pixel, PixelRect, prepare_gdal, with_warnings};
use crate::raster::Rgb;
use locate::Located;

/// An open raster: what its files mean, and the way to its numbers.
#[derive(Clone)]
pub(super) struct Raster {
    pub files: Vec<PathBuf>,
    pub grid: Grid,
    pub bands: Vec<Band>,
    /// One for each band.
    pub encodings: Vec<Encoding>,
    /// The unit of the first band's values, in the file's words.
    pub unit: Option<String>,
    /// The numbers at the ends of its type, if that is an integer wider than a byte.
    pub extremes: &'static [f64],
    /// Indexed by class number, as far as they go.
    pub class_names: Vec<String>,
    /// Indexed by class number, as far as they go.
    pub class_colours: Vec<Rgb>,
    /// What was assumed where the files are silent or unclear, a sentence each.
    pub assumptions: Vec<String>,
    /// What GDAL warned of.
    pub warnings: Vec<String>,
    pub source: Arc<dyn Source>,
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

    /// The same for the first band, keeping the digits that an `f32` would lose.
    fn read_precisely(&self, window: PixelRect, step: u32, out: &mut [f64]) -> Result<(), Fault> {
        let mut narrow = vec![0.0; out.len()];
        self.read(window, step, &[0], &mut narrow)?;
        out.iter_mut().zip(narrow).for_each(|(out, value)| *out = value.into());
        Ok(())
    }

    /// What [`Self::read`] gives for single pixels, which are in raster order.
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
    let located = locate::locate(&path)?;
    let (raster, warnings) = with_warnings(|| match located {
        Located::Envi { header, data } => envi::open(&header, data),
        Located::Arrays(path) => cube::open(&path)?.map_or_else(|| generic::open(&path, None), Ok),
        Located::Other { path, header } => generic::open(&path, header.as_ref()),
    });
    let mut raster = raster?;
    raster.warnings.extend(warnings);
    Ok(raster)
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
