//! The ground that is painted as examples of minerals, while more is being painted.

use super::{Layer, Switch};
use crate::gui::desk::Desk;
use crate::gui::map::Frame;
use crate::gui::theme;
use crate::gui::tools::Tool;
use crate::mission::Mission;
use crate::render::{Fill, LabelStyle};

pub struct Examples;

impl Layer for Examples {
    fn name(&self) -> String {
        "Examples".into()
    }

    fn exists(&self, desk: &Desk) -> bool {
        desk.tools.active() == Tool::Example
    }

    fn default_switch(&self, _: &Mission) -> Switch {
        Switch::on(0.9)
    }

    fn draw(&self, frame: &mut Frame<'_>, opacity: f32) {
        let mission = frame.desk.bench.mission();
        let minerals = mission.hypotheses.minerals.iter().zip(1..);
        let fill = Fill::Colours(minerals.map(|(own, label)| (label, own.colour, 1.0)).collect());
        let style =
            LabelStyle { fill, opacity, outline: theme::MARK.to_array(), ..LabelStyle::default() };
        frame.labels(&mission.recognition.examples, style);
    }
}
