//! Today's plan beside the planner's own, and each of its stops.

use egui::{Button, RichText, Ui};
use itertools::Itertools;

use super::{Shown, checks, schedule};
use crate::analysis::Plan;
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::plan::ask_for_request;
use crate::gui::theme;
use crate::gui::widgets::{self, List, stat};
use crate::mission::Edit;
use crate::quantity::{bits, duration, energy, length};
use crate::uplink::{CommandPlan, Stop};
use crate::workbench::Workbench;

#[derive(Default)]
pub struct Stops {
    list: List,
}

impl Stops {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk, shown: &Shown) {
        let (mission, clock) = (desk.mission(), desk.bench.clock());
        widgets::section(
            ui,
            &format!(
                "Plan for {}",
                shown
                    .value
                    .as_ref()
                    .map_or(clock.name(mission.today()).to_lowercase(), |(_, commands)| commands
                        .span())
            ),
            |ui| {
                let undo = Button::new("Undo my edits").small();
                if mission.route.is_edited()
                    && ui
                        .add(undo)
                        .on_hover_text("Drop the pinned and removed stops and the drawn route")
                        .clicked()
                {
                    desk.edit(Edit::unedited_route());
                }
            },
        );
        if ask_for_request(ui, desk) {
            return;
        }
        match (&shown.value, &shown.state) {
            (Some((plan, commands)), _) => {
                figures(ui, desk, plan);
                checks::show(ui, desk, commands, &shown.state);
                schedule::days(ui, desk);
                self.stops(ui, desk, commands);
            }
            (None, state) => {
                state
                    .as_ref()
                    .err()
                    .into_iter()
                    .for_each(|unready| widgets::unready(ui, &desk.bench, "Planning…", unready));
                schedule::days(ui, desk);
            }
        }
    }

    fn stops(&mut self, ui: &mut Ui, desk: &mut Desk, plan: &CommandPlan) {
        let stops = plan.stops.iter().filter(|stop| stop.measure).collect_vec();
        let selected = stops.iter().position(|stop| Some(stop.pixel) == desk.stop);
        widgets::section(ui, "Measurements", |_| {});
        if let Some(index) = selected {
            reason(ui, desk, plan, stops[index]);
        }
        let row = |index: usize| {
            let stop = stops[index];
            let (id, name) =
                stop.region.as_ref().map_or((0, "No region"), |(id, name)| (*id, name));
            let name = stop.target.as_deref().unwrap_or(name);
            let worth = if stop.target.is_some() && id == 0 {
                "target".into()
            } else {
                bits(stop.gain_bits)
            };
            let colour = desk.layers.colour_of(&desk.bench, id);
            let day = if plan.days().count() > 1 {
                plan.clock.name(stop.day) + ", "
            } else {
                String::new()
            };
            (
                colour,
                format!("{day}{}  {name}", plan.time_of_day(stop.arrival_s)),
                format!("{}{worth}", if stop.is_pinned { "pinned · " } else { "" },),
            )
        };
        if stops.is_empty() {
            widgets::hint(ui, "The route passes no ground that is worth measuring.");
        } else if let Some(index) = self.list.show(ui, "stops", stops.len(), selected, row) {
            desk.stop = Some(stops[index].pixel);
        }
    }
}

fn figures(ui: &mut Ui, desk: &Desk, plan: &Plan) {
    let column = |plan: &Plan| {
        let traverse = &plan.traverse;
        let measurements = traverse.waypoints.iter().filter(|stop| stop.measure).count();
        [
            bits(traverse.gain_bits),
            measurements.to_string(),
            length(traverse.length_m),
            duration(traverse.time_s),
            energy(traverse.energy_wh),
        ]
    };
    let own = desk
        .bench
        .latest(Workbench::planners_own)
        .value
        .map(|own| column(&own))
        .unwrap_or_default();
    let names = ["Expected gain", "Measurements", "Length", "Duration", "Energy"];
    let rows = itertools::izip!(names, own, column(plan)).map(|(name, own, edited)| {
        vec![
            RichText::new(name).color(theme::inks().weak),
            RichText::new(own),
            RichText::new(edited).color(theme::inks().strong),
        ]
    });
    let header = ["", "Planner's", "This plan"]
        .map(|name| RichText::new(name).small().color(theme::inks().weak));
    widgets::table(ui, header.into(), rows);
}

/// Why the rover stops there.
fn reason(ui: &mut Ui, desk: &mut Desk, plan: &CommandPlan, stop: &Stop) {
    theme::card().show(ui, |ui| {
        if let Some(target) = &stop.target {
            stat(ui, "Target", target);
        }
        stat(ui, "Region", stop.region.as_ref().map_or("None", |(_, name)| name));
        stat(
            ui,
            "When",
            format!("{}, {}", plan.clock.name(stop.day), plan.time_of_day(stop.arrival_s)),
        );
        stat(ui, "Should yield", bits(stop.gain_bits));
        match &stop.reason {
            Some(reason) => {
                ui.add(egui::Label::new(format!("It tells {}.", reason.tells_apart())).wrap());
                widgets::hint(ui, reason.would_settle());
            }
            None if stop.target.is_some() => {}
            None => widgets::hint(ui, "No reading here would change a belief."),
        }
        ui.horizontal(|ui| {
            desk.button(
                ui,
                Button::new(if stop.is_pinned { "Unpin" } else { "Pin" }),
                Command::PinStop,
            );
            desk.button(ui, Button::new("Remove"), Command::RemoveStop);
        });
    });
}
