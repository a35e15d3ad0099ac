//! Tiles on the map.

use egui::{Color32, Mesh, Rect, Shape, Stroke, StrokeKind};
use itertools::Itertools;

use super::survey::Survey;
use crate::gui::layers::Legend;
use crate::gui::map::Canvas;
use crate::gui::theme::{self, GAP};
use crate::novelty::{Layout, State, Tile, Tiling};
use crate::quantity::three_figures;

/// The legs of a walk that are drawn. All of a long one would hide the ground.
const TRAIL_LEGS: usize = 24;

pub fn legend(survey: &Survey) -> Legend {
    Legend::Scale {
        title: survey.strategy.measure().to_owned(),
        colours: Survey::COLOURS,
        ends: [survey.scale.low, survey.scale.high].map(|end| three_figures(end.into())),
    }
}

/// Shades the candidates, and marks what has been seen and where a walk has come.
pub fn survey(canvas: &Canvas, survey: &Survey, opacity: f32) {
    let (tiling, layout) = (survey.tiles.tiling(), survey.tiles.tiling().layout());
    let shade = |novelty| theme::colour(survey.colour(novelty)).gamma_multiply(opacity);
    fill(canvas, layout, survey.ranking.iter().map(|scored| (scored.tile, shade(scored.novelty))));
    let frontier = tiling.states().iter().positions(|state| *state == State::Frontier);
    fill(canvas, layout, frontier.map(|tile| (tile, theme::SHADE)));

    let centre = |tile| canvas.area(layout.cell(tile)).center();
    for node in survey.tree.iter().flat_map(|tree| &tree.nodes) {
        let edge = [centre(node.parent), centre(node.tile)];
        canvas.painter.line_segment(edge, Stroke::new(1.0, theme::STRONG));
    }
    let path = survey.explorer.path();
    let radius = (canvas.area(layout.cell(0)).width() / 4.0).clamp(GAP / 4.0, GAP / 2.0);
    path.iter().for_each(|&tile| canvas.dot(centre(tile), radius, theme::STRONG));

    let trail = &path[path.len() - 1 - survey.goals.len().min(TRAIL_LEGS)..];
    for (age, (&to, &from)) in trail.iter().rev().tuple_windows().enumerate() {
        let colour = theme::WARNING.gamma_multiply(1.0 - age as f32 / TRAIL_LEGS as f32);
        let stroke = Stroke::new(theme::ROUTE_WIDTH, colour);
        canvas.painter.line_segment([centre(from), centre(to)], stroke);
    }
    if let Some(goal) = survey.goals.last() {
        canvas.rover(centre(goal.tile), theme::WARNING);
    }
}

/// Shows where the tiles lie before there is a model to score them.
pub fn grid(canvas: &Canvas, tiling: &Tiling) {
    let (layout, stroke) = (tiling.layout(), Stroke::new(1.0, theme::SHADE));
    let (whole, [cols, rows]) = (canvas.area(layout.cells()), layout.shape());
    if whole.width() / cols as f32 >= GAP / 2.0 {
        let share = |line: u32, count: u32| line as f32 / count as f32;
        let xs = (0..=cols).map(|col| whole.left() + whole.width() * share(col, cols));
        let ys = (0..=rows).map(|row| whole.top() + whole.height() * share(row, rows));
        canvas.painter.extend(xs.map(|x| Shape::vline(x, whole.y_range(), stroke)));
        canvas.painter.extend(ys.map(|y| Shape::hline(whole.x_range(), y, stroke)));
    }
}

/// Colours the cells of some tiles.
pub fn fill(canvas: &Canvas, layout: Layout, tiles: impl Iterator<Item = (Tile, Color32)>) {
    let mut mesh = Mesh::default();
    for (tile, colour) in tiles {
        let cell = canvas.area(layout.cell(tile));
        if cell.intersects(canvas.rect) {
            mesh.add_colored_rect(cell, colour);
        }
    }
    canvas.painter.add(mesh);
}

/// Frames all the ground that a tile shows.
pub fn frame(canvas: &Canvas, layout: Layout, tile: Tile) {
    let window = canvas.area(layout.window(tile));
    let least = Rect::from_center_size(window.center(), egui::Vec2::splat(1.5 * GAP));
    for stroke in [Stroke::new(4.0, theme::CASING), Stroke::new(2.0, theme::STRONG)] {
        canvas.painter.rect_stroke(window.union(least), 0, stroke, StrokeKind::Middle);
    }
}
