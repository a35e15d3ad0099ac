//! The days that are over, and the way to add one.

use egui::{Button, Ui};
use itertools::Itertools;

use super::debrief::{self, DebriefView};
use super::readings::ReadingsView;
use super::whereabouts::Whereabouts;
use crate::Shared;
use crate::analysis::{DayReport, Debrief};
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::map::{Canvas, Contents, Map};
use crate::gui::widgets::{self, List};
use crate::gui::{icons, theme, transfers};
use crate::mission::Mission;
use crate::quantity::count;
use crate::workbench::{Latest, Workbench};

#[derive(Default)]
pub struct History {
    /// Or none for the last in the log. Today may be chosen too, to type its readings in.
    day: Option<usize>,
    list: List,
    whereabouts: Whereabouts,
    readings: ReadingsView,
    view: DebriefView,
}

impl History {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let (mission, clock) = (desk.mission(), desk.bench.clock());
        ui.add_space(theme::GAP / 2.0);
        let import = widgets::primary_button("Import measurements…");
        if widgets::wide_button(ui, import, None) {
            desk.commands.push(Command::ImportMeasurements);
        }
        let name =
            format!("End {} without measurements", clock.name(mission.today()).to_lowercase());
        if widgets::wide_button(ui, Button::new(&name), None) {
            transfers::end_day(desk);
        }
        if mission.days.is_empty() {
            widgets::hint(
                ui,
                "Import a CSV table with a place in each row (col and row, x and y, or lon and lat), and a reading or a column for each wavelength. An exported CSV with a reading column added will do. Or type the readings in below.",
            );
        }
        self.whereabouts.show(ui, desk);

        if !mission.days.is_empty() {
            widgets::section(ui, "History", |_| {});
            let row = |day: usize| {
                (theme::rgb(theme::inks().weak), clock.name(day), summary(&mission, day))
            };
            if let Some(day) =
                self.list.show(ui, "days", mission.today() + 1, Some(self.day(desk)), row)
            {
                (self.day, self.readings) = (Some(day), ReadingsView::default());
            }
        }
        let day = self.day(desk);
        if self.readings.show(ui, desk, &self.report(desk)) {
            self.day = Some(day);
        }
        for warning in
            desk.bench.latest(Workbench::readings).value.iter().flat_map(|all| all.warnings())
        {
            widgets::callout(ui, icons::INFO, theme::inks().weak, &warning);
        }
        match self.debrief(desk) {
            Some(Latest { value: Some(debrief), .. }) => self.view.show(ui, desk, &debrief, None),
            Some(Latest { state: Err(unready), .. }) => {
                widgets::unready(ui, &desk.bench, "Going over the day…", &unready)
            }
            _ => {}
        }
    }

    pub fn plot(&self, ui: &mut Ui, desk: &Desk) {
        match self.debrief(desk) {
            Some(Latest { value: Some(debrief), .. }) => debrief::plot(ui, desk, &debrief),
            Some(latest) => widgets::plot_unready(ui, "Going over the day…", &latest.state),
            None => widgets::plot_placeholder(
                ui,
                "Import the rover's measurements to see what they change.",
            ),
        }
    }

    pub fn map(&mut self, ui: &mut Ui, desk: &mut Desk, map: &mut Map) {
        let (day, debrief) = (self.day(desk), self.debrief(desk).and_then(|latest| latest.value));
        let report = self.report(desk).value;
        let contents = Contents {
            beliefs: debrief.as_ref().map(|debrief| self.view.beliefs(debrief)),
            caption: debrief.as_ref().map(|_| {
                format!("{}: beliefs in the {}", desk.bench.clock().name(day), self.view.moment())
            }),
            ..Contents::default()
        };
        let (response, canvas) = map.show(ui, desk, contents, |canvas, desk| {
            let mission = desk.bench.mission();
            let colour = theme::planner_colour(mission.route.planner);
            canvas.measured(&mission.measurements[..mission.range_of(day).start]);
            if let Some(report) = &report {
                canvas.route_ahead(
                    &report.line.iter().map(|&at| canvas.point(at)).collect_vec(),
                    colour,
                );
                for line in Canvas::thinned(&report.lines).filter(|line| line.measurement.is_none())
                {
                    let colour = if line.is_missed { theme::inks().warning } else { colour };
                    canvas.dot(canvas.centre(line.pixel), 2.5, colour);
                }
                if let Some(line) = self.readings.selected(report) {
                    canvas.ring(canvas.centre(line.pixel), theme::PIN_RADIUS, theme::MARK);
                }
            }
            if let Some(debrief) = &debrief {
                debrief::draw(canvas, debrief);
            }
            let ended_at = mission.days.get(day).and_then(|day| day.ended_at);
            if let Some(pixel) = self.whereabouts.proposed().or(ended_at) {
                canvas.rover(canvas.centre(pixel), colour);
            } else if let Some(pixel) = mission.route.start.filter(|_| mission.doubt.is_some()) {
                canvas.badge(canvas.centre(pixel), "?");
            }
        });
        let clicked = response.interact_pointer_pos().filter(|_| response.clicked());
        if let Some(pixel) = clicked.and_then(|pointer| canvas.pixel(pointer)) {
            self.whereabouts.propose(desk, pixel);
        }
    }

    pub fn run(&mut self, command: Command, desk: &Desk) {
        self.day = match command {
            Command::StepBack => Some(self.day(desk).saturating_sub(1)),
            Command::StepForward => Some(self.day(desk) + 1),
            _ => self.day,
        };
    }

    fn day(&self, desk: &Desk) -> usize {
        let mission = desk.bench.mission();
        self.day.map_or(mission.days.len().saturating_sub(1), |day| day.min(mission.today()))
    }

    fn report(&self, desk: &Desk) -> Latest<Shared<DayReport>> {
        desk.bench.latest_of(self.day(desk), Workbench::day_report)
    }

    /// None for a day that is not in the log yet.
    fn debrief(&self, desk: &Desk) -> Option<Latest<Shared<Debrief>>> {
        let (day, mission) = (self.day(desk), desk.bench.mission());
        mission.days.get(day)?;
        let mut latest = desk.bench.latest_of(day, Workbench::debrief);
        latest.value.take_if(|debrief| !debrief.after.has_units(mission.hypotheses.units.len()));
        Some(latest)
    }
}

fn summary(mission: &Mission, day: usize) -> String {
    let Some(day) = mission.days.get(day) else { return "still to come".to_owned() };
    let missed = (!day.missed.is_empty()).then(|| format!(", {} missed", day.missed.len()));
    count(day.measurements, "measurement") + &missed.unwrap_or_default()
}
