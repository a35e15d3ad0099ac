//! The paper's Figure 3, on ways to work out gain, and Figure 7, on learning from three priors.

use egui::{RichText, Ui};
use egui_plot::{Corner, Line, PlotUi};
use itertools::Itertools;

use crate::experiments::gain::GAIN_EXAMPLE;
use crate::experiments::learning::{LearningCurve, LearningStage};
use crate::gui::desk::Desk;
use crate::gui::widgets::box_with_mean;
use crate::gui::{theme, widgets};
use crate::raster::category_colour;
use crate::stats::{BoxSummary, mean};
use crate::workbench::Workbench;

pub fn captions(ui: &mut Ui, desk: &Desk) {
    widgets::section(ui, "Learning from three priors", |_| {});
    widgets::hint(
        ui,
        "The paper's Figure 7, on this mission's regions of known unit and with its model. The accurate prior puts half on the true unit, and the wrong one half on the unit most like it.",
    );
    widgets::section(ui, "Four ways to work out gain", |_| {});
    widgets::hint(ui, format!("The paper's Figure 3. {GAIN_EXAMPLE}"));
    let Ok(curves) = desk.bench.gain_methods() else { return };
    let rows = curves.iter().map(|curve| {
        [
            curve.method.label().to_owned(),
            format!("{:.4}", curve.rms_error_bits),
            format!("{:.1}", 1e3 * curve.time_s),
        ]
        .map(RichText::new)
        .into()
    });
    widgets::table(
        ui,
        ["", "Error (bits)", "Time (ms)"].map(|name| RichText::new(name).weak()).into(),
        rows,
    );
}

pub fn gain(ui: &mut Ui, desk: &Desk) {
    let curves = desk.bench.latest(Workbench::gain_methods);
    let Some(curves) = curves.value else {
        return widgets::plot_unready(ui, "Working out gain four ways…", &curves.state);
    };
    let exact = &curves[0].gain_bits;
    let lines = |plot: &mut PlotUi<'_>, less: &dyn Fn(usize) -> Option<f64>| {
        for (place, curve) in curves.iter().enumerate() {
            let points =
                curve.gain_bits.iter().enumerate().filter_map(|(readings, &gain)| {
                    Some([readings as f64, gain - less(readings)?])
                });
            plot.line(
                Line::new(curve.method.label(), points.collect_vec())
                    .color(theme::colour(category_colour(place))),
            );
        }
    };
    ui.columns_const(|[left, right]| {
        let legend = widgets::legend().position(Corner::RightBottom);
        widgets::plot("gain methods", "Readings", "Gain (bits)")
            .legend(legend)
            .show(left, |plot| lines(plot, &|_| Some(0.0)));
        widgets::plot("gain errors", "Readings", "Error (bits)")
            .show(right, |plot| lines(plot, &|readings| exact.get(readings).copied()));
    });
}

pub fn learning(ui: &mut Ui, desk: &Desk) {
    theme::panel().fill(theme::inks().backdrop).show(ui, |ui| {
        let latest = desk.bench.latest(Workbench::learning_curves);
        let curves = match latest.value {
            Some(Some(curves)) => curves,
            Some(None) => {
                return widgets::plot_placeholder(
                    ui,
                    "This figure needs a map of units, and a classifier trained on the scene.",
                );
            }
            None => return widgets::plot_unready(ui, "Learning from three priors…", &latest.state),
        };
        ui.columns(curves.len(), |columns| {
            for (ui, curve) in columns.iter_mut().zip(curves.iter()) {
                widgets::plot_title(ui, curve.prior.label(), &latest.state);
                let height = ui.available_height() / 2.0 - theme::GAP;
                let most_bits = (desk.bench.mission().hypotheses.units.len() as f64).log2();
                boxes(ui, curve, "Right unit's probability", [height, 1.0], |stage| {
                    &stage.correct_probability
                });
                boxes(ui, curve, "Entropy (bits)", [height, most_bits as f32], |stage| {
                    &stage.entropy_bits
                });
            }
        });
    });
}

fn boxes(
    ui: &mut Ui,
    curve: &LearningCurve,
    y_label: &str,
    [height, top]: [f32; 2],
    of: fn(&LearningStage) -> &Vec<f64>,
) {
    let names = curve.stages.iter().map(|stage| stage.readings.to_string()).collect();
    let plot = widgets::category_plot(
        &format!("{y_label} {}", curve.prior.label()),
        names,
        "Readings",
        y_label,
    );
    plot.height(height).include_y(0.0).include_y(top).show(ui, |plot| {
        for (place, values) in curve.stages.iter().map(of).enumerate() {
            BoxSummary::of(values).into_iter().for_each(|spread| {
                box_with_mean(plot, place, &spread, mean(values), theme::inks().accent)
            });
        }
    });
}
