use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::writing::Written;
use crate::Result;
use crate::disk::Watched;
use crate::gui::document::Document;
use crate::workbench::Unready;

/// A save that has been asked for, and waits a moment for today's plan.
pub struct Save {
    path: PathBuf,
    /// Whether it is the mission's own file, which must not have changed behind the window's back.
    is_home: bool,
    asked: Instant,
}

/// Edits matter more than a plan, which can be made again.
const LONGEST_WAIT_FOR_PLAN: Duration = Duration::from_secs(10);

impl Save {
    pub fn at_home(home: &Watched) -> Self {
        Self { is_home: true, ..Self::over(home.path.clone()) }
    }

    /// The scientist has agreed to replace whatever is there.
    pub fn over(path: PathBuf) -> Self {
        Self { path, is_home: false, asked: Instant::now() }
    }

    pub fn is_ready(&self, document: &Document) -> bool {
        document.desk.bench.plan() != Err(Unready::Working)
            || self.asked.elapsed() > LONGEST_WAIT_FOR_PLAN
    }

    /// The work for a worker.
    pub fn work(self, document: &Document) -> impl FnOnce() -> Result<Written> + use<> {
        let (edited, whole) = (document.desk.mission(), document.desk.bench.mission_to_save());
        let home = document.home.clone().filter(|_| self.is_home);
        move || {
            if home.is_some_and(|home| home.has_changed()) {
                return Ok(Written::Nothing);
            }
            whole()
                .save(&self.path)
                .map(|()| Written::Mission(Watched::new(&self.path), Box::new(edited)))
        }
    }
}
