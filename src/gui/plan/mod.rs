//! The Plan workspace: what is asked of the traverse, the plan that follows, and a rehearsal of it.

mod focus;
mod ground;
mod plots;
mod profile;
mod request;
mod result;
mod targets;
mod vehicle;

use egui::Ui;
pub use focus::{Focus, Tab};
pub use result::ask_for_request;

use super::command::Command;
use super::desk::Desk;
use super::document::Panels;
use super::map::{Contents, Map};
use super::simulation::{Rehearsal, Timeline, scenario};
use super::{theme, widgets};
use crate::traverse::Lattice;
use crate::workbench::Workbench;

#[derive(Default)]
pub struct PlanPanels {
    timeline: Timeline,
    /// Or none for the one that fits the mission.
    plot: Option<plots::Choice>,
    targets: targets::TargetsTab,
    ground: ground::GroundTab,
}

/// On fewer sites, a plan is ready before a draft of it could be seen.
const DRAFTS_FROM_SITES: usize = Lattice::MAX_SITES / 25;

impl PlanPanels {
    /// The simulation, while the timeline is in use.
    fn rehearsal(&self, desk: &Desk) -> Option<Rehearsal> {
        Rehearsal::of(desk, desk.bench.mission().route.planner, self.timeline.position()?)
    }
}

impl Panels for PlanPanels {
    fn inspector(&mut self, ui: &mut Ui, desk: &mut Desk) {
        desk.scenario.needs_truth = false;
        self.timeline.follow(desk);
        let has_tabs = desk.has_ground_controls();
        if has_tabs {
            let tabs = [
                (Tab::Route, "Route"),
                (Tab::Targets, "Targets"),
                (Tab::Ground, "Ground"),
                (Tab::Vehicle, "Vehicle"),
            ];
            desk.focus.tab = widgets::segments(ui, desk.focus.tab, &tabs).unwrap_or(desk.focus.tab);
        }
        match desk.focus.tab {
            Tab::Route => request::show(ui, desk),
            Tab::Targets => self.targets.show(ui, desk),
            Tab::Ground => self.ground.show(ui, desk),
            Tab::Vehicle => vehicle::show(ui, desk),
        }
        result::show(ui, desk);
        if desk.focus.tab == Tab::Route && !desk.bench.mission().regions.list.is_empty() {
            widgets::section(ui, "Simulation", |_| {});
            scenario(ui, desk);
            if let Some(rehearsal) = self.rehearsal(desk) {
                rehearsal.last_reading(ui, desk);
            }
        }
        if !has_tabs {
            vehicle::show(ui, desk);
        }
    }

    fn plots(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let plot = self.plot.unwrap_or(plots::Choice::fitting(desk.bench.mission()));
        ui.horizontal(|ui| {
            let width = ui.available_width() - plots::Choice::WIDTH - 2.0 * theme::GAP;
            ui.allocate_ui(egui::vec2(width, theme::TOOL_SIDE), |ui| {
                ui.set_width(width);
                self.timeline.show(ui, desk, &[desk.bench.mission().route.planner]);
            });
            self.plot = plot.choose(ui).or(self.plot);
        });
        desk.plots_place.min.y = ui.cursor().top();
        plot.show(ui, desk, self.rehearsal(desk).as_ref());
    }

    fn map(&mut self, ui: &mut Ui, desk: &mut Desk, map: &mut Map) {
        let rehearsal = self.rehearsal(desk);
        let source = desk.bench.source(&desk.scenario).description();
        let contents = Contents {
            beliefs: rehearsal.as_ref().map(|rehearsal| rehearsal.beliefs(desk)),
            ground: true,
            caption: rehearsal.as_ref().map(|_| {
                match desk.bench.mission().regions.list.is_empty() {
                    true => "Simulated drive".to_owned(),
                    false => format!("Simulated: readings come from {source}"),
                }
            }),
            legend: None,
        };
        map.show(ui, desk, contents, |canvas, desk| {
            if let Some(rehearsal) = rehearsal {
                return rehearsal.draw(canvas);
            }
            let colour = theme::planner_colour(desk.bench.mission().route.planner);
            let plan = desk.bench.latest(Workbench::plan);
            let is_large =
                desk.bench.lattice().is_ok_and(|lattice| lattice.sites() >= DRAFTS_FROM_SITES);
            let colour = if plan.state.is_ok() { colour } else { colour.gamma_multiply(0.5) };
            match (desk.bench.draft().filter(|_| is_large), plan.value) {
                (Some(draft), _) => {
                    let line =
                        draft.iter().map(|waypoint| waypoint.pixel.centre()).collect::<Vec<_>>();
                    canvas.route_ahead(&canvas.line(&line), colour);
                }
                (None, Some(plan)) => canvas.plan(&plan, colour),
                (None, None) => {}
            }
        });
    }

    fn run(&mut self, command: Command, _: &mut Desk) {
        self.timeline.run(command);
    }
}
