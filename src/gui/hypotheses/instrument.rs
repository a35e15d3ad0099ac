//! The rover's instrument, and how well it tells minerals apart.

use egui::{Button, Mesh, Rect, Sense, Ui, WidgetInfo, vec2};

use crate::analysis::Method;
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::theme;
use crate::gui::widgets::{self, field};
use crate::mission::{Confusion, Edit, HypothesisEdit, Import, RecognitionEdit, Teacher};
use crate::quantity::{count, percent};
use crate::raster::ColourMap;
use crate::scene::Instrument;
use crate::table::Table;
use crate::workbench::Viewer;

/// Until the scientist says more, an instrument with nothing to learn from is taken to be this good.
const ASSUMED_ACCURACY: f64 = 0.7;

const NAMED_ROW_HEIGHT: f32 = 14.0;

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    const NAMES: [&str; 3] = ["Learned from the scene", "Assumed", "From a table"];
    let confusion = desk.mission().hypotheses.confusion.clone();
    let current = match confusion {
        Confusion::Learned => 0,
        Confusion::Assumed(_) => 1,
        Confusion::Given(_) => 2,
    };
    widgets::section(ui, "The rover's instrument", |_| {});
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
    match confusion {
        Confusion::Assumed(accuracy) => {
            let slider = |ui: &mut Ui| {
                widgets::slider(ui, "Assumed accuracy", accuracy, 0.0..=1.0, percent(accuracy))
            };
            desk.edit_if(
                field(ui, "Right", slider)
                    .map(|accuracy| HypothesisEdit::Confusion(Confusion::Assumed(accuracy))),
            );
        }
        Confusion::Learned if desk.bench.can_read() => {
            spectrometer(ui, desk);
            accuracy(ui, desk);
        }
        _ => {}
    }
}

/// An edit that brings minerals, with an assumed accuracy if there is nothing to learn one from.
pub fn with_some_accuracy(desk: &Desk, edit: Edit) -> Edit {
    let is_unknown =
        desk.bench.mission().hypotheses.confusion == Confusion::Learned && !desk.bench.can_read();
    let assumed =
        is_unknown.then(|| HypothesisEdit::Confusion(Confusion::Assumed(ASSUMED_ACCURACY)).into());
    Edit::All([edit].into_iter().chain(assumed).collect())
}

/// Two wavelengths, or a button that is named for having none.
pub fn range(ui: &mut Ui, name: &str, range_nm: &mut Option<[f64; 2]>, without: &str) {
    ui.spacing_mut().item_spacing.x = theme::GAP / 2.0;
    let switch = Button::selectable(range_nm.is_none(), without).frame_when_inactive(true);
    if ui.add(switch).accessible_name(format!("{name}: {without}")).clicked() {
        *range_nm = range_nm.xor(Some([2000.0, 2450.0]));
    }
    if let Some([from, to]) = range_nm {
        *from = widgets::number(ui, &format!("{name} from"), *from, 1.0..=(*to - 1.0).max(1.0), "")
            .unwrap_or(*from);
        *to = widgets::number(ui, &format!("{name} to"), *to, *from + 1.0..=1e9, " nm")
            .unwrap_or(*to);
    }
}

pub fn confusion_picture(ui: &mut Ui, table: &Table) {
    let (rows, cols) = table.values.dim();
    let size = vec2(
        ui.available_width(),
        (rows as f32 * NAMED_ROW_HEIGHT).min(theme::INSPECTOR_WIDTH * 1.5),
    );
    let (whole, response) = ui.allocate_exact_size(size, Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(egui::Role::Image, true, "Confusion matrix"));
    let rect = whole.with_min_x(whole.left() + theme::LABEL_WIDTH + theme::GAP);
    let cell = rect.size() / vec2(cols as f32, rows as f32);
    let mut mesh = Mesh::default();
    for ((row, col), &share) in table.values.indexed_iter() {
        let place = Rect::from_min_size(rect.min + vec2(col as f32, row as f32) * cell, cell);
        mesh.add_colored_rect(place, theme::colour(ColourMap::Viridis.colour(share as f32)));
    }
    ui.painter().add(mesh);
    let names = ui.painter_at(whole.with_max_x(rect.left() - theme::GAP / 2.0));
    for (row, name) in table.rows.iter().enumerate().filter(|_| cell.y >= NAMED_ROW_HEIGHT - 0.5) {
        names.text(
            whole.min + vec2(0.0, (row as f32 + 0.5) * cell.y),
            egui::Align2::LEFT_CENTER,
            name,
            theme::small(),
            theme::inks().text,
        );
    }
    widgets::hint(
        ui,
        "A row for each true mineral and a column for each reading, from 0% (dark) to 100% (yellow). Point at a cell for its reading.",
    );
    let Some(cell) = response.hover_pos().map(|pointer| (pointer - rect.min) / cell) else {
        return;
    };
    let (row, col) = ((cell.y as usize).min(rows - 1), (cell.x as usize).min(cols - 1));
    let share = percent(table.values[[row, col]]);
    response.on_hover_text_at_pointer(format!(
        "{} is read as {}: {share}",
        table.rows[row], table.columns[col]
    ));
}

fn spectrometer(ui: &mut Ui, desk: &mut Desk) {
    let old = desk.bench.mission().recognition.instrument;
    let mut new = old;
    field(ui, "Range", |ui| range(ui, "Instrument range", &mut new.range_nm, "Scene's"));
    field(ui, "Resolution", |ui| {
        let switch =
            Button::selectable(old.resolution_nm.is_none(), "Scene's").frame_when_inactive(true);
        if ui.add(switch).accessible_name("Instrument resolution: Scene's").clicked() {
            new.resolution_nm = old.resolution_nm.xor(Some(30.0));
        }
        if let Some(nm) = &mut new.resolution_nm {
            *nm = widgets::number(
                ui,
                "Instrument resolution",
                *nm,
                Instrument::FINEST_NM..=1e4,
                " nm",
            )
            .unwrap_or(*nm);
        }
    });
    let noise = field(ui, "Added noise", |ui| {
        widgets::slider(
            ui,
            "Added noise",
            old.noise,
            0.0..=0.2,
            format!("{:.1}%", 100.0 * old.noise),
        )
    });
    new.noise = noise.unwrap_or(old.noise);
    desk.edit_if((new != old).then_some(RecognitionEdit::Instrument(new)));
}

fn accuracy(ui: &mut Ui, desk: &Desk) {
    let Some(reader) = desk.bench.latest(|bench| bench.reader(Viewer::Rover)).value else { return };
    theme::card().show(ui, |ui| match &reader.method {
        Method::Trained(trained) => {
            widgets::figure(ui, "Held-out pixels classified right", percent(trained.accuracy));
            widgets::stat(ui, "Tried on", count(trained.counts.sum() as usize, "pixel"));
            widgets::stat(ui, "Principal components", trained.classifier.pca().dimensions().to_string());
            if desk.bench.mission().recognition.teacher == Teacher::Examples {
                widgets::hint(ui, "They come from your own strokes, so this flatters it. All other ground is read as one of these minerals too: paint many separate patches, and bland ground as a mineral of its own.");
            }
        }
        Method::Library(_) => {
            ui.set_width(ui.available_width());
            widgets::figure(ui, "Estimated to be right", percent(reader.accuracy()));
            widgets::hint(ui, "An estimate, from simulated mixtures of the library's spectra with this scene's ground and noise.");
            if !reader.missed.is_empty() {
                ui.colored_label(theme::inks().warning, format!("It cannot recognise {}.", reader.missed.join(", ")));
            }
        }
    });
}
