//! The mission file. `docs/formats.md` describes it.

mod exploration;
mod labels;
mod read;
mod recognition;
mod schema;
mod write;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;

use super::Mission;
use crate::disk::{folder_of, followed, write_atomically};
use crate::{Error, Result};

const FORMAT: &str = "outcrop-mission";
const VERSION: u32 = 1;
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

    /// Whether a file is JSON, by its name or its first character, and so is no scene.
    pub fn is_mission_file(path: &Path) -> bool {
        let mut first = [0];
        let begins_an_object =
            File::open(path).and_then(|mut file| file.read_exact(&mut first)).is_ok()
                && first == *b"{";
        // Raw pixels may begin with any byte, but they are not JSON to the end.
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
            || (begins_an_object && read_text(path).and_then(|text| check_version(&text)).is_ok())
    }

    /// Writes the mission atomically, with paths relative to its folder.
    pub fn save(&self, path: &Path) -> Result<()> {
        self.check_output(path, None)?;
        let file = write::mission(self, folder_of(&followed(path)));
        let text = serde_json::to_string_pretty(&file).map_err(|cause| Error::file(path, cause))?;
        write_atomically(path, (text + "\n").as_bytes())
    }
}

fn read_text(path: &Path) -> Result<String> {
    let mut file = File::open(path).map_err(Error::invalid)?;
    if file.metadata().map_err(Error::invalid)?.len() > MAX_BYTES {
        return Err(Error::invalid("it is too large for a mission, which has at most 1 GiB"));
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map_err(Error::invalid)?;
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
        (Some(FORMAT), Some(VERSION)) => Ok(()),
        (Some(FORMAT), Some(newer)) if newer > VERSION => Err(Error::invalid(format!(
            "it is from a newer Outcrop (format {newer}, and this one reads up to {VERSION})"
        ))),
        _ => Err(Error::invalid("it is not an Outcrop mission")),
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("it is damaged or not an Outcrop mission: {cause}"))
}
