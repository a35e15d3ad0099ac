//! The places where the planner may stop.

use super::{Layer, Place, Switch, Symbol};
use crate::gui::desk::Desk;
use crate::gui::map::Frame;
use crate::gui::theme;
use crate::mission::Mission;

pub struct Sites;

impl Layer for Sites {
    fn name(&self) -> String {
        "Sites".into()
    }

    fn exists(&self, desk: &Desk) -> bool {
        let route = &desk.bench.mission().route;
        route.start.is_some() && !route.targets_only
    }

    fn place(&self) -> Place {
        Place::UnderRoutes
    }

    fn default_switch(&self, mission: &Mission) -> Switch {
        Switch { is_on: !mission.regions.list.is_empty(), opacity: 1.0 }
    }

    fn draw(&self, frame: &mut Frame<'_>, _: f32) {
        frame.canvas.sites(frame.desk);
        frame.symbols.push((Symbol::Dot(theme::SITE), "Site".into()));
    }
}
