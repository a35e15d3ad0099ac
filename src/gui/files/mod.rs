//! Opening, saving, importing and exporting, none of which may block the window or lose work.

mod capture;
mod errand;
mod opening;
mod picker;
mod questions;
mod recovery;
mod saving;
mod writing;

use std::path::PathBuf;

use capture::Capture;
use egui::{Context, ViewportCommand};
pub use errand::Errand;
use errand::{Read, Write};
use opening::Opened;
pub use opening::Opening;
pub use picker::Dialogs;
use picker::{Answer, Picker, Question};
use questions::Verdict;
use recovery::{Autosave, Orphan};
use saving::Save;
use writing::Writing;

use super::document::{Document, Part};
use super::guide::Guide;
use super::notices::Notices;
use crate::mission::Output;
use crate::render::Gpu;
use crate::uplink::Format;
use crate::workbench::{Lane, Pool, Task};

pub struct Files {
    pool: Pool,
    dialogs: Dialogs,
    /// Where samples and drafts are kept.
    data_folder: Option<PathBuf>,
    picker: Option<(Purpose, Picker)>,
    opening: Option<Task<Opened>>,
    writing: Writing,
    autosave: Autosave,
    /// Looks for drafts that a crash has left, or clears one away. It gives those still to offer.
    sweep: Option<Task<Vec<Orphan>>>,
    orphans: Vec<Orphan>,
    leaving: Option<Leaving>,
    has_quit: bool,
}

/// What follows once the open mission is saved or given up.
pub enum Leaving {
    Close,
    Quit,
    Replace(Box<Opened>),
    Reopen(PathBuf),
}

enum Purpose {
    Open,
    Save,
    Read(Read),
    Export(Format, Option<i64>),
    Capture(Part),
    Write(Output, Write),
}

impl Files {
    pub fn new(pool: Pool, dialogs: Dialogs, data_folder: Option<PathBuf>) -> Self {
        let drafts = data_folder.as_ref().map(|folder| folder.join("drafts"));
        Self {
            sweep: drafts.clone().map(|drafts| {
                pool.spawn(Lane::Quick, "Looking for drafts", move |_| Ok(Orphan::all(&drafts)))
            }),
            autosave: Autosave::new(drafts),
            pool,
            dialogs,
            data_folder,
            picker: None,
            opening: None,
            writing: Writing::default(),
            orphans: Vec::new(),
            leaving: None,
            has_quit: false,
        }
    }

    pub fn is_asking(&self) -> bool {
        self.picker.is_some()
            || self.leaving.is_some()
            || self.writing.conflict.is_some()
            || !self.orphans.is_empty()
    }

    pub fn is_opening(&self) -> bool {
        self.opening.is_some()
    }

    pub fn is_capturing(&self) -> bool {
        self.writing.capture.is_some()
    }

    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    /// The open mission stays until the new one has been read.
    pub fn open(&mut self, opening: Opening) {
        let folder = self.data_folder.clone();
        self.opening =
            Some(self.pool.spawn(Lane::Medium, opening.activity(), |progress| {
                opening.read(folder, progress)
            }));
    }

    pub fn leave(&mut self, leaving: Leaving) {
        self.leaving = Some(leaving);
    }

