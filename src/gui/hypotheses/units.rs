use egui::{Button, Response, Ui};

use super::instrument::with_some_accuracy;
use super::minerals::new_mineral;
use super::{grid, trust};
use crate::analysis::type_area_shares;
use crate::belief::with_share;
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::widgets::{self, List, Ranking, ShareBar};
use crate::gui::{icons, theme};
use crate::mission::{Edit, HypothesisEdit, Import, Mission, Preset, RegionEdit};
use crate::quantity::count;
use crate::workbench::Workbench;

#[derive(Default)]
pub struct UnitsTab {
    list: List,
    ranking: Ranking,
    new_mineral: String,
    shows_grid: bool,
    /// Whether the bars are those of the selected region.
    is_local: bool,
}

impl UnitsTab {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let mission = desk.mission();
        let units = &mission.hypotheses.units;
        widgets::section(ui, &count(units.len(), "unit"), |ui| {
            let add = widgets::icon_button(ui, icons::PLUS, "New unit", false, theme::ROW_HEIGHT);
            if add.on_hover_text("New unit").clicked() {
                add_unit(desk);
            }
            desk.icon_button(ui, icons::TRAY_ARROW_DOWN, Command::Import(Import::UnitMinerals));
            let grid = |ui: &mut Ui| {
                widgets::icon_button(
                    ui,
                    icons::GRID_FOUR,
                    "Edit as a grid",
                    false,
                    theme::ROW_HEIGHT,
                )
            };
            let grid = ui
                .add_enabled(!units.is_empty(), grid)
                .on_hover_text("Edit the whole table as a grid");
            self.shows_grid |= grid.on_disabled_hover_text("There are no units yet").clicked();
            presets(
                &widgets::icon_button(ui, icons::SPARKLE, "Presets", false, theme::ROW_HEIGHT)
                    .on_hover_text("Presets"),
                desk,
            );
        });
        let Some(index) = desk.unit().filter(|&index| index < units.len()) else {
            return offer_units(ui, desk);
        };
        let clicked = self.list.show(ui, "units", units.len(), Some(index), |index| {
            let unit = &units[index];
            let is_learned = unit.minerals.is_none() && unit.class.is_some();
            (unit.colour, unit.name.clone(), if is_learned { "learned" } else { "" }.to_owned())
        });
        clicked.into_iter().for_each(|index| desk.select_unit(index));

        let unit = &units[index];
        widgets::section(ui, "Selected unit", |ui| {
            let delete =
                widgets::icon_button(ui, icons::TRASH, "Delete unit", false, theme::ROW_HEIGHT);
            desk.edit_if(
                delete
                    .on_hover_text("Delete unit")
                    .clicked()
                    .then_some(HypothesisEdit::RemoveUnit(index)),
            );
        });
        ui.horizontal(|ui| {
            let colour = widgets::colour_button(ui, "Unit colour", unit.colour);
            desk.edit_if(colour.map(|colour| HypothesisEdit::RecolourUnit(index, colour)));
            let name = widgets::name_field(ui, "Unit name", index, &unit.name);
            desk.edit_if(name.map(|name| HypothesisEdit::RenameUnit(index, name)));
        });
        self.minerals(ui, desk, &mission, index);
        trust::separability(ui, desk);
    }

    fn minerals(&mut self, ui: &mut Ui, desk: &mut Desk, mission: &Mission, unit: usize) {
        widgets::section(ui, "Minerals that it holds", |ui| actions(ui, desk, unit));
        let region = desk.region().and_then(|id| Some((id, mission.regions.list.get(&id)?)));
        if let Some((_, region)) = region {
            let scopes = [(false, "Everywhere"), (true, "In the selected region")];
            self.is_local = widgets::segments(ui, self.is_local, &scopes).unwrap_or(self.is_local);
            if self.is_local {
                widgets::hint(
                    ui,
                    format!("These shares override the table in {} alone.", region.name),
                );
            }
        }
        let local = region
            .filter(|_| self.is_local)
            .map(|(id, region)| (id, region.overrides.as_deref().cloned().unwrap_or_default()));
        let hypotheses = mission.hypotheses.overridden(&local.clone().unwrap_or_default().1);
        let learned = desk.bench.latest(Workbench::learned);
        let table = learned.value.unwrap_or_default().unit_minerals(&hypotheses);
        let shares = table.values.row(unit).to_vec();
        self.ranking.show(ui, unit, &shares, |ui, index| {
            let mineral = &hypotheses.minerals[index];
            let bar = ShareBar {
                name: &mineral.name,
                colour: theme::colour(mineral.colour),
                share: shares[index],
                updated: None,
            };
            let Some(shares) = bar.show(ui).map(|share| with_share(&shares, index, share)) else {
                return;
            };
            desk.edit(match local.clone() {
                None => Edit::from(HypothesisEdit::Shares(unit, Some(shares))),
                Some((id, mut own)) => {
                    own.shares.insert(
                        table.rows[unit].clone(),
                        table.columns.iter().cloned().zip(shares).collect(),
                    );
                    RegionEdit::Override(id, own).into()
                }
            });
        });
        new_mineral(ui, desk, &mut self.new_mineral);
        if self.shows_grid {
            let everywhere = desk
                .bench
                .latest(Workbench::learned)
                .value
                .unwrap_or_default()
                .unit_minerals(&mission.hypotheses);
            self.shows_grid = grid::show(ui.ctx(), desk, &everywhere);
        }
    }
}

