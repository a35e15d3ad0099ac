use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align2, Color32, CursorIcon, EventFilter, Key, Rect, Response, Role, Sense, Stroke, StrokeKind,
    Ui, Vec2, WidgetInfo, vec2,
};

use crate::gui::theme::{self, GAP};
use crate::quantity::percent;

/// A row of a list: a swatch, a name and a detail at the right.
pub fn list_row(
    ui: &mut Ui,
    colour: Color32,
    name: &str,
    detail: &str,
    selected: bool,
) -> Response {
    let (rect, response) = allocate_row(ui, Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, ui.is_enabled(), selected, name));
    if selected || response.hovered() || response.has_focus() {
        ui.painter().rect_filled(
            rect,
            theme::RADIUS,
            if selected { theme::inks().selection } else { theme::inks().control },
        );
    }
    let inks =
        if selected { [theme::inks().strong; 2] } else { [theme::inks().text, theme::inks().weak] };
    paint_row(ui, rect, colour, [name, detail], inks);
    response
}

/// A row that is switched on or off. Its swatch is grey while it is off.
pub fn check_row(ui: &mut Ui, colour: Color32, name: &str, detail: &str, is_on: bool) -> Response {
    let (rect, response) = allocate_row(ui, Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::CheckBox, ui.is_enabled(), is_on, name));
    if is_on || response.hovered() || response.has_focus() {
        ui.painter().rect_filled(
            rect,
            theme::RADIUS,
            if response.hovered() { theme::inks().control } else { theme::inks().card },
        );
    }
    let (colour, ink) = if is_on {
        (colour, theme::inks().strong)
    } else {
        (theme::inks().hover, theme::inks().weak)
    };
    paint_row(ui, rect, colour, [name, detail], [ink, theme::inks().text]);
    response
}

/// A probability as a bar that can be dragged, or nudged with the arrow keys.
pub struct ShareBar<'a> {
    pub name: &'a str,
    pub colour: Color32,
    pub share: f64,
    /// What readings have made of the share.
    pub updated: Option<f64>,
}

impl ShareBar<'_> {
    /// Gives the new share, if there is one.
    pub fn show(self, ui: &mut Ui) -> Option<f64> {
        let Self { name, colour, share, updated } = self;
        let (rect, response) = allocate_row(ui, Sense::click_and_drag());
        let response = response.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
        response.widget_info(|| WidgetInfo::slider(ui.is_enabled(), share, name));
        let changed = asked_share(ui, &response, share).filter(|&new| new != share);
        let share = changed.unwrap_or(share);

        let painter = ui.painter();
        let up_to = |share: f64| rect.with_max_x(rect.left() + rect.width() * share as f32);
        let is_lit = response.hovered() || response.dragged();
        painter.rect_filled(
            rect,
            theme::RADIUS,
            if is_lit { theme::inks().control } else { theme::inks().card },
        );
        let filled = painter.with_clip_rect(up_to(share));
        filled.rect_filled(rect, theme::RADIUS, colour.gamma_multiply(0.35));
        if let Some(updated) = updated {
            painter.rect_filled(up_to(updated).with_min_y(rect.bottom() - GAP / 2.0), 1, colour);
        }
        if response.has_focus() {
            painter.rect_stroke(
                rect,
                theme::RADIUS,
                Stroke::new(1.0, theme::inks().accent),
                StrokeKind::Inside,
            );
        }
        let value = match updated {
            Some(updated) => format!("{} → {}", percent(share), percent(updated)),
            None => percent(share),
        };
        let ink = if is_lit || share.max(updated.unwrap_or(0.0)) >= 0.1 {
            theme::inks().strong
        } else {
            theme::inks().weak
        };
        paint_row(ui, rect, colour, [name, &value], [ink; 2]);
        changed
    }
}

/// In whole percent, as that is what the bar shows.
fn asked_share(ui: &Ui, response: &Response, share: f64) -> Option<f64> {
    let whole = |share: f64| (100.0 * share).round().clamp(0.0, 100.0) / 100.0;
    let is_primary = ui.input(|input| input.pointer.primary_down()) || response.clicked();
    if let Some(pointer) = response.interact_pointer_pos().filter(|_| is_primary) {
        return Some(whole(f64::from((pointer.x - response.rect.left()) / response.rect.width())));
    }
    response.has_focus().then_some(())?;
    let arrows = EventFilter { horizontal_arrows: true, ..Default::default() };
    ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, arrows));
    let steps = ui.input(|keys| {
        keys.num_presses(Key::ArrowRight) as f64 - keys.num_presses(Key::ArrowLeft) as f64
    });
    (steps != 0.0).then(|| whole(share + steps / 100.0))
}

fn allocate_row(ui: &mut Ui, sense: Sense) -> (Rect, Response) {
    ui.allocate_exact_size(vec2(ui.available_width(), theme::ROW_HEIGHT), sense)
}

fn paint_row(ui: &Ui, rect: Rect, colour: Color32, [name, detail]: [&str; 2], inks: [Color32; 2]) {
    let (painter, rect) = (ui.painter(), rect.shrink2(vec2(GAP, 0.0)));
    let swatch =
        Align2::LEFT_CENTER.anchor_size(rect.left_center(), Vec2::splat(theme::SWATCH_SIDE));
    painter.rect_filled(swatch, theme::RADIUS - 1, colour);
    let detail =
        painter.text(rect.right_center(), Align2::RIGHT_CENTER, detail, theme::small(), inks[1]);

    let mut job = LayoutJob::simple_singleline(name.to_owned(), theme::body(), inks[0]);
    job.wrap = TextWrapping::truncate_at_width(detail.left() - swatch.right() - 2.0 * GAP);
    let name = painter.layout_job(job);
    let place =
        Align2::LEFT_CENTER.anchor_size(swatch.right_center() + vec2(GAP, 0.0), name.size());
    painter.galley(place.min, name, inks[0]);
}
