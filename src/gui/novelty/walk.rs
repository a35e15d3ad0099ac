//! A simulated walk from goal to goal, which can be played, stepped and scrubbed.

use egui::Ui;

use super::survey::Survey;
use crate::ById;
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::simulation::Transport;
use crate::gui::{theme, widgets};
use crate::workbench::{Lane, Pool, Task};

pub struct Walk {
    /// Where it sets out from. Another survey ends it.
    origin: Option<ById<Survey>>,
    reached: Option<ById<Survey>>,
    next: Option<Task<Survey>>,
    /// The step that is asked for, with the share of the way to the next.
    position: f64,
    is_playing: bool,
    steps_per_s: f64,
}

/// As in the paper's experiment.
const MOST_STEPS: usize = 500;
const SPEEDS: [f64; 4] = [1.0, 4.0, 16.0, 64.0];

impl Default for Walk {
    fn default() -> Self {
        Self {
            origin: None,
            reached: None,
            next: None,
            position: 0.0,
            is_playing: false,
            steps_per_s: 4.0,
        }
    }
}

impl Walk {
    /// The survey where the walk stands, once it has left its origin.
    pub fn reached(&self) -> Option<&ById<Survey>> {
        self.reached.as_ref()
    }

    pub fn run(&mut self, command: Command) {
        let step = self.position.floor();
        self.position = match command {
            Command::PlayOrPause if step >= self.end() && !self.is_playing => 0.0,
            Command::PlayOrPause => step,
            Command::StepForward => (step + 1.0).min(self.end()),
            Command::StepBack => (step - 1.0).max(0.0),
            _ => return,
        };
        self.is_playing = command == Command::PlayOrPause && !self.is_playing;
    }

    /// Moves on with the clock, and has a worker catch up with the step that is asked for.
    pub fn follow(&mut self, ui: &Ui, pool: &Pool, origin: Option<ById<Survey>>) {
        if self.origin != origin {
            *self = Self { origin, steps_per_s: self.steps_per_s, ..Self::default() };
        }
        match self.next.as_mut().and_then(Task::take).inspect(|_| self.next = None) {
            Some(Ok(survey)) => self.reached = Some(survey.into()),
            Some(Err(_)) => (self.position, self.is_playing) = (self.steps() as f64, false),
            None => {}
        }
        if self.is_playing {
            let elapsed_s = f64::from(ui.input(|input| input.stable_dt)).min(0.25);
            // A slow strategy slows the clock, so that pausing takes effect at once.
            let limit = self.end().min(self.steps() as f64 + 1.0 + self.steps_per_s / 4.0);
            self.position = (self.position + elapsed_s * self.steps_per_s).min(limit);
            self.is_playing = self.position < self.end();
            ui.ctx().request_repaint();
        }
        let steps = self.position as usize;
        if steps == 0 {
            (self.reached, self.next) = (None, None);
        }
        let Some(origin) = self.origin.clone() else { return };
        if self.next.is_none() && steps != self.steps() {
            let last = self.reached.clone().unwrap_or_else(|| origin.clone());
            self.next = Some(pool.spawn(Lane::Medium, "Walking", move |progress| {
                let from = if steps < last.goals.len() { &origin } else { &last };
                from.walked(steps, &last.goals, progress)
            }));
        }
    }

    /// The controls, in a row.
    pub fn controls(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let transport = Transport {
            subject: "walk",
            steps: "tiles",
            speeds: &SPEEDS,
            is_playing: self.is_playing,
            has_begun: self.position > 0.0,
            obstacle: (self.end() == 0.0).then_some("There are no scored tiles to walk to"),
        };
        if transport.show(ui, desk, &mut self.steps_per_s) {
            (self.position, self.is_playing) = (0.0, false);
            ui.ctx().request_repaint();
        }
        if self.position == 0.0 {
            return Transport::note(
                ui,
                "Play to watch the rover go to one novel tile after another",
                theme::inks().weak,
            );
        }
        let text = format!("{} / {}", self.steps(), self.end());
        if let Some(step) = widgets::slider(ui, "Step", self.position, 0.0..=self.end(), text) {
            (self.position, self.is_playing) = (step.round().max(1.0), false);
            ui.ctx().request_repaint();
        }
    }

    fn steps(&self) -> usize {
        self.reached.as_ref().map_or(0, |survey| survey.goals.len())
    }

    fn end(&self) -> f64 {
        let unseen = |survey: &ById<Survey>| {
            survey.tiles.tiling().usable().len() - survey.explorer.path().len()
        };
        self.origin.as_ref().map_or(0, unseen).min(MOST_STEPS) as f64
    }
}
