use egui::{Button, Ui};
use itertools::Itertools;

use super::offer_units;
use crate::Shared;
use crate::belief::with_share;
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::widgets::{self, List, Ranking, ShareBar, field};
use crate::gui::{icons, theme};
use crate::mission::{Import, Mission, RegionEdit};
use crate::quantity::{area, bits, count};
use crate::raster::Label;
use crate::workbench::Lane;

#[derive(Default)]
pub struct RegionsTab {
    list: List,
    ranking: Ranking,
}

impl RegionsTab {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let mission = desk.mission();
        widgets::section(ui, &count(mission.regions.list.len(), "region"), |ui| {
            desk.icon_button(ui, icons::PLUS, Command::NewRegion);
            desk.icon_button(ui, icons::TRAY_ARROW_DOWN, Command::Import(Import::Regions));
        });
        if mission.regions.list.is_empty() {
            let text =
                "A region is an area that one unit explains. Paint one, or bring them from a map.";
            return widgets::empty_state(ui, text, |ui| {
                desk.button(ui, widgets::primary_button("Paint a region"), Command::NewRegion);
                desk.button(ui, Button::new("Import a unit map…"), Command::Import(Import::Units));
            });
        }
        self.list(ui, desk, &mission);
        let Some(id) = desk.region() else {
            return widgets::hint(
                ui,
                "Click a region, here or on the map, to see and change its prior.",
            );
        };
        details(ui, desk, &mission, id);
        self.prior(ui, desk, &mission, id);
    }

    fn list(&mut self, ui: &mut Ui, desk: &mut Desk, mission: &Mission) {
        let (regions, beliefs) = (&mission.regions.list, desk.bench.provisional_beliefs());
        let ids = regions.keys().copied().collect_vec();
        let selected = desk.region().and_then(|id| ids.binary_search(&id).ok());
        let clicked = self.list.show(ui, "regions", ids.len(), selected, |index| {
            let verdict =
                beliefs.as_ref().ok().and_then(|beliefs| beliefs.regions.get(&ids[index]));
            let entropy = verdict
                .filter(|verdict| !verdict.posterior.is_empty())
                .map(|verdict| bits(verdict.entropy_bits));
            let region = &regions[&ids[index]];
            (region.colour, region.name.clone(), entropy.unwrap_or_default())
        });
        clicked.into_iter().for_each(|index| desk.select_region(Some(ids[index])));
        if let Err(error) = beliefs {
            widgets::unready(ui, &desk.bench, "", &error.into());
        }
    }

    fn prior(&mut self, ui: &mut Ui, desk: &mut Desk, mission: &Mission, id: Label) {
        let Some(region) = mission.regions.list.get(&id) else { return };
        let units = &mission.hypotheses.units;
        let verdict = desk
            .bench
            .provisional_beliefs()
            .ok()
            .and_then(|beliefs| beliefs.regions.get(&id).cloned());
        let updated = verdict.filter(|verdict| !verdict.belief.readings().is_empty());
        let title = updated.as_ref().map_or("Prior".to_owned(), |verdict| {
            format!(
                "Prior, and posterior after {}",
                count(verdict.belief.readings().len(), "reading")
            )
        });
        widgets::section(ui, &title, |ui| {
            let button = ui.add_enabled(region.prior.is_some(), Button::new("Make even").small());
            let button = button.on_hover_text("Give every unit the same probability");
            desk.edit_if(
                button
                    .on_disabled_hover_text("It is even")
                    .clicked()
                    .then_some(RegionEdit::Prior(id, None)),
            );
        });
        if units.is_empty() {
            return offer_units(ui, desk);
        }
        let prior = region.prior_over(units.len());
        self.ranking.show(ui, id.into(), &prior, |ui, index| {
            let (name, colour) = (&units[index].name, theme::colour(units[index].colour));
            let updated = updated.as_ref().map(|verdict| verdict.posterior[index]);
            let share = ShareBar { name, colour, share: prior[index], updated }.show(ui).inner;
            desk.edit_if(
                share.map(|share| RegionEdit::Prior(id, Some(with_share(&prior, index, share)))),
            );
        });
    }
}

fn details(ui: &mut Ui, desk: &mut Desk, mission: &Mission, id: Label) {
    let Some(region) = mission.regions.list.get(&id) else { return };
    widgets::section(ui, "Selected region", |ui| {
        desk.icon_button(ui, icons::TRASH, Command::DeleteRegion);
        merge_menu(ui, desk, mission, id);
    });
    ui.horizontal(|ui| {
        desk.edit_if(
            widgets::colour_button(ui, "Region colour", region.colour)
                .map(|colour| RegionEdit::Recolour(id, colour)),
        );
        desk.edit_if(
            widgets::name_field(ui, "Region name", id, &region.name)
                .map(|name| RegionEdit::Rename(id, name)),
        );
    });
    field(ui, "Priority", |ui| {
        let priority = widgets::number(ui, "Science priority", region.priority, 0.0..=1e3, " ×");
        desk.edit_if(priority.map(|priority| RegionEdit::Priority(id, priority)));
        widgets::hint(ui, "weights its gain");
    });
    field(ui, "Area", |ui| ui.label(extent(desk, id).unwrap_or_default()));
}

fn merge_menu(ui: &mut Ui, desk: &mut Desk, mission: &Mission, from: Label) {
    let name = "Merge into another region";
    let button =
        |ui: &mut Ui| widgets::icon_button(ui, icons::ARROWS_MERGE, name, false, theme::ROW_HEIGHT);
    let button = ui.add_enabled(mission.regions.list.len() > 1, button);
    let button =
        button.on_hover_text(name).on_disabled_hover_text("There is no other region to merge into");
    egui::Popup::menu(&button).show(|ui| {
        egui::ScrollArea::vertical().max_height(ui.spacing().combo_height).show(ui, |ui| {
            for (&into, region) in mission.regions.list.iter().filter(|(id, _)| **id != from) {
                if ui.button(format!("Merge into {}", region.name)).clicked() {
                    desk.edit(RegionEdit::Merge { from, into });
                    desk.select_region(Some(into));
                }
            }
        });
    });
}

fn extent(desk: &Desk, id: Label) -> Option<String> {
    let counts = desk.bench.latest(|bench| {
        let map = bench.history.settled().regions.map.clone();
        bench.derive(Lane::Medium, "Measuring regions", map, |map, _| {
            Ok(Shared::from(map.counts(map.bounds())))
        })
    });
    let pixels = counts.value?.get(&id).copied().unwrap_or(0);
    let scene = desk.bench.mission().grid.bounds();
    let on_ground = desk.bench.ruler().map(|ruler| {
        let [across, down] = ruler.pixel_size_m(scene.middle());
        format!("{}, ", area(pixels as f64 * across * down))
    });
    Some(on_ground.unwrap_or_default() + &count(pixels as usize, "pixel"))
}
