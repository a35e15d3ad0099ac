//! The Hypotheses workspace: regions and their priors, units and their minerals, and the model.

mod model;
mod plots;
mod regions;
mod units;

use egui::Ui;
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
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Tab {
    #[default]
    Regions,
    Units,
    Model,
}

impl Panels for HypothesesPanels {
    fn inspector(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let tabs = [(Tab::Regions, "Regions"), (Tab::Units, "Units"), (Tab::Model, "Model")];
        self.tab = widgets::segments(ui, self.tab, &tabs).unwrap_or(self.tab);
        match self.tab {
            Tab::Regions => self.regions.show(ui, desk),
            Tab::Units => self.units.show(ui, desk),
            Tab::Model => model::show(ui, desk),
        }
    }

    fn plots(&mut self, ui: &mut Ui, desk: &mut Desk) {
        ui.columns_const(|[left, right]| {
            plots::spectrum(left, desk);
            plots::gain(right, desk);
        });
    }

    fn map(&mut self, ui: &mut Ui, desk: &mut Desk, map: &mut Map) {
        map.show(ui, desk, Contents::default(), |_, _| {});
    }
}
