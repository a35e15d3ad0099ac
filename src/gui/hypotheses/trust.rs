//! Whether the probabilities mean what they say, and which units can be told apart at all.

use egui::Ui;
use egui_plot::{Line, LineStyle, Points};
use itertools::Itertools;

use crate::Shared;
use crate::analysis::Model;
use crate::belief::calibration::{Separation, Validation, separations};
use crate::gui::desk::Desk;
use crate::gui::widgets::{self, field, stat};
use crate::gui::{icons, theme};
use crate::mission::{Dependence, HypothesisEdit};
use crate::quantity::{count, percent};
use crate::workbench::{Lane, Workbench};

const PAIRS_SHOWN: usize = 5;

pub fn dependence(ui: &mut Ui, desk: &mut Desk, model: &Model) {
    let current = desk.bench.mission().hypotheses.dependence;
    let given = Dependence::Given(model.dependence);
    let shown = if let Dependence::Given(_) = current { given } else { current };
    widgets::section(ui, "Dependence between readings", |_| {});
    let options =
        [(Dependence::Learned, "Auto"), (given, "Set"), (Dependence::Independent, "None")];
    desk.edit_if(widgets::segments(ui, shown, &options).map(HypothesisEdit::Dependence));
    let validation = desk.bench.latest(Workbench::calibration).value.flatten();
    match current {
        Dependence::Given(value) => {
            let slider = |ui: &mut Ui| {
                widgets::slider(ui, "Dependence", value, 0.0..=1.0, format!("{value:.2}"))
            };
            desk.edit_if(
                field(ui, "Correlation", slider)
                    .map(|value| HypothesisEdit::Dependence(Dependence::Given(value))),
            );
        }
        Dependence::Learned => {
            let origin = if validation.is_some() {
                "by cross-validation over regions"
            } else {
                "a cautious default, with no reference maps to learn from"
            };
            widgets::hint(
                ui,
                format!(
                    "Two readings of a region have a correlation of {:.2}: {origin}.",
                    model.dependence
                ),
            );
        }
        Dependence::Independent => {
            widgets::hint(ui, "The paper's model. On real ground it is far surer than it is right.")
        }
    }
    let units = model.likelihood.units();
    let counted = (0..units).filter(|&unit| model.reference.is_counted(unit)).count();
    if counted > 0 {
        widgets::hint(
            ui,
            format!(
                "Readings are counted on the unit map for {counted} of {}. A unit whose shares you edit follows the tables instead.",
                count(units, "unit")
            ),
        );
    }
    if let Some((_, validation)) = validation {
        let (readings, last) =
            (Validation::READINGS[Validation::READINGS.len() - 1], validation.last());
        theme::card().show(ui, |ui| {
            widgets::hint(
                ui,
                format!(
                    "After {readings} readings in each of {} of known unit",
                    count(validation.regions, "region")
                ),
            );
            stat(ui, "Mean confidence", percent(last.confidence));
            stat(ui, "Right unit", percent(last.share_right));
            stat(
                ui,
                "Claims above 95%",
                format!("{}, of which {} wrong", last.claims, last.wrong_claims));
            let alone = validation.regions - validation.regions_left_out;
            if alone > 0 {
                widgets::hint(ui, format!("In {alone} of them the unit's row was counted on that region alone, which flatters these figures."));
            }
        });
    }
}

/// The pairs of units that are hardest to tell apart.
pub fn separability(ui: &mut Ui, desk: &Desk) {
    let pairs = desk.bench.latest(|bench| {
        bench.derive(Lane::Medium, "Comparing units", bench.model()?, |model, _| {
            Ok(Shared::from((separations(&model.likelihood), model.unit_minerals.rows.clone())))
        })
    });
    let Some((pairs, names)) = pairs.value.as_deref().filter(|(pairs, _)| !pairs.is_empty()) else {
        return;
    };
    widgets::section(ui, "Hardest to tell apart", |_| {});
    let impractical = pairs.iter().filter(|pair| pair.is_impractical()).count();
    if impractical > 0 {
        let text = format!(
            "{} readings would not tell the units apart in {impractical} of {}.",
            Separation::MANY_READINGS,
            count(pairs.len(), "pair")
        );
        widgets::callout(ui, icons::WARNING, theme::inks().warning, &text);
    }
    for pair in pairs.iter().take(PAIRS_SHOWN) {
        ui.add(
            egui::Label::new(pair.units.map(|unit| names[unit].as_str()).join(" or ")).truncate(),
        );
        widgets::hint(
            ui,
            match pair.readings {
                Some(readings) => format!("{} to be 95% sure", count(readings as usize, "reading")),
                None => format!("No number of readings gets past {}", percent(pair.ceiling)),
            },
        );
    }
}

/// The reliability diagram, and confidence beside accuracy as readings come in.
pub fn plots(ui: &mut Ui, desk: &Desk) {
    let calibration = desk.bench.latest(Workbench::calibration);
    let validation = match calibration.value {
        Some(Some((_, validation))) => validation,
        Some(None) => {
            let text = "This scene has nothing to validate against. That takes a map of units, and a classifier trained on the scene.";
            return widgets::plot_placeholder(ui, text);
        }
        None => return widgets::plot_unready(ui, "Cross-validating…", &calibration.state),
    };
    ui.columns_const(|[left, right]| {
        widgets::plot_title(
            left,
            "Reliability: honest beliefs lie on the dashes",
            &calibration.state,
        );
        let points = validation
            .reliability
            .iter()
            .map(|score| [100.0 * score.confidence, 100.0 * score.share_right])
            .collect_vec();
        widgets::plot("reliability", "Confidence (%)", "Right (%)").show(left, |plot| {
            plot.line(
                Line::new("", vec![[0.0, 0.0], [100.0, 100.0]])
                    .color(theme::inks().weak)
                    .style(LineStyle::dashed_dense()),
            );
            plot.line(Line::new("", points.clone()).color(theme::inks().accent));
            for (score, point) in validation.reliability.iter().zip(points) {
                plot.points(
                    Points::new(count(score.beliefs, "belief"), point)
                        .color(theme::inks().accent)
                        .radius(3.0),
                );
            }
        });

        widgets::plot_title(right, "As readings come in", &calibration.state);
        let plot =
            widgets::plot("by readings", "Readings", "Share (%)").include_y(0.0).include_y(100.0);
        plot.legend(widgets::legend().position(egui_plot::Corner::RightBottom)).show(
            right,
            |plot| {
                let stages = validation
                    .by_readings
                    .iter()
                    .map(|&(readings, score)| (readings as f64, score));
                let confidence =
                    stages.clone().map(|(readings, score)| [readings, 100.0 * score.confidence]);
                plot.line(
                    Line::new("Confidence", confidence.collect_vec()).color(theme::inks().warning),
                );
                let right = stages.map(|(readings, score)| [readings, 100.0 * score.share_right]);
                plot.line(Line::new("Right unit", right.collect_vec()).color(theme::inks().accent));
            },
        );
    });
}
