use egui::{Button, Ui};

use crate::analysis::Source;
use crate::gui::desk::Desk;
use crate::gui::widgets::{self, field};
use crate::quantity::count;

/// Where simulated readings come from.
pub fn scenario(ui: &mut Ui, desk: &mut Desk) {
    let mission = desk.mission();
    let source = desk.bench.source(&desk.scenario);
    if desk.bench.can_read() {
        let sources = [(Source::Scene, "Scene"), (Source::Prior, "Prior")];
        desk.scenario.source =
            field(ui, "Readings from", |ui| widgets::segments(ui, source, &sources))
                .or(desk.scenario.source);
    } else {
        desk.scenario.source = None;
        widgets::hint(
            ui,
            "With no way to recognise minerals in a scene, readings come from units drawn from the prior.",
        );
    }

    let names = mission.hypotheses.unit_names();
    desk.scenario
        .supposed
        .retain(|id, unit| mission.regions.list.contains_key(id) && names.contains(unit));
    let supposed = desk.scenario.supposed.clone();
    field(ui, "Suppose", |ui| {
        let Some(id) = desk.region() else {
            return widgets::hint(ui, "Select a region to say what it really is.");
        };
        let region = &mission.regions.list[&id].name;
        let text = |unit: Option<&String>| {
            unit.map_or(format!("Nothing about {region}"), |unit| format!("{region} is {unit}"))
        };
        let options =
            [None].into_iter().chain(names.iter().map(Some)).map(|unit| (unit, text(unit)));
        match widgets::choice(ui, "Supposed unit", &text(supposed.get(&id)), options) {
            Some(Some(unit)) => drop(desk.scenario.supposed.insert(id, unit.clone())),
            Some(None) => drop(desk.scenario.supposed.remove(&id)),
            None => {}
        }
    });
    if !supposed.is_empty() {
        field(ui, "", |ui| {
            ui.label(count(supposed.len(), "region"));
            if ui.add(Button::new("Forget all").small()).clicked() {
                desk.scenario.supposed.clear();
            }
        });
    }
}
