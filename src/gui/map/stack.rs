//! The layers that the GPU draws, from the bottom up.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::PathBuf;

use eframe::egui_wgpu::{Callback, CallbackResources, CallbackTrait};
use egui::PaintCallbackInfo;
use itertools::Itertools;

use super::imagery::Imagery;
use super::{Canvas, Contents, furniture};
use crate::analysis::Picture;
use crate::geo::PixelRect;
use crate::gui::desk::Desk;
use crate::gui::layers::{Classes, ImageToDraw, Legend};
use crate::gui::tools::Tool;
use crate::gui::{theme, widgets};
use crate::raster::{Rgb, category_colour};
use crate::render::{Draw, Fill, Gpu, LabelLayer, LabelStyle, Shading, View};
use crate::scene::Class;
use crate::table::position;
use crate::workbench::Lane;
use crate::{Result, Shared};

pub struct Stack {
    gpu: Gpu,
    scene: Imagery,
    /// By file, with the fineness of the grid that each is on.
    images: HashMap<PathBuf, (u32, Imagery)>,
    relief: Imagery,
    classes: LabelLayer,
    regions: LabelLayer,
    examples: LabelLayer,
    keep_out: LabelLayer,
}

/// What one frame draws.
#[derive(Default)]
struct Frame {
    draws: Vec<Draw>,
    legends: Vec<Legend>,
}

struct Draws(Vec<Draw>);

impl Stack {
    pub fn new(gpu: &Gpu, scene: PixelRect) -> Self {
        let labels = || LabelLayer::new(gpu, scene);
        let [classes, regions, examples, keep_out] = std::array::from_fn(|_| labels());
        Self {
            gpu: gpu.clone(),
            scene: Imagery::new(scene),
            images: HashMap::new(),
            relief: Imagery::new(scene),
            classes,
            regions,
            examples,
            keep_out,
        }
    }

    /// Gives the legends of what it drew.
    pub fn draw(&mut self, canvas: &Canvas, desk: &Desk, contents: &Contents) -> Vec<Legend> {
        let (view, mut frame) = (canvas.view(), Frame::default());
        let line_width_px = canvas.painter.pixels_per_point().round().max(1.0);
        let read = self
            .scene(&mut frame, &view, desk)
            .and(self.images(&mut frame, &view, desk))
            .and(self.relief(&mut frame, &view, desk));
        self.classes(&mut frame, &view, desk);
        self.regions(&mut frame, &view, desk, contents, line_width_px);
        self.examples(&mut frame, &view, desk, line_width_px);
        if contents.ground {
            self.keep_out(&mut frame, &view, desk, line_width_px);
        }
        canvas.painter.rect_filled(
            canvas.area(desk.bench.mission().grid.bounds()),
            0,
            theme::inks().card,
        );
        canvas.painter.add(Callback::new_paint_callback(canvas.rect, Draws(frame.draws)));
        if let Err(error) = read {
            furniture::caption(canvas, &widgets::sentence(&error));
        }
        frame.legends
    }

    fn scene(&mut self, frame: &mut Frame, view: &View, desk: &Desk) -> Result<()> {
        let (layer, bench) = (&desk.layers.scene, &desk.bench);
        let Some(opacity) = layer.layer.opacity() else { return Ok(()) };
        let asked = layer.picture(bench).ok().flatten().map_or(Ok(()), |picture| {
            let shading = layer.shading(bench, &picture).ok();
            frame.legends.extend(shading.and_then(|shading| layer.legend(bench, shading)));
            self.scene.ask(&self.gpu, &bench.pool, view, picture, shading)
        });
        frame.draws.extend(self.scene.draws(&self.gpu, view, opacity));
        asked
    }

    fn images(&mut self, frame: &mut Frame, view: &View, desk: &Desk) -> Result<()> {
        let (bench, mission, mut asked) = (&desk.bench, desk.bench.mission(), Ok(()));
        self.images.retain(|path, _| mission.sources.images.contains(path));
        for (index, path) in mission.sources.images.iter().enumerate() {
            let Some(ImageToDraw { picture, fineness, shading, opacity }) =
                desk.layers.images.to_draw(bench, index)
            else {
                continue;
            };
            let fresh = || {
                (
                    fineness,
                    Imagery::new(PixelRect::of_size(
                        fineness * mission.grid.width,
                        fineness * mission.grid.height,
                    )),
                )
            };
            let own = self.images.entry(path.clone()).or_insert_with(fresh);
            if own.0 != fineness {
                *own = fresh();
            }
            let view = View {
                origin: view.origin.map(|at| at * f64::from(fineness)),
                scale: view.scale.map(|scale| scale / f64::from(fineness)),
                ..*view
            };
            asked = asked.and(own.1.ask(&self.gpu, &bench.pool, &view, picture, shading));
            frame.draws.extend(own.1.draws(&self.gpu, &view, opacity));
        }
        asked
    }

