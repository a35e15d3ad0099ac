//! The regions: their outlines, and what fills them.

use egui::Ui;

use super::heatmap::Heatmap;
use super::{Layer, Switch, set_switch, switch};
use crate::geo::Pixel;
use crate::gui::desk::Desk;
use crate::gui::map::Frame;
use crate::gui::{hypotheses, theme, widgets};
use crate::mission::Mission;
use crate::render::LabelStyle;

pub struct Outlines;

pub struct RegionFill;

fn exist(desk: &Desk) -> bool {
    !desk.bench.mission().regions.list.is_empty()
}

impl Layer for Outlines {
    fn name(&self) -> String {
        "Outlines".into()
    }

    fn exists(&self, desk: &Desk) -> bool {
        exist(desk)
    }

    fn default_switch(&self, _: &Mission) -> Switch {
        Switch::on(0.6)
    }

    fn draw(&self, frame: &mut Frame<'_>, opacity: f32) {
        let style = LabelStyle {
            outline: theme::NIGHT.gamma_multiply(opacity).to_array(),
            highlight: frame.desk.region().map(|id| (id, theme::MARK.to_array())),
            ..LabelStyle::default()
        };
        frame.labels(&frame.desk.bench.mission().regions.map, style);
    }
}

impl Layer for RegionFill {
    fn name(&self) -> String {
        "Regions".into()
    }

    fn exists(&self, desk: &Desk) -> bool {
        exist(desk)
    }

    fn default_switch(&self, _: &Mission) -> Switch {
        Switch::on(0.4)
    }

    fn draw(&self, frame: &mut Frame<'_>, opacity: f32) {
        let (desk, contents) = (frame.desk, frame.contents);
        if contents.legend.is_some() {
            return;
        }
        let beliefs = contents.beliefs.clone().or_else(|| desk.bench.provisional_beliefs().ok());
        let mission = desk.bench.mission();
        let (fill, legend) = desk.layers.heatmap.paint(mission, beliefs.as_deref(), desk.unit());
        frame.labels(&mission.regions.map, LabelStyle { fill, opacity, ..LabelStyle::default() });
        frame.legends.extend(legend);
    }

    fn options(&self, ui: &mut Ui, desk: &mut Desk) {
        let current = desk.layers.heatmap;
        let offered = Heatmap::ALL.map(|heatmap| (heatmap, heatmap.name()));
        if let Some(picked) = widgets::choice(ui, "Heatmap", current.name(), offered) {
            desk.layers.heatmap = picked;
            // A colour scale cannot be read through the scene.
            if !matches!(picked, Heatmap::Regions | Heatmap::MostProbable) {
                set_switch(desk, self, Switch::on(switch(desk, self).opacity.max(0.75)));
            }
        }
        match (current, desk.unit()) {
            (Heatmap::Regions, _) => {}
            (_, None) => widgets::hint(ui, "This needs units. Add some on the Units tab."),
            (Heatmap::Posterior, _) => hypotheses::unit_choice(ui, desk, "Unit to show"),
            (Heatmap::Gain, _) => {
                let beliefs = desk.bench.provisional_beliefs();
                if let Err(error) = beliefs.and_then(|beliefs| beliefs.model.clone()) {
                    widgets::hint(ui, widgets::sentence(&error));
                }
            }
            _ => {}
        }
    }

    fn describe(&self, desk: &Desk, pixel: Pixel) -> Option<String> {
        let regions = &desk.bench.mission().regions;
        Some(regions.list.get(&regions.map.get(pixel))?.name.clone())
    }
}
