//! Choosing the tiles, and training a model on them.

use std::time::Instant;

use egui::{Button, Rect, Sense, Ui, Vec2, vec2};
use egui_plot::{Line, Points};
use itertools::Itertools;

use super::model_files::ModelFiles;
use super::{choose_kind, thumbnails};
use crate::ById;
use crate::gui::desk::Desk;
use crate::gui::theme::{self, GAP};
use crate::gui::widgets::{self, field};
use crate::gui::widgets::{count_field, wide_button};
use crate::mission::ExplorationEdit;
use crate::novelty::autoencoder::{Epoch, Kind};
use crate::novelty::{Channels, Layout, SIDE, Source, TileSize, Training};
use crate::quantity::{count, duration, three_figures};
use crate::workbench::{Lane, Outcome, Unready, Workbench};

pub struct Train {
    pub files: ModelFiles,
    most_epochs: usize,
}

const MOST_EPOCHS: usize = 1000;
const RECONSTRUCTIONS: usize = 12;

impl Default for Train {
    fn default() -> Self {
        Self { files: ModelFiles::default(), most_epochs: Training::DEFAULT_EPOCHS }
    }
}

impl Train {
    pub fn options(&mut self, ui: &mut Ui, desk: &mut Desk) {
        tile_options(ui, desk);
        widgets::section(ui, "Autoencoder", |_| {});
        choose_kind(ui, desk);
        let kind = desk.bench.mission().exploration.kind;
        widgets::hint(ui, summary(kind));
        let is_running = desk.bench.training(kind).is_running;
        ui.add_enabled_ui(!is_running, |ui| {
            count_field(ui, "Most epochs", &mut self.most_epochs, [1, MOST_EPOCHS]);
        })
        .response
        .on_disabled_hover_text("Stop the training to change this");
        self.button(ui, &desk.bench, kind);
        standing(ui, &desk.bench, kind);
        self.files.show(ui, desk, kind);
    }

    fn button(&self, ui: &mut Ui, bench: &Workbench, kind: Kind) {
        let report = bench.training(kind);
        if report.is_running {
            if wide_button(ui, Button::new("Stop training"), None) {
                bench.stop_training(kind);
            }
            return;
        }
        let channels = bench.tile_source().ok().map(|source| source.channels);
        let model = bench.autoencoder(kind).ok().flatten();
        let goes_on = model.is_some_and(|model| Some(model.channels()) == channels);
        let is_paused = goes_on && !report.epochs.is_empty() && !report.has_converged;
        let button = match (goes_on, is_paused) {
            (false, _) => widgets::primary_button("Start training"),
            (true, true) => Button::new("Resume training"),
            (true, false) => Button::new("Train further"),
        };
        let is_at_limit = is_paused && report.epochs.len() >= self.most_epochs;
        let limit = is_at_limit.then_some("Allow more epochs to go on");
        if wide_button(ui, button, bench.training_obstacle(kind).or(limit)) {
            bench.train(kind, self.most_epochs);
        }
    }
}

fn standing(ui: &mut Ui, bench: &Workbench, kind: Kind) {
    let report = bench.training(kind);
    let has_model = bench.autoencoder(kind) != Ok(None) && bench.tiles().is_ok();
    let unusable = (has_model && !report.is_running).then(|| bench.embedding(kind).err()).flatten();
    let failure = report.failure.map(Unready::Failed).or(unusable);
    if let Some(failure @ Unready::Failed(_)) = failure {
        widgets::unready(ui, bench, "", &failure);
    }
    if report.epochs.is_empty() && !report.is_running {
        return;
    }
    theme::card().show(ui, |ui| {
        ui.set_width(ui.available_width());
        let done = report.epochs.len();
        match (report.is_running, report.has_converged) {
            (true, _) => {
                let epoch = format!("Epoch {} of {}", done + 1, report.most_epochs.max(done + 1));
                widgets::figure(ui, "Training", epoch);
                let left = report.end.map(|end| end.saturating_duration_since(Instant::now()));
                let left = left.map(|left| format!("up to {}", duration(left.as_secs_f64())));
                widgets::stat(ui, "Time left", left.unwrap_or("known after one epoch".into()));
            }
            (false, true) => widgets::figure(ui, "Stopped improving after", count(done, "epoch")),
            (false, false) => widgets::figure(ui, "Trained for", count(done, "epoch")),
        }
        let Some(last) = report.epochs.last() else { return };
        let losses = report.epochs.iter().map(|epoch| epoch.validation_loss);
        let least = losses.fold(f32::INFINITY, f32::min);
        widgets::stat(ui, "Least validation loss", three_figures(least.into()));
        widgets::stat(ui, "Speed", format!("{:.0} tiles/s", last.train_tiles_per_s));
    });
}

