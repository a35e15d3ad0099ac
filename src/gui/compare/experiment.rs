//! The paper's comparison of planners, run at the press of a button.

use egui::{Align2, Button, ScrollArea, Stroke, Ui};

use super::results;
use crate::Error;
use crate::Shared;
use crate::experiments::comparison::{Comparison, Design, Measure, STRIPS, Summary};
use crate::gui::desk::Desk;
use crate::gui::map::{Contents, Map};
use crate::gui::widgets::{self, field};
use crate::gui::{icons, theme};
use crate::traverse::Planner;
use crate::workbench::{Outcome, Unready};

pub struct Experiment {
    pairs: usize,
    /// What was run. It stays as it was when the mission changes, so that minutes of work do too.
    run: Option<Comparison>,
    /// The summary that the boxes and t-tests are of.
    shown: usize,
}

type Summaries = Shared<[Summary; STRIPS.len() + 1]>;

impl Default for Experiment {
    fn default() -> Self {
        Self { pairs: Design::PAPERS_PAIRS, run: None, shown: STRIPS.len() }
    }
}

impl Experiment {
    pub fn options(&mut self, ui: &mut Ui, desk: &mut Desk, planners: &[Planner]) {
        widgets::section(ui, "The paper's experiment", |_| {});
        widgets::hint(
            ui,
            "Each planner crosses three strips of the study area from west to east, between random pairs of sites, on 1.5 times the shortest route.",
        );
        let pairs = field(ui, "Pairs a strip", |ui| {
            widgets::number(
                ui,
                "Pairs a strip",
                self.pairs as f64,
                2.0..=Design::MAX_PAIRS as f64,
                "",
            )
        });
        self.pairs = pairs.map_or(self.pairs, |pairs| pairs.round() as usize);

        let today = desk
            .bench
            .comparison(&Design { planners: planners.to_vec(), pairs: self.pairs }, &desk.scenario);
        let results = self.results(desk);
        let is_current = self.run.as_ref() == today.as_ref().ok()
            && !matches!(results, Some((_, Err(Unready::Failed(_)))));
        let button = widgets::primary_button("Run the experiment")
            .min_size(egui::vec2(ui.available_width(), 0.0));
        let reason =
            if today.is_ok() { "These are its results" } else { "The mission is not ready for it" };
        if ui
            .add_enabled(today.is_ok() && !is_current, button)
            .on_disabled_hover_text(reason)
            .clicked()
        {
            desk.bench.retry();
            self.run = today.clone().ok();
        }
        if let Err(unready) = &today {
            widgets::unready(ui, &desk.bench, "Preparing…", unready);
        }
        let Some((summaries, state)) = results else { return };
        match state {
            Err(Unready::Failed(error)) if error != Error::Cancelled => {
                widgets::unready(ui, &desk.bench, "", &error.into())
            }
            _ if self.run != today.ok() => {
                widgets::callout(
                    ui,
                    icons::INFO,
                    theme::inks().warning,
                    "The mission or the settings have changed since these results were made.",
                );
            }
            _ => {}
        }
        ui.horizontal(|ui| {
            if ui.add(Button::new("Save the means…")).clicked() {
                desk.save_text("Save the means", "-means.csv", Summary::means_csv(&*summaries));
            }
            if ui.add(Button::new("Save the t-tests…")).clicked() {
                desk.save_text("Save the t-tests", "-t-tests.csv", Summary::tests_csv(&*summaries));
            }
        });
    }

    pub fn plots(&self, ui: &mut Ui, desk: &Desk) {
        let Some((summaries, _)) = self.results(desk) else {
            return widgets::plot_placeholder(
                ui,
                "Box plots of the planners' scores fill in here as trials finish.",
            );
        };
        ui.columns(2, |columns| {
            for (ui, measure) in columns.iter_mut().zip(Measure::SCORES) {
                results::boxes(ui, &summaries[self.shown], measure);
            }
        });
    }

    /// Until there are results, the map shows the strips.
    pub fn tables(&mut self, ui: &mut Ui, desk: &mut Desk, map: &mut Map) {
        let (Some(run), Some((summaries, _))) = (&self.run, self.results(desk)) else {
            return strips(ui, desk, map);
        };
        ui.painter().rect_filled(ui.max_rect(), 0, theme::inks().backdrop);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            theme::panel().fill(theme::inks().backdrop).show(ui, |ui| {
                let (done, all) =
                    (summaries[STRIPS.len()].trials(), run.design.pairs * STRIPS.len());
                widgets::section(ui, &format!("Means of {done} of {all} simulated trials"), |ui| {
                    ui.allocate_ui_with_layout(
                        egui::vec2(theme::TOOLS_WIDTH, theme::TOOL_SIDE),
                        egui::Layout::top_down(egui::Align::Min),
                        |ui| {
                            let options: Vec<_> =
                                summaries.iter().map(Summary::name).enumerate().collect();
                            self.shown =
                                widgets::segments(ui, self.shown, &options).unwrap_or(self.shown);
                        },
                    );
                });
                widgets::hint(ui, run.description());
                results::means(ui, &summaries[self.shown]);
                Measure::SCORES
                    .into_iter()
                    .for_each(|measure| results::tests(ui, &summaries[self.shown], measure));
            });
        });
    }

    fn results(&self, desk: &Desk) -> Option<(Summaries, Outcome<()>)> {
        let run = self.run.as_ref()?;
        let trials = desk.bench.trials(run.clone());
        let inputs = (run.design.planners.clone(), trials.items);
        Some((
            desk.bench
                .memo(inputs, |(planners, trials), _| Summary::by_strip(planners, trials).into()),
            trials.state,
        ))
    }
}

fn strips(ui: &mut Ui, desk: &mut Desk, map: &mut Map) {
    map.show(ui, desk, Contents::default(), |canvas, desk| {
        for (index, name) in STRIPS.into_iter().enumerate() {
            let strip = canvas.area(crate::experiments::comparison::strip_of(
                desk.bench.mission().study_area,
                index,
            ));
            canvas.painter.rect_stroke(
                strip,
                0,
                Stroke::new(1.5, theme::inks().strong),
                egui::StrokeKind::Middle,
            );
            let label = strip.center_top() + egui::vec2(0.0, 2.5 * theme::GAP);
            canvas.dot(label, theme::PIN_RADIUS, theme::inks().strong);
            canvas.painter.text(
                label,
                Align2::CENTER_CENTER,
                name,
                theme::heading(),
                theme::inks().backdrop,
            );
        }
    });
}
