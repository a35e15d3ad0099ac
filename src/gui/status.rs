//! The bottom bar: what is under the pointer, and what is running.

use std::time::Duration;

use egui::{Label, ProgressBar, RichText, Sides, Ui};
use itertools::Itertools;

use super::desk::Desk;
use super::theme::{self, GAP};
use super::{icons, layers, widgets};
use crate::geo::Pixel;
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
    let on_map = desk.bench.latest_of((mission.grid.clone(), pixel), |bench, inputs| {
        bench.derive(Lane::Quick, "Reading the projection", inputs, |(grid, pixel), _| {
            let projected = grid.map_position(pixel.centre()).filter(|_| !grid.is_geographic());
            let degrees = grid.lon_lat(&[pixel.centre()]).map(|found| found[0]);
            Ok([
                projected.map(|[x, y]| format!("x {x:.1}, y {y:.1}")),
                degrees.map(|[lon, lat]| format!("Longitude {lon:.6}°, latitude {lat:.6}°")),
            ])
        })
    });
    let [projected, degrees] = on_map.value.unwrap_or_default();
    let place = [Some(format!("Pixel {}, {}", pixel.col, pixel.row)), projected, degrees];
    let found = layers::all(desk).into_iter().rev().map(|layer| layer.describe(desk, pixel));
    place.into_iter().chain(found).flatten().join("   ·   ")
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
