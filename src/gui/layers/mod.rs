//! What the map shows: a list of layers, each with a switch, a way to draw it and a legend.
//!
//! A new layer is a file that implements [`Layer`], and a line in [`all`].

mod classes;
mod contours;
mod examples;
mod ground_types;
mod heatmap;
mod hillshade;
mod images;
mod isochrones;
mod keep_out;
mod legend;
mod panel;
mod references;
mod regions;
mod scene;
mod sites;
mod targets;
mod tilt;
mod undrivable;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use classes::{ClassLayer, Classes};
use egui::{Id, Ui};
pub use ground_types::{GroundTypeLayer, ground_colour};
use heatmap::Heatmap;
use hillshade::Hillshade;
pub use legend::{Legend, Symbol};
pub use panel::panel;
use regions::RegionFill;
pub use scene::band_name;
pub use targets::{Targets, visited_pixels};

use super::desk::Desk;
use super::map::Frame;
use super::theme;
use crate::geo::Pixel;
use crate::mission::{Mission, Sources};
use crate::raster::{Label, Rgb};
use crate::workbench::Workbench;

/// One kind of thing on the map. It holds no state: what the scientist chooses is in [`Layers`].
pub trait Layer {
    /// What the list calls it.
    fn name(&self) -> String;

    /// What its switch and its textures are kept under.
    fn id(&self) -> Id {
        Id::unique(self.name())
    }

    /// Whether the mission has anything for it. If not, it is neither listed nor drawn.
    fn exists(&self, desk: &Desk) -> bool;

    /// Which maps it is on.
    fn place(&self) -> Place {
        Place::Everywhere
    }

    /// How it is shown until the scientist says otherwise.
    fn default_switch(&self, mission: &Mission) -> Switch;

    /// Draws it, and adds its legend.
    fn draw(&self, frame: &mut Frame<'_>, opacity: f32);

    /// The controls under its row, while it is shown.
    fn options(&self, _ui: &mut Ui, _desk: &mut Desk) {}

    /// What it has at a pixel, for the status bar.
    fn describe(&self, _desk: &Desk, _pixel: Pixel) -> Option<String> {
        None
    }
}

/// The layers that the mission has, from the top of the stack down.
pub fn all(desk: &Desk) -> Vec<Box<dyn Layer>> {
    fn one(layer: impl Layer + 'static) -> Vec<Box<dyn Layer>> {
        vec![Box::new(layer)]
    }
    let sources = &desk.bench.mission().sources;
    let layers = [
        one(Targets),
        one(sites::Sites),
        references::each(sources),
        one(keep_out::KeepOut),
        one(undrivable::Undrivable),
        one(isochrones::Isochrones),
        one(contours::Contours),
        one(tilt::Tilt),
        one(GroundTypeLayer),
        one(examples::Examples),
        one(regions::Outlines),
        one(RegionFill),
        one(ClassLayer),
        one(Hillshade),
        images::each(sources),
        one(scene::Scene),
    ];
    layers.into_iter().flatten().filter(|layer| layer.exists(desk)).collect()
}

/// Which maps a layer is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Everywhere,
    /// Those that are about driving.
    UnderRoutes,
    /// The same, where no route hides it.
    OverRoutes,
}

/// Whether a layer is shown, and how strongly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Switch {
    is_on: bool,
    opacity: f32,
}

/// What the scientist has chosen to see.
pub struct Layers {
    switches: HashMap<Id, Switch>,
    heatmap: Heatmap,
    classes: Classes,
    images: HashMap<PathBuf, images::Look>,
    scene: scene::Look,
    /// Or none for one that suits the view.
    contour_interval_m: Option<f64>,
}

impl Switch {
    fn on(opacity: f32) -> Self {
        Self { is_on: true, opacity }
    }

    fn off(opacity: f32) -> Self {
        Self { is_on: false, opacity }
    }
}

impl Layers {
    pub fn new(mission: &Mission) -> Self {
        let has_priors = mission.regions.list.values().any(|region| region.prior.is_some());
        Self {
            switches: HashMap::new(),
            heatmap: if has_priors { Heatmap::MostProbable } else { Heatmap::Regions },
            classes: Classes::Classified,
            images: HashMap::new(),
            scene: scene::Look::default(),
            contour_interval_m: None,
        }
    }

    /// What stands for a region in a list: its most probable unit's colour if the map shows that.
    pub fn colour_of(&self, bench: &Workbench, id: Label) -> Rgb {
        let (mission, beliefs) = (bench.mission(), bench.provisional_beliefs().ok());
        let colour = match self.heatmap {
            Heatmap::MostProbable => beliefs.and_then(|beliefs| {
                Some(mission.hypotheses.units[beliefs.regions.get(&id)?.favourite()?].colour)
            }),
            _ => mission.regions.list.get(&id).map(|region| region.colour),
        };
        colour.unwrap_or(theme::rgb(theme::NEUTRAL))
    }
}

/// None if the layer is hidden.
pub fn opacity(desk: &Desk, layer: &dyn Layer) -> Option<f32> {
    let switch = switch(desk, layer);
    switch.is_on.then_some(switch.opacity)
}

fn switch(desk: &Desk, layer: &dyn Layer) -> Switch {
    let chosen = desk.layers.switches.get(&layer.id()).copied();
    chosen.unwrap_or_else(|| layer.default_switch(desk.bench.mission()))
}

/// Regions and classes take turns, as one over the other would mix into colours of neither legend.
fn set_switch(desk: &mut Desk, layer: &dyn Layer, switch: Switch) {
    desk.layers.switches.insert(layer.id(), switch);
    let rivals: [[&dyn Layer; 2]; 2] = [[&RegionFill, &ClassLayer], [&ClassLayer, &RegionFill]];
    for [own, rival] in rivals {
        if switch.is_on && own.id() == layer.id() {
            set_switch(desk, rival, Switch { is_on: false, ..self::switch(desk, rival) });
        }
    }
}

/// Makes sure that a layer is shown.
pub fn show(desk: &mut Desk, layer: &dyn Layer) {
    set_switch(desk, layer, Switch { is_on: true, ..switch(desk, layer) });
}

/// Makes sure that a painted prior can be seen.
pub fn show_beliefs(desk: &mut Desk) {
    show(desk, &RegionFill);
    if desk.layers.heatmap == Heatmap::Regions {
        desk.layers.heatmap = Heatmap::MostProbable;
    }
}

/// Shows what the classifier or the library makes of the scene.
pub fn show_classified(desk: &mut Desk) {
    desk.layers.classes = Classes::Classified;
    show(desk, &ClassLayer);
}

/// Shows the terrain model or the reference map that comes from this file.
pub fn show_source(desk: &mut Desk, path: &Path) {
    let Sources { elevation, units, minerals, .. } = &*desk.mission().sources;
    let is = |source: &Option<PathBuf>| source.as_deref() == Some(path);
    if is(elevation) {
        show(desk, &Hillshade);
    }
    for (source, classes) in
        [(units, Classes::ReferenceUnits), (minerals, Classes::ReferenceMinerals)]
    {
        if is(source) {
            desk.layers.classes = classes;
            show(desk, &ClassLayer);
        }
    }
}
