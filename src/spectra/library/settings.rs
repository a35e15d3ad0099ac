use itertools::Itertools;

use super::Background;
use crate::{Error, Result};

/// How spectra are matched.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// What a fit measures.
    pub method: Method,
    /// The wavelengths to compare. Without it each mineral is matched where it has absorptions.
    pub range_nm: Option<[f64; 2]>,
    /// Poorer fits stay unclassified. Without it, [`Method::default_least_fit`].
    pub least_fit: Option<f32>,
    /// Leaves green plants unclassified, if the scene has a red and a near-infrared band.
    pub mask_vegetation: bool,
    /// Leaves unclassified what is much darker than the rest of the scene, water included.
    pub mask_shadow: bool,
    /// The spectrum of featureless ground in all the scene's bands, by which pixels are divided.
    pub bland: Option<Vec<f32>>,
}

/// A measure of likeness. Neither depends on brightness, and so on the scene's scale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// The correlation of absorptions once the continuum is removed, whatever their depth.
    #[default]
    FeatureFit,
    /// The cosine of the angle between the spectra.
    SpectralAngle,
}

/// A band's index and its wavelength in nm.
pub(super) type UsableBand = (usize, f64);

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: Method::default(),
            range_nm: None,
            least_fit: None,
            mask_vegetation: true,
            mask_shadow: true,
            bland: None,
        }
    }
}

impl Settings {
    /// The bands that can be matched, by rising wavelength, or why this scene cannot be.
    pub(super) fn usable_bands(&self, background: &Background) -> Result<Vec<UsableBand>> {
        let count = background.bands.len();
        if background.bands.iter().all(|band| band.wavelength_nm.is_none()) {
            return Err(Error::invalid(
                "the scene states no wavelengths, so a library cannot be matched with it; give them \
                 (outcrop new --wavelengths), or paint examples of each mineral",
            ));
        }
        let mut usable = background.clear_bands();
        match &self.bland {
            Some(bland) if bland.len() != count => {
                let found = bland.len();
                return Err(Error::invalid(format!(
                    "the bland spectrum has {found} bands, but the scene has {count}"
                )));
            }
            Some(bland) => usable.retain(|&(band, _)| bland[band] > 0.0),
            None if background.is_radiance() => {
                return Err(Error::invalid(
                    "the scene looks like radiance, and libraries hold reflectance; open its \
                     reflectance product, or ratio it to a bland area (outcrop new --bland-region)",
                ));
            }
            None => {}
        }
        Ok(usable.into_iter().sorted_by(|a, b| a.1.total_cmp(&b.1)).collect_vec())
    }
}

impl Method {
    /// A correlation that noise seldom reaches, or the cosine of ENVI's customary 0.1 rad.
    pub fn default_least_fit(self) -> f32 {
        match self {
            Self::FeatureFit => 0.7,
            Self::SpectralAngle => 0.995,
        }
    }
}
