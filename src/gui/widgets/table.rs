use egui::{Align, Label, Layout, RichText, Sense, Ui, UiBuilder, vec2};

use crate::gui::theme::{self, GAP};

/// A table as wide as its place: names in the first column, and figures to the right in the rest.
pub fn table(ui: &mut Ui, header: Vec<RichText>, rows: impl IntoIterator<Item = Vec<RichText>>) {
    let width = ui.available_width();
    let first_width = (0.4 * width).min(18.0 * GAP);
    let other_width = (width - first_width - GAP) / (header.len().max(2) - 1) as f32;
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, cells) in [header].into_iter().chain(rows).enumerate() {
            let (row, _) = ui.allocate_exact_size(vec2(width, 2.5 * GAP), Sense::hover());
            if index % 2 == 1 {
                ui.painter().rect_filled(row, theme::RADIUS, theme::inks().card);
            }
            for (column, text) in cells.into_iter().enumerate() {
                let right = row.left() + first_width + column as f32 * other_width;
                let (left, layout) = match column {
                    0 => (row.left() + GAP, Layout::left_to_right(Align::Center)),
                    _ => (right - other_width, Layout::right_to_left(Align::Center)),
                };
                let cell = UiBuilder::new()
                    .max_rect(row.with_min_x(left).with_max_x(right))
                    .layout(layout);
                ui.new_child(cell).add(Label::new(text).truncate());
            }
        }
    });
}
