use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use itertools::Itertools;

use crate::scene::band::{unit_of_list, wavelength_nm};
use crate::{Error, Result};

/// The `key = value` fields of an ENVI `.hdr` file. Keys are asked for in lower case.
#[derive(Clone, Debug)]
pub struct EnviHeader {
    path: PathBuf,
    fields: HashMap<String, String>,
}

impl EnviHeader {
    /// Reads a header, whatever its comments, letter case, line endings and wrapping.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|cause| Error::file(path, cause))?;
        let is_utf8 = str::from_utf8(&bytes).is_ok();
        let encoding = if is_utf8 { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
        let text = encoding.decode(&bytes).0;
        let lines = text.split(['\n', '\r']).map(str::trim);
        let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with(';'));
        if !lines.next().is_some_and(|line| line.to_uppercase().starts_with("ENVI")) {
            return Err(Error::file(path, "the header does not start with \"ENVI\""));
        }
        let mut fields = HashMap::new();
        while let Some(line) = lines.next() {
            let Some((key, value)) = line.split_once('=') else { continue };
            let key = key.to_lowercase().replace('_', " ").split_whitespace().join(" ");
            let value = match value.trim().strip_prefix('{') {
                Some(start) => braced(start, &mut lines).ok_or_else(|| {
                    Error::file(path, format!("the header's \"{key}\" has no closing brace"))
                })?,
                None => value.split(';').next().unwrap_or_default().trim().to_owned(),
            };
            fields.insert(key, value);
        }
        Ok(Self { path: path.to_owned(), fields })
    }

    /// The file that it was read from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A field's text, without its braces. An empty field counts as missing.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.fields.get(key).map(String::as_str).filter(|text| !text.is_empty())
    }

    /// The items of a list; none if the field is missing.
    pub fn list(&self, key: &str) -> Vec<&str> {
        let items = self.text(key).into_iter().flat_map(|text| text.split_terminator(','));
        items.map(str::trim).collect()
    }

    /// A field as a number, if it is there.
    pub fn number<T: FromStr>(&self, key: &str) -> Result<Option<T>> {
        self.text(key).map(|text| self.parse(key, text)).transpose()
    }

    /// A field that every header has, as a number.
    pub fn required<T: FromStr>(&self, key: &str) -> Result<T> {
        self.number(key)?
            .ok_or_else(|| Error::file(&self.path, format!("the header lacks \"{key}\"")))
    }

    /// A list of `count` numbers, if it is there.
    pub fn numbers(&self, key: &str, count: usize) -> Result<Option<Vec<f64>>> {
        match self.list(key) {
            items if items.is_empty() => Ok(None),
            items if items.len() == count => {
                items.into_iter().map(|item| self.parse(key, item)).try_collect().map(Some)
            }
            items => Err(Error::file(
                &self.path,
                format!("the header's \"{key}\" lists {} values for {count} bands", items.len()),
            )),
        }
    }

    /// The wavelength of each of `count` bands, where the header gives one in a unit of length.
    pub fn wavelengths_nm(&self, count: usize) -> Result<Vec<Option<f64>>> {
        let stated = self.numbers("wavelength", count)?.unwrap_or_default();
        let unit = unit_of_list(&stated, self.text("wavelength units")).ok();
        Ok((0..count).map(|band| wavelength_nm(*stated.get(band)?, Some(unit?))).collect())
    }

    /// Whether it describes a spectral library.
    pub fn is_library(&self) -> bool {
        self.text("file type").is_some_and(|kind| kind.to_lowercase().contains("library"))
    }

    fn parse<T: FromStr>(&self, key: &str, text: &str) -> Result<T> {
        let cause =
            || format!("the header's \"{key}\" holds \"{text}\", which is not a valid number");
        text.parse().map_err(|_| Error::file(&self.path, cause()))
    }
}

/// The text from `start` to the closing brace, which may be on a later line.
fn braced<'a>(start: &'a str, lines: &mut impl Iterator<Item = &'a str>) -> Option<String> {
    let mut text = String::new();
    for line in std::iter::once(start).chain(lines) {
        if let Some((end, _)) = line.rsplit_once('}') {
            return Some((text + end).trim().to_owned());
        }
        text = text + line + " ";
    }
    None
}
