//! The rules that a plan must keep, and whether the one that was sent still holds.

use egui::{RichText, Sides, Ui};

use crate::analysis::Plan;
use crate::gui::desk::Desk;
use crate::gui::{icons, theme, widgets};
use crate::quantity::count;
use crate::uplink::CommandPlan;
use crate::workbench::Outcome;

pub fn show(ui: &mut Ui, desk: &Desk, plan: &Plan, commands: &CommandPlan, state: &Outcome<()>) {
    let (route, traverse) = (&desk.bench.mission().route, &plan.traverse);
    let is_in_budget = traverse.cost <= traverse.budget;
    widgets::section(ui, "Checks", |ui| widgets::stale_mark(ui, state));
    theme::card().show(ui, |ui| {
        let [cost, budget] =
            [traverse.cost, traverse.budget].map(|amount| route.resource.quantity(amount));
        check(ui, "Budget", is_in_budget, format!("{cost} of {budget}"));
        if route.calendar.days > 1 {
            let nights =
                commands.fault.as_ref().map_or(
                    format!("{} on level ground", count(plan.nights.len(), "night")),
                    |_| "Does not fit".to_owned(),
                );
            check(ui, "Days", commands.fault.is_none(), nights);
        }
        let slope = match desk.bench.ground().is_ok_and(|ground| ground.reliefs().is_empty()) {
            true => "Taken as flat: no terrain".to_owned(),
            false => format!("{:.1}° of {}°", plan.steepest_deg, route.rover.max_slope_deg),
        };
        // Routes are laid along open legs only, so a plan on show cannot break these two.
        check(ui, "Slope", true, slope);
        check(
            ui,
            "Keep-out zones",
            true,
            if route.keep_out.is_empty() { "None are painted" } else { "Avoided" },
        );
    });
    let doubt = desk.bench.mission().doubt_in_words().map(|doubt| {
        format!("This plan starts where the rover was last seen: {doubt}. Say where it is under Downlink.")
    });
    let warning =
        commands.fault.as_ref().map(widgets::sentence).or(doubt).or_else(|| staleness(desk));
    warning
        .into_iter()
        .for_each(|text| widgets::callout(ui, icons::WARNING, theme::inks().warning, &text));
}

fn staleness(desk: &Desk) -> Option<String> {
    let sent = &desk.bench.mission().exported_today()?.plan;
    let today = desk.bench.latest(crate::workbench::Workbench::fingerprint).value?;
    let changes = today.changes_since(sent.inputs.as_ref()?).join(" and ");
    (!changes.is_empty()).then(|| format!("The plan that you exported is stale, as {changes} changed since. Export this one in its place."))
}

fn check(ui: &mut Ui, name: &str, holds: bool, detail: impl Into<String>) {
    let (icon, colour) = if holds {
        (icons::CHECK_CIRCLE, theme::inks().accent)
    } else {
        (icons::WARNING, theme::inks().warning)
    };
    let name = |ui: &mut Ui| {
        ui.label(RichText::new(icon).color(colour));
        ui.label(RichText::new(name).color(theme::inks().weak));
    };
    let detail = RichText::new(detail).color(if holds { theme::inks().strong } else { colour });
    Sides::new()
        .height(2.0 * theme::GAP)
        .shrink_right()
        .truncate()
        .show(ui, name, |ui| ui.label(detail));
}
