//! The vehicle: a preset or the scientist's own, and its figures.

use std::ops::RangeInclusive;

use egui::Ui;

use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::widgets::{self, field, number};
use crate::mission::{Import, RouteEdit, VehiclePreset};
use crate::terrain::Rover;

/// What the list of vehicles offers.
#[derive(Clone, Copy)]
enum Choice {
    Preset(VehiclePreset),
    Run(Command),
}

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    let mission = desk.mission();
    let old = mission.route.rover;
    widgets::section(ui, "Vehicle", |_| {});
    let mut rover = choose(ui, desk, old);
    let edit =
        |ui: &mut Ui, name: &str, value: &mut f64, range: RangeInclusive<f64>, unit: &str| {
            *value = number(ui, name, *value, range, unit).unwrap_or(*value);
        };
    let has_terrain = mission.sources.elevation.is_some() || mission.onboard.is_some();
    if has_terrain {
        field(ui, "Slope limit", |ui| {
            edit(ui, "Slope limit", &mut rover.max_slope_deg, 1.0..=89.0, "°")
        });
        field(ui, "Footprint", |ui| {
            edit(ui, "Footprint", &mut rover.footprint_m, 0.01..=100.0, " m");
            widgets::hint(ui, "over which tilt is judged");
        });
    }
    let has_obstacles = !mission.route.keep_out.is_empty() || !mission.ground_types.list.is_empty();
    if has_terrain || has_obstacles || old.margin_m > 0.0 {
        field(ui, "Margin", |ui| {
            edit(ui, "Margin", &mut rover.margin_m, 0.0..=1000.0, " m");
            widgets::hint(ui, "from undrivable ground");
        });
    }
    field(ui, "Driving", |ui| {
        edit(ui, "Speed", &mut rover.speed_m_s, 1e-3..=100.0, " m/s");
        edit(ui, "Driving power", &mut rover.drive_power_w, 1.0..=1e6, " W");
    });
    field(ui, "Measuring", |ui| {
        edit(ui, "Measuring time", &mut rover.measure_time_s, 0.0..=1e6, " s");
        edit(ui, "Measuring energy", &mut rover.measure_energy_wh, 0.0..=1e6, " Wh");
    });
    desk.edit_if((rover != old).then_some(RouteEdit::Rover(rover)));
}

fn choose(ui: &mut Ui, desk: &mut Desk, old: Rover) -> Rover {
    let preset = VehiclePreset::of(old);
    let is_default = old == Rover { margin_m: old.margin_m, ..Rover::default() };
    let unnamed = if is_default { "A generic rover" } else { "Your own" };
    let presets = VehiclePreset::ALL.map(|preset| (Choice::Preset(preset), preset.title));
    let files = [
        (Choice::Run(Command::Import(Import::Vehicle)), "Open a vehicle's file…"),
        (Choice::Run(Command::SaveVehicle), "Save this vehicle…"),
    ];
    let current = preset.map_or(unnamed, |preset| preset.title);
    let picked = widgets::choice(ui, "Vehicle preset", current, presets.into_iter().chain(files));
    if let Some(preset) = preset {
        widgets::hint(ui, preset.basis);
    }
    match picked {
        Some(Choice::Preset(preset)) => return preset.replacing(old),
        Some(Choice::Run(command)) => desk.commands.push(command),
        None => {}
    }
    old
}
