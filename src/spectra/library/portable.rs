//! A library's part of a [`Spectrometer`](crate::spectra::Spectrometer).

use itertools::Itertools;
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

    /// The scene's bands that some mineral is matched in.
    pub fn matched_bands(&self) -> Vec<usize> {
        let places = self.ranges.iter().flat_map(|range| &range.bands);
        places.filter_map(|&(place, ..)| self.bands.get(place).copied()).sorted().dedup().collect()
    }

    /// What matches spectra from the ground, which are in no shadow however dark they are, and lack
    /// the scene's `absent` bands. None if its parts do not fit each other.
    pub fn field_mapper(&self, absent: &[usize]) -> Option<Mapper> {
        /// A shape has lost its continuum, and any shallow feature under a flat one has that shape.
        const DEPTH: f64 = 0.05;
        let (mut windows, mut specimens) = (Vec::new(), Vec::new());
        for Range { by_angle, bands, shapes, readings } in &self.ranges {
            let (_, shapes) =
                shapes.arrays(bands.len()).filter(|_| readings.len() == shapes.rows.len())?;
            let method = if *by_angle { Method::SpectralAngle } else { Method::FeatureFit };
            let is_present = |&(place, ..): &(usize, f32, f32)| {
                !self.bands.get(place).is_some_and(|band| absent.contains(band))
            };
            let mut window =
                Window::over([0.0; 2], method, bands.iter().copied().filter(is_present));
            if window.bands.len() < Window::fewest_bands(method) {
                continue;
            }
            for (shape, &reading) in shapes.outer_iter().zip(readings) {
                let mut reference = vec![f32::NAN; self.bands.len()];
                for (&(place, ..), value) in bands.iter().zip(shape) {
                    *reference.get_mut(place)? =
                        if *by_angle { *value } else { 1.0 + DEPTH * value } as f32;
                }
                if window.add(specimens.len(), &reference) {
                    specimens.push(Specimen { mineral: reading.into(), seen: Vec::new() });
                }
            }
            windows.push(window);
        }
        let masks = Masks {
            vegetation: self.vegetation_bands,
            brightness: self.brightness_bands.clone(),
            least_brightness: f32::NEG_INFINITY,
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
