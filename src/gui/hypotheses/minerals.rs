//! The minerals, and what says how each of them looks.

use egui::{Button, Key, TextEdit, Ui};

use super::bands::Bands;
use super::instrument::with_some_accuracy;
use super::library::LibraryPanel;
use super::model::source;
use super::spectra::Spectra;
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::tools::Tool;
use crate::gui::widgets::{self, List};
use crate::gui::{icons, layers, theme};
use crate::mission::{HypothesisEdit, Import, RecognitionEdit, Teacher};
use crate::quantity::count;
use crate::table::position;
use crate::workbench::Viewer;

#[derive(Default)]
pub struct MineralsTab {
    list: List,
    new_mineral: String,
    library: LibraryPanel,
    bands: Bands,
}

impl MineralsTab {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk, spectra: &mut Spectra) {
        let mission = desk.mission();
        self.list(ui, desk);
        if mission.sources.scene.is_none() {
            return widgets::hint(
                ui,
                "With no scene, a mineral can be anything that the rover reports, such as \"cross-bedded\".",
            );
        }
        widgets::section(ui, "Recognised by", |ui| {
            let button = ui.add_enabled(desk.bench.can_read(), Button::new("Show the map").small());
            if button.on_disabled_hover_text("There is nothing to learn from yet").clicked() {
                layers::show_classified(desk);
            }
        });
        let teachers = [
            (Teacher::ReferenceMap, "Reference map"),
            (Teacher::Library, "Library"),
            (Teacher::Examples, "Examples"),
        ];
        desk.edit_if(
            widgets::segments(ui, mission.recognition.teacher, &teachers)
                .map(RecognitionEdit::Teacher),
        );
        match mission.recognition.teacher {
            Teacher::ReferenceMap => {
                widgets::hint(
                    ui,
                    "The classifier is trained on a map of minerals that somebody has made.",
                );
                source(ui, desk, Import::Minerals, &mission.sources.minerals);
            }
            Teacher::Library => self.library.show(ui, desk, spectra),
            Teacher::Examples => widgets::empty_state(
                ui,
                "The classifier is trained on ground that you paint for each mineral.",
                |ui| {
                    desk.button(
                        ui,
                        widgets::primary_button("Paint examples"),
                        Command::Tool(Tool::Example),
                    );
                },
            ),
        }
        self.bands.show(ui, desk);
    }

    fn list(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let (minerals, selected) = (desk.mission().hypotheses.minerals.clone(), desk.mineral());
        widgets::section(ui, &count(minerals.len(), "mineral"), |ui| {
            let delete = |ui: &mut Ui| {
                widgets::icon_button(ui, icons::TRASH, "Delete mineral", false, theme::ROW_HEIGHT)
            };
            let delete = ui.add_enabled(selected.is_some(), delete).on_hover_text("Delete mineral");
            desk.edit_if(
                selected
                    .filter(|_| delete.on_disabled_hover_text("There is none").clicked())
                    .map(HypothesisEdit::RemoveMineral),
            );
        });
        if !minerals.is_empty() {
            let reader = desk
                .bench
                .can_read()
                .then(|| desk.bench.latest(|bench| bench.reader(Viewer::Orbiter)));
            let known =
                reader.as_ref().and_then(|reader| Some(&reader.value.as_ref()?.confusion.rows));
            let clicked = self.list.show(ui, "minerals", minerals.len(), selected, |index| {
                let is_unknown =
                    known.is_some_and(|known| position(known, &minerals[index].name).is_none());
                (
                    minerals[index].colour,
                    minerals[index].name.clone(),
                    if is_unknown { "not recognised" } else { "" }.to_owned(),
                )
            });
            clicked.into_iter().for_each(|index| desk.select_mineral(index));
        }
        new_mineral(ui, desk, &mut self.new_mineral);
    }
}

/// A field that adds a mineral of the name typed into `text`.
pub fn new_mineral(ui: &mut Ui, desk: &mut Desk, text: &mut String) {
    let field = TextEdit::singleline(text).hint_text("Type a new mineral and press Enter");
    let field = ui
        .add(field.desired_width(f32::INFINITY).margin(theme::GAP / 2.0))
        .accessible_name("New mineral");
    if field.lost_focus()
        && ui.input(|keys| keys.key_pressed(Key::Enter))
        && !text.trim().is_empty()
    {
        desk.select_mineral(desk.bench.mission().hypotheses.minerals.len());
        desk.edit(with_some_accuracy(
            desk,
            HypothesisEdit::AddMineral(std::mem::take(text)).into(),
        ));
        desk.bench.history.commit();
        field.request_focus();
    }
}

/// A list that chooses the mineral whose examples are painted.
pub fn mineral_choice(ui: &mut Ui, desk: &mut Desk) {
    let names = desk.bench.mission().hypotheses.mineral_names();
    let Some(current) = desk.mineral() else {
        return widgets::callout(
            ui,
            icons::INFO,
            theme::inks().accent,
            "Add a mineral on the Minerals tab first.",
        );
    };
    let picked = widgets::choice(ui, "Mineral to paint", &names[current], names.iter().enumerate());
    picked.into_iter().for_each(|mineral| desk.select_mineral(mineral));
}
