//! One latent space as a t-SNE map, whose points turn into thumbnails on zooming in.

use std::collections::HashSet;

use egui::{Color32, Painter, Pos2, Rect, Response, Shape, Stroke, StrokeKind, Ui, Vec2};
use itertools::{Itertools, izip};

use super::Gallery;
use super::thumbnails::LISTED_SIDE;
use crate::ById;
use crate::gui::theme::{self, GAP};
use crate::novelty::autoencoder::Kind;
use crate::novelty::tsne::Tsne;
use crate::novelty::{Tile, Tiles, Tiling};
use crate::workbench::{Lane, Outcome, Stream, Unready, Workbench};

/// Where a t-SNE map is looked at.
#[derive(Clone, Copy)]
pub struct Scatter {
    /// What is in the middle, where the whole map spans -0.5 to 0.5.
    centre: Vec2,
    zoom: f32,
}

/// A t-SNE map at one moment of its settling.
pub struct Snapshot {
    pub tiling: Tiling,
    /// One for each usable tile, from -0.5 to 0.5.
    positions: Vec<Vec2>,
    pub iteration: usize,
}

/// A tile as it is drawn.
pub struct Point {
    pub tile: Tile,
    pub at: Pos2,
    /// The square of the map that it lies in. Each has room for one thumbnail.
    square: [i32; 2],
}

const THUMBNAILS_FROM_ZOOM: f32 = 2.0;
const THUMBNAIL_SIDE: f32 = LISTED_SIDE - GAP;

const STEPS_A_SNAPSHOT: usize = 10;

impl Snapshot {
    /// The newest of a kind of model. Every epoch of training begins another map, so the last one
    /// stays until the next can be shown.
    pub fn of(bench: &Workbench, kind: Kind) -> Outcome<ById<Self>> {
        bench.memo_of(
            kind as usize,
            Self::newest(bench, kind),
            |newest, last: Option<Outcome<ById<Self>>>| match (newest, last) {
                (Err(Unready::Working), Some(Ok(last))) => Ok(last),
                _ => newest.clone(),
            },
        )
    }

    fn newest(bench: &Workbench, kind: Kind) -> Outcome<ById<Self>> {
        let Stream { items, state } = bench.stream(
            Lane::Long,
            "Mapping the latent space",
            kind as usize,
            (bench.embedding(kind)?, bench.mission().seed),
            |(embedding, seed), emit, progress| {
                let mut tsne = Tsne::new(embedding.points(), Tsne::PERPLEXITY, seed, progress)?;
                progress.begin(Tsne::ITERATIONS);
                while tsne.iteration() < Tsne::ITERATIONS {
                    tsne.run(STEPS_A_SNAPSHOT, |_| {}, &progress.part())?;
                    emit(ById::from(Self::new(embedding.tiling(), &tsne)));
                    progress.advance(STEPS_A_SNAPSHOT)?;
                }
                Ok(())
            },
        );
        match state {
            Err(failure @ Unready::Failed(_)) => Err(failure),
            _ => items.last().cloned().ok_or(Unready::Working),
        }
    }

    fn new(tiling: &Tiling, tsne: &Tsne) -> Self {
        let points = tsne.positions().iter().map(Pos2::from).collect_vec();
        let bounds = Rect::from_points(&points);
        let span = bounds.size().max_elem().max(f32::MIN_POSITIVE);
        let positions = points.iter().map(|&at| (at - bounds.center()) / span).collect();
        Self { tiling: tiling.clone(), positions, iteration: tsne.iteration() }
    }
}

impl Default for Scatter {
    fn default() -> Self {
        Self { centre: Vec2::ZERO, zoom: 1.0 }
    }
}

