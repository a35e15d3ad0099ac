//! Tables of the rover's measurements.

use std::path::Path;

use itertools::Itertools;

use super::{Downlink, Model};
use crate::geo::{Grid, Places};
use crate::mission::Measurement;
use crate::scene::wavelength_nm;
use crate::spectra::Spectrometer;
use crate::spectra::library::Spectrum;
use crate::table::Record;
use crate::{Error, Result, Shared};

impl Downlink {
    /// Reads a table with a place in each row, and a `reading` or a value for each wavelength.
    /// Only spectra need a `spectrometer`.
    pub fn read(
        path: &Path,
        grid: &Grid,
        model: &Model,
        spectrometer: &Result<Shared<Spectrometer>>,
    ) -> Result<Self> {
        let places = Places::read(path, grid)?;
        let records = &places.records;
        let bands = records
            .columns
            .iter()
            .enumerate()
            .filter_map(|(column, name)| Some((column, heading_nm(name)?)))
            .collect_vec();
        let (reading_column, measure_column) =
            (records.column("reading"), records.column("measure"));
        if reading_column.is_none() && bands.is_empty() {
            return Err(Error::file(
                path,
                "it needs a column \"reading\", or a column for each wavelength",
            ));
        }

        let reader = spectrometer.as_deref().map_err(Error::clone).and_then(Spectrometer::reader);
        let classified = |record: &Record, filled: &[(usize, f64)]| {
            let reader = reader.as_ref().map_err(|cause| {
                Error::file(path, format!("its spectra cannot be classified: {cause}"))
            })?;
            let point = |&(column, nm): &(usize, f64)| {
                records.number(record, column).map(|value| (nm, value as f32))
            };
            let spectrum = Spectrum::new("", filled.iter().map(point).collect::<Result<Vec<_>>>()?);
            reader(&spectrum).map_err(|cause| records.error(record, cause))
        };
        let reading = |record: &Record| -> Result<Option<String>> {
            let cell =
                |column: Option<usize>| column.map_or("", |column| record.cells[column].as_str());
            let is_value = |&(column, _): &(usize, f64)| {
                !["", "nan"].contains(&cell(Some(column)).to_lowercase().as_str())
            };
            let filled = bands.iter().copied().filter(is_value).collect_vec();
            let name = match cell(reading_column) {
                "" if !filled.is_empty() => classified(record, &filled)?,
                // An exported plan with its readings filled in also lists the sites that were only passed.
                "" if cell(measure_column).eq_ignore_ascii_case("false") => return Ok(None),
                "" => return Err(records.error(record, "it has no reading")),
                name => name.to_owned(),
            };
            let reading = model.reading(&name).map_err(|cause| records.error(record, cause))?;
            Ok(Some(model.readings()[reading].clone()))
        };

        let pixels = places.rows().map(|(row, pixel)| pixel.map_err(|why| records.error(row, why)));
        let pixels = pixels.collect::<Result<Vec<_>>>()?;
        let mut measurements = Vec::new();
        for (record, &pixel) in records.rows.iter().zip(&pixels) {
            measurements.extend(reading(record)?.map(|reading| Measurement { pixel, reading }));
        }
        Ok(Self { measurements, last_seen: pixels.last().copied(), ..Self::default() })
    }
}

/// The wavelength that heads a column, such as `2205`, `2,205 µm` or `2205nm`.
fn heading_nm(heading: &str) -> Option<f64> {
    let number = heading.trim_end_matches(char::is_alphabetic);
    wavelength_nm(number.trim().replace(',', ".").parse().ok()?, Some(&heading[number.len()..]))
}
