//! The most novel candidates, each beside the seen tile that is most like it.

use egui::{Align, Layout, RichText, Ui};

use super::survey::Survey;
use super::{Gallery, explore};
use crate::gui::desk::Desk;
use crate::gui::theme::{self, GAP};
use crate::gui::{icons, widgets};
use crate::mission::{Goal, RouteEdit};
use crate::novelty::{Scored, Tile, Tiling};
use crate::quantity::three_figures;

const LISTED: usize = 20;

pub fn show(ui: &mut Ui, desk: &mut Desk, survey: &Survey, gallery: &mut Gallery) {
    if survey.ranking.is_empty() {
        return widgets::hint(ui, "Every tile has been seen.");
    }
    widgets::hint(ui, "Each stands beside the most similar tile seen so far.");
    for (rank, Scored { tile, novelty }) in (1..).zip(places(survey)) {
        let row = theme::card().inner_margin(GAP / 2.0).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = GAP / 2.0;
                gallery.thumbnail(ui, &survey.tiles, tile);
                let likest = gallery.thumbnail(ui, &survey.tiles, survey.likenesses.of(tile).tile);
                likest.on_hover_text("The most similar tile seen so far");
                ui.add_space(GAP / 2.0);
                ui.label(RichText::new(three_figures(novelty.into())).color(theme::inks().strong))
                    .on_hover_text(survey.strategy.measure());
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    buttons(ui, desk, survey.tiles.tiling(), tile, rank);
                });
            });
        });
        if gallery.pointed_now.is_none() && row.response.contains_pointer() {
            gallery.point_at(Some(tile));
        }
    }
}

/// The best candidates that share no pixels, as overlapping tiles would list one thing many times.
fn places(survey: &Survey) -> Vec<Scored> {
    let window = |scored: &Scored| survey.tiles.tiling().layout().window(scored.tile);
    let is_crowded = survey.ranking.len() > LISTED;
    let mut listed: Vec<Scored> = Vec::new();
    for scored in &survey.ranking {
        let overlaps = |other: &Scored| window(other).intersection(window(scored)).is_some();
        if !(is_crowded && listed.iter().any(overlaps)) {
            listed.push(*scored);
        }
        if listed.len() == LISTED {
            break;
        }
    }
    listed
}

/// From right to left.
fn buttons(ui: &mut Ui, desk: &mut Desk, tiling: &Tiling, tile: Tile, rank: usize) {
    let mut button = |icon, action: &str, is_on| {
        let name = format!("{action}: tile {rank}");
        let button = widgets::icon_button(ui, icon, &name, is_on, theme::TOOL_SIDE);
        button.on_hover_text(action).clicked()
    };
    let (route, pixel) = (desk.mission().route, tiling.layout().centre(tile));
    if button(icons::EYE, "Mark as seen", false) {
        explore::mark_seen(desk, tiling, [tile]);
    }
    let is_stop = route.stops.contains(&pixel);
    if button(icons::MAP_PIN, "Require a stop", is_stop) {
        let others = route.stops.iter().copied().filter(|&stop| stop != pixel);
        desk.edit(RouteEdit::Stops(others.chain((!is_stop).then_some(pixel)).collect()));
    }
    if button(icons::FLAG, "Make the goal", route.goal == Goal::At(pixel)) {
        desk.edit(RouteEdit::Goal(Goal::At(pixel)));
    }
}
