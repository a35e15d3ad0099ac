//! Several planners on the mission's own request, each with its own beliefs, on one timeline.

use egui::{Rect, Ui, UiBuilder, Vec2, vec2};
use egui_plot::Line;
use itertools::Itertools;

use crate::Shared;
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::document::Workspace;
use crate::gui::map::{Contents, Map};
use crate::gui::simulation::{Rehearsal, Timeline};
use crate::gui::theme;
use crate::gui::widgets::{self, field};
use crate::quantity::bits;
use crate::traverse::Planner;
use crate::workbench::Unready;

#[derive(Default)]
pub struct Race {
    pub timeline: Timeline,
    is_overlaid: bool,
    /// Whose beliefs the one map shows.
    followed: Planner,
}

const GUTTER: f32 = 2.0;

impl Race {
    /// What a planner has learned so far.
    pub fn standing(&self, desk: &Desk, planner: Planner) -> Option<String> {
        self.rehearsal(desk, planner)
            .map(|rehearsal| format!("{} learned", bits(rehearsal.entropy_removed())))
    }

    pub fn options(&mut self, ui: &mut Ui, desk: &mut Desk, planners: &[Planner]) {
        self.timeline.follow(desk);
        widgets::section(ui, "Maps", |_| {});
        let layouts = [(false, "Side by side"), (true, "Overlaid")];
        self.is_overlaid =
            widgets::segments(ui, self.is_overlaid, &layouts).unwrap_or(self.is_overlaid);
        if !planners.contains(&self.followed) {
            self.followed = planners[planners.len() - 1];
        }
        if self.is_overlaid {
            let options = planners.iter().map(|&planner| (planner, planner.name()));
            let picked = field(ui, "Beliefs of", |ui| {
                widgets::choice(ui, "Beliefs of", self.followed.name(), options)
            });
            self.followed = picked.unwrap_or(self.followed);
        }
        if let Err(Unready::Failed(error)) = desk.bench.planning().and(desk.bench.reach()) {
            ui.add_space(theme::GAP);
            widgets::empty_state(ui, &widgets::sentence(&error), |ui| {
                desk.button(
                    ui,
                    widgets::primary_button("Go to Plan"),
                    Command::Workspace(Workspace::Plan),
                );
            });
        }
    }

    pub fn plots(&mut self, ui: &mut Ui, desk: &mut Desk, planners: &[Planner]) {
        ui.horizontal(|ui| self.timeline.show(ui, desk, planners));
        desk.plots_place.min.y = ui.cursor().top();
        let rehearsals =
            planners.iter().filter_map(|&planner| self.rehearsal(desk, planner)).collect_vec();
        if rehearsals.is_empty() {
            return widgets::plot_placeholder(
                ui,
                "Curves of entropy and of the right unit's probability grow here as the rovers drive.",
            );
        }
        ui.columns_const(|[left, right]| {
            let entropies = rehearsals.iter().map(|rehearsal| (rehearsal, rehearsal.entropies()));
            curves(left, "Entropy (bits)", entropies.collect(), true);
            match rehearsals
                .iter()
                .map(|rehearsal| Some((rehearsal, correct_percent(desk, rehearsal)?.to_vec())))
                .collect()
            {
                Some(percent) => curves(right, "Right unit (%)", percent, false),
                None => widgets::plot_placeholder(
                    right,
                    "The right unit is unknown without a unit map, or readings from the prior.",
                ),
            }
        });
    }

    pub fn maps(&self, ui: &mut Ui, desk: &mut Desk, map: &mut Map, planners: &[Planner]) {
        if self.is_overlaid {
            return self.map(ui, desk, map, planners, self.followed);
        }
        let area = desk.bench.mission().study_area;
        let whole = ui.available_rect_before_wrap();
        ui.painter().rect_filled(whole, 0, theme::inks().panel);
        for (&planner, cell) in
            planners.iter().zip(grid(whole, planners.len(), area.width as f32 / area.height as f32))
        {
            let builder = UiBuilder::new().max_rect(cell).id_salt(planner);
            ui.scope_builder(builder, |ui| self.map(ui, desk, map, &[planner], planner));
        }
    }

