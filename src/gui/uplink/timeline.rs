//! Each day's drives and measurements along its hours.

use egui::{
    Align2, Rangef, Rect, Role, ScrollArea, Sense, Stroke, StrokeKind, Ui, WidgetInfo, pos2, vec2,
};
use itertools::Itertools;

use super::Shown;
use crate::gui::desk::Desk;
use crate::gui::theme::{self, GAP};
use crate::gui::widgets;
use crate::quantity::{bits, duration, elapsed, length};
use crate::uplink::CommandPlan;

const NAME_WIDTH: f32 = 13.0 * GAP;
const TOTALS_WIDTH: f32 = 15.0 * GAP;
/// The minutes that marks may lie apart.
const MARK_STEPS: [f64; 10] = [1.0, 2.0, 5.0, 10.0, 15.0, 30.0, 60.0, 120.0, 240.0, 720.0];

pub fn show(ui: &mut Ui, desk: &mut Desk, shown: &Shown) {
    let Some((plan, commands)) = &shown.value else {
        return widgets::plot_unready(ui, "Planning…", &shown.state);
    };
    let from = commands.time(0.0).map_or("from the start of each day".to_owned(), |start| {
        format!("from {}", start.format("%Y-%m-%d %H:%M UTC"))
    });
    widgets::plot_title(ui, &format!("Drives and measurements, {from}"), &shown.state);
    let days = commands.each_day().collect_vec();
    let longest_s = days.iter().map(|day| day.usage().time_s).fold(1.0, f64::max);
    let (axis, _) = ui.allocate_exact_size(vec2(ui.available_width(), 2.0 * GAP), Sense::hover());
    let hours = Rangef::new(axis.left() + NAME_WIDTH, axis.right() - TOTALS_WIDTH);
    let x_at = |seconds: f64| hours.min + hours.span() * (seconds / longest_s) as f32;

    let is_wide = |minutes: &f64| x_at(60.0 * minutes) - hours.min >= 7.0 * GAP;
    let step_s = MARK_STEPS.into_iter().find(is_wide).map_or(longest_s, |minutes| 60.0 * minutes);
    for seconds in
        (0..).map(|mark| f64::from(mark) * step_s).take_while(|&seconds| seconds <= longest_s)
    {
        let x = x_at(seconds);
        ui.painter().text(
            pos2(x, axis.center().y),
            Align2::CENTER_CENTER,
            if days.len() > 1 { elapsed(seconds) } else { days[0].time_of_day(seconds) },
            theme::small(),
            theme::inks().weak,
        );
        ui.painter().vline(
            x,
            axis.bottom()..=ui.max_rect().bottom(),
            Stroke::new(1.0, theme::inks().line),
        );
    }

    let height =
        (ui.available_height() / days.len() as f32 - GAP / 2.0).clamp(2.0 * GAP, 5.0 * GAP);
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for day in &days {
            let (row, _) = ui.allocate_exact_size(vec2(axis.width(), height), Sense::hover());
            let painter = ui.painter();
            painter.text(
                row.left_center(),
                Align2::LEFT_CENTER,
                day.clock.name(day.stops[0].day)
                    + &day
                        .time(0.0)
                        .map(|start| start.format(", %H:%M").to_string())
                        .unwrap_or_default(),
                theme::body(),
                theme::inks().text,
            );
            let totals = format!("{} · {}", length(day.usage().length_m), bits(day.gain_bits()));
            painter.text(
                row.right_center(),
                Align2::RIGHT_CENTER,
                totals,
                theme::small(),
                theme::inks().weak,
            );
            let drive = Rect::from_x_y_ranges(
                x_at(0.0)..=x_at(day.usage().time_s),
                Rangef::point(row.center().y).expand(2.0),
            );
            painter.rect_filled(drive, 2, theme::planner_colour(plan.planner));
            measurements(ui, desk, day, row.y_range(), x_at);
        }
    });
}

/// A block in its region's colour for each.
fn measurements(
    ui: &Ui,
    desk: &mut Desk,
    day: &CommandPlan,
    row: Rangef,
    x_at: impl Fn(f64) -> f32,
) {
    for stop in day.stops.iter().filter(|stop| stop.measure) {
        let left = x_at(stop.arrival_s);
        let block =
            Rect::from_x_y_ranges(left..=x_at(stop.departure_s).max(left + 3.0), row.shrink(2.0));
        let colour =
            desk.layers.colour_of(&desk.bench, stop.region.as_ref().map_or(0, |(id, _)| *id));
        ui.painter().rect_filled(block, 2, theme::colour(colour));

        let response = ui.interact(
            block.expand2(vec2(1.0, 0.0)),
            ui.make_persistent_id(stop.pixel),
            Sense::CLICK,
        );
        response.widget_info(|| {
            WidgetInfo::labeled(Role::Button, true, format!("Measurement at {}", stop.pixel))
        });
        if desk.stop == Some(stop.pixel) || response.hovered() {
            ui.painter().rect_stroke(
                block,
                2,
                Stroke::new(2.0, theme::inks().strong),
                StrokeKind::Outside,
            );
        }
        let response = response.on_hover_ui(|ui| {
            ui.label(format!(
                "{}, for {}. {}.",
                day.time_of_day(stop.arrival_s),
                duration(stop.departure_s - stop.arrival_s),
                stop.purpose()
            ));
        });
        desk.stop = response.clicked().then_some(stop.pixel).or(desk.stop);
    }
}
