use egui::Ui;
use egui_plot::Line;
use itertools::Itertools;

use crate::gui::desk::Desk;
use crate::gui::{theme, widgets};

/// How many readings the gain is plotted for.
const READINGS: usize = 30;

/// What measuring in the selected region would teach.
pub fn show(ui: &mut Ui, desk: &mut Desk) {
    let Some(id) = desk.region() else {
        return widgets::plot_placeholder(
            ui,
            "Select a region to see what measuring in it would teach.",
        );
    };
    let curves = desk.bench.latest_of(id, |bench, id| bench.gain_curves(&[id], READINGS));
    let Some(curve) = curves.value.as_ref().and_then(|curves| curves.values().next()) else {
        return widgets::plot_unready(ui, "Working out the gain…", &curves.state);
    };
    let region = &desk.bench.mission().regions.list[&id];
    widgets::plot_title(ui, &format!("Expected gain in {}", region.name), &curves.state);
    let points =
        curve.iter().enumerate().map(|(readings, &gain)| [readings as f64, gain]).collect_vec();
    widgets::plot("gain", "More readings", "Gain (bits)").include_y(0.0).include_y(0.1).show(
        ui,
        |plot| {
            plot.line(Line::new("", points).color(theme::inks().accent).fill(0.0).fill_alpha(0.1));
        },
    );
}
