use egui::{Button, Ui};

use crate::analysis::Plan;
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::document::Workspace;
use crate::gui::layers::visited_pixels;
use crate::gui::tools::Tool;
use crate::gui::widgets::{self, stat};
use crate::gui::{hypotheses, icons, theme};
use crate::mission::{Goal, Target};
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
        if let Some(warning) = mission.start_warning() {
            widgets::callout(ui, icons::WARNING, theme::inks().warning, &warning);
        }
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
    let (traverse, mission, visited) = (&plan.traverse, desk.bench.mission(), visited_pixels(desk));
    let line = |ui: &mut Ui, is_headline: bool, name: &str, value: String| match is_headline {
        true => widgets::figure(ui, name, value),
        false => stat(ui, name, value),
    };
    theme::card().show(ui, |ui| {
        let (has_regions, targets) = (!mission.regions.list.is_empty(), mission.targets.len());
        let is_a_drive = !has_regions && targets == 0;
        if has_regions {
            widgets::figure(ui, "Expected gain", bits(traverse.gain_bits));
        }
        if targets > 0 {
            let is_visited = |target: &&Target| visited.contains(&target.pixel);
            let share =
                format!("{} of {targets}", mission.targets.iter().filter(is_visited).count());
            line(ui, !has_regions, "Targets measured", share);
        }
        if bits(traverse.score_bits) != bits(traverse.gain_bits) {
            stat(ui, "Score", bits(traverse.score_bits));
        }
        if let Some(bound) = traverse.bound_bits.filter(|_| !is_a_drive) {
            stat(ui, "No route can exceed", bits(bound));
        }
        line(ui, is_a_drive, "Length", length(traverse.length_m));
        stat(ui, "Measurements", plan.coverage());
        stat(ui, "Duration", duration(traverse.time_s));
        stat(ui, "Energy", energy(traverse.energy_wh));
        if let Some(tilt_deg) = plan.checks.max_tilt_deg {
            stat(ui, "Greatest tilt", format!("{tilt_deg:.1}°"));
        }
    });
    if let Some(fault) = &plan.fault {
        widgets::callout(ui, icons::WARNING, theme::inks().warning, &widgets::sentence(fault));
    }
    if widgets::wide_button(ui, Button::new("Edit and export it in Uplink"), None) {
        desk.commands.push(Command::Workspace(Workspace::Uplink));
    }
}
