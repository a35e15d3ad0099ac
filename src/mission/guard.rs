//! The one check that comes before any file is written.

use std::collections::HashSet;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use itertools::{Itertools, chain};

use super::sources::parts;
use super::{Measurement, Mission};
use crate::disk::{check_distinct, file_name, folder_of, followed, resolved, sidecars, unwritable};
use crate::geo::Places;
use crate::scene::files_written;
use crate::table::folded;
use crate::{Error, Result, Shared};

/// Keeps a write away from missions, from their inputs and from measurements.
///
/// It looks at every file that the write would make, replace or remove. Besides the inputs that
/// it is told of, it spares those of the missions that it finds near the output.
#[derive(Default)]
pub struct Guard {
    is_for_mission: bool,
    inputs: Vec<PathBuf>,
    models: Vec<PathBuf>,
    /// What a mission or a hypothesis map will hold when it is written.
    measurements: Shared<Vec<Measurement>>,
}

/// What is to be written, which decides what it may replace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Output {
    /// Anything that can be made again: an export, a table, a raster or a picture.
    Derived,
    /// An autoencoder, which may replace a mission's model.
    Model,
    /// The text of a table of measurements, which may replace one whose rows it all has.
    Measurements(String),
    /// A hypothesis map, which may replace one whose measurements it all has.
    HypothesisMap,
    /// A mission, which may replace one whose measurements it all has.
    Mission,
    /// A mission that goes back into the file that it was read from.
    EditedMission,
}

impl Mission {
    /// Fails unless something [derived](Output::Derived) from the mission, which was read from its
    /// `own` file, may be written to `output`.
    pub fn check_output(&self, output: &Path, own: Option<&Path>) -> Result<()> {
        Guard::of(self).reading(own).check(output, &Output::Derived)
    }
}

impl Guard {
    /// For what is written from a mission.
    pub fn of(mission: &Mission) -> Self {
        Self {
            is_for_mission: true,
            inputs: mission.sources.paths().cloned().collect(),
            models: mission.exploration.models.values().cloned().collect(),
            measurements: mission.measurements.clone(),
        }
    }

    /// Spares further inputs.
    pub fn reading(mut self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.inputs.extend(inputs.into_iter().map(|input| resolved(input.as_ref())));
        self
    }

    /// The same as [`Self::check`] for derived files that are written together.
    pub fn check_all(&self, paths: &[&PathBuf]) -> Result<()> {
        check_distinct(paths)?;
        paths.iter().try_for_each(|path| self.check(path, &Output::Derived))
    }

    /// Fails unless `output` can be written to `path` with no loss.
    pub fn check(&self, path: &Path, output: &Output) -> Result<()> {
        let written = files_written(path)?;
        let touched = written.iter().flat_map(|file| chain([file.clone()], sidecars(file)));
        let touched = touched.collect_vec();
        let refusal = |reason: String| Error::file(path, reason + ", so choose another name");
        let name = |file: &Path, own: &str| match file == path {
            true => own.to_owned(),
            false => format!("{}, which would be written with it", file_name(file)),
        };
        touched.iter().try_for_each(|file| check_writable(file))?;

        let is_saving = matches!(output, Output::Mission | Output::EditedMission);
        // No mission is an input, which spares a save from opening them all.
        if !(is_saving && Mission::is_stored_in(path)) {
            if let Some(file) = self.find_needed(&touched, output) {
                let who = if self.is_for_mission { "the mission" } else { "the command" };
                return Err(refusal(format!("{who} needs {}", name(file, "this file"))));
            }
            let is_replacing = touched.iter().any(|file| file.exists());
            let neighbours = is_replacing.then(|| self.missions_near(path)).into_iter().flatten();
            for (who, mission) in neighbours {
                if let Some(file) = Self::of(&mission).find_needed(&touched, output) {
                    return Err(refusal(format!(
                        "the mission {who} needs {}",
                        name(file, "this file")
                    )));
                }
            }
        }
        for file in touched.iter().filter(|file| file.is_file()) {
            if let Some(reason) = self.loss(file, output) {
                let comma = if file == path { "" } else { "," };
                return Err(refusal(format!("{}{comma} {reason}", name(file, "it"))));
            }
        }
        Ok(())
    }

