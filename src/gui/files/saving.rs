use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::writing::Written;
use crate::Result;
use crate::disk::{Locked, Watched, followed};
use crate::gui::document::Document;
use crate::mission::{Guard, Mission, Output};
use crate::workbench::Unready;

/// A save that has been asked for, and waits a moment for today's plan.
pub struct Save {
    path: PathBuf,
    /// Whether the scientist has agreed to replace what something else has written there.
    may_overwrite: bool,
    asked: Instant,
}

/// What something else has changed in the mission's file, behind the window's back.
#[derive(Clone, Copy)]
pub enum Conflict {
    Settings,
    Measurements,
}

/// Edits matter more than a plan, which can be made again.
const LONGEST_WAIT_FOR_PLAN: Duration = Duration::from_secs(10);

impl Save {
    pub fn to(path: PathBuf) -> Self {
        Self { path, may_overwrite: false, asked: Instant::now() }
    }

    pub fn over(path: PathBuf) -> Self {
        Self { may_overwrite: true, ..Self::to(path) }
    }

    pub fn is_ready(&self, document: &Document) -> bool {
        document.desk.bench.plan() != Err(Unready::Working)
            || self.asked.elapsed() > LONGEST_WAIT_FOR_PLAN
    }

    /// The work for a worker.
    pub fn work(self, document: &Document) -> impl FnOnce() -> Result<Written> + use<> {
        let (edited, whole) = (document.desk.mission(), document.desk.bench.mission_to_save());
        let home = document.home.clone();
        move || {
            let (mission, _locked) = (whole(), Locked::new(&self.path)?);
            let home = home.filter(|home| followed(&home.path) == followed(&self.path));
            if home.is_none_or(|home| home.has_changed()) {
                match (Guard::of(&mission).check(&self.path, &Output::Mission), self.may_overwrite)
                {
                    (allowed, true) => allowed?,
                    (Ok(()), false) => return Ok(Written::Nothing(Conflict::Settings)),
                    (Err(_), false) if Mission::open(&self.path).is_ok() => {
                        return Ok(Written::Nothing(Conflict::Measurements));
                    }
                    (Err(refusal), false) => return Err(refusal),
                }
            }
            mission.save(&self.path)?;
            Ok(Written::Mission(Watched::new(&self.path), Box::new(edited)))
        }
    }
}