fn actions(ui: &mut Ui, desk: &mut Desk, unit: usize) {
    let button = ui.add(Button::new("Set from…").small()).accessible_name("Set the shares");
    egui::Popup::menu(&button).show(|ui| {
        let has_map = desk.bench.can_read() || desk.bench.mission().sources.minerals.is_some();
        let learn = ui.add_enabled(
            desk.region().is_some() && has_map,
            Button::new("The selected region, as a type area"),
        );
        let learn =
            learn.on_disabled_hover_text("This takes a selected region and a map of minerals");
        if let Some(id) = desk.region().filter(|_| learn.clicked()) {
            desk.when(Workbench::orbital_map, move |desk, map| {
                desk.edit_later("Counting minerals", move |mission, _| {
                    Ok(HypothesisEdit::Shares(unit, Some(type_area_shares(mission, &map, id)?))
                        .into())
                });
            });
        }
        let is_mapped = desk
            .bench
            .mission()
            .hypotheses
            .units
            .get(unit)
            .is_some_and(|unit| unit.class.is_some());
        let reset = ui.button(if is_mapped { "The reference maps" } else { "Even shares" });
        desk.edit_if(reset.clicked().then_some(HypothesisEdit::Shares(unit, None)));
    });
}

fn presets(button: &Response, desk: &mut Desk) {
    egui::Popup::menu(button).show(|ui| {
        for preset in Preset::ALL {
            let button = ui
                .button(preset.title)
                .on_hover_text("Replaces the units with a table that you can edit");
            desk.edit_if(button.clicked().then(|| with_some_accuracy(desk, preset.edit())));
        }
    });
}

/// What stands wherever units are needed and there are none.
pub fn offer_units(ui: &mut Ui, desk: &mut Desk) {
    widgets::empty_state(ui, "A unit is one idea of what a region is. There are none yet.", |ui| {
        presets(&ui.add(widgets::primary_button("Use a preset")), desk);
        if ui.button("Add a unit").clicked() {
            add_unit(desk);
        }
        desk.button(ui, Button::new("Import a table…"), Command::Import(Import::UnitMinerals));
    });
}

/// A list that chooses the selected unit.
pub fn unit_choice(ui: &mut Ui, desk: &mut Desk, name: &str) {
    let (Some(current), names) = (desk.unit(), desk.bench.mission().hypotheses.unit_names()) else {
        return;
    };
    widgets::choice(ui, name, &names[current], names.iter().enumerate())
        .into_iter()
        .for_each(|unit| desk.select_unit(unit));
}

fn add_unit(desk: &mut Desk) {
    desk.select_unit(desk.bench.mission().hypotheses.units.len());
    desk.edit(HypothesisEdit::AddUnit);
}
