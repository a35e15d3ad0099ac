//! A strip above the map for what is wrong with a mission's files.

use egui::{Label, Panel, RichText, Sides, Ui};

use super::desk::Desk;
use super::theme::{self, GAP};
use super::{icons, transfers, widgets};
use crate::disk::{file_name, folder_of};
use crate::mission::SourceEdit;
use crate::quantity::count;
use crate::workbench::Workbench;

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    desk.bench.follow_files();
    let missing = desk.bench.latest(Workbench::missing_files).value.unwrap_or_default();
    if let Some(first) = missing.first() {
        let name = file_name(first);
        let others = if missing.len() > 1 {
            format!(", nor are {}", count(missing.len() - 1, "other file"))
        } else {
            String::new()
        };
        if strip(
            ui,
            &format!("{name} is no longer in {}{others}.", folder_of(first).display()),
            "Locate it…",
        ) {
            transfers::locate_files(desk, &name);
        }
    } else if let Ok(Some(digest)) = desk.bench.changed_scene() {
        let text = "The scene's file has changed since this mission was made. Regions may no longer fit it, and results follow what it holds now.";
        desk.edit_if(
            strip(ui, text, "That is as it should be").then_some(SourceEdit::SceneDigest(digest)),
        );
    }
}

/// Tells whether its button was clicked.
fn strip(ui: &mut Ui, text: &str, action: &str) -> bool {
    let frame = theme::panel()
        .inner_margin(GAP)
        .fill(theme::inks().panel.lerp_to_gamma(theme::inks().warning, 0.15));
    let message = |ui: &mut Ui| {
        ui.label(RichText::new(icons::WARNING).font(theme::icon()).color(theme::inks().warning));
        ui.add(Label::new(RichText::new(text).color(theme::inks().strong)).wrap());
    };
    let button = |ui: &mut Ui| ui.add(widgets::primary_button(action)).clicked();
    Panel::top("trouble")
        .frame(frame)
        .show(ui, |ui| Sides::new().shrink_left().show(ui, message, button).1)
        .inner
}
