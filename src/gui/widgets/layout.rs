use egui::{Align, Color32, Label, Layout, RichText, Sides, Ui, vec2};

use itertools::Itertools;

use crate::Error;
use crate::gui::icons;
use crate::gui::theme::{self, GAP};
use crate::workbench::{Outcome, Unready, Workbench};

/// A heading with room for buttons at its right.
pub fn section(ui: &mut Ui, title: &str, buttons: impl FnOnce(&mut Ui)) {
    if ui.min_rect().height() > 0.0 {
        ui.add_space(GAP);
    }
    let title = RichText::new(title).font(theme::heading()).color(theme::inks().strong);
    let buttons = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        buttons(ui);
    };
    Sides::new().height(theme::ROW_HEIGHT).shrink_left().truncate().show(
        ui,
        |ui| ui.label(title),
        buttons,
    );
}

/// A row with a label in the left column.
pub fn field<R>(ui: &mut Ui, label: &str, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let row = ui.horizontal(|ui| {
        let size = vec2(theme::LABEL_WIDTH, theme::ROW_HEIGHT);
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            ui.add(Label::new(RichText::new(label).color(theme::inks().weak)).truncate());
        });
        contents(ui)
    });
    row.inner
}

/// A line of a card: a name, and its value at the right.
pub fn stat(ui: &mut Ui, name: &str, value: impl Into<String>) {
    let (name, value) = (
        RichText::new(name).color(theme::inks().weak),
        RichText::new(value).color(theme::inks().strong),
    );
    Sides::new().height(2.0 * GAP).shrink_right().truncate().show(
        ui,
        |ui| ui.label(name),
        |ui| ui.label(value),
    );
}

/// The number that a card is about, under its name.
pub fn figure(ui: &mut Ui, name: &str, value: impl Into<String>) {
    hint(ui, name);
    ui.label(RichText::new(value).font(theme::figure()).color(theme::inks().strong));
}

/// Quiet text that explains.
pub fn hint(ui: &mut Ui, text: impl Into<String>) {
    ui.add(Label::new(RichText::new(text).font(theme::small()).color(theme::inks().weak)).wrap());
}

/// Says what to do next, above the buttons for it.
pub fn empty_state(ui: &mut Ui, text: &str, buttons: impl FnOnce(&mut Ui)) {
    theme::card().inner_margin(1.5 * GAP).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.add(Label::new(text).wrap());
        ui.add_space(GAP / 2.0);
        ui.horizontal_wrapped(buttons);
    });
}

/// A message on a tinted card.
pub fn callout(ui: &mut Ui, icon: &str, colour: Color32, text: &str) {
    theme::card().fill(theme::inks().card.lerp_to_gamma(colour, 0.1)).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.horizontal_top(|ui| {
            ui.label(RichText::new(icon).font(theme::icon()).color(colour));
            ui.add(Label::new(text).wrap());
        });
    });
}

/// Says why a result is missing, with a way to start it again if it was cancelled.
pub fn unready(ui: &mut Ui, bench: &Workbench, working: &str, unready: &Unready) {
    match unready {
        Unready::Working => hint(ui, working),
        Unready::Failed(Error::Cancelled) => empty_state(ui, "The work was cancelled.", |ui| {
            if ui.button("Start again").clicked() {
                bench.retry();
            }
        }),
        Unready::Failed(error) => {
            callout(ui, icons::WARNING, theme::inks().warning, &sentence(error))
        }
    }
}

/// Errors are worded to follow "error: ", and here they stand alone. A file's name keeps its case.
pub fn sentence(error: &Error) -> String {
    let text = error.to_string();
    let mut letters = text.chars();
    let first = letters
        .by_ref()
        .take(usize::from(!matches!(error, Error::File { .. })))
        .flat_map(char::to_uppercase);
    let first: String = first.collect();
    format!("{first}{}.", letters.as_str().trim_end_matches('.'))
}

/// Marks a result that is on show while a newer one is worked out.
pub fn stale_mark(ui: &mut Ui, state: &Outcome<()>) {
    if state.is_err() {
        ui.label(RichText::new("Updating…").font(theme::small()).color(theme::inks().warning));
    }
}

/// Items in rows of equal cells, each of which is filled by its widget.
pub fn grid<T>(
    ui: &mut Ui,
    columns: usize,
    items: impl IntoIterator<Item = T>,
    mut cell: impl FnMut(&mut Ui, T),
) {
    for row in &items.into_iter().chunks(columns) {
        ui.columns(columns, |cells| {
            cells.iter_mut().zip(row).for_each(|(ui, item)| cell(ui, item))
        });
    }
}
