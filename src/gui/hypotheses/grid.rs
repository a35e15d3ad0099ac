//! The whole unit–mineral table, as a grid of numbers to drag or type.

use egui::{Context, DragValue, Grid, Id, Label, Modal, RichText, ScrollArea};

use crate::belief::with_share;
use crate::gui::desk::Desk;
use crate::gui::theme::{self, GAP};
use crate::gui::{icons, widgets};
use crate::mission::HypothesisEdit;
use crate::table::Table;

/// Tells whether it is still open.
pub fn show(context: &Context, desk: &mut Desk, table: &Table) -> bool {
    let room = context.content_rect().size() * 0.85;
    let cell = egui::vec2(8.0 * GAP, theme::ROW_HEIGHT);
    let modal =
        Modal::new(Id::unique("unit–mineral grid")).frame(theme::dialog()).show(context, |ui| {
            let widest = theme::LABEL_WIDTH * 2.0 + table.columns.len() as f32 * (cell.x + 2.0);
            ui.set_width(widest.clamp(theme::DIALOG_WIDTH, room.x));
            let mut closes = false;
            widgets::section(ui, "Share of each mineral in each unit", |ui| {
                closes =
                    widgets::icon_button(ui, icons::X, "Close the grid", false, theme::ROW_HEIGHT)
                        .clicked();
            });
            widgets::hint(
                ui,
                "Drag or type a share. The rest of its row follows, so that the row sums to 100%.",
            );
            ScrollArea::both().max_height(room.y).show(ui, |ui| {
                Grid::new("shares").spacing([2.0, 2.0]).min_col_width(cell.x).show(ui, |ui| {
                    ui.label("");
                    for mineral in &table.columns {
                        ui.add_sized(
                            cell,
                            Label::new(RichText::new(mineral).font(theme::small())).truncate(),
                        );
                    }
                    ui.end_row();
                    for (unit, (name, shares)) in
                        table.rows.iter().zip(table.values.rows()).enumerate()
                    {
                        ui.add(Label::new(name).extend());
                        for (mineral, &share) in shares.iter().enumerate() {
                            let mut percent = 100.0 * share;
                            let tint = theme::inks()
                                .control
                                .lerp_to_gamma(theme::inks().selection, share.sqrt() as f32);
                            ui.visuals_mut().widgets.inactive.weak_bg_fill = tint;
                            let field = DragValue::new(&mut percent)
                                .range(0.0..=100.0)
                                .speed(0.3)
                                .max_decimals(0)
                                .suffix("%");
                            let field = ui.add_sized(cell, field.update_while_editing(false));
                            if field
                                .accessible_name(format!("{} in {name}", table.columns[mineral]))
                                .changed()
                            {
                                desk.edit(HypothesisEdit::Shares(
                                    unit,
                                    Some(with_share(&shares.to_vec(), mineral, percent / 100.0)),
                                ));
                            }
                        }
                        ui.end_row();
                    }
                });
            });
            closes
        });
    !(modal.inner || modal.should_close())
}
