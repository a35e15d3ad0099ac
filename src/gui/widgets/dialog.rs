use egui::{Align, Button, Context, Id, Key, Layout, Modal, ModalResponse, RichText, Ui};

use super::primary_button;
use crate::gui::theme::{self, GAP};

/// A card in front of everything else, under a title.
pub fn dialog<R>(
    context: &Context,
    title: &str,
    width: f32,
    contents: impl FnOnce(&mut Ui) -> R,
) -> ModalResponse<R> {
    Modal::new(Id::unique(title)).frame(theme::dialog()).show(context, |ui| {
        ui.set_width(width);
        ui.label(RichText::new(title).heading().color(theme::inks().strong));
        contents(ui)
    })
}

/// A dialog is on top from its second frame, so the Enter that raised it does not count.
pub fn is_entered<R>(dialog: &ModalResponse<R>) -> bool {
    dialog.is_top_modal && dialog.response.ctx.input(|keys| keys.key_pressed(Key::Enter))
}

/// A row of buttons from the right, of which the first is the one that most people want.
pub fn answers<T: Copy>(ui: &mut Ui, answers: &[(&str, T)]) -> Option<T> {
    ui.add_space(GAP);
    let row = ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
        answers.iter().enumerate().fold(None, |chosen, (place, &(name, answer))| {
            let button = if place == 0 { primary_button(name) } else { Button::new(name) };
            ui.add(button).clicked().then_some(answer).or(chosen)
        })
    });
    row.inner
}

/// Gives the answer once there is one. Enter gives the first, unless another has the focus. Escape,
/// or a click outside, gives `escape`.
pub fn ask<T: Copy>(
    context: &Context,
    title: &str,
    text: &str,
    options: &[(&str, T)],
    escape: T,
) -> Option<T> {
    let modal = dialog(context, title, theme::DIALOG_WIDTH, |ui| {
        ui.label(text);
        answers(ui, options)
    });
    let first = options.first().filter(|_| is_entered(&modal)).map(|&(_, answer)| answer);
    modal.should_close().then_some(escape).or(modal.inner).or(first)
}
