//! Days played with simulated downlinks.

use egui::Ui;

use super::debrief::{self, DebriefView};
use crate::analysis::RehearsedDay;
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::map::{Contents, Map};
use crate::gui::simulation::scenario;
use crate::gui::theme;
use crate::gui::widgets::{self, List};
use crate::quantity::{bits, length};
use crate::traverse::Calendar;
use crate::workbench::{Outcome, Stream, Unready};

#[derive(Default)]
pub struct Rehearsal {
    /// Or none for as many as the mission suggests.
    days: Option<usize>,
    day: usize,
    /// How long the day on show has been there, while the days play by themselves.
    played_s: Option<f32>,
    list: List,
    view: DebriefView,
}

const SECONDS_A_DAY: f32 = 1.5;

impl Rehearsal {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let (mut days, clock) = (self.days(desk), desk.bench.clock());
        widgets::section(ui, "Simulated days", |_| {});
        widgets::hint(
            ui,
            "Each is planned, driven and read, and the next replanned. Nothing of them enters the mission.",
        );
        widgets::count_field(ui, "Days to play", &mut days, [1, Calendar::MAX_DAYS]);
        self.days = Some(days).filter(|&typed| typed != self.days(desk)).or(self.days);
        scenario(ui, desk);

        let stream = self.stream(desk);
        let played = stream.as_ref().map(|stream| stream.items.clone()).unwrap_or_default();
        let is_working = stream.as_ref().is_ok_and(|stream| stream.state == Err(Unready::Working));
        self.advance(ui, played.len(), if is_working { days } else { played.len().max(1) });
        if let Some(today) = played.get(self.day.min(played.len().saturating_sub(1))) {
            let name = if self.played_s.is_some() { "Pause" } else { "Play the days" };
            if widgets::wide_button(ui, widgets::primary_button(name), None) {
                self.run(Command::PlayOrPause);
            }
            let row = |index: usize| {
                let RehearsedDay { day, usage, debrief, .. } = &played[index];
                (
                    theme::rgb(theme::inks().weak),
                    clock.name(*day),
                    format!(
                        "{} · {}",
                        length(usage.length_m),
                        bits(debrief.entropy_removed_bits())
                    ),
                )
            };
            self.day = self
                .list
                .show(ui, "rehearsed", played.len(), Some(self.day), row)
                .unwrap_or(self.day);
            self.view.show(ui, desk, &today.debrief, Some(today.expected_bits));
        }
        if let Err(unready) = stream.and_then(|stream| stream.state) {
            widgets::unready(ui, &desk.bench, "Rehearsing…", &unready);
        }
    }

    pub fn plot(&self, ui: &mut Ui, desk: &Desk) {
        match self.so_far(desk).last() {
            Some(today) => debrief::plot(ui, desk, &today.debrief),
            None => widgets::plot_unready(
                ui,
                "Rehearsing…",
                &self.stream(desk).and_then(|stream| stream.state),
            ),
        }
    }

    pub fn map(&self, ui: &mut Ui, desk: &mut Desk, map: &mut Map) {
        let (days, source) = (self.so_far(desk), desk.bench.source(&desk.scenario).description());
        let contents = Contents {
            beliefs: days.last().map(|today| self.view.beliefs(&today.debrief)),
            ground: true,
            caption: days.last().map(|today| {
                format!(
                    "Simulated {}: readings come from {source}",
                    desk.bench.clock().name(today.day).to_lowercase()
                )
            }),
            legend: None,
        };
        map.show(ui, desk, contents, |canvas, desk| {
            let Some((today, earlier)) = days.split_last() else { return };
            let (colour, evening) = (
                theme::planner_colour(desk.bench.mission().route.planner),
                today.driven[today.driven.len() - 1].pixel,
            );
            let draw = |day: &RehearsedDay, colour| {
                let stops = day.driven.iter().filter(|stop| stop.measure);
                canvas.route(&day.line, stops.map(|stop| stop.pixel.centre()), colour);
            };
            earlier.iter().for_each(|day| draw(day, theme::SITE));
            canvas.route_ahead(&canvas.line(&today.line_ahead), colour);
            draw(today, colour);
            debrief::draw(canvas, &today.debrief);
            canvas.rover(canvas.centre(evening), colour);
        });
    }

    pub fn run(&mut self, command: Command) {
        (self.day, self.played_s) = match command {
            Command::PlayOrPause if self.played_s.is_none() => (0, Some(0.0)),
            Command::PlayOrPause => (self.day, None),
            Command::StepBack => (self.day.saturating_sub(1), None),
            Command::StepForward => (self.day + 1, None),
            _ => return,
        };
    }

    fn advance(&mut self, ui: &Ui, ready: usize, days: usize) {
        self.day = self.day.min(days - 1);
        self.played_s.take_if(|_| self.day + 1 == days || ready == 0);
        let Some(played_s) = &mut self.played_s else { return };
        *played_s += ui.input(|input| input.stable_dt).min(0.25);
        if *played_s >= SECONDS_A_DAY && self.day + 1 < ready {
            (self.day, *played_s) = (self.day + 1, 0.0);
        }
        ui.ctx().request_repaint();
    }

    fn days(&self, desk: &Desk) -> usize {
        self.days.unwrap_or(desk.bench.mission().route.calendar.days_to_rehearse())
    }

    fn stream(&self, desk: &Desk) -> Outcome<Stream<RehearsedDay>> {
        desk.bench.rehearsal(self.days(desk), &desk.scenario)
    }

    /// The days up to the one on show.
    fn so_far(&self, desk: &Desk) -> Vec<RehearsedDay> {
        self.stream(desk)
            .map(|stream| stream.items.iter().take(self.day + 1).cloned().collect())
            .unwrap_or_default()
    }
}
