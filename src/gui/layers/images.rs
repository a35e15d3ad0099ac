//! Further images, each over the scene at its own resolution.

use std::path::PathBuf;

use egui::{Button, Id, Ui};

use super::panel::narrow_field;
use super::scene::choose_bands;
use super::{Layer, Switch, set_switch};
use crate::Shared;
use crate::analysis::{Picture, usual_bands};
use crate::disk::file_name;
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::map::Frame;
use crate::gui::tools::Tool;
use crate::gui::widgets;
use crate::mission::{Mission, SourceEdit, Sources};
use crate::raster::Stretch;
use crate::render::Shading;
use crate::workbench::Lane;

struct FurtherImage {
    index: usize,
    path: PathBuf,
}

/// How one is shown.
#[derive(Clone, Copy)]
pub struct Look {
    bands: Option<[usize; 3]>,
    clip_percent: f64,
}

pub fn each(sources: &Sources) -> Vec<Box<dyn Layer>> {
    let paths = sources.images.iter().cloned().enumerate().rev();
    paths.map(|(index, path)| Box::new(FurtherImage { index, path }) as _).collect()
}

impl FurtherImage {
    fn look(&self, desk: &Desk) -> Look {
        let chosen = desk.layers.images.get(&self.path).copied();
        chosen.unwrap_or(Look { bands: None, clip_percent: 1.0 })
    }
}

impl Layer for FurtherImage {
    fn name(&self) -> String {
        format!("Image {}", self.index + 1)
    }

    fn id(&self) -> Id {
        Id::unique(&self.path)
    }

    fn exists(&self, desk: &Desk) -> bool {
        desk.bench.mission().sources.images.get(self.index) == Some(&self.path)
    }

    fn default_switch(&self, _: &Mission) -> Switch {
        Switch::on(1.0)
    }

    fn draw(&self, frame: &mut Frame<'_>, opacity: f32) {
        let (bench, look) = (&frame.desk.bench, self.look(frame.desk));
        let Ok(overlay) = bench.overlay(self.index) else { return };
        let bands = look.bands.unwrap_or_else(|| usual_bands(overlay.image()));
        let whole = Picture::Bands(overlay.image().clone(), bands);
        let inputs = (whole, overlay.image().grid().bounds());
        let sample = bench.derive_of(
            self.index,
            Lane::Quick,
            "Sampling an image",
            inputs,
            |(whole, area), _| whole.sorted_sample(area, None).map(Shared::from),
        );
        let stretch = |sorted: &Vec<f32>| match overlay.has_palette() {
            true => Stretch { low: 0.0, high: 255.0 },
            false => Stretch::clipping(sorted, look.clip_percent as f32),
        };
        let stretches = sample.ok().map(|sample| sample.each_ref().map(stretch));
        let shading = stretches.map(|stretches| Shading::FalseColour { stretches, gamma: 1.0 });
        frame.picture(Some(Picture::Overlay(overlay, bands)), shading, opacity);
    }

    fn options(&self, ui: &mut Ui, desk: &mut Desk) {
        let (mut look, name) = (self.look(desk), self.name());
        widgets::hint(ui, file_name(&self.path));
        match desk.bench.overlay(self.index) {
            Ok(overlay) if overlay.image().bands().len() > 3 => {
                let bands = look.bands.get_or_insert_with(|| usual_bands(overlay.image()));
                choose_bands(ui, overlay.image(), bands, &["Red", "Green", "Blue"]);
            }
            Ok(_) => {}
            Err(unready) => widgets::unready(ui, &desk.bench, "Opening…", &unready),
        }
        let (clip, label) = (look.clip_percent, format!("{name} clipped at each end"));
        let slider =
            |ui: &mut Ui| widgets::slider(ui, &label, clip, 0.0..=10.0, format!("{clip:.1}%"));
        if !desk.bench.overlay(self.index).is_ok_and(|overlay| overlay.has_palette()) {
            look.clip_percent = narrow_field(ui, "Clip", slider).unwrap_or(clip);
        }
        desk.layers.images.insert(self.path.clone(), look);
        ui.horizontal(|ui| {
            let align = ui.add(Button::new("Align").small());
            if align.on_hover_text("Move it onto the scene with control points").clicked() {
                // The scene must show through what is to be aligned with it.
                set_switch(desk, self, Switch::on(0.5));
                desk.tools.aligned = Some(self.path.clone());
                desk.commands.push(Command::Tool(Tool::Align));
            }
            let remove =
                ui.add(Button::new("Remove").small()).accessible_name(format!("Remove {name}"));
            desk.edit_if(remove.clicked().then(|| SourceEdit::RemoveImage(self.path.clone())));
        });
    }
}
