use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;
use serde_json::json;

use super::report::Report;
use super::{Subject, days, lock, progress, save};
use crate::Result;
use crate::analysis::{Days, Downlink, Intake};
use crate::geo::Pixel;
use crate::mission::{Filing, Goal, Mission};
use crate::quantity::count;
use crate::table::folded;
use crate::workbench::Workbench;

#[derive(Args)]
pub struct Observe {
    /// The mission's file
    mission: PathBuf,
    /// A CSV table with col and row, x and y, or lon and lat; a reading or a column for each wavelength; and optionally time, day and note
    #[arg(required_unless_present_any = ["at", "end_day"])]
    file: Option<PathBuf>,
    /// Where the rover is now [default: where the rows' times or the plan put it]
    #[arg(long, value_name = "COL,ROW")]
    at: Option<Pixel>,
    /// The rows are from today, which is now over, wherever they lie
    #[arg(long)]
    end_day: bool,
    /// They belong to the last day, wherever they lie
    #[arg(long, conflicts_with = "end_day")]
    same_day: bool,
    /// Let a row correct an earlier measurement in its pixel, and not count as a further sample
    #[arg(long)]
    replace: bool,
}

impl Observe {
    pub fn run(self) -> Result<Report> {
        let file = lock(&self.mission)?;
        let mut bench = Subject { mission: self.mission.clone(), seed: None }.open(|_| Ok(()))?;
        let old = bench.mission().clone();
        let intake = self.downlink(&old)?.take_in(&old, None)?;
        bench.history.apply(intake.edit.clone())?;
        bench.history.commit();
        let mission = bench.mission();
        if *mission != old {
            save(mission, &file)?;
        }
        // Other imports need not wait for a classifier to be trained.
        drop(file);

        let debrief = bench.wait(|bench| bench.debrief_of(&intake.added))?;
        let readings = bench.wait(Workbench::readings)?;
        readings.warnings().for_each(progress::say);
        let discoveries = debrief.readings.iter().filter(|judged| judged.is_discovery);
        let discoveries = discoveries.map(|judged| &judged.reading).unique().collect_vec();
        let is_settled = mission.doubt.is_none();
        let has_reported =
            mission.today() > 0 || self.at.is_some() || mission.route.start != old.route.start;
        let place = mission.route.start.filter(|_| has_reported).map(days::pixel_json);

        let differing = differing(&old, mission, &intake);
        let mut json = days::debrief_json(mission, &debrief);
        json["added"] = intake.added.len().into();
        json["repeated"] = intake.repeated.into();
        json["replaced"] = intake.corrected.into();
        json["differing"] = differing.into();
        json["missed"] = intake.missed.into();
        json["discoveries"] = json!(discoveries);
        json["measurements"] = mission.measurements.len().into();
        json["today"] = mission.clock().number(mission.today()).into();
        json["settled"] = is_settled.into();
        json["rover"] = json!(place.filter(|_| is_settled));
        json["last_seen"] = json!(mission.route.start.map(days::pixel_json));

        let beliefs = bench.wait(Workbench::beliefs).ok().filter(|_| !discoveries.is_empty());
        let discovery = beliefs.and_then(|beliefs| beliefs.warning());
        let lines =
            [Some(summary(mission, &intake, differing)), discovery, whereabouts(&old, mission)];
        let text = lines.into_iter().flatten().join("\n");
        Ok(Report { json, text: format!("{text}\n\n{}", days::debrief_text(mission, &debrief)) })
    }

    fn downlink(&self, mission: &Mission) -> Result<Downlink> {
        let read = self.file.as_ref().map(|path| Downlink::read(path, &mission.grid));
        let days = match (self.end_day, self.same_day) {
            (true, _) => Days::Today,
            (_, true) => Days::Last,
            _ => Days::Matched,
        };
        Ok(Downlink {
            rover: self.at,
            days,
            corrects: self.replace,
            ..read.transpose()?.unwrap_or_default()
        })
    }
}

/// How many new readings differ from an earlier one in the same pixel.
fn differing(old: &Mission, new: &Mission, intake: &Intake) -> usize {
    let earlier =
        old.measurements.iter().filter_map(|made| Some((made.pixel, made.reading.as_ref()?)));
    let earlier = earlier.into_group_map();
    let added = intake.added.iter().map(|&index| &new.measurements[index]);
    let pairs = added.filter_map(|made| made.reading.as_ref().zip(earlier.get(&made.pixel)));
    pairs.filter(|(name, others)| others.iter().all(|other| folded(other) != folded(name))).count()
}

fn summary(new: &Mission, intake: &Intake, differing: usize) -> String {
    let added = intake.added.iter().map(|&index| &new.measurements[index]);
    let unsure = added.filter(|made| made.filing == Filing::DayUnsure).count();
    let clauses = [
        (intake.repeated, "row", "had come before"),
        (intake.corrected, "earlier measurement", "corrected"),
        (intake.missed, "stop", "missed"),
        (
            differing,
            "sample",
            "at odds with an earlier one in the same pixel (to correct one, see --replace)",
        ),
        (
            unsure,
            "row",
            "of no certain day (to say which, see --same-day, --end-day and the column \"day\")",
        ),
    ];
    let clauses = clauses.into_iter().filter(|&(number, ..)| number > 0);
    let clauses = clauses.map(|(number, noun, what)| format!("; {} {what}", count(number, noun)));
    format!("Added {}{}.", count(intake.added.len(), "measurement"), clauses.format(""))
}

/// Says where the next plan starts, if that is news or in doubt.
fn whereabouts(old: &Mission, new: &Mission) -> Option<String> {
    let state = |mission: &Mission| (mission.route.start, mission.today(), mission.doubt);
    days::question(new).or_else(|| {
        let pixel = new.route.start.filter(|_| state(old) != state(new))?;
        Some(if new.route.goal == Goal::At(pixel) {
            "The rover is at its goal; give the next plan a new --goal.".to_owned()
        } else {
            let today = new.clock().name(new.today());
            format!("{today} starts at {pixel}; if the rover is elsewhere, say so with --at.")
        })
    })
}
