use egui::Ui;
use itertools::Itertools;

use crate::Shared;
use crate::analysis::Beliefs;
use crate::belief::most_probable;
use crate::gui::desk::Desk;
use crate::gui::map::Canvas;
use crate::gui::theme;
use crate::gui::widgets::stat;
use crate::quantity::{bits, length, percent};
use crate::traverse::{Planner, Step, Waypoint};

/// One planner's simulated traverse at a moment of the timeline.
pub struct Rehearsal {
    pub planner: Planner,
    /// The beliefs before the first reading.
    before: Shared<Beliefs>,
    steps: Shared<Vec<Step>>,
    /// The last step that has been reached.
    reached: usize,
    /// How far the rover is on the leg after it.
    onwards: f32,
}

impl Rehearsal {
    /// None until the first step has been simulated.
    pub fn of(desk: &Desk, planner: Planner, position: f64) -> Option<Self> {
        let steps = desk.bench.simulation(planner, &desk.scenario).ok()?.items;
        let reached = (position as usize).min(steps.len().checked_sub(1)?);
        let onwards = (position - reached as f64).min(1.0) as f32;
        Some(Self { planner, before: desk.bench.beliefs().ok()?, steps, reached, onwards })
    }

    /// All steps that have been simulated, those still to come included.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The steps up to now, of which there is at least one.
    fn past(&self) -> &[Step] {
        &self.steps[..=self.reached]
    }

    /// The sum of the regions' entropies before the first step, and after every step.
    pub fn entropies(&self) -> Vec<f64> {
        [self.before.entropy_bits()]
            .into_iter()
            .chain(self.steps.iter().map(|step| step.entropy_bits))
            .collect()
    }

    /// By how much that has fallen up to now.
    pub fn entropy_removed(&self) -> f64 {
        self.before.entropy_bits() - self.steps[self.reached].entropy_bits
    }

    /// Such values against the distance driven: up to now, and up to the end.
    pub fn curve(&self, values: &[f64]) -> (Vec<[f64; 2]>, Vec<[f64; 2]>) {
        let distances = [0.0].into_iter().chain(self.steps.iter().map(|step| step.usage.length_m));
        let whole = distances.zip(values).map(|(distance, &value)| [distance, value]).collect_vec();
        (whole.iter().copied().take(self.reached + 2).collect(), whole)
    }

    /// What the simulated rover believes now.
    pub fn beliefs(&self, desk: &Desk) -> Shared<Beliefs> {
        let readings =
            self.past().iter().filter_map(|step| Some((step.region, step.reading?))).collect_vec();
        desk.bench.memo_of(
            self.planner as usize,
            (self.before.clone(), readings),
            |(before, readings), _| before.after(readings.iter().copied()).into(),
        )
    }

    pub fn draw(&self, canvas: &Canvas) {
        let (now, colour) = (&self.steps[self.reached], theme::planner_colour(self.planner));
        let mut ahead = [now.pixel]
            .into_iter()
            .chain(now.ahead.iter().map(|next| next.pixel))
            .map(|pixel| canvas.centre(pixel))
            .collect_vec();
        let rover = ahead.get(1).map_or(ahead[0], |&next| ahead[0].lerp(next, self.onwards));
        ahead.dedup();
        canvas.route_ahead(&ahead, colour);
        let driven =
            self.past().iter().map(|step| Waypoint { pixel: step.pixel, measure: step.measured });
        canvas.route(&driven.collect_vec(), colour);
        canvas.rover(rover, colour);
    }

    /// A card that says what the rover read last, and what it made of that.
    pub fn last_reading(&self, ui: &mut Ui, desk: &Desk) {
        let (mission, beliefs) = (desk.bench.mission(), self.beliefs(desk));
        theme::card().show(ui, |ui| {
            stat(ui, "Driven", length(self.steps[self.reached].usage.length_m));
            stat(ui, "Entropy removed", bits(self.entropy_removed()));
            let last = self.past().iter().rev().find_map(|step| Some((step.region, step.reading?)));
            let (Some((id, reading)), Ok(model)) = (last, &beliefs.model) else { return };
            let posterior = &beliefs.regions[&id].posterior;
            stat(ui, "Last reading", &model.readings()[reading]);
            stat(ui, "In", &mission.regions.list[&id].name);
            let Some(unit) = most_probable(posterior) else { return };
            stat(
                ui,
                "Now",
                format!("{} {}", percent(posterior[unit]), mission.hypotheses.units[unit].name),
            );
        });
    }
}
