use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;
use serde_json::json;

use super::report::Report;
use crate::Result;
use crate::mission::{Mission, SourceEdit, Sources};
use crate::quantity::count;

#[derive(Args)]
pub struct Relink {
    /// The mission's file
    mission: PathBuf,
    /// The folder that its files have moved to, or the new path of the first that is missing
    #[arg(value_name = "FOLDER", required_unless_present = "accept_changes")]
    place: Option<PathBuf>,
    /// Take the scene as it is now, and stop warning that it has changed
    #[arg(long)]
    accept_changes: bool,
}

impl Relink {
    pub fn run(self) -> Result<Report> {
        let (file, old) = (super::lock(&self.mission)?, Mission::open(&self.mission)?);
        let mut mission = old.clone();
        if let Some(place) = &self.place {
            mission.apply(old.find_moved(place)?)?;
        }
        if let Some(scene) = mission.sources.scene.as_ref().filter(|_| self.accept_changes) {
            mission.apply(SourceEdit::SceneDigest(Sources::digest_of(scene)))?;
        }
        super::follow_scene(&mut mission)?;
        super::save(&mission, &file)?;
        let found = mission.files().filter(|path| !old.files().contains(path)).collect_vec();
        let missing = mission.files().filter(|path| !path.exists()).collect_vec();
        let still =
            missing.iter().map(|path| format!("\nStill missing: {}", path.display())).join("");
        Ok(Report {
            text: format!("Found {}{still}", count(found.len(), "file")),
            json: json!({ "found": found, "missing": missing }),
        })
    }
}
