//! The latent spaces beside the map, linked with it by hover and lasso.

use std::collections::BTreeSet;

use egui::{Align2, Button, Color32, Rect, Role, Sense, Ui, UiBuilder, WidgetInfo, vec2};
use itertools::Itertools;

use super::explore::{self, Explore, Look};
use super::lasso::Lasso;
use super::scatter::{Scatter, Snapshot};
use super::survey::Survey;
use super::{Gallery, LatestSurvey, shading, survey_section};
use crate::gui::desk::Desk;
use crate::gui::map::Map;
use crate::gui::theme::{self, GAP};
use crate::gui::widgets::wide_button;
use crate::gui::widgets::{self, field};
use crate::mission::{Mission, RegionEdit};
use crate::novelty::autoencoder::Kind;
use crate::novelty::tsne::Tsne;
use crate::novelty::{Layout, Tile};
use crate::quantity::count;
use crate::raster::{ColourMap, Shape};
use crate::workbench::Unready;

#[derive(Default)]
pub struct Latent {
    colouring: Colouring,
    shows_all: bool,
    /// Whether a plain drag pans. It draws a lasso otherwise, and Shift swaps the two.
    pans: bool,
    lasso: Lasso,
    selection: BTreeSet<Tile>,
    /// What the selection's numbers refer to.
    layout: Option<Layout>,
    /// In the order of [`Kind::ALL`].
    scatters: [Scatter; Kind::ALL.len()],
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Colouring {
    #[default]
    Novelty,
    Region,
    Order,
}

const GUTTER: f32 = 1.0;

impl Latent {
    pub fn options(&mut self, ui: &mut Ui, desk: &mut Desk, survey: &LatestSurvey) {
        self.follow(survey.value.as_deref());
        survey_section(ui, "t-SNE map", survey);
        let spaces = [(false, "This one"), (true, "All three")];
        let picked = field(ui, "Spaces", |ui| widgets::segments(ui, self.shows_all, &spaces));
        self.shows_all = picked.unwrap_or(self.shows_all);
        let colourings = [
            (Colouring::Novelty, "Novelty"),
            (Colouring::Region, "Region"),
            (Colouring::Order, "Order"),
        ];
        let picked =
            field(ui, "Colour by", |ui| widgets::segments(ui, self.colouring, &colourings));
        self.colouring = picked.unwrap_or(self.colouring);
        widgets::hint(
            ui,
            match self.colouring {
                Colouring::Novelty => "Colours are those of the map, and seen tiles are white.",
                Colouring::Region => "Each tile has its region's colour, or grey outside regions.",
                Colouring::Order => "Seen tiles run from purple, the first, to cream, the last.",
            },
        );
        let drags = [(false, "Lasso"), (true, "Pan")];
        let picked = field(ui, "Drag to", |ui| widgets::segments(ui, self.pans, &drags));
        self.pans = picked.unwrap_or(self.pans);
        widgets::hint(ui, "Shift swaps the two. Scroll to zoom in until points become pictures.");
        match (&survey.value, &survey.state) {
            (Some(survey), _) => self.selection_options(ui, desk, survey),
            (None, Err(unready)) => widgets::unready(ui, &desk.bench, "Embedding…", unready),
            (None, Ok(())) => {}
        }
    }

    fn follow(&mut self, survey: Option<&Survey>) {
        let Some(tiling) = survey.map(|survey| survey.tiles.tiling()) else { return };
        let is_same = self.layout.replace(tiling.layout()) == Some(tiling.layout());
        self.selection.retain(|&tile| is_same && tiling.is_usable(tile));
    }

