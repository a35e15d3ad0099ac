use egui::{Color32, Painter, Pos2, Rect, Vec2, pos2, vec2};

use crate::geo::{Pixel, PixelRect};
use crate::gui::theme;
use crate::render::View;

/// One frame's view of the scene: between positions in it and points on the screen.
pub struct Canvas {
    pub painter: Painter,
    pub rect: Rect,
    scene: PixelRect,
    /// The position at the top left corner.
    origin: [f64; 2],
    /// Points to a pixel.
    scale: [f64; 2],
}

impl Canvas {
    pub(super) fn new(
        painter: Painter,
        rect: Rect,
        scene: PixelRect,
        centre: [f64; 2],
        scale: [f64; 2],
    ) -> Self {
        let origin =
            [0, 1].map(|axis| centre[axis] - f64::from(rect.size()[axis]) / 2.0 / scale[axis]);
        Self { painter, rect, scene, origin, scale }
    }

    /// Where a position is on the screen.
    pub fn point(&self, position: [f64; 2]) -> Pos2 {
        let [x, y] =
            [0, 1].map(|axis| ((position[axis] - self.origin[axis]) * self.scale[axis]) as f32);
        pos2(x, y) + self.rect.min.to_vec2()
    }

    /// Where a pixel's centre is on the screen.
    pub fn centre(&self, pixel: Pixel) -> Pos2 {
        self.point(pixel.centre())
    }

    /// Where some pixels are on the screen.
    pub fn area(&self, area: PixelRect) -> Rect {
        let corner = |col: u32, row: u32| self.point([col.into(), row.into()]);
        Rect::from_min_max(corner(area.col, area.row), corner(area.cols().end, area.rows().end))
    }

    /// The position at a point of the screen.
    pub fn position(&self, point: Pos2) -> [f64; 2] {
        [0, 1].map(|axis| {
            self.origin[axis] + f64::from((point - self.rect.min)[axis]) / self.scale[axis]
        })
    }

    /// The pixel at a point of the screen, if the scene is there.
    pub fn pixel(&self, point: Pos2) -> Option<Pixel> {
        self.area(self.scene).contains(point).then(|| self.scene.nearest(self.position(point)))
    }

    /// Points to a pixel, across and down.
    pub fn scale(&self) -> Vec2 {
        vec2(self.scale[0] as f32, self.scale[1] as f32)
    }

    /// A dot that shows on any ground.
    pub fn dot(&self, at: Pos2, radius: f32, colour: Color32) {
        self.painter.circle_filled(at, radius + 1.25, theme::CASING);
        self.painter.circle_filled(at, radius, colour);
    }

    pub(super) fn view(&self) -> View {
        let density = f64::from(self.painter.pixels_per_point());
        let size_px =
            [self.rect.width(), self.rect.height()].map(|points| f64::from(points) * density);
        View { origin: self.origin, scale: self.scale.map(|scale| scale * density), size_px }
    }
}
