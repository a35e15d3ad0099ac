//! The days that a traverse has, and when they begin.

use egui::Ui;

use crate::gui::desk::Desk;
use crate::gui::widgets::{self, field, number};
use crate::mission::{Edit, Epoch, RouteEdit};
use crate::traverse::Calendar;
use crate::workbench::Workbench;

/// A new number of days shares the same budget. A new daily budget changes the whole.
pub fn days(ui: &mut Ui, desk: &mut Desk) {
    let (route, noun) = (desk.mission().route, desk.bench.clock().noun());
    let (calendar, days) = (route.calendar, route.calendar.days as f64);
    let budget =
        route.budget.or(desk.bench.latest(Workbench::reach).value.map(|reach| reach.budget));
    widgets::section(ui, "Schedule", |_| {});
    field(ui, "Drive for", |ui| {
        let unit = format!(" {noun}{}", if calendar.days == 1 { "" } else { "s" });
        let typed = number(ui, "Days", days, 1.0..=Calendar::MAX_DAYS as f64, &unit);
        desk.edit_if(
            typed.map(|days| {
                RouteEdit::Calendar(Calendar { days: days.round() as usize, ..calendar })
            }),
        );
        let (daily, per) = (budget.unwrap_or(0.0) / days, format!(" a {noun}"));
        let typed = widgets::budget(ui, "Daily budget", daily, route.resource, &per);
        desk.edit_if(typed.map(|daily| RouteEdit::Budget(Some(daily * days))));
    });
    if calendar.days > 1 {
        field(ui, "Nights", |ui| {
            ui.label("on slopes up to");
            let typed =
                number(ui, "Overnight slope limit", calendar.overnight_slope_deg, 0.0..=90.0, "°");
            desk.edit_if(typed.map(|overnight_slope_deg| {
                RouteEdit::Calendar(Calendar { overnight_slope_deg, ..calendar })
            }));
        });
    }
}

/// The number and the start time of today.
pub fn today(ui: &mut Ui, desk: &mut Desk) {
    let (clock, today) = (desk.bench.clock(), desk.bench.mission().today());
    widgets::section(ui, "Today", |_| {});
    let typed = field(ui, &format!("Its {} number", clock.noun()), |ui| {
        number(ui, "Number of today", clock.number(today) as f64, 0.0..=1e6, "")
    });
    desk.edit_if(typed.map(|number| Edit::Epoch(clock.numbering(today, number.round() as i64))));

    let start = clock
        .start(today)
        .map(|start| start.format("%Y-%m-%d %H:%M:%S").to_string())
        .unwrap_or_default();
    let typed = field(ui, "Starts (UTC)", |ui| {
        widgets::text_field(ui, "Start time", &start, "YYYY-MM-DD hh:mm")
    });
    if let Some(text) = typed {
        let time = (!text.trim().is_empty()).then(|| Epoch::parse_time(&text)).transpose();
        desk.try_edit(time.map(|time| Edit::Epoch(clock.starting(today, time))));
    }
}