    fn selection_options(&mut self, ui: &mut Ui, desk: &mut Desk, survey: &Survey) {
        widgets::section(ui, "Selection", |_| {});
        widgets::stat(ui, "In the lasso", count(self.selection.len(), "tile"));
        let obstacle = self.selection.is_empty().then_some("Draw a lasso round some tiles first");
        let tiling = survey.tiles.tiling();
        if wide_button(ui, widgets::primary_button("Make a region"), obstacle)
            && let Some(id) = desk.add_region()
        {
            let (layout, bounds) = (tiling.layout(), desk.bench.mission().grid.bounds());
            let selection = std::mem::take(&mut self.selection);
            let cells = layout.labels(bounds, |tile| selection.contains(&tile).into());
            let shape = Shape::Spans(cells.spans(layout.cells()).map(|(span, _)| span).collect());
            desk.edit(RegionEdit::Paint { id, shape, locked: false });
            self.colouring = Colouring::Region;
        }
        if wide_button(ui, Button::new("Mark as seen"), obstacle) {
            explore::mark_seen(desk, tiling, std::mem::take(&mut self.selection));
        }
        if wide_button(ui, Button::new("Select nothing"), obstacle) {
            self.selection.clear();
        }
    }

    pub fn plots(&self, ui: &mut Ui, survey: &LatestSurvey, gallery: &mut Gallery) {
        let Some(survey) = survey.value.as_ref().filter(|_| !self.selection.is_empty()) else {
            let text = "Draw a lasso on the map or in a latent space to see its tiles here.";
            return widgets::plot_placeholder(ui, text);
        };

        gallery.sheet(ui, &survey.tiles, &self.selection.iter().copied().collect_vec());
    }

    /// One space stands beside the map, and three in a row above it.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        desk: &mut Desk,
        map: &mut Map,
        explore: &Explore,
        gallery: &mut Gallery,
    ) {
        let Some(survey) = explore.survey(desk).value else {
            return explore.map(ui, desk, map, gallery);
        };
        self.follow(Some(&survey));
        let whole = ui.available_rect_before_wrap();
        ui.painter().rect_filled(whole, 0, theme::inks().line);
        let (kinds, spaces, ground) = if self.shows_all {
            let (top, bottom) = whole.split_top_bottom_at_fraction(0.55);
            (Kind::ALL.to_vec(), top, bottom.with_min_y(bottom.top() + GUTTER))
        } else {
            let (left, right) = whole.split_left_right_at_fraction(0.5);
            (vec![desk.bench.mission().exploration.kind], right, left)
        };
        let place = |rect: Rect, name| UiBuilder::new().max_rect(rect).id_salt(name);
        ui.scope_builder(place(ground, "map"), |ui| {
            self.map(ui, desk, map, explore, &survey, gallery);
        });
        let colours = self.colours(desk.bench.mission(), &survey);
        let size = vec2(spaces.width() / kinds.len() as f32, spaces.height());
        for (index, kind) in kinds.into_iter().enumerate() {
            let pane = Rect::from_min_size(spaces.min + vec2(index as f32 * size.x, 0.0), size);
            ui.scope_builder(place(pane.with_min_x(pane.left() + GUTTER), kind.name()), |ui| {
                self.space(ui, desk, kind, &survey, &colours, gallery);
            });
        }
    }

    fn map(
        &mut self,
        ui: &mut Ui,
        desk: &mut Desk,
        map: &mut Map,
        explore: &Explore,
        survey: &Survey,
        gallery: &mut Gallery,
    ) {
        let (tiling, layout) = (survey.tiles.tiling(), survey.tiles.tiling().layout());
        let look = Look { caption: None, is_shaded: self.colouring != Colouring::Region };
        let (response, canvas) = explore.tile_map(ui, desk, map, gallery, look, |canvas, _| {
            let others = (0..layout.count()).filter(|&tile| self.is_dimmed(tile));
            shading::fill(canvas, layout, others.map(|tile| (tile, theme::CASING)));
        });
        let is_armed = self.is_armed(ui) && desk.tools.pans();
        if let Some(outline) = self.lasso.follow(&response, &canvas.painter, is_armed) {
            let is_inside = |tile: &Tile| outline.contains(canvas.centre(layout.centre(*tile)));
            self.selection = tiling.usable().iter().copied().filter(is_inside).collect();
        }
    }

