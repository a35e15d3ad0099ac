//! The height along the path, and beside it the tilt against the vehicle's limit.

use egui::Ui;
use egui_plot::{HLine, Line, LineStyle};
use itertools::Itertools;

use crate::gui::desk::Desk;
use crate::gui::{theme, widgets};
use crate::terrain::ProfilePoint;
use crate::workbench::Workbench;

/// With more, the corners of a rough line would be drawn as spikes that pass the limit.
const MOST_POINTS: usize = 250;

pub fn show(ui: &mut Ui, desk: &Desk) {
    let profile = desk.bench.latest(Workbench::profile);
    let Some(points) = profile.value else {
        return widgets::plot_unready(ui, "Planning…", &profile.state);
    };
    let route = &desk.bench.mission().route;
    let (colour, limit_deg) = (theme::planner_colour(route.planner), route.rover.max_slope_deg);
    let heights = peaks(&points, |point| point.height_m);
    let tilts = peaks(&points, |point| point.tilt_deg);
    let lowest = heights.iter().map(|[_, height]| *height).fold(f64::INFINITY, f64::min);
    ui.columns_const(|[left, right]| {
        widgets::plot("heights", "Distance driven (m)", "Height (m)").show(left, |plot| {
            plot.line(Line::new("", heights).color(colour).fill(lowest as f32).fill_alpha(0.1));
        });
        let plot = widgets::plot("tilts", "Distance driven (m)", "Tilt (°)");
        plot.include_y(0.0).include_y(1.15 * limit_deg).show(right, |plot| {
            let (name, ink) = (format!("Limit, {limit_deg}°"), theme::inks().warning);
            plot.hline(HLine::new(&name, limit_deg).color(ink).style(LineStyle::dashed_dense()));
            let text = egui::RichText::new(name).font(theme::small()).color(ink);
            let label = egui_plot::Text::new("", [0.0, limit_deg].into(), text);
            plot.text(label.anchor(egui::Align2::LEFT_BOTTOM));
            plot.line(Line::new("", tilts).color(colour).fill(0.0).fill_alpha(0.1));
        });
    });
}

/// A value against the distance. A long path keeps the greatest of each stretch, so no peak is lost.
fn peaks(points: &[ProfilePoint], value: fn(&ProfilePoint) -> f64) -> Vec<[f64; 2]> {
    let stretches = points.chunks(points.len().div_ceil(MOST_POINTS).max(1));
    let greatest = stretches.filter_map(|stretch| {
        let known = stretch.iter().filter(|point| !value(point).is_nan());
        known.max_by(|a, b| value(a).total_cmp(&value(b)))
    });
    greatest.map(|point| [point.distance_m, value(point)]).collect_vec()
}
