//! The Uplink workspace: today's plan to edit and send, the days that came back, and a rehearsal.

mod checks;
mod debrief;
mod export;
mod history;
mod readings;
mod rehearsal;
mod schedule;
mod stops;
mod timeline;
mod today;
mod whereabouts;

use egui::Ui;
use history::History;
use rehearsal::Rehearsal;
use stops::Editor;

use super::command::Command;
use super::desk::Desk;
use super::document::Panels;
use super::map::{Contents, Map};
use super::widgets;
use crate::Shared;
use crate::analysis::Plan;
use crate::uplink::CommandPlan;
use crate::workbench::Latest;

#[derive(Default)]
pub struct UplinkPanels {
    view: View,
    editor: Editor,
    stops: today::Stops,
    export: export::Form,
    history: History,
    rehearsal: Rehearsal,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum View {
    #[default]
    Stops,
    Export,
    Downlink,
    Rehearsal,
}

/// The plan on show, and its commands.
type Shown = Latest<(Shared<Plan>, Shared<CommandPlan>)>;

impl UplinkPanels {
    /// While a stop is dragged, that is the route bent to pass it.
    fn shown(&self, desk: &Desk) -> Shown {
        desk.bench.latest_of(self.editor.preview(desk), |bench, preview| {
            let plan = preview.map_or_else(|| bench.plan(), |drawn| bench.sketch(drawn))?;
            Ok((plan.clone(), bench.command_plan(plan)?))
        })
    }
}

impl Panels for UplinkPanels {
    fn inspector(&mut self, ui: &mut Ui, desk: &mut Desk) {
        desk.scenario.needs_truth = false;
        if std::mem::take(&mut desk.has_downlink) {
            (self.view, self.history) = (View::Downlink, History::default());
        }
        let views = [
            (View::Stops, "Stops"),
            (View::Export, "Export"),
            (View::Downlink, "Downlink"),
            (View::Rehearsal, "Rehearsal"),
        ];
        self.view = widgets::segments(ui, self.view, &views).unwrap_or(self.view);
        match self.view {
            View::Stops => {
                let shown = self.shown(desk);
                self.stops.show(ui, desk, &shown);
            }
            View::Export => {
                let shown = self.shown(desk);
                self.export.show(ui, desk, &shown);
            }
            View::Downlink => self.history.show(ui, desk),
            View::Rehearsal => self.rehearsal.show(ui, desk),
        }
    }

    fn plots(&mut self, ui: &mut Ui, desk: &mut Desk) {
        match self.view {
            View::Stops | View::Export => {
                let shown = self.shown(desk);
                timeline::show(ui, desk, &shown);
            }
            View::Downlink => self.history.plot(ui, desk),
            View::Rehearsal => self.rehearsal.plot(ui, desk),
        }
    }

    fn map(&mut self, ui: &mut Ui, desk: &mut Desk, map: &mut Map) {
        match self.view {
            View::Stops | View::Export => {
                let (shown, contents) =
                    (self.shown(desk), Contents { ground: true, ..Contents::default() });
                let (response, canvas) =
                    map.show(ui, desk, contents, |canvas, desk| stops::draw(canvas, desk, &shown));
                self.editor.act(desk, &response, &canvas, &shown);
            }
            View::Downlink => self.history.map(ui, desk, map),
            View::Rehearsal => self.rehearsal.map(ui, desk, map),
        }
    }

    fn run(&mut self, command: Command, desk: &mut Desk) {
        match (command, self.view) {
            (Command::RemoveStop, _) => stops::remove(desk),
            (Command::PinStop, _) => stops::toggle_pin(desk),
            (_, View::Downlink) => self.history.run(command, desk),
            (_, View::Rehearsal) => self.rehearsal.run(command),
            _ => {}
        }
    }
}
