//! Tables of the rover's measurements.

use std::path::Path;

use itertools::Itertools;

use super::{Downlink, Model};
use crate::geo::{Grid, Pixel};
use crate::mission::Measurement;
use crate::scene::wavelength_nm;
use crate::spectra::Spectrometer;
use crate::spectra::library::Spectrum;
use crate::table::{Record, Records};
use crate::{Error, Result, Shared};

/// The pairs of columns that can say where a row was measured. The first that a table has counts.
const PLACES: [(Place, &[&str]); 7] = [
    (Place::Pixel, &["col", "row"]),
    (Place::Pixel, &["column", "row"]),
    (Place::Map, &["x", "y"]),
    (Place::Map, &["easting", "northing"]),
    (Place::Degrees, &["lon", "lat"]),
    (Place::Degrees, &["long", "lat"]),
    (Place::Degrees, &["longitude", "latitude"]),
];

#[derive(Clone, Copy)]
enum Place {
    Pixel,
    Map,
    Degrees,
}

impl Downlink {
    /// Reads a table with a place in each row, and a `reading` or a value for each wavelength.
    /// Only spectra need a `spectrometer`.
    pub fn read(
        path: &Path,
        grid: &Grid,
        model: &Model,
        spectrometer: &Result<Shared<Spectrometer>>,
    ) -> Result<Self> {
        let records = Records::read_any_of(path, &PLACES.map(|(_, columns)| columns))?;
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

        let pixels = pixels(path, &records, grid)?;
        let mut measurements = Vec::new();
        for (record, &pixel) in records.rows.iter().zip(&pixels) {
            measurements.extend(reading(record)?.map(|reading| Measurement { pixel, reading }));
        }
        Ok(Self { measurements, last_seen: pixels.last().copied(), ..Self::default() })
    }
}

fn pixels(path: &Path, records: &Records, grid: &Grid) -> Result<Vec<Pixel>> {
    let present = |&(place, names): &(Place, &[&str])| {
        Some((place, [records.column(names[0])?, records.column(names[1])?]))
    };
    let (place, [across, down]) = PLACES.iter().find_map(present).expect("one pair is required");
    let pair = |record: &Record| match (
        place,
        [records.number(record, across)?, records.number(record, down)?],
    ) {
        (Place::Pixel, pair) if pair.iter().any(|index| index.fract() != 0.0) => {
            Err(records.error(record, "col and row must be whole numbers"))
        }
        (_, pair) => Ok(pair),
    };
    let pairs = records.rows.iter().map(pair).collect::<Result<Vec<_>>>()?;
    let positions = match place {
        Place::Pixel => Some(pairs),
        Place::Map => grid.positions_of(&pairs),
        Place::Degrees => grid.positions_of_lon_lat(&pairs),
    };
    let positions = positions.ok_or_else(|| {
        Error::file(
            path,
            "the scene has no map coordinates, so it needs the columns \"col\" and \"row\"",
        )
    })?;
    let pixel = |(record, position): (&Record, [f64; 2])| {
        let (Grid { width, height, .. }, [a, b]) =
            (grid, [across, down].map(|column| &record.cells[column]));
        grid.bounds().pixel_at(position).ok_or_else(|| {
            records.error(
                record,
                format!("{a}, {b} lies outside the scene of {width} × {height} pixels"),
            )
        })
    };
    records.rows.iter().zip(positions).map(pixel).collect()
}

/// The wavelength that heads a column, such as `2205`, `2,205 µm` or `2205nm`.
fn heading_nm(heading: &str) -> Option<f64> {
    let number = heading.trim_end_matches(char::is_alphabetic);
    wavelength_nm(number.trim().replace(',', ".").parse().ok()?, Some(&heading[number.len()..]))
}
