//! A first mission, one step at a time, on a card above the tools.

use egui::{Label, RichText, Ui};

use super::command::Command;
use super::desk::Desk;
use super::document::Workspace;
use super::tools::Tool;
use super::{icons, theme, widgets};

/// The step that the guide has come to.
#[derive(Default)]
pub struct Guide(usize);

struct Step {
    title: &'static str,
    text: &'static str,
    /// Puts the window in order for it.
    commands: &'static [Command],
}

const STEPS: [Step; 6] = [
    Step {
        title: "Look at a hypothesis",
        text: "This simulated desert is cut into regions, each tinted by the unit that it most probably is. Click one. Its bars, on the right, are what you believe about it. Then press Next.",
        commands: &[Command::Workspace(Workspace::Hypotheses), Command::Tool(Tool::Select)],
    },
    Step {
        title: "Change your mind",
        text: "With a region selected, drag one of its bars. The map follows at once, and so does the curve below it: the bits that more readings there would gain.",
        commands: &[Command::Workspace(Workspace::Hypotheses)],
    },
    Step {
        title: "Plan the traverse",
        text: "The route goes where readings would settle most. Drag the flag to another goal, and watch it replan. Shaded ground is out of reach.",
        commands: &[Command::Workspace(Workspace::Plan), Command::Tool(Tool::Select)],
    },
    Step {
        title: "Compare planners",
        text: "Press Space to replay the race. Each planner drives its own simulated rover over the same ground, and the plot shows whose entropy falls furthest.",
        commands: &[Command::Workspace(Workspace::Compare)],
    },
    Step {
        title: "Make the plan yours",
        text: "Click a stop to see why it is there. Drag it somewhere else: it is pinned, and the rest replans around it.",
        commands: &[Command::Workspace(Workspace::Uplink)],
    },
    Step {
        title: "Send it",
        text: "On the right, open Export and write a report or a command plan. Rehearsal shows how the days after it might go. For your own scene, use File > Open.",
        commands: &[Command::Workspace(Workspace::Uplink)],
    },
];

impl Guide {
    /// Tells whether it is still open.
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) -> bool {
        let (step, mut closes) = (&STEPS[self.0], false);
        let card = theme::card()
            .fill(theme::inks().card.lerp_to_gamma(theme::inks().accent, 0.15))
            .show(ui, |ui| {
                widgets::section(
                    ui,
                    &format!("{} of {}: {}", self.0 + 1, STEPS.len(), step.title),
                    |ui| {
                        closes = widgets::icon_button(
                            ui,
                            icons::X,
                            "Leave the guide",
                            false,
                            theme::ROW_HEIGHT,
                        )
                        .on_hover_text("Leave the guide")
                        .clicked();
                    },
                );
                ui.add(Label::new(RichText::new(step.text).color(theme::inks().strong)).wrap());
                let onwards =
                    (if self.0 + 1 < STEPS.len() { "Next" } else { "Finish" }, self.0 + 1);
                widgets::answers(
                    ui,
                    &[onwards]
                        .into_iter()
                        .chain(self.0.checked_sub(1).map(|back| ("Back", back)))
                        .collect::<Vec<_>>(),
                )
            });
        ui.add_space(theme::GAP / 2.0);
        self.0 = card.inner.unwrap_or(self.0);
        desk.commands.extend(
            card.inner
                .and_then(|index| STEPS.get(index))
                .into_iter()
                .flat_map(|step| step.commands),
        );
        !closes && self.0 < STEPS.len()
    }
}
