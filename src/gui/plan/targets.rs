//! The list of targets, and the selected one's name, value and note.

use egui::{Button, TextEdit, Ui};

use crate::geo::Pixel;
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::layers::visited_pixels;
use crate::gui::tools::Tool;
use crate::gui::widgets::{self, List, field, number};
use crate::gui::{icons, theme};
use crate::mission::{Import, RouteEdit, Target, TargetEdit};
use crate::quantity::{bits, count};
use crate::table::folded;

#[derive(Default)]
pub struct TargetsTab {
    list: List,
    filter: String,
}

/// A shorter list is read at a glance.
const FILTERED_FROM: usize = 12;

impl TargetsTab {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let mission = desk.mission();
        let (place, import) = (Command::Tool(Tool::Target), Command::Import(Import::Targets));
        widgets::section(ui, &count(mission.targets.len(), "target"), |ui| {
            desk.icon_button(ui, icons::TRAY_ARROW_DOWN, import);
            desk.icon_button(ui, icons::PLUS, place);
        });
        if mission.targets.is_empty() {
            let text = "A target is a named place that you want measured. Place one on the map, or import a table or a file of points.";
            widgets::empty_state(ui, text, |ui| {
                desk.button(ui, widgets::primary_button("Place a target"), place);
                desk.button(ui, Button::new("Import targets…"), import);
            });
        } else {
            self.list(ui, desk, &mission.targets);
        }
        let mut only = mission.route.targets_only;
        if (only || !mission.targets.is_empty())
            && ui.checkbox(&mut only, "Stop at targets only").changed()
        {
            desk.edit(RouteEdit::TargetsOnly(only));
        }
        match desk.target() {
            Some(index) => details(ui, desk, index),
            None if mission.targets.is_empty() => {}
            None => {
                widgets::hint(ui, "Click a target, here or on the map, to see and change it.");
                let clear = ui.add(Button::new("Remove all targets").small());
                desk.edit_if(clear.clicked().then_some(TargetEdit::Clear));
            }
        }
    }

    fn list(&mut self, ui: &mut Ui, desk: &mut Desk, targets: &[Target]) {
        if targets.len() < FILTERED_FROM {
            self.filter.clear();
        } else {
            let filter = TextEdit::singleline(&mut self.filter).hint_text("Find by name or note");
            let filter = filter.desired_width(f32::INFINITY).margin(theme::GAP / 2.0);
            ui.add(filter).accessible_name("Find a target");
        }
        let (wanted, visited) = (folded(&self.filter), visited_pixels(desk));
        let is_wanted = |Target { name, note, .. }: &Target| {
            wanted.is_empty() || [name, note].iter().any(|text| folded(text).contains(&wanted))
        };
        let listed: Vec<usize> = (0..targets.len()).filter(|&at| is_wanted(&targets[at])).collect();
        let selected = listed.iter().position(|&index| Some(index) == desk.target());
        let grid = desk.bench.drive_grid().ok();
        let clicked = self.list.show(ui, "targets", listed.len(), selected, |row| {
            let target = &targets[listed[row]];
            let colour =
                if visited.contains(&target.pixel) { theme::TARGET } else { theme::NEUTRAL };
            let detail = match &grid {
                Some(grid) if !grid.is_drivable(target.pixel.centre()) => "undrivable".to_owned(),
                _ if target.is_required => "required".to_owned(),
                _ => bits(target.value_bits),
            };
            (theme::rgb(colour), target.name.clone(), detail)
        });
        if let Some(row) = clicked {
            desk.select_target(Some(listed[row]));
            desk.focus.to_reveal = Some(targets[listed[row]].pixel);
        }
    }
}

fn details(ui: &mut Ui, desk: &mut Desk, index: usize) {
    let mission = desk.mission();
    let (old, mut target) = (&mission.targets[index], mission.targets[index].clone());
    widgets::section(ui, "Target", |ui| desk.icon_button(ui, icons::TRASH, Command::RemoveTarget));
    if let Some(name) =
        field(ui, "Name", |ui| widgets::name_field(ui, "Target's name", index, &old.name))
    {
        target.name = name.trim().to_owned();
    }
    field(ui, "Value", |ui| {
        let range = 0.0..=Target::MAX_VALUE_BITS;
        let value = number(ui, "Target's value", old.value_bits, range, " bits");
        target.value_bits = value.unwrap_or(old.value_bits);
        let required = ui.checkbox(&mut target.is_required, "Required");
        required.on_hover_text("Every plan must measure here");
    });
    field(ui, "Pixel", |ui| {
        let mut typed = |name, at: u32, count: u32| {
            let at_most = f64::from(count - 1);
            number(ui, name, at.into(), 0.0..=at_most, "").map_or(at, |at| at.round() as u32)
        };
        target.pixel = Pixel::new(
            typed("Target's column", old.pixel.col, mission.grid.width),
            typed("Target's row", old.pixel.row, mission.grid.height),
        );
    });
    field(ui, "Note", |ui| {
        let note = TextEdit::multiline(&mut target.note).id_salt(index).desired_rows(2);
        let note = note.desired_width(f32::INFINITY).margin(theme::GAP / 2.0);
        ui.add(note).accessible_name("Target's note");
    });
    if let Ok(grid) = desk.bench.drive_grid()
        && !grid.is_drivable(old.pixel.centre())
    {
        let text = format!("A vehicle here {}.", grid.why_undrivable(old.pixel.centre()));
        widgets::callout(ui, icons::WARNING, theme::inks().warning, &text);
    }
    desk.edit_if((target != *old).then_some(TargetEdit::Set(index, target)));
}
