//! Scoring the tiles: the choices for it, the shaded map, and what has been seen.

use egui::{Button, Label, Response, Ui, Vec2};
use egui_plot::Line;
use itertools::Itertools;

use super::survey::Survey;
use super::thumbnails::LISTED_SIDE;
use super::walk::Walk;
use super::{Gallery, LatestSurvey, ranking, shading, survey_section, weight};
use crate::gui::desk::Desk;
use crate::gui::map::{Canvas, Contents, Map};
use crate::gui::theme;
use crate::gui::tools::Tool;
use crate::gui::widgets::{self, field};
use crate::mission::ExplorationEdit;
use crate::novelty::{Candidates, State, Strategy, Tile, Tiling};
use crate::quantity::{count, percent, three_figures};
use crate::workbench::{Latest, Workbench};

pub struct Explore {
    pub walk: Walk,
    strategy: Strategy,
    candidates: Candidates,
    opacity: f64,
}

/// How a view wants the map.
pub struct Look {
    pub caption: Option<&'static str>,
    /// Whether novelty takes the place of the regions' colours.
    pub is_shaded: bool,
}

impl Default for Explore {
    fn default() -> Self {
        Self {
            walk: Walk::default(),
            strategy: Strategy::Distance,
            candidates: Candidates::Anywhere,
            opacity: 0.65,
        }
    }
}

impl Explore {
    pub fn follow(&mut self, ui: &Ui, desk: &Desk) {
        self.walk.follow(ui, &desk.bench.pool, self.origin(desk).value);
    }

    /// Where the walk stands, or else after the tiles that the mission has seen.
    pub fn survey(&self, desk: &Desk) -> LatestSurvey {
        let Latest { value, state } = self.origin(desk);
        Latest { value: self.walk.reached().cloned().or(value), state }
    }

    fn origin(&self, desk: &Desk) -> LatestSurvey {
        desk.bench.latest_of((self.strategy, self.candidates), |bench, (strategy, candidates)| {
            Survey::of(bench, strategy, candidates)
        })
    }

    pub fn options(&mut self, ui: &mut Ui, desk: &mut Desk, gallery: &mut Gallery) {
        self.scoring(ui);
        let survey = self.survey(desk);
        survey.value.iter().for_each(|survey| seen(ui, desk, survey));
        weight::show(ui, desk);
        survey_section(ui, "Most novel tiles", &survey);
        match (survey.value, survey.state) {
            (Some(survey), _) => ranking::show(ui, desk, &survey, gallery),
            (None, Err(unready)) => widgets::unready(ui, &desk.bench, "Scoring…", &unready),
            (None, Ok(())) => {}
        }
    }

    fn scoring(&mut self, ui: &mut Ui) {
        let options = Strategy::ALL.map(|strategy| (strategy, strategy_title(strategy)));
        let picked = field(ui, "Strategy", |ui| {
            widgets::choice(ui, "Strategy", strategy_title(self.strategy), options)
        });
        self.strategy = picked.unwrap_or(self.strategy);
        self.candidates = choose_candidates(ui, self.candidates);
        let opacity = field(ui, "Shading", |ui| {
            widgets::slider(ui, "Shading", self.opacity, 0.0..=1.0, percent(self.opacity))
        });
        self.opacity = opacity.unwrap_or(self.opacity);
    }

    pub fn plots(&mut self, ui: &mut Ui, desk: &mut Desk, gallery: &mut Gallery) {
        ui.horizontal(|ui| self.walk.controls(ui, desk));
        let Some(survey) = self.survey(desk).value else {
            let text = "The tiles that have been seen, and the novelty along a walk, appear here.";
            return widgets::plot_placeholder(ui, text);
        };
        ui.columns_const(|[left, right]| {
            if survey.goals.is_empty() {
                widgets::plot_placeholder(left, "The novelty of each goal grows here on a walk.");
            } else {
                let goals = survey.goals.iter().zip(1..);
                let points = goals.map(|(goal, step)| [f64::from(step), goal.novelty.into()]);
                let line = Line::new("Goal", points.collect_vec()).color(theme::inks().warning);
                let plot = widgets::plot("goals", "Step", survey.strategy.measure());
                plot.include_x(0.0).include_x(10.0).show(left, |plot| plot.line(line));
            }
            widgets::plot_title(right, "Seen, newest first", &Ok(()));
            let newest_first = survey.explorer.path().iter().rev().copied().collect_vec();
            gallery.sheet(right, &survey.tiles, &newest_first);
        });
    }

    /// The map on which a click marks a tile as seen.
    pub fn map(&self, ui: &mut Ui, desk: &mut Desk, map: &mut Map, gallery: &mut Gallery) {
        let (survey, region) = (self.survey(desk).value, desk.region());
        let marks = desk.tools.active() == Tool::Select && self.walk.reached().is_none();
        let caption = match &survey {
            Some(survey) if !survey.goals.is_empty() => Some("Simulated walk"),
            Some(_) if marks => Some("Click a tile to mark it as seen, or to take that back"),
            _ => None,
        };
        let look = Look { caption, is_shaded: true };
        let (response, _) = self.tile_map(ui, desk, map, gallery, look, |canvas, desk| {
            if let Some(plan) = desk.bench.latest(Workbench::plan).value {
                let colour = theme::planner_colour(desk.bench.mission().route.planner);
                canvas.plan(&plan, colour);
            }
        });
        let Some(survey) = survey else { return };
        let clicked = response.interact_pointer_pos().filter(|_| marks && response.clicked());
        if let Some(tile) = clicked.and(tile_under_pointer(desk, survey.tiles.tiling())) {
            desk.select_region(region);
            toggle_seen(desk, survey.tiles.tiling(), tile);
        }
    }

