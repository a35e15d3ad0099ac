//! The key to the map's marks, in its top right corner.

use egui::{Align2, Pos2, Rect, Stroke, StrokeKind, Vec2, vec2};

use super::Canvas;
use super::furniture::{LEGEND_WIDTH, LINE_HEIGHT, plate, text_width, write};
use crate::gui::layers::Symbol;
use crate::gui::theme::{self, GAP};

const SYMBOL_WIDTH: f32 = 2.5 * GAP;

/// Gives the room that is left below it.
pub fn show(canvas: &Canvas, symbols: &[(Symbol, String)], room: Rect) -> Rect {
    if symbols.is_empty() {
        return room;
    }
    let widest = symbols.iter().map(|(_, text)| text_width(canvas, text)).fold(0.0, f32::max);
    let size = vec2(
        (widest + SYMBOL_WIDTH + 2.5 * GAP).min(LEGEND_WIDTH + 2.0 * GAP),
        symbols.len() as f32 * LINE_HEIGHT + 1.75 * GAP,
    );
    let place = Align2::RIGHT_TOP.align_size_within_rect(size, room);
    let inside = plate(canvas, place);
    // Layers are drawn from the bottom up, and listed from the top down.
    for (line, (symbol, text)) in symbols.iter().rev().enumerate() {
        let left = inside.min + vec2(0.0, line as f32 * LINE_HEIGHT);
        draw(canvas, left + Vec2::splat(GAP - 1.0), *symbol);
        let at = left + vec2(SYMBOL_WIDTH, 0.0);
        write(canvas, at, text, inside.width() - SYMBOL_WIDTH, theme::MARK_TEXT);
    }
    room.with_min_y(place.bottom() + GAP / 2.0)
}

fn draw(canvas: &Canvas, at: Pos2, symbol: Symbol) {
    let swatch = Rect::from_center_size(at, Vec2::splat(theme::SWATCH_SIDE - 1.0));
    let painter = &canvas.painter;
    match symbol {
        Symbol::Area(colour) => {
            painter.rect_filled(swatch, 2, theme::NEUTRAL);
            painter.rect_filled(swatch, 2, colour);
        }
        Symbol::Stripes(colour) => {
            let stroke = Stroke::new(1.25, colour);
            painter.rect_stroke(swatch, 2, stroke, StrokeKind::Inside);
            painter.line_segment([swatch.left_bottom(), swatch.right_top()], stroke);
        }
        Symbol::Line(colour) => {
            painter.line_segment([swatch.left_center(), swatch.right_center()], (2.0, colour));
        }
        Symbol::Dot(colour) => drop(painter.circle_filled(at, 2.0, colour)),
        Symbol::Target { is_visited, is_required } => {
            canvas.target(at, is_visited, is_required, 1.0);
        }
    }
}
