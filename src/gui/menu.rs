//! The top bar: menus, workspaces and the mission's name.

use egui::{Align, Label, Layout, MenuBar, Rect, RichText, Ui, UiBuilder, vec2};

use super::command::Command;
use super::document::{Document, Part, Workspace};
use super::start::Recent;
use super::theme::{self, GAP};
use super::tools::Tool;
use super::transfers::Raster;
use super::{icons, widgets};
use crate::analysis::TableKind;
use crate::mission::Import;
use crate::samples::Sample;
use crate::uplink::Format;

pub fn show(
    ui: &mut Ui,
    document: Option<&Document>,
    recent: &Recent,
    commands: &mut Vec<Command>,
) {
    let row = Rect::from_center_size(
        ui.max_rect().center(),
        vec2(ui.available_width(), theme::ROW_HEIGHT),
    );
    let mut menu = Menu { document, commands };
    ui.scope_builder(UiBuilder::new().max_rect(row), |ui| {
        MenuBar::new().ui(ui, |ui| menu.menus(ui, recent))
    });
    let Some(document) = document else { return };

    let tabs = vec2(13.0 * GAP * Workspace::ALL.len() as f32, theme::TOOL_SIDE);
    let tabs = Rect::from_center_size(row.center(), tabs);
    ui.scope_builder(UiBuilder::new().max_rect(tabs), |ui| {
        let options = Workspace::ALL.map(|workspace| (workspace, workspace.name()));
        menu.commands
            .extend(widgets::segments(ui, document.workspace, &options).map(Command::Workspace));
    });
    let right = UiBuilder::new().max_rect(row.with_min_x(tabs.right() + GAP));
    ui.scope_builder(right.layout(Layout::right_to_left(Align::Center)), |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        menu.icon(ui, icons::FLOPPY_DISK, Command::Save);
        menu.icon(ui, icons::ARROW_CLOCKWISE, Command::Redo);
        menu.icon(ui, icons::ARROW_COUNTER_CLOCKWISE, Command::Undo);
        ui.add_space(GAP);
        ui.add(Label::new(RichText::new(document.title()).color(theme::inks().weak)).truncate());
    });
}

struct Menu<'a> {
    document: Option<&'a Document>,
    commands: &'a mut Vec<Command>,
}

impl Menu<'_> {
    fn menus(&mut self, ui: &mut Ui, recent: &Recent) {
        ui.label(RichText::new(icons::MOUNTAINS).font(theme::icon()).color(theme::inks().accent));
        ui.spacing_mut().button_padding.x = GAP;
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.menu_button("File", |ui| {
            self.items(ui, [Command::Open]);
            ui.add_enabled_ui(recent.get(0).is_some(), |ui| {
                ui.menu_button("Open a recent mission", |ui| {
                    ui.set_width(theme::DIALOG_WIDTH);
                    recent.buttons(ui, self.commands)
                })
            });
            ui.menu_button("Open a sample", |ui| {
                self.items(ui, Sample::all().iter().copied().map(Command::OpenSample))
            });
            ui.separator();
            self.items(ui, [Command::Save, Command::SaveAs]);
            ui.separator();
            ui.menu_button("Import", |ui| {
                self.items(
                    ui,
                    Import::ALL
                        .map(Command::Import)
                        .into_iter()
                        .chain([Command::ImportMeasurements]),
                )
            });
            ui.menu_button("Export the traverse", |ui| {
                self.items(ui, Format::ALL.map(|format| Command::Export(format, None)))
            });
            ui.menu_button("Export tables and regions", |ui| {
                self.items(
                    ui,
                    TableKind::ALL.map(Command::SaveTable).into_iter().chain([
                        Command::SaveMeasurements,
                        Command::SaveRegions,
                        Command::SaveTargets,
                        Command::SaveVehicle,
                    ]),
                )
            });
            ui.menu_button("Export as GeoTIFF", |ui| {
                self.items(ui, Raster::ALL.map(Command::SaveRaster))
            });
            ui.menu_button("Save as PNG", |ui| {
                self.items(ui, [Part::Map, Part::Plots].map(Command::SavePicture))
            });
            ui.separator();
            self.items(ui, [Command::Close, Command::Quit]);
        });
        ui.menu_button("Edit", |ui| {
            self.items(ui, [Command::Undo, Command::Redo]);
            ui.separator();
            self.items(ui, [Command::NewRegion, Command::DeleteRegion, Command::WholeScene]);
            ui.separator();
            self.items(ui, [Command::PinStop, Command::RemoveStop]);
            ui.separator();
            self.items(
                ui,
                [Command::Tool(Tool::Target), Command::RemoveTarget, Command::NewGroundType],
            );
        });
        ui.menu_button("View", |ui| {
            self.items(ui, [Command::FitMap, Command::ZoomIn, Command::ZoomOut]);
            ui.separator();
            self.items(ui, Workspace::ALL.map(Command::Workspace));
            ui.separator();
            self.items(ui, Command::THEMES);
        });
        ui.menu_button("Help", |ui| {
            self.items(ui, [Command::Palette, Command::Shortcuts, Command::Guide])
        });
    }

    fn items(&mut self, ui: &mut Ui, commands: impl IntoIterator<Item = Command>) {
        for command in commands {
            let obstacle = obstacle(command, self.document);
            let item =
                ui.add_enabled(obstacle.is_none(), command.menu_item(ui, self.label(command)));
            if item.on_disabled_hover_text(obstacle.unwrap_or_default()).clicked() {
                self.commands.push(command);
            }
        }
    }

    fn icon(&mut self, ui: &mut Ui, icon: &str, command: Command) {
        let obstacle = obstacle(command, self.document);
        let button = |ui: &mut Ui| {
            widgets::icon_button(ui, icon, &command.label(), false, theme::ROW_HEIGHT)
        };
        let button = ui.add_enabled(obstacle.is_none(), button).on_hover_text(command.tooltip(ui));
        if button.on_disabled_hover_text(obstacle.unwrap_or_default()).clicked() {
            self.commands.push(command);
        }
    }

    fn label(&self, command: Command) -> String {
        let history = self.document.map(|document| &document.desk.bench.history);
        let step = match command {
            Command::Undo => history.and_then(|history| history.undo_name()),
            Command::Redo => history.and_then(|history| history.redo_name()),
            _ => None,
        };
        step.map_or(command.label(), |step| format!("{} {step}", command.label()))
    }
}

/// Why a command cannot be run now.
pub fn obstacle(command: Command, document: Option<&Document>) -> Option<String> {
    use Command::*;
    match (command, document) {
        (
            Open | OpenSample(_) | OpenRecent(_) | Guide | Palette | Shortcuts | Theme(_) | Quit,
            _,
        ) => None,
        (_, None) => Some("Open a scene or mission first".to_owned()),
        (_, Some(document)) => document.obstacle(command),
    }
}
