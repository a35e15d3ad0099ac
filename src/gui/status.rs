//! The bottom bar: what is under the pointer, and what is running.

use std::time::Duration;

use egui::{Label, ProgressBar, RichText, Sides, Ui};
use itertools::Itertools;

use super::desk::Desk;
use super::layers::Classes;
use super::theme::{self, GAP};
use super::{icons, widgets};
use crate::analysis::Picture;
use crate::geo::Pixel;
use crate::quantity::three_figures;
use crate::workbench::{Lane, Pool};

/// Work that ends sooner than this would only flicker.
const SHOWN_AFTER: Duration = Duration::from_millis(250);
const REDRAWN_EVERY: Duration = Duration::from_millis(100);

pub fn show(ui: &mut Ui, pool: &Pool, desk: Option<&Desk>) {
    let pointed = desk.and_then(|desk| Some(describe(desk, desk.pointed?))).unwrap_or_default();
    let left =
        |ui: &mut Ui| ui.add(Label::new(RichText::new(pointed).font(theme::small())).truncate());
    Sides::new().height(ui.available_height()).shrink_left().show(ui, left, |ui| running(ui, pool));
}

fn describe(desk: &Desk, pixel: Pixel) -> String {
    let mission = desk.bench.mission();
    let is_geographic = desk.bench.derive(
        Lane::Quick,
        "Reading the projection",
        mission.grid.clone(),
        |grid, _| Ok(grid.is_geographic()),
    );
    let on_map = mission.grid.map_position(pixel.centre()).map(|[x, y]| match is_geographic {
        Ok(true) => format!("Longitude {x:.6}°, latitude {y:.6}°"),
        _ => format!("x {x:.1}, y {y:.1}"),
    });
    let id = mission.regions.map.get(pixel);
    let region = mission.regions.list.get(&id).map(|region| region.name.clone());
    let parts = [
        Some(format!("Pixel {}, {}", pixel.col, pixel.row)),
        on_map,
        values(desk, pixel),
        region,
        class(desk, pixel),
    ];
    parts.into_iter().flatten().join("   ·   ")
}

/// In the map of classes that is on show.
fn class(desk: &Desk, pixel: Pixel) -> Option<String> {
    let kind = desk.layers.classes.opacity().and(desk.layers.shown_classes(&desk.bench))?;
    let map = Classes::map(&desk.bench, kind).ok()??;
    let class = map.classes.iter().find(|class| class.number == map.labels.get(pixel));
    Some(class.map_or("Unclassified", |class| &class.name).to_owned())
}

/// The values that make the pixel's colour.
fn values(desk: &Desk, pixel: Pixel) -> Option<String> {
    let read = desk.bench.latest_of(
        (desk.layers.scene.picture(&desk.bench).ok()??, pixel),
        |bench, inputs| {
            bench.derive(
                Lane::Quick,
                "Reading a pixel",
                inputs,
                |(picture, pixel): (Picture, Pixel), _| {
                    Ok(picture.texels(crate::geo::PixelRect::between(pixel, pixel), 1)?[[0, 0]])
                },
            )
        },
    );
    Some(match read.value? {
        [.., 0.0] => "No data".to_owned(),
        [values @ .., _] => {
            format!("Values {}", values.map(|value| three_figures(value.into())).join(", "))
        }
    })
}

fn running(ui: &mut Ui, pool: &Pool) {
    let running = pool.running();
    let Some(oldest) = running.first() else { return };
    ui.ctx().request_repaint_after(REDRAWN_EVERY);
    if oldest.since.elapsed() < SHOWN_AFTER {
        return;
    }
    let cancel = widgets::icon_button(ui, icons::X, "Cancel the work", false, theme::ROW_HEIGHT);
    if cancel.on_hover_text("Cancel").clicked() {
        oldest.progress.cancel();
    }
    if let Some(done) = oldest.progress.fraction() {
        let bar = ProgressBar::new(done).desired_width(12.0 * GAP).desired_height(GAP / 2.0);
        ui.add(bar.fill(theme::inks().accent)).accessible_name(oldest.name);
    }
    let others =
        if running.len() > 1 { format!(" and {} more", running.len() - 1) } else { String::new() };
    ui.label(RichText::new(format!("{}{others}…", oldest.name)).font(theme::small()));
}
