//! What the window shows while no mission is open.

use std::path::{Path, PathBuf};

use egui::{
    Button, ColorImage, Context, Image, Rect, RichText, Role, ScrollArea, Sense, TextureHandle, Ui,
    UiBuilder, WidgetInfo, vec2,
};
use serde::{Deserialize, Serialize};

use super::command::Command;
use super::theme::{self, GAP};
use super::{icons, widgets};
use crate::disk::{file_stem, folder_of};
use crate::samples::Sample;

pub struct Start {
    /// In the order of [`Sample::all`].
    thumbnails: Vec<TextureHandle>,
}

/// The missions that were last open, the newest first.
#[derive(Default, Serialize, Deserialize)]
pub struct Recent(Vec<PathBuf>);

const WIDTH: f32 = 100.0 * GAP;
const MOST_RECENT: usize = 6;

impl Start {
    pub fn new(context: &Context) -> Self {
        let texture = |sample: &Sample| {
            let picture =
                image::load_from_memory(sample.thumbnail_png).expect("it is built in").into_rgb8();
            let size = [picture.width(), picture.height()].map(|side| side as usize);
            context.load_texture(
                sample.name,
                ColorImage::from_rgb(size, &picture),
                Default::default(),
            )
        };
        Self { thumbnails: Sample::all().iter().map(texture).collect() }
    }

    pub fn show(
        &self,
        ui: &mut Ui,
        is_opening: bool,
        recent: &Recent,
        commands: &mut Vec<Command>,
    ) {
        let room = ui.max_rect();
        let column =
            Rect::from_center_size(room.center(), vec2(WIDTH.min(room.width()), room.height()));
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.scope_builder(UiBuilder::new().max_rect(column.translate(vec2(0.0, ui.cursor().top() - room.top()))), |ui| {
                ui.add_space((room.height() - 0.75 * WIDTH).max(0.0) / 2.0);
                ui.horizontal(|ui| {
                    ui.label(RichText::new(icons::MOUNTAINS).font(theme::title()).color(theme::inks().accent));
                    ui.label(RichText::new("Outcrop").font(theme::title()).color(theme::inks().strong));
                });
                ui.label("Paint what you think the ground is, and get the traverse that tests it best.");
                ui.add_space(2.0 * GAP);
                match is_opening {
                    true => widgets::hint(ui, "Opening…"),
                    false => self.choices(ui, recent, commands),
                }
            });
        });
    }

    fn choices(&self, ui: &mut Ui, recent: &Recent, commands: &mut Vec<Command>) {
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding = vec2(2.0 * GAP, GAP);
            let buttons = [
                (widgets::primary_button(&Command::Open.label()), Command::Open),
                (Button::new(Command::Guide.label()), Command::Guide),
            ];
            for (button, command) in buttons {
                commands.extend(
                    ui.add(button).on_hover_text(command.tooltip(ui)).clicked().then_some(command),
                );
            }
        });
        widgets::hint(
            ui,
            "A scene is ENVI, GeoTIFF, PDS or anything else that GDAL reads. You can also drop a file on this window.",
        );
        ui.add_space(GAP);
        widgets::section(ui, "Simulated samples", |_| {});
        widgets::grid(
            ui,
            Sample::all().len(),
            Sample::all().iter().zip(&self.thumbnails),
            |ui, (&sample, thumbnail)| {
                commands.extend(
                    sample_card(ui, sample, thumbnail).then_some(Command::OpenSample(sample)),
                );
            },
        );
        if !recent.0.is_empty() {
            widgets::section(ui, "Recent missions", |_| {});
            recent.buttons(ui, commands);
        }
    }
}

/// Tells whether it was clicked.
fn sample_card(ui: &mut Ui, sample: Sample, thumbnail: &TextureHandle) -> bool {
    let card = ui.scope_builder(
        UiBuilder::new().id_salt(sample.name).sense(Sense::click()).layout(egui::Layout::default()),
        |ui| {
            let is_lit = ui.response().hovered() || ui.response().has_focus();
            theme::card().fill(if is_lit { theme::inks().hover } else { theme::inks().card }).show(
                ui,
                |ui| {
                    let size = thumbnail.resolution_vec2() * ui.available_width()
                        / thumbnail.resolution_vec2().x;
                    ui.set_min_height(size.y + 9.0 * GAP);
                    ui.add(
                        Image::new((thumbnail.id(), size))
                            .corner_radius(theme::RADIUS)
                            .alt_text(sample.summary),
                    );
                    ui.label(RichText::new(sample.title).heading().color(theme::inks().strong));
                    widgets::hint(ui, sample.summary);
                },
            );
        },
    );
    card.response.widget_info(|| WidgetInfo::labeled(Role::Button, true, sample.title));
    card.response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked()
}

impl Recent {
    pub fn note(&mut self, path: &Path) {
        if self.get(0) != Some(path) {
            self.0.retain(|other| other != path);
            self.0.insert(0, path.to_owned());
            self.0.truncate(MOST_RECENT);
        }
    }

    pub fn get(&self, index: usize) -> Option<&Path> {
        self.0.get(index).map(PathBuf::as_path)
    }

    /// A row for each, with its folder at the right.
    pub fn buttons(&self, ui: &mut Ui, commands: &mut Vec<Command>) {
        for (index, path) in self.0.iter().enumerate() {
            let row = Button::selectable(false, file_stem(path))
                .shortcut_text(folder_of(path).display().to_string())
                .truncate();
            let row = ui
                .add(row.min_size(vec2(ui.available_width(), 0.0)))
                .accessible_name(file_stem(path));
            commands.extend(row.clicked().then_some(Command::OpenRecent(index)));
        }
    }
}
