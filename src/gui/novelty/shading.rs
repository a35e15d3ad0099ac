//! Tiles on the map.

use egui::{Color32, Mesh, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2};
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
    frontier(canvas, tiling);

    let centre = |tile| canvas.area(layout.cell(tile)).center();
    let nodes = survey.tree.iter().flat_map(|tree| &tree.nodes);
    lines(canvas, nodes.map(|node| [centre(node.parent), centre(node.tile)]));
    let path = survey.explorer.path();
    let radius = (canvas.area(layout.cell(0)).width() / 4.0).clamp(GAP / 4.0, GAP / 2.0);
    path.iter().for_each(|&tile| canvas.dot(centre(tile), radius, theme::MARK));

    let trail = &path[path.len() - 1 - survey.goals.len().min(TRAIL_LEGS)..];
    for (age, (&to, &from)) in trail.iter().rev().tuple_windows().enumerate() {
        let colour = theme::TRAIL.gamma_multiply(1.0 - age as f32 / TRAIL_LEGS as f32);
        let stroke = Stroke::new(theme::ROUTE_WIDTH, colour);
        canvas.painter.line_segment([centre(from), centre(to)], stroke);
    }
    if let Some(goal) = survey.goals.last() {
        canvas.rover(centre(goal.tile), theme::TRAIL);
    }
}

/// Crosses the tiles that border on usable ones and have too little data to be scored.
fn frontier(canvas: &Canvas, tiling: &Tiling) {
    let tiles = tiling.states().iter().positions(|state| *state == State::Frontier);
    let crosses = tiles.filter(|&tile| tiling.neighbours(tile).next().is_some()).flat_map(|tile| {
        let cell = canvas.area(tiling.layout().cell(tile)).scale_from_center(0.4);
        [[cell.left_top(), cell.right_bottom()], [cell.right_top(), cell.left_bottom()]]
    });
    lines(canvas, crosses);
}

/// Thin lines that show on any ground.
fn lines(canvas: &Canvas, lines: impl Iterator<Item = [Pos2; 2]>) {
    let lines = lines.collect_vec();
    for stroke in [Stroke::new(2.5, theme::CASING), Stroke::new(1.0, theme::MARK)] {
        canvas.painter.extend(lines.iter().map(|&line| Shape::line_segment(line, stroke)));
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
    let least = Rect::from_center_size(window.center(), Vec2::splat(1.5 * GAP));
    for stroke in [Stroke::new(4.0, theme::CASING), Stroke::new(2.0, theme::MARK)] {
        canvas.painter.rect_stroke(window.union(least), 0, stroke, StrokeKind::Middle);
    }
}
