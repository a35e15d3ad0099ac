use std::path::PathBuf;
use std::sync::Arc;

use super::recovery::Shelf;
use crate::disk::{Watched, file_stem};
use crate::mission::Mission;
use crate::novelty::Model;
use crate::samples::Sample;
use crate::work::Progress;
use crate::{Error, Result};

/// Something that the window can open.
#[derive(Clone, Debug)]
pub enum Opening {
    /// A mission, or a scene or a terrain model to begin one on.
    File(PathBuf),
    /// A sample mission. Its scene is generated on first use, in the user's data folder.
    Sample(Sample),
    /// The same, with the guide to a first mission.
    Guided(Sample),
}

pub struct Opened {
    pub mission: Mission,
    pub name: String,
    /// Where Save writes without asking.
    pub home: Option<Watched>,
    /// The draft that it was recovered from.
    pub draft: Option<Arc<Shelf>>,
    /// The trained models that the draft held.
    pub models: Vec<Model>,
    pub is_guided: bool,
}

impl Opening {
    pub(super) fn activity(&self) -> &'static str {
        match self {
            Self::File(_) => "Opening",
            Self::Sample(_) | Self::Guided(_) => "Generating the simulated scene",
        }
    }

    pub(super) fn read(self, data_folder: Option<PathBuf>, progress: &Progress) -> Result<Opened> {
        let (name, home, mission) = match &self {
            Self::File(path) if Mission::is_mission_file(path) => {
                (file_stem(path), Some(Watched::new(path)), Mission::open(path)?)
            }
            Self::File(path) => (file_stem(path), None, Mission::of_raster(path)?),
            Self::Sample(sample) | Self::Guided(sample) => {
                let folder = data_folder
                    .ok_or_else(|| Error::invalid("there is no home folder for the sample"))?;
                let path = sample.write(&folder.join("samples"), progress)?;
                (format!("{} (simulated)", sample.name), None, Mission::open(&path)?)
            }
        };
        Ok(Opened {
            mission,
            name,
            home,
            draft: None,
            models: Vec::new(),
            is_guided: matches!(self, Self::Guided(_)),
        })
    }
}
