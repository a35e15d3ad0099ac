//! The text files of the USGS Spectral Library Version 7: a title and one column of numbers. The
//! wavelengths of each instrument are in a file of their own.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rayon::prelude::*;

use super::{Spectrum, extension, is_auxiliary, measured};
use crate::{Error, Result};

/// The spectra of a folder and of the chapters in it.
pub(super) fn read_folder(folder: &Path) -> Result<Vec<Spectrum>> {
    let mut files = Vec::new();
    for entry in entries(folder)? {
        if entry.is_dir() { files.extend(entries(&entry)?) } else { files.push(entry) }
    }
    files.retain(|file| extension(file) == "txt");
    let instruments = instruments(folder)?;
    let spectra = files.par_iter().map(|file| {
        let record = Record::read(file)?.filter(|record| !is_auxiliary(&record.title));
        record.map(|record| record.spectrum(file, &instruments)).transpose()
    });
    spectra.collect::<Vec<_>>().into_iter().flatten_ok().collect()
}

/// The spectrum in a file, unless it is some other kind of text.
pub(super) fn read_file(path: &Path) -> Result<Option<Spectrum>> {
    let Some(record) = Record::read(path)? else { return Ok(None) };
    if is_auxiliary(&record.title) {
        let cause = format!("holds \"{}\", not a spectrum; pick its folder", record.title);
        return Err(Error::file(path, cause));
    }
    record.spectrum(path, &instruments(&path.with_file_name("."))?).map(Some)
}

struct Record {
    title: String,
    numbers: Vec<f64>,
}

impl Record {
    /// None unless the first line is like `splib07a Record=5910: Kaolinite CM3 BECKa AREF`.
    fn read(path: &Path) -> Result<Option<Self>> {
        let bytes = fs::read(path).map_err(|cause| Error::file(path, cause))?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let mut lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty());
        let title =
            lines.next().and_then(|(line, _)| line.split_once("Record=")?.1.split_once(':'));
        let Some((_, title)) = title else { return Ok(None) };
        let numbers = lines.map(|(text, line)| {
            let cause = || format!("line {line}: \"{text}\" is not a number");
            text.parse::<f64>().map_err(|_| Error::file(path, cause()))
        });
        Ok(Some(Self { title: title.trim().to_owned(), numbers: numbers.try_collect()? }))
    }

    /// No two instruments have the same number of channels. Titles cannot tell them apart: in a
    /// convolved library they still name the instrument of the original.
    fn spectrum(self, path: &Path, instruments: &[Self]) -> Result<Spectrum> {
        let count = self.numbers.len();
        let instrument = instruments.iter().find(|other| other.numbers.len() == count);
        let instrument = instrument.ok_or_else(|| {
            let cause = format!(
                "has {count} values, and no \"Wavelengths\" file in its folder or the one above \
                 has as many; copy its instrument's there"
            );
            Error::file(path, cause)
        })?;
        let wavelengths_nm = instrument.numbers.iter().map(|micrometres| micrometres * 1e3);
        Ok(Spectrum::new(&self.title, wavelengths_nm.zip(self.numbers.into_iter().map(measured))))
    }
}

/// The wavelength files in a folder, and then those above it, where the USGS keeps them.
fn instruments(folder: &Path) -> Result<Vec<Record>> {
    let above = entries(&folder.join("..")).unwrap_or_default();
    let files = entries(folder)?.into_iter().chain(above).filter(|file| {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        name.contains("wavelength") && extension(file) == "txt"
    });
    files.map(|file| Record::read(&file)).flatten_ok().collect()
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths: std::io::Result<Vec<_>> =
        fs::read_dir(folder).and_then(|entries| entries.map_ok(|entry| entry.path()).collect());
    Ok(paths.map_err(|cause| Error::file(folder, cause))?.into_iter().sorted().collect())
}