    fn relief(&mut self, frame: &mut Frame, view: &View, desk: &Desk) -> Result<()> {
        let bench = &desk.bench;
        let Some(opacity) = desk.layers.relief.opacity() else { return Ok(()) };
        let (Ok(Some(terrain)), Ok(ruler)) = (bench.terrain(), bench.ruler()) else {
            return Ok(());
        };
        let asked = self.relief.ask(
            &self.gpu,
            &bench.pool,
            view,
            Picture::Relief(terrain, ruler),
            Some(Shading::Relief),
        );
        frame.draws.extend(self.relief.draws(&self.gpu, view, opacity));
        asked
    }

    fn classes(&mut self, frame: &mut Frame, view: &View, desk: &Desk) {
        let Some((opacity, kind)) =
            desk.layers.classes.opacity().zip(desk.layers.shown_classes(&desk.bench))
        else {
            return;
        };
        let Some(Some(map)) = desk.bench.latest_of(kind, Classes::map).value else { return };
        let keys: Vec<_> = map.classes.iter().map(|class| key(desk, kind, class)).collect();
        let colours =
            map.classes.iter().zip(&keys).map(|(class, (colour, _))| (class.number, *colour, 1.0));
        let style =
            LabelStyle { fill: Fill::Colours(colours.collect()), opacity, ..LabelStyle::default() };
        frame.draws.extend(self.classes.draw(&self.gpu, view, &map.labels, &style));
        // The legend has room for only some, so the commonest go first.
        let pixels =
            desk.bench.derive(Lane::Medium, "Counting classes", map.labels.clone(), |labels, _| {
                Ok(Shared::from(labels.counts(labels.bounds())))
            });
        let pixels = pixels.unwrap_or_default();
        let keys = map
            .classes
            .iter()
            .zip(keys)
            .sorted_by_key(|(class, _)| Reverse(pixels.get(&class.number)))
            .map(|(_, key)| key)
            .collect();
        frame.legends.push(Legend::Keys { title: kind.name().into(), keys });
    }

    fn regions(
        &mut self,
        frame: &mut Frame,
        view: &View,
        desk: &Desk,
        contents: &Contents,
        line_width_px: f32,
    ) {
        let (layers, mission) = (&desk.layers, desk.bench.mission());
        let mut style = LabelStyle {
            outline: theme::NIGHT
                .gamma_multiply(layers.outlines.opacity().unwrap_or(0.0))
                .to_array(),
            highlight: desk.region().map(|id| (id, theme::MARK.to_array())),
            line_width_px,
            ..LabelStyle::default()
        };
        if let Some(opacity) = layers.regions.opacity().filter(|_| contents.legend.is_none()) {
            let beliefs =
                contents.beliefs.clone().or_else(|| desk.bench.provisional_beliefs().ok());
            let (fill, legend) = layers.heatmap.paint(mission, beliefs.as_deref(), desk.unit());
            (style.fill, style.opacity) = (fill, opacity);
            frame.legends.extend(legend);
        }
        if !mission.regions.map.is_empty() {
            frame.draws.extend(self.regions.draw(&self.gpu, view, &mission.regions.map, &style));
        }
    }

    /// They show while they are being painted.
    fn examples(&mut self, frame: &mut Frame, view: &View, desk: &Desk, line_width_px: f32) {
        let mission = desk.bench.mission();
        if desk.tools.active() == Tool::Example {
            let colours = mission
                .hypotheses
                .minerals
                .iter()
                .zip(1..)
                .map(|(mineral, label)| (label, mineral.colour, 1.0));
            let (fill, outline) = (Fill::Colours(colours.collect()), theme::MARK.to_array());
            let style =
                LabelStyle { fill, opacity: 0.9, outline, line_width_px, ..LabelStyle::default() };
            frame.draws.extend(self.examples.draw(
                &self.gpu,
                view,
                &mission.recognition.examples,
                &style,
            ));
        }
    }

    fn keep_out(&mut self, frame: &mut Frame, view: &View, desk: &Desk, line_width_px: f32) {
        let zones = &desk.bench.mission().route.keep_out;
        let style = LabelStyle {
            fill: Fill::Colours(vec![(1, theme::rgb(theme::KEEP_OUT), 1.0)]),
            opacity: 0.8,
            hatched: true,
            outline: theme::KEEP_OUT.to_array(),
            highlight: None,
            line_width_px,
        };
        if !zones.is_empty() {
            frame.draws.extend(self.keep_out.draw(&self.gpu, view, zones, &style));
        }
    }
}

/// A class has the colour and name of the mission's unit or mineral, as everywhere else.
fn key(desk: &Desk, kind: Classes, class: &Class) -> (Rgb, String) {
    let hypotheses = &desk.bench.mission().hypotheses;
    let own = if kind == Classes::ReferenceUnits {
        let unit = hypotheses.units.iter().find(|unit| unit.class == Some(class.number));
        unit.map(|unit| (unit.colour, unit.name.clone()))
    } else {
        position(&hypotheses.mineral_names(), &class.name)
            .map(|index| (hypotheses.minerals[index].colour, class.name.clone()))
    };
    own.unwrap_or_else(|| {
        (class.colour.unwrap_or(category_colour(class.number.into())), class.name.clone())
    })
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
