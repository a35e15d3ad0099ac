use egui::Ui;
use egui_plot::{Line, Points};
use itertools::Itertools;

use crate::gui::desk::Desk;
use crate::gui::{theme, widgets};
use crate::scene::Band;
use crate::workbench::Workbench;

/// How many readings the gain is plotted for.
const READINGS: usize = 30;

pub fn spectrum(ui: &mut Ui, desk: &mut Desk) {
    let Some(pixel) = desk.probe else {
        return widgets::plot_placeholder(
            ui,
            "Click the map with the Select tool to plot a spectrum.",
        );
    };
    let spectrum = desk.bench.latest_of(pixel, Workbench::spectrum);
    let (Some(values), Ok(image)) = (spectrum.value, desk.bench.required_image()) else {
        return widgets::plot_unready(ui, "Reading the spectrum…", &spectrum.state);
    };
    let has_wavelengths = image.bands().iter().all(|band| band.wavelength_nm.is_some());
    let point = |(index, (band, &value)): (usize, (&Band, &f32))| {
        let x = band.wavelength_nm.filter(|_| has_wavelengths).unwrap_or(index as f64 + 1.0);
        (x, (!band.flagged_bad && value.is_finite()).then_some(f64::from(value)))
    };
    let points = image
        .bands()
        .iter()
        .zip(&values)
        .enumerate()
        .map(point)
        .sorted_by(|a, b| a.0.total_cmp(&b.0))
        .collect_vec();
    if points.iter().all(|(_, value)| value.is_none()) {
        return widgets::plot_placeholder(ui, "The scene has no data at this pixel.");
    }

    widgets::plot_title(
        ui,
        &format!("Spectrum at pixel {}, {}", pixel.col, pixel.row),
        &spectrum.state,
    );
    let x_label = if has_wavelengths { "Wavelength (nm)" } else { "Band" };
    widgets::plot("spectrum", x_label, "Value").show(ui, |plot| {
        // Bad bands and fill leave gaps.
        for run in points.split(|(_, value)| value.is_none()) {
            let run = run.iter().filter_map(|&(x, value)| Some([x, value?])).collect_vec();
            if points.len() <= 32 || run.len() == 1 {
                plot.points(Points::new("", run.clone()).color(theme::ACCENT).radius(2.5));
            }
            plot.line(Line::new("", run).color(theme::ACCENT));
        }
    });
}

pub fn gain(ui: &mut Ui, desk: &mut Desk) {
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
            plot.line(Line::new("", points).color(theme::ACCENT).fill(0.0).fill_alpha(0.1));
        },
    );
}
