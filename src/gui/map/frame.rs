//! What a layer draws with, and the textures that it keeps from one frame to the next.

use std::collections::HashMap;

use eframe::egui_wgpu::{Callback, CallbackResources, CallbackTrait};
use egui::{Id, PaintCallbackInfo};

use super::imagery::Imagery;
use super::{Canvas, Contents};
use crate::Error;
use crate::analysis::Picture;
use crate::geo::PixelRect;
use crate::gui::desk::Desk;
use crate::gui::layers::{self, Layer, Legend, Symbol};
use crate::raster::Labels;
use crate::render::{Draw, Gpu, LabelLayer, LabelStyle, Shading, View};

/// One drawing of the map.
pub struct Frame<'a> {
    pub desk: &'a Desk,
    pub canvas: &'a Canvas,
    pub contents: &'a Contents,
    pub legends: Vec<Legend>,
    /// The lines of the key that layers share.
    pub symbols: Vec<(Symbol, String)>,
    /// The first picture that could not be read.
    pub failure: Option<Error>,
    textures: &'a mut Textures,
    /// The layer that is being drawn.
    layer: Id,
}

/// What is on the GPU, by layer.
pub struct Textures {
    gpu: Gpu,
    /// Each with the fineness of the grid that it is on.
    pictures: HashMap<Id, (u32, Imagery)>,
    labels: HashMap<Id, LabelLayer>,
}

struct Draws(Vec<Draw>);

impl Textures {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), pictures: HashMap::new(), labels: HashMap::new() }
    }

    /// Lets go of what belongs to no layer any more.
    pub fn retain(&mut self, layers: &[Box<dyn Layer>]) {
        let ids: Vec<Id> = layers.iter().map(|layer| layer.id()).collect();
        self.pictures.retain(|id, _| ids.contains(id));
        self.labels.retain(|id, _| ids.contains(id));
    }
}

impl<'a> Frame<'a> {
    pub(super) fn new(
        desk: &'a Desk,
        canvas: &'a Canvas,
        contents: &'a Contents,
        textures: &'a mut Textures,
    ) -> Self {
        let (legends, symbols) = (Vec::new(), Vec::new());
        Self { desk, canvas, contents, legends, symbols, failure: None, textures, layer: Id::NULL }
    }

    /// Draws a layer, unless it is hidden.
    pub(super) fn draw(&mut self, layer: &dyn Layer) {
        if let Some(opacity) = layers::opacity(self.desk, layer) {
            self.layer = layer.id();
            layer.draw(self, opacity);
        }
    }

    /// Draws a raster of labels. A layer has one at most.
    pub fn labels(&mut self, labels: &Labels, style: LabelStyle) {
        if labels.is_empty() {
            return;
        }
        let Textures { gpu, labels: kept, .. } = &mut *self.textures;
        let own = kept.entry(self.layer).or_insert_with(|| LabelLayer::new(gpu, labels.bounds()));
        let line_width_px = self.canvas.painter.pixels_per_point().round().max(1.0);
        let style = LabelStyle { line_width_px, ..style };
        let draw = own.draw(gpu, &self.canvas.view(), labels, &style);
        self.submit(draw.into_iter().collect());
    }

    /// Draws a picture. A layer has one at most, and its last stays until the next is ready.
    pub fn picture(&mut self, picture: Option<Picture>, shading: Option<Shading>, opacity: f32) {
        let Textures { gpu, pictures, .. } = &mut *self.textures;
        let bench = &self.desk.bench;
        if let Some(fineness) = picture.as_ref().map(Picture::fineness)
            && pictures.get(&self.layer).is_none_or(|(old, _)| *old != fineness)
        {
            let grid = &bench.mission().grid;
            let fine = PixelRect::of_size(fineness * grid.width, fineness * grid.height);
            pictures.insert(self.layer, (fineness, Imagery::new(fine)));
        }
        let Some((fineness, imagery)) = pictures.get_mut(&self.layer) else { return };
        let (view, fineness) = (self.canvas.view(), f64::from(*fineness));
        let view = View {
            origin: view.origin.map(|at| at * fineness),
            scale: view.scale.map(|scale| scale / fineness),
            ..view
        };
        let asked = picture.map(|picture| imagery.ask(gpu, &bench.pool, &view, picture, shading));
        if let Some(Err(error)) = asked {
            self.failure.get_or_insert(error);
        }
        let draws = imagery.draws(gpu, &view, opacity);
        self.submit(draws);
    }

    fn submit(&self, draws: Vec<Draw>) {
        self.canvas.painter.add(Callback::new_paint_callback(self.canvas.rect, Draws(draws)));
    }
}

impl CallbackTrait for Draws {
    fn paint(
        &self,
        _: PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        _: &CallbackResources,
    ) {
        self.0.iter().for_each(|draw| draw.record(pass));
    }
}
