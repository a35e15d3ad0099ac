use egui::{ScrollArea, Ui};
use itertools::Itertools;

use super::bars::list_row;
use crate::gui::theme;
use crate::raster::Rgb;

/// A scrolling list of any length, which brings a newly selected row into view.
#[derive(Default)]
pub struct List {
    /// None until it has been shown.
    last: Option<Seen>,
}

#[derive(Clone, Copy, PartialEq)]
struct Seen {
    rows: usize,
    selected: Option<usize>,
}

/// Rows in order of their shares. The order holds still while the pointer is on them.
#[derive(Default)]
pub struct Ranking {
    subject: usize,
    order: Vec<usize>,
    is_in_use: bool,
}

const VISIBLE_ROWS: f32 = 7.0;

impl List {
    /// `row` gives a colour, a name and a detail. It gives the row that was clicked.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        id: &str,
        rows: usize,
        selected: Option<usize>,
        row: impl Fn(usize) -> (Rgb, String, String),
    ) -> Option<usize> {
        let height = VISIBLE_ROWS * theme::ROW_HEIGHT;
        let mut area = ScrollArea::vertical()
            .id_salt(id)
            .max_height(height)
            .min_scrolled_height(height)
            .auto_shrink([false, true]);
        // The place that egui remembers may be that of another mission's list.
        let top = self.last.is_none().then_some(0);
        if let Some(index) = selected.filter(|_| self.last != Some(Seen { rows, selected })).or(top)
        {
            let offset =
                (index as f32 - VISIBLE_ROWS / 2.0).min(rows as f32 - VISIBLE_ROWS).max(0.0);
            area = area.vertical_scroll_offset(offset * theme::ROW_HEIGHT);
        }
        let mut clicked = None;
        theme::card().fill(theme::inks().backdrop).inner_margin(2.0).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            area.show_rows(ui, theme::ROW_HEIGHT, rows, |ui, visible| {
                for index in visible {
                    let (colour, name, detail) = row(index);
                    if list_row(ui, theme::colour(colour), &name, &detail, selected == Some(index))
                        .clicked()
                    {
                        clicked = Some(index);
                    }
                }
            });
        });
        self.last = Some(Seen { rows, selected: clicked.or(selected) });
        clicked
    }
}

impl Ranking {
    /// `subject` tells apart whose shares these are.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        subject: usize,
        shares: &[f64],
        mut row: impl FnMut(&mut Ui, usize),
    ) {
        if !self.is_in_use || self.subject != subject || self.order.len() != shares.len() {
            self.order =
                (0..shares.len()).sorted_by(|&a, &b| shares[b].total_cmp(&shares[a])).collect();
            self.subject = subject;
        }
        let rows = ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            for &index in &self.order {
                ui.push_id(index, |ui| row(ui, index));
            }
        });
        let is_held = self.is_in_use && ui.input(|input| input.pointer.any_down());
        self.is_in_use = is_held || ui.rect_contains_pointer(rows.response.rect);
    }
}
