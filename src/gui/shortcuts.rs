//! Every key and gesture, on one sheet.

use egui::{Context, ScrollArea, Ui};

use super::command::Command;
use super::{theme, widgets};

const GESTURES: [(&str, &str); 7] = [
    ("Zoom about the pointer", "Scroll or pinch"),
    ("Pan with any tool", "Right drag"),
    ("Change the brush's size", "[ and ]"),
    ("Close a polygon", "Enter"),
    ("Take back a corner", "Backspace"),
    ("Abandon a gesture", "Escape"),
    ("Enlarge the whole window", "Ctrl+Plus"),
];

/// Tells whether it is still open.
pub fn show(context: &Context) -> bool {
    let room = context.content_rect().size() * 0.85;
    let title = concat!("Keys and gestures of Outcrop ", env!("CARGO_PKG_VERSION"));
    let modal = widgets::dialog(context, title, (2.0 * theme::DIALOG_WIDTH).min(room.x), |ui| {
        ui.add_space(theme::GAP);
        let height = room.y - 2.0 * theme::TOP_BAR_HEIGHT;
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 4.0 * theme::GAP;
            ui.columns_const(|[first, second, third]| {
                list(first, "Missions and edits", |command| {
                    !command.is_about_the_view() && !matches!(command, Command::Tool(_))
                });
                list(second, "Tools", |command| matches!(command, Command::Tool(_)));
                list(third, "View", Command::is_about_the_view);
                widgets::section(first, "Gestures", |_| {});
                GESTURES
                    .into_iter()
                    .for_each(|(action, gesture)| widgets::stat(first, action, gesture));
            });
        });
        widgets::answers(ui, &[("Close", ())])
    });
    modal.inner.is_none() && !modal.should_close()
}

fn list(ui: &mut Ui, title: &str, belongs: fn(Command) -> bool) {
    widgets::section(ui, title, |_| {});
    for command in Command::all().filter(|&command| belongs(command)) {
        command
            .keys(ui.ctx())
            .into_iter()
            .for_each(|keys| widgets::stat(ui, command.label().trim_end_matches('…'), keys));
    }
}
