//! What one day's readings did, whether they were real or simulated.

use std::cmp::Reverse;

use egui::Ui;
use egui_plot::{Bar, BarChart};
use itertools::Itertools;

use crate::Shared;
use crate::analysis::{Beliefs, Debrief};
use crate::belief::most_probable;
use crate::gui::desk::Desk;
use crate::gui::map::Canvas;
use crate::gui::widgets::{self, List, stat};
use crate::gui::{icons, theme};
use crate::quantity::{bits, count, percent};
use crate::raster::Label;

#[derive(Default)]
pub struct DebriefView {
    regions: List,
    surprises: List,
    shows_morning: bool,
}

/// What a unit's name needs under its bars.
const UNIT_WIDTH: f32 = 130.0;

impl DebriefView {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        desk: &mut Desk,
        debrief: &Debrief,
        expected_bits: Option<f64>,
    ) {
        let mission = desk.mission();
        let surprises = &debrief.surprises;
        theme::card().show(ui, |ui| {
            stat(
                ui,
                "Readings",
                format!("{} in {}", debrief.readings.len(), count(debrief.regions.len(), "region")),
            );
            stat(ui, "Entropy removed", bits(debrief.entropy_removed_bits()));
            expected_bits
                .into_iter()
                .for_each(|expected| stat(ui, "The plan expected", bits(expected)));
        });
        if let Some(discovery) =
            desk.bench.provisional_beliefs().ok().and_then(|beliefs| beliefs.warning())
            && surprises.first().is_some_and(|judged| judged.is_discovery)
        {
            widgets::callout(ui, icons::SPARKLE, theme::DISCOVERY, &discovery);
        }
        let moments = [(true, "Morning"), (false, "Evening")];
        self.shows_morning = widgets::field(ui, "Map shows", |ui| {
            widgets::segments(ui, self.shows_morning, &moments)
        })
        .unwrap_or(self.shows_morning);
        let looks = |id: Label| {
            mission
                .regions
                .list
                .get(&id)
                .map_or((theme::rgb(theme::inks().weak), String::new()), |region| {
                    (region.colour, region.name.clone())
                })
        };

        if !debrief.regions.is_empty() {
            widgets::section(ui, "What changed", |_| {});
            let row = |index: usize| {
                let (id, (_, name)) = (debrief.regions[index], looks(debrief.regions[index]));
                let [before, after] = [&debrief.before, &debrief.after]
                    .map(|beliefs| &beliefs.regions[&id].posterior);
                let unit = most_probable(after).unwrap_or(0);
                let (colour, unit_name) = mission
                    .hypotheses
                    .units
                    .get(unit)
                    .map_or(([0; 3], ""), |unit| (unit.colour, &unit.name));
                (
                    colour,
                    format!("{name}: {unit_name}"),
                    format!("{} → {}", percent(before[unit]), percent(after[unit])),
                )
            };
            let selected =
                debrief.regions.iter().position(|&id| Some(id) == subject(desk, debrief));
            if let Some(index) =
                self.regions.show(ui, "changed", debrief.regions.len(), selected, row)
            {
                desk.select_region(Some(debrief.regions[index]));
            }
        }

        widgets::section(ui, "Surprising readings", |_| {});
        let row = |index: usize| {
            let (judged, (colour, name)) = (&surprises[index], looks(surprises[index].region));
            (
                colour,
                format!("{} at {}, {name}", judged.reading, judged.measurement.pixel),
                judged.chance.map_or("a discovery".to_owned(), |chance| {
                    format!("{} likely", percent(chance))
                }),
            )
        };
        let selected =
            surprises.iter().position(|judged| Some(judged.measurement.pixel) == desk.probe);
        if surprises.is_empty() {
            widgets::hint(
                ui,
                "None: every reading was among the 95% that the morning's beliefs expected.",
            );
        } else if let Some(index) =
            self.surprises.show(ui, "surprises", surprises.len(), selected, row)
        {
            desk.select_region(Some(surprises[index].region));
            desk.probe = Some(surprises[index].measurement.pixel);
        }
    }

    /// The beliefs that the map is to show.
    pub fn beliefs(&self, debrief: &Debrief) -> Shared<Beliefs> {
        if self.shows_morning { debrief.before.clone() } else { debrief.after.clone() }
    }

    pub fn moment(&self) -> &'static str {
        if self.shows_morning { "morning" } else { "evening" }
    }
}

/// The selected region if it was read, and else the one that changed most.
fn subject(desk: &Desk, debrief: &Debrief) -> Option<Label> {
    desk.region().filter(|id| debrief.regions.contains(id)).or(debrief.regions.first().copied())
}

/// A region's prior beside its posterior.
pub fn plot(ui: &mut Ui, desk: &Desk, debrief: &Shared<Debrief>) {
    let mission = desk.bench.mission();
    let Some((id, region)) =
        subject(desk, debrief).and_then(|id| mission.regions.list.get_key_value(&id))
    else {
        return widgets::plot_placeholder(ui, "No reading of this day fell in a region.");
    };
    let [before, after] =
        [&debrief.before, &debrief.after].map(|beliefs| &beliefs.regions[id].posterior);
    let readings = desk.bench.memo((debrief.clone(), *id), |(debrief, id), _| {
        let names = debrief
            .readings
            .iter()
            .filter(|judged| judged.region == *id)
            .map(|judged| &judged.reading);
        let commonest =
            names.sorted().dedup_with_count().sorted_by_key(|&(times, _)| Reverse(times));
        commonest.map(|(times, name)| format!("{times} × {name}")).join(", ")
    });
    let title = format!("{}, before (grey) and after reading {readings}", region.name);
    widgets::plot_title(ui, &title, &Ok(()));

    let units = mission.hypotheses.units.iter().zip(before.iter().zip(after));
    let units = units
        .sorted_by(|(_, a), (_, b)| b.0.max(*b.1).total_cmp(&a.0.max(*a.1)))
        .take(((ui.available_width() / UNIT_WIDTH) as usize).max(2))
        .collect_vec();
    let bars = units.iter().enumerate().flat_map(|(place, (unit, (before, after)))| {
        [(-0.17, before, theme::inks().weak), (0.17, after, theme::colour(unit.colour))].map(
            |(aside, share, colour)| {
                Bar::new(place as f64 + aside, 100.0 * **share)
                    .width(0.3)
                    .fill(colour)
                    .name(&unit.name)
            },
        )
    });
    let chart = BarChart::new("", bars.collect()).element_formatter(Box::new(|bar, _| {
        format!("{}: {}", bar.name, percent(bar.value / 100.0))
    }));
    let names = units.iter().map(|(unit, _)| unit.name.clone()).collect();
    widgets::category_plot("debrief", names, "", "Probability (%)")
        .include_y(100.0)
        .show(ui, |plot| plot.bar_chart(chart));
}

/// A dot for each reading, and a ring around those that were surprising.
pub fn draw(canvas: &Canvas, debrief: &Debrief) {
    for judged in Canvas::thinned(&debrief.readings) {
        let at = canvas.centre(judged.measurement.pixel);
        canvas.dot(at, 3.5, theme::MARK);
        if judged.is_surprising || judged.is_discovery {
            canvas.ring(at, theme::GAP, theme::DISCOVERY);
        }
    }
}