pub fn plots(ui: &mut Ui, desk: &Desk) {
    let kind = desk.bench.mission().exploration.kind;
    ui.columns_const(|[left, right]| {
        losses(left, &desk.bench.training(kind).epochs);
        reconstructions(right, &desk.bench);
    });
}

fn summary(kind: Kind) -> &'static str {
    match kind {
        Kind::Variational => "Keeps each tile's embedding near a standard normal.",
        Kind::Wasserstein => "A critic keeps the embeddings as a whole near a standard normal.",
        Kind::Spherical => "Keeps the embeddings near the unit sphere.",
    }
}

fn tile_options(ui: &mut Ui, desk: &mut Desk) {
    widgets::section(ui, "Tiles", |_| {});
    let (source, exploration) = (desk.bench.tile_source(), desk.mission().exploration);
    let title = |channels| match channels {
        Channels::Colour => "Colour",
        Channels::ColourAndHeight => "Colour with height",
        Channels::Components => "Principal components",
    };
    let current = exploration.channels.or(source.as_ref().ok().map(|source| source.channels));
    let options = Channels::ALL.map(|channels| (channels, title(channels)));
    let picked =
        field(ui, "Input", |ui| widgets::choice(ui, "Input", current.map_or("", title), options));
    desk.edit_if(picked.map(ExplorationEdit::Channels));

    let layout = source.ok().and_then(|source| {
        desk.bench.derive(Lane::Quick, "Laying out tiles", source, |it: Source, _| it.layout()).ok()
    });
    let size = field(ui, "Tile size", |ui| tile_size(ui, desk, exploration.tile_size, layout));
    desk.edit_if(size.map(ExplorationEdit::TileSize));
    match desk.bench.tiles() {
        Ok(tiles) => {
            let (layout, usable) = (tiles.tiling().layout(), tiles.tiling().usable().len());
            let [width, height] = layout.side_px();
            let overlap = if layout.overlaps() { ", overlapping to make enough" } else { "" };
            let text = format!("{} of {width} × {height} pixels{overlap}.", count(usable, "tile"));
            widgets::hint(ui, text);
        }
        Err(unready) => widgets::unready(ui, &desk.bench, "Cutting tiles…", &unready),
    }
}

/// In metres, or in pixels for a scene with no scale.
fn tile_size(ui: &mut Ui, desk: &Desk, size: TileSize, layout: Option<Layout>) -> Option<TileSize> {
    let middle = desk.bench.mission().study_area.middle();
    let pixel_m = desk.bench.ruler().ok().map(|ruler| ruler.pixel_size_m(middle)[0]);
    let side = match size {
        TileSize::Metres(side_m) => side_m,
        TileSize::Pixels(side) => f64::from(side) * pixel_m.unwrap_or(1.0),
        TileSize::Automatic => {
            let side_px = layout.map_or(SIDE as u32, |layout| layout.side_px()[0]);
            f64::from(side_px) * pixel_m.unwrap_or(1.0)
        }
    };
    let typed = match pixel_m {
        Some(pixel_m) => {
            widgets::number(ui, "Tile size", side, pixel_m..=f64::MAX, " m").map(TileSize::Metres)
        }
        None => widgets::number(ui, "Tile size", side, 1.0..=f64::MAX, " px")
            .map(|side| TileSize::Pixels(side.round() as u32)),
    };
    let automatic = ui.add(Button::new("Auto").selected(size == TileSize::Automatic));
    let automatic =
        automatic.on_hover_text("64 pixels, or fewer on a tiny scene and more on a huge one");
    typed.or(automatic.clicked().then_some(TileSize::Automatic))
}

