use std::path::PathBuf;

use super::Home;
use crate::disk::resolved;
use crate::mission::Mission;
use crate::samples::Sample;
use crate::work::Progress;
use crate::{Error, Result};

/// Something that the window can open.
#[derive(Clone, Debug)]
pub enum Opening {
    /// A mission, or a scene to begin one on.
    File(PathBuf),
    /// A sample mission. Its scene is generated on first use, in the user's data folder.
    Sample(Sample),
}

pub struct Opened {
    pub mission: Mission,
    pub name: String,
    /// Where Save writes without asking.
    pub home: Option<Home>,
}

impl Opening {
    pub(super) fn activity(&self) -> &'static str {
        match self {
            Self::File(_) => "Opening",
            Self::Sample(_) => "Generating the simulated scene",
        }
    }

    pub(super) fn read(self, progress: &Progress) -> Result<Opened> {
        match self {
            Self::File(path) => {
                let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
                Ok(match Mission::is_mission_file(&path) {
                    true => Opened {
                        mission: Mission::open(&path)?,
                        name,
                        home: Some(Home::at(resolved(&path))),
                    },
                    false => Opened { mission: Mission::of_scene(&path)?, name, home: None },
                })
            }
            Self::Sample(sample) => {
                let data = dirs::data_local_dir()
                    .ok_or_else(|| Error::invalid("there is no home folder for the sample"))?;
                let folder = data.join("outcrop/samples");
                let mission = Mission::open(&sample.write(&folder, progress)?)?;
                Ok(Opened { mission, name: format!("{} (simulated)", sample.name), home: None })
            }
        }
    }
}
