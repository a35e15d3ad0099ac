//! The rules that a plan must keep, and whether the one that was sent still holds.

use egui::{RichText, Sides, Ui};

use crate::gui::desk::Desk;
use crate::gui::{icons, theme, widgets};
use crate::terrain::{Check, CheckResult};
use crate::uplink::CommandPlan;
use crate::workbench::Outcome;

pub fn show(ui: &mut Ui, desk: &Desk, commands: &CommandPlan, state: &Outcome<()>) {
    widgets::section(ui, "Checks", |ui| widgets::stale_mark(ui, state));
    theme::card().show(ui, |ui| commands.checks.list.iter().for_each(|own| check(ui, own)));
    let doubt = desk.bench.mission().start_warning();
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

fn check(ui: &mut Ui, check: &Check) {
    let inks = theme::inks();
    let (icon, colour, detail) = match check.result {
        CheckResult::Passed => {
            (icons::CHECK_CIRCLE, inks.accent, RichText::new(&check.detail).color(inks.strong))
        }
        CheckResult::Failed => {
            (icons::WARNING, inks.warning, RichText::new("Failed").color(inks.warning))
        }
        CheckResult::NotChecked => {
            (icons::MINUS, inks.weak, RichText::new("Not checked").color(inks.weak))
        }
    };
    let name = |ui: &mut Ui| {
        ui.label(RichText::new(icon).color(colour));
        ui.label(RichText::new(check.title()).color(inks.weak));
    };
    let detail = |ui: &mut Ui| ui.label(detail).on_hover_text(&check.detail);
    Sides::new().height(2.0 * theme::GAP).shrink_right().truncate().show(ui, name, detail);
}
