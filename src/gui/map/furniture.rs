//! What helps to read the map: scale bar, north arrow, legends and captions.

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Color32, Mesh, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2, pos2, vec2};

use super::{Canvas, key};
use crate::geo::Ruler;
use crate::gui::layers::{Legend, Symbol};
use crate::gui::theme::{self, GAP};
use crate::mission::Mission;
use crate::quantity::{length, round_below, three_figures};
use crate::raster::{ColourMap, Rgb};

pub const LEGEND_WIDTH: f32 = 22.0 * GAP;
pub const LINE_HEIGHT: f32 = 2.0 * GAP;
const LONGEST_BAR: f32 = 16.0 * GAP;

/// Shades the rest of the scene.
pub fn study_area(canvas: &Canvas, mission: &Mission) {
    if mission.study_area == mission.grid.bounds() {
        return;
    }
    let (scene, area) = (canvas.area(mission.grid.bounds()), canvas.area(mission.study_area));
    let beside = scene.with_min_y(area.top()).with_max_y(area.bottom());
    let mut mesh = Mesh::default();
    for part in [
        scene.with_max_y(area.top()),
        scene.with_min_y(area.bottom()),
        beside.with_max_x(area.left()),
        beside.with_min_x(area.right()),
    ] {
        mesh.add_colored_rect(part, theme::CASING);
    }
    canvas.painter.add(mesh);
    canvas.painter.rect_stroke(area, 0, Stroke::new(1.0, theme::MARK_TEXT), StrokeKind::Outside);
}

/// Without a ruler, the bar counts pixels.
pub fn scale_and_north(canvas: &Canvas, ruler: Option<&Ruler>) {
    if canvas.rect.width() < 1.25 * LEGEND_WIDTH {
        return;
    }
    let middle = canvas.position(canvas.rect.center());
    let per_point =
        ruler.map_or(1.0, |ruler| ruler.pixel_size_m(middle)[0]) / f64::from(canvas.scale().x);
    let shown = round_below(f64::from(LONGEST_BAR.min(canvas.rect.width() / 4.0)) * per_point);
    let text = if ruler.is_some() { length(shown) } else { format!("{} px", three_figures(shown)) };
    let north = ruler.and_then(|ruler| ruler.north(middle));

    let (painter, bar) = (&canvas.painter, (shown / per_point) as f32);
    let size = vec2(bar + 2.0 * GAP + north.map_or(0.0, |_| 4.5 * GAP), 4.5 * GAP);
    let inside =
        plate(canvas, Align2::LEFT_BOTTOM.align_size_within_rect(size, canvas.rect.shrink(GAP)));
    let (left, stroke) = (inside.left_bottom(), Stroke::new(1.5, theme::MARK));
    let tick = vec2(0.0, -GAP / 2.0);
    painter.add(Shape::line(
        vec![left + tick, left, left + vec2(bar, 0.0), left + vec2(bar, 0.0) + tick],
        stroke,
    ));
    painter.text(
        left + vec2(bar / 2.0, -3.0),
        Align2::CENTER_BOTTOM,
        text,
        theme::small(),
        theme::MARK,
    );

    let Some([x, y]) = north else { return };
    let ahead = (vec2(x as f32, y as f32) * canvas.scale()).normalized() * GAP;
    let (hub, aside) = (inside.right_center() - vec2(2.25 * GAP, 0.0), ahead.rot90() * 0.55);
    painter.add(Shape::convex_polygon(
        vec![hub + ahead, hub - ahead - aside, hub - ahead + aside],
        theme::MARK,
        Stroke::NONE,
    ));
    painter.text(inside.right_center(), Align2::RIGHT_CENTER, "N", theme::small(), theme::MARK);
}

