//! Control points, which move a layer that is off onto the scene.

use std::path::PathBuf;

use egui::{Button, Stroke, Ui};
use itertools::Itertools;

use crate::disk::file_name;
use crate::geo::Tie;
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::map::Canvas;
use crate::gui::{layers, theme, widgets};
use crate::mission::{Import, SourceEdit};
use crate::quantity::{count, three_figures};

pub fn options(ui: &mut Ui, desk: &mut Desk) {
    let Some((path, ties)) = subject(desk) else {
        let command = Command::Import(Import::Image);
        widgets::hint(ui, "There is no further image, terrain model or reference map yet.");
        return desk.button(ui, Button::new("Add an image…"), command);
    };
    let offered = layers(desk).into_iter().map(|path| (path.clone(), file_name(&path)));
    if let Some(picked) = widgets::choice(ui, "Layer to align", &file_name(&path), offered) {
        desk.tools.aligned = Some(picked);
        show_aligned(desk);
    }
    let alignment = desk.bench.mission().sources.alignment(&path);
    let worst = ties.iter().map(|&tie| alignment.miss(tie)).fold(0.0, f64::max);
    // Up to three points can always be met, so their fit says nothing.
    let fit = if ties.len() > 3 {
        format!(", the worst {} px off", three_figures(worst))
    } else {
        String::new()
    };
    ui.label(count(ties.len(), "point") + &fit);
    if let Some((_, earlier)) = ties.split_last() {
        ui.horizontal(|ui| {
            for (name, kept) in [("Remove the last", earlier), ("Remove all", &[])] {
                desk.edit_if(
                    ui.add(Button::new(name).small())
                        .clicked()
                        .then(|| SourceEdit::Ties(path.clone(), kept.to_vec())),
                );
            }
        });
    }
}

/// Makes sure that the layer which would move can be seen.
pub fn show_aligned(desk: &mut Desk) {
    if let Some((path, _)) = subject(desk) {
        layers::show_source(desk, &path);
    }
}

/// The feature that the layer now shows at `from` lies at `to`.
pub fn tie(desk: &mut Desk, from: [f64; 2], to: [f64; 2]) {
    if let Some((path, mut ties)) = subject(desk) {
        ties.push(Tie {
            shown: desk.bench.mission().sources.alignment(&path).shown(from),
            truly: to,
        });
        desk.edit(SourceEdit::Ties(path, ties));
    }
}

/// The control points so far, and the one that is being dragged.
pub fn preview(desk: &Desk, canvas: &Canvas) {
    for (tie, number) in subject(desk).into_iter().flat_map(|(_, ties)| ties).zip(1..) {
        canvas.badge(canvas.point(tie.truly), &format!("{number}"));
    }
    if let Some(drag) = desk.tools.drag {
        let [from, to] = [drag.began, drag.last].map(|position| canvas.point(position));
        for stroke in [Stroke::new(4.0, theme::CASING), Stroke::new(1.5, theme::MARK)] {
            canvas.painter.line_segment([from, to], stroke);
        }
        canvas.ring(from, theme::GAP / 2.0, theme::MARK);
    }
}

fn layers(desk: &Desk) -> Vec<PathBuf> {
    let sources = &desk.bench.mission().sources;
    let maps = [&sources.elevation, &sources.units, &sources.minerals].into_iter().flatten();
    sources.images.iter().rev().chain(maps).unique().cloned().collect()
}

/// The chosen layer, or else the topmost, with its points.
fn subject(desk: &Desk) -> Option<(PathBuf, Vec<Tie>)> {
    let path =
        layers(desk).into_iter().find_or_first(|path| desk.tools.aligned.as_ref() == Some(path))?;
    let ties = desk.bench.mission().sources.ties.get(&path).cloned().unwrap_or_default();
    Some((path, ties))
}
