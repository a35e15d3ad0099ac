//! What novelty is worth to the planner.

use egui::{Button, Ui};

use crate::analysis::request;
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::document::Workspace;
use crate::gui::widgets::{self, field};
use crate::gui::{icons, theme};
use crate::mission::ExplorationEdit;
use crate::workbench::Unready;

const MOST_WEIGHT_BITS: f64 = 1000.0;

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    widgets::section(ui, "In the plan", |_| {});
    let mission = desk.mission();
    let (weight, kind) = (mission.exploration.weight, mission.exploration.kind);
    field(ui, "Weight", |ui| {
        let typed = widgets::number(ui, "Novelty weight", weight, 0.0..=MOST_WEIGHT_BITS, " bits");
        desk.edit_if(typed.map(ExplorationEdit::Weight));
        desk.button(ui, Button::new("Go to Plan"), Command::Workspace(Workspace::Plan));
    });
    widgets::hint(
        ui,
        "What measuring the most novel ground is worth beside testing hypotheses. Similar tiles give less and less.",
    );
    let warn =
        |ui: &mut Ui, text: &str| widgets::callout(ui, icons::WARNING, theme::inks().warning, text);
    // A goal from the list should not go unanswered, but looking around needs no plan.
    let wants_plan = weight > 0.0 || request(&mission).is_ok();
    match desk.bench.plan() {
        Err(Unready::Failed(error)) if wants_plan => {
            warn(ui, &format!("There is no plan. {}", widgets::sentence(&error)));
        }
        _ if weight > 0.0 && desk.bench.training(kind).is_unsaved => {
            warn(ui, "The plan rests on a model that is not saved. Save it under Train.");
        }
        _ => {}
    }
}
