//! The plot of spectra: the clicked pixel's, and those that are pinned beside it.

use egui::{Button, Color32, RichText, Sides, Ui};
use egui_plot::{Line, LineStyle, PlotUi, Points};
use itertools::{Itertools, izip};

use crate::Error;
use crate::geo::Pixel;
use crate::gui::desk::Desk;
use crate::gui::map::Canvas;
use crate::gui::{icons, theme, widgets};
use crate::raster::{Label, category_colour};
use crate::scene::Band;
use crate::spectra::library::remove_continuum;
use crate::workbench::{Outcome, Unready, Viewer, Workbench};

#[derive(Default)]
pub struct Spectra {
    pins: Vec<Pin>,
    removes_continuum: bool,
    /// Whether only the short-wave infrared shows, where most minerals differ.
    is_zoomed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pin {
    Pixel(Pixel),
    /// Its mean, with a standard deviation to each side.
    Region(Label),
    /// An index into the library's spectra.
    Library(usize),
}

/// A value for each band of the scene.
struct Trace {
    name: String,
    colour: Color32,
    values: Vec<f32>,
    deviation: Option<Vec<f32>>,
}

const ZOOMED_NM: std::ops::RangeInclusive<f64> = 1950.0..=2500.0;
/// With no more bands than this, each is drawn as a dot too.
const FEW_BANDS: usize = 32;

impl Spectra {
    pub fn is_pinned(&self, pin: Pin) -> bool {
        self.pins.contains(&pin)
    }

    pub fn toggle(&mut self, pin: Pin) {
        match self.pins.iter().position(|&other| other == pin) {
            Some(index) => drop(self.pins.remove(index)),
            None => self.pins.push(pin),
        }
    }

    pub fn mark_pixels(&self, canvas: &Canvas) {
        for (place, pin) in self.pins.iter().enumerate() {
            if let Pin::Pixel(pixel) = *pin {
                canvas.dot(canvas.centre(pixel), 3.5, colour(place));
            }
        }
    }

    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let Ok(image) = desk.bench.spectra(Viewer::Orbiter) else {
            return widgets::plot_unready(
                ui,
                "Opening the scene…",
                &desk.bench.required_image().map(|_| ()),
            );
        };
        let bands = image.bands();
        self.header(ui, desk, bands);

        let probe = desk.probe.and_then(|pixel| {
            desk.bench.latest_of(pixel, |bench, pixel| bench.spectrum(0, pixel)).value
        });
        let probe = probe.map(|values| Trace {
            name: String::new(),
            colour: theme::inks().strong,
            values: values.to_vec(),
            deviation: None,
        });
        let pinned = self
            .pins
            .iter()
            .enumerate()
            .filter_map(|(place, pin)| pin.trace(&desk.bench, place, bands).ok());
        let traces = pinned.chain(probe).collect_vec();
        if traces.iter().flat_map(|trace| &trace.values).all(|value| !value.is_finite()) {
            let text = if traces.is_empty() {
                "Click the map with the Select tool to plot a spectrum."
            } else {
                "The scene has no data here."
            };
            return widgets::plot_placeholder(ui, text);
        }

        let wavelengths: Option<Vec<f64>> = bands.iter().map(|band| band.wavelength_nm).collect();
        let x_label = if wavelengths.is_some() { "Wavelength (nm)" } else { "Band" };
        let xs =
            wavelengths.unwrap_or_else(|| (1..=bands.len()).map(|number| number as f64).collect());
        let y_label = if self.removes_continuum { "Over continuum" } else { "Value" };
        widgets::plot("spectra", x_label, y_label)
            .legend(widgets::legend().position(egui_plot::Corner::LeftBottom))
            .show(ui, |plot| {
                traces.iter().for_each(|trace| self.draw(plot, trace, &xs, bands));
            });
    }

