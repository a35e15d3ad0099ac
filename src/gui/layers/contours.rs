//! Lines of equal height.

use egui::{Button, Ui};

use super::hillshade::relief;
use super::panel::narrow_field;
use super::{Layer, Switch, Symbol};
use crate::gui::desk::Desk;
use crate::gui::map::Frame;
use crate::gui::{theme, widgets};
use crate::mission::Mission;
use crate::quantity::{round_below, three_figures};
use crate::render::Shading;
use crate::workbench::{Lane, Workbench};

pub struct Contours;

/// On the screen, between automatic contours on ground of the usual steepness.
const SPACING: f64 = 48.0;

impl Layer for Contours {
    fn name(&self) -> String {
        "Contours".into()
    }

    fn exists(&self, desk: &Desk) -> bool {
        desk.bench.mission().sources.elevation.is_some()
    }

    fn default_switch(&self, mission: &Mission) -> Switch {
        Switch { is_on: mission.sources.scene.is_none(), opacity: 0.6 }
    }

    fn draw(&self, frame: &mut Frame<'_>, opacity: f32) {
        let (bench, points_a_pixel) = (&frame.desk.bench, f64::from(frame.canvas.scale().x));
        let automatic = || Some(round_below(usual_rise_m(bench)? * SPACING / points_a_pixel));
        let Some(interval_m) = frame.desk.layers.contour_interval_m.or_else(automatic) else {
            return;
        };
        let lines = Shading::Isolines {
            interval: interval_m as f32,
            colour: theme::CONTOUR.to_array(),
            bold_every: 5,
            shade: None,
        };
        frame.picture(relief(bench), Some(lines), opacity);
        let text = format!("Contours, every {} m", three_figures(interval_m));
        frame.symbols.push((Symbol::Line(theme::CONTOUR), text));
    }

    fn options(&self, ui: &mut Ui, desk: &mut Desk) {
        let interval_m = &mut desk.layers.contour_interval_m;
        narrow_field(ui, "Interval", |ui| {
            if let Some(given) = *interval_m {
                let typed = widgets::number(ui, "Contour interval", given, 0.01..=1e4, " m");
                *interval_m = Some(typed.unwrap_or(given));
            }
            let button = Button::selectable(interval_m.is_none(), "Auto").frame_when_inactive(true);
            let button = ui.add(button).accessible_name("Automatic contour interval");
            if button.on_hover_text("Follows the zoom. Click to type your own.").clicked() {
                *interval_m = interval_m.is_none().then_some(10.0);
            }
        });
    }
}

/// From one of the scene's pixels to the next, on ground that is steeper than two thirds of it.
fn usual_rise_m(bench: &Workbench) -> Option<f64> {
    // On a plain, finer contours would only blacken whatever rises from it.
    const LEAST_GRADE: f32 = 0.02;
    let area = bench.history.settled().study_area;
    let grade = bench.derive(
        Lane::Quick,
        "Sampling the terrain",
        (relief(bench)?, area),
        |(relief, area), _| {
            let texels = relief.sample(area)?;
            let data = texels.iter().filter(|texel| texel[3] > 0.0);
            let mut grades: Vec<f32> = data.map(|[across, down, ..]| across.hypot(*down)).collect();
            grades.sort_unstable_by(f32::total_cmp);
            Ok(grades.get(grades.len() * 2 / 3).map_or(LEAST_GRADE, |grade| grade.max(LEAST_GRADE)))
        },
    );
    Some(f64::from(grade.ok()?) * bench.ruler().ok()?.pixel_size_m(area.middle())[0])
}
