//! The Novelty workspace: autoencoders that choose goals, and their latent spaces to look into.

mod explore;
mod lasso;
mod latent;
mod model_files;
mod ranking;
mod scatter;
mod shading;
mod standings;
mod strategies;
mod survey;
mod thumbnails;
mod training;
mod walk;
mod weight;

use egui::Ui;
use explore::Explore;
use latent::Latent;
use strategies::Strategies;
use survey::Survey;
use thumbnails::Thumbnails;
use training::Train;

use super::command::Command;
use super::desk::Desk;
use super::document::Panels;
use super::map::Map;
use super::widgets;
use crate::ById;
use crate::mission::ExplorationEdit;
use crate::novelty::Tile;
use crate::novelty::autoencoder::Kind;
use crate::workbench::Latest;

#[derive(Default)]
pub struct NoveltyPanels {
    view: View,
    train: Train,
    explore: Explore,
    latent: Latent,
    strategies: Strategies,
    gallery: Gallery,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum View {
    #[default]
    Train,
    Explore,
    Latent,
    Strategies,
}

/// What the map, the lists and the latent spaces share: the tiles' pictures, and the tile that is
/// pointed at in any of them.
#[derive(Default)]
struct Gallery {
    thumbnails: Thumbnails,
    /// As of the last frame, so that panels which are drawn early know of it too.
    pointed: Option<Tile>,
    pointed_now: Option<Tile>,
}

type LatestSurvey = Latest<ById<Survey>>;

impl NoveltyPanels {
    /// Stands in for a view that needs a model, and tells whether it did.
    fn ask_for_model(&mut self, ui: &mut Ui, desk: &mut Desk) -> bool {
        let kind = desk.bench.mission().exploration.kind;
        if desk.bench.autoencoder(kind) != Ok(None) {
            return false;
        }
        let text = match desk.bench.training(kind).is_running {
            true => format!("The {} model will be ready after its first epoch.", kind.title()),
            false => format!("Novelty is judged by a model, and there is no {} one.", kind.title()),
        };
        widgets::empty_state(ui, &text, |ui| {
            if ui.add(widgets::primary_button("Go to Train")).clicked() {
                self.view = View::Train;
            }
        });
        true
    }
}

impl Panels for NoveltyPanels {
    fn inspector(&mut self, ui: &mut Ui, desk: &mut Desk) {
        self.train.files.follow(desk);
        self.explore.follow(ui, desk);
        let views = [
            (View::Train, "Train"),
            (View::Explore, "Explore"),
            (View::Latent, "Latent"),
            (View::Strategies, "Strategies"),
        ];
        self.view = widgets::segments(ui, self.view, &views).unwrap_or(self.view);
        if matches!(self.view, View::Explore | View::Latent) {
            widgets::section(ui, "Autoencoder", |_| {});
            choose_kind(ui, desk);
            if self.ask_for_model(ui, desk) {
                // A weight without a model stops all planning, so it must stay in reach.
                return weight::show(ui, desk);
            }
        }
        let survey = self.explore.survey(desk);
        match self.view {
            View::Train => self.train.options(ui, desk),
            View::Explore => self.explore.options(ui, desk, &mut self.gallery),
            View::Latent => self.latent.options(ui, desk, &survey),
            View::Strategies => self.strategies.options(ui, desk),
        }
    }

    fn plots(&mut self, ui: &mut Ui, desk: &mut Desk) {
        match self.view {
            View::Train => training::plots(ui, desk),
            View::Explore => self.explore.plots(ui, desk, &mut self.gallery),
            View::Latent => {
                ui.horizontal(|ui| self.explore.walk.controls(ui, desk));
                self.latent.plots(ui, &self.explore.survey(desk), &mut self.gallery);
            }
            View::Strategies => self.strategies.plots(ui, desk),
        }
    }

    fn map(&mut self, ui: &mut Ui, desk: &mut Desk, map: &mut Map) {
        let gallery = &mut self.gallery;
        match self.view {
            View::Latent => self.latent.show(ui, desk, map, &self.explore, gallery),
            View::Strategies if self.strategies.has_run() => self.strategies.results(ui, desk),
            _ => self.explore.map(ui, desk, map, gallery),
        }
        gallery.thumbnails.end_frame();
        if gallery.pointed != gallery.pointed_now {
            ui.ctx().request_repaint();
        }
        gallery.pointed = gallery.pointed_now.take();
    }

    fn run(&mut self, command: Command, _: &mut Desk) {
        if matches!(self.view, View::Explore | View::Latent) {
            self.explore.walk.run(command);
        }
    }
}

impl Gallery {
    fn point_at(&mut self, tile: Option<Tile>) {
        self.pointed_now = tile.or(self.pointed_now);
    }
}

fn choose_kind(ui: &mut Ui, desk: &mut Desk) {
    let kinds = Kind::ALL.map(|kind| (kind, kind.title()));
    let picked = widgets::segments(ui, desk.bench.mission().exploration.kind, &kinds);
    desk.edit_if(picked.map(ExplorationEdit::Kind));
}

/// A heading that says so while the survey on show is out of date.
fn survey_section(ui: &mut Ui, title: &str, survey: &LatestSurvey) {
    widgets::section(ui, title, |ui| {
        survey.value.iter().for_each(|_| widgets::stale_mark(ui, &survey.state));
    });
}
