//! Asks for a path: in the system's dialog, or in a text field where there is none.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::time::{Duration, Instant};

use egui::{Context, TextEdit};

use crate::disk::{file_name, folder_of};
use crate::gui::theme::{self, GAP};
use crate::gui::widgets::{answers, dialog, is_entered};
use crate::workbench::{Lane, Pool, Task};

/// How the window asks for files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialogs {
    /// With the system's dialog, if it has one.
    #[default]
    System,
    /// With a text field.
    Typed,
}

#[derive(Clone)]
pub struct Question {
    title: String,
    /// Where to write, unless the scientist knows better. A file to read has none.
    suggestion: Option<PathBuf>,
}

pub enum Answer {
    Path(PathBuf),
    Cancelled,
}

pub struct Picker {
    question: Question,
    stage: Stage,
}

enum Stage {
    Unasked,
    InSystemDialog(Receiver<Answer>),
    Typing(Typing),
}

struct Typing {
    text: String,
    /// Finds out whether the file is there already.
    looking: Option<Task<bool>>,
    would_replace: bool,
}

/// Where the system has no dialog, rfd answers as if for Cancel, but sooner than anybody could.
const QUICKEST_CANCEL: Duration = Duration::from_millis(400);

impl Question {
    pub fn to_read(title: &str) -> Self {
        Self { title: title.to_owned(), suggestion: None }
    }

    pub fn to_write(title: &str, suggestion: PathBuf) -> Self {
        Self { title: title.to_owned(), suggestion: Some(suggestion) }
    }

    fn typing(&self) -> Stage {
        let text =
            self.suggestion.as_deref().map(Path::to_string_lossy).unwrap_or_default().into_owned();
        Stage::Typing(Typing { text, looking: None, would_replace: false })
    }

    /// It has a thread to itself, as it may stay open for hours. With no dialog, it hangs up.
    fn ask_system(self, context: Context) -> Stage {
        let (sender, receiver) = channel();
        std::thread::spawn(move || {
            let (dialog, asked) = (rfd::FileDialog::new().set_title(self.title), Instant::now());
            let path = match self.suggestion {
                Some(path) => dialog
                    .set_directory(folder_of(&path))
                    .set_file_name(file_name(&path))
                    .save_file(),
                None => dialog.pick_file(),
            };
            if path.is_some() || asked.elapsed() > QUICKEST_CANCEL {
                sender.send(path.map_or(Answer::Cancelled, Answer::Path)).ok();
            }
            drop(sender);
            context.request_repaint();
        });
        Stage::InSystemDialog(receiver)
    }
}

impl Picker {
    pub fn new(question: Question, dialogs: Dialogs) -> Self {
        let stage = if dialogs == Dialogs::Typed { question.typing() } else { Stage::Unasked };
        Self { question, stage }
    }

    pub fn show(&mut self, context: &Context, pool: &Pool) -> Option<Answer> {
        match &mut self.stage {
            Stage::Unasked => self.stage = self.question.clone().ask_system(context.clone()),
            Stage::InSystemDialog(receiver) => match receiver.try_recv() {
                Ok(answer) => return Some(answer),
                Err(TryRecvError::Empty) => {}
                Err(TryRecvError::Disconnected) => {
                    self.stage = self.question.typing();
                    context.request_repaint();
                }
            },
            Stage::Typing(typing) => return typing.show(context, pool, &self.question),
        }
        None
    }
}

impl Typing {
    fn show(&mut self, context: &Context, pool: &Pool, question: &Question) -> Option<Answer> {
        let modal = dialog(context, &question.title, theme::DIALOG_WIDTH, |ui| {
            let field = TextEdit::singleline(&mut self.text).hint_text("Type or paste a path");
            let field =
                ui.add(field.desired_width(f32::INFINITY).margin(GAP)).accessible_name("Path");
            if ui.memory(|memory| memory.focused().is_none()) {
                field.request_focus();
            }
            if field.changed() {
                (self.looking, self.would_replace) = (None, false);
            }
            if self.would_replace {
                ui.colored_label(theme::inks().warning, "A file of that name is there already.");
            }
            answers(
                ui,
                &[(if self.would_replace { "Replace" } else { "OK" }, true), ("Cancel", false)],
            )
        });
        let confirmed = is_entered(&modal) || modal.inner == Some(true);
        if modal.inner == Some(false) || modal.should_close() {
            return Some(Answer::Cancelled);
        }

        let path = self.path();
        if confirmed && !self.text.trim().is_empty() {
            if question.suggestion.is_none() || self.would_replace {
                return Some(Answer::Path(path));
            }
            let path = path.clone();
            self.looking =
                Some(pool.spawn(Lane::Quick, "Looking for the file", move |_| Ok(path.exists())));
        }
        self.would_replace = self.looking.as_mut()?.take()?.ok()?;
        context.request_repaint();
        (!self.would_replace).then_some(Answer::Path(path))
    }

    fn path(&self) -> PathBuf {
        let text = self.text.trim();
        let in_home = text.strip_prefix("~/").and_then(|rest| Some(dirs::home_dir()?.join(rest)));
        in_home.unwrap_or_else(|| text.into())
    }
}