    fn space(
        &mut self,
        ui: &mut Ui,
        desk: &Desk,
        kind: Kind,
        survey: &Survey,
        colours: &[(Color32, f32)],
        gallery: &mut Gallery,
    ) {
        let painter = ui.painter_at(ui.max_rect());
        painter.rect_filled(ui.max_rect(), 0, theme::NIGHT);
        let snapshot = Snapshot::of(&desk.bench, kind).and_then(|snapshot| {
            (snapshot.tiling == *survey.tiles.tiling()).then_some(snapshot).ok_or(Unready::Working)
        });
        let snapshot = match snapshot {
            Ok(snapshot) => snapshot,
            Err(unready) => return missing_space(ui, desk, kind, &unready),
        };
        let (rect, pane) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
        let name = format!("{} latent space", kind.title());
        pane.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, &name));

        let points = self.scatters[kind as usize].steer(ui, &pane, &snapshot);
        let stacked =
            points.iter().sorted_by(|a, b| colours[a.tile].1.total_cmp(&colours[b.tile].1));
        let stacked = stacked.map(|point| (point, colours[point.tile].0)).collect_vec();
        let scatter = &self.scatters[kind as usize];
        let under = scatter.draw(&painter, &stacked, &survey.tiles, gallery, pane.hover_pos());
        gallery.point_at(under);
        under.inspect(|&tile| explore::describe_on_hover(&pane, survey, tile, gallery));
        if let Some(outline) = self.lasso.follow(&pane, &painter, self.is_armed(ui)) {
            let inside = points.iter().filter(|point| outline.contains(point.at));
            self.selection = inside.map(|point| point.tile).collect();
        }

        let settling = if snapshot.iteration < Tsne::ITERATIONS { ", settling…" } else { "" };
        let title = painter.layout_no_wrap(name + settling, theme::body(), theme::MARK);
        let plate = Align2::LEFT_TOP.align_size_within_rect(title.size(), rect.shrink(2.0 * GAP));
        painter.rect_filled(plate.expand(GAP), theme::RADIUS + 2, theme::PLATE);
        painter.galley(plate.min, title, theme::MARK);
    }

    /// For each tile of the layout, its colour and how high it lies among the points.
    fn colours(&self, mission: &Mission, survey: &Survey) -> Vec<(Color32, f32)> {
        const PLAIN: (Color32, f32) = (theme::FAINT, f32::MIN);
        let layout = survey.tiles.tiling().layout();
        let of_tile = |tile: Tile| match (self.colouring, survey.novelty[tile]) {
            (Colouring::Novelty, Some(novelty)) => (theme::colour(survey.colour(novelty)), novelty),
            (Colouring::Novelty, None) => (theme::MARK, f32::MAX),
            (Colouring::Region, _) => {
                let region =
                    mission.regions.list.get(&mission.regions.map.get(layout.centre(tile)));
                region.map_or(PLAIN, |region| (theme::colour(region.colour), 0.0))
            }
            (Colouring::Order, _) => PLAIN,
        };
        let mut colours = (0..layout.count()).map(of_tile).collect_vec();
        let path = if self.colouring == Colouring::Order { survey.explorer.path() } else { &[] };
        for (index, &tile) in path.iter().enumerate() {
            // The scale's black end would be lost on the backdrop.
            let share = 0.3 + 0.7 * index as f32 / (path.len() - 1).max(1) as f32;
            colours[tile] = (theme::colour(ColourMap::Magma.colour(share)), share);
        }
        for tile in (0..layout.count()).filter(|&tile| self.is_dimmed(tile)) {
            colours[tile] = (theme::NIGHT.lerp_to_gamma(colours[tile].0, 0.25), f32::NEG_INFINITY);
        }
        colours
    }

    fn is_dimmed(&self, tile: Tile) -> bool {
        !self.selection.is_empty() && !self.selection.contains(&tile)
    }

    fn is_armed(&self, ui: &Ui) -> bool {
        self.pans == ui.input(|input| input.modifiers.shift)
    }
}

fn missing_space(ui: &mut Ui, desk: &Desk, kind: Kind, unready: &Unready) {
    let bench = &desk.bench;
    theme::panel().fill(theme::inks().backdrop).show(ui, |ui| {
        if bench.autoencoder(kind) != Ok(None) || bench.training(kind).is_running {
            let working = format!("Preparing the {} latent space…", kind.title());
            return widgets::unready(ui, bench, &working, unready);
        }
        widgets::empty_state(ui, &format!("There is no {} model yet.", kind.title()), |ui| {
            super::training::start_button(ui, bench, kind);
        });
    });
}
