//! The section that only a hypothesis map has.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::terrain::{Heights, Legs};
use super::{damaged, labels, read, schema, write};
use crate::geo::PixelRect;
use crate::spectra::Spectrometer;
use crate::terrain::Elevation;
use crate::{Result, Shared, mission};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Onboard {
    origin: BTreeMap<String, String>,
    learned: Learned,
    classifier: Option<Spectrometer>,
    no_data: String,
    terrain: Option<Legs>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    heights: Option<Heights>,
    curiosity: Option<Curiosity>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Learned {
    minerals: Vec<String>,
    shares: BTreeMap<u16, Vec<f64>>,
    confusion: Option<schema::ConfusionTable>,
    confusion_of_unknown: Option<Vec<f64>>,
    census: Vec<(u16, Vec<u32>)>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Curiosity {
    clusters: String,
    increments_bits: Vec<Vec<f64>>,
}

impl Onboard {
    pub fn of(onboard: &mission::Onboard) -> Self {
        let mission::Onboard { origin, learned, spectrometer, no_data, elevation, curiosity } =
            onboard;
        let mission::Learned {
            minerals,
            shares,
            confusion,
            confusion_of_unknown,
            census,
            dependence: _,
        } = mission::Learned::clone(learned);
        let (terrain, heights) = match elevation {
            Elevation::Unknown => (None, None),
            Elevation::AlongLegs(slopes) => (Some(Legs::of(slopes)), None),
            Elevation::Model(heights) => (None, Some(Heights::of(heights))),
        };
        Self {
            origin: origin.clone(),
            learned: Learned {
                minerals,
                shares,
                confusion: confusion.map(write::confusion_table),
                confusion_of_unknown: confusion_of_unknown.map(|row| row.to_vec()),
                census,
            },
            classifier: spectrometer.as_deref().cloned(),
            no_data: labels::encode(no_data),
            terrain,
            heights,
            curiosity: curiosity.as_deref().map(|(clusters, increments)| Curiosity {
                clusters: labels::encode(clusters),
                increments_bits: increments.clone(),
            }),
        }
    }

    pub fn read(self, bounds: PixelRect) -> Result<mission::Onboard> {
        Ok(mission::Onboard {
            origin: self.origin,
            learned: self.learned.read()?.into(),
            spectrometer: self.classifier.map(Shared::from),
            no_data: labels::decode(&self.no_data, bounds)?,
            elevation: match (self.heights, self.terrain) {
                (Some(heights), _) => Elevation::Model(heights.read()?.into()),
                (None, Some(legs)) => Elevation::AlongLegs(legs.read(bounds)?.into()),
                (None, None) => Elevation::Unknown,
            },
            curiosity: self
                .curiosity
                .map(|curiosity| curiosity.read(bounds).map(Shared::from))
                .transpose()?,
        })
    }
}

impl Learned {
    fn read(self) -> Result<mission::Learned> {
        let Self { minerals, shares, confusion, confusion_of_unknown, census } = self;
        let confusion = confusion.map(read::confusion_table).transpose()?;
        let confusion_of_unknown = confusion_of_unknown.map(Into::into);
        let learned = mission::Learned {
            minerals,
            shares,
            confusion,
            confusion_of_unknown,
            census,
            dependence: None,
        };
        learned.check().map_err(damaged).map(|()| learned)
    }
}

impl Curiosity {
    fn read(self, bounds: PixelRect) -> Result<(crate::raster::Labels, Vec<Vec<f64>>)> {
        let (clusters, increments) =
            (labels::decode(&self.clusters, bounds)?, self.increments_bits);
        let is_listed =
            clusters.spans(bounds).all(|(_, label)| usize::from(label) <= increments.len());
        if !(is_listed && increments.iter().flatten().all(|&bits| bits >= 0.0)) {
            return Err(damaged("its novel ground does not fit its gains"));
        }
        Ok((clusters, increments))
    }
}
