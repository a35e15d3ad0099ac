use egui::{PointerButton, Response, Ui, Vec2};

use super::Canvas;
use crate::geo::{Pixel, PixelRect, Ruler};
use crate::gui::desk::Desk;
use crate::gui::theme::{self, GAP};

/// Where the map looks. Until it is moved, it keeps the study area in view at any window size.
#[derive(Clone, Copy, Debug, Default)]
pub struct Camera {
    pose: Pose,
    is_moved: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct Pose {
    /// The position in the scene that is in the middle.
    centre: [f64; 2],
    /// Points to a pixel's width.
    zoom: f64,
}

/// Enough to see each pixel of an image that is a few hundred times as fine as the scene.
const MAX_ZOOM: f64 = 1024.0;
/// A scene of a few pixels need not fill the window.
const MAX_FITTED_ZOOM: f64 = 128.0;

impl Camera {
    pub fn zoom(&mut self, factor: f64) {
        self.pose.zoom *= factor;
        self.is_moved = true;
    }

    /// Moves a pixel to the middle, unless the `canvas` shows it already.
    pub fn reveal(&mut self, pixel: Pixel, canvas: &Canvas) {
        if !canvas.rect.shrink(GAP).contains(canvas.centre(pixel)) {
            (self.pose.centre, self.is_moved) = (pixel.centre(), true);
            canvas.painter.ctx().request_repaint();
        }
    }

    /// Follows the pointer, and gives the canvas for this frame.
    pub fn steer(
        &mut self,
        ui: &Ui,
        response: &Response,
        desk: &Desk,
        ruler: Option<&Ruler>,
    ) -> Canvas {
        let (mission, rect) = (desk.bench.history.settled(), response.rect);
        let scene = mission.grid.bounds();
        // Oblong pixels are drawn oblong, so that the ground keeps its shape.
        let tallness = ruler.map_or(1.0, |ruler| {
            let [width_m, height_m] = ruler.pixel_size_m(scene.middle());
            (height_m / width_m).clamp(0.05, 20.0)
        });
        let fitting = |area: PixelRect| {
            let room = (rect.size() - Vec2::splat(2.0 * GAP)).max(Vec2::splat(GAP));
            let zoom = (f64::from(room.x) / f64::from(area.width))
                .min(f64::from(room.y) / f64::from(area.height) / tallness);
            Pose { centre: area.middle(), zoom: zoom.min(MAX_FITTED_ZOOM) }
        };
        if !self.is_moved {
            self.pose = fitting(mission.study_area);
        }

        let before = self.pose.zoom;
        let (scrolled, pinched) =
            ui.input(|input| (input.smooth_scroll_delta.y, input.zoom_delta()));
        let factor = pinched * (scrolled / theme::SCROLL_TO_DOUBLE).exp2();
        let pointer = response.hover_pos().filter(|_| factor != 1.0);
        pointer.inspect(|_| self.zoom(factor.into()));
        self.pose.zoom = self.pose.zoom.clamp(fitting(scene).zoom / 4.0, MAX_ZOOM);
        if let Some(pointer) = pointer {
            self.shift(
                (pointer - rect.center()) * (self.pose.zoom / before - 1.0) as f32,
                tallness,
                scene,
            );
        }
        if response.dragged() && (desk.tools.pans() || !response.dragged_by(PointerButton::Primary))
        {
            self.shift(-response.drag_delta(), tallness, scene);
        }
        Canvas::new(
            ui.painter_at(rect),
            rect,
            scene,
            self.pose.centre,
            [self.pose.zoom, self.pose.zoom * tallness],
        )
    }

    /// The middle stays on the scene, so the scene cannot be lost.
    fn shift(&mut self, points: Vec2, tallness: f64, scene: PixelRect) {
        let Pose { centre: [x, y], zoom } = self.pose;
        self.pose.centre = [
            (x + f64::from(points.x) / zoom).clamp(0.0, scene.width.into()),
            (y + f64::from(points.y) / zoom / tallness).clamp(0.0, scene.height.into()),
        ];
        self.is_moved = true;
    }
}