fn losses(ui: &mut Ui, epochs: &[Epoch]) {
    if epochs.is_empty() {
        return widgets::plot_placeholder(ui, "Loss curves grow here as a model trains.");
    }
    let curve = |loss: fn(&Epoch) -> f32| {
        epochs.iter().map(|epoch| [epoch.number as f64, loss(epoch).into()]).collect_vec()
    };
    let curves = [
        ("Training", theme::inks().weak, curve(|epoch| epoch.training_loss)),
        ("Validation", theme::inks().accent, curve(|epoch| epoch.validation_loss)),
    ];
    widgets::plot_title(ui, "Loss by epoch", &Ok(()));
    let plot = widgets::plot("losses", "Epoch", "Loss").legend(widgets::legend());
    plot.include_x(0.0).include_x(10.0).show(ui, |plot| {
        for (name, colour, points) in curves {
            plot.points(Points::new(name, points.clone()).color(colour).radius(theme::ROUTE_WIDTH));
            plot.line(Line::new(name, points).color(colour));
        }
    });
}

fn reconstructions(ui: &mut Ui, bench: &Workbench) {
    let latest = bench.latest(redrawn_tiles);
    let Some(pairs) = latest.value.flatten() else {
        let text = "Tiles appear here above what the model redraws of them.";
        return widgets::plot_placeholder(ui, text);
    };
    let textures = bench.memo((pairs, ui.ctx().clone()), |(pairs, context), _| {
        let upload =
            |pair: &[Vec<u8>; 2]| pair.each_ref().map(|rgb| thumbnails::texture(context, rgb));
        pairs.iter().map(upload).collect_vec()
    });
    widgets::plot_title(ui, "Tiles as the network sees them, above what it redraws", &latest.state);
    let (room, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
    let pitch = room.height() / 2.0;
    for (col, pair) in textures.iter().take((room.width() / pitch) as usize).enumerate() {
        for (row, texture) in pair.iter().enumerate() {
            let corner = room.min + pitch * vec2(col as f32, row as f32);
            let place = Rect::from_min_size(corner, Vec2::splat(pitch - GAP / 2.0));
            thumbnails::paint(ui.painter(), texture, place);
        }
    }
}

type Redrawn = ById<Vec<[Vec<u8>; 2]>>;

fn redrawn_tiles(bench: &Workbench) -> Outcome<Option<Redrawn>> {
    let Some(model) = bench.autoencoder(bench.mission().exploration.kind)? else { return Ok(None) };
    bench.derive(Lane::Medium, "Redrawing tiles", (model, bench.tiles()?), |(model, tiles), _| {
        let usable = tiles.tiling().usable();
        // Steps of the golden ratio spread out however few of them there is room to show.
        let share = |index: usize| (index as f64 * std::f64::consts::GOLDEN_RATIO).fract();
        let shown = (1..=RECONSTRUCTIONS)
            .map(|index| usable[(share(index) * usable.len() as f64) as usize]);
        Ok(Some(model.reconstructions(&tiles, &shown.collect_vec())?.into()))
    })
}

/// Trains a model that another view lacks, for the usual number of epochs.
pub fn start_button(ui: &mut Ui, bench: &Workbench, kind: Kind) {
    let button = Button::new(format!("Train the {} model", kind.title()));
    if wide_button(ui, button, bench.training_obstacle(kind)) {
        bench.train(kind, Training::DEFAULT_EPOCHS);
    }
}
