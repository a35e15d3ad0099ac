//! The section that only a hypothesis map has.

use std::collections::BTreeMap;

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use super::{damaged, labels, read, schema, write};
use crate::geo::{Pixel, PixelRect};
use crate::spectra::Spectrometer;
use crate::traverse::{Lattice, Relief, Reliefs};
use crate::{Result, Shared, mission};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Onboard {
    origin: BTreeMap<String, String>,
    learned: Learned,
    classifier: Option<Spectrometer>,
    no_data: String,
    terrain: Option<Terrain>,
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

/// Each list has four legs for each site. Like figures stand together, which compresses best.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Terrain {
    first_site: schema::Pixel,
    last_site: schema::Pixel,
    step: [u32; 2],
    climb_mm: Vec<u32>,
    descent_mm: Vec<u32>,
    steepest_cdeg: Vec<u16>,
    ends_cdeg: Vec<[u16; 2]>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Curiosity {
    clusters: String,
    increments_bits: Vec<Vec<f64>>,
}

impl Onboard {
    pub fn of(onboard: &mission::Onboard) -> Self {
        let mission::Onboard { origin, learned, spectrometer, no_data, reliefs, curiosity } =
            onboard;
        let mission::Learned {
            minerals,
            shares,
            confusion,
            confusion_of_unknown,
            census,
            dependence: _,
        } = mission::Learned::clone(learned);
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
            terrain: reliefs.as_deref().map(|(lattice, reliefs)| Terrain::of(lattice, reliefs)),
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
            reliefs: self
                .terrain
                .map(|terrain| terrain.read(bounds).map(Shared::from))
                .transpose()?,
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

impl Terrain {
    fn of(lattice: &Lattice, reliefs: &Reliefs) -> Self {
        let legs = reliefs
            .iter()
            .flatten()
            .map(|leg| (leg.climb_mm, leg.descent_mm, leg.steepest_cdeg, leg.ends_cdeg));
        let (climb_mm, descent_mm, steepest_cdeg, ends_cdeg) = legs.multiunzip();
        let [first_site, last_site] =
            [0, lattice.sites() - 1].map(|site| write::pixel(lattice.pixel(site)));
        Self {
            first_site,
            last_site,
            step: lattice.step(),
            climb_mm,
            descent_mm,
            steepest_cdeg,
            ends_cdeg,
        }
    }

    fn read(self, bounds: PixelRect) -> Result<(Lattice, Reliefs)> {
        let misfit = || damaged("its terrain does not fit its sites");
        let corners: [Pixel; 2] = [self.first_site, self.last_site].map(read::pixel);
        corners.iter().all(|&corner| bounds.contains(corner)).then_some(()).ok_or_else(misfit)?;
        let lattice =
            Lattice::new(PixelRect::between(corners[0], corners[1]), corners[0], self.step)?;
        let legs = izip!(self.climb_mm, self.descent_mm, self.steepest_cdeg, self.ends_cdeg).map(
            |(climb_mm, descent_mm, steepest_cdeg, ends_cdeg)| Relief {
                climb_mm,
                descent_mm,
                steepest_cdeg,
                ends_cdeg,
            },
        );
        let reliefs = legs.collect_vec().as_chunks().0.to_vec();
        (reliefs.len() == lattice.sites()).then_some((lattice, reliefs)).ok_or_else(misfit)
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
