//! The map: layers drawn by the GPU, and over them routes, tools and a legend.

mod camera;
mod canvas;
mod furniture;
mod imagery;
mod route;
mod stack;

use camera::Camera;
pub use canvas::Canvas;
use egui::{Response, Sense, Ui, WidgetInfo};
use stack::Stack;

use super::command::Command;
use super::desk::Desk;
use super::layers::Legend;
use super::theme;
use super::tools::{self, Pin};
use crate::Shared;
use crate::analysis::Beliefs;
use crate::geo::PixelRect;
use crate::render::Gpu;

/// It may be shown several times in a frame, and all of those views then move together.
pub struct Map {
    camera: Camera,
    stack: Stack,
}

/// What a workspace wants on the map.
#[derive(Default)]
pub struct Contents {
    /// Shown in place of the mission's own.
    pub beliefs: Option<Shared<Beliefs>>,
    /// Whether sites, keep-out zones and the route's pins are shown.
    pub ground: bool,
    /// Says what is being shown, at the top.
    pub caption: Option<String>,
    /// Of what the workspace draws itself, which then takes the place of the regions' fill.
    pub legend: Option<Legend>,
}

impl Map {
    pub fn new(gpu: &Gpu, scene: PixelRect) -> Self {
        Self { camera: Camera::default(), stack: Stack::new(gpu, scene) }
    }

    pub fn run(&mut self, command: Command) {
        match command {
            Command::ZoomIn => self.camera.zoom(2.0),
            Command::ZoomOut => self.camera.zoom(0.5),
            _ => self.camera = Camera::default(),
        }
    }

    /// Fills what is left of `ui`. `overlay` draws between the layers and the pins.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        desk: &mut Desk,
        contents: Contents,
        overlay: impl FnOnce(&Canvas, &Desk),
    ) -> (Response, Canvas) {
        let (rect, response) =
            ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Canvas, true, "Map"));
        let ruler = desk.bench.latest(crate::workbench::Workbench::ruler).value;
        let canvas = self.camera.steer(ui, &response, desk, ruler.as_ref());
        let pins = |desk: &Desk| {
            let pins = Pin::all(desk).into_iter().filter(|_| contents.ground);
            pins.map(|(pin, pixel)| (pin, canvas.centre(pixel))).collect::<Vec<_>>()
        };
        tools::act(desk, &response, &canvas, &pins(desk));
        desk.pointed =
            response.hover_pos().and_then(|pointer| canvas.pixel(pointer)).or(desk.pointed);

        canvas.painter.rect_filled(rect, 0, theme::inks().backdrop);
        let mut legends = self.stack.draw(&canvas, desk, &contents);
        legends.extend(contents.legend);
        furniture::study_area(&canvas, desk.bench.mission());
        if contents.ground {
            canvas.sites(desk);
        } else if let Some(probe) = desk.probe {
            canvas.dot(canvas.centre(probe), 3.5, theme::MARK);
        }
        overlay(&canvas, desk);
        for (pin, at) in pins(desk) {
            canvas.pin(at, pin.icon());
        }
        tools::preview(desk, &response, &canvas);
        furniture::scale_and_north(&canvas, ruler.as_ref());
        furniture::legends(&canvas, &legends);
        contents.caption.iter().for_each(|caption| furniture::caption(&canvas, caption));
        (response, canvas)
    }
}
