use crate::analysis::suggested_priors;
use crate::scene::ClassMap;
use crate::spectra::segmentation::{self, MOST_REGIONS};
use std::collections::HashSet;

use egui::{Button, PopupCloseBehavior, Response, Ui};
use itertools::Itertools;

use super::offer_units;
use crate::Shared;
use crate::belief::with_share;
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::widgets::{self, List, Ranking, ShareBar, field};
use crate::gui::{icons, layers, theme};
use crate::mission::{Import, JournalEdit, Mission, Overrides, RegionEdit};
use crate::quantity::{area, bits, count};
use crate::raster::Label;
use crate::workbench::{Lane, Workbench};

pub struct RegionsTab {
    /// How many regions to divide the scene into.
    segments: usize,
    list: List,
    ranking: Ranking,
}

impl Default for RegionsTab {
    fn default() -> Self {
        Self { segments: 30, list: List::default(), ranking: Ranking::default() }
    }
}

impl RegionsTab {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let mission = desk.mission();
        widgets::section(ui, &count(mission.regions.list.len(), "region"), |ui| {
            desk.icon_button(ui, icons::PLUS, Command::NewRegion);
            desk.icon_button(ui, icons::TRAY_ARROW_DOWN, Command::Import(Import::Regions));
            let name = "Let the scene suggest";
            self.suggestions(
                &widgets::icon_button(ui, icons::SPARKLE, name, false, theme::ROW_HEIGHT)
                    .on_hover_text(name),
                desk,
            );
        });
        if mission.regions.list.is_empty() {
            let text = "A region is an area that one unit explains. Paint one, let the spectra divide the scene, or bring them from a map.";
            return widgets::empty_state(ui, text, |ui| {
                desk.button(ui, widgets::primary_button("Paint a region"), Command::NewRegion);
                if mission.sources.scene.is_some() && ui.button("Segment the scene").clicked() {
                    segment(desk, self.segments);
                }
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

    fn suggestions(&mut self, button: &Response, desk: &mut Desk) {
        let mission = desk.mission();
        egui::Popup::menu(button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(
            |ui| {
                ui.horizontal(|ui| {
                    let divide = ui.add_enabled(
                        mission.sources.scene.is_some(),
                        Button::new("Segment the study area into"),
                    );
                    if divide
                        .on_hover_text("Replaces all regions")
                        .on_disabled_hover_text("There is no scene")
                        .clicked()
                    {
                        segment(desk, self.segments);
                        ui.close();
                    }
                    let count = widgets::number(
                        ui,
                        "Number of regions",
                        self.segments as f64,
                        2.0..=MOST_REGIONS as f64,
                        " regions",
                    );
                    self.segments = count.map_or(self.segments, |count| count.round() as usize);
                });
                let has_map = desk.bench.can_read() || mission.sources.minerals.is_some();
                let is_possible = has_map
                    && !mission.regions.list.is_empty()
                    && !mission.hypotheses.units.is_empty();
                let suggest =
                    ui.add_enabled(is_possible, Button::new("Suggest priors from the mineral map"));
                let suggest = suggest.on_hover_text(
                    "Cautious priors from what the orbiter saw. They replace the present ones",
                );
                if suggest
                    .on_disabled_hover_text("This takes regions, units and a map of minerals")
                    .clicked()
                {
                    desk.when(
                        |bench: &Workbench| Ok((bench.orbital_map()?, bench.model()?)),
                        |desk, (map, model)| {
                            layers::show_beliefs(desk);
                            desk.edit_later("Suggesting priors", move |mission, _| {
                                suggested_priors(mission, &map, &model.unit_minerals)
                            });
                        },
                    );
                    ui.close();
                }
            },
        );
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
            let is_discovery =
                beliefs.as_ref().is_ok_and(|beliefs| beliefs.is_discovery(ids[index]));
            let entropy = if is_discovery { Some("fits no unit".to_owned()) } else { entropy };
            let region = &regions[&ids[index]];
            (region.colour, region.name.clone(), entropy.unwrap_or_default())
        });
        clicked.into_iter().for_each(|index| desk.select_region(Some(ids[index])));
        match beliefs.map(|beliefs| beliefs.warning()) {
            Ok(warning) => warning
                .iter()
                .for_each(|text| widgets::callout(ui, icons::WARNING, theme::inks().warning, text)),
            Err(error) => widgets::unready(ui, &desk.bench, "", &error.into()),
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
            let share = ShareBar { name, colour, share: prior[index], updated }.show(ui);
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
    let settled = desk.bench.history.settled();
    let measured = desk.bench.memo(
        (settled.measurements.clone(), settled.regions.map.clone(), id),
        |(all, map, id), _| {
            Shared::from(
                all.iter()
                    .map(|made| made.pixel)
                    .filter(|&pixel| map.get(pixel) == *id)
                    .collect::<HashSet<_>>(),
            )
        },
    );
    if !measured.is_empty() {
        field(ui, "Measured", |ui| {
            ui.label(count(measured.len(), "pixel"));
            desk.edit_if(
                ui.add(Button::new("Forget them").small())
                    .clicked()
                    .then(|| JournalEdit::Forget(HashSet::clone(&measured))),
            );
        });
    }
    field(ui, "Tables", |ui| tables(ui, desk, id, region.overrides.is_some()));
    if desk.bench.provisional_beliefs().is_ok_and(|beliefs| beliefs.is_discovery(id)) {
        let text = "Its readings fit none of the units. That is a discovery: the posterior names only the least bad one.";
        widgets::callout(ui, icons::SPARKLE, theme::DISCOVERY, text);
    }
}

fn tables(ui: &mut Ui, desk: &mut Desk, id: Label, has_own: bool) {
    let options = [
        (None, "The mission's"),
        (Some(Import::UnitMinerals), "Import its own mineral shares…"),
        (Some(Import::Confusion), "Import its own confusion…"),
    ];
    match widgets::choice(
        ui,
        "Region's tables",
        if has_own { "Its own" } else { options[0].1 },
        options,
    ) {
        Some(Some(kind)) => desk.open_file("Import a table for this region", move |desk, path| {
            desk.edit_later("Importing", move |mission, _| mission.read_override(id, kind, &path));
        }),
        reset => desk.edit_if(reset.map(|_| RegionEdit::Override(id, Overrides::default()))),
    }
}

fn segment(desk: &mut Desk, count: usize) {
    desk.when(Workbench::features, move |desk, (image, pca)| {
        desk.edit_later("Segmenting", move |mission, progress| {
            let labels = segmentation::segment(&image, &pca, mission.study_area, count, progress)?;
            Ok(RegionEdit::Replace(ClassMap { labels, classes: Vec::new() }).into())
        });
    });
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
