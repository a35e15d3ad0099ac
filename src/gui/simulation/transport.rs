use egui::{Label, RichText, Ui, vec2};

use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::{icons, theme, widgets};

/// The buttons that play and step something, and the choice of its speed.
pub struct Transport<'a> {
    /// What is played, such as "walk".
    pub subject: &'a str,
    /// What it goes by, such as "tiles".
    pub steps: &'a str,
    pub speeds: &'a [f64],
    pub is_playing: bool,
    /// Whether there is anything to leave.
    pub has_begun: bool,
    /// Why it cannot be played now.
    pub obstacle: Option<&'a str>,
}

impl Transport<'_> {
    /// Tells whether the scientist asked to leave. The other buttons give commands.
    pub fn show(self, ui: &mut Ui, desk: &mut Desk, steps_per_s: &mut f64) -> bool {
        let controls = ui.add_enabled_ui(self.obstacle.is_none(), |ui| {
            ui.spacing_mut().item_spacing.x = theme::GAP / 4.0;
            desk.icon_button(ui, icons::SKIP_BACK, Command::StepBack);
            let icon = if self.is_playing { icons::PAUSE } else { icons::PLAY };
            let play = |ui: &mut Ui| {
                widgets::icon_button(
                    ui,
                    icon,
                    &Command::PlayOrPause.label(),
                    true,
                    theme::TOOL_SIDE,
                )
            };
            desk.button(ui, play, Command::PlayOrPause);
            desk.icon_button(ui, icons::SKIP_FORWARD, Command::StepForward);
            let name = format!("Leave the {}", self.subject);
            let leave = |ui: &mut Ui| {
                widgets::icon_button(ui, icons::STOP, &name, false, theme::ROW_HEIGHT)
            };
            let leave = ui.add_enabled(self.has_begun, leave).on_hover_text(&name);

            ui.spacing_mut().item_spacing.x = theme::GAP;
            let text = |speed: f64| format!("{speed} {}/s", self.steps);
            ui.allocate_ui(vec2(theme::LABEL_WIDTH + theme::GAP, theme::ROW_HEIGHT), |ui| {
                let options = self.speeds.iter().map(|&speed| (speed, text(speed)));
                *steps_per_s = widgets::choice(ui, "Playing speed", &text(*steps_per_s), options)
                    .unwrap_or(*steps_per_s);
            });
            leave.on_disabled_hover_text(format!("No {} is being played", self.subject)).clicked()
        });
        controls.response.on_disabled_hover_text(self.obstacle.unwrap_or_default());
        controls.inner
    }

    /// What stands beside the buttons in place of a scrubber.
    pub fn note(ui: &mut Ui, text: impl Into<String>, colour: egui::Color32) {
        ui.add(Label::new(RichText::new(text).color(colour)).truncate());
    }
}
