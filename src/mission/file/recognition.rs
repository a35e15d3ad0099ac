//! The file's section on how minerals are recognised.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{damaged, labels};
use crate::geo::PixelRect;
use crate::spectra::library::{self, Settings};
use crate::{Result, mission, scene};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recognition {
    teacher: Teacher,
    examples: String,
    matching: Matching,
    switched_bands: BTreeSet<usize>,
    instrument: Instrument,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Teacher {
    ReferenceMap,
    Library,
    Examples,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Matching {
    method: Method,
    range_nm: Option<[f64; 2]>,
    least_fit: Option<f32>,
    mask_vegetation: bool,
    mask_shadow: bool,
    bland_region: Option<u16>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Method {
    FeatureFit,
    SpectralAngle,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Instrument {
    range_nm: Option<[f64; 2]>,
    resolution_nm: Option<f64>,
    noise: f64,
}

impl Recognition {
    pub fn of(recognition: &mission::Recognition) -> Self {
        let mission::Recognition {
            teacher,
            examples,
            matching,
            bland_region,
            switched_bands,
            instrument,
        } = recognition.clone();
        let Settings { method, range_nm, least_fit, mask_vegetation, mask_shadow, bland: _ } =
            matching;
        let method = match method {
            library::Method::FeatureFit => Method::FeatureFit,
            library::Method::SpectralAngle => Method::SpectralAngle,
        };
        Self {
            teacher: match teacher {
                mission::Teacher::ReferenceMap => Teacher::ReferenceMap,
                mission::Teacher::Library => Teacher::Library,
                mission::Teacher::Examples => Teacher::Examples,
            },
            examples: labels::encode(&examples),
            matching: Matching {
                method,
                range_nm,
                least_fit,
                mask_vegetation,
                mask_shadow,
                bland_region,
            },
            switched_bands,
            instrument: Instrument {
                range_nm: instrument.range_nm,
                resolution_nm: instrument.resolution_nm,
                noise: instrument.noise,
            },
        }
    }

    pub fn read(self, bounds: PixelRect, minerals: usize) -> Result<mission::Recognition> {
        let Matching { method, range_nm, least_fit, mask_vegetation, mask_shadow, bland_region } =
            self.matching;
        let method = match method {
            Method::FeatureFit => library::Method::FeatureFit,
            Method::SpectralAngle => library::Method::SpectralAngle,
        };
        let examples = labels::decode(&self.examples, bounds)?;
        if examples.spans(bounds).any(|(_, label)| usize::from(label) > minerals) {
            return Err(damaged("it has examples of a mineral that it does not list"));
        }
        let Instrument { range_nm: covered_nm, resolution_nm, noise } = self.instrument;
        let recognition = mission::Recognition {
            teacher: match self.teacher {
                Teacher::ReferenceMap => mission::Teacher::ReferenceMap,
                Teacher::Library => mission::Teacher::Library,
                Teacher::Examples => mission::Teacher::Examples,
            },
            examples,
            matching: Settings {
                method,
                range_nm,
                least_fit,
                mask_vegetation,
                mask_shadow,
                bland: None,
            },
            bland_region,
            switched_bands: self.switched_bands,
            instrument: scene::Instrument { range_nm: covered_nm, resolution_nm, noise },
        };
        recognition.check().map(|()| recognition)
    }
}
