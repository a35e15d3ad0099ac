use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use ndarray::Array3;

use super::format::{self, Raster};
use super::{Band, fill};
use crate::geo::{Grid, Pixel, PixelRect, Registration};
use crate::{Error, Result};

/// A raster on disk, read a window at a time by any number of threads.
///
/// Clones share the open file, and only clones are equal.
#[derive(Clone)]
pub struct Image {
    path: Arc<Path>,
    raster: Arc<Raster>,
}

impl Image {
    /// Opens a raster by its header, its label or its data file. It must hold some data.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let image = Self::open_even_if_blank(path.as_ref())?;
        image.require_data()?;
        Ok(image)
    }

    pub(super) fn open_even_if_blank(path: &Path) -> Result<Self> {
        let raster = format::open(path).map_err(|fault| Error::file(path, fault))?;
        Ok(Self { path: path.into(), raster: Arc::new(raster) })
    }

    /// The file that it was opened by.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// All the files that it consists of.
    pub fn files(&self) -> Vec<PathBuf> {
        self.raster.files.clone()
    }

    /// Its size and place.
    pub fn grid(&self) -> &Grid {
        &self.raster.grid
    }

    /// Its bands in file order, which need not be the order of their wavelengths.
    pub fn bands(&self) -> &[Band] {
        &self.raster.bands
    }

    /// The band nearest to a wavelength, among those that are not flagged bad.
    pub fn nearest_band(&self, nm: f64) -> Option<usize> {
        let usable = self.bands().iter().enumerate().filter(|(_, band)| !band.flagged_bad);
        let gaps =
            usable.filter_map(|(index, band)| Some((index, (band.wavelength_nm? - nm).abs())));
        gaps.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
    }

    /// Every band of one pixel, scaled, with NaN for fill.
    pub fn spectrum(&self, pixel: Pixel) -> Result<Vec<f32>> {
        if !self.grid().bounds().contains(pixel) {
            return Err(self.outside(format_args!("pixel {pixel}")));
        }
        let bands = (0..self.bands().len()).collect_vec();
        Ok(self.read(PixelRect::between(pixel, pixel), 1, &bands)?.into_iter().collect())
    }

    /// Every `step`th pixel of every `step`th row of `window`, scaled, with NaN for fill.
    ///
    /// The array is indexed by row, column and place in `bands`, in standard layout. A strided read
    /// of millions of pixels comes from the file's overviews, if it has any.
    pub fn read(&self, window: PixelRect, step: u32, bands: &[usize]) -> Result<Array3<f32>> {
        let mut values = self.read_stored(window, step, bands)?;
        if !values.is_empty() {
            let spectral = self.bands().len() >= fill::SPECTRAL_BANDS;
            let values = values.as_mut_slice();
            if spectral && values.chunks(bands.len()).any(fill::is_blank) {
                self.mark_blanks(values, window, step, bands.len())?;
            }
            let encodings = bands.iter().map(|&band| self.raster.encodings[band]).collect_vec();
            fill::decode(values, &encodings, spectral);
        }
        let (rows, cols) = window.shape_at(step);
        Ok(Array3::from_shape_vec((rows, cols, bands.len()), values).expect("sized to the window"))
    }

    /// A few dark bands prove nothing, so a pixel is blank only if the witnesses agree.
    fn mark_blanks(
        &self,
        values: &mut [f32],
        at: PixelRect,
        step: u32,
        bands: usize,
    ) -> Result<()> {
        let witnesses = self.witness_bands();
        let evidence = self.read_stored(at, step, &witnesses)?;
        for (pixel, evidence) in values.chunks_mut(bands).zip(evidence.chunks(witnesses.len())) {
            if pixel[0] == evidence[0] && fill::is_blank(evidence) && fill::is_blank(pixel) {
                pixel.fill(f32::NAN);
            }
        }
        Ok(())
    }

    /// A few good bands across the spectrum, which tell whether a pixel holds data.
    pub(super) fn witness_bands(&self) -> Vec<usize> {
        let any_good = self.bands().iter().any(|band| !band.flagged_bad);
        let good = self.bands().iter().positions(|band| band.flagged_bad != any_good).collect_vec();
        [1, 3, 5, 7].map(|eighths| good[good.len() * eighths / 8]).into_iter().dedup().collect()
    }

    fn read_stored(&self, window: PixelRect, step: u32, bands: &[usize]) -> Result<Vec<f32>> {
        assert!(step > 0, "a step of 0 reads nothing");
        if let Some(band) = bands.iter().find(|band| **band >= self.bands().len()) {
            return Err(self.error(format_args!("has no band {}", band + 1)));
        }
        let (rows, cols) = window.shape_at(step);
        if rows * cols * bands.len() == 0 {
            return Ok(Vec::new());
        }
        if window.intersection(self.grid().bounds()) != Some(window) {
            let PixelRect { col, row, width, height } = window;
            return Err(self.outside(format_args!("the {width} × {height} area at {col},{row}")));
        }
        let mut values = vec![0.0; rows * cols * bands.len()];
        self.raster.source.read(window, step, bands, &mut values).map_err(|why| self.error(why))?;
        Ok(values)
    }

    /// Lines up with the scene an image that is to serve as `role`, which takes one band.
    pub(super) fn register_single_band(&self, role: &str, scene: &Grid) -> Result<Registration> {
        match self.bands().len() {
            1 => Registration::new(scene, self.grid()).map_err(|cause| self.error(cause)),
            count => Err(self.error(format_args!("has {count} bands, but {role} has one"))),
        }
    }

    fn outside(&self, what: impl fmt::Display) -> Error {
        let Grid { width, height, .. } = self.grid();
        self.error(format_args!("{what} lies outside its {width} × {height} pixels"))
    }

    pub(super) fn error(&self, cause: impl fmt::Display) -> Error {
        Error::file(self.path(), cause)
    }

    /// Another view of the same file.
    pub(super) fn with_raster(&self, raster: Raster) -> Self {
        Self { path: self.path.clone(), raster: Arc::new(raster) }
    }

    pub(super) fn raster(&self) -> &Raster {
        &self.raster
    }
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.raster, &other.raster)
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Image").field(&self.path).finish()
    }
}
