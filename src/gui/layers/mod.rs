//! What the map shows, and the panel that chooses it.

mod heatmap;
mod images;
mod scene;

use std::path::{Path, PathBuf};

use egui::{Label, RichText, Ui};
pub use heatmap::{Heatmap, Legend};
pub use images::{ImageLayers, ImageToDraw};
pub use scene::{SceneLayer, band_name};

use super::command::Command;
use super::desk::Desk;
use super::theme::{self, GAP};
use super::{hypotheses, icons, widgets};
use crate::mission::{Import, Mission, Sources};
use crate::scene::ClassMap;
use crate::workbench::{Outcome, Workbench};
use crate::{Shared, raster};

/// From the top of the stack down.
pub struct Layers {
    pub outlines: Layer,
    pub regions: Layer,
    pub heatmap: Heatmap,
    pub classes: Layer,
    pub class_map: Classes,
    pub relief: Layer,
    pub images: ImageLayers,
    pub scene: SceneLayer,
}

#[derive(Clone, Copy, Debug)]
pub struct Layer {
    visible: bool,
    opacity: f32,
}

/// Which map of classes is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Classes {
    Classified,
    ReferenceMinerals,
    ReferenceUnits,
}

impl Layers {
    pub fn new(mission: &Mission) -> Self {
        let has_priors = mission.regions.list.values().any(|region| region.prior.is_some());
        Self {
            outlines: Layer::shown(0.6),
            regions: Layer::shown(0.4),
            heatmap: if has_priors { Heatmap::MostProbable } else { Heatmap::Regions },
            classes: Layer::hidden(0.85),
            class_map: Classes::Classified,
            relief: Layer::hidden(0.5),
            images: ImageLayers::default(),
            scene: SceneLayer::default(),
        }
    }

    /// Makes sure that a painted prior can be seen.
    pub fn show_beliefs(&mut self) {
        (self.regions.visible, self.classes.visible) = (true, false);
        if self.heatmap == Heatmap::Regions {
            self.heatmap = Heatmap::MostProbable;
        }
    }

    /// What stands for a region in a list: its most probable unit's colour if the map shows that.
    pub fn colour_of(&self, bench: &Workbench, id: raster::Label) -> raster::Rgb {
        let (mission, beliefs) = (bench.mission(), bench.provisional_beliefs().ok());
        let colour = match self.heatmap {
            Heatmap::MostProbable => beliefs.and_then(|beliefs| {
                Some(mission.hypotheses.units[beliefs.regions.get(&id)?.favourite()?].colour)
            }),
            _ => mission.regions.list.get(&id).map(|region| region.colour),
        };
        colour.unwrap_or(theme::rgb(theme::NEUTRAL))
    }

    /// Shows what the classifier or the library makes of the scene.
    pub fn show_classified(&mut self) {
        (self.classes.visible, self.regions.visible, self.class_map) =
            (true, false, Classes::Classified);
    }

    /// Shows the terrain model or the reference map that comes from this file.
    pub fn show_source(&mut self, path: &Path, sources: &Sources) {
        let is = |source: &Option<PathBuf>| source.as_deref() == Some(path);
        self.relief.visible |= is(&sources.elevation);
        for (source, classes) in [
            (&sources.units, Classes::ReferenceUnits),
            (&sources.minerals, Classes::ReferenceMinerals),
        ] {
            if is(source) {
                (self.classes.visible, self.regions.visible, self.class_map) =
                    (true, false, classes);
            }
        }
    }

    /// The chosen map of classes, or else the first that the mission has.
    pub fn shown_classes(&self, bench: &Workbench) -> Option<Classes> {
        [self.class_map].into_iter().chain(Classes::ALL).find(|classes| classes.exists(bench))
    }
}

impl Layer {
    fn shown(opacity: f32) -> Self {
        Self { visible: true, opacity }
    }

    fn hidden(opacity: f32) -> Self {
        Self { visible: false, opacity }
    }

    /// None if it is hidden.
    pub fn opacity(self) -> Option<f32> {
        self.visible.then_some(self.opacity)
    }

