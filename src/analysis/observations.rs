//! Tables of the rover's measurements.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use itertools::Itertools;

use super::{Downlink, Report};
use crate::geo::{Grid, Places};
use crate::mission::{Epoch, Measurement, RawSpectrum};
use crate::scene::wavelength_nm;
use crate::table::{Record, Records};
use crate::{Error, Result};

/// Where a table has what it may say of a measurement.
struct Columns {
    reading: Option<usize>,
    /// Each with its wavelength, the shortest first.
    bands: Vec<(usize, f64)>,
    day: Option<usize>,
    date: Option<usize>,
    time: Option<usize>,
    note: Option<usize>,
    measure: Option<usize>,
    missed: Option<usize>,
}

/// The wavelengths of the spectra that have values in these columns, so that they share them.
type Wavelengths = HashMap<Vec<usize>, Arc<[f64]>>;

impl Downlink {
    /// Reads a table with a place in each row, and a `reading` or a value for each wavelength.
    pub fn read(path: &Path, grid: &Grid) -> Result<Self> {
        let places = Places::read(path, grid)?;
        let records = &places.records;
        let columns = Columns::of(records);
        if columns.reading.is_none() && columns.bands.is_empty() && !records.rows.is_empty() {
            return Err(Error::file(
                path,
                "it needs a column \"reading\", or a column for each wavelength",
            ));
        }
        if let Some([(a, _), (b, nm)]) = columns.bands.array_windows().find(|[a, b]| a.1 == b.1) {
            let [a, b] = [a, b].map(|&column| &records.columns[column]);
            return Err(Error::file(
                path,
                format!("the columns \"{a}\" and \"{b}\" are both {nm} nm"),
            ));
        }
        let (mut rows, mut wavelengths) = (Vec::new(), Wavelengths::new());
        let mut by_pixel = HashMap::<_, Vec<_>>::new();
        for ((record, pixel), position) in places.rows().zip(places.exact_positions()) {
            let pixel = pixel.map_err(|cause| records.error(record, cause))?;
            let in_line = |cause| records.error(record, cause);
            let measurement = Measurement {
                position,
                time: columns.time(record).map_err(in_line)?,
                note: cell(record, columns.note).unwrap_or_default().to_owned(),
                reading: cell(record, columns.reading).map(str::to_owned),
                spectrum: columns.spectrum(records, record, &mut wavelengths)?,
                ..Measurement::blank(pixel)
            };
            // An exported plan with its readings filled in also lists the places that were only passed.
            if !(measurement.is_blank() && flag(record, columns.measure) == Some(false)) {
                let day = cell(record, columns.day).map(day_number).transpose().map_err(in_line)?;
                let is_missed = flag(record, columns.missed) == Some(true);
                if !measurement.is_blank() {
                    by_pixel.entry(pixel).or_default().push((rows.len(), record));
                }
                rows.push(Report { measurement, day, is_missed });
            }
        }
        for sharing in by_pixel.values().filter(|sharing| sharing.len() > 1) {
            columns.tell_apart(records, sharing, &mut rows);
        }
        Ok(Self { rows, ..Self::default() })
    }
}

impl Columns {
    fn of(records: &Records) -> Self {
        let named = |names: &[&str]| names.iter().find_map(|name| records.column(name));
        let headings = records.columns.iter().enumerate();
        let bands = headings.filter_map(|(column, name)| Some((column, heading_nm(name)?)));
        Self {
            reading: named(&["reading"]),
            bands: bands.sorted_by(|a, b| a.1.total_cmp(&b.1)).collect(),
            day: named(&["day", "sol"]),
            date: named(&["date"]),
            time: named(&["time", "timestamp", "datetime"]),
            note: named(&["note", "notes"]),
            measure: named(&["measure"]),
            missed: named(&["missed"]),
        }
    }

