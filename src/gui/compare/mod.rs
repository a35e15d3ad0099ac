//! The Compare workspace: planners racing on the mission's own request, and the paper's experiment.

mod experiment;
mod figures;
mod race;
mod results;

use egui::Ui;
use experiment::Experiment;
use race::Race;

use super::command::Command;
use super::desk::Desk;
use super::document::Panels;
use super::map::Map;
use super::{simulation, theme, widgets};
use crate::traverse::Planner;

pub struct ComparePanels {
    view: View,
    /// In the order of [`Planner::ALL`], and never empty.
    planners: Vec<Planner>,
    race: Race,
    experiment: Experiment,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum View {
    Race,
    Experiment,
    Figures,
}

impl Default for ComparePanels {
    fn default() -> Self {
        Self {
            view: View::Race,
            planners: Planner::ALL.into(),
            race: Race::default(),
            experiment: Experiment::default(),
        }
    }
}

impl ComparePanels {
    fn choose_planners(&mut self, ui: &mut Ui, desk: &Desk) {
        widgets::section(ui, "Planners", |_| {});
        for planner in Planner::ALL {
            let was_chosen = self.planners.contains(&planner);
            let standing = (was_chosen && self.view == View::Race)
                .then(|| self.race.standing(desk, planner))
                .flatten();
            let colour = theme::planner_colour(planner);
            let row = widgets::check_row(
                ui,
                colour,
                planner.name(),
                &standing.unwrap_or_default(),
                was_chosen,
            );
            if row.on_hover_text(planner.summary()).clicked() && self.planners != [planner] {
                let is_chosen =
                    |other: &Planner| self.planners.contains(other) != (*other == planner);
                self.planners = Planner::ALL.into_iter().filter(is_chosen).collect();
            }
        }
    }
}

impl Panels for ComparePanels {
    fn inspector(&mut self, ui: &mut Ui, desk: &mut Desk) {
        desk.scenario.needs_truth = true;
        let views = [
            (View::Race, "Traverses"),
            (View::Experiment, "Experiment"),
            (View::Figures, "Figures"),
        ];
        self.view = widgets::segments(ui, self.view, &views).unwrap_or(self.view);
        if self.view == View::Figures {
            return figures::captions(ui, desk);
        }
        self.choose_planners(ui, desk);
        widgets::section(ui, "Simulation", |_| {});
        simulation::scenario(ui, desk);
        match self.view {
            View::Race => self.race.options(ui, desk, &self.planners),
            View::Experiment | View::Figures => self.experiment.options(ui, desk, &self.planners),
        }
    }

    fn plots(&mut self, ui: &mut Ui, desk: &mut Desk) {
        match self.view {
            View::Race => self.race.plots(ui, desk, &self.planners),
            View::Experiment => self.experiment.plots(ui, desk),
            View::Figures => figures::gain(ui, desk),
        }
    }

    fn map(&mut self, ui: &mut Ui, desk: &mut Desk, map: &mut Map) {
        match self.view {
            View::Race => self.race.maps(ui, desk, map, &self.planners),
            View::Experiment => self.experiment.tables(ui, desk, map),
            View::Figures => figures::learning(ui, desk),
        }
    }

    fn run(&mut self, command: Command, _: &mut Desk) {
        self.race.timeline.run(command);
    }
}
