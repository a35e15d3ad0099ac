//! Opening, saving, importing and exporting, none of which may block the window or lose work.

mod capture;
mod errand;
mod leaving;
mod opening;
mod picker;
mod saving;

use std::path::{Path, PathBuf};

use capture::Capture;
use egui::{Context, ViewportCommand};
pub use errand::Errand;
use errand::{Read, Write};
pub use leaving::Leaving;
use leaving::Verdict;
use opening::Opened;
pub use opening::Opening;
pub use picker::Dialogs;
use picker::{Answer, Picker, Question};
pub use saving::Home;
use saving::Save;

use super::document::{Document, Part};
use super::notices::Notices;
use crate::Result;
use crate::mission::Mission;
use crate::render::Gpu;
use crate::uplink::Format;
use crate::workbench::{Lane, Pool, Task, Unready};

pub struct Files {
    pool: Pool,
    dialogs: Dialogs,
    picker: Option<(Purpose, Picker)>,
    opening: Option<Task<Opened>>,
    /// Held until they end, as dropping a task would cancel it.
    writing: Vec<Task<Written>>,
    /// A save that waits for the one before it, so that the newer is the one that stays.
    next_save: Option<Save>,
    /// An export that waits for its plan.
    exporting: Option<(Format, PathBuf)>,
    capture: Option<Capture>,
    leaving: Option<Leaving>,
    has_quit: bool,
}

enum Purpose {
    Open,
    Save,
    Read(Read),
    Export(Format),
    Capture(Part),
    Write(Write),
}

enum Written {
    Mission(Home, Box<Mission>),
    Export(PathBuf),
}

impl Files {
    pub fn new(pool: Pool, dialogs: Dialogs) -> Self {
        Self {
            pool,
            dialogs,
            picker: None,
            opening: None,
            writing: Vec::new(),
            next_save: None,
            exporting: None,
            capture: None,
            leaving: None,
            has_quit: false,
        }
    }

    pub fn is_asking(&self) -> bool {
        self.picker.is_some() || self.leaving.is_some()
    }

    pub fn is_opening(&self) -> bool {
        self.opening.is_some()
    }

    pub fn is_capturing(&self) -> bool {
        self.capture.is_some()
    }

    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    /// The open mission stays until the new one has been read.
    pub fn open(&mut self, opening: Opening) {
        self.opening = Some(
            self.pool.spawn(Lane::Medium, opening.activity(), |progress| opening.read(progress)),
        );
    }

    pub fn leave(&mut self, leaving: Leaving) {
        self.leaving = Some(leaving);
    }

    pub fn save(&mut self, document: &Document) {
        match &document.home {
            Some(_) => self.next_save = Some(Save::new(None)),
            None => self.ask_where_to_save(document),
        }
    }

    pub fn ask_what_to_open(&mut self) {
        self.ask(Purpose::Open, Question::to_read("Open a scene or mission"));
    }

    pub fn ask_where_to_save(&mut self, document: &Document) {
        self.ask(
            Purpose::Save,
            Question::to_write("Save the mission", document.suggested_path(".json")),
        );
    }

    pub fn ask_where_to_export(&mut self, format: Format, document: &Document) {
        let path = document.suggested_path(&format!("-traverse.{}", format.extension()));
        self.ask(
            Purpose::Export(format),
            Question::to_write(&format!("Export as {}", format.title()), path),
        );
    }

    pub fn ask_where_to_capture(&mut self, part: Part, document: &Document) {
        let path =
            document.suggested_path(if part == Part::Map { "-map.png" } else { "-plots.png" });
        self.ask(Purpose::Capture(part), Question::to_write("Save as PNG", path));
    }

    /// Takes in what has ended since the last frame, and shows any question that is open.
    pub fn update(
        &mut self,
        context: &Context,
        gpu: &Gpu,
        document: &mut Option<Document>,
        notices: &mut Notices,
    ) {
        document.iter_mut().for_each(|document| self.follow_errands(context, document));
        self.follow_picker(context, document.as_mut());
        match self.opening.as_mut().and_then(Task::take).inspect(|_| self.opening = None) {
            Some(Ok(opened)) => self.leave(Leaving::Replace(Box::new(opened))),
            Some(Err(error)) => notices.failed(&error),
            None => {}
        }
        if let Some(document) = document
            && let Err(error) = self.follow_writes(document, notices)
        {
            notices.failed(&error);
            self.leaving = None;
        }
        self.follow_leaving(context, gpu, document);
    }

