//! The formats of libraries, a file each.

mod csv;
mod envi;
mod splib;

use std::path::Path;

use super::Spectrum;
use crate::{Error, Result};

pub(super) fn spectra(path: &Path) -> Result<Vec<Spectrum>> {
    let metadata = path.metadata().map_err(|cause| Error::file(path, cause))?;
    if metadata.is_dir() {
        return splib::read_folder(path);
    }
    match extension(path).as_str() {
        "csv" | "tsv" => csv::read(path),
        "txt" => splib::read_file(path)?.map_or_else(|| csv::read(path), |one| Ok(vec![one])),
        _ => envi::read(path),
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// NaN in place of fill: the USGS's -1.23e34, which is seldom exactly as declared, -999 or -9999.
fn measured(value: f64) -> f32 {
    if value > -999.0 && value < 1e30 { value as f32 } else { f32::NAN }
}

/// Whether a record of a USGS library describes the instrument or another record's errors.
fn is_auxiliary(name: &str) -> bool {
    let name = name.to_lowercase();
    ["wavelength", "wavenumber", "resolution", "bandpass", "fwhm", "error bars", "errorbars"]
        .iter()
        .any(|start| name.starts_with(start))
}
