//! The files that the model is learned from, and how well the instrument tells minerals apart.

use std::path::PathBuf;

use egui::{Button, Mesh, Rect, Sense, Ui, Vec2, WidgetInfo, vec2};

use super::units::ASSUMED_ACCURACY;
use crate::gui::command::{Command, import_name};
use crate::gui::desk::Desk;
use crate::gui::files::file_name;
use crate::gui::theme;
use crate::gui::widgets::{self, field};
use crate::mission::{Confusion, Edit, HypothesisEdit, Import};
use crate::quantity::{count, length, percent};
use crate::raster::ColourMap;
use crate::table::Table;
use crate::workbench::Workbench;

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    let mission = desk.mission();
    widgets::section(ui, "Files", |_| {});
    field(ui, "Scene", |ui| {
        let name = mission.sources.scene.as_deref().map_or("None".to_owned(), file_name);
        ui.add(egui::Label::new(name).truncate())
    });
    pixel_size(ui, desk);
    source(ui, desk, Import::Units, &mission.sources.units);
    source(ui, desk, Import::Minerals, &mission.sources.minerals);
    source(ui, desk, Import::Elevation, &mission.sources.elevation);

    widgets::section(ui, "Instrument", |_| {});
    instrument(ui, desk, &mission.hypotheses.confusion);
    let dependence = mission.hypotheses.dependence;
    let changed = field(ui, "Dependence", |ui| {
        widgets::slider(ui, "Dependence", dependence, 0.0..=1.0, format!("{dependence:.2}"))
    });
    desk.edit_if(changed.map(HypothesisEdit::Dependence));
    widgets::hint(
        ui,
        "How alike one region's readings are. At 0 they are independent, as in the paper, which is overconfident on real ground.",
    );

    let model = desk.bench.latest(Workbench::model);
    match (model.value, model.state) {
        (Some(model), state) => {
            widgets::section(ui, "Confusion", |ui| widgets::stale_mark(ui, &state));
            confusion_picture(ui, &model.confusion);
            widgets::hint(
                ui,
                "A row for each true mineral and a column for each reading, from 0% (dark) to 100% (bright).",
            );
        }
        (None, state) => state
            .err()
            .into_iter()
            .for_each(|unready| widgets::unready(ui, &desk.bench, "Learning…", &unready)),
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

fn source(ui: &mut Ui, desk: &mut Desk, kind: Import, path: &Option<PathBuf>) {
    field(ui, import_name(kind), |ui| {
        let text = path.as_deref().map_or("Import…".to_owned(), file_name);
        let button = Button::new(text).truncate().min_size(vec2(ui.available_width(), 0.0));
        let named = |ui: &mut Ui| ui.add(button).accessible_name(Command::Import(kind).label());
        desk.button(ui, named, Command::Import(kind));
    });
}

fn instrument(ui: &mut Ui, desk: &mut Desk, confusion: &Confusion) {
    const NAMES: [&str; 3] = ["Learned from the scene", "Assumed", "From a table"];
    let current = match confusion {
        Confusion::Learned => 0,
        Confusion::Assumed(_) => 1,
        Confusion::Given(_) => 2,
    };
    match field(ui, "Accuracy", |ui| {
        widgets::choice(
            ui,
            "Source of the confusion",
            NAMES[current],
            NAMES.into_iter().enumerate(),
        )
    }) {
        Some(0) => desk.edit(HypothesisEdit::Confusion(Confusion::Learned)),
        Some(1) if current != 1 => {
            desk.edit(HypothesisEdit::Confusion(Confusion::Assumed(ASSUMED_ACCURACY)))
        }
        Some(2) => desk.commands.push(Command::Import(Import::Confusion)),
        _ => {}
    }
    match *confusion {
        Confusion::Assumed(accuracy) => {
            let changed = field(ui, "Right", |ui| {
                widgets::slider(ui, "Assumed accuracy", accuracy, 0.0..=1.0, percent(accuracy))
            });
            desk.edit_if(
                changed.map(|accuracy| HypothesisEdit::Confusion(Confusion::Assumed(accuracy))),
            );
        }
        Confusion::Learned if desk.bench.can_train() => {
            let Some(trained) = desk.bench.latest(Workbench::trained).value else { return };
            theme::card().show(ui, |ui| {
                widgets::figure(ui, "Held-out pixels classified right", percent(trained.accuracy));
                widgets::stat(ui, "Tried on", count(trained.counts.sum() as usize, "pixel"));
                widgets::stat(
                    ui,
                    "Principal components",
                    trained.classifier.pca().dimensions().to_string(),
                );
            });
        }
        _ => {}
    }
}

fn confusion_picture(ui: &mut Ui, table: &Table) {
    let (rows, cols) = table.values.dim();
    let side = (ui.available_width() / rows.max(cols) as f32).min(2.0 * theme::ROW_HEIGHT);
    let (rect, response) =
        ui.allocate_exact_size(vec2(cols as f32, rows as f32) * side, Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(egui::Role::Image, true, "Confusion matrix"));
    let mut mesh = Mesh::default();
    for ((row, col), &share) in table.values.indexed_iter() {
        let cell =
            Rect::from_min_size(rect.min + vec2(col as f32, row as f32) * side, Vec2::splat(side));
        mesh.add_colored_rect(cell, theme::colour(ColourMap::Viridis.colour(share as f32)));
    }
    ui.painter().add(mesh);
    let Some(cell) = response.hover_pos().map(|pointer| (pointer - rect.min) / side) else {
        return;
    };
    let (row, col) = ((cell.y as usize).min(rows - 1), (cell.x as usize).min(cols - 1));
    let share = percent(table.values[[row, col]]);
    response.on_hover_text_at_pointer(format!(
        "{} is read as {}: {share}",
        table.rows[row], table.columns[col]
    ));
}
