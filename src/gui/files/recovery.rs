//! Drafts of unsaved work, which outlive a crash.
//!
//! Each window keeps its draft in a folder of its own and holds a lock on it. The system lets go of
//! the lock when the process dies, which is how a later window knows that a draft is an orphan.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use egui::Context;
use serde::{Deserialize, Serialize};

use super::opening::Opened;
use crate::disk::{Watched, write_atomically};
use crate::gui::document::Document;
use crate::mission::Mission;
use crate::novelty::Model;
use crate::novelty::autoencoder::Kind;
use crate::workbench::{Lane, Pool, Task};
use crate::{Error, Result};

/// Keeps the open mission's draft in step with it.
pub struct Autosave {
    root: Option<PathBuf>,
    shelf: Option<Arc<Shelf>>,
    /// What the shelf holds, or is about to.
    kept: Option<Draft>,
    task: Option<Task<Shelved>>,
    last_write: Option<Instant>,
    has_failed: bool,
}

/// The shelf that is in use after some writing, and how that went.
type Shelved = (Option<Arc<Shelf>>, Result<()>);

/// A draft that no running window owns.
pub struct Orphan {
    pub name: String,
    pub written: SystemTime,
    home: Option<Watched>,
    shelf: Arc<Shelf>,
}

/// A draft's folder, locked for as long as this lives.
pub struct Shelf {
    folder: PathBuf,
    _lock: File,
}

/// All that closing the window would lose.
#[derive(Clone, PartialEq)]
struct Draft {
    mission: Mission,
    models: Vec<Model>,
}

#[derive(Serialize, Deserialize)]
struct Label {
    name: String,
    home: Option<Watched>,
}

/// The most work that a crash can take, apart from a gesture in progress.
const LEAST_PAUSE: Duration = Duration::from_secs(2);
const MISSION: &str = "mission.json";
const LABEL: &str = "label.json";

impl Autosave {
    /// Without a `root` folder for drafts, it keeps none.
    pub fn new(root: Option<PathBuf>) -> Self {
        Self { root, shelf: None, kept: None, task: None, last_write: None, has_failed: false }
    }

    /// Whether there is no draft, nor one being written or cleared away.
    pub fn is_clear(&self) -> bool {
        self.task.is_none() && self.shelf.is_none()
    }

    /// Takes over the draft that the open mission was recovered from.
    pub fn adopt(&mut self, shelf: Arc<Shelf>, pool: &Pool) {
        let (old, running) = (self.shelf.replace(shelf.clone()), self.task.take());
        self.kept = None;
        self.task = Some(pool.spawn(Lane::Quick, "Autosaving", move |_| {
            drop(running);
            Ok((Some(shelf), old.into_iter().try_for_each(|old| old.clear())))
        }));
    }

    /// Writes a draft while there is unsaved work, and clears it away when there is none. Only
    /// the first of a run of failures is reported.
    pub fn follow(
        &mut self,
        context: &Context,
        pool: &Pool,
        document: Option<&Document>,
    ) -> Result<()> {
        if let Some(task) = &mut self.task {
            let Some(ended) = task.take() else { return Ok(()) };
            let (shelf, outcome) = ended.unwrap_or_else(|error| (self.shelf.clone(), Err(error)));
            (self.task, self.shelf) = (None, shelf);
            let had_failed = std::mem::replace(&mut self.has_failed, outcome.is_err());
            self.kept.take_if(|_| self.has_failed);
            if let Some(cause) = outcome.err().filter(|_| !had_failed) {
                return Err(Error::invalid(format!("autosave has failed, so save often: {cause}")));
            }
        }
        let (Some(root), shelf) = (self.root.clone(), self.shelf.clone()) else { return Ok(()) };
        let Some(document) = document.filter(|document| document.has_unsaved_work()) else {
            self.kept = None;
            self.task = shelf.map(|shelf| {
                pool.spawn(Lane::Quick, "Autosaving", move |_| Ok((None, shelf.clear())))
            });
            return Ok(());
        };
        let bench = &document.desk.bench;
        let draft =
            Draft { mission: bench.history.settled().clone(), models: bench.unsaved_models() };
        let pause = self.last_write.and_then(|then| LEAST_PAUSE.checked_sub(then.elapsed()));
        match pause {
            _ if self.kept.as_ref() == Some(&draft) => {}
            Some(pause) => context.request_repaint_after(pause),
            None => {
                let label = Label { name: document.desk.name.clone(), home: document.home.clone() };
                let shelved = self.kept.replace(draft.clone()).map(|kept| kept.models);
                self.last_write = Some(Instant::now());
                self.task = Some(pool.spawn(Lane::Quick, "Autosaving", move |_| {
                    let shelf = shelf.map_or_else(|| Shelf::new(&root).map(Arc::new), Ok)?;
                    Ok((
                        Some(shelf.clone()),
                        shelf.keep(&draft, &label, &shelved.unwrap_or_default()),
                    ))
                }));
            }
        }
        Ok(())
    }
}