    /// The first of the `files` that an input consists of, or would be read with.
    fn find_needed<'a>(&self, files: &'a [PathBuf], output: &Output) -> Option<&'a PathBuf> {
        let models = self.models.iter().filter(|_| *output != Output::Model).cloned();
        let inputs = self.inputs.iter().flat_map(|input| chain([input.clone()], parts(input)));
        let needed = inputs.flat_map(with_names_read_beside).chain(models);
        let needed: HashSet<_> = needed.flat_map(|file| spellings(&file)).collect();
        files.iter().find(|file| spellings(file).iter().any(|name| needed.contains(name)))
    }

    /// The missions in the output's folder and the one above, and in those of the inputs.
    fn missions_near(&self, output: &Path) -> impl Iterator<Item = (String, Mission)> {
        let output = resolved(output);
        let folders = output.ancestors().skip(1).take(2).map(Path::to_owned);
        let folders = folders
            .chain(self.inputs.iter().map(|input| folder_of(input).to_owned()))
            .chain(std::env::current_dir())
            .unique()
            .collect_vec();
        let entries = folders.into_iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
        entries
            .map(|entry| entry.path())
            .filter(|path| Mission::is_named_like_one(path) && Mission::is_stored_in(path))
            .filter_map(|path| Some((file_name(&path), Mission::open(&path).ok()?)))
    }

    /// What would be lost with a file that is no input.
    fn loss(&self, file: &Path, output: &Output) -> Option<&'static str> {
        const MEASUREMENTS: &str = "holds measurements that would be lost";
        if !Mission::is_stored_in(file) {
            let is_kept = matches!(output, Output::Measurements(new) if has_rows_of(new, file));
            return (is_table_of_measurements(file) && !is_kept).then_some(MEASUREMENTS);
        }
        let old = match output {
            Output::EditedMission => return None,
            Output::Mission | Output::HypothesisMap => Mission::open(file),
            _ => return Some("is a mission"),
        };
        let Ok(old) = old else {
            return Some("is a mission that cannot be read here and may hold measurements");
        };
        if *output == Output::HypothesisMap && old.onboard.is_none() {
            return Some("is a mission");
        }
        let kept = self.measurements.iter().into_group_map_by(|made| made.pixel);
        let is_kept = |old: &Measurement| {
            let is_same =
                |new: &&Measurement| Measurement { filing: new.filing, ..old.clone() } == **new;
            old.is_blank() || kept.get(&old.pixel).is_some_and(|there| there.iter().any(is_same))
        };
        (!old.measurements.iter().all(is_kept)).then_some(MEASUREMENTS)
    }
}

/// Renaming a draft into place would replace even a device or a file that is marked read-only.
fn check_writable(file: &Path) -> Result<()> {
    match file.metadata() {
        Ok(found) if !found.is_file() => Err(Error::file(file, "it is not a file's name")),
        Ok(found) if found.permissions().readonly() => {
            Err(unwritable(file, ErrorKind::PermissionDenied.into()))
        }
        Err(_) if !folder_of(file).is_dir() => Err(unwritable(file, ErrorKind::NotFound.into())),
        _ => Ok(()),
    }
}

/// A part of an input, and the names under which a new file would be taken for another part.
fn with_names_read_beside(part: PathBuf) -> Vec<PathBuf> {
    let is_header = part.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("hdr"));
    let data = is_header.then(|| part.with_extension(""));
    chain!(data, sidecars(&part), [part.with_added_extension("hdr"), part.clone()]).collect()
}

/// Some disks ignore letter case, and readers look for a header in either.
fn spellings(file: &Path) -> [String; 2] {
    [resolved(file), followed(file)].map(|path| path.to_string_lossy().to_lowercase())
}

/// Goes by the header alone, so that a table that cannot be imported yet is spared too.
fn is_table_of_measurements(file: &Path) -> bool {
    const HEAD_BYTES: u64 = 1 << 16;
    let is_header = |line: &str| {
        let cells = line.split([',', ';', '\t']).map(|cell| folded(&cell.replace('"', "")));
        let cells = cells.collect_vec();
        let is_value = |name: &String| name == "reading" || name.starts_with(char::is_numeric);
        Places::are_named_in(&cells) && cells.iter().any(is_value)
    };
    let text = text_of(file, HEAD_BYTES);
    let mut lines = text.split(['\n', '\r']);
    !text.contains('\0') && lines.any(is_header) && lines.any(|line| !line.is_empty())
}

fn has_rows_of(new: &str, old: &Path) -> bool {
    let rows: HashSet<_> = new.trim_start_matches('\u{feff}').lines().collect();
    text_of(old, u64::MAX).lines().all(|row| rows.contains(row))
}

fn text_of(file: &Path, most_bytes: u64) -> String {
    let mut bytes = Vec::new();
    File::open(file).and_then(|file| file.take(most_bytes).read_to_end(&mut bytes)).ok();
    encoding_rs::UTF_8.decode(&bytes).0.into_owned()
}