    pub fn save(&mut self, document: &Document) {
        match &document.home {
            Some(home) => self.writing.save = Some(Save::to(home.path.clone())),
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

    pub fn ask_where_to_export(&mut self, format: Format, day: Option<i64>, document: &Document) {
        let (clock, today) = (document.desk.bench.clock(), document.desk.bench.mission().today());
        let days = document.desk.bench.mission().route.calendar.days;
        let is_whole = day.is_none() && days > 1 && !format.holds_one_day();
        let (from, first) =
            (if is_whole { "-from" } else { "" }, day.unwrap_or(clock.number(today)));
        let ending = format!("{from}-{}-{first}.{}", clock.noun(), format.extension());
        let title = format!("Export as {}", format.title());
        self.ask(
            Purpose::Export(format, day),
            Question::to_write(&title, document.suggested_path(&ending)),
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
        document.iter_mut().for_each(|document| self.follow_errand(document));
        self.follow_picker(context, document.as_mut());
        match self.opening.as_mut().and_then(Task::take).inspect(|_| self.opening = None) {
            Some(Ok(opened)) => self.leave(Leaving::Replace(Box::new(opened))),
            Some(Err(error)) => notices.failed(&error),
            None => {}
        }
        if let Some(document) = document {
            if let Err(error) = self.writing.follow(context, document, notices) {
                notices.failed(&error);
                self.leaving = None;
            }
            self.follow_conflict(context, document);
        }
        self.follow_leaving(context, gpu, document);
        self.follow_orphans(context);
        self.keep_draft(context, document.as_ref(), notices);
    }

    /// The part of that which shows nothing, and so goes on while the window is hidden.
    pub fn keep_draft(
        &mut self,
        context: &Context,
        document: Option<&Document>,
        notices: &mut Notices,
    ) {
        if let Err(error) = self.autosave.follow(context, &self.pool, document) {
            notices.failed(&error);
        }
        // A draft that outlived a deliberate exit would be taken for a crash.
        if self.has_quit && self.autosave.is_clear() {
            context.send_viewport_cmd(ViewportCommand::Close);
        }
    }

    fn ask(&mut self, purpose: Purpose, question: Question) {
        self.picker.get_or_insert_with(|| (purpose, Picker::new(question, self.dialogs)));
    }

    fn follow_errand(&mut self, document: &mut Document) {
        match document.desk.errand.take() {
            Some(Errand::Read(title, read)) => {
                self.ask(Purpose::Read(read), Question::to_read(&title))
            }
            Some(Errand::Write(title, ending, output, write)) => {
                self.ask(
                    Purpose::Write(output, write),
                    Question::to_write(&title, document.suggested_path(&ending)),
                );
            }
            None => {}
        }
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
            (Purpose::Save, _) => self.writing.save = Some(Save::over(path)),
            (Purpose::Export(format, day), _) => self.writing.export = Some((format, day, path)),
            (Purpose::Capture(part), Some(document)) => {
                self.writing.capture = Some(Capture::new(path, document.place_of(part)))
            }
            (Purpose::Write(output, write), Some(document)) => {
                self.writing.write(path, output, write, document)
            }
            (Purpose::Read(read), Some(document)) => read(&mut document.desk, path),
        }
    }

    fn follow_conflict(&mut self, context: &Context, document: &Document) {
        let ask = |conflict| questions::changed_on_disk(context, document, conflict);
        let Some(verdict) = self.writing.conflict.and_then(ask) else { return };
        self.writing.conflict = None;
        match verdict {
            Verdict::Keep => self.ask_where_to_save(document),
            Verdict::Discard => {
                self.writing.save = document.home.clone().map(|home| Save::over(home.path))
            }
            Verdict::Cancel => self.leaving = None,
        }
        context.request_repaint();
    }

    fn follow_orphans(&mut self, context: &Context) {
        if let Some(found) = self.sweep.as_mut().and_then(Task::take) {
            (self.sweep, self.orphans) = (None, found.unwrap_or_default());
        }
        let is_free = self.leaving.is_none() && self.picker.is_none() && !self.is_opening();
        let asked = self
            .orphans
            .last()
            .filter(|_| is_free)
            .and_then(|orphan| questions::orphan(context, orphan));
        let Some((verdict, orphan)) =
            asked.and_then(|verdict| Some((verdict, self.orphans.pop()?)))
        else {
            return;
        };
        let others = std::mem::take(&mut self.orphans);
        match verdict {
            // A window holds one mission, so any others wait for the next.
            Verdict::Keep => {
                self.opening =
                    Some(self.pool.spawn(Lane::Quick, "Recovering", |_| orphan.recover()))
            }
            Verdict::Discard => {
                self.sweep = Some(
                    self.pool
                        .spawn(Lane::Quick, "Discarding", |_| orphan.discard().map(|()| others)),
                )
            }
            Verdict::Cancel => self.orphans = others,
        }
        context.request_repaint();
    }

    /// What waits to be opened may be the very file that is about to be written, so it is read again.
    fn save_and_go_on(&mut self, document: &Document) {
        self.save(document);
        if let Some(Leaving::Replace(opened)) = &self.leaving
            && let (Some(home), None) = (&opened.home, &opened.draft)
        {
            self.leaving = Some(Leaving::Reopen(home.path.clone()));
        }
    }

    fn follow_leaving(&mut self, context: &Context, gpu: &Gpu, document: &mut Option<Document>) {
        if self.leaving.is_none() || self.picker.is_some() || self.writing.is_busy() {
            return;
        }
        if let Some(open) = document.as_ref().filter(|open| open.has_unsaved_work()) {
            match questions::unsaved(context, open) {
                None => return,
                Some(Verdict::Keep) => return self.save_and_go_on(open),
                Some(Verdict::Cancel) => return self.leaving = None,
                Some(Verdict::Discard) => {}
            }
        }
        *document = None;
        match self.leaving.take() {
            Some(Leaving::Replace(opened)) => {
                let Opened { mission, name, home, draft, models, is_guided } = *opened;
                let opened =
                    document.insert(Document::new(mission, name, home, self.pool.clone(), gpu));
                opened.guide = is_guided.then(Guide::default);
                if let Some(shelf) = draft {
                    opened.mark_unsaved();
                    models.into_iter().for_each(|model| opened.desk.bench.restore_model(model));
                    self.autosave.adopt(shelf, &self.pool);
                }
            }
            Some(Leaving::Reopen(path)) => self.open(Opening::File(path)),
            Some(Leaving::Quit) => self.has_quit = true,
            Some(Leaving::Close) | None => {}
        }
        context.request_repaint();
    }
}