/// The key in the top right corner, and legends from the bottom right up while there is room.
pub fn legends(canvas: &Canvas, legends: &[Legend], symbols: &[(Symbol, String)]) {
    let mut room = canvas.rect.shrink(GAP);
    if room.width() < 2.0 * LEGEND_WIDTH {
        return;
    }
    room = key::show(canvas, symbols, room);
    for (drawn, legend) in legends.iter().enumerate() {
        let share = room.height() / (legends.len() - drawn) as f32;
        let most_keys =
            (share.min(canvas.rect.height() * 0.5) / LINE_HEIGHT - 2.5).max(3.0) as usize;
        let (title, lines) = match legend {
            Legend::Scale { title, .. } => (title, 2),
            Legend::Keys { title, keys } => (title, keys.len().min(most_keys)),
        };
        let text_width = |text: &String| text_width(canvas, text);
        let width = match legend {
            Legend::Scale { .. } => LEGEND_WIDTH,
            Legend::Keys { keys, .. } => {
                keys.iter()
                    .take(lines)
                    .map(|(_, name)| text_width(name) + 2.0 * GAP)
                    .fold(text_width(title), f32::max)
                    + 2.5 * GAP
            }
        };
        let size = vec2(width.min(LEGEND_WIDTH), (lines + 1) as f32 * LINE_HEIGHT + 2.0 * GAP);
        let place = Align2::RIGHT_BOTTOM.align_size_within_rect(size, room);
        let inside = plate(canvas, place);
        write(canvas, inside.min, title, inside.width(), theme::MARK);
        let body = inside.with_min_y(inside.top() + LINE_HEIGHT + GAP / 4.0);
        match legend {
            Legend::Scale { colours, ends, .. } => colour_bar(canvas, body, *colours, ends),
            Legend::Keys { keys, .. } => key_list(canvas, body, keys, lines),
        }
        room.max.y = place.top() - GAP / 2.0;
    }
}

pub fn caption(canvas: &Canvas, text: &str) {
    let room = canvas.rect.shrink(GAP);
    let text = canvas.painter.layout(
        text.to_owned(),
        theme::body(),
        theme::MARK,
        room.width() - 2.0 * GAP,
    );
    let inside = plate(
        canvas,
        Align2::LEFT_TOP.align_size_within_rect(text.size() + Vec2::splat(2.0 * GAP), room),
    );
    canvas.painter.galley(inside.min, text, theme::MARK);
}

fn colour_bar(canvas: &Canvas, body: Rect, colours: ColourMap, [low, high]: &[String; 2]) {
    const STOPS: u32 = 32;
    let mut mesh = Mesh::default();
    for stop in 0..=STOPS {
        let share = stop as f32 / STOPS as f32;
        for y in [body.top(), body.top() + 1.5 * GAP] {
            mesh.colored_vertex(
                pos2(body.left() + share * body.width(), y),
                theme::colour(colours.colour(share)),
            );
        }
    }
    (0..2 * STOPS).for_each(|vertex| mesh.add_triangle(vertex, vertex + 1, vertex + 2));
    canvas.painter.add(mesh);
    canvas.painter.text(
        body.left_bottom(),
        Align2::LEFT_BOTTOM,
        low,
        theme::small(),
        theme::MARK_TEXT,
    );
    canvas.painter.text(
        body.right_bottom(),
        Align2::RIGHT_BOTTOM,
        high,
        theme::small(),
        theme::MARK_TEXT,
    );
}

fn key_list(canvas: &Canvas, body: Rect, keys: &[(Rgb, String)], lines: usize) {
    let shown = if keys.len() > lines { lines - 1 } else { lines };
    let line = |index: usize| body.min + vec2(0.0, index as f32 * LINE_HEIGHT);
    for (index, (colour, name)) in keys.iter().take(shown).enumerate() {
        let swatch = Rect::from_min_size(
            line(index) + vec2(0.0, 2.0),
            Vec2::splat(theme::SWATCH_SIDE - 2.0),
        );
        canvas.painter.rect_filled(swatch, 2, theme::colour(*colour));
        write(
            canvas,
            line(index) + vec2(2.0 * GAP, 0.0),
            name,
            body.width() - 2.0 * GAP,
            theme::MARK_TEXT,
        );
    }
    if shown < keys.len() {
        write(
            canvas,
            line(shown),
            &format!("and {} more", keys.len() - shown),
            body.width(),
            theme::NEUTRAL,
        );
    }
}

pub fn text_width(canvas: &Canvas, text: &str) -> f32 {
    canvas.painter.layout_no_wrap(text.to_owned(), theme::small(), theme::MARK_TEXT).size().x
}

pub fn write(canvas: &Canvas, at: Pos2, text: &str, width: f32, ink: Color32) {
    let mut job = LayoutJob::simple_singleline(text.to_owned(), theme::small(), ink);
    job.wrap = TextWrapping::truncate_at_width(width);
    canvas.painter.galley(at, canvas.painter.layout_job(job), ink);
}

/// Gives the room inside it.
pub fn plate(canvas: &Canvas, place: Rect) -> Rect {
    canvas.painter.rect_filled(place, theme::RADIUS + 2, theme::PLATE);
    place.shrink(GAP)
}
