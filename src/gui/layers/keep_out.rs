//! Keep-out zones, and the types of ground that are forbidden.

use super::{Layer, Place, Switch, Symbol};
use crate::gui::desk::Desk;
use crate::gui::map::Frame;
use crate::gui::theme;
use crate::mission::Mission;
use crate::raster::Labels;
use crate::render::{Fill, LabelStyle};

pub struct KeepOut;

impl Layer for KeepOut {
    fn name(&self) -> String {
        "Keep-outs".into()
    }

    fn exists(&self, desk: &Desk) -> bool {
        !forbidden(desk).is_empty()
    }

    fn place(&self) -> Place {
        Place::UnderRoutes
    }

    fn default_switch(&self, _: &Mission) -> Switch {
        Switch::on(0.8)
    }

    fn draw(&self, frame: &mut Frame<'_>, opacity: f32) {
        let style = LabelStyle {
            fill: Fill::Colours(vec![(1, theme::rgb(theme::KEEP_OUT), 1.0)]),
            opacity,
            hatched: true,
            outline: theme::KEEP_OUT.to_array(),
            ..LabelStyle::default()
        };
        frame.labels(&forbidden(frame.desk), style);
        frame.symbols.push((Symbol::Stripes(theme::KEEP_OUT), "Keep out".into()));
    }
}

fn forbidden(desk: &Desk) -> Labels {
    desk.bench.memo(desk.mission(), |mission, _| mission.forbidden_ground())
}
