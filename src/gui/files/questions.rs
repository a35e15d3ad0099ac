//! What the window asks before work could be lost.

use chrono::{DateTime, Local};
use egui::Context;

use super::recovery::Orphan;
use super::saving::Conflict;
use crate::gui::document::Document;
use crate::gui::widgets::ask;

#[derive(Clone, Copy)]
pub enum Verdict {
    /// Save, or recover: whatever keeps the work.
    Keep,
    /// Let the other work go.
    Discard,
    /// Do nothing now.
    Cancel,
}

pub fn unsaved(context: &Context, document: &Document) -> Option<Verdict> {
    let (name, is_edited) = (&document.desk.name, document.has_unsaved_changes());
    let model = "A trained autoencoder is not saved. To keep it, cancel and save it in the Novelty workspace.";
    let lines = [
        (is_edited, "They are lost if you do not."),
        (document.desk.bench.has_unsaved_model(), model),
    ];
    let text = lines
        .into_iter()
        .filter_map(|(applies, line)| applies.then_some(line))
        .collect::<Vec<_>>()
        .join("\n");
    let answers = [
        ("Save", Verdict::Keep),
        ("Cancel", Verdict::Cancel),
        ("Discard changes", Verdict::Discard),
    ];
    match is_edited {
        true => {
            ask(context, &format!("Save the changes to {name}?"), &text, &answers, Verdict::Cancel)
        }
        false => {
            ask(context, "Discard the trained autoencoder?", &text, &answers[1..], Verdict::Cancel)
        }
    }
}

pub fn changed_on_disk(
    context: &Context,
    document: &Document,
    conflict: Conflict,
) -> Option<Verdict> {
    let title = format!("{} has changed on disk", document.desk.name);
    let answers =
        [("Save as…", Verdict::Keep), ("Cancel", Verdict::Cancel), ("Overwrite", Verdict::Discard)];
    let (text, answers) = match conflict {
        Conflict::Settings => (
            "Something else has written its file since this window last did. Overwriting it loses those changes.",
            &answers[..],
        ),
        Conflict::Measurements => (
            "Its file now holds measurements that this window lacks, so it cannot be overwritten. Save under another name, or open it again.",
            &answers[..2],
        ),
    };
    ask(context, &title, text, answers, Verdict::Cancel)
}

pub fn orphan(context: &Context, orphan: &Orphan) -> Option<Verdict> {
    let when = DateTime::<Local>::from(orphan.written).format("%Y-%m-%d at %H:%M");
    let text =
        format!("Outcrop was stopped before they were saved. They were last kept on {when}.");
    let answers = [
        ("Recover", Verdict::Keep),
        ("Ask next time", Verdict::Cancel),
        ("Discard them", Verdict::Discard),
    ];
    ask(
        context,
        &format!("Recover the changes to {}?", orphan.name),
        &text,
        &answers,
        Verdict::Cancel,
    )
}
