//! A way to read spectra that needs no scene. These types are part of the hypothesis map's format.

use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use super::field::{FieldClass, FieldClassifier};
use super::field_reader::FieldRule;
use super::judge::Candidate;
use super::library::{Mapper, Matching};
use super::projection::Projection;
use super::{Air, Classifier, FieldReader};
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

    /// What names the readings of spectra. It fails if the parts do not fit each other, as in a
    /// damaged file.
    pub fn reader(&self, air: Air) -> Result<FieldReader<'_>> {
        let rule = self
            .field_rule()
            .ok_or_else(|| Error::invalid("the parts of its classifier do not fit each other"))?;
        Ok(FieldReader::new(&self.bands_nm, &self.readings, rule, air))
    }

    fn field_rule(&self) -> Option<FieldRule<'_>> {
        match &self.rule {
            Rule::Gaussians { bands, components, classes } => {
                let dimensions = components.rows.len();
                let class = |Class { reading, whitening, least_loss }: &Class| {
                    let is_whole =
                        whitening.rows.len() == dimensions && *reading < self.readings.len();
                    let (mean, whitening) = whitening.arrays(dimensions).filter(|_| is_whole)?;
                    Some(FieldClass {
                        reading: *reading,
                        mean,
                        whitening,
                        least_loss: f64::from(*least_loss),
                    })
                };
                let has_bands = bands.iter().all(|&band| band < self.bands_nm.len());
                (has_bands && !classes.is_empty()).then_some(())?;
                let (mean, components) = components.arrays(bands.len())?;
                let classes = classes.iter().map(class).collect::<Option<_>>()?;
                Some(FieldRule::Gaussians(FieldClassifier { mean, components, classes }, bands))
            }
            Rule::Library(matching) => {
                let is_whole = matching.field_mapper(&[]).is_some() && !self.readings.is_empty();
                is_whole.then_some(FieldRule::Library(matching))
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

    /// Its origin, and its rows in full. None unless it takes so many inputs.
    pub fn arrays(&self, inputs: usize) -> Option<(Array1<f64>, Array2<f64>)> {
        let fits = inputs > 0
            && self.origin.len() == inputs
            && self.rows.iter().all(|row| row.len() <= inputs);
        let weight = |(row, input): (usize, usize)| {
            self.rows[row].get(input).map_or(0.0, |&weight| weight.into())
        };
        let origin = self.origin.iter().map(|&value| f64::from(value));
        fits.then(|| (origin.collect(), Array2::from_shape_fn((self.rows.len(), inputs), weight)))
    }
}
