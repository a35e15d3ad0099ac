//! What is asked of the traverse.

use egui::{Button, Ui};

use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::tools::Tool;
use crate::gui::widgets::{self, field, number};
use crate::mission::{Goal, Route, RouteEdit};
use crate::quantity::count;
use crate::terrain::Resource;
use crate::traverse::Planner;
use crate::workbench::{Unready, Workbench};

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    let route = desk.mission().route;
    widgets::section(ui, "Route", |_| {});
    let (current, summary) = match route.drawn.is_empty() {
        true => (route.planner.name(), route.planner.summary()),
        false => ("drawn by hand", "Choose a planner to drop the route that was drawn in Uplink."),
    };
    let planners = Planner::ALL.map(|planner| (planner, planner.name()));
    let picked = field(ui, "Planner", |ui| widgets::choice(ui, "Planner", current, planners));
    desk.edit_if(picked.map(RouteEdit::Planner));
    widgets::hint(ui, summary);
    field(ui, "Ends", |ui| goal(ui, desk, route.goal));
    if !route.stops.is_empty() {
        field(ui, "Required", |ui| {
            ui.label(count(route.stops.len(), "stop"));
            desk.edit_if(
                ui.add(Button::new("Remove all").small())
                    .clicked()
                    .then_some(RouteEdit::Stops(Vec::new())),
            );
        });
    }
    let resources =
        [(Resource::Distance, "Distance"), (Resource::Time, "Time"), (Resource::Energy, "Energy")];
    desk.edit_if(
        field(ui, "Limited by", |ui| widgets::segments(ui, route.resource, &resources))
            .map(RouteEdit::Resource),
    );
    field(ui, "Budget", |ui| budget(ui, desk, &route));
    field(ui, "Site spacing", |ui| spacing(ui, desk, &route));
}

fn goal(ui: &mut Ui, desk: &mut Desk, goal: Goal) {
    let name = |goal| match goal {
        Goal::Unset | Goal::At(_) => "At the goal",
        Goal::Start => "Back at the start",
        Goal::Free => "Wherever is best",
    };
    let options = [Goal::Unset, Goal::Start, Goal::Free].map(|goal| (goal, name(goal)));
    match widgets::choice(ui, "Where it ends", name(goal), options) {
        Some(Goal::Unset) => desk.commands.push(Command::Tool(Tool::Goal)),
        picked => desk.edit_if(picked.map(RouteEdit::Goal)),
    }
}

fn budget(ui: &mut Ui, desk: &mut Desk, route: &Route) {
    let reach = desk.bench.latest(Workbench::reach);
    let by_default = reach.value.map(|reach| reach.budget);
    if route.budget.or(by_default).is_none() && matches!(reach.state, Err(Unready::Working)) {
        return widgets::hint(ui, "Working it out…");
    }
    let amount = route.budget.or(by_default);
    let typed = widgets::budget(ui, "Budget", amount.unwrap_or(0.0), route.resource, "");
    desk.edit_if(typed.map(|amount| RouteEdit::Budget(Some(amount))));
    let reset =
        automatic(ui, route.budget.is_none(), "Automatic budget", "1.5 times the cheapest route");
    desk.edit_if(reset.then_some(RouteEdit::Budget(None)));
    if let Some(seconds) = amount.filter(|_| route.resource == Resource::Time) {
        widgets::hint(ui, route.resource.quantity(seconds));
    }
}

fn spacing(ui: &mut Ui, desk: &mut Desk, route: &Route) {
    let (Ok(ruler), area) = (desk.bench.ruler(), desk.bench.mission().study_area) else {
        return widgets::hint(ui, "needs a pixel size");
    };
    let by_default = desk
        .bench
        .lattice()
        .map(|lattice| f64::from(lattice.step()[0]) * ruler.pixel_size_m(area.middle())[0]);
    let metres = number(
        ui,
        "Site spacing",
        route.spacing_m.or(by_default.ok()).unwrap_or(0.0),
        1e-3..=1e7,
        " m",
    );
    desk.edit_if(metres.map(|metres| RouteEdit::Spacing(Some(metres))));
    let reset = automatic(
        ui,
        route.spacing_m.is_none(),
        "Automatic spacing",
        "About 50 sites span the study area",
    );
    desk.edit_if(reset.then_some(RouteEdit::Spacing(None)));
}

/// Tells whether the scientist asked for the default again.
fn automatic(ui: &mut Ui, is_on: bool, name: &str, meaning: &str) -> bool {
    let button = Button::selectable(is_on, "Auto").frame_when_inactive(true);
    ui.add(button).accessible_name(name).on_hover_text(meaning).clicked()
}
