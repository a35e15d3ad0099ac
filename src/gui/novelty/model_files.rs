//! Saving, loading and discarding models.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};

use egui::{Button, Ui};

use crate::disk::resolved;
use crate::gui::desk::Desk;
use crate::gui::{icons, theme, widgets};
use crate::mission::{Edit, ExplorationEdit, Output};
use crate::novelty::Model;
use crate::novelty::autoencoder::Kind;

/// Workers say here which file holds which model, once they have written or read it.
pub struct ModelFiles {
    sender: Sender<(Model, PathBuf)>,
    receiver: Receiver<(Model, PathBuf)>,
}

impl Default for ModelFiles {
    fn default() -> Self {
        let (sender, receiver) = channel();
        Self { sender, receiver }
    }
}

impl ModelFiles {
    pub fn follow(&self, desk: &mut Desk) {
        for (model, path) in self.receiver.try_iter() {
            desk.bench.note_model_file(&model, &path);
            desk.edit(ExplorationEdit::Model(model.kind(), Some(path)));
        }
    }

    pub fn show(&self, ui: &mut Ui, desk: &mut Desk, kind: Kind) {
        let path = desk.bench.mission().exploration.models.get(&kind).cloned();
        let name = path.as_ref().and_then(|path| Some(path.file_name()?.display().to_string()));
        let training = desk.bench.training(kind);
        match (training.is_unsaved, name) {
            (true, name) => {
                let instead = name.map(|name| format!(" It is used in place of {name}."));
                let text = format!(
                    "This model is not saved, and saving the mission does not save it.{}",
                    instead.unwrap_or_default()
                );
                widgets::callout(ui, icons::WARNING, theme::inks().warning, &text);
            }
            (false, Some(name)) => widgets::stat(ui, "File", name),
            (false, None) => {}
        }
        ui.horizontal(|ui| {
            self.save(ui, desk, kind);
            self.load(ui, desk);
            if training.is_unsaved {
                // The second click is the confirmation, as undo cannot bring training back.
                ui.menu_button("Discard", |ui| {
                    if ui.button("Discard the unsaved model for good").clicked() {
                        desk.bench.discard_training(kind);
                    }
                });
            } else if path.is_some() && !training.is_running {
                let remove = ui.button("Remove");
                if remove.on_hover_text("Take it out of the mission. The file stays.").clicked() {
                    desk.bench.discard_training(kind);
                    desk.edit(ExplorationEdit::Model(kind, None));
                }
            }
        });
    }

    fn save(&self, ui: &mut Ui, desk: &mut Desk, kind: Kind) {
        let model = desk.bench.autoencoder(kind).ok().flatten();
        let button = ui.add_enabled(model.is_some(), Button::new("Save the model…"));
        let is_clicked = button.on_disabled_hover_text("There is no model yet").clicked();
        let Some(model) = model.filter(|_| is_clicked) else { return };
        let (sender, ending) = (self.sender.clone(), format!("-{}.safetensors", kind.name()));
        desk.save_output(Output::Model, "Save the model", &ending, move |path, _| {
            model.save(path)?;
            // Nobody listens once the mission is closed.
            sender.send((model, resolved(path))).ok();
            Ok(())
        });
    }

    fn load(&self, ui: &mut Ui, desk: &mut Desk) {
        if !ui.button("Load…").on_hover_text("Use a model from this or any scene").clicked() {
            return;
        }
        let sender = self.sender.clone();
        desk.open_file("Load a model", move |desk, path| {
            desk.edit_later("Reading a model", move |_, _| {
                let (model, path) = (Model::load(&path)?, resolved(&path));
                let edits = [
                    ExplorationEdit::Model(model.kind(), Some(path.clone())),
                    ExplorationEdit::Kind(model.kind()),
                    ExplorationEdit::Channels(model.channels()),
                ];
                sender.send((model, path)).ok();
                Ok(Edit::All(edits.map(Edit::from).into()))
            });
        });
    }
}
