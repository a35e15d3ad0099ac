//! A library's part of a [`Spectrometer`](crate::spectra::Spectrometer).

use serde::{Deserialize, Serialize};

use super::mapper::Specimen;
use super::masks::Masks;
use super::window::Window;
use super::{Mapper, Method};
use crate::spectra::portable::Axes;

/// All band numbers but those of `bands` count places in that list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::spectra) struct Matching {
    bands: Vec<usize>,
    ranges: Vec<Range>,
    least_fit: f32,
    vegetation_bands: Option<[usize; 2]>,
    brightness_bands: Vec<usize>,
    least_brightness: Option<f32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Range {
    by_angle: bool,
    /// The place, the wavelength and the gain of each band.
    bands: Vec<(usize, f32, f32)>,
    shapes: Axes,
    /// One for each shape.
    readings: Vec<u16>,
}

impl Matching {
    pub fn of(mapper: &Mapper) -> Self {
        let range = |window: &Window| Range {
            by_angle: window.method == Method::SpectralAngle,
            bands: itertools::izip!(
                window.bands.clone(),
                window.at_nm.clone(),
                window.gains.clone()
            )
            .collect(),
            shapes: Axes::of(&window.shapes),
            readings: window.ids.iter().map(|&id| mapper.specimens[id].mineral as u16).collect(),
        };
        let Masks { vegetation, brightness, least_brightness } = mapper.masks.clone();
        Self {
            bands: mapper.bands.clone(),
            ranges: mapper.windows.iter().map(range).collect(),
            least_fit: mapper.least_fit,
            vegetation_bands: vegetation,
            brightness_bands: brightness,
            least_brightness: Some(least_brightness).filter(|least| least.is_finite()),
        }
    }

    /// None if its parts do not fit each other.
    pub fn mapper(&self) -> Option<Mapper> {
        let (mut windows, mut specimens) = (Vec::new(), Vec::new());
        for Range { by_angle, bands, shapes, readings } in &self.ranges {
            (readings.len() == shapes.rows.len()).then_some(())?;
            let method = if *by_angle { Method::SpectralAngle } else { Method::FeatureFit };
            let mut window = Window::over([0.0; 2], method, bands.iter().copied());
            (window.ids, window.shapes) = (
                (specimens.len()..).take(readings.len()).collect(),
                shapes.projection(bands.len())?,
            );
            specimens.extend(
                readings
                    .iter()
                    .map(|&reading| Specimen { mineral: reading.into(), seen: Vec::new() }),
            );
            windows.push(window);
        }
        let masks = Masks {
            vegetation: self.vegetation_bands,
            brightness: self.brightness_bands.clone(),
            least_brightness: self.least_brightness.unwrap_or(f32::NEG_INFINITY),
        };
        let mut places = windows
            .iter()
            .flat_map(|window| &window.bands)
            .chain(&masks.brightness)
            .chain(masks.vegetation.iter().flatten());
        places.all(|&place| place < self.bands.len()).then_some(())?;
        Some(Mapper {
            bands: self.bands.clone(),
            windows,
            specimens,
            masks,
            least_fit: self.least_fit,
            ranges_nm: Vec::new(),
        })
    }
}
