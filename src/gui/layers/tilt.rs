//! How far the vehicle would lean, up to its limit.

use super::{Layer, Legend, Switch};
use crate::analysis::{Picture, TerrainLayer};
use crate::geo::Pixel;
use crate::gui::desk::Desk;
use crate::gui::map::Frame;
use crate::mission::Mission;
use crate::raster::{ColourMap, Ratio, Stretch};
use crate::render::Shading;

pub struct Tilt;

const COLOURS: ColourMap = ColourMap::Cividis;

impl Layer for Tilt {
    fn name(&self) -> String {
        "Tilt".into()
    }

    fn exists(&self, desk: &Desk) -> bool {
        desk.bench.mission().sources.elevation.is_some()
    }

    fn default_switch(&self, _: &Mission) -> Switch {
        Switch::off(0.7)
    }

    fn draw(&self, frame: &mut Frame<'_>, opacity: f32) {
        let bench = &frame.desk.bench;
        let limit_deg = bench.mission().route.rover.max_slope_deg;
        let stretch = Stretch { low: 0.0, high: limit_deg as f32 };
        let shading = Shading::Ratio { ratio: Ratio::OF_TWO, stretch, colours: COLOURS };
        let picture = bench.terrain_layer(TerrainLayer::Tilt).ok().map(Picture::Values);
        frame.picture(picture, Some(shading), opacity);
        let ends = ["0°".to_owned(), format!("{limit_deg:.0}°, the limit")];
        frame.legends.push(Legend::Scale { title: self.name(), colours: COLOURS, ends });
    }

    fn describe(&self, desk: &Desk, pixel: Pixel) -> Option<String> {
        let tilt_deg = desk.bench.surface().ok()?.tilt_deg(pixel.centre());
        (!tilt_deg.is_nan()).then(|| format!("Tilt {tilt_deg:.1}°"))
    }
}
