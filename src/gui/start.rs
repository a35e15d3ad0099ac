//! What the window shows while no mission is open.

use egui::{Rect, RichText, Ui, UiBuilder, vec2};

use super::command::Command;
use super::theme::{self, GAP};
use super::{icons, widgets};
use crate::samples::Sample;

pub fn show(ui: &mut Ui, is_opening: bool, commands: &mut Vec<Command>) {
    let column = vec2(theme::DIALOG_WIDTH + 8.0 * GAP, theme::DIALOG_WIDTH);
    ui.scope_builder(UiBuilder::new().max_rect(Rect::from_center_size(ui.max_rect().center(), column)), |ui| {
        ui.horizontal(|ui| {
            ui.label(RichText::new(icons::MOUNTAINS).font(theme::title()).color(theme::ACCENT));
            ui.label(RichText::new("Outcrop").font(theme::title()).color(theme::STRONG));
        });
        ui.label("Paint what you think the ground is, and get the traverse that tests it best.");
        ui.add_space(2.0 * GAP);
        if is_opening {
            return widgets::hint(ui, "Opening…");
        }

        widgets::section(ui, "Your own data", |_| {});
        let text = "A scene is ENVI, GeoTIFF, PDS or anything else that GDAL reads. You can also drop a file on this window.";
        widgets::empty_state(ui, text, |ui| {
            let button = ui.add(widgets::primary_button(&Command::Open.label()));
            commands.extend(button.on_hover_text(Command::Open.tooltip(ui)).clicked().then_some(Command::Open));
        });
        ui.add_space(GAP);
        widgets::section(ui, "Simulated samples", |_| {});
        for &sample in Sample::all() {
            widgets::empty_state(ui, sample.summary, |ui| {
                commands.extend(ui.button(sample.title).clicked().then_some(Command::OpenSample(sample)));
            });
        }
    });
}
