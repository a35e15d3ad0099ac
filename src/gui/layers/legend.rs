//! What explains the map's colours and marks.

use egui::Color32;

use crate::raster::{ColourMap, Rgb};

pub enum Legend {
    Scale { title: String, colours: ColourMap, ends: [String; 2] },
    Keys { title: String, keys: Vec<(Rgb, String)> },
}

/// How a layer marks the map, for the key that all such layers share.
#[derive(Clone, Copy)]
pub enum Symbol {
    Area(Color32),
    Stripes(Color32),
    Line(Color32),
    Dot(Color32),
    Target { is_visited: bool, is_required: bool },
}
