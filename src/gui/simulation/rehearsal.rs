use egui::{Pos2, Ui};
use itertools::Itertools;

use crate::Shared;
use crate::analysis::Beliefs;
use crate::belief::most_probable;
use crate::gui::desk::Desk;
use crate::gui::map::Canvas;
use crate::gui::theme;
use crate::gui::widgets::stat;
use crate::quantity::{bits, length, percent};
use crate::traverse::{Planner, Step};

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
        let leg = self
            .steps
            .get(self.reached + 1)
            .map_or(&now.path[now.path.len() - 1..], |next| &next.path);
        let rover = point_along(&canvas.line(leg), self.onwards);
        canvas.route_ahead(&canvas.line(&now.path_ahead), colour);
        let driven = self.past().iter().flat_map(|step| &step.path).copied().collect_vec();
        let stops =
            self.past().iter().filter(|step| step.measured).filter_map(|step| step.path.last());
        canvas.route(&driven, stops.copied(), colour);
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

/// The point at a share of a line's length.
fn point_along(line: &[Pos2], share: f32) -> Pos2 {
    let pieces = || line.iter().tuple_windows().map(|(from, to)| (from, to, from.distance(*to)));
    let mut left = share * pieces().map(|(_, _, length)| length).sum::<f32>();
    for (from, to, length) in pieces() {
        if left < length {
            return from.lerp(*to, left / length);
        }
        left -= length;
    }
    line[line.len() - 1]
}
