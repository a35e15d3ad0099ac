use egui::{Button, Ui};

use super::{BRUSH_DIAMETERS, Tool, aligning};
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::theme::{self, GAP};
use crate::gui::widgets::{self, field};
use crate::gui::{hypotheses, icons};
use crate::quantity::percent;

/// The workspace's tools, and the options of the one in hand.
pub fn panel(ui: &mut Ui, desk: &mut Desk, tools: &[Tool]) {
    let active = desk.tools.active;
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        let is_needed = desk.has_ground_controls();
        for &tool in
            tools.iter().filter(|tool| is_needed || !matches!(tool, Tool::Target | Tool::Ground))
        {
            let button = |ui: &mut Ui| {
                widgets::icon_button(ui, tool.icon(), tool.name(), tool == active, theme::TOOL_SIDE)
            };
            desk.button(ui, button, Command::Tool(tool));
        }
    });
    theme::card().show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.label(egui::RichText::new(active.name()).heading().color(theme::inks().strong));
        widgets::hint(ui, active.instructions());
        options(ui, desk, active);
    });
}

fn options(ui: &mut Ui, desk: &mut Desk, tool: Tool) {
    if tool.paints_regions() {
        region(ui, desk);
    }
    if tool == Tool::Align {
        aligning::options(ui, desk);
    }
    if tool == Tool::Prior {
        belief(ui, desk);
    }
    if tool == Tool::Example {
        hypotheses::mineral_choice(ui, desk);
    }
    if tool == Tool::Ground {
        ground_type(ui, desk);
    }
    let tools = &mut desk.tools;
    if tool.is_brush() {
        let size = tools.brush_diameter;
        let slider = |ui: &mut Ui| {
            widgets::slider(ui, "Brush size", size, BRUSH_DIAMETERS, format!("{size:.0} px"))
        };
        tools.brush_diameter = field(ui, "Size", slider).unwrap_or(size);
    }
    if tool == Tool::Wand {
        let slider = |ui: &mut Ui| {
            widgets::slider(ui, "Tolerance", tools.tolerance, 0.0..=1.0, percent(tools.tolerance))
        };
        tools.tolerance = field(ui, "Tolerance", slider).unwrap_or(tools.tolerance);
    }
    if tool == Tool::Example {
        ui.checkbox(&mut tools.erases_examples, "Erase examples");
    }
    if tool.paints_regions() || tool == Tool::Eraser {
        ui.checkbox(&mut tools.locked, "Lock other regions")
            .on_hover_text("Only the selected region and bare ground change");
    }
    let mission = desk.bench.mission();
    if tool == Tool::StudyArea && mission.study_area != mission.grid.bounds() {
        desk.button(ui, Button::new(Command::WholeScene.label()), Command::WholeScene);
    }
}

fn region(ui: &mut Ui, desk: &mut Desk) {
    let mission = desk.mission();
    ui.horizontal(|ui| {
        let width = ui.available_width() - theme::ROW_HEIGHT - GAP;
        ui.allocate_ui(egui::vec2(width, theme::ROW_HEIGHT), |ui| {
            let current =
                desk.region().map_or("A new region", |id| &mission.regions.list[&id].name);
            let regions =
                mission.regions.list.iter().map(|(&id, region)| (Some(id), region.name.as_str()));
            let options = [(None, "A new region")].into_iter().chain(regions);
            widgets::choice(ui, "Region to paint", current, options)
                .into_iter()
                .for_each(|id| desk.select_region(id));
        });
        desk.icon_button(ui, icons::PLUS, Command::NewRegion);
    });
}

fn ground_type(ui: &mut Ui, desk: &mut Desk) {
    const ORDINARY: &str = "Ordinary ground";
    let types = desk.mission().ground_types.list;
    let current = desk.ground_type().map_or(ORDINARY, |index| &types[index].name);
    let listed = types.iter().enumerate().map(|(index, kind)| (Some(index), kind.name.as_str()));
    if let Some(picked) =
        widgets::choice(ui, "Ground to paint", current, listed.chain([(None, ORDINARY)]))
    {
        desk.focus.ground_type = picked;
    }
}

fn belief(ui: &mut Ui, desk: &mut Desk) {
    if desk.unit().is_none() {
        return hypotheses::offer_units(ui, desk);
    }
    hypotheses::unit_choice(ui, desk, "Unit to paint");
    let confidence = desk.tools.confidence;
    let slider =
        |ui: &mut Ui| widgets::slider(ui, "Confidence", confidence, 0.0..=1.0, percent(confidence));
    desk.tools.confidence =
        field(ui, "Confidence", slider).map_or(confidence, |new| (100.0 * new).round() / 100.0);
}
