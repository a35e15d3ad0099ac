//! The files that the model is learned from, and what has come of them.

use std::path::PathBuf;

use egui::{Button, Ui, vec2};

use super::{corrections, instrument, trust};
use crate::disk::file_name;
use crate::gui::command::{Command, import_name};
use crate::gui::desk::Desk;
use crate::gui::widgets::{self, field};
use crate::mission::{Edit, Import};
use crate::quantity::length;
use crate::workbench::Workbench;

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    let sources = desk.mission().sources;
    widgets::section(ui, "Files", |_| {});
    field(ui, "Scene", |ui| {
        ui.add(
            egui::Label::new(sources.scene.as_deref().map_or("None".to_owned(), file_name))
                .truncate(),
        )
    });
    pixel_size(ui, desk);
    source(ui, desk, Import::Units, &sources.units);
    source(ui, desk, Import::Minerals, &sources.minerals);
    source(ui, desk, Import::Elevation, &sources.elevation);
    for warning in desk.bench.file_warnings().unwrap_or_default() {
        widgets::hint(ui, warning);
    }
    corrections::show(ui, desk);
    instrument::show(ui, desk);

    let model = desk.bench.latest(Workbench::model);
    match (model.value, model.state) {
        (Some(model), state) => {
            trust::dependence(ui, desk, &model);
            widgets::section(ui, "Confusion", |ui| widgets::stale_mark(ui, &state));
            instrument::confusion_picture(ui, &model.confusion);
        }
        (None, Err(unready)) => widgets::unready(ui, &desk.bench, "Learning…", &unready),
        (None, Ok(())) => {}
    }
}

/// The projection's pixel size, or a field for one.
pub fn pixel_size(ui: &mut Ui, desk: &mut Desk) {
    let grid = desk.bench.mission().grid.clone();
    let ruler = desk.bench.latest(Workbench::ruler);
    field(ui, "Pixel size", |ui| match (grid.pixel_size_m, ruler.value) {
        (None, Some(ruler)) => {
            ui.label(ruler.pixel_size_m(grid.bounds().middle()).map(length).join(" × "));
        }
        (given, _) => {
            let metres = widgets::number(ui, "Pixel size", given.unwrap_or(0.0), 0.0..=1e6, " m");
            desk.edit_if(metres.filter(|&metres| metres > 0.0).map(Edit::PixelSize));
            if given.is_none() {
                widgets::hint(ui, "The file does not say.");
            }
        }
    });
}

/// A button that names a file of the mission, and imports another in its place.
pub fn source(ui: &mut Ui, desk: &mut Desk, kind: Import, path: &Option<PathBuf>) {
    field(ui, import_name(kind), |ui| {
        let text = path.as_deref().map_or("Import…".to_owned(), file_name);
        let button = Button::new(text).truncate().min_size(vec2(ui.available_width(), 0.0));
        let named = |ui: &mut Ui| ui.add(button).accessible_name(Command::Import(kind).label());
        desk.button(ui, named, Command::Import(kind));
    });
}
