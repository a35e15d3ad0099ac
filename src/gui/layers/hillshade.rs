//! The terrain model, lit from the upper left.

use egui::{Button, Ui};

use super::{Layer, Switch};
use crate::analysis::Picture;
use crate::geo::{Pixel, PixelRect};
use crate::gui::desk::Desk;
use crate::gui::map::Frame;
use crate::mission::{Mission, SourceEdit};
use crate::render::Shading;
use crate::workbench::{Lane, Workbench};

pub struct Hillshade;

impl Layer for Hillshade {
    fn name(&self) -> String {
        "Hillshade".into()
    }

    fn exists(&self, desk: &Desk) -> bool {
        desk.bench.mission().sources.elevation.is_some()
    }

    fn default_switch(&self, mission: &Mission) -> Switch {
        if mission.sources.scene.is_none() { Switch::on(1.0) } else { Switch::off(0.5) }
    }

    fn draw(&self, frame: &mut Frame<'_>, opacity: f32) {
        frame.picture(relief(&frame.desk.bench), Some(Shading::Relief), opacity);
    }

    /// Opening a raster has to judge whether it holds heights, and may have been wrong.
    fn options(&self, ui: &mut Ui, desk: &mut Desk) {
        let mission = desk.bench.mission();
        if mission.sources.scene.is_none() && mission.route.start.is_none() {
            let button = ui.add(Button::new("Open it as an image").small());
            let button = button.on_hover_text("If the file holds brightness, and not heights");
            desk.edit_if(button.clicked().then_some(SourceEdit::TerrainAsScene));
        }
    }

    fn describe(&self, desk: &Desk, pixel: Pixel) -> Option<String> {
        let read = desk.bench.latest_of((desk.bench.terrain().ok()??, pixel), |bench, inputs| {
            bench.derive(Lane::Quick, "Reading a height", inputs, |(terrain, pixel), _| {
                Ok(terrain.heights(PixelRect::between(pixel, pixel), 1)?[[0, 0]])
            })
        });
        Some(match read.value? {
            height if height.is_nan() => "No height".to_owned(),
            height => format!("Height {height:.1} m"),
        })
    }
}

/// None while the terrain model is being opened.
pub fn relief(bench: &Workbench) -> Option<Picture> {
    Some(Picture::Relief(bench.terrain().ok()??, bench.ruler().ok()?))
}
