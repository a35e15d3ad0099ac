//! What the measurements read as today. The mission keeps spectra as they came, so that a better
//! classifier reads them again.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::mission::Measurement;
use crate::quantity::count;
use crate::spectra::library::Spectrum;
use crate::spectra::{Air, Spectrometer};
use crate::work::Progress;
use crate::{Error, Result, Shared};

/// The mission's measurements, with a reading for each spectrum that gives one.
#[derive(Clone, Debug, PartialEq)]
pub struct Readings {
    /// In the mission's order.
    pub measurements: Shared<Vec<Measurement>>,
    /// How many spectra have no reading, for each cause.
    unread: BTreeMap<String, usize>,
}

impl Readings {
    /// Measurements that need no classifier, or that have yet to meet one.
    pub fn as_stated(measurements: Shared<Vec<Measurement>>) -> Self {
        Self { measurements, unread: BTreeMap::new() }
    }

    /// Reads every spectrum that came without a reading.
    pub fn new(
        mut measurements: Shared<Vec<Measurement>>,
        spectrometer: Result<Shared<Spectrometer>>,
        air: Air,
        progress: &Progress,
    ) -> Result<Self> {
        const SPECTRA_A_TASK: usize = 256;
        let spectrometer = spectrometer
            .map_err(|cause| Error::invalid(format!("there is no classifier, as {cause}")));
        progress.begin(measurements.len());
        let parts = measurements.par_chunks_mut(SPECTRA_A_TASK).map(|part| {
            let mut reader =
                spectrometer.as_deref().map_err(Error::clone).and_then(|own| own.reader(air));
            let mut causes = Vec::new();
            for made in part.iter_mut().filter(|made| made.reading.is_none()) {
                let Some(raw) = &made.spectrum else { continue };
                let points = raw.wavelengths_nm.iter().copied().zip(raw.values.iter().copied());
                let reader = reader.as_mut().map_err(|cause| cause.clone());
                match reader.and_then(|reader| reader.read(&Spectrum::new("", points))) {
                    Ok(reading) => made.reading = Some(reading),
                    Err(cause) => causes.push(cause.to_string()),
                }
            }
            progress.advance(part.len()).map(|()| causes)
        });
        let mut unread = BTreeMap::new();
        for cause in parts.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
            *unread.entry(cause).or_default() += 1;
        }
        Ok(Self { measurements, unread })
    }

    /// A sentence for each cause that leaves spectra unclassified.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.unread.iter().map(|(cause, &spectra)| {
            format!("Kept as unclassified, {}: {cause}.", count(spectra, "measurement"))
        })
    }
}
