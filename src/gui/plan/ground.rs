//! Ground types and keep-out zones.

use std::path::PathBuf;

use egui::{Button, Ui};
use itertools::Itertools;

use crate::Shared;
use crate::disk::file_name;
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::layers::ground_colour;
use crate::gui::tools::Tool;
use crate::gui::widgets::{self, List, field, number};
use crate::gui::{icons, theme};
use crate::mission::{GroundType, GroundTypeEdit, GroundTypes, Import, RouteEdit};
use crate::quantity::{count, three_figures};
use crate::scene::vectors::read_features;
use crate::workbench::Lane;

#[derive(Default)]
pub struct GroundTab {
    list: List,
}

/// How a type of ground is driven.
#[derive(Clone, Copy, PartialEq)]
enum Rule {
    Ordinary,
    OwnSpeed,
    Forbidden,
}

impl GroundTab {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let types = desk.mission().ground_types.list;
        let (add, import) = (Command::NewGroundType, Command::Import(Import::GroundTypes));
        widgets::section(ui, &count(types.len(), "ground type"), |ui| {
            desk.icon_button(ui, icons::TRAY_ARROW_DOWN, import);
            desk.icon_button(ui, icons::PLUS, add);
        });
        if let Some(path) = desk.focus.ground_file.clone() {
            choose_attribute(ui, desk, path);
        } else if types.is_empty() {
            let text = "A type of ground, such as sand, has a speed of its own or is forbidden.";
            widgets::empty_state(ui, text, |ui| {
                desk.button(ui, widgets::primary_button("Paint a type"), add);
                desk.button(ui, Button::new("Import ground types…"), import);
            });
        } else {
            let row = |index: usize| {
                (ground_colour(index), types[index].name.clone(), summary(&types[index]))
            };
            let clicked = self.list.show(ui, "ground types", types.len(), desk.ground_type(), row);
            desk.focus.ground_type = clicked.or(desk.ground_type());
            match desk.ground_type() {
                Some(index) => details(ui, desk, index, &types[index]),
                None => widgets::hint(ui, "Click a type to give it a speed, or to forbid it."),
            }
        }
        keep_out(ui, desk);
    }
}

fn summary(kind: &GroundType) -> String {
    match (kind.is_forbidden, kind.speed_m_s) {
        (true, _) => "forbidden".to_owned(),
        (false, Some(speed)) => format!("{} m/s", three_figures(speed)),
        (false, None) => String::new(),
    }
}

fn details(ui: &mut Ui, desk: &mut Desk, index: usize, old: &GroundType) {
    let mut kind = old.clone();
    let mut removes = false;
    widgets::section(ui, "Ground type", |ui| {
        let name = "Remove the ground type";
        let button = widgets::icon_button(ui, icons::TRASH, name, false, theme::ROW_HEIGHT);
        removes = button.on_hover_text(name).clicked();
    });
    if let Some(name) =
        field(ui, "Name", |ui| widgets::name_field(ui, "Ground type's name", index, &old.name))
    {
        kind.name = name.trim().to_owned();
    }
    let rule = match (old.is_forbidden, old.speed_m_s) {
        (true, _) => Rule::Forbidden,
        (false, Some(_)) => Rule::OwnSpeed,
        (false, None) => Rule::Ordinary,
    };
    let rules = [
        (Rule::Ordinary, "Ordinary"),
        (Rule::OwnSpeed, "Own speed"),
        (Rule::Forbidden, "Forbidden"),
    ];
    let usual_m_s = desk.bench.mission().route.rover.speed_m_s;
    (kind.is_forbidden, kind.speed_m_s) = match widgets::segments(ui, rule, &rules).unwrap_or(rule)
    {
        Rule::Ordinary => (false, None),
        Rule::OwnSpeed => (false, old.speed_m_s.or(Some(usual_m_s))),
        Rule::Forbidden => (true, old.speed_m_s),
    };
    if let Some(speed) = kind.speed_m_s.filter(|_| !kind.is_forbidden) {
        field(ui, "Speed", |ui| {
            let typed = number(ui, "Speed on this ground", speed, 1e-4..=100.0, " m/s");
            kind.speed_m_s = typed.or(kind.speed_m_s);
            widgets::hint(ui, format!("{} m/s elsewhere", three_figures(usual_m_s)));
        });
    }
    if removes {
        desk.focus.ground_type = None;
        desk.edit(GroundTypeEdit::Remove(index));
    } else if kind != *old {
        desk.edit(GroundTypeEdit::Set(index, kind));
    }
}

fn choose_attribute(ui: &mut Ui, desk: &mut Desk, path: PathBuf) {
    let inputs = (path.clone(), desk.mission().grid);
    let attributes =
        desk.bench.derive(Lane::Medium, "Reading attributes", inputs, |(path, grid), progress| {
            Ok(Shared::from(GroundTypes::attributes(&read_features(&path, &grid, progress)?)))
        });
    let mut chosen = None;
    match attributes.as_deref().map(Vec::as_slice) {
        Err(unready) => widgets::unready(ui, &desk.bench, "Reading the file…", unready),
        // With nothing to choose from, importing says what is wrong.
        Ok([] | [_]) => chosen = Some(None),
        Ok(attributes) => {
            ui.label(format!("Which attribute of {} names the types?", file_name(&path)));
            for (name, values) in attributes {
                if widgets::wide_button(ui, Button::new(name).truncate(), None) {
                    chosen = Some(Some(name.clone()));
                }
                let (some, rest) = values.split_at(values.len().min(6));
                let more = if rest.is_empty() { "" } else { ", …" };
                let (how_many, some) = (count(values.len(), "value"), some.iter().join(", "));
                widgets::hint(ui, format!("{how_many}: {some}{more}"));
            }
        }
    }
    if ui.add(Button::new("Cancel the import").small()).clicked() || chosen.is_some() {
        desk.focus.ground_file = None;
    }
    if let Some(attribute) = chosen {
        desk.edit_later("Importing", move |mission, progress| {
            GroundTypes::read(&path, attribute.as_deref(), &mission.grid, progress)
        });
    }
}

fn keep_out(ui: &mut Ui, desk: &mut Desk) {
    widgets::section(ui, "Keep-out zones", |_| {});
    ui.horizontal(|ui| {
        desk.button(ui, Button::new("Paint"), Command::Tool(Tool::KeepOut));
        desk.button(ui, Button::new("Import…"), Command::Import(Import::KeepOut));
        if !desk.bench.mission().route.keep_out.is_empty() {
            let clear = ui.button("Remove all").accessible_name("Remove all keep-out zones");
            desk.edit_if(clear.clicked().then_some(RouteEdit::ClearKeepOut));
        }
    });
}
