//! The ground that the vehicle cannot be on: too steep, unknown, or within its margin.

use super::{Layer, Place, Switch, Symbol};
use crate::analysis::{Picture, TerrainLayer};
use crate::gui::desk::Desk;
use crate::gui::map::Frame;
use crate::gui::theme;
use crate::mission::Mission;
use crate::render::Shading;
use crate::workbench::Lane;

pub struct Undrivable;

impl Layer for Undrivable {
    fn name(&self) -> String {
        "Undrivable".into()
    }

    fn exists(&self, desk: &Desk) -> bool {
        let mission = desk.bench.mission();
        mission.sources.elevation.is_some()
            || mission.onboard.is_some()
            || mission.route.rover.margin_m > 0.0
    }

    fn place(&self) -> Place {
        Place::UnderRoutes
    }

    fn default_switch(&self, _: &Mission) -> Switch {
        Switch::on(0.55)
    }

    fn draw(&self, frame: &mut Frame<'_>, opacity: f32) {
        let bench = &frame.desk.bench;
        // Keep-outs have a layer of their own, and where the scene has no data there is no map.
        let ground = bench.terrain_layer(TerrainLayer::Undrivable).and_then(|all| {
            let surface = bench.surface()?;
            let inputs = (all, surface.keep_out.clone(), surface.no_data.clone());
            bench.derive(
                Lane::Quick,
                "Mapping the ground",
                inputs,
                |(all, keep_out, no_data), _| Ok(all.without(&keep_out).without(&no_data).into()),
            )
        });
        let shading = Shading::Mask(theme::UNDRIVABLE.to_array());
        frame.picture(ground.ok().map(Picture::Values), Some(shading), opacity);
        frame.symbols.push((Symbol::Area(theme::UNDRIVABLE), "Undrivable".into()));
    }
}
