//! Notices when a source changes on disk, so that it is read afresh.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::{Lane, Outcome, Workbench};
use crate::Shared;
use crate::mission::{SourceEdit, SourceVersion};

const LOOK_EVERY: Duration = Duration::from_millis(500);

/// A thread that looks at some sources until one of them changes, or this is dropped.
pub(super) struct Watch {
    versions: Vec<Shared<SourceVersion>>,
    has_changed: Arc<AtomicBool>,
}

impl Workbench {
    /// One of the mission's files as it was when it was last looked at. What reads the file takes
    /// this as an input, never the bare path.
    pub(super) fn version(&self, path: &Path) -> Outcome<Shared<SourceVersion>> {
        let instance = self.mission().files().position(|file| file == path).unwrap_or(usize::MAX);
        let inputs = (path.to_owned(), self.attempt());
        self.derive_of(instance, Lane::Quick, "Looking at the files", inputs, |(path, _), _| {
            Ok(SourceVersion::new(&path).into())
        })
    }

    /// The files that plans depend on, as they were when they were read.
    pub fn files_as_read(&self) -> Outcome<Vec<Shared<SourceVersion>>> {
        self.mission().sources.analysed().map(|path| self.version(path)).collect()
    }

    /// Has files that have changed read again, and the grid follow the scene. The window calls it
    /// in every frame; a command reads each file once, and has no need to.
    pub fn follow_files(&mut self) {
        let versions = self.mission().files().map(|path| self.version(path)).collect();
        if let Ok(versions) = versions
            && self.watch.as_ref().is_none_or(|watch| watch.versions != versions)
        {
            self.watch = Some(Watch::start(versions, self.pool.waker()));
        }
        if self.watch.take_if(|watch| watch.has_changed.load(Ordering::Relaxed)).is_some() {
            self.retry();
        }
        let Ok(Some(scene)) = self.stored_image() else { return };
        let edit = self.memo((self.mission().grid.clone(), scene), |(grid, scene), _| {
            SourceEdit::following(scene, grid)
        });
        if let Some(edit) = edit {
            self.history.apply_throughout(&edit.into());
        }
    }
}

impl Watch {
    fn start(versions: Vec<Shared<SourceVersion>>, wake: Arc<dyn Fn() + Send + Sync>) -> Self {
        let has_changed = Arc::<AtomicBool>::default();
        let (watched, flag) = (versions.clone(), Arc::downgrade(&has_changed));
        std::thread::spawn(move || {
            while let Some(flag) = flag.upgrade() {
                if watched.iter().any(|version| version.has_changed()) {
                    flag.store(true, Ordering::Relaxed);
                    return wake();
                }
                std::thread::sleep(LOOK_EVERY);
            }
        });
        Self { versions, has_changed }
    }
}
