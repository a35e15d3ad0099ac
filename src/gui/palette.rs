//! Any command, found by typing.

use egui::{
    Align, Align2, Button, Context, Id, Key, Memory, Modal, Modifiers, ScrollArea, TextEdit, vec2,
};
use itertools::Itertools;

use super::command::Command;
use super::document::Document;
use super::theme::{self, GAP};
use super::{menu, widgets};

#[derive(Default)]
pub struct Palette {
    query: String,
    selected: usize,
}

const VISIBLE_ROWS: f32 = 12.0;

impl Palette {
    /// Adds the command that is picked, and tells whether it is still open.
    pub fn show(
        &mut self,
        context: &Context,
        document: Option<&Document>,
        commands: &mut Vec<Command>,
    ) -> bool {
        let pressed = |key| context.input_mut(|keys| keys.consume_key(Modifiers::NONE, key));
        let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter].map(pressed);
        let id = Id::unique("palette");
        let area = Modal::default_area(id)
            .anchor(Align2::CENTER_TOP, vec2(0.0, 2.0 * theme::TOP_BAR_HEIGHT));
        let modal = Modal::new(id).area(area).frame(theme::dialog().inner_margin(GAP)).show(
            context,
            |ui| {
                ui.set_width(theme::DIALOG_WIDTH + 8.0 * GAP);
                let field = TextEdit::singleline(&mut self.query)
                    .hint_text("Type a command")
                    .desired_width(f32::INFINITY);
                let field = ui.add(field.margin(GAP)).accessible_name("Command");
                field.request_focus();

                let found = matches(&self.query, document);
                let moved = (self.selected + usize::from(down)).saturating_sub(usize::from(up));
                self.selected =
                    if field.changed() { 0 } else { moved.min(found.len().saturating_sub(1)) };
                if found.is_empty() {
                    widgets::hint(ui, "No command has those words.");
                }
                let height = VISIBLE_ROWS * (theme::ROW_HEIGHT + GAP / 2.0);
                let list = ScrollArea::vertical()
                    .max_height(height)
                    .min_scrolled_height(height)
                    .show(ui, |ui| {
                        found.into_iter().enumerate().fold(
                            None,
                            |picked, (index, (command, obstacle))| {
                                let is_selected = index == self.selected;
                                let detail = obstacle
                                    .clone()
                                    .or_else(|| command.keys(ui.ctx()))
                                    .unwrap_or_default();
                                let row = Button::selectable(is_selected, command.full_label())
                                    .shortcut_text(detail)
                                    .truncate();
                                let row = ui.add_enabled(
                                    obstacle.is_none(),
                                    row.min_size(vec2(ui.available_width(), 0.0)),
                                );
                                if is_selected && (up || down || field.changed()) {
                                    row.scroll_to_me(Some(Align::Center));
                                }
                                (row.clicked() || (is_selected && enter && obstacle.is_none()))
                                    .then_some(command)
                                    .or(picked)
                            },
                        )
                    });
                list.inner
            },
        );
        commands.extend(modal.inner);
        let stays_open = modal.inner.is_none() && !modal.should_close();
        if !stays_open {
            // The field would keep the focus for a frame, and swallow a shortcut that came in it.
            context.memory_mut(Memory::stop_text_input);
        }
        stays_open
    }
}

/// The commands that have every word, each with what stands in its way. Those that can run, and
/// that have the first word soonest, come first.
fn matches(query: &str, document: Option<&Document>) -> Vec<(Command, Option<String>)> {
    let query = query.to_lowercase();
    let ranked = Command::all().filter_map(|command| {
        let label = command.full_label().to_lowercase();
        let places: Vec<_> =
            query.split_whitespace().map(|word| label.find(word)).collect::<Option<_>>()?;
        Some((command, menu::obstacle(command, document), places.first().copied()))
    });
    let ranked = ranked.sorted_by_key(|(_, obstacle, place)| (obstacle.is_some(), *place));
    ranked.map(|(command, obstacle, _)| (command, obstacle)).collect()
}
