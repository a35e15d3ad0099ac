use egui::{Button, Key, TextEdit, Ui};

use crate::belief::with_share;
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::widgets::{self, List, Ranking, ShareBar};
use crate::gui::{icons, theme};
use crate::mission::{Confusion, Edit, HypothesisEdit, Import, Mission};
use crate::quantity::count;
use crate::workbench::Workbench;

#[derive(Default)]
pub struct UnitsTab {
    list: List,
    ranking: Ranking,
    new_mineral: String,
}

/// Until the scientist says more, an instrument with nothing to learn from is taken to be this good.
pub const ASSUMED_ACCURACY: f64 = 0.7;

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
    }

    fn minerals(&mut self, ui: &mut Ui, desk: &mut Desk, mission: &Mission, unit: usize) {
        let hypotheses = &mission.hypotheses;
        let is_mapped = hypotheses.units[unit].class.is_some();
        widgets::section(ui, "Minerals that it holds", |ui| {
            if hypotheses.units[unit].minerals.is_some() {
                let reset = ui
                    .add(Button::new(if is_mapped { "Learn again" } else { "Make even" }).small());
                desk.edit_if(reset.clicked().then_some(HypothesisEdit::Shares(unit, None)));
            }
        });
        let learned = desk.bench.latest(Workbench::learned);
        match (learned.value, learned.state) {
            (None, Err(unready)) => {
                return widgets::unready(
                    ui,
                    &desk.bench,
                    "Learning from the reference maps…",
                    &unready,
                );
            }
            (learned, _) => {
                let shares =
                    learned.unwrap_or_default().unit_minerals(hypotheses).values.row(unit).to_vec();
                self.ranking.show(ui, unit, &shares, |ui, index| {
                    let mineral = &hypotheses.minerals[index];
                    let bar = ShareBar {
                        name: &mineral.name,
                        colour: theme::colour(mineral.colour),
                        share: shares[index],
                        updated: None,
                    };
                    let egui::InnerResponse { inner: share, response } = bar.show(ui);
                    desk.edit_if(share.map(|share| {
                        HypothesisEdit::Shares(unit, Some(with_share(&shares, index, share)))
                    }));
                    response.context_menu(|ui| {
                        let delete = ui.button(format!("Delete {} from the mission", mineral.name));
                        desk.edit_if(
                            delete.clicked().then_some(HypothesisEdit::RemoveMineral(index)),
                        );
                    });
                });
            }
        }
        self.new_mineral(ui, desk, mission);
    }

    fn new_mineral(&mut self, ui: &mut Ui, desk: &mut Desk, mission: &Mission) {
        let field = TextEdit::singleline(&mut self.new_mineral)
            .hint_text("Type a new mineral and press Enter");
        let field = ui
            .add(field.desired_width(f32::INFINITY).margin(theme::GAP / 2.0))
            .accessible_name("New mineral");
        if field.lost_focus()
            && ui.input(|keys| keys.key_pressed(Key::Enter))
            && !self.new_mineral.trim().is_empty()
        {
            let mut edits =
                vec![HypothesisEdit::AddMineral(std::mem::take(&mut self.new_mineral)).into()];
            if mission.hypotheses.confusion == Confusion::Learned
                && mission.sources.minerals.is_none()
            {
                edits.push(HypothesisEdit::Confusion(Confusion::Assumed(ASSUMED_ACCURACY)).into());
            }
            desk.bench.history.commit();
            desk.edit(Edit::All(edits));
            field.request_focus();
        }
        if !mission.hypotheses.minerals.is_empty() {
            widgets::hint(
                ui,
                "Drag a bar to change its share. Right-click it to delete the mineral.",
            );
        }
    }
}

/// What stands wherever units are needed and there are none.
pub fn offer_units(ui: &mut Ui, desk: &mut Desk) {
    widgets::empty_state(ui, "A unit is one idea of what a region is. There are none yet.", |ui| {
        if ui.add(widgets::primary_button("Add a unit")).clicked() {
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
