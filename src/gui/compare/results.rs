//! The paper's Table II, Table III and Figure 9.

use egui::{RichText, Ui};

use crate::experiments::comparison::{Measure, Summary};
use crate::gui::{theme, widgets};
use crate::quantity::p_value;
use crate::traverse::Planner;

/// Differences that chance would give more often than this are shown faintly.
const SIGNIFICANCE: f64 = 0.05;

pub fn means(ui: &mut Ui, summary: &Summary) {
    let rows = Measure::ALL.map(|measure| {
        let mean = |planner| {
            RichText::new(
                summary.mean(measure, planner).map_or("–".to_owned(), |mean| measure.text(mean)),
            )
        };
        [RichText::new(measure.title())]
            .into_iter()
            .chain(
                (0..summary.planners.len())
                    .map(|planner| mean(planner).color(theme::inks().strong)),
            )
            .collect()
    });
    widgets::table(ui, header(summary), rows);
}

pub fn tests(ui: &mut Ui, summary: &Summary, measure: Measure) {
    widgets::section(
        ui,
        &format!("{}: row less column, with the p of a paired t-test", measure.title()),
        |_| {},
    );
    let cell = |pair: [usize; 2]| match summary.test(measure, pair).filter(|_| pair[0] != pair[1]) {
        None => RichText::new(""),
        Some(test) => {
            let (difference, p) = (test.result.mean_difference, test.result.p);
            let ink = match (p < SIGNIFICANCE, measure.favours_first(difference)) {
                (false, _) => theme::inks().weak,
                (true, true) => theme::inks().accent,
                (true, false) => theme::inks().warning,
            };
            RichText::new(format!("{} ({})", measure.text(difference), p_value(p)))
                .font(theme::small())
                .color(ink)
        }
    };
    let count = summary.planners.len();
    let row = |first: usize| {
        [name(summary.planners[first])]
            .into_iter()
            .chain((0..count).map(|second| cell([first, second])))
            .collect()
    };
    widgets::table(ui, header(summary), (0..count).map(row));
    widgets::hint(
        ui,
        "Blue where the row's planner did better, amber where it did worse, and grey where chance could explain it.",
    );
}

pub fn boxes(ui: &mut Ui, summary: &Summary, measure: Measure) {
    let title = if measure == Measure::Entropy {
        "Final entropy (lower is better)"
    } else {
        "Right unit's probability (higher is better)"
    };
    widgets::plot_title(ui, title, &Ok(()));
    let names = summary.planners.iter().map(|planner| short_name(*planner).to_owned()).collect();
    widgets::category_plot(measure.name(), names, "", "Scaled by trial")
        .include_y(0.0)
        .include_y(1.0)
        .show(ui, |plot| {
            for (index, &planner) in summary.planners.iter().enumerate() {
                let Some((spread, mean)) = summary.normalised(measure, index) else { continue };
                widgets::box_with_mean(plot, index, &spread, mean, theme::planner_colour(planner));
            }
        });
}

fn header(summary: &Summary) -> Vec<RichText> {
    [RichText::new("")]
        .into_iter()
        .chain(summary.planners.iter().map(|&planner| {
            RichText::new(short_name(planner)).color(theme::planner_colour(planner))
        }))
        .collect()
}

fn name(planner: Planner) -> RichText {
    RichText::new(planner.name()).color(theme::planner_colour(planner))
}

fn short_name(planner: Planner) -> &'static str {
    if planner == Planner::BranchAndBound { "b&b" } else { planner.name() }
}
