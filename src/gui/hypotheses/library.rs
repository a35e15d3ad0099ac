//! Picking minerals from a spectral library, and how spectra are matched with it.

use egui::{Button, Sides, TextEdit, Ui};

use super::instrument::range;
use super::model::source;
use super::spectra::{Pin, Spectra};
use crate::Shared;
use crate::geo::Pixel;
use crate::gui::desk::Desk;
use crate::gui::widgets::{self, field};
use crate::gui::{icons, theme};
use crate::mission::{HypothesisEdit, Import, RecognitionEdit};
use crate::quantity::count;
use crate::spectra::library::{Library, Match, Method, Settings};
use crate::table::position;
use crate::workbench::{Lane, Outcome, Viewer, Workbench};

#[derive(Default)]
pub struct LibraryPanel {
    query: String,
}

const RESULTS_SHOWN: usize = 6;
/// Clays and micas differ only in features that are narrower than a multispectral band.
const FEW_BANDS: usize = 20;

impl LibraryPanel {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk, spectra: &mut Spectra) {
        source(ui, desk, Import::Library, &desk.mission().sources.library);
        let library = match desk.bench.library() {
            Ok(Some(library)) => library,
            Ok(None) => {
                return widgets::hint(
                    ui,
                    "An ENVI .sli, a USGS splib07 text file or a CSV table of reflectance.",
                );
            }
            Err(unready) => {
                return widgets::unready(ui, &desk.bench, "Reading the library…", &unready);
            }
        };
        let hint = format!("Search {}", count(library.spectra.len(), "specimen"));
        let field =
            TextEdit::singleline(&mut self.query).hint_text(hint).desired_width(f32::INFINITY);
        ui.add(field.margin(theme::GAP / 2.0)).accessible_name("Search the library");
        if !self.query.trim().is_empty() {
            let found =
                desk.bench.memo((library.clone(), self.query.clone()), |(library, query), _| {
                    Shared::from(library.search(query))
                });
            found
                .iter()
                .take(RESULTS_SHOWN)
                .for_each(|&index| specimen(ui, desk, spectra, &library, index, ""));
            if found.len() > RESULTS_SHOWN || found.is_empty() {
                widgets::hint(ui, format!("{} found.", count(found.len(), "specimen")));
            }
        }

        if let Err(unready) = desk.bench.reader(Viewer::Orbiter) {
            widgets::unready(ui, &desk.bench, "Preparing to match…", &unready);
        } else if desk.bench.required_image().is_ok_and(|image| image.bands().len() < FEW_BANDS) {
            let text = "So few bands cannot tell most minerals apart. Check the confusion on the Model tab, or paint examples.";
            widgets::callout(ui, icons::WARNING, theme::inks().warning, text);
        }
        if let Some(matches) =
            desk.probe.and_then(|pixel| desk.bench.latest_of(pixel, best_matches).value)
        {
            widgets::section(ui, "Best matches for the clicked pixel", |_| {});
            for found in matches
                .iter()
                .filter(|found| found.spectrum < library.spectra.len())
                .take(RESULTS_SHOWN)
            {
                ui.push_id("match", |ui| {
                    specimen(
                        ui,
                        desk,
                        spectra,
                        &library,
                        found.spectrum,
                        &format!("{:.2}  ", found.fit),
                    )
                });
            }
        }
        matching(ui, desk);
    }
}

/// A row with buttons to plot the specimen and to pick its mineral.
fn specimen(
    ui: &mut Ui,
    desk: &mut Desk,
    spectra: &mut Spectra,
    library: &Library,
    index: usize,
    prefix: &str,
) {
    let (spectrum, pin) = (&library.spectra[index], Pin::Library(index));
    let mineral = spectrum.mineral();
    let is_new = position(&desk.bench.mission().hypotheses.mineral_names(), mineral).is_none();
    let buttons = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        let name = format!("Pick {mineral}");
        let pick = ui.add_enabled(is_new, |ui: &mut Ui| {
            widgets::icon_button(ui, icons::PLUS, &name, false, theme::ROW_HEIGHT)
        });
        let pick = pick
            .on_hover_text(format!("{name}, with all its specimens"))
            .on_disabled_hover_text("The mission has this mineral");
        desk.edit_if(pick.clicked().then(|| HypothesisEdit::AddMineral(mineral.to_owned())));
        let name = format!("Plot {}", spectrum.name);
        if widgets::icon_button(
            ui,
            icons::PUSH_PIN,
            &name,
            spectra.is_pinned(pin),
            theme::ROW_HEIGHT,
        )
        .on_hover_text(name)
        .clicked()
        {
            spectra.toggle(pin);
        }
    };
    Sides::new().height(theme::ROW_HEIGHT).shrink_left().truncate().show(
        ui,
        |ui| ui.label(format!("{prefix}{}", spectrum.name)),
        buttons,
    );
}

fn best_matches(bench: &Workbench, pixel: Pixel) -> Outcome<Shared<Vec<Match>>> {
    let inputs = (
        bench.library()?,
        bench.spectrum(0, pixel)?,
        bench.background(Viewer::Orbiter)?,
        bench.matching(Viewer::Orbiter)?,
    );
    bench.derive(
        Lane::Quick,
        "Searching the library",
        inputs,
        |(library, spectrum, background, settings), _| {
            Ok(library.unwrap_or_default().best_matches(&spectrum, &background, &settings)?.into())
        },
    )
}

fn matching(ui: &mut Ui, desk: &mut Desk) {
    let mission = desk.mission();
    let (old, bland) = (&mission.recognition.matching, mission.recognition.bland_region);
    let mut new = old.clone();
    widgets::section(ui, "Matching", |_| {});
    let methods = [(Method::FeatureFit, "Feature fit"), (Method::SpectralAngle, "Spectral angle")];
    if let Some(method) =
        widgets::segments(ui, old.method, &methods).filter(|&method| method != old.method)
    {
        new = Settings { method, least_fit: None, ..new };
    }
    field(ui, "Range", |ui| range(ui, "Matched range", &mut new.range_nm, "Auto"));
    let least = f64::from(new.least_fit.unwrap_or(new.method.default_least_fit()));
    let slider = |ui: &mut Ui| {
        widgets::slider(
            ui,
            "Least fit",
            least,
            if new.method == Method::FeatureFit { 0.0..=1.0 } else { 0.95..=1.0 },
            format!("{least:.3}"),
        )
    };
    new.least_fit = field(ui, "Least fit", slider).map(|fit| fit as f32).or(new.least_fit);
    field(ui, "Mask", |ui| {
        ui.checkbox(&mut new.mask_vegetation, "Vegetation");
        ui.checkbox(&mut new.mask_shadow, "Shadow");
    });
    desk.edit_if((new != *old).then_some(RecognitionEdit::Matching(new)));

    field(ui, "Ratio to", |ui| match bland.and_then(|id| mission.regions.list.get(&id)) {
        Some(region) => {
            let stop = ui
                .add(Button::new(format!("{}  {}", region.name, icons::X)).truncate())
                .on_hover_text("Stop ratioing");
            desk.edit_if(stop.clicked().then_some(RecognitionEdit::BlandRegion(None)));
        }
        None => {
            let button =
                ui.add_enabled(desk.region().is_some(), Button::new("Use the selected region"));
            let button = button.on_hover_text(
                "Divide every spectrum by this region's mean, which should be featureless",
            );
            let clicked = button
                .on_disabled_hover_text("Paint and select a region of bland ground first")
                .clicked();
            desk.edit_if(clicked.then(|| RecognitionEdit::BlandRegion(desk.region())));
        }
    });
}
