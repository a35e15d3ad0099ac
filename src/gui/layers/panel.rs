//! The list of layers beside the map.

use egui::{Button, Label, RichText, Ui};

use super::{Layer, Place, Switch, all, set_switch, switch};
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::theme::{self, GAP};
use crate::gui::{icons, widgets};
use crate::mission::Import;

/// Layers about driving are listed only beside a map that `has_routes`.
pub fn panel(ui: &mut Ui, desk: &mut Desk, has_routes: bool) {
    widgets::section(ui, "Layers", |ui| {
        let name = "Add a layer";
        let add = widgets::icon_button(ui, icons::PLUS, name, false, theme::ROW_HEIGHT);
        egui::Popup::menu(&add.on_hover_text(name)).show(|ui| {
            for command in [Import::Image, Import::Reference].map(Command::Import) {
                desk.button(ui, Button::new(command.label()), command);
            }
        });
    });
    ui.spacing_mut().item_spacing.y = GAP / 4.0;
    for layer in all(desk) {
        if has_routes || layer.place() == Place::Everywhere {
            ui.push_id(layer.id(), |ui| entry(ui, desk, &*layer));
        }
    }
}

fn entry(ui: &mut Ui, desk: &mut Desk, layer: &dyn Layer) {
    // The options of the layer above may have removed it.
    if !layer.exists(desk) {
        return;
    }
    let old = switch(desk, layer);
    let new = row(ui, &layer.name(), old);
    if new != old {
        set_switch(desk, layer, new);
    }
    if new.is_on {
        let indent =
            egui::Margin { left: (theme::ROW_HEIGHT + GAP / 2.0) as i8, ..Default::default() };
        egui::Frame::new().inner_margin(indent).show(ui, |ui| layer.options(ui, desk));
    }
}

/// An eye, a name and an opacity.
fn row(ui: &mut Ui, name: &str, mut switch: Switch) -> Switch {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = GAP / 2.0;
        let (icon, action) =
            if switch.is_on { (icons::EYE, "Hide") } else { (icons::EYE_SLASH, "Show") };
        let action = format!("{action} {}", name.to_lowercase());
        let eye = widgets::icon_button(ui, icon, &action, false, theme::ROW_HEIGHT);
        switch.is_on ^= eye.on_hover_text(action).clicked();
        let ink = if switch.is_on { theme::inks().strong } else { theme::inks().weak };
        ui.allocate_ui(egui::vec2(theme::LABEL_WIDTH, theme::ROW_HEIGHT), |ui| {
            ui.set_width(theme::LABEL_WIDTH);
            ui.add(Label::new(RichText::new(name).color(ink)).truncate());
        });
        if switch.is_on {
            let (opacity, name) = (f64::from(switch.opacity), format!("{name} opacity"));
            let text = format!("{:.0}%", 100.0 * opacity);
            if let Some(opacity) = widgets::slider(ui, &name, opacity, 0.0..=1.0, text) {
                switch.opacity = opacity as f32;
            }
        }
    });
    switch
}

/// A row of a layer's options, with a label in the left column.
pub fn narrow_field<R>(ui: &mut Ui, label: &str, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let row = ui.horizontal(|ui| {
        let label = ui.label(RichText::new(label).color(theme::inks().weak));
        ui.add_space(theme::LABEL_WIDTH - theme::ROW_HEIGHT - GAP / 2.0 - label.rect.width());
        contents(ui)
    });
    row.inner
}
