//! Vector files, shown for reference.

use std::path::PathBuf;

use egui::{Button, Id, Pos2, Rect, Shape, Stroke, Ui};
use itertools::Itertools;

use super::{Layer, Switch, Symbol};
use crate::disk::{file_name, file_stem};
use crate::gui::desk::Desk;
use crate::gui::map::{Canvas, Frame};
use crate::gui::{theme, widgets};
use crate::mission::{Mission, SourceEdit, Sources};

struct Reference {
    index: usize,
    path: PathBuf,
}

/// Corners that are closer on the screen than this are drawn as one.
const LEAST_STEP: f32 = 1.5;

pub fn each(sources: &Sources) -> Vec<Box<dyn Layer>> {
    let paths = sources.references.iter().cloned().enumerate().rev();
    paths.map(|(index, path)| Box::new(Reference { index, path }) as _).collect()
}

impl Layer for Reference {
    fn name(&self) -> String {
        file_stem(&self.path)
    }

    fn id(&self) -> Id {
        Id::unique(&self.path)
    }

    fn exists(&self, desk: &Desk) -> bool {
        desk.bench.mission().sources.references.get(self.index) == Some(&self.path)
    }

    fn default_switch(&self, _: &Mission) -> Switch {
        Switch::on(1.0)
    }

    fn draw(&self, frame: &mut Frame<'_>, opacity: f32) {
        let Ok(features) = frame.desk.bench.reference(self.index) else { return };
        let (canvas, colour) = (frame.canvas, theme::reference_colour(self.index));
        let [ink, casing] = [colour, theme::SHADE].map(|colour| colour.gamma_multiply(opacity));
        let lines = features
            .iter()
            .flat_map(|feature| feature.lines.iter().chain(feature.polygons.iter().flatten()));
        let edges = lines.flat_map(|line| edges_in_view(canvas, line)).collect_vec();
        for stroke in [Stroke::new(3.5, casing), Stroke::new(1.5, ink)] {
            canvas.painter.extend(edges.iter().map(|&edge| Shape::line_segment(edge, stroke)));
        }
        let points = features.iter().flat_map(|feature| &feature.points);
        let in_view = points.map(|&at| canvas.point(at)).filter(|&at| canvas.rect.contains(at));
        for &at in Canvas::thinned(&in_view.collect_vec()) {
            canvas.painter.circle(at, 2.5, ink, Stroke::new(1.0, casing));
        }
        let has_points = features.iter().all(|feature| !feature.points.is_empty());
        let symbol = if has_points { Symbol::Dot(colour) } else { Symbol::Line(colour) };
        frame.symbols.push((symbol, self.name()));
    }

    fn options(&self, ui: &mut Ui, desk: &mut Desk) {
        if let Err(unready) = desk.bench.reference(self.index) {
            widgets::unready(ui, &desk.bench, "Reading…", &unready);
        }
        let name = format!("Remove {}", file_name(&self.path));
        let remove =
            ui.add(Button::new("Remove").small()).accessible_name(&name).on_hover_text(name);
        desk.edit_if(remove.clicked().then(|| SourceEdit::RemoveReference(self.path.clone())));
    }
}

fn edges_in_view(canvas: &Canvas, line: &[[f64; 2]]) -> impl Iterator<Item = [Pos2; 2]> {
    let points = line.iter().map(|&at| canvas.point(at));
    let corners = points.dedup_by(|kept, next| kept.distance(*next) < LEAST_STEP);
    let last = line.last().map(|&at| canvas.point(at));
    let edges = corners.chain(last).tuple_windows().map(|(from, to)| [from, to]);
    edges.filter(|&[from, to]| from != to && Rect::from_two_pos(from, to).intersects(canvas.rect))
}
