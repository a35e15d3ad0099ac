//! The tiles' pictures, which are on the GPU only while they are on show.

use std::collections::HashMap;

use egui::{
    Color32, ColorImage, Context, Painter, Rect, Response, ScrollArea, Sense, Stroke, StrokeKind,
    TextureHandle, TextureOptions, Ui, Vec2, pos2,
};

use super::Gallery;
use crate::gui::theme::{self, GAP};
use crate::novelty::{SIDE, Tile, Tiles};

#[derive(Default)]
pub struct Thumbnails {
    tiles: Option<Tiles>,
    last_frame: HashMap<Tile, TextureHandle>,
    this_frame: HashMap<Tile, TextureHandle>,
    uploads: usize,
}

/// The side of a thumbnail in a list.
pub const LISTED_SIDE: f32 = 6.0 * GAP;
/// The rest wait for the next frame, which keeps this one short.
const UPLOADS_A_FRAME: usize = 48;

impl Thumbnails {
    pub fn paint(&mut self, painter: &Painter, tiles: &Tiles, tile: Tile, place: Rect) {
        if self.tiles.as_ref() != Some(tiles) {
            *self = Self { tiles: Some(tiles.clone()), ..Self::default() };
        }
        let kept = self.this_frame.get(&tile).or(self.last_frame.get(&tile)).cloned();
        let texture = kept.or_else(|| {
            self.uploads += 1;
            if self.uploads > UPLOADS_A_FRAME {
                painter.ctx().request_repaint();
                return None;
            }
            Some(texture(painter.ctx(), &tiles.thumbnail(tile)?))
        });
        if let Some(texture) = texture {
            paint(painter, &texture, place);
            self.this_frame.insert(tile, texture);
        }
    }

    pub fn end_frame(&mut self) {
        (self.last_frame, self.uploads) = (std::mem::take(&mut self.this_frame), 0);
    }
}

impl Gallery {
    /// A thumbnail that points at its tile in the other panels.
    pub fn thumbnail(&mut self, ui: &mut Ui, tiles: &Tiles, tile: Tile) -> Response {
        let (place, response) = ui.allocate_exact_size(Vec2::splat(LISTED_SIDE), Sense::hover());
        if ui.is_rect_visible(place) {
            self.thumbnails.paint(ui.painter(), tiles, tile, place);
        }
        if self.pointed == Some(tile) {
            ui.painter().rect_stroke(
                place,
                0,
                Stroke::new(2.0, theme::inks().strong),
                StrokeKind::Inside,
            );
        }
        self.point_at(response.hovered().then_some(tile));
        response
    }

    /// Any number of thumbnails, in rows that scroll.
    pub fn sheet(&mut self, ui: &mut Ui, tiles: &Tiles, shown: &[Tile]) {
        let gap = GAP / 2.0;
        ui.spacing_mut().item_spacing = Vec2::splat(gap);
        let across = (((ui.available_width() + gap) / (LISTED_SIDE + gap)) as usize).max(1);
        let area = ScrollArea::vertical().auto_shrink(false);
        area.show_rows(ui, LISTED_SIDE, shown.len().div_ceil(across), |ui, rows| {
            for row in shown.chunks(across).take(rows.end).skip(rows.start) {
                ui.horizontal(|ui| {
                    row.iter().for_each(|&tile| _ = self.thumbnail(ui, tiles, tile))
                });
            }
        });
    }
}

/// From the bytes of [`Tiles::thumbnail`].
pub fn texture(context: &Context, rgb: &[u8]) -> TextureHandle {
    context.load_texture("tile", ColorImage::from_rgb([SIDE; 2], rgb), TextureOptions::LINEAR)
}

pub fn paint(painter: &Painter, texture: &TextureHandle, place: Rect) {
    let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
    painter.image(texture.id(), place, whole, Color32::WHITE);
}
