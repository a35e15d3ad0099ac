//! Further images, each over the scene at its own resolution.

use std::collections::HashMap;
use std::path::PathBuf;

use egui::{Button, Ui};

use super::scene::{choose_bands, narrow_field};
use super::{Layer, options};
use crate::Shared;
use crate::analysis::{Picture, usual_bands};
use crate::disk::file_name;
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::tools::Tool;
use crate::gui::widgets;
use crate::mission::SourceEdit;
use crate::raster::Stretch;
use crate::render::Shading;
use crate::workbench::{Lane, Workbench};

/// How each of the mission's further images is shown.
#[derive(Default)]
pub struct ImageLayers(HashMap<PathBuf, Look>);

#[derive(Clone, Copy)]
struct Look {
    layer: Layer,
    bands: Option<[usize; 3]>,
    clip_percent: f64,
}

/// What the map needs to draw one.
pub struct ImageToDraw {
    pub picture: Picture,
    /// The pixels of its grid along a side of one of the scene's.
    pub fineness: u32,
    pub shading: Option<Shading>,
    pub opacity: f32,
}

impl Default for Look {
    fn default() -> Self {
        Self { layer: Layer::shown(1.0), bands: None, clip_percent: 1.0 }
    }
}

impl ImageLayers {
    /// None while it is hidden or being opened.
    pub fn to_draw(&self, bench: &Workbench, index: usize) -> Option<ImageToDraw> {
        let look = self.0.get(&bench.mission().sources.images[index]).copied().unwrap_or_default();
        let (opacity, overlay) = (look.layer.opacity()?, bench.overlay(index).ok()?);
        let (fineness, bands) =
            (overlay.fineness(), look.bands.unwrap_or_else(|| usual_bands(overlay.image())));
        let whole = Picture::Bands(overlay.image().clone(), bands);
        let inputs = (whole, overlay.image().grid().bounds());
        let sample =
            bench.derive_of(index, Lane::Quick, "Sampling an image", inputs, |(whole, area), _| {
                whole.sorted_sample(area, None).map(Shared::from)
            });
        let stretches = sample.ok().map(|sample| {
            sample.each_ref().map(|sorted| Stretch::clipping(sorted, look.clip_percent as f32))
        });
        let shading = stretches.map(|stretches| Shading::FalseColour { stretches, gamma: 1.0 });
        Some(ImageToDraw { picture: Picture::Overlay(overlay, bands), fineness, shading, opacity })
    }

    /// Lets the scene show through an image that is about to be aligned with it.
    pub fn thin(&mut self, path: PathBuf) {
        self.0.entry(path).or_default().layer = Layer::shown(0.5);
    }
}

pub fn panel(ui: &mut Ui, desk: &mut Desk) {
    for (index, path) in desk.mission().sources.images.iter().enumerate().rev() {
        let mut look = desk.layers.images.0.get(path).copied().unwrap_or_default();
        let (mut aligns, name) = (false, format!("Image {}", index + 1));
        if look.layer.row(ui, &name) {
            ui.push_id(index, |ui| {
                options(ui, |ui| {
                    widgets::hint(ui, file_name(path));
                    match desk.bench.overlay(index) {
                        Ok(overlay) if overlay.image().bands().len() > 3 => {
                            let bands =
                                look.bands.get_or_insert_with(|| usual_bands(overlay.image()));
                            choose_bands(ui, overlay.image(), bands, &["Red", "Green", "Blue"]);
                        }
                        Ok(_) => {}
                        Err(unready) => widgets::unready(ui, &desk.bench, "Opening…", &unready),
                    }
                    let clip = look.clip_percent;
                    let slider = |ui: &mut Ui| {
                        widgets::slider(
                            ui,
                            &format!("{name} clipped at each end"),
                            clip,
                            0.0..=10.0,
                            format!("{clip:.1}%"),
                        )
                    };
                    look.clip_percent = narrow_field(ui, "Clip", slider).unwrap_or(clip);
                    ui.horizontal(|ui| {
                        aligns = ui
                            .add(Button::new("Align").small())
                            .on_hover_text("Move it onto the scene with control points")
                            .clicked();
                        let removes = ui
                            .add(Button::new("Remove").small())
                            .accessible_name(format!("Remove {name}"))
                            .clicked();
                        desk.edit_if(removes.then(|| SourceEdit::RemoveImage(path.clone())));
                    });
                })
            });
        }
        desk.layers.images.0.insert(path.clone(), look);
        if aligns {
            desk.layers.images.thin(path.clone());
            desk.tools.aligned = Some(path.clone());
            desk.commands.push(Command::Tool(Tool::Align));
        }
    }
}
