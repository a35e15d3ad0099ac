//! What the pointer does on the map.

mod aligning;
mod drawing;
mod gestures;
mod options;
mod painting;
mod pins;
mod targets;

use std::path::PathBuf;

pub use aligning::show_aligned;
use egui::Key;
pub use gestures::{act, preview};
pub use options::panel;
pub use pins::Pin;

use super::icons;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    #[default]
    Select,
    Brush,
    Polygon,
    Lasso,
    Fill,
    Wand,
    Eraser,
    Split,
    Prior,
    Example,
    StudyArea,
    Start,
    Goal,
    Stop,
    Target,
    Ground,
    KeepOut,
    Allow,
    Align,
    EditStops,
    Draw,
}

/// The tool in hand, its options, and the gesture that it is in.
#[derive(Debug)]
pub struct Tools {
    active: Tool,
    /// Whether a workspace has taken hold of what the pointer is on.
    pub is_held: bool,
    /// The file of the layer that control points are for.
    pub aligned: Option<PathBuf>,
    /// The target under the pointer.
    pub pointed_target: Option<usize>,
    /// On the screen, so that a brush stays usable at every zoom.
    brush_diameter: f64,
    /// Whether painting and erasing leave other regions alone.
    locked: bool,
    /// The probability that the prior brush gives its unit.
    confidence: f64,
    /// How unlike the clicked pixel the wand lets ground be, from 0 to 1.
    tolerance: f64,
    erases_examples: bool,
    /// Of the polygon, lasso or cut being drawn.
    corners: Vec<[f64; 2]>,
    drag: Option<Drag>,
}

/// The pointer, while its button is down.
#[derive(Clone, Copy, Debug)]
struct Drag {
    began: [f64; 2],
    last: [f64; 2],
    holds: Option<Pin>,
}

const BRUSH_DIAMETERS: std::ops::RangeInclusive<f64> = 2.0..=500.0;

impl Default for Tools {
    fn default() -> Self {
        Self {
            active: Tool::Select,
            is_held: false,
            aligned: None,
            pointed_target: None,
            brush_diameter: 32.0,
            locked: false,
            confidence: 0.7,
            tolerance: 0.3,
            erases_examples: false,
            corners: Vec::new(),
            drag: None,
        }
    }
}

impl Tools {
    pub fn active(&self) -> Tool {
        self.active
    }

    pub fn pick(&mut self, tool: Tool) {
        (self.active, self.is_held) = (tool, false);
        self.abandon();
    }

    pub fn abandon(&mut self) {
        self.corners.clear();
        self.drag = None;
    }

    /// Whether dragging with the left button moves the map.
    pub fn pans(&self) -> bool {
        matches!(self.active, Tool::Select | Tool::EditStops)
            && !self.is_held
            && self.drag.is_none_or(|drag| drag.holds.is_none())
    }
}

impl Tool {
    pub const ALL: [Self; 21] = [
        Self::Select,
        Self::Brush,
        Self::Polygon,
        Self::Lasso,
        Self::Fill,
        Self::Wand,
        Self::Eraser,
        Self::Split,
        Self::Prior,
        Self::Example,
        Self::StudyArea,
        Self::Start,
        Self::Goal,
        Self::Stop,
        Self::Target,
        Self::Ground,
        Self::KeepOut,
        Self::Allow,
        Self::Align,
        Self::EditStops,
        Self::Draw,
    ];

    pub fn name(self) -> &'static str {
        self.looks().0
    }

    pub fn icon(self) -> &'static str {
        self.looks().1
    }

    pub fn key(self) -> Key {
        self.looks().2
    }

    fn looks(self) -> (&'static str, &'static str, Key) {
        match self {
            Self::Select => ("Select", icons::CURSOR, Key::V),
            Self::Brush => ("Brush", icons::PAINT_BRUSH, Key::B),
            Self::Polygon => ("Polygon", icons::POLYGON, Key::P),
            Self::Fill => ("Fill", icons::PAINT_BUCKET, Key::F),
            Self::Lasso => ("Lasso", icons::LASSO, Key::O),
            Self::Wand => ("Magic wand", icons::MAGIC_WAND, Key::W),
            Self::Split => ("Split", icons::SCISSORS, Key::X),
            Self::Example => ("Example brush", icons::EYEDROPPER, Key::M),
            Self::Eraser => ("Eraser", icons::ERASER, Key::E),
            Self::Prior => ("Prior brush", icons::PERCENT, Key::U),
            Self::StudyArea => ("Study area", icons::SELECTION, Key::A),
            Self::Start => ("Place the start", icons::CAR_PROFILE, Key::S),
            Self::Goal => ("Place the goal", icons::FLAG, Key::G),
            Self::Stop => ("Required stop", icons::MAP_PIN, Key::T),
            Self::Target => ("Place a target", icons::DIAMOND, Key::J),
            Self::Ground => ("Ground brush", icons::PAINT_ROLLER, Key::H),
            Self::KeepOut => ("Keep-out brush", icons::PROHIBIT, Key::K),
            Self::Allow => ("Keep-out eraser", icons::ERASER, Key::L),
            Self::Align => ("Align a layer", icons::CROSSHAIR, Key::C),
            Self::EditStops => ("Edit stops", icons::MAP_PIN_PLUS, Key::R),
            Self::Draw => ("Draw a route", icons::PATH, Key::D),
        }
    }

    fn instructions(self) -> &'static str {
        match self {
            Self::Select => {
                "Click the map to select and inspect what is there. Drag to pan, or to move a pin."
            }
            Self::Brush => "Drag to paint the selected region.",
            Self::Polygon => "Click the corners, then press Enter or double-click.",
            Self::Fill => "Click to fill an area up to the outlines around it.",
            Self::Lasso => "Drag around the ground that the region should get.",
            Self::Wand => "Click to take in the connected ground with a like spectrum.",
            Self::Split => "Drag a line right across a region to cut it in two.",
            Self::Example => {
                "Paint ground where you know the mineral. The classifier learns from it."
            }
            Self::Eraser => "Drag to take ground out of regions.",
            Self::Prior => {
                "Drag over regions to give them this belief. The other units share the rest."
            }
            Self::StudyArea => "Drag a rectangle. Learning and sites are limited to it.",
            Self::Start => "Click where the rover is.",
            Self::Goal => "Click where the traverse must end.",
            Self::Stop => "Click where the rover must measure. Click a stop again to remove it.",
            Self::Target => "Click to place a target. Drag one to move it.",
            Self::Ground => "Drag to give ground this type.",
            Self::KeepOut => "Drag over ground that the rover must never enter.",
            Self::Allow => "Drag over keep-out zones to open them again.",
            Self::Align => {
                "Drag from a feature of the layer to where the scene has it. One point shifts, two turn and scale, more also shear."
            }
            Self::EditStops => {
                "Drag a stop to move it, or click open ground to add one. Both pin it, and the rest is replanned."
            }
            Self::Draw => {
                "Drag from the rover, or click the corners. The route goes round obstacles and on to the goal."
            }
        }
    }

    pub fn paints_regions(self) -> bool {
        matches!(self, Self::Brush | Self::Polygon | Self::Lasso | Self::Fill | Self::Wand)
    }

    fn is_brush(self) -> bool {
        matches!(
            self,
            Self::Brush
                | Self::Eraser
                | Self::Prior
                | Self::Example
                | Self::Ground
                | Self::KeepOut
                | Self::Allow
        )
    }
}
