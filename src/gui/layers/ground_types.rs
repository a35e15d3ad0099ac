//! The types of ground, each in its colour.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Layer, Legend, Place, Switch};
use crate::Shared;
use crate::geo::Pixel;
use crate::gui::desk::Desk;
use crate::gui::map::Frame;
use crate::gui::theme;
use crate::mission::{GroundTypes, Mission};
use crate::raster::{Rgb, category_colour};
use crate::render::{Fill, LabelStyle};
use crate::workbench::Lane;

pub struct GroundTypeLayer;

/// The colour of the type at an index. It is paler than those of regions, units and minerals.
pub fn ground_colour(index: usize) -> Rgb {
    theme::rgb(theme::colour(category_colour(index)).lerp_to_gamma(theme::MARK, 0.3))
}

impl Layer for GroundTypeLayer {
    fn name(&self) -> String {
        "Ground types".into()
    }

    fn exists(&self, desk: &Desk) -> bool {
        !desk.bench.mission().ground_types.list.is_empty()
    }

    fn place(&self) -> Place {
        Place::UnderRoutes
    }

    fn default_switch(&self, _: &Mission) -> Switch {
        Switch::on(0.3)
    }

    fn draw(&self, frame: &mut Frame<'_>, opacity: f32) {
        let (bench, focus) = (&frame.desk.bench, &frame.desk.focus);
        let types = &bench.mission().ground_types;
        let colour = |index| (GroundTypes::label(index), ground_colour(index), 1.0);
        let selected = focus.ground_type.filter(|_| focus.is_on_ground());
        let style = LabelStyle {
            fill: Fill::Colours((0..types.list.len()).map(colour).collect()),
            opacity,
            outline: theme::NIGHT.gamma_multiply(opacity).to_array(),
            highlight: selected.map(|index| (GroundTypes::label(index), theme::MARK.to_array())),
            ..LabelStyle::default()
        };
        frame.labels(&types.map, style);

        let map = bench.history.settled().ground_types.map.clone();
        let pixels = bench.derive(Lane::Medium, "Counting ground types", map, |map, _| {
            Ok(Shared::from(map.counts(map.bounds())))
        });
        let pixels = pixels.unwrap_or_default();
        let listed = types.list.iter().enumerate();
        let keys = listed
            .sorted_by_key(|&(index, _)| Reverse(pixels.get(&GroundTypes::label(index))))
            .map(|(index, kind)| (ground_colour(index), kind.name.clone()));
        frame.legends.push(Legend::Keys { title: self.name(), keys: keys.collect() });
    }

    fn describe(&self, desk: &Desk, pixel: Pixel) -> Option<String> {
        let types = &desk.bench.mission().ground_types;
        Some(format!("Ground: {}", types.of_label(types.map.get(pixel))?.name))
    }
}