    fn ask(&mut self, purpose: Purpose, question: Question) {
        self.picker.get_or_insert_with(|| (purpose, Picker::new(question, self.dialogs)));
    }

    fn follow_errands(&mut self, context: &Context, document: &mut Document) {
        match document.desk.errand.take() {
            Some(Errand::Read(title, read)) => {
                self.ask(Purpose::Read(read), Question::to_read(&title))
            }
            Some(Errand::Write(title, ending, write)) => {
                self.ask(
                    Purpose::Write(write),
                    Question::to_write(&title, document.suggested_path(&ending)),
                );
            }
            None => {}
        }
        if let Some(write) = self.capture.as_mut().and_then(|capture| capture.poll(context))
            && let Some(capture) = self.capture.take()
        {
            self.write(capture.path, write, document);
        }
    }

    fn write(&mut self, path: PathBuf, write: Write, document: &Document) {
        let (mission, mission_path) =
            (document.desk.mission(), document.home.clone().map(|home| home.path));
        self.writing.push(self.pool.spawn(Lane::Medium, "Writing", move |progress| {
            mission.check_output(&path, mission_path.as_deref())?;
            write(&path, progress).map(|()| Written::Export(path))
        }));
    }

    fn follow_picker(&mut self, context: &Context, document: Option<&mut Document>) {
        let Some(answer) =
            self.picker.as_mut().and_then(|(_, picker)| picker.show(context, &self.pool))
        else {
            return;
        };
        let (Some((purpose, _)), Answer::Path(path)) = (self.picker.take(), answer) else { return };
        match (purpose, document) {
            (Purpose::Open, _) => self.open(Opening::File(path)),
            (_, None) => {}
            (Purpose::Save, _) => self.next_save = Some(Save::new(Some(path))),
            (Purpose::Export(format), _) => self.exporting = Some((format, path)),
            (Purpose::Capture(part), Some(document)) => {
                self.capture = Some(Capture::new(path, document.place_of(part)))
            }
            (Purpose::Write(write), Some(document)) => self.write(path, write, document),
            (Purpose::Read(read), Some(document)) => read(&mut document.desk, path),
        }
    }

    fn follow_writes(&mut self, document: &mut Document, notices: &mut Notices) -> Result<()> {
        let mut ended = Vec::new();
        self.writing.retain_mut(|task| task.take().map(|result| ended.push(result)).is_none());
        for written in ended {
            match written? {
                Written::Mission(home, mission) => {
                    notices.succeeded(format!("Saved {}", file_name(&home.path)));
                    document.mark_saved(home, *mission);
                }
                Written::Export(path) => notices.succeeded(format!("Wrote {}", file_name(&path))),
            }
        }
        if let Some(save) =
            self.next_save.take_if(|save| self.writing.is_empty() && save.is_ready(document))
        {
            let work = save.work(document);
            let written =
                move |_: &_| work().map(|(home, edited)| Written::Mission(home, Box::new(edited)));
            self.writing.push(self.pool.spawn(Lane::Quick, "Saving", written));
        }
        let Some((format, path)) = self.exporting.take() else { return Ok(()) };
        match document.desk.bench.command_plan_of_today() {
            Err(Unready::Working) => self.exporting = Some((format, path)),
            Err(Unready::Failed(error)) => return Err(error),
            Ok(plan) => {
                self.write(path, Box::new(move |path, _| plan.export(format, path)), document)
            }
        }
        Ok(())
    }

    fn follow_leaving(&mut self, context: &Context, gpu: &Gpu, document: &mut Option<Document>) {
        let is_writing =
            !self.writing.is_empty() || self.next_save.is_some() || self.exporting.is_some();
        if self.leaving.is_none() || self.picker.is_some() || is_writing {
            return;
        }
        if let Some(open) = document
            .as_ref()
            .filter(|open| open.has_unsaved_changes() || open.desk.bench.has_unsaved_model())
        {
            match leaving::ask(context, open) {
                None => return,
                Some(Verdict::Save) => return self.save(open),
                Some(Verdict::Stay) => return self.leaving = None,
                Some(Verdict::Discard) => {}
            }
        }
        match self.leaving.take() {
            Some(Leaving::Replace(opened)) => {
                let Opened { mission, name, home } = *opened;
                *document = Some(Document::new(mission, name, home, self.pool.clone(), gpu));
            }
            Some(Leaving::Quit) => {
                self.has_quit = true;
                context.send_viewport_cmd(ViewportCommand::Close);
            }
            Some(Leaving::Close) | None => *document = None,
        }
        context.request_repaint();
    }
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
