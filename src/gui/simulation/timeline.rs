use egui::Ui;

use super::Transport;
use crate::analysis::{Planning, Scenario};
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::{theme, widgets};
use crate::traverse::Planner;
use crate::workbench::Unready;

/// Plays, steps and scrubs through simulated traverses.
pub struct Timeline {
    /// In steps, with a fraction between sites; none while no simulation is shown.
    position: Option<f64>,
    is_playing: bool,
    steps_per_s: f64,
    /// The last step that there is so far, and whether no more will come.
    end: (f64, bool),
    /// What is being played. An edit makes it another traverse, which ends the playing.
    subject: Option<(Planning, Planner, Scenario)>,
}

const SPEEDS: [f64; 5] = [1.0, 2.0, 4.0, 8.0, 16.0];

impl Default for Timeline {
    fn default() -> Self {
        Self {
            position: None,
            is_playing: false,
            steps_per_s: 4.0,
            end: (0.0, false),
            subject: None,
        }
    }
}

impl Timeline {
    pub fn position(&self) -> Option<f64> {
        self.position
    }

    pub fn run(&mut self, command: Command) {
        let (end, is_complete) = self.end;
        let at_end = is_complete && self.position.is_some_and(|position| position >= end);
        let position = match command {
            Command::PlayOrPause => self.position.filter(|_| !at_end).unwrap_or(0.0),
            Command::StepForward if at_end => end,
            Command::StepForward => self.position.map_or(0.0, |position| position.floor() + 1.0),
            Command::StepBack => {
                self.position.map_or(0.0, |position| (position.ceil() - 1.0).max(0.0))
            }
            _ => return,
        };
        self.position = Some(position);
        self.is_playing = command == Command::PlayOrPause && !self.is_playing;
    }

    /// Stops when the traverse is no longer the one that was being played.
    pub fn follow(&mut self, desk: &Desk) {
        let subject =
            desk.bench.planning().ok().map(|planning| {
                (planning, desk.bench.mission().route.planner, desk.scenario.clone())
            });
        if self.subject.is_some() && self.subject != subject {
            self.stop();
        }
        self.subject = subject;
    }

    /// The controls, in a row. The timeline is as long as the longest of the planners' traverses.
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk, planners: &[Planner]) {
        let failure = self.advance(ui, desk, planners);
        let can_play = !matches!(desk.bench.planning(), Err(Unready::Failed(_)));
        let transport = Transport {
            subject: "simulation",
            steps: "sites",
            speeds: &SPEEDS,
            is_playing: self.is_playing,
            has_begun: self.position.is_some(),
            obstacle: (!can_play).then_some("There is no traverse to play yet"),
        };
        if transport.show(ui, desk, &mut self.steps_per_s) {
            self.stop();
        }
        match (failure, self.position) {
            (Some(failure), _) => Transport::note(ui, failure, theme::inks().warning),
            (None, Some(position)) => self.scrubber(ui, position),
            (None, None) => {
                Transport::note(ui, "Play to watch the rover read and replan", theme::inks().weak)
            }
        }
    }

    fn stop(&mut self) {
        (self.position, self.is_playing, self.end) = (None, false, (0.0, false));
    }

    /// Gives the reason if a simulation has failed.
    fn advance(&mut self, ui: &Ui, desk: &Desk, planners: &[Planner]) -> Option<String> {
        let mut position = self.position?;
        self.end = (0.0, true);
        let mut failure = None;
        for &planner in planners {
            let simulation = desk.bench.simulation(planner, &desk.scenario);
            let steps = simulation.as_ref().map_or(0, |stream| stream.items.len());
            let state = simulation.and_then(|stream| stream.state);
            self.end =
                (self.end.0.max(steps as f64 - 1.0), self.end.1 && state != Err(Unready::Working));
            if let Err(Unready::Failed(error)) = state {
                failure = Some(widgets::sentence(&error));
            }
        }
        let (end, is_complete) = self.end;
        if self.is_playing {
            let elapsed_s = f64::from(ui.input(|input| input.stable_dt)).min(0.25);
            position = (position + elapsed_s * self.steps_per_s).min(end.max(position));
            self.is_playing = !(is_complete && position >= end);
            ui.ctx().request_repaint();
        }
        self.position = Some(if is_complete { position.min(end) } else { position });
        failure
    }

    fn scrubber(&mut self, ui: &mut Ui, position: f64) {
        let (end, is_complete) = self.end;
        let text = format!("{} / {end}{}", position.floor(), if is_complete { "" } else { "+" });
        if let Some(step) = widgets::slider(ui, "Step", position, 0.0..=end.max(1.0), text) {
            (self.position, self.is_playing) = (Some(step.round().min(end)), false);
        }
    }
}
