use egui::{Button, Ui};

use crate::analysis::Plan;
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::tools::Tool;
use crate::gui::widgets::{self, stat};
use crate::gui::{hypotheses, icons, theme};
use crate::mission::Goal;
use crate::quantity::{bits, duration, energy, length};
use crate::uplink::Format;
use crate::workbench::{Unready, Workbench};

/// The plan, or what is needed for one.
pub fn show(ui: &mut Ui, desk: &mut Desk) {
    let route = desk.mission().route;
    let plan = desk.bench.latest(Workbench::plan);
    widgets::section(ui, "Traverse", |ui| {
        if plan.value.is_some() {
            widgets::stale_mark(ui, &plan.state);
        }
    });
    if matches!(desk.bench.ruler(), Err(Unready::Failed(_))) {
        let text = "The scene has no map projection. Type the size of a pixel, so that lengths can be measured.";
        widgets::callout(ui, icons::INFO, theme::ACCENT, text);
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
    } else if let Some(plan) = plan.value {
        figures(ui, desk, &plan);
        if desk.bench.mission().regions.list.is_empty() {
            widgets::callout(
                ui,
                icons::INFO,
                theme::ACCENT,
                "There is no hypothesis to test yet. Paint regions in the Hypotheses workspace.",
            );
        }
    } else if let Err(unready) = plan.state {
        widgets::unready(ui, &desk.bench, "Planning…", &unready);
    }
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
    let export = Button::new(format!("{}  Export", icons::EXPORT))
        .min_size(egui::vec2(ui.available_width(), 0.0));
    let export = ui
        .add(export)
        .accessible_name("Export")
        .on_hover_text("Write the traverse as a command plan");
    egui::Popup::menu(&export).show(|ui| {
        for command in Format::ALL.map(Command::Export) {
            desk.commands.extend(ui.button(command.label()).clicked().then_some(command));
        }
    });
}
