//! Chooses what is sent.

use egui::{Button, Ui};

use super::{Shown, checks, schedule};
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::widgets::{self, field};
use crate::mission::{Dictionary, Edit, Template};
use crate::quantity::size;
use crate::uplink::{CommandPlan, Format};
use crate::workbench::Workbench;

pub struct Form {
    format: Format,
    /// The number of the day, or none for all that the format holds.
    day: Option<i64>,
}

impl Default for Form {
    fn default() -> Self {
        Self { format: Format::Json, day: None }
    }
}

impl Form {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk, shown: &Shown) {
        let body = desk.bench.body();
        widgets::section(ui, "Format", |_| {});
        widgets::grid(ui, 2, Format::ALL, |ui, format| {
            let refusal =
                format.check_body(body.as_deref()).err().map(|error| widgets::sentence(&error));
            let button =
                Button::selectable(format == self.format, format.title()).frame_when_inactive(true);
            let button = ui.add_enabled(refusal.is_none(), button).on_hover_text(format.audience());
            if button.on_disabled_hover_text(refusal.unwrap_or_default()).clicked() {
                self.format = format;
            }
        });
        widgets::hint(ui, format!("{}.", self.format.audience()));
        if self.format == Format::HypothesisMap {
            let bytes =
                desk.bench.latest_of(desk.name.clone(), Workbench::hypothesis_map_bytes).value;
            field(ui, "Size", |ui| ui.label(bytes.map_or("…".to_owned(), size)));
        } else if let Some((_, commands)) = &shown.value {
            self.choose_day(ui, commands);
        }

        let command = Command::Export(self.format, self.day);
        let button = widgets::primary_button("Export…");
        let obstacle = desk.export_obstacle(self.format);
        if widgets::wide_button(ui, button, obstacle.as_deref()) {
            desk.commands.push(command);
        }
        match (&shown.value, &shown.state) {
            (Some((_, commands)), state) => checks::show(ui, desk, commands, state),
            (None, Err(unready)) => widgets::unready(ui, &desk.bench, "Planning…", unready),
            (None, Ok(())) => {}
        }
        schedule::today(ui, desk);
        if self.format == Format::SeqJson {
            dictionary(ui, desk);
        }
    }

    fn choose_day(&mut self, ui: &mut Ui, plan: &CommandPlan) {
        let days = plan.days().map(|day| (Some(plan.clock.number(day)), plan.clock.name(day)));
        let whole = (!self.format.holds_one_day()).then(|| (None, "The whole traverse".to_owned()));
        let options: Vec<_> = whole.into_iter().chain(days).collect();
        let (day, name) =
            options.iter().find(|(day, _)| *day == self.day).unwrap_or(&options[0]).clone();
        self.day = match plan.days().count() {
            1 => None,
            _ => field(ui, "Part", |ui| widgets::choice(ui, "Part to export", &name, options))
                .unwrap_or(day),
        };
    }
}

fn dictionary(ui: &mut Ui, desk: &mut Desk) {
    let Dictionary { drive, measure } = Dictionary::clone(&desk.bench.mission().dictionary);
    widgets::section(ui, "Command dictionary", |_| {});
    let mut typed = |name: &str, template: &Template| {
        field(ui, name, |ui| {
            widgets::text_field(ui, &format!("{name} command"), &template.to_string(), "")
        })
        .map(|text| text.parse())
    };
    let edited = [
        typed("Drive", &drive)
            .map(|new| new.map(|drive| Dictionary { drive, measure: measure.clone() })),
        typed("Measure", &measure)
            .map(|new| new.map(|measure| Dictionary { drive: drive.clone(), measure })),
    ];
    edited
        .into_iter()
        .flatten()
        .for_each(|dictionary| desk.try_edit(dictionary.map(Edit::Dictionary)));
    let fields = Template::FIELDS.join(", ");
    widgets::hint(
        ui,
        format!(
            "A stem, then its arguments: numbers, true, false, \"text\", or {fields}. Name one as speed=0.1."
        ),
    );
}
