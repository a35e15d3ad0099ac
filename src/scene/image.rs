use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use ndarray::{Array2, Array3};

use super::Band;
use super::fill::{self, Decoder, Margin};
use super::format::{self, Fault, Raster};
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

    /// What was assumed where the file is silent or unclear, a sentence each.
    pub fn assumptions(&self) -> &[String] {
        &self.raster.assumptions
    }

    /// What GDAL warned of while it opened the file.
    pub fn warnings(&self) -> &[String] {
        &self.raster.warnings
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
        assert!(step > 0, "a step of 0 reads nothing");
        let (rows, cols) = window.shape_at(step);
        let read =
            |bands: &[usize], out: &mut [f32]| self.raster.source.read(window, step, bands, out);
        let values = if self.has_any(window, bands)? {
            self.decoded(rows * cols, bands, read)?
        } else {
            vec![]
        };
        Ok(Array3::from_shape_vec((rows, cols, bands.len()), values).expect("sized to the window"))
    }

    /// Scattered pixels, which must be in raster order, a row each: scaled, with NaN for fill.
    pub fn pick(&self, pixels: &[Pixel], bands: &[usize]) -> Result<Array2<f32>> {
        assert!(pixels.is_sorted(), "pixels are picked in raster order");
        if let Some(pixel) = pixels.iter().find(|pixel| !self.grid().bounds().contains(**pixel)) {
            return Err(self.outside(format_args!("pixel {pixel}")));
        }
        let read = |bands: &[usize], out: &mut [f32]| self.raster.source.pick(pixels, bands, out);
        let has_any = self.has_any(self.grid().bounds(), bands)? && !pixels.is_empty();
        let values = if has_any { self.decoded(pixels.len(), bands, read)? } else { vec![] };
        Ok(Array2::from_shape_vec((pixels.len(), bands.len()), values).expect("a row a pixel"))
    }

    /// The values of the pixels whose stored numbers `read` gives for any bands.
    fn decoded(
        &self,
        pixels: usize,
        bands: &[usize],
        read: impl Fn(&[usize], &mut [f32]) -> Result<(), Fault>,
    ) -> Result<Vec<f32>> {
        let stored = |bands: &[usize]| {
            let mut values = vec![0.0; pixels * bands.len()];
            read(bands, &mut values).map(|()| values).map_err(|why| self.error(why))
        };
        let mut values = stored(bands)?;
        // A few dark bands prove nothing, so a pixel is blank only if the witnesses agree.
        let (decoder, margin) = (self.decoder(bands).1, self.margin());
        let is_doubtful = |pixel: &[f32]| margin.is_blank(pixel) && !decoder.is_all_fill(pixel);
        if self.holds_spectra() && values.chunks(bands.len()).any(is_doubtful) {
            let witnesses = self.witness_bands();
            let evidence = stored(&witnesses)?;
            for (pixel, evidence) in
                values.chunks_mut(bands.len()).zip(evidence.chunks(witnesses.len()))
            {
                let agree = margin.is_blank(evidence) && margin.matches(pixel[0], evidence[0]);
                if agree && margin.is_blank(pixel) {
                    pixel.fill(f32::NAN);
                }
            }
        }
        decoder.pixels(&mut values);
        Ok(values)
    }

    /// What decodes `bands`, and what a batch must hold for it: those, and then other witnesses.
    pub(super) fn decoder(&self, bands: &[usize]) -> (Vec<usize>, Decoder) {
        let mut fetched = bands.to_vec();
        let place = |witness: usize| {
            fetched.iter().position(|&band| band == witness).unwrap_or_else(|| {
                fetched.push(witness);
                fetched.len() - 1
            })
        };
        let witnesses = if self.holds_spectra() { self.witness_bands() } else { Vec::new() };
        let witnesses = witnesses.into_iter().map(place).collect();
        let encodings = bands.iter().map(|&band| self.raster.encodings[band]);
        (fetched, Decoder::new(encodings, witnesses, self.margin()))
    }

    fn margin(&self) -> Margin {
        let measures_light = self.bands().iter().any(|band| band.wavelength_nm.is_some());
        let keeps_sign = self.raster.encodings.iter().all(|e| e.gain > 0.0 && e.offset <= 0.0);
        if measures_light && keeps_sign { Margin::Dark } else { Margin::Flat }
    }

    fn holds_spectra(&self) -> bool {
        self.bands().len() >= fill::SPECTRAL_BANDS
    }

    /// A few good bands across the spectrum, which tell whether a pixel holds data.
    pub(super) fn witness_bands(&self) -> Vec<usize> {
        let any_good = self.bands().iter().any(|band| !band.flagged_bad);
        let good = self.bands().iter().positions(|band| band.flagged_bad != any_good).collect_vec();
        [1, 3, 5, 7].map(|eighths| good[good.len() * eighths / 8]).into_iter().dedup().collect()
    }

    /// Whether there is anything to read. Fails if any of it is not in the image.
    pub(crate) fn has_any(&self, window: PixelRect, bands: &[usize]) -> Result<bool> {
        if let Some(band) = bands.iter().find(|band| **band >= self.bands().len()) {
            return Err(self.error(format_args!("has no band {}", band + 1)));
        }
        let has_any = window.area() > 0 && !bands.is_empty();
        if has_any && window.intersection(self.grid().bounds()) != Some(window) {
            let PixelRect { col, row, width, height } = window;
            return Err(self.outside(format_args!("the {width} × {height} area at {col},{row}")));
        }
        Ok(has_any)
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

    /// A raster to make another view from, which reads the same stored numbers just as fast.
    pub(super) fn raster_to_restate(&self) -> Raster {
        Raster::clone(&self.raster)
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
