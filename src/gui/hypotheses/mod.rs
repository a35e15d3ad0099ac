//! The Hypotheses workspace: regions and their priors, units and their minerals, and the model.

mod bands;
mod corrections;
mod gain;
mod grid;
mod instrument;
mod library;
mod minerals;
mod model;
mod regions;
mod spectra;
mod trust;
mod units;

use egui::Ui;
pub use minerals::mineral_choice;
pub use model::pixel_size;
pub use units::{offer_units, unit_choice};

use super::desk::Desk;
use super::document::Panels;
use super::map::{Contents, Map};
use super::widgets;

#[derive(Default)]
pub struct HypothesesPanels {
    tab: Tab,
    regions: regions::RegionsTab,
    units: units::UnitsTab,
    minerals: minerals::MineralsTab,
    spectra: spectra::Spectra,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Tab {
    #[default]
    Regions,
    Units,
    Minerals,
    Model,
}

impl Panels for HypothesesPanels {
    fn inspector(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let tabs = [
            (Tab::Regions, "Regions"),
            (Tab::Units, "Units"),
            (Tab::Minerals, "Minerals"),
            (Tab::Model, "Model"),
        ];
        self.tab = widgets::segments(ui, self.tab, &tabs).unwrap_or(self.tab);
        match self.tab {
            Tab::Regions => self.regions.show(ui, desk),
            Tab::Units => self.units.show(ui, desk),
            Tab::Minerals => self.minerals.show(ui, desk, &mut self.spectra),
            Tab::Model => model::show(ui, desk),
        }
    }

    fn plots(&mut self, ui: &mut Ui, desk: &mut Desk) {
        match self.tab {
            Tab::Minerals => self.spectra.show(ui, desk),
            Tab::Model => trust::plots(ui, desk),
            Tab::Regions | Tab::Units => ui.columns_const(|[left, right]| {
                self.spectra.show(left, desk);
                gain::show(right, desk);
            }),
        }
    }

    fn map(&mut self, ui: &mut Ui, desk: &mut Desk, map: &mut Map) {
        map.show(ui, desk, Contents::default(), |canvas, _| self.spectra.mark_pixels(canvas));
    }
}
