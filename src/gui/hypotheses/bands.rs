use std::collections::BTreeSet;

use egui::{Button, ScrollArea, Ui};

use crate::gui::desk::Desk;
use crate::gui::layers::band_name;
use crate::gui::theme;
use crate::gui::widgets::{self, field};
use crate::mission::RecognitionEdit;
use crate::quantity::count;

/// Switches bad bands off and on.
pub struct Bands {
    range_nm: [f64; 2],
}

impl Default for Bands {
    /// Where water vapour blocks the light.
    fn default() -> Self {
        Self { range_nm: [1340.0, 1450.0] }
    }
}

impl Bands {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let Ok(image) = desk.bench.required_image() else { return };
        let (bands, old) = (image.bands(), desk.mission().recognition.switched_bands.clone());
        let is_good = |band: usize| bands[band].flagged_bad == old.contains(&band);
        let mut switched = old.clone();
        let mut set = |band: usize, good: bool| match bands[band].flagged_bad == good {
            true => switched.insert(band),
            false => switched.remove(&band),
        };

        let good = (0..bands.len()).filter(|&band| is_good(band)).count();
        let mut resets = false;
        widgets::section(ui, &format!("{good} of {} in use", count(bands.len(), "band")), |ui| {
            let choose = ui.add(Button::new("Choose").small()).accessible_name("Choose bands");
            egui::Popup::menu(&choose)
                .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
                .show(|ui| {
                    let list = ScrollArea::vertical().max_height(ui.spacing().combo_height);
                    list.show_rows(ui, theme::ROW_HEIGHT, bands.len(), |ui, visible| {
                        for band in visible {
                            let mut good = is_good(band);
                            ui.checkbox(&mut good, band_name(&image, band));
                            set(band, good);
                        }
                    });
                });
            ui.add_space(theme::GAP / 2.0);
            resets = !old.is_empty() && ui.add(Button::new("As in the file").small()).clicked();
        });
        if bands.iter().any(|band| band.wavelength_nm.is_some()) {
            field(ui, "Between", |ui| {
                for (end, name) in
                    self.range_nm.iter_mut().zip(["First band to switch", "Last band to switch"])
                {
                    *end = widgets::number(ui, name, *end, 0.0..=1e6, " nm").unwrap_or(*end);
                }
            });
            field(ui, "", |ui| {
                let is_inside = |&band: &usize| {
                    bands[band]
                        .wavelength_nm
                        .is_some_and(|nm| (self.range_nm[0]..=self.range_nm[1]).contains(&nm))
                };
                for (text, good) in [("Switch off", false), ("Switch on", true)] {
                    if ui.button(text).clicked() {
                        for band in (0..bands.len()).filter(is_inside) {
                            set(band, good);
                        }
                    }
                }
            });
        }
        let switched = if resets { BTreeSet::new() } else { switched };
        desk.edit_if((switched != old).then_some(RecognitionEdit::SwitchedBands(switched)));
    }
}
