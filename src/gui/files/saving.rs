use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::gui::document::Document;
use crate::mission::Mission;
use crate::workbench::Unready;
use crate::{Error, Result};

/// A mission's file, as it was when the window last read or wrote it.
#[derive(Clone, Debug)]
pub struct Home {
    pub path: PathBuf,
    modified: Option<SystemTime>,
}

/// A save that has been asked for, and waits a moment for today's plan.
pub struct Save {
    /// Or none for the mission's own file.
    path: Option<PathBuf>,
    asked: Instant,
}

/// Edits matter more than a plan, which can be made again.
const LONGEST_WAIT_FOR_PLAN: Duration = Duration::from_secs(10);

impl Home {
    /// Looks at the file, so it belongs on a worker.
    pub fn at(path: PathBuf) -> Self {
        Self { modified: modified(&path), path }
    }

    fn check_unchanged(&self) -> Result<()> {
        match modified(&self.path) {
            Some(now) if Some(now) != self.modified => Err(Error::file(
                &self.path,
                "something else has changed it since it was opened. Use Save as, which can also replace it",
            )),
            _ => Ok(()),
        }
    }
}

impl Save {
    pub fn new(path: Option<PathBuf>) -> Self {
        Self { path, asked: Instant::now() }
    }

    pub fn is_ready(&self, document: &Document) -> bool {
        document.desk.bench.plan() != Err(Unready::Working)
            || self.asked.elapsed() > LONGEST_WAIT_FOR_PLAN
    }

    /// The work for a worker. It gives the mission as it was edited, which lacks today's plan.
    pub fn work(self, document: &Document) -> impl FnOnce() -> Result<(Home, Mission)> + use<> {
        let (edited, whole) = (document.desk.mission(), document.desk.bench.mission_with_plan());
        let home = document.home.clone();
        move || {
            let path = match (self.path, home) {
                (Some(path), _) => path,
                (None, Some(home)) => home.check_unchanged().map(|()| home.path)?,
                (None, None) => {
                    return Err(Error::invalid("the mission has no file yet: use Save as"));
                }
            };
            whole.save(&path).map(|()| (Home::at(path), edited))
        }
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}
