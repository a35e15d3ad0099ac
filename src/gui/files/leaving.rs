use egui::{Align, Context, Id, Layout, Modal, RichText};

use super::opening::Opened;
use crate::gui::document::Document;
use crate::gui::theme::{self, GAP};
use crate::gui::widgets::primary_button;

/// What follows once the open mission is saved or given up.
pub enum Leaving {
    Close,
    Quit,
    Replace(Box<Opened>),
}

pub enum Verdict {
    Save,
    Discard,
    Stay,
}

/// Asks what to do with unsaved changes.
pub fn ask(context: &Context, document: &Document) -> Option<Verdict> {
    let (name, is_edited) = (&document.name, document.has_unsaved_changes());
    let modal = Modal::new(Id::unique("unsaved")).frame(theme::dialog()).show(context, |ui| {
        ui.set_width(theme::DIALOG_WIDTH);
        let title = if is_edited { format!("Save the changes to {name}?") } else { "Discard the trained autoencoder?".to_owned() };
        ui.label(RichText::new(title).heading().color(theme::STRONG));
        if is_edited {
            ui.label("They are lost if you do not.");
        }
        if document.desk.bench.has_unsaved_model() {
            ui.label("A trained autoencoder is not saved. To keep it, cancel and save it in the Novelty workspace.");
        }
        ui.add_space(GAP);
        let buttons = ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            let save = (is_edited && ui.add(primary_button("Save")).clicked()).then_some(Verdict::Save);
            let stay = ui.button("Cancel").clicked().then_some(Verdict::Stay);
            let discard = ui.button("Discard changes").clicked().then_some(Verdict::Discard);
            save.or(stay).or(discard)
        });
        buttons.inner
    });
    modal.should_close().then_some(Verdict::Stay).or(modal.inner)
}
