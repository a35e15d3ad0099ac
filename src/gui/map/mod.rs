//! The map: layers drawn by the GPU, and over them routes, tools and a legend.

mod camera;
mod canvas;
mod frame;
mod furniture;
mod imagery;
mod key;
mod labeller;
mod route;

use camera::Camera;
pub use canvas::Canvas;
use egui::{Response, Sense, Ui, WidgetInfo};
pub use frame::Frame;
use frame::Textures;
pub use labeller::Labeller;

use super::command::Command;
use super::desk::Desk;
use super::layers::{self, Legend, Place};
use super::tools::{self, Pin};
use super::{theme, widgets};
use crate::Shared;
use crate::analysis::Beliefs;
use crate::render::Gpu;

/// It may be shown several times in a frame, and all of those views then move together.
pub struct Map {
    camera: Camera,
    textures: Textures,
}

/// What a workspace wants on the map.
#[derive(Default)]
pub struct Contents {
    /// Shown in place of the mission's own.
    pub beliefs: Option<Shared<Beliefs>>,
    /// Whether the layers about driving and the route's pins are shown.
    pub ground: bool,
    /// Says what is being shown, at the top.
    pub caption: Option<String>,
    /// Of what the workspace draws itself, which then takes the place of the regions' fill.
    pub legend: Option<Legend>,
}

impl Map {
    pub fn new(gpu: &Gpu) -> Self {
        Self { camera: Camera::default(), textures: Textures::new(gpu) }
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
        if let Some(pixel) = desk.focus.to_reveal.take() {
            self.camera.reveal(pixel, &canvas);
        }
        let pins = |desk: &Desk| {
            let pins = Pin::all(desk).into_iter().filter(|_| contents.ground);
            pins.map(|(pin, pixel)| (pin, canvas.centre(pixel))).collect::<Vec<_>>()
        };
        tools::act(desk, &response, &canvas, &pins(desk), contents.ground);
        desk.pointed =
            response.hover_pos().and_then(|pointer| canvas.pixel(pointer)).or(desk.pointed);

        canvas.painter.rect_filled(rect, 0, theme::inks().backdrop);
        canvas.painter.rect_filled(
            canvas.area(desk.bench.mission().grid.bounds()),
            0,
            theme::inks().card,
        );
        let mut stack = layers::all(desk);
        self.textures.retain(&stack);
        stack.retain(|layer| contents.ground || layer.place() == Place::Everywhere);
        let (over, under): (Vec<_>, Vec<_>) =
            stack.iter().rev().partition(|layer| layer.place() == Place::OverRoutes);

        let mut frame = Frame::new(desk, &canvas, &contents, &mut self.textures);
        for layer in under {
            frame.draw(&**layer);
        }
        furniture::study_area(&canvas, desk.bench.mission());
        if let Some(probe) = desk.probe.filter(|_| !contents.ground) {
            canvas.dot(canvas.centre(probe), 3.5, theme::MARK);
        }
        overlay(&canvas, desk);
        for layer in over {
            frame.draw(&**layer);
        }
        for (pin, at) in pins(desk) {
            canvas.pin(at, pin.icon());
        }
        tools::preview(desk, &response, &canvas);

        let Frame { mut legends, symbols, failure, .. } = frame;
        legends.extend(contents.legend);
        furniture::scale_and_north(&canvas, ruler.as_ref());
        furniture::legends(&canvas, &legends, &symbols);
        if let Some(caption) = failure.as_ref().map(widgets::sentence).or(contents.caption) {
            furniture::caption(&canvas, &caption);
        }
        (response, canvas)
    }
}
