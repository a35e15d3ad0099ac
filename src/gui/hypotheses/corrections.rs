//! What the scene's file does not state.

use egui::{Button, Ui};
use itertools::Itertools;
use ndarray::Array1;

use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::widgets::{self, field, number};
use crate::mission::{Import, SourceEdit};
use crate::scene::Corrections;
use crate::workbench::Workbench;

/// What evenly spaced bands are first taken to cover: the range of AVIRIS and its kin.
const USUAL_RANGE_NM: [f64; 2] = [400.0, 2500.0];

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    let Some(Some(stored)) = desk.bench.latest(Workbench::stored_image).value else { return };
    let old = desk.bench.mission().sources.corrections.clone();
    let (mut new, (fill, scale)) = (old.clone(), stored.fill_and_scale());
    widgets::section(ui, "How the scene is read", |ui| {
        if old != Corrections::default()
            && ui
                .add(Button::new("As in the file").small())
                .accessible_name("Read the scene as in the file")
                .clicked()
        {
            new = Corrections::default();
        }
    });

    for sentence in stored.assumptions() {
        widgets::hint(ui, sentence);
    }

    let stated = new
        .fill
        .or(fill.filter(|fill| fill.is_finite()))
        .map(|fill| format!("{fill:?}").trim_end_matches(".0").to_owned())
        .unwrap_or_default();
    match field(ui, "Fill value", |ui| {
        widgets::text_field(ui, "Fill value", &stated, "The file does not say")
    })
    .as_deref()
    .map(str::trim)
    {
        Some("") => new.fill = None,
        // What is not a number is refused by the mission, which says why.
        Some(text) => {
            new.fill =
                Some(text.replace('\u{2212}', "-").replace(',', ".").parse().unwrap_or(f64::NAN))
        }
        None => {}
    }
    field(ui, "Scale", |ui| {
        ui.label("divide by");
        new.scale = number(ui, "Scale", new.scale.unwrap_or(scale), 1e-12..=1e12, "").or(new.scale);
    });

    let own = stored.bands().iter().map(|band| band.wavelength_nm).collect::<Option<Vec<_>>>();
    let known = new.wavelengths_nm.clone().or(own).map(|all| [all[0], all[all.len() - 1]]);
    let mut range = known;
    field(ui, "Wavelengths", |ui| match &mut range {
        Some(ends) => {
            for (end, name) in ends.iter_mut().zip_eq(["First wavelength", "Last wavelength"]) {
                *end = number(ui, name, *end, 1.0..=1e6, " nm").unwrap_or(*end);
            }
        }
        None => range = ui.button("Space them evenly").clicked().then_some(USUAL_RANGE_NM),
    });
    if let Some([first, last]) = range.filter(|_| range != known) {
        new.wavelengths_nm = Some(Array1::linspace(first, last, stored.bands().len()).to_vec());
    }
    field(ui, "", |ui| {
        desk.button(ui, Button::new("Import a list…"), Command::Import(Import::Wavelengths))
    });
    desk.edit_if((new != old).then_some(SourceEdit::Corrections(new)));
}
