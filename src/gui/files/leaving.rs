use egui::{Align, Context, Id, Layout, Modal, RichText};

use super::opening::Opened;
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
pub fn ask(context: &Context, name: &str) -> Option<Verdict> {
    let modal = Modal::new(Id::unique("unsaved")).frame(theme::dialog()).show(context, |ui| {
        ui.set_width(theme::DIALOG_WIDTH);
        ui.label(
            RichText::new(format!("Save the changes to {name}?")).heading().color(theme::STRONG),
        );
        ui.label("They are lost if you do not.");
        ui.add_space(GAP);
        let buttons = ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            let save = ui.add(primary_button("Save")).clicked().then_some(Verdict::Save);
            let stay = ui.button("Cancel").clicked().then_some(Verdict::Stay);
            let discard = ui.button("Discard changes").clicked().then_some(Verdict::Discard);
            save.or(stay).or(discard)
        });
        buttons.inner
    });
    modal.should_close().then_some(Verdict::Stay).or(modal.inner)
}
