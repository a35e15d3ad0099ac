//! Files on their way out.

use std::path::{Path, PathBuf};

use egui::Context;

use super::capture::Capture;
use super::errand::Write;
use super::saving::{Conflict, Save};
use crate::Result;
use crate::disk::{Watched, file_name};
use crate::gui::document::Document;
use crate::gui::notices::Notices;
use crate::mission::{Edit, Guard, Mission, Output};
use crate::uplink::Format;
use crate::work::Progress;
use crate::workbench::{Lane, Task, Unready, Workbench};

#[derive(Default)]
pub struct Writing {
    /// Held until they end, as dropping a task would cancel it.
    tasks: Vec<Task<Written>>,
    /// A save waits for the one before it, so that the newer is the one that stays.
    pub save: Option<Save>,
    /// An export waits for its plan.
    pub export: Option<(Format, Option<i64>, PathBuf)>,
    /// A picture waits for its frame.
    pub capture: Option<Capture>,
    /// A save found the mission's file changed by something else, and left it alone.
    pub conflict: Option<Conflict>,
}

pub enum Written {
    /// With the mission as it was edited, which lacks today's plan.
    Mission(Watched, Box<Mission>),
    /// With what the mission is to record of it.
    File(PathBuf, Option<Edit>),
    Nothing(Conflict),
}

impl Writing {
    pub fn is_busy(&self) -> bool {
        !self.tasks.is_empty()
            || self.save.is_some()
            || self.export.is_some()
            || self.conflict.is_some()
    }

    pub fn write(&mut self, path: PathBuf, output: Output, write: Write, document: &Document) {
        let write = move |path: &Path, guard: &Guard, progress: &Progress| {
            guard.check(path, &output)?;
            write(path, progress).map(|()| None)
        };
        self.spawn(path, write, document);
    }

    /// Takes in what has ended, and starts what has been waiting.
    pub fn follow(
        &mut self,
        context: &Context,
        document: &mut Document,
        notices: &mut Notices,
    ) -> Result<()> {
        let mut ended = Vec::new();
        self.tasks.retain_mut(|task| task.take().map(|result| ended.push(result)).is_none());
        let mut outcome = Ok(());
        for written in ended {
            match written {
                Ok(Written::Mission(home, mission)) => {
                    notices.succeeded(format!("Saved {}", file_name(&home.path)));
                    document.mark_saved(home, *mission);
                }
                Ok(Written::File(path, edit)) => {
                    notices.succeeded(format!("Wrote {}", file_name(&path)));
                    edit.into_iter()
                        .for_each(|edit| document.desk.edit_later("Recording", |_, _| Ok(edit)));
                }
                Ok(Written::Nothing(conflict)) => self.conflict = Some(conflict),
                Err(error) => outcome = Err(error),
            }
        }
        if let Some(save) =
            self.save.take_if(|save| self.tasks.is_empty() && save.is_ready(document))
        {
            let work = save.work(document);
            self.tasks.push(document.desk.bench.pool.spawn(Lane::Quick, "Saving", |_| work()));
        }
        if let Some(write) = self.capture.as_mut().and_then(|capture| capture.poll(context))
            && let Some(capture) = self.capture.take()
        {
            self.write(capture.path, Output::Derived, write, document);
        }
        outcome.and(self.follow_export(document))
    }

    fn follow_export(&mut self, document: &Document) -> Result<()> {
        let Some((format, day, path)) = self.export.take() else { return Ok(()) };
        let bench = &document.desk.bench;
        match bench.export(&document.desk.name, format, day, Workbench::plan) {
            Err(Unready::Working) => self.export = Some((format, day, path)),
            Err(Unready::Failed(error)) => return Err(error),
            Ok(export) => {
                let write = move |path: &Path, guard: &Guard, _: &Progress| {
                    export.write(path, guard)?;
                    Ok(export.record().map(Edit::from))
                };
                self.spawn(path, write, document);
            }
        }
        Ok(())
    }

    fn spawn(
        &mut self,
        path: PathBuf,
        write: impl FnOnce(&Path, &Guard, &Progress) -> Result<Option<Edit>> + Send + 'static,
        document: &Document,
    ) {
        let (mission, own) = (document.desk.mission(), document.home.clone().map(|home| home.path));
        self.tasks.push(document.desk.bench.pool.spawn(Lane::Medium, "Writing", move |progress| {
            write(&path, &Guard::of(&mission).reading(own), progress)
                .map(|edit| Written::File(path, edit))
        }));
    }
}
