//! The mission file. `docs/formats.md` describes it.

mod exploration;
mod fingerprint;
mod journal;
mod labels;
mod onboard;
mod read;
mod recognition;
mod schema;
mod terrain;
mod write;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use fingerprint::Fingerprint;
use flate2::Compression;
use flate2::bufread::{GzDecoder, GzEncoder};
use serde::Deserialize;

use super::{Guard, Mission, Output};
use crate::disk::{folder_of, followed, write_atomically};
use crate::{Error, Result};

const FORMAT: &str = "outcrop-mission";
const VERSION: u32 = 3;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const MAX_BYTES: u64 = 1 << 30;

impl Mission {
    /// Reads a mission. The files that it refers to are not opened yet.
    pub fn open(path: &Path) -> Result<Self> {
        let parse = || {
            let text = read_text(path)?;
            check_version(&text)?;
            let file: schema::Mission = serde_json::from_str(&text).map_err(damaged)?;
            read::mission(file, folder_of(&followed(path)))
        };
        parse().map_err(|cause| Error::file(path, cause))
    }

    /// Whether a file is a mission, by its name or its contents, and so is no scene.
    pub fn is_mission_file(path: &Path) -> bool {
        Self::is_named_like_one(path) || Self::is_stored_in(path)
    }

    pub(super) fn is_named_like_one(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
    }

    /// Whether a file says that it is a mission, even a damaged one or one of a later format.
    pub fn is_stored_in(path: &Path) -> bool {
        let mut head = Vec::new();
        let is_read = path.is_file()
            && File::open(path).and_then(|file| file.take(64).read_to_end(&mut head)).is_ok();
        // Rasters are large, and seldom begin like either.
        let may_be_one = head.starts_with(&GZIP_MAGIC)
            || encoding_rs::UTF_8.decode(&head).0.trim_start().starts_with('{');
        let names_format = |text: String| {
            let mut values = text.split("\"format\"").skip(1);
            values.any(|rest| rest.split('"').nth(1) == Some(FORMAT))
        };
        is_read && may_be_one && read_text(path).is_ok_and(names_format)
    }

    /// Writes the mission atomically, with paths relative to its folder.
    pub fn save(&self, path: &Path) -> Result<()> {
        Guard::of(self).check(path, &Output::EditedMission)?;
        write_atomically(path, &self.to_bytes(folder_of(&followed(path)))?)
    }

    /// What a file of it in `folder` holds. A hypothesis map is compressed, as it goes by radio.
    pub fn to_bytes(&self, folder: &Path) -> Result<Vec<u8>> {
        let file = write::mission(self, folder);
        if self.onboard.is_none() {
            return openable(serde_json::to_string_pretty(&file).map_err(Error::invalid)? + "\n");
        }
        let text = openable(serde_json::to_string(&file).map_err(Error::invalid)?)?;
        let mut bytes = Vec::new();
        GzEncoder::new(text.as_slice(), Compression::best())
            .read_to_end(&mut bytes)
            .map_err(Error::invalid)?;
        Ok(bytes)
    }
}

/// Spectra can make a mission larger than any that would be opened again.
fn openable(text: String) -> Result<Vec<u8>> {
    if text.len() as u64 >= MAX_BYTES {
        return Err(Error::invalid("the mission would take more than 1 GiB, the most that it may"));
    }
    Ok(text.into_bytes())
}

fn read_text(path: &Path) -> Result<String> {
    let too_large = || Error::invalid("it is too large for a mission, which has at most 1 GiB");
    if path.metadata().map_err(Error::invalid)?.len() > MAX_BYTES {
        return Err(too_large());
    }
    let mut bytes = std::fs::read(path).map_err(Error::invalid)?;
    if bytes.starts_with(&GZIP_MAGIC) {
        let packed = std::mem::take(&mut bytes);
        let mut unpacked = GzDecoder::new(packed.as_slice()).take(MAX_BYTES);
        unpacked.read_to_end(&mut bytes).map_err(damaged)?;
        (unpacked.limit() > 0).then_some(()).ok_or_else(too_large)?;
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Error::invalid("it is not an Outcrop mission: it is not UTF-8 text")),
    }
}

/// Comes before all else, as a later version may have any layout.
fn check_version(text: &str) -> Result<()> {
    #[derive(Deserialize)]
    struct Header {
        format: Option<String>,
        version: Option<u32>,
    }
    let header: Header = serde_json::from_str(text).map_err(damaged)?;
    match (header.format.as_deref(), header.version) {
        (Some(FORMAT), Some(1..=VERSION)) => Ok(()),
        (Some(FORMAT), Some(newer)) if newer > VERSION => Err(Error::invalid(format!(
            "it is from a newer Outcrop (format {newer}, and this one reads up to {VERSION})"
        ))),
        _ => Err(Error::invalid("it is not an Outcrop mission")),
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("it is damaged or not an Outcrop mission: {cause}"))
}
