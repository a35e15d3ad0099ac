//! From a spectrum as a field spectrometer writes it to a reading.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::ops::RangeInclusive;

use itertools::Itertools;

use super::field::FieldClassifier;
use super::library::{Mapper, Matching, Spectrum};
use crate::scene::Band;
use crate::{Error, Result};

/// Names the readings of spectra on any grid of wavelengths, at any brightness.
pub struct FieldReader<'a> {
    bands: Vec<Band>,
    readings: &'a [String],
    rule: FieldRule<'a>,
    air: Air,
    /// The bands that the rule reads.
    needed: Vec<usize>,
    /// The rule without the bands that some spectra have lacked.
    prepared: HashMap<Vec<usize>, Prepared>,
}

/// What the sunlight has passed through on its way to the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Air {
    /// Earth's. Its water bands are never read, so it makes no odds what a spectrum holds there.
    Humid,
    /// That of Mars, or none.
    Dry,
}

pub(super) enum FieldRule<'a> {
    /// With the bands that its components are made of.
    Gaussians(FieldClassifier, &'a [usize]),
    Library(&'a Matching),
}

enum Prepared {
    Gaussians(FieldClassifier),
    Library(Mapper),
}

/// Where humid air lets too little sunlight through, and field spectra are cut, zeroed or wild.
const WATER_BANDS_NM: [RangeInclusive<f64>; 2] = [1335.0..=1470.0, 1785.0..=1970.0];

impl<'a> FieldReader<'a> {
    pub(super) fn new(
        bands_nm: &[Option<f64>],
        readings: &'a [String],
        rule: FieldRule<'a>,
        air: Air,
    ) -> Self {
        let band = |&wavelength_nm| Band { name: String::new(), wavelength_nm, flagged_bad: false };
        let needed = match &rule {
            FieldRule::Gaussians(_, bands) => bands.to_vec(),
            FieldRule::Library(matching) => matching.matched_bands(),
        };
        let bands = bands_nm.iter().map(band).collect();
        Self { bands, readings, rule, air, needed, prepared: HashMap::new() }
    }

    /// The reading of a spectrum, or why it has none.
    pub fn read(&mut self, spectrum: &Spectrum) -> Result<String> {
        // No ground is wholly black, so zeros and less stand for bands that were not measured.
        let measured = |&value: &f32| if value > 0.0 { value } else { f32::NAN };
        let spectrum =
            Spectrum { values: spectrum.values.iter().map(measured).collect(), ..spectrum.clone() };
        if spectrum.values.len() > 1 && spectrum.values.iter().filter(|v| !v.is_nan()).all_equal() {
            return Err(Error::invalid("the spectrum has the same value at every wavelength"));
        }
        let reading = self.classify(&on_bands(&spectrum, &self.bands))?;
        // A library's last reading is that of what fits none of its minerals.
        let is_library = matches!(self.rule, FieldRule::Library(_));
        let reading = reading.or(is_library.then(|| self.readings.len() - 1));
        let name = reading.and_then(|reading| self.readings.get(reading));
        name.cloned().ok_or_else(|| Error::invalid("the spectrum resembles none of the minerals"))
    }

    /// Takes a value for each of the scene's bands.
    fn classify(&mut self, values: &[f32]) -> Result<Option<usize>> {
        const MOST_PREPARED: usize = 64;
        let is_water = |band: usize| {
            let nm = self.bands.get(band).and_then(|band| band.wavelength_nm);
            nm.is_some_and(|nm| WATER_BANDS_NM.iter().any(|range| range.contains(&nm)))
        };
        let is_absent = |&band: &usize| {
            !values.get(band).is_some_and(|value| value.is_finite())
                || (self.air == Air::Humid && is_water(band))
        };
        let (absent, present): (Vec<_>, Vec<_>) = self.needed.iter().copied().partition(is_absent);
        // The noisy ends may be cut off, but a camera's few bands are all needed.
        let lacking = absent.iter().filter(|&&band| !is_water(band)).count();
        if present.is_empty() || lacking > present.len() / 4 || (lacking > 0 && present.len() < 20)
        {
            return Err(Error::invalid(
                "the spectrum does not cover the bands that the classifier needs",
            ));
        }
        if !self.prepared.contains_key(&absent) {
            let prepared = match &self.rule {
                FieldRule::Gaussians(classifier, bands) => {
                    let places = bands.iter().positions(|band| present.contains(band));
                    Prepared::Gaussians(classifier.on(&places.collect_vec())?)
                }
                FieldRule::Library(matching) => Prepared::Library(
                    matching.field_mapper(&absent).expect("its parts were checked"),
                ),
            };
            if self.prepared.len() == MOST_PREPARED {
                self.prepared.clear();
            }
            self.prepared.insert(absent.clone(), prepared);
        }
        Ok(match &self.prepared[&absent] {
            Prepared::Gaussians(classifier) => {
                classifier.classify(&present.iter().map(|&band| f64::from(values[band])).collect())
            }
            Prepared::Library(mapper) => mapper.classify(values),
        })
    }
}

/// A spectrum that was measured in these very bands is taken as it is, not smoothed again.
/// Bands that are far from all of its wavelengths have no value.
fn on_bands(spectrum: &Spectrum, bands: &[Band]) -> Vec<f32> {
    const SAME_BAND_NM: f64 = 0.5;
    /// As a share of the band's wavelength.
    const WIDEST_GAP: f64 = 0.1;
    let resampled = LazyCell::new(|| spectrum.resample(bands));
    let value = |(index, band): (usize, &Band)| {
        let (nm, all_nm) = (band.wavelength_nm?, &spectrum.wavelengths_nm);
        let above = all_nm.partition_point(|&other| other < nm);
        let gaps = [above.wrapping_sub(1), above].into_iter();
        let gaps = gaps.filter_map(|at| Some((at, (all_nm.get(at)? - nm).abs())));
        let (nearest, gap) = gaps.min_by(|a, b| a.1.total_cmp(&b.1))?;
        let value = if gap <= SAME_BAND_NM { spectrum.values[nearest] } else { resampled[index] };
        (gap <= WIDEST_GAP * nm).then_some(value)
    };
    bands.iter().enumerate().map(|band| value(band).unwrap_or(f32::NAN)).collect()
}
