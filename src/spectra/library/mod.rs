//! Spectral libraries, and mapping minerals with them. `docs/libraries.md` describes the method.
//!
//! ```no_run
//! use outcrop::spectra::library::{Background, Library, Mapper, Settings};
//! use outcrop::{scene::Image, work::Progress};
//!
//! let (image, progress) = (Image::open("cube.hdr")?, Progress::default());
//! let (library, area) = (Library::read("usgs.sli")?, image.grid().bounds());
//! let minerals = [library.mineral("alunite")?, library.mineral("kaolinite")?];
//! let background = Background::measure(&image, area, &progress)?;
//! let mapper = Mapper::new(&minerals, &background, &Settings::default())?;
//! let labels = mapper.map(&image, area, &progress)?;
//! # Ok::<(), outcrop::Error>(())
//! ```

mod background;
mod confusion;
mod continuum;
mod mapper;
mod masks;
mod portable;
mod radiance;
mod ranges;
mod read;
mod settings;
mod spectrum;
mod spread;
mod window;

use std::path::Path;

use itertools::Itertools;

pub use background::Background;
pub use continuum::remove_continuum;
pub use mapper::Mapper;
pub(super) use portable::Matching;
pub use settings::{Method, Settings};
pub use spectrum::Spectrum;
pub use spread::Spread;

use crate::scene::Lanes;
use crate::{Error, Result};
use window::{Scratch, Window};

/// Reference spectra of known materials.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Library {
    /// In the order of the file.
    pub spectra: Vec<Spectrum>,
}

/// One class of a map. A pixel shows it if it resembles any one of the specimens.
#[derive(Clone, Debug, PartialEq)]
pub struct Mineral {
    /// What the map calls it.
    pub name: String,
    /// Its reference spectra.
    pub specimens: Vec<Spectrum>,
}

/// How well one of a library's spectra resembles a pixel's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Match {
    /// An index into [`Library::spectra`].
    pub spectrum: usize,
    /// At most 1; see [`Method`].
    pub fit: f32,
}

impl Library {
    /// Reads an ENVI library by its header or data file, a USGS splib07 text file or a folder of
    /// them, or a CSV table with spectra in its columns or rows.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut spectra = read::spectra(path)?;
        spectra.retain(|spectrum| spectrum.values.iter().any(|value| !value.is_nan()));
        if spectra.is_empty() {
            return Err(Error::file(path, "holds no spectra"));
        }
        Ok(Self { spectra })
    }

    /// The indices of the spectra whose names hold every word of `text`, in any letter case. Names
    /// that begin with the first word come first.
    pub fn search(&self, text: &str) -> Vec<usize> {
        let text = text.to_lowercase();
        let words = text.split_whitespace().collect_vec();
        let names = self.spectra.iter().map(|spectrum| spectrum.name.to_lowercase()).enumerate();
        names
            .filter(|(_, name)| words.iter().all(|word| name.contains(word)))
            .sorted_by_key(|(_, name)| !words.first().is_some_and(|word| name.starts_with(word)))
            .map(|(index, _)| index)
            .collect()
    }

    /// The names of its minerals, in alphabetical order.
    pub fn mineral_names(&self) -> Vec<&str> {
        let names = self.spectra.iter().map(Spectrum::mineral);
        let distinct = names.unique_by(|name| name.to_lowercase());
        distinct.sorted_by_cached_key(|name| name.to_lowercase()).collect()
    }

    /// The mineral of this name, in any letter case, with all its specimens.
    pub fn mineral(&self, name: &str) -> Result<Mineral> {
        let wanted = name.trim().to_lowercase();
        let named = self.spectra.iter().filter(|s| s.mineral().to_lowercase() == wanted);
        let specimens = named.cloned().collect_vec();
        let first = specimens
            .first()
            .ok_or_else(|| Error::invalid(format!("the library has no mineral \"{name}\"")))?;
        Ok(Mineral { name: first.mineral().to_owned(), specimens })
    }

    /// Every spectrum that covers the range, best fit first, for a pixel with all the scene's
    /// bands. Masks and the least fit do not apply. Fill and featureless pixels match nothing.
    pub fn best_matches(
        &self,
        pixel: &[f32],
        background: &Background,
        settings: &Settings,
    ) -> Result<Vec<Match>> {
        let usable = settings.usable_bands(background)?;
        let range_nm = settings.range_nm.unwrap_or_else(|| ranges::of_bands(&usable));
        let mut window = Window::new(range_nm, &usable, settings)?;
        for (index, spectrum) in self.spectra.iter().enumerate() {
            window.add(index, &spectrum.resample(&background.bands));
        }
        if window.bands.iter().any(|&band| band >= pixel.len()) {
            return Ok(Vec::new());
        }
        let batch = pixel.iter().map(|&value| Lanes::splat(value)).collect_vec();
        let mut scratch = Scratch::default();
        let fits = window.fits(&batch, &mut scratch).map(|(spectrum, fits)| (spectrum, fits[0]));
        let fits = fits.filter(|(_, fit)| !fit.is_nan());
        let matches = fits.map(|(spectrum, fit)| Match { spectrum, fit });
        Ok(matches.sorted_by(|a, b| b.fit.total_cmp(&a.fit)).collect())
    }
}
