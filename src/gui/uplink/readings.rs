//! A day's stops beside what came back from them, to be typed in, corrected or marked as missed.

use egui::{Button, Key, TextEdit, Ui};

use crate::analysis::{DayReport, Downlink, Report, StopReport};
use crate::gui::desk::Desk;
use crate::gui::theme;
use crate::gui::widgets::{self, List, field, stat};
use crate::mission::{Edit, Filing, JournalEdit, Measurement, Mission};
use crate::quantity::count;
use crate::raster::Rgb;
use crate::workbench::{Latest, Workbench};
use crate::{Result, Shared};

#[derive(Default)]
pub struct ReadingsView {
    list: List,
    /// The place of the selected line in the day's report.
    selected: usize,
    typed: String,
}

/// What a scientist says of one line.
enum Answer {
    Reading(String),
    Missed,
    Remove,
}

impl ReadingsView {
    /// It tells whether the log has been changed.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        desk: &mut Desk,
        latest: &Latest<Shared<DayReport>>,
    ) -> bool {
        let Some(report) = latest.value.as_ref().filter(|report| !report.lines.is_empty()) else {
            return false;
        };
        let mission = desk.mission();
        let readings = desk.bench.latest(Workbench::readings).value;
        let measurements = readings.map_or(mission.measurements.clone(), |all| all.measurements);
        let measured = |line: &StopReport| measurements.get(line.measurement?);
        widgets::section(ui, "Readings", |_| {});
        let row = |index: usize| {
            let line = &report.lines[index];
            let (colour, result) = match measured(line) {
                Some(made) => (mineral_colour(&mission, made), made.reading_name()),
                None if line.is_missed => (theme::rgb(theme::inks().warning), "Missed"),
                None => (theme::rgb(theme::inks().hover), "No report"),
            };
            (colour, name(line), result.to_owned())
        };
        self.selected = self.selected.min(report.lines.len() - 1);
        if let Some(index) =
            self.list.show(ui, "readings", report.lines.len(), Some(self.selected), row)
        {
            self.selected = index;
            self.typed.clear();
        }

        let line = &report.lines[self.selected];
        let answer = theme::card().show(ui, |ui| self.form(ui, desk, line, measured(line))).inner;
        // The lines of a report that is out of date may point at other measurements by now.
        let Some(answer) = answer.filter(|_| latest.state.is_ok()) else { return false };
        self.typed.clear();
        self.selected += usize::from(!matches!(answer, Answer::Remove));
        desk.try_edit(answer.edit(desk, report.day, line));
        desk.bench.history.commit();
        true
    }

    /// The line that is selected.
    pub fn selected<'a>(&self, report: &'a DayReport) -> Option<&'a StopReport> {
        report.lines.get(self.selected)
    }

    fn form(
        &mut self,
        ui: &mut Ui,
        desk: &Desk,
        line: &StopReport,
        made: Option<&Measurement>,
    ) -> Option<Answer> {
        if let Some(made) = made {
            details(ui, made);
        }
        let mut answer =
            field(ui, if made.is_some() { "Correct it to" } else { "Reading" }, |ui| {
                let hint = made.map_or("Type it, then Enter", Measurement::reading_name);
                let text =
                    TextEdit::singleline(&mut self.typed).id_salt("typed reading").hint_text(hint);
                let text = text.desired_width(f32::INFINITY).margin(theme::GAP / 2.0);
                let response = ui.add(text).accessible_name("Reading at the stop");
                let is_entered =
                    response.lost_focus() && ui.input(|keys| keys.key_pressed(Key::Enter));
                if is_entered {
                    // The next stop's reading follows without a click.
                    response.request_focus();
                }
                let typed = self.typed.trim();
                (is_entered && !typed.is_empty()).then(|| Answer::Reading(typed.to_owned()))
            });
        if let Some(model) = desk.bench.latest(Workbench::model).value {
            let names = model.readings().iter().map(|name| (name, name));
            let picked =
                field(ui, "", |ui| widgets::choice(ui, "Known readings", "Or pick one", names));
            answer = answer.or(picked.cloned().map(Answer::Reading));
        }
        let (label, other) = match line.stop {
            Some(_) => ("Mark as missed", Answer::Missed),
            None => ("Remove from the log", Answer::Remove),
        };
        let obstacle =
            line.is_missed.then_some("It is marked as missed; a reading takes the mark away");
        answer.or(widgets::wide_button(ui, Button::new(label), obstacle).then_some(other))
    }
}

impl Answer {
    fn edit(self, desk: &Desk, day: usize, line: &StopReport) -> Result<Edit> {
        let mission = desk.bench.mission();
        let measurement = match (self, line.measurement) {
            (Self::Reading(name), Some(index)) => {
                return Ok(JournalEdit::Correct(index, name).into());
            }
            (Self::Reading(name), None) => Some(Measurement::new(line.pixel, name)),
            (Self::Missed, _) => Some(Measurement::blank(line.pixel)),
            (Self::Remove, _) => None,
        };
        let day = Some(mission.clock().number(day));
        let row = |measurement: Measurement| Report {
            is_missed: measurement.is_blank(),
            measurement,
            day,
        };
        let downlink = Downlink {
            rows: measurement.map(row).into_iter().collect(),
            withdrawn: Vec::from_iter(line.measurement),
            ..Downlink::default()
        };
        Ok(downlink.take_in(mission, desk.bench.plan_on_show().ok().flatten())?.edit)
    }
}

fn name(line: &StopReport) -> String {
    match line.stop {
        Some(number) => format!("Stop {number} at {}", line.pixel),
        None => format!("At {}", line.pixel),
    }
}

fn mineral_colour(mission: &Mission, made: &Measurement) -> Rgb {
    let minerals = &mission.hypotheses.minerals;
    let mineral =
        minerals.iter().find(|mineral| mineral.name.eq_ignore_ascii_case(made.reading_name()));
    mineral.map_or(theme::rgb(theme::NEUTRAL), |mineral| mineral.colour)
}

/// What came with a measurement besides its reading.
fn details(ui: &mut Ui, made: &Measurement) {
    if let Some(time) = made.time {
        stat(ui, "Time (UTC)", time.format("%Y-%m-%d %H:%M:%S").to_string());
    }
    if let Some(spectrum) = &made.spectrum {
        stat(ui, "Spectrum", count(spectrum.values.len(), "band"));
    }
    if !made.note.is_empty() {
        widgets::hint(ui, &made.note);
    }
    if made.filing == Filing::DayUnsure {
        widgets::hint(ui, "It lies on no one day's plan, and may be from another day.");
    }
}
