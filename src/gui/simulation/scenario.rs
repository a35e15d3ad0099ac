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
            "With no mineral map to learn from, readings come from units drawn from the prior.",
        );
    }

    let (supposed, names) = (desk.scenario.supposed.clone(), mission.hypotheses.unit_names());
    field(ui, "Suppose", |ui| {
        let Some(id) = desk.region() else {
            return widgets::hint(ui, "Select a region to say what it really is.");
        };
        let region = &mission.regions.list[&id].name;
        let text = |unit: Option<&String>| {
            unit.map_or(format!("Nothing about {region}"), |unit| format!("{region} is {unit}"))
        };
        let options = [None]
            .into_iter()
            .chain((0..names.len()).map(Some))
            .map(|unit| (unit, text(unit.map(|unit| &names[unit]))));
        match widgets::choice(
            ui,
            "Supposed unit",
            &text(supposed.get(&id).and_then(|&unit| names.get(unit))),
            options,
        ) {
            Some(Some(unit)) => drop(desk.scenario.supposed.insert(id, unit)),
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