impl Scatter {
    /// Follows the pointer, and gives every tile's place on the screen.
    pub fn steer(&mut self, ui: &Ui, pane: &Response, snapshot: &Snapshot) -> Vec<Point> {
        let fitting = (pane.rect.size().min_elem() - 4.0 * GAP).max(GAP);
        if let Some(pointer) = pane.hover_pos() {
            let factor = ui.input(|input| {
                input.zoom_delta() * (input.smooth_scroll_delta.y / theme::SCROLL_TO_DOUBLE).exp2()
            });
            // Deep enough for evenly spread thumbnails to stand well apart.
            let deepest = 3.0 * THUMBNAIL_SIDE * (snapshot.positions.len() as f32).sqrt() / fitting;
            let zoom = (self.zoom * factor).clamp(1.0, deepest.max(2.0 * THUMBNAILS_FROM_ZOOM));
            self.centre +=
                (pointer - pane.rect.center()) / fitting * (1.0 / self.zoom - 1.0 / zoom);
            self.zoom = zoom;
        }
        let scale = fitting * self.zoom;
        let slack = Vec2::splat(0.5 - 0.5 / self.zoom.powi(2));
        self.centre = (self.centre - pane.drag_delta() / scale).clamp(-slack, slack);

        // The squares change only at whole doublings, so that thumbnails hold still in between.
        let squares = fitting * self.zoom.log2().floor().exp2() / THUMBNAIL_SIDE;
        let point = |(&tile, &position): (&Tile, &Vec2)| Point {
            tile,
            at: pane.rect.center() + (position - self.centre) * scale,
            square: [position.x, position.y].map(|along| (along * squares).floor() as i32),
        };
        izip!(snapshot.tiling.usable(), &snapshot.positions).map(point).collect()
    }

    /// Draws later points over earlier ones, and gives the tile that shows at `pointer`.
    pub fn draw(
        &self,
        painter: &Painter,
        points: &[(&Point, Color32)],
        tiles: &Tiles,
        gallery: &mut Gallery,
        pointer: Option<Pos2>,
    ) -> Option<Tile> {
        let in_view = painter.clip_rect().expand(THUMBNAIL_SIDE);
        let points = points.iter().filter(|(point, _)| in_view.contains(point.at)).collect_vec();
        let spacing =
            painter.clip_rect().size().min_elem() / (tiles.tiling().usable().len() as f32).sqrt();
        let radius = (spacing * self.zoom / 4.0).clamp(GAP / 8.0, GAP / 2.0);
        painter
            .extend(points.iter().map(|(point, ink)| Shape::circle_filled(point.at, radius, *ink)));

        let gap = |point: &Point| pointer.map_or(f32::INFINITY, |at| at.distance(point.at));
        let nearest =
            points.iter().map(|(point, _)| *point).min_by(|a, b| gap(a).total_cmp(&gap(b)));
        let mut under = nearest.filter(|point| gap(point) < GAP).map(|point| point.tile);
        if self.zoom >= THUMBNAILS_FROM_ZOOM {
            let mut taken = HashSet::new();
            let topmost = points.iter().rev().filter(|(point, _)| taken.insert(point.square));
            for (point, ink) in topmost.collect_vec().into_iter().rev() {
                let place = Rect::from_center_size(point.at, Vec2::splat(THUMBNAIL_SIDE - GAP));
                painter.rect_filled(place.expand(GAP / 4.0), 0, *ink);
                gallery.thumbnails.paint(painter, tiles, point.tile, place);
                under = pointer.filter(|&at| place.contains(at)).map(|_| point.tile).or(under);
            }
        }
        if let Some((point, _)) =
            points.iter().find(|(point, _)| Some(point.tile) == gallery.pointed)
        {
            // Under the pointer, a picture would hide the next points, and the tooltip has one.
            let has_picture = pointer.is_none() || self.zoom >= THUMBNAILS_FROM_ZOOM;
            let side = if has_picture { THUMBNAIL_SIDE } else { GAP };
            let place = Rect::from_center_size(point.at, Vec2::splat(side));
            if has_picture {
                gallery.thumbnails.paint(painter, tiles, point.tile, place);
            }
            painter.rect_stroke(place, 0, Stroke::new(2.0, theme::MARK), StrokeKind::Outside);
        }
        under
    }
}
