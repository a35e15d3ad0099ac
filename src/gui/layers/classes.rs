//! A map of minerals or units: the classifier's, or a reference.

use std::cmp::Reverse;

use egui::Ui;
use itertools::Itertools;

use super::{Layer, Legend, Switch, opacity};
use crate::Shared;
use crate::geo::Pixel;
use crate::gui::desk::Desk;
use crate::gui::map::Frame;
use crate::gui::widgets;
use crate::mission::Mission;
use crate::raster::{Rgb, category_colour};
use crate::render::{Fill, LabelStyle};
use crate::scene::{Class, ClassMap};
use crate::table::position;
use crate::workbench::{Lane, Outcome, Workbench};

pub struct ClassLayer;

/// Which map of classes is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Classes {
    Classified,
    ReferenceMinerals,
    ReferenceUnits,
}

impl Layer for ClassLayer {
    fn name(&self) -> String {
        "Classes".into()
    }

    fn exists(&self, desk: &Desk) -> bool {
        Classes::shown(desk).is_some()
    }

    fn default_switch(&self, _: &Mission) -> Switch {
        Switch::off(0.85)
    }

    fn draw(&self, frame: &mut Frame<'_>, opacity: f32) {
        let desk = frame.desk;
        let Some(kind) = Classes::shown(desk) else { return };
        let Some(Some(map)) = desk.bench.latest_of(kind, Classes::map).value else { return };
        let keys = map.classes.iter().map(|class| (class.number, kind.key(desk, class)));
        let keys = keys.collect_vec();
        let fill = Fill::Colours(keys.iter().map(|(number, key)| (*number, key.0, 1.0)).collect());
        frame.labels(&map.labels, LabelStyle { fill, opacity, ..LabelStyle::default() });
        // The legend has room for only some, so the commonest go first.
        let pixels =
            desk.bench.derive(Lane::Medium, "Counting classes", map.labels.clone(), |labels, _| {
                Ok(Shared::from(labels.counts(labels.bounds())))
            });
        let pixels = pixels.unwrap_or_default();
        let in_order = keys.into_iter().sorted_by_key(|(number, _)| Reverse(pixels.get(number)));
        let keys = in_order.map(|(_, key)| key).collect();
        frame.legends.push(Legend::Keys { title: kind.name().into(), keys });
    }

    fn options(&self, ui: &mut Ui, desk: &mut Desk) {
        let Some(current) = Classes::shown(desk) else { return };
        let offered = Classes::ALL.into_iter().filter(|classes| classes.exists(&desk.bench));
        let offered = offered.map(|classes| (classes, classes.name()));
        desk.layers.classes =
            widgets::choice(ui, "Class map", current.name(), offered).unwrap_or(current);
        if let Err(unready) = Classes::map(&desk.bench, current) {
            widgets::unready(ui, &desk.bench, "Making the map…", &unready);
        }
    }

    /// Only while it is shown, as making the map takes time.
    fn describe(&self, desk: &Desk, pixel: Pixel) -> Option<String> {
        let kind = opacity(desk, self).and(Classes::shown(desk))?;
        let map = Classes::map(&desk.bench, kind).ok()??;
        let class = map.classes.iter().find(|class| class.number == map.labels.get(pixel));
        Some(class.map_or("Unclassified", |class| &class.name).to_owned())
    }
}

impl Classes {
    const ALL: [Self; 3] = [Self::Classified, Self::ReferenceMinerals, Self::ReferenceUnits];

    /// The chosen one, or else the first that the mission has.
    fn shown(desk: &Desk) -> Option<Self> {
        [desk.layers.classes].into_iter().chain(Self::ALL).find(|kind| kind.exists(&desk.bench))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Classified => "Minerals, as classified",
            Self::ReferenceMinerals => "Minerals, reference map",
            Self::ReferenceUnits => "Units, reference map",
        }
    }

    fn map(bench: &Workbench, classes: Self) -> Outcome<Option<Shared<ClassMap>>> {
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

    /// A class has the colour and name of the mission's unit or mineral, as everywhere else.
    fn key(self, desk: &Desk, class: &Class) -> (Rgb, String) {
        let hypotheses = &desk.bench.mission().hypotheses;
        let own = if self == Self::ReferenceUnits {
            let unit = hypotheses.units.iter().find(|unit| unit.class == Some(class.number));
            unit.map(|unit| (unit.colour, unit.name.clone()))
        } else {
            position(&hypotheses.mineral_names(), &class.name)
                .map(|index| (hypotheses.minerals[index].colour, class.name.clone()))
        };
        own.unwrap_or_else(|| {
            (class.colour.unwrap_or(category_colour(class.number.into())), class.name.clone())
        })
    }
}
