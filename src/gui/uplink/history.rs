//! The days that are over, and the way to add one.

use egui::{Button, Ui};
use itertools::Itertools;

use super::debrief::{self, DebriefView};
use crate::Shared;
use crate::analysis::Debrief;
use crate::geo::Pixel;
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::map::{Contents, Map};
use crate::gui::widgets::{self, List, field, number};
use crate::gui::{theme, transfers};
use crate::mission::JournalEdit;
use crate::quantity::count;
use crate::workbench::{Latest, Workbench};

#[derive(Default)]
pub struct History {
    /// Or none for the last.
    day: Option<usize>,
    list: List,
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
        let obstacle = desk
            .bench
            .latest(Workbench::plan)
            .value
            .is_none()
            .then_some("There is no plan that the rover could have driven");
        let name = format!("End the {} with none", clock.noun());
        if widgets::wide_button(ui, Button::new(&name), obstacle) {
            transfers::end_day(desk);
        }
        let Some(day) = self.day(desk) else {
            return widgets::hint(
                ui,
                "A CSV table with a place in each row (col and row, x and y, or lon and lat), and a reading or a column for each wavelength. An exported CSV with a reading column added will do. Its last row is where the rover is taken to be.",
            );
        };

        widgets::section(ui, "History", |_| {});
        let row = |day: usize| {
            (
                theme::rgb(theme::inks().weak),
                clock.name(day),
                count(mission.days[day].measurements, "measurement"),
            )
        };
        self.day = self.list.show(ui, "days", mission.days.len(), Some(day), row).or(self.day);
        if day + 1 == mission.days.len() {
            arrival(ui, desk, mission.days[day].ended_at);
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

    pub fn map(&self, ui: &mut Ui, desk: &mut Desk, map: &mut Map) {
        let (day, debrief) = (self.day(desk), self.debrief(desk).and_then(|latest| latest.value));
        let contents = Contents {
            beliefs: debrief.as_ref().map(|debrief| self.view.beliefs(debrief)),
            caption: day.map(|day| {
                format!("{}: beliefs in the {}", desk.bench.clock().name(day), self.view.moment())
            }),
            ..Contents::default()
        };
        map.show(ui, desk, contents, |canvas, desk| {
            let (Some(day), mission) = (day, desk.bench.mission()) else { return };
            let colour = theme::planner_colour(mission.route.planner);
            canvas.measured(mission.measurements_before(day));
            canvas.route_ahead(
                &mission.days[day]
                    .planned
                    .iter()
                    .map(|stop| canvas.centre(stop.pixel))
                    .collect_vec(),
                colour,
            );
            debrief.iter().for_each(|debrief| debrief::draw(canvas, debrief));
            mission.days[day]
                .ended_at
                .into_iter()
                .for_each(|pixel| canvas.rover(canvas.centre(pixel), colour));
        });
    }

    pub fn run(&mut self, command: Command, desk: &Desk) {
        self.day = match command {
            Command::StepBack => self.day(desk).map(|day| day.saturating_sub(1)),
            Command::StepForward => self.day(desk).map(|day| day + 1),
            _ => self.day,
        };
    }

    fn day(&self, desk: &Desk) -> Option<usize> {
        let last = desk.bench.mission().days.len().checked_sub(1)?;
        Some(self.day.map_or(last, |day| day.min(last)))
    }

    fn debrief(&self, desk: &Desk) -> Option<Latest<Shared<Debrief>>> {
        Some(desk.bench.latest_of(self.day(desk)?, Workbench::debrief))
    }
}

/// Where the last day ended, to the pixel.
fn arrival(ui: &mut Ui, desk: &mut Desk, ended_at: Option<Pixel>) {
    let mission = desk.mission();
    let Some(old) = ended_at.or(mission.route.start) else { return };
    let mut at = [old.col, old.row];
    field(ui, "Rover is at", |ui| {
        for (index, name, size) in itertools::izip!(
            &mut at,
            ["Rover's column", "Rover's row"],
            [mission.grid.width, mission.grid.height]
        ) {
            *index = number(ui, name, f64::from(*index), 0.0..=f64::from(size - 1), "")
                .map_or(*index, |typed| typed.round() as u32);
        }
        widgets::hint(ui, "column, row");
    });
    desk.edit_if(Some(Pixel::new(at[0], at[1])).filter(|&new| new != old).map(JournalEdit::Arrive));
    if ended_at.is_none() {
        widgets::hint(
            ui,
            "These measurements do not lie along a plan, so the start has not moved.",
        );
    }
}
