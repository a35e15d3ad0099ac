//! Tables with a spectrum in each column beside the wavelengths, or in each row under them.

use std::path::Path;

use itertools::Itertools;

use super::{Spectrum, is_auxiliary, measured};
use crate::scene::wavelength_nm;
use crate::table::{Record, Records};
use crate::{Error, Result};

pub(super) fn read(path: &Path) -> Result<Vec<Spectrum>> {
    let table = Records::read(path, &[])?;
    let numbered = table.columns.iter().filter(|name| number_in(name).is_some()).count();
    if numbered == table.columns.len() {
        return Err(Error::file(path, "names no spectra; add a header such as wavelength,Alunite"));
    }
    let labelled = table.columns.iter().position(|name| names_wavelengths(name));
    let numbers_below = |column| table.rows.iter().all(|row| table.number(row, column).is_ok());
    if 2 * numbered > table.columns.len() && !labelled.is_some_and(numbers_below) {
        in_rows(&table, path)
    } else {
        in_columns(&table, labelled.unwrap_or(0), path)
    }
}

fn in_columns(table: &Records, axis: usize, path: &Path) -> Result<Vec<Spectrum>> {
    let stated = table.rows.iter().map(|row| table.number(row, axis)).try_collect()?;
    let wavelengths_nm = wavelengths_nm(stated, &table.columns[axis], path)?;
    let columns = table.columns.iter().enumerate().filter(|&(column, name)| {
        column != axis && !name.is_empty() && !is_auxiliary(name) && holds_values(table, column)
    });
    let spectra = columns.map(|(column, name)| {
        let values: Vec<_> =
            table.rows.iter().map(|row| value(table, row, column)).try_collect()?;
        Ok(Spectrum::new(name, wavelengths_nm.iter().copied().zip(values)))
    });
    spectra.collect()
}

fn in_rows(table: &Records, path: &Path) -> Result<Vec<Spectrum>> {
    let numbered = table.columns.iter().enumerate();
    let (columns, stated): (Vec<_>, Vec<_>) =
        numbered.filter_map(|(column, name)| Some((column, number_in(name)?))).unzip();
    let wavelengths_nm = wavelengths_nm(stated, &table.columns[0], path)?;
    let others = (0..table.columns.len()).filter(|column| !columns.contains(column)).collect_vec();
    if let Some(&stray) = others.iter().find(|&&column| column > 0 && holds_values(table, column)) {
        let name = &table.columns[stray];
        let cause =
            format!("column \"{name}\" holds numbers; head it with a wavelength or remove it");
        return Err(Error::file(path, cause));
    }
    let spectra = table.rows.iter().map(|row| {
        let mut texts = others.iter().map(|&column| &row.cells[column]);
        let name = texts.find(|cell| !cell.is_empty() && number_in(cell).is_none());
        let name = name.ok_or_else(|| table.error(row, "the spectrum has no name"))?;
        let values: Vec<_> =
            columns.iter().map(|&column| value(table, row, column)).try_collect()?;
        Ok(Spectrum::new(name, wavelengths_nm.iter().copied().zip(values)))
    });
    spectra.filter_ok(|spectrum| !is_auxiliary(&spectrum.name)).collect()
}

fn value(table: &Records, row: &Record, column: usize) -> Result<f32> {
    match row.cells[column].to_lowercase().as_str() {
        "" | "nan" | "na" | "n/a" | "#n/a" | "null" | "-" => Ok(f32::NAN),
        _ => table.number(row, column).map(measured),
    }
}

/// Wavenumbers must be labelled so. Otherwise small numbers are micrometres.
fn wavelengths_nm(stated: Vec<f64>, label: &str, path: &Path) -> Result<Vec<f64>> {
    let unit = label.to_lowercase().contains("wavenumber").then_some("wavenumber");
    let [is_small, is_large] = [0.0..100.0, 300.0..f64::MAX]
        .map(|range| stated.iter().any(|value| *value > 0.0 && range.contains(value)));
    if unit.is_none() && is_small && is_large {
        return Err(Error::file(path, "mixes nm and µm; use one, without thousands separators"));
    }
    // A spectrum in micrometres may reach past 100 of them.
    let unit = unit.or(is_small.then_some("um"));
    let in_nm = |value| {
        wavelength_nm(value, unit)
            .ok_or_else(|| Error::file(path, format!("{value} is not a wavelength")))
    };
    stated.into_iter().map(in_nm).collect()
}

/// The number in a heading such as `2200`, `2,2` or `2200 nm`.
fn number_in(heading: &str) -> Option<f64> {
    let digits = heading.trim_end_matches(|c: char| c.is_alphabetic() || c.is_whitespace());
    digits.replace(',', ".").replace(char::is_whitespace, "").parse().ok()
}

fn names_wavelengths(heading: &str) -> bool {
    const WORDS: [&str; 12] = [
        "wavelength",
        "wavelengths",
        "wavenumber",
        "wave",
        "wl",
        "wvl",
        "lambda",
        "nm",
        "um",
        "µm",
        "micron",
        "microns",
    ];
    let heading = heading.to_lowercase();
    heading.split(|c: char| !c.is_alphabetic()).next().is_some_and(|word| WORDS.contains(&word))
}

/// Whether a column has numbers, and is neither remarks nor a count of the rows.
fn holds_values(table: &Records, column: usize) -> bool {
    let heading = table.columns[column].to_lowercase();
    !["band", "channel", "index", "id", "#"].contains(&heading.as_str())
        && table.rows.iter().any(|row| number_in(&row.cells[column]).is_some())
}