    /// Rows of one pixel that differ only in a column of the team's own, such as a depth, are
    /// different samples. That column goes into their notes, so that none is taken for a repeat.
    fn tell_apart(&self, records: &Records, sharing: &[(usize, &Record)], rows: &mut [Report]) {
        let known = [self.reading, self.day, self.date, self.time, self.note];
        let said = |&&(row, record): &&(usize, &Record)| {
            let known = known.into_iter().flatten().chain(self.bands.iter().map(|band| band.0));
            (
                rows[row].measurement.position.map(f64::to_bits),
                known.map(|column| record.cells[column].clone()).collect_vec(),
            )
        };
        let twins = sharing.iter().into_group_map_by(said).into_values().collect_vec();
        for twins in twins {
            let differs = |&column: &usize| {
                let cells = || twins.iter().map(|(_, record)| &record.cells[column]);
                // 5 is 5.0.
                !cells().all_equal()
                    && !cells().map(|cell| cell.parse::<f64>().unwrap_or(f64::NAN)).all_equal()
            };
            for column in (0..records.columns.len()).filter(differs) {
                for &&(row, record) in &twins {
                    let (note, heading) =
                        (&mut rows[row].measurement.note, &records.columns[column]);
                    let separator = if note.is_empty() { "" } else { "; " };
                    *note += &format!("{separator}{heading}: {}", record.cells[column]);
                }
            }
        }
    }

    /// A time of day takes its date from the column for that.
    fn time(&self, record: &Record) -> Result<Option<DateTime<Utc>>> {
        let Some(time) = cell(record, self.time) else { return Ok(None) };
        let is_time_of_day = time.find(':').is_some_and(|colon| colon <= 2);
        match cell(record, self.date).filter(|_| is_time_of_day) {
            Some(date) => Epoch::parse_time(&format!("{date} {time}")).map(Some),
            None => Epoch::parse_time(time).map(Some),
        }
    }

    fn spectrum(
        &self,
        records: &Records,
        record: &Record,
        known: &mut Wavelengths,
    ) -> Result<Option<RawSpectrum>> {
        let is_filled = |&&(column, _): &&(usize, f64)| {
            let no_value = ["", "nan", "na", "n/a", "#n/a"];
            !no_value.iter().any(|word| record.cells[column].eq_ignore_ascii_case(word))
        };
        let filled = self.bands.iter().filter(is_filled).collect_vec();
        if filled.is_empty() {
            return Ok(None);
        }
        let value = |&&(column, _): &&(usize, f64)| {
            Ok((records.number(record, column)? as f32).clamp(f32::MIN, f32::MAX))
        };
        let wavelengths_nm = known
            .entry(filled.iter().map(|(column, _)| *column).collect())
            .or_insert_with(|| filled.iter().map(|(_, nm)| *nm).collect());
        let values = filled.iter().map(value).collect::<Result<_>>()?;
        Ok(Some(RawSpectrum { wavelengths_nm: wavelengths_nm.clone(), values }))
    }
}

/// A cell that is there and not blank.
fn cell(record: &Record, column: Option<usize>) -> Option<&str> {
    Some(record.cells[column?].as_str()).filter(|text| !text.is_empty())
}

/// A cell that says yes or no, as spreadsheets write that.
fn flag(record: &Record, column: Option<usize>) -> Option<bool> {
    match cell(record, column)?.to_lowercase().as_str() {
        "true" | "yes" | "1" => Some(true),
        "false" | "no" | "0" => Some(false),
        _ => None,
    }
}

/// Reads `12`, `12.0` or `Sol 12`.
fn day_number(text: &str) -> Result<i64> {
    let digits = text.trim_start_matches(char::is_alphabetic).trim().replace(',', ".");
    let number = digits.parse::<f64>().ok().filter(|number| number.fract() == 0.0);
    number.map(|number| number as i64).ok_or_else(|| {
        Error::invalid(format!(
            "\"{text}\" is not the number of a day; a date goes in the column \"time\""
        ))
    })
}

/// The wavelength that heads a column, such as `2205`, `2,205 µm`, `2,205.5` or `2205nm`.
fn heading_nm(heading: &str) -> Option<f64> {
    let number = heading.trim_end_matches(char::is_alphabetic);
    let digits = number.split_whitespace().join("").replace(',', ".");
    // Of two marks, the first groups thousands.
    let digits = digits.replacen('.', "", digits.matches('.').count().saturating_sub(1).min(1));
    wavelength_nm(digits.parse().ok()?, Some(&heading[number.len()..]))
}
