//! Where the rover is, and the question about that when the log does not tell.

use egui::{Button, Ui};

use crate::analysis::Downlink;
use crate::geo::Pixel;
use crate::gui::desk::Desk;
use crate::gui::widgets::{self, field, number};
use crate::gui::{icons, theme};
use crate::mission::Mission;

#[derive(Default)]
pub struct Whereabouts {
    /// A place that has been typed or clicked, and not yet confirmed.
    proposed: Option<Pixel>,
}

impl Whereabouts {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let mission = desk.mission();
        if mission.days.is_empty() {
            return;
        }
        let doubt = mission.doubt_in_words();
        if let Some(doubt) = &doubt {
            widgets::section(ui, "Where is the rover?", |_| {});
            let text = format!(
                "No commands are exported while {doubt}. Import the rest, or type or click its place."
            );
            widgets::callout(ui, icons::WARNING, theme::inks().warning, &text);
        }
        let Some(shown) =
            self.proposed.or(mission.route.start).or(doubt.is_some().then(Pixel::default))
        else {
            return;
        };
        let label =
            if doubt.is_some() && self.proposed.is_none() { "Last seen at" } else { "Rover is at" };
        self.proposed = typed_pixel(ui, &mission, label, shown).or(self.proposed);

        let mut answer = None;
        if doubt.is_some() || self.proposed.is_some() {
            let here = self.proposed.unwrap_or(shown);
            let name = format!("It is at {here}");
            answer = widgets::wide_button(ui, Button::new(name), None).then_some(here);
        }
        if let Some(end) = planned_end(&mission).filter(|_| doubt.is_some()) {
            let name = format!("It reached the planned end, {end}");
            answer = answer.or(widgets::wide_button(ui, Button::new(name), None).then_some(end));
        }
        if answer.is_some() {
            self.proposed = None;
            let downlink = Downlink { rover: answer, ..Downlink::default() };
            let on_show = desk.bench.plan_on_show().ok().flatten();
            desk.edit_later("Recording", |mission, _| Ok(downlink.take_in(mission, on_show)?.edit));
        }
    }

    /// Takes a click on the map as an answer to confirm, while the question is open.
    pub fn propose(&mut self, desk: &Desk, clicked: Pixel) {
        self.proposed = desk.bench.mission().doubt.map(|_| clicked).or(self.proposed);
    }

    pub fn proposed(&self) -> Option<Pixel> {
        self.proposed
    }
}

/// Of the last day in the log.
fn planned_end(mission: &Mission) -> Option<Pixel> {
    let day = mission.days.len().checked_sub(1)?;
    Some(mission.plan_of(day)?.waypoints_of(day)?.last()?.pixel)
}

fn typed_pixel(ui: &mut Ui, mission: &Mission, label: &str, old: Pixel) -> Option<Pixel> {
    let [col, row] = field(ui, label, |ui| {
        let axes = [
            ("Rover's column", old.col, mission.grid.width),
            ("Rover's row", old.row, mission.grid.height),
        ];
        let typed = axes.map(|(name, index, size)| {
            let typed = number(ui, name, f64::from(index), 0.0..=f64::from(size - 1), "");
            typed.map_or(index, |typed| typed.round() as u32)
        });
        widgets::hint(ui, "column, row");
        typed
    });
    Some(Pixel::new(col, row)).filter(|&new| new != old)
}
