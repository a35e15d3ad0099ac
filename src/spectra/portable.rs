//! A way to read spectra that needs no scene. These types are part of the hypothesis map's format.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::judge::Candidate;
use super::library::{Mapper, Matching, Spectrum};
use super::projection::Projection;
use super::{Classifier, Pca};
use crate::quantity::three_figures;
use crate::scene::Band;
use crate::{Error, Result};

/// Turns spectra on any grid of wavelengths into readings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spectrometer {
    bands_nm: Vec<Option<f64>>,
    /// A library has one more than it has minerals, for what fits none.
    readings: Vec<String>,
    rule: Rule,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
enum Rule {
    Gaussians { bands: Vec<usize>, components: Axes, classes: Vec<Class> },
    Library(Matching),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Class {
    reading: usize,
    whitening: Axes,
    least_loss: f32,
}

/// Rows of weights, each of which leaves out the zeros at its end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Axes {
    origin: Vec<f32>,
    pub rows: Vec<Vec<f32>>,
}

/// Gives the reading of values in all bands, and none if one that it needs is missing.
type Classify = Box<dyn Fn(&[f32]) -> Option<usize>>;

impl Spectrometer {
    /// A classifier that was trained on an image with these bands.
    pub fn trained(bands: &[Band], readings: Vec<String>, classifier: &Classifier) -> Self {
        let class = |Candidate { mineral, whitening, least_loss }: &Candidate| Class {
            reading: *mineral,
            whitening: Axes::of(whitening),
            least_loss: *least_loss,
        };
        let (pca, classes) = (classifier.pca(), classifier.candidates.iter().map(class).collect());
        let rule = Rule::Gaussians {
            bands: pca.bands().to_vec(),
            components: Axes::of(pca.projection()),
            classes,
        };
        Self { bands_nm: bands.iter().map(|band| band.wavelength_nm).collect(), readings, rule }
    }

    /// A library that is matched in these bands.
    pub fn matching(bands: &[Band], readings: Vec<String>, mapper: &Mapper) -> Self {
        Self {
            bands_nm: bands.iter().map(|band| band.wavelength_nm).collect(),
            readings,
            rule: Rule::Library(Matching::of(mapper)),
        }
    }

    /// What names the reading of a spectrum, or says why it has none.
    /// It fails if the parts do not fit each other, as in a damaged file.
    pub fn reader(&self) -> Result<impl Fn(&Spectrum) -> Result<String>> {
        let classify = self
            .classifier()
            .ok_or_else(|| Error::invalid("the parts of its classifier do not fit each other"))?;
        let band = |&wavelength_nm| Band { name: String::new(), wavelength_nm, flagged_bad: false };
        let bands = self.bands_nm.iter().map(band).collect_vec();
        Ok(move |spectrum: &Spectrum| {
            let values = on_bands(spectrum, &bands);
            let reading = classify(&values).and_then(|reading| self.readings.get(reading));
            let reading = reading.ok_or_else(|| {
                Error::invalid("the spectrum does not cover the bands that the classifier needs")
            })?;
            if spectrum.values.iter().all_equal() && spectrum.values.len() > 1 {
                return Err(Error::invalid("the spectrum has the same value at every wavelength"));
            }
            self.check_scale(&values).map(|()| reading.clone())
        })
    }

    /// A library fits shapes at any scale, but Gaussians would name a mineral for percentages too.
    fn check_scale(&self, values: &[f32]) -> Result<()> {
        const CREDIBLE: std::ops::RangeInclusive<f32> = 0.02..=20.0;
        let Rule::Gaussians { bands, components, .. } = &self.rule else { return Ok(()) };
        let own = bands.iter().map(|&band| values[band].abs()).sum::<f32>();
        let usual = components.origin.iter().map(|value| value.abs()).sum::<f32>();
        if CREDIBLE.contains(&(own / usual)) {
            return Ok(());
        }
        let [own, usual] =
            [own, usual].map(|sum| three_figures(f64::from(sum) / bands.len() as f64));
        Err(Error::invalid(format!(
            "the spectrum averages {own} and the scene {usual}; give it on the scene's scale"
        )))
    }

    fn classifier(&self) -> Option<Classify> {
        match &self.rule {
            Rule::Gaussians { bands, components, classes } => {
                let dimensions = components.rows.len();
                let is_whole = |class: &Class| {
                    class.whitening.rows.len() == dimensions && class.reading < self.readings.len()
                };
                let has_bands = bands.iter().all(|&band| band < self.bands_nm.len());
                (has_bands && !classes.is_empty() && classes.iter().all(is_whole)).then_some(())?;
                let candidate = |class: &Class| {
                    Some(Candidate {
                        mineral: class.reading,
                        whitening: class.whitening.projection(dimensions)?,
                        least_loss: class.least_loss,
                    })
                };
                let projection = components.projection(bands.len())?;
                let pca = Pca {
                    bands: bands.clone(),
                    projection,
                    variances: ndarray::Array1::ones(dimensions),
                };
                let classifier = Classifier {
                    pca: Arc::new(pca),
                    minerals: Vec::new(),
                    candidates: classes.iter().map(candidate).collect::<Option<_>>()?,
                };
                Some(Box::new(move |values| classifier.classify(values)))
            }
            Rule::Library(matching) => {
                let (mapper, unclassified) =
                    (matching.mapper()?, self.readings.len().checked_sub(1)?);
                Some(Box::new(move |values| {
                    mapper
                        .is_covered_by(values)
                        .then(|| mapper.classify(values).unwrap_or(unclassified))
                }))
            }
        }
    }
}

impl Axes {
    pub fn of(projection: &Projection) -> Self {
        let trimmed = |mut row: Vec<f32>| {
            row.truncate(row.iter().rposition(|&weight| weight != 0.0).map_or(0, |last| last + 1));
            row
        };
        Self {
            origin: projection.origin().to_vec(),
            rows: projection.axes().map(trimmed).collect(),
        }
    }

    /// None unless it takes so many inputs.
    pub fn projection(&self, inputs: usize) -> Option<Projection> {
        let fits = inputs > 0
            && self.origin.len() == inputs
            && self.rows.iter().all(|row| row.len() <= inputs);
        let mut projection = Projection::new(self.origin.clone());
        self.rows.iter().for_each(|row| projection.push(row.iter().copied()));
        fits.then_some(projection)
    }
}

/// A spectrum that was measured in these very bands is taken as it is, not smoothed again.
/// Bands that are far from all of its wavelengths have no value.
fn on_bands(spectrum: &Spectrum, bands: &[Band]) -> Vec<f32> {
    const SAME_BAND_NM: f64 = 0.5;
    /// As a share of the band's wavelength.
    const WIDEST_GAP: f64 = 0.1;
    let value = |nm: f64, resampled: f32| {
        let gaps = spectrum.wavelengths_nm.iter().map(|other| (other - nm).abs()).enumerate();
        let (nearest, gap) = gaps.min_by(|a, b| a.1.total_cmp(&b.1))?;
        let value = if gap <= SAME_BAND_NM { spectrum.values[nearest] } else { resampled };
        (gap <= WIDEST_GAP * nm).then_some(value)
    };
    bands
        .iter()
        .zip(spectrum.resample(bands))
        .map(|(band, resampled)| {
            band.wavelength_nm.and_then(|nm| value(nm, resampled)).unwrap_or(f32::NAN)
        })
        .collect()
}
