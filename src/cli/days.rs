//! The days that are over, and days that are only played.

use clap::{Args, value_parser};
use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::Subject;
use super::report::{Report, columns};
use crate::Result;
use crate::analysis::{Debrief, Scenario, Source};
use crate::belief::most_probable;
use crate::geo::Pixel;
use crate::mission::{Day, Filing, Measurement, Mission};
use crate::quantity::{bits, count, length, percent};
use crate::traverse::{Calendar, Waypoint};

#[derive(Args)]
pub struct History {
    #[command(flatten)]
    subject: Subject,
}

#[derive(Args)]
pub struct Rehearse {
    #[command(flatten)]
    subject: Subject,
    /// The days to play [default: those of the traverse, or 3 if it has one]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=Calendar::MAX_DAYS as i64))]
    days: Option<u16>,
    /// Where readings come from: scene or prior [default: scene, if it can be classified]
    #[arg(long, value_name = "SOURCE")]
    readings: Option<Source>,
}

impl History {
    pub fn run(self) -> Result<Report> {
        let bench = self.subject.open(|_| Ok(()))?;
        let (mission, clock, mut days, mut text) =
            (bench.mission(), bench.clock(), Vec::new(), String::new());
        for (index, day) in mission.days.iter().enumerate() {
            // Days that only fill the gap to a stated one have nothing to tell.
            if *day == (Day { is_over: true, ..Day::default() }) {
                continue;
            }
            let debrief = bench.wait(|bench| bench.debrief(index))?;
            let sent = mission.plan_of(index).filter(|_| day.is_over);
            let planned = sent.and_then(|sent| sent.waypoints_of(index)).unwrap_or_default();
            let json = days.push_mut(debrief_json(mission, &debrief));
            json["day"] = clock.number(index).into();
            json["ended_at"] = json!(day.ended_at.map(pixel_json));
            json["planned"] = planned.iter().map(waypoint_json).collect();
            json["missed"] = day.missed.iter().map(measurement_json).collect();
            let missed = (!day.missed.is_empty())
                .then(|| format!(", {} missed", count(day.missed.len(), "stop")));
            let ending = match (day.ended_at, planned.last().map(|last| last.pixel)) {
                (Some(at), Some(meant)) if at != meant => {
                    format!(", ending at {at} and not at {meant}")
                }
                (Some(at), _) => format!(", ending at {at}"),
                (None, _) if day.is_over => ", ending at an unknown place".to_owned(),
                (None, _) => String::new(),
            };
            text += &format!(
                "{}: {}{}{ending}\n{}\n",
                clock.name(index),
                summary(&debrief),
                missed.unwrap_or_default(),
                debrief_text(mission, &debrief)
            );
        }
        let sent = mission.sent.iter().filter(|sent| sent.is_exported).map(|sent| {
            let waypoints = sent.plan.waypoints.iter().map(waypoint_json).collect_vec();
            json!({ "day": clock.number(sent.first_day), "waypoints": waypoints })
        });
        let json =
            json!({ "days": days, "sent": sent.collect_vec(), "settled": mission.doubt.is_none() });
        text += &question(mission).unwrap_or_default();
        let text =
            if text.is_empty() { "The rover has sent nothing back yet.".to_owned() } else { text };
        Ok(Report { json, text })
    }
}

impl Rehearse {
    pub fn run(self) -> Result<Report> {
        let bench = self.subject.open(|_| Ok(()))?;
        let (mission, clock) = (bench.mission(), bench.clock());
        let days = self.days.map_or(mission.route.calendar.days_to_rehearse(), usize::from);
        let scenario = Scenario { source: self.readings, ..Scenario::default() };
        let played = bench.wait(|bench| bench.rehearsal(days, &scenario)?.finished())?;
        let source = bench.source(&scenario);
        let mut text = format!(
            "Simulated: readings come from {}. The mission is unchanged.\n\n",
            source.description()
        );
        let days = played.iter().map(|day| {
            let (name, debrief) = (clock.name(day.day), &day.debrief);
            text += &format!(
                "{name}: {}, {}, of {} expected\n{}\n",
                length(day.usage.length_m),
                summary(debrief),
                bits(day.expected_bits),
                debrief_text(mission, debrief)
            );
            let mut json = debrief_json(mission, debrief);
            json["day"] = clock.number(day.day).into();
            json["length_m"] = day.usage.length_m.into();
            json["expected_gain_bits"] = day.expected_bits.into();
            json["ended_at"] = json!(day.driven.last().map(|stop| pixel_json(stop.pixel)));
            json
        });
        Ok(Report {
            json: json!({ "simulated": true, "readings": source.name(), "days": days.collect_vec() }),
            text,
        })
    }
}

