//! Command plans, and the formats that they are exported in: a file each.

mod autopilot;
mod csv;
mod fence;
mod fields;
mod format;
mod geojson;
mod gpkg;
mod gpx;
mod json;
mod kml;
mod mavlink;
mod plan;
mod qgc;
mod report;
mod seqjson;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use fence::{Zone, fence};
pub use format::Format;
use itertools::Itertools;
pub use plan::{Command, CommandPlan, Stop};

use crate::analysis::{Beliefs, Plan};
use crate::disk::{Locked, file_name, remove_if_there, unwritable, write_atomically};
use crate::mission::{Fingerprint, Guard, JournalEdit, Mission, Onboard, SourceVersion};
use crate::scene::Image;
use crate::{Error, Result, Shared};

/// All that goes into an exported file.
#[derive(Clone, Debug, PartialEq)]
pub struct Export {
    /// What the mission is called.
    pub name: String,
    /// What the plan was made for.
    pub mission: Mission,
    /// Its files as they were when they were read.
    pub files: Vec<Shared<SourceVersion>>,
    /// What is exported.
    pub contents: Contents,
    /// The plan that the rover gets by it, if it is given one.
    pub sent: Option<Shared<Plan>>,
}

/// What an [`Export`] holds, which its format decides.
#[derive(Clone, Debug, PartialEq)]
pub enum Contents {
    /// A plan in any format but the hypothesis map. A report also shows beliefs and the scene.
    Plan(Format, Shared<CommandPlan>, Option<Shared<Beliefs>>, Option<Image>),
    /// What a hypothesis map carries in place of the mission's files.
    HypothesisMap(Onboard),
}

/// A plan with the record of what made it, as each format's writer is given it.
struct Sheet<'a> {
    name: &'a str,
    mission: &'a Mission,
    plan: &'a CommandPlan,
    origin: BTreeMap<String, String>,
}

/// What an export has put on the disk.
pub struct Written {
    /// The size of its file.
    pub bytes: usize,
    /// The second file, of a format that has no room for the fence.
    pub fence: Option<PathBuf>,
}

impl Export {
    /// Writes it, if the `guard` allows that.
    pub fn write(&self, path: &Path, guard: &Guard) -> Result<Written> {
        let bytes = self.bytes()?;
        let format = match self.contents {
            Contents::Plan(format, ..) => format,
            Contents::HypothesisMap(_) => Format::HypothesisMap,
        };
        // A hypothesis map that is there may be taking in measurements. The first check keeps an
        // export from waiting for the lock on its own mission.
        guard.check(path, &format.output())?;
        let _locked = Locked::new(path)?;
        guard.check(path, &format.output())?;
        let fence = self.write_fence(path, guard)?;
        write_atomically(path, &bytes)?;
        Ok(Written { bytes: bytes.len(), fence })
    }

    /// Writes the fence beside a list of waypoints, or removes an earlier plan's.
    fn write_fence(&self, waypoints: &Path, guard: &Guard) -> Result<Option<PathBuf>> {
        let Contents::Plan(Format::Mavlink, plan, ..) = &self.contents else { return Ok(None) };
        let path = mavlink::fence_path(waypoints);
        guard.check(&path, &Format::Mavlink.output())?;
        match mavlink::fence_text(&self.sheet(plan))? {
            Some(text) => write_atomically(&path, text.as_bytes()).map(|()| Some(path)),
            None => remove_if_there(&path).map(|()| None).map_err(|why| unwritable(&path, why)),
        }
    }

    fn sheet<'a>(&'a self, plan: &'a CommandPlan) -> Sheet<'a> {
        Sheet { name: &self.name, mission: &self.mission, plan, origin: self.origin() }
    }

    /// The file's bytes, which depend on nothing but the export. It fails for a plan that breaks a
    /// rule, and for a format that cannot describe the scene.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        if let Some(file) = self.files.iter().find(|file| file.has_changed()) {
            return Err(Error::file(
                &file.path,
                "it has changed since it was read, so the plan is stale: export it again",
            ));
        }
        let (format, plan, beliefs, scene) = match &self.contents {
            Contents::Plan(format, plan, beliefs, scene) => (*format, plan, beliefs, scene),
            Contents::HypothesisMap(onboard) => {
                let onboard = Onboard { origin: self.origin(), ..onboard.clone() };
                return self.mission.hypothesis_map(onboard).to_bytes(Path::new(""));
            }
        };
        plan.fault.clone().map_or(Ok(()), Err)?;
        format.check_body(plan.body.as_deref())?;
        let sheet = &self.sheet(plan);
        let pretty = |document: serde_json::Value| format!("{document:#}\n");
        Ok(Vec::from(match format {
            Format::Json => pretty(json::document(sheet)),
            Format::Csv => csv::text(sheet),
            Format::GeoJson => pretty(geojson::document(sheet)),
            Format::GeoPackage => return gpkg::bytes(sheet),
            Format::SeqJson => pretty(seqjson::document(sheet)?),
            Format::Qgc => pretty(qgc::document(sheet)?),
            Format::Mavlink => mavlink::text(sheet)?,
            Format::Gpx => gpx::text(sheet)?,
            Format::Kml => kml::text(sheet)?,
            Format::Report => report::page(sheet, beliefs.as_deref(), scene.as_ref())?,
            Format::HypothesisMap => unreachable!("a hypothesis map is not made from a plan"),
        }))
    }

    /// What the mission is to record once the file is written. This reads samples of its files.
    pub fn record(&self) -> Option<JournalEdit> {
        Some(self.mission.sending(self.sent.as_ref()?.saved(&self.mission)))
    }

    /// What made it. Files go by their names, so that it does not matter where they lie.
    fn origin(&self) -> BTreeMap<String, String> {
        let entries = [
            ("mission", self.name.clone()),
            ("input_files", self.mission.sources.analysed().map(|path| file_name(path)).join(", ")),
            ("inputs_digest", Fingerprint::of(&self.mission).digest()),
            ("outcrop_version", env!("CARGO_PKG_VERSION").to_owned()),
        ];
        entries.map(|(key, value)| (key.to_owned(), value)).into()
    }
}