    fn map(
        &self,
        ui: &mut Ui,
        desk: &mut Desk,
        map: &mut Map,
        planners: &[Planner],
        followed: Planner,
    ) {
        let rehearsal = self.rehearsal(desk, followed);
        let caption = match (self.is_overlaid, rehearsal.as_ref()) {
            (true, _) => format!(
                "Simulated: readings come from {}",
                desk.bench.source(&desk.scenario).description()
            ),
            (false, Some(rehearsal)) => {
                format!("{followed}: {}", bits(rehearsal.entropy_removed()))
            }
            (false, None) => followed.to_string(),
        };
        let contents = Contents {
            beliefs: rehearsal.map(|rehearsal| rehearsal.beliefs(desk)),
            ground: true,
            caption: Some(caption),
            legend: None,
        };
        map.show(ui, desk, contents, |canvas, desk| {
            planners
                .iter()
                .filter_map(|&planner| self.rehearsal(desk, planner))
                .for_each(|rehearsal| rehearsal.draw(canvas));
        });
    }

    /// While the timeline is not in use, the race stands at its end.
    fn rehearsal(&self, desk: &Desk, planner: Planner) -> Option<Rehearsal> {
        Rehearsal::of(desk, planner, self.timeline.position().unwrap_or(f64::INFINITY))
    }
}

/// Each has a value before the first step, and one after every step.
fn curves(ui: &mut Ui, y_label: &str, curves: Vec<(&Rehearsal, Vec<f64>)>, has_legend: bool) {
    // Keeps the axis sensible while all curves are still flat.
    let first = curves.first().and_then(|(_, values)| values.first().copied()).unwrap_or_default();
    let plot = widgets::plot(y_label, "Distance driven (m)", y_label);
    let plot = if has_legend && ui.available_height() > curves.len() as f32 * theme::ROW_HEIGHT {
        plot.legend(widgets::legend().position(egui_plot::Corner::LeftBottom))
    } else {
        plot
    };
    plot.include_y(first + 0.05).include_y(first - 0.05).show(ui, |plot| {
        for (rehearsal, values) in curves {
            let (past, whole) = rehearsal.curve(&values);
            plot.line(widgets::unseen(whole));
            plot.line(
                Line::new(rehearsal.planner.name(), past)
                    .color(theme::planner_colour(rehearsal.planner)),
            );
        }
    });
}

fn correct_percent(desk: &Desk, rehearsal: &Rehearsal) -> Option<Shared<Vec<f64>>> {
    let readings = rehearsal.steps().iter().map(|step| (step.region, step.reading)).collect_vec();
    let inputs = (desk.bench.world(&desk.scenario).ok()?, readings, desk.bench.mission().seed);
    desk.bench.memo_of(rehearsal.planner as usize, inputs, |(world, readings, seed), _| {
        Some(
            world
                .correct_by_step(readings, *seed)?
                .iter()
                .map(|share| 100.0 * share)
                .collect_vec()
                .into(),
        )
    })
}

/// The cells of the grid in which `count` maps of this shape come out largest.
fn grid(whole: Rect, count: usize, width_to_height: f32) -> impl Iterator<Item = Rect> {
    let cell = move |cols: usize| {
        (whole.size() + Vec2::splat(GUTTER)) / vec2(cols as f32, count.div_ceil(cols) as f32)
    };
    let map_height = |cols: usize| cell(cols).y.min(cell(cols).x / width_to_height);
    let cols = (1..=count).max_by(|&a, &b| map_height(a).total_cmp(&map_height(b))).unwrap_or(1);
    (0..count).map(move |index| {
        let corner = whole.min + cell(cols) * vec2((index % cols) as f32, (index / cols) as f32);
        Rect::from_min_size(corner.round(), (cell(cols) - Vec2::splat(GUTTER)).floor())
    })
}