pub fn pixel_json(pixel: Pixel) -> Value {
    json!({ "col": pixel.col, "row": pixel.row })
}

fn waypoint_json(waypoint: &Waypoint) -> Value {
    json!({ "col": waypoint.pixel.col, "row": waypoint.pixel.row, "measure": waypoint.measure })
}

fn measurement_json(made: &Measurement) -> Value {
    let mut json = pixel_json(made.pixel);
    if let Some(time) = made.time_text() {
        json["time"] = time.into();
    }
    if !made.note.is_empty() {
        json["note"] = made.note.as_str().into();
    }
    if made.filing == Filing::DayUnsure {
        json["day_unsure"] = true.into();
    }
    json
}

/// Asks where the rover is, unless that is settled.
pub fn question(mission: &Mission) -> Option<String> {
    let doubt = mission.doubt_in_words()?;
    let last_seen = mission
        .route
        .start
        .map(|pixel| format!(" Plans start from {pixel}, where it was last seen."));
    Some(format!(
        "Where is the rover? No commands are exported while {doubt}.{}\nImport the rest of the downlink, or say where it is with `outcrop observe MISSION --at COL,ROW`.",
        last_seen.unwrap_or_default()
    ))
}

pub fn debrief_json(mission: &Mission, debrief: &Debrief) -> Value {
    let units = mission.hypotheses.unit_names();
    let regions = debrief.regions.iter().map(|id| {
        let [before, after] = [&debrief.before, &debrief.after].map(|beliefs| {
            units
                .iter()
                .cloned()
                .zip(beliefs.regions[id].posterior.iter().map(|&p| p.into()))
                .collect::<Map<_, _>>()
        });
        json!({ "id": id, "name": mission.regions.list[id].name, "before": before, "after": after })
    });
    let readings = debrief.readings.iter().map(|judged| {
        let mut json = measurement_json(&judged.measurement);
        json["reading"] = judged.reading.as_str().into();
        json["region"] = judged.region.into();
        json["chance"] = judged.chance.into();
        json["surprising"] = judged.is_surprising.into();
        if judged.is_discovery {
            json["discovery"] = true.into();
        }
        json
    });
    let mut json = json!({ "entropy_removed_bits": debrief.entropy_removed_bits(), "regions": regions.collect_vec() });
    json["readings"] = readings.collect();
    json
}

pub fn debrief_text(mission: &Mission, debrief: &Debrief) -> String {
    if debrief.regions.is_empty() {
        return String::new();
    }
    let surprises = debrief.surprises.iter().into_group_map_by(|judged| judged.region);
    let rows = debrief.regions.iter().map(|id| {
        let [before, after] =
            [&debrief.before, &debrief.after].map(|beliefs| &beliefs.regions[id].posterior);
        let unit = most_probable(after).expect("readings count only where there are units");
        let surprises = surprises
            .get(id)
            .into_iter()
            .flatten()
            .map(|judged| format!("{} at {}", judged.reading, judged.measurement.pixel));
        let (region, unit_name) =
            (mission.regions.list[id].name.clone(), mission.hypotheses.units[unit].name.clone());
        [
            region,
            unit_name,
            percent(before[unit]),
            percent(after[unit]),
            surprises.take(MOST_SURPRISES).join("; "),
        ]
    });
    columns(
        [["Region", "Most probable unit", "Before", "After", "Surprising"].map(String::from)]
            .into_iter()
            .chain(rows),
    )
}

/// Those of one region that fit on a line. The JSON has all.
const MOST_SURPRISES: usize = 3;

fn summary(debrief: &Debrief) -> String {
    format!(
        "{} removed {}",
        count(debrief.readings.len(), "reading"),
        bits(debrief.entropy_removed_bits())
    )
}