    /// An eye, a name and an opacity. It tells whether the layer is shown.
    fn row(&mut self, ui: &mut Ui, name: &str) -> bool {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = GAP / 2.0;
            let (icon, action) =
                if self.visible { (icons::EYE, "Hide") } else { (icons::EYE_SLASH, "Show") };
            let action = format!("{action} {}", name.to_lowercase());
            self.visible ^= widgets::icon_button(ui, icon, &action, false, theme::ROW_HEIGHT)
                .on_hover_text(action)
                .clicked();
            let ink = if self.visible { theme::inks().strong } else { theme::inks().weak };
            let label = ui.add(Label::new(RichText::new(name).color(ink)));
            ui.add_space(theme::LABEL_WIDTH - theme::ROW_HEIGHT - label.rect.width());
            if self.visible {
                let (opacity, name) = (f64::from(self.opacity), format!("{name} opacity"));
                let changed = widgets::slider(
                    ui,
                    &name,
                    opacity,
                    0.0..=1.0,
                    format!("{:.0}%", 100.0 * opacity),
                );
                self.opacity = changed.unwrap_or(opacity) as f32;
            }
        });
        self.visible
    }
}

impl Classes {
    const ALL: [Self; 3] = [Self::Classified, Self::ReferenceMinerals, Self::ReferenceUnits];

    pub fn name(self) -> &'static str {
        match self {
            Self::Classified => "Minerals, as classified",
            Self::ReferenceMinerals => "Minerals, reference map",
            Self::ReferenceUnits => "Units, reference map",
        }
    }

    pub fn map(bench: &Workbench, classes: Self) -> Outcome<Option<Shared<ClassMap>>> {
        match classes {
            Self::Classified => bench.classified().map(Some),
            Self::ReferenceMinerals => bench.mineral_map(),
            Self::ReferenceUnits => bench.unit_map(),
        }
    }

    fn exists(self, bench: &Workbench) -> bool {
        match self {
            Self::Classified => bench.can_read(),
            Self::ReferenceMinerals => bench.mission().sources.minerals.is_some(),
            Self::ReferenceUnits => bench.mission().sources.units.is_some(),
        }
    }
}

pub fn panel(ui: &mut Ui, desk: &mut Desk) {
    widgets::section(ui, "Layers", |ui| {
        desk.icon_button(ui, icons::PLUS, Command::Import(Import::Image))
    });
    desk.layers.outlines.row(ui, "Outlines");
    // One over the other would mix into colours that neither legend has.
    if desk.layers.regions.row(ui, "Regions") {
        desk.layers.classes.visible = false;
        options(ui, |ui| heatmap_choice(ui, desk));
    }
    if let Some(current) = desk.layers.shown_classes(&desk.bench)
        && desk.layers.classes.row(ui, "Classes")
    {
        desk.layers.regions.visible = false;
        options(ui, |ui| {
            let offered = Classes::ALL.into_iter().filter(|classes| classes.exists(&desk.bench));
            let picked = widgets::choice(
                ui,
                "Class map",
                current.name(),
                offered.map(|classes| (classes, classes.name())),
            );
            desk.layers.class_map = picked.unwrap_or(current);
            if let Err(unready) = Classes::map(&desk.bench, current) {
                widgets::unready(ui, &desk.bench, "Making the map…", &unready);
            }
        });
    }
    let sources = desk.bench.mission().sources.clone();
    if sources.elevation.is_some() {
        desk.layers.relief.row(ui, "Hillshade");
    }
    images::panel(ui, desk);
    if sources.scene.is_some() && desk.layers.scene.layer.row(ui, "Scene") {
        options(ui, |ui| desk.layers.scene.options(ui, &desk.bench));
    }
}

fn heatmap_choice(ui: &mut Ui, desk: &mut Desk) {
    let current = desk.layers.heatmap;
    let offered = Heatmap::ALL.map(|heatmap| (heatmap, heatmap.name()));
    if let Some(picked) = widgets::choice(ui, "Heatmap", current.name(), offered) {
        desk.layers.heatmap = picked;
        // A colour scale cannot be read through the scene.
        if !matches!(picked, Heatmap::Regions | Heatmap::MostProbable) {
            desk.layers.regions.opacity = desk.layers.regions.opacity.max(0.75);
        }
    }
    match (current, desk.unit()) {
        (Heatmap::Regions, _) => {}
        (_, None) => widgets::hint(ui, "This needs units. Add some on the Units tab."),
        (Heatmap::Posterior, _) => hypotheses::unit_choice(ui, desk, "Unit to show"),
        (Heatmap::Gain, _) => {
            if let Err(error) =
                desk.bench.provisional_beliefs().and_then(|beliefs| beliefs.model.clone())
            {
                widgets::hint(ui, widgets::sentence(&error));
            }
        }
        _ => {}
    }
}

/// Indents a layer's options under its name.
fn options(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let margin = egui::Margin {
        left: (theme::ROW_HEIGHT + GAP / 2.0) as i8,
        bottom: GAP as i8,
        ..Default::default()
    };
    egui::Frame::new().inner_margin(margin).show(ui, contents);
}
