use std::collections::HashMap;
use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::report::Report;
use super::{Subject, days, save};
use crate::analysis::{Debrief, Downlink};
use crate::geo::Pixel;
use crate::mission::{Goal, JournalEdit};
use crate::quantity::count;
use crate::workbench::Workbench;
use crate::{Error, Result};

#[derive(Args)]
pub struct Observe {
    /// The mission's file
    mission: PathBuf,
    /// A CSV table with col and row, x and y, or lon and lat; and a reading or a column for each wavelength
    file: PathBuf,
    /// Where the rover is now [default: at the last row, if that lies along the saved plan]
    #[arg(long, value_name = "COL,ROW")]
    at: Option<Pixel>,
    /// The saved plan's day is over, wherever the measurements lie
    #[arg(long)]
    end_day: bool,
    /// They belong to the last day, wherever they lie
    #[arg(long, conflicts_with = "end_day")]
    same_day: bool,
    /// Let a reading replace an earlier one at the same pixel
    #[arg(long)]
    replace: bool,
}

impl Observe {
    pub fn run(self) -> Result<Report> {
        let file = super::lock(&self.mission)?;
        let bench = Subject { mission: self.mission.clone(), seed: None }.open(|_| Ok(()))?;
        let ((model, reader), old) = (bench.wait(Workbench::instrument)?, bench.mission());
        let downlink = Downlink {
            rover: self.at,
            ends_day: (self.end_day || self.same_day).then_some(self.end_day),
            ..Downlink::read(&self.file, &old.grid, &model, &reader)?
        };
        if self.end_day && (old.plan.is_none() || downlink.rover.or(downlink.last_seen).is_none()) {
            return Err(Error::invalid(
                "--end-day needs a saved plan, and --at or a row that says where the rover is",
            ));
        }
        let (rows, mut mission) = (downlink.measurements.clone(), old.clone());
        if self.replace {
            mission.apply(JournalEdit::Correct(rows.clone()))?;
        }
        mission.apply(downlink.edit(old, &bench.wait(Workbench::lattice)?, old.plan.as_deref()))?;
        let added = &mission.measurements[old.measurements.len()..];
        let debrief = Debrief::new(bench.wait(Workbench::beliefs)?, &mission.regions.map, added)?;
        if mission != *old {
            save(&mission, &file)?;
        }

        let (clock, repeated) = (mission.clock(), rows.len() - added.len());
        let mut text = format!("Added {}", count(added.len(), "measurement"));
        if repeated > 0 {
            text += &format!("; {} had been measured already", count(repeated, "pixel"));
        }
        let replaced = old
            .measurements
            .iter()
            .zip(mission.measurements.iter())
            .filter(|(a, b)| a != b)
            .count();
        if replaced > 0 {
            text += &format!("; replaced {}", count(replaced, "reading"));
        }
        let kept: HashMap<_, _> =
            mission.measurements.iter().map(|made| (made.pixel, made)).collect();
        let differing = rows.iter().filter(|row| kept[&row.pixel] != *row).count();
        if differing > 0 {
            text += &format!(
                "; ignored {} at odds with an earlier reading (see --replace)",
                count(differing, "row")
            );
        }
        let rover = mission.route.start.filter(|_| mission.route.is_start_exact);
        let today = clock.name(mission.today());
        text += &match rover
            .filter(|_| mission.route.start != old.route.start || mission.today() > old.today())
        {
            Some(pixel) if mission.route.goal == Goal::At(pixel) => {
                ".\nThe rover is at its goal; give the next plan a new --goal.".to_owned()
            }
            Some(pixel) => format!(
                ".\n{today} starts at {pixel}; if the rover is elsewhere, run this again with --at."
            ),
            None if added.is_empty() => ".".to_owned(),
            None => format!(
                ".\nNone is from a drive along a saved plan, so the start of {} has not moved; see --at and --end-day.",
                today.to_lowercase()
            ),
        };
        let mut json = days::debrief_json(&mission, &debrief);
        json["added"] = added.len().into();
        json["repeated"] = repeated.into();
        json["replaced"] = replaced.into();
        json["differing"] = differing.into();
        json["measurements"] = mission.measurements.len().into();
        json["today"] = clock.number(mission.today()).into();
        json["rover"] = json!(rover.map(days::pixel_json));
        Ok(Report { json, text: format!("{text}\n\n{}", days::debrief_text(&mission, &debrief)) })
    }
}