    fn header(&mut self, ui: &mut Ui, desk: &Desk, bands: &[Band]) {
        let title = desk
            .probe
            .map_or("Spectra".to_owned(), |pixel| format!("Pixel {}, {}", pixel.col, pixel.row));
        let can_zoom = bands
            .iter()
            .filter(|band| band.wavelength_nm.is_some_and(|nm| ZOOMED_NM.contains(&nm)))
            .count()
            > 3;
        let buttons = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.x = theme::GAP / 2.0;
            let pins = widgets::icon_button(
                ui,
                icons::PUSH_PIN,
                "Pinned spectra",
                false,
                theme::ROW_HEIGHT,
            );
            egui::Popup::menu(&pins.on_hover_text("Pin spectra to compare them"))
                .show(|ui| self.pin_menu(ui, desk));
            let switch = |ui: &mut Ui, is_on: &mut bool, text: &str, meaning: &str| {
                *is_on ^= ui
                    .add(Button::selectable(*is_on, text).small().frame_when_inactive(true))
                    .on_hover_text(meaning)
                    .clicked();
            };
            switch(
                ui,
                &mut self.removes_continuum,
                "Remove continuum",
                "Divide each spectrum by its hull, which leaves its absorptions",
            );
            if can_zoom {
                switch(ui, &mut self.is_zoomed, "2 µm", "Show only 1950 to 2500 nm");
            }
        };
        let title = |ui: &mut Ui| ui.label(RichText::new(title).color(theme::inks().strong));
        Sides::new().height(theme::ROW_HEIGHT).shrink_left().truncate().show(ui, title, buttons);
    }

    fn pin_menu(&mut self, ui: &mut Ui, desk: &Desk) {
        for (pin, text, obstacle) in [
            (desk.probe.map(Pin::Pixel), "Pin this pixel", "Click the map first"),
            (
                desk.region().map(Pin::Region),
                "Pin the region's mean and spread",
                "Select a region first",
            ),
        ] {
            let button = ui.add_enabled(
                pin.is_some(),
                Button::selectable(pin.is_some_and(|pin| self.is_pinned(pin)), text),
            );
            pin.filter(|_| button.on_disabled_hover_text(obstacle).clicked())
                .into_iter()
                .for_each(|pin| self.toggle(pin));
        }
        if !self.pins.is_empty() && ui.button("Remove all pins").clicked() {
            self.pins.clear();
        }
    }

    fn draw(&self, plot: &mut PlotUi<'_>, trace: &Trace, xs: &[f64], bands: &[Band]) {
        let is_shown =
            |x: f64, band: &Band| !band.flagged_bad && (!self.is_zoomed || ZOOMED_NM.contains(&x));
        let values = izip!(xs, bands, &trace.values)
            .map(|(&x, band, &value)| if is_shown(x, band) { value } else { f32::NAN })
            .collect_vec();
        let shown =
            if self.removes_continuum { remove_continuum(xs, &values) } else { values.clone() };
        for run in runs(xs, &shown) {
            if bands.len() <= FEW_BANDS || run.len() == 1 {
                plot.points(Points::new(&trace.name, run.clone()).color(trace.colour).radius(2.5));
            }
            plot.line(Line::new(&trace.name, run).color(trace.colour));
        }
        // Much of the spread is brightness, which says nothing about a spectrum without its continuum.
        let deviation = trace.deviation.iter().filter(|_| !self.removes_continuum);
        for (deviation, side) in deviation.cartesian_product([-1.0, 1.0]) {
            let edge =
                values.iter().zip(deviation).map(|(value, deviation)| value + side * deviation);
            for run in runs(xs, &edge.collect_vec()) {
                plot.line(
                    Line::new(&trace.name, run)
                        .color(trace.colour)
                        .width(0.75)
                        .style(LineStyle::dotted_dense()),
                );
            }
        }
    }
}

impl Pin {
    fn trace(self, bench: &Workbench, place: usize, bands: &[Band]) -> Outcome<Trace> {
        let gone = || Unready::Failed(Error::invalid("what was pinned is gone"));
        let (name, values, deviation) = match self {
            Self::Pixel(pixel) => (
                format!("Pixel {}, {}", pixel.col, pixel.row),
                bench.spectrum(1 + place, pixel)?.to_vec(),
                None,
            ),
            Self::Region(id) => {
                let (region, spread) = (
                    bench.mission().regions.list.get(&id).ok_or_else(gone)?,
                    bench.region_spectrum(place, id)?,
                );
                (region.name.clone(), spread.mean.clone(), Some(spread.deviation.clone()))
            }
            Self::Library(index) => {
                let library = bench.library()?.ok_or_else(gone)?;
                let spectrum = library.spectra.get(index).ok_or_else(gone)?;
                (spectrum.name.clone(), spectrum.resample(bands), None)
            }
        };
        Ok(Trace { name, colour: colour(place), values, deviation })
    }
}

fn colour(place: usize) -> Color32 {
    theme::colour(category_colour(place))
}

/// In order of wavelength. Bad bands, fill and bands that were cut out of the file leave gaps.
fn runs(xs: &[f64], values: &[f32]) -> Vec<Vec<[f64; 2]>> {
    let points = xs
        .iter()
        .zip(values)
        .map(|(&x, &value)| [x, value.into()])
        .sorted_by(|a, b| a[0].total_cmp(&b[0]))
        .collect_vec();
    let mean_step = (points[points.len() - 1][0] - points[0][0]) / points.len() as f64;
    let is_joined = |a: &[f64; 2], b: &[f64; 2]| {
        (a[1] + b[1]).is_finite() && (points.len() <= FEW_BANDS || b[0] - a[0] < 4.0 * mean_step)
    };
    points.chunk_by(is_joined).filter(|run| run[0][1].is_finite()).map(Vec::from).collect()
}
