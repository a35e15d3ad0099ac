use egui::{Button, Ui};

use crate::analysis::Plan;
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::document::Workspace;
use crate::gui::tools::Tool;
use crate::gui::widgets::{self, stat};
use crate::gui::{hypotheses, icons, theme};
use crate::mission::Goal;
use crate::quantity::{bits, duration, energy, length};
use crate::workbench::{Unready, Workbench};

/// The plan, or what is needed for one.
pub fn show(ui: &mut Ui, desk: &mut Desk) {
    let plan = desk.bench.latest(Workbench::plan);
    widgets::section(ui, "Traverse", |ui| {
        if plan.value.is_some() {
            widgets::stale_mark(ui, &plan.state);
        }
    });
    if ask_for_request(ui, desk) {
        return;
    }
    if let Some(plan) = plan.value {
        figures(ui, desk, &plan);
        let mission = desk.bench.mission();
        if mission.regions.list.is_empty() && !desk.has_ground_controls() {
            widgets::callout(
                ui,
                icons::INFO,
                theme::inks().accent,
                "There is no hypothesis to test yet. Paint regions in the Hypotheses workspace.",
            );
        }
    } else if let Err(unready) = plan.state {
        widgets::unready(ui, &desk.bench, "Planning…", &unready);
    }
}

/// Asks for what a traverse cannot be planned without, and tells whether it did.
pub fn ask_for_request(ui: &mut Ui, desk: &mut Desk) -> bool {
    let route = desk.mission().route;
    if matches!(desk.bench.ruler(), Err(Unready::Failed(_))) {
        let text = "The scene has no map projection. Type the size of a pixel, so that lengths can be measured.";
        widgets::callout(ui, icons::INFO, theme::inks().accent, text);
        hypotheses::pixel_size(ui, desk);
    } else if route.start.is_none() || route.goal == Goal::Unset {
        let tool = if route.start.is_none() { Tool::Start } else { Tool::Goal };
        widgets::empty_state(ui, "A traverse needs a start and a goal on the map.", |ui| {
            desk.button(
                ui,
                widgets::primary_button(if tool == Tool::Start {
                    "Set the start"
                } else {
                    "Set the goal"
                }),
                Command::Tool(tool),
            );
        });
    } else {
        return false;
    }
    true
}

fn figures(ui: &mut Ui, desk: &mut Desk, plan: &Plan) {
    let traverse = &plan.traverse;
    theme::card().show(ui, |ui| {
        widgets::figure(ui, "Expected gain", bits(traverse.gain_bits));
        if let Some(bound) = traverse.bound_bits {
            stat(ui, "No route can exceed", bits(bound));
        }
        stat(ui, "Measurements", plan.coverage());
        stat(ui, "Length", length(traverse.length_m));
        stat(ui, "Duration", duration(traverse.time_s));
        stat(ui, "Energy", energy(traverse.energy_wh));
    });
    if let Some(fault) = &plan.fault {
        widgets::callout(ui, icons::WARNING, theme::inks().warning, &widgets::sentence(fault));
    }
    if widgets::wide_button(ui, Button::new("Edit and export it in Uplink"), None) {
        desk.commands.push(Command::Workspace(Workspace::Uplink));
    }
}
