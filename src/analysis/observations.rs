use std::path::Path;

use itertools::Itertools;

use super::{Model, Reader};
use crate::geo::Pixel;
use crate::mission::{Measurement, Mission};
use crate::spectra::library::Spectrum;
use crate::table::{Record, Records};
use crate::{Error, Result, Shared};

/// Reads a table with the columns `col` and `row`, and either `reading` or one for each wavelength.
/// Only spectra need a `reader`.
pub fn read_measurements(
    path: &Path,
    mission: &Mission,
    model: &Model,
    reader: &Result<Shared<Reader>>,
) -> Result<Vec<Measurement>> {
    let records = Records::read(path, &["col", "row"])?;
    let wavelengths_nm = records
        .columns
        .iter()
        .enumerate()
        .filter_map(|(column, name)| Some((column, wavelength_nm(name)?)))
        .collect_vec();
    let reading_column = records.column("reading");
    if reading_column.is_none() && wavelengths_nm.is_empty() {
        return Err(Error::file(
            path,
            "it needs a column \"reading\", or a column for each wavelength",
        ));
    }

    let classified = |record: &Record| {
        let reader = reader.as_ref().map_err(|cause| {
            Error::file(path, format!("its spectra cannot be classified: {cause}"))
        })?;
        let filled =
            wavelengths_nm.iter().filter(|(column, _)| !record.cells[*column].trim().is_empty());
        let points: Vec<_> = filled
            .map(|&(column, nm)| Ok((nm, records.number(record, column)? as f32)))
            .try_collect::<_, _, Error>()?;
        let reading = reader.classify(&on_bands(&Spectrum::new("", points), reader));
        let reading = reading.ok_or_else(|| {
            records.error(record, "the spectrum does not cover the bands that the classifier needs")
        })?;
        Ok::<_, Error>(reader.confusion.columns[reading].clone())
    };
    let measurement = |record: &Record| {
        let pixel = pixel(&records, record)?;
        let name = reading_column
            .map_or_else(|| classified(record), |column| Ok(record.cells[column].clone()))?;
        let reading = mission
            .check_pixel(pixel)
            .and_then(|()| model.reading(&name))
            .map_err(|cause| records.error(record, cause))?;
        Ok(Measurement { pixel, reading: model.readings()[reading].clone() })
    };
    records.rows.iter().map(measurement).collect()
}

/// A spectrum that was measured in the reader's own bands is taken as it is, not smoothed again.
fn on_bands(spectrum: &Spectrum, reader: &Reader) -> Vec<f32> {
    const SAME_BAND_NM: f64 = 0.5;
    let bands = reader.image.bands();
    let own = |nm: f64| {
        let gaps = spectrum.wavelengths_nm.iter().map(|other| (other - nm).abs()).enumerate();
        gaps.filter(|(_, gap)| *gap <= SAME_BAND_NM)
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(index, _)| spectrum.values[index])
    };
    bands
        .iter()
        .zip(spectrum.resample(bands))
        .map(|(band, resampled)| band.wavelength_nm.and_then(own).unwrap_or(resampled))
        .collect()
}

fn pixel(records: &Records, record: &Record) -> Result<Pixel> {
    let index = |name: &str| {
        let number = records.number(record, records.column(name).expect("it is required"))?;
        let is_index = number >= 0.0 && number.fract() == 0.0;
        is_index
            .then_some(number as u32)
            .ok_or_else(|| records.error(record, format!("{name} must be a whole number from 0")))
    };
    Ok(Pixel::new(index("col")?, index("row")?))
}

/// No spectrometer sees below 100 nm, so smaller numbers are micrometres.
fn wavelength_nm(column: &str) -> Option<f64> {
    let number: f64 =
        column.trim_end_matches(char::is_alphabetic).trim().replace(',', ".").parse().ok()?;
    (number > 0.0).then_some(if number < 100.0 { 1e3 * number } else { number })
}