    /// `overlay` draws over the shading.
    pub fn tile_map(
        &self,
        ui: &mut Ui,
        desk: &mut Desk,
        map: &mut Map,
        gallery: &mut Gallery,
        Look { caption, is_shaded }: Look,
        overlay: impl FnOnce(&Canvas, &Desk),
    ) -> (Response, Canvas) {
        let survey = self.survey(desk).value;
        let tiles = survey.as_ref().map(|survey| survey.tiles.clone());
        let tiles = tiles.or_else(|| desk.bench.tiles().ok());
        let contents = Contents {
            ground: true,
            caption: caption.map(str::to_owned),
            legend: survey.as_deref().filter(|_| is_shaded).map(shading::legend),
            ..Contents::default()
        };
        let (response, canvas) = map.show(ui, desk, contents, |canvas, desk| {
            let Some(tiling) = tiles.as_ref().map(|tiles| tiles.tiling()) else { return };
            match &survey {
                Some(survey) if is_shaded => shading::survey(canvas, survey, self.opacity as f32),
                Some(_) => {}
                None => shading::grid(canvas, tiling),
            }
            overlay(canvas, desk);
            if let Some(tile) = gallery.pointed.filter(|&tile| tiling.is_usable(tile)) {
                shading::frame(canvas, tiling.layout(), tile);
            }
        });
        if response.hovered() && desk.tools.active() == Tool::Select {
            let tile = tiles.and_then(|tiles| tile_under_pointer(desk, tiles.tiling()));
            gallery.point_at(tile);
            if let (Some(survey), Some(tile)) = (survey, tile) {
                describe_on_hover(&response, &survey, tile, gallery);
            }
        }
        (response, canvas)
    }
}

/// A tile's picture and novelty, beside the pointer.
pub fn describe_on_hover(response: &Response, survey: &Survey, tile: Tile, gallery: &mut Gallery) {
    let text = match (survey.tiles.tiling().states()[tile], survey.novelty[tile]) {
        (State::Frontier, _) => "Frontier: too little data to score".to_owned(),
        (State::Skipped, _) => "In a keep-out zone".to_owned(),
        (State::Usable, None) => "Seen".to_owned(),
        (State::Usable, Some(novelty)) => {
            format!("{}: {}", survey.strategy.measure(), three_figures(novelty.into()))
        }
    };
    response.clone().on_hover_ui_at_pointer(|ui| {
        if survey.tiles.tiling().is_usable(tile) {
            let (_, place) = ui.allocate_space(Vec2::splat(2.0 * LISTED_SIDE));
            gallery.thumbnails.paint(ui.painter(), &survey.tiles, tile, place);
        }
        ui.add(Label::new(text).extend());
    });
}

pub fn strategy_title(strategy: Strategy) -> &'static str {
    match strategy {
        Strategy::Distance => "Latent distance",
        Strategy::Mixture => "Gaussian mixture",
        Strategy::Rost => "ROST",
        Strategy::Random => "Random",
    }
}

pub fn choose_candidates(ui: &mut Ui, current: Candidates) -> Candidates {
    let title = |candidates| match candidates {
        Candidates::Neighbours => "Unseen neighbours",
        Candidates::Frontier => "The whole frontier",
        Candidates::Tree => "Nodes of an RRT",
        Candidates::Anywhere => "Any unseen tile",
    };
    let options = Candidates::ALL.map(|candidates| (candidates, title(candidates)));
    field(ui, "Candidates", |ui| widgets::choice(ui, "Candidates", title(current), options))
        .unwrap_or(current)
}

pub fn mark_seen(desk: &mut Desk, tiling: &Tiling, tiles: impl IntoIterator<Item = Tile>) {
    let centres = tiles.into_iter().map(|tile| tiling.layout().centre(tile));
    let seen = desk.bench.mission().exploration.seen.iter().copied().chain(centres);
    desk.edit(ExplorationEdit::Seen(seen.unique().collect()));
}

fn toggle_seen(desk: &mut Desk, tiling: &Tiling, tile: Tile) {
    let seen = desk.bench.mission().exploration.seen.iter();
    let (own, others): (Vec<_>, _) =
        seen.partition(|&&pixel| tiling.layout().at(pixel) == Some(tile));
    if !own.is_empty() {
        desk.edit(ExplorationEdit::Seen(others));
    } else if tiling.is_usable(tile) && !desk.bench.seen_tiles(tiling).contains(&tile) {
        mark_seen(desk, tiling, [tile]);
    }
}

fn tile_under_pointer(desk: &Desk, tiling: &Tiling) -> Option<Tile> {
    tiling.layout().at(desk.pointed?)
}

fn seen(ui: &mut Ui, desk: &mut Desk, survey: &Survey) {
    field(ui, "Seen", |ui| {
        ui.label(count(survey.explorer.path().len(), "tile"));
        if !survey.goals.is_empty() {
            let keep = ui.button("Keep the walk").on_hover_text("Mark the walk's tiles as seen");
            if keep.clicked() {
                mark_seen(desk, survey.tiles.tiling(), survey.goals.iter().map(|goal| goal.tile));
            }
            return;
        }
        let has_marks = !desk.bench.mission().exploration.seen.is_empty();
        let forget = ui.add_enabled(has_marks, Button::new("Forget"));
        let forget = forget.on_hover_text("Keep only the tile at the start");
        if forget.on_disabled_hover_text("The tile at the start always counts as seen").clicked() {
            desk.edit(ExplorationEdit::Seen(Vec::new()));
        }
    });
    if desk.bench.mission().route.start.is_none() {
        widgets::hint(ui, "Until a start is placed, the middle of the study area counts as seen.");
    }
}