impl Orphan {
    /// Those under `root`, the newest last.
    pub fn all(root: &Path) -> Vec<Self> {
        let orphan = |folder: PathBuf| {
            let written = folder.join(MISSION).metadata().ok()?.modified().ok()?;
            let shelf = Shelf::lock(folder).ok()?;
            let Label { name, home } =
                serde_json::from_slice(&fs::read(shelf.folder.join(LABEL)).ok()?).ok()?;
            Some(Self { name, written, home, shelf: shelf.into() })
        };
        let folders = root.read_dir().into_iter().flatten().flatten();
        let mut orphans: Vec<_> = folders.filter_map(|entry| orphan(entry.path())).collect();
        orphans.sort_by_key(|orphan| orphan.written);
        orphans
    }

    pub fn recover(self) -> Result<Opened> {
        let mission = Mission::open(&self.shelf.folder.join(MISSION))?;
        let paths = Kind::ALL.map(|kind| self.shelf.model_path(kind));
        let models = paths.iter().filter(|path| path.exists()).map(Model::load);
        Ok(Opened {
            mission,
            models: models.collect::<Result<_>>()?,
            name: self.name,
            home: self.home,
            draft: Some(self.shelf),
            is_guided: false,
        })
    }

    pub fn discard(self) -> Result<()> {
        self.shelf.clear()
    }
}

impl Shelf {
    fn new(root: &Path) -> Result<Self> {
        let make = || {
            Self::lock(
                fs::create_dir_all(root)
                    .and_then(|()| tempfile::Builder::new().prefix("draft-").tempdir_in(root))?
                    .keep(),
            )
        };
        make().map_err(|cause| Error::file(root, cause))
    }

    fn lock(folder: PathBuf) -> std::io::Result<Self> {
        let lock = File::create(folder.join("lock"))?;
        lock.try_lock()?;
        Ok(Self { folder: folder.canonicalize()?, _lock: lock })
    }

    /// A model takes megabytes, so those that are `shelved` already are not written again.
    fn keep(&self, draft: &Draft, label: &Label, shelved: &[Model]) -> Result<()> {
        write_atomically(
            &self.folder.join(LABEL),
            &serde_json::to_vec(label).map_err(Error::invalid)?,
        )?;
        write_atomically(&self.folder.join(MISSION), &draft.mission.to_bytes(&self.folder)?)?;
        for kind in Kind::ALL {
            let path = self.model_path(kind);
            match draft.models.iter().find(|model| model.kind() == kind) {
                Some(model) if !shelved.contains(model) => model.save(path)?,
                None if path.exists() => {
                    fs::remove_file(&path).map_err(|cause| Error::file(path, cause))?
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn model_path(&self, kind: Kind) -> PathBuf {
        self.folder.join(kind.name()).with_extension("safetensors")
    }

    fn clear(&self) -> Result<()> {
        fs::remove_dir_all(&self.folder).map_err(|cause| Error::file(&self.folder, cause))
    }
}
