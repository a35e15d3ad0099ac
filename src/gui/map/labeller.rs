//! Names beside marks on the map, none of which hides another name or a mark.

use std::sync::Arc;

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Galley, Pos2, Rect, Vec2, vec2};
use ndarray::{Array2, s};

use super::Canvas;
use crate::gui::theme::{self, GAP};

/// Places names one by one. Those that find no room are left out until the map is zoomed in.
pub struct Labeller<'a> {
    canvas: &'a Canvas,
    /// Whether each square of the canvas is taken, by row and column.
    taken: Array2<bool>,
    placed: Vec<(Rect, Arc<Galley>, f32)>,
}

/// The side of those squares.
const CELL: f32 = 3.0;
const PADDING: Vec2 = vec2(3.0, 1.0);
const WIDEST: f32 = 20.0 * GAP;
/// The edges by which a name may hang on its mark, from the best.
const ANCHORS: [Align2; 8] = [
    Align2::LEFT_CENTER,
    Align2::RIGHT_CENTER,
    Align2::CENTER_BOTTOM,
    Align2::CENTER_TOP,
    Align2::LEFT_BOTTOM,
    Align2::LEFT_TOP,
    Align2::RIGHT_BOTTOM,
    Align2::RIGHT_TOP,
];

impl<'a> Labeller<'a> {
    pub fn new(canvas: &'a Canvas) -> Self {
        let cells = canvas.rect.size() / CELL;
        let taken = Array2::default((cells.y as usize + 1, cells.x as usize + 1));
        Self { canvas, taken, placed: Vec::new() }
    }

    /// Keeps names off a mark.
    pub fn keep_clear(&mut self, at: Pos2, radius: f32) {
        self.cells(Rect::from_center_size(at, Vec2::splat(2.0 * radius))).fill(true);
    }

    /// Names a mark if there is room beside it.
    pub fn offer(&mut self, at: Pos2, name: &str, opacity: f32) {
        let (text, gap) = (self.text(name), theme::TARGET_RADIUS + CELL);
        let free =
            ANCHORS.into_iter().map(|anchor| beside(at, gap, anchor, &text)).find(|&place| {
                self.canvas.rect.contains_rect(place)
                    && !self.cells(place).iter().any(|&taken| taken)
            });
        if let Some(place) = free {
            self.place(place, text, opacity);
        }
    }

    /// Names a mark that is ringed, whatever is beside it.
    pub fn insist(&mut self, at: Pos2, name: &str) {
        let text = self.text(name);
        self.keep_clear(at, theme::PIN_RADIUS);
        self.place(beside(at, theme::PIN_RADIUS + CELL, ANCHORS[0], &text), text, 1.0);
    }

    pub fn paint(self) {
        for (place, text, opacity) in self.placed {
            let painter = &self.canvas.painter;
            painter.rect_filled(place, theme::RADIUS - 1, theme::CASING.gamma_multiply(opacity));
            painter.galley(place.min + PADDING, text, theme::MARK.gamma_multiply(opacity));
        }
    }

    fn place(&mut self, place: Rect, text: Arc<Galley>, opacity: f32) {
        self.cells(place).fill(true);
        self.placed.push((place, text, opacity));
    }

    fn text(&self, name: &str) -> Arc<Galley> {
        let ink = egui::Color32::PLACEHOLDER;
        let mut job = LayoutJob::simple_singleline(name.to_owned(), theme::small(), ink);
        job.wrap = TextWrapping::truncate_at_width(WIDEST);
        self.canvas.painter.layout_job(job)
    }

    fn cells(&mut self, place: Rect) -> ndarray::ArrayViewMut2<'_, bool> {
        let (rows, cols) = self.taken.dim();
        let [min, max] = [place.min, place.max].map(|at| (at - self.canvas.rect.min) / CELL);
        let within = |min: f32, max: f32, count: usize| {
            (min as usize).min(count)..((max + 1.0) as usize).min(count)
        };
        self.taken.slice_mut(s![within(min.y, max.y, rows), within(min.x, max.x, cols)])
    }
}

fn beside(at: Pos2, gap: f32, anchor: Align2, text: &Galley) -> Rect {
    anchor.anchor_size(at - anchor.to_sign() * gap, text.size() + 2.0 * PADDING)
}
