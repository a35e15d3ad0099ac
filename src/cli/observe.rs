use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::report::Report;
use super::{Subject, days, save};
use crate::Result;
use crate::analysis::{Debrief, Downlink};
use crate::disk::Watched;
use crate::geo::Pixel;
use crate::mission::JournalEdit;
use crate::quantity::count;
use crate::workbench::Workbench;

#[derive(Args)]
pub struct Observe {
    /// The mission's file
    mission: PathBuf,
    /// A CSV table with col and row, x and y, or lon and lat; and a reading or a column for each wavelength
    file: PathBuf,
    /// Where the rover is now [default: at the last row, if that lies along the saved plan]
    #[arg(long, value_name = "COL,ROW")]
    at: Option<Pixel>,
    /// Let a reading replace an earlier one at the same pixel
    #[arg(long)]
    replace: bool,
}

impl Observe {
    pub fn run(self) -> Result<Report> {
        let file = Watched::new(&self.mission);
        let bench = Subject { mission: self.mission.clone(), seed: None }.open(|_| Ok(()))?;
        let ((model, reader), old) = (bench.wait(Workbench::instrument)?, bench.mission());
        let downlink =
            Downlink { rover: self.at, ..Downlink::read(&self.file, &old.grid, &model, &reader)? };
        let (rows, mut mission) = (downlink.measurements.len(), old.clone());
        if self.replace {
            mission.apply(JournalEdit::Correct(downlink.measurements.clone()))?;
        }
        mission.apply(downlink.edit(old, &bench.wait(Workbench::lattice)?, old.plan.as_deref()))?;
        let added = &mission.measurements[old.measurements.len()..];
        let debrief = Debrief::new(bench.wait(Workbench::beliefs)?, &mission.regions.map, added)?;
        if mission != *old {
            save(&mission, &file)?;
        }

        let (clock, repeated) = (mission.clock(), rows - added.len());
        let mut text = format!("Added {}", count(added.len(), "measurement"));
        if repeated > 0 {
            text += &format!("; {} had been measured already", count(repeated, "pixel"));
        }
        let rover = mission.route.start.filter(|_| mission.route.is_start_exact);
        text += &match rover {
            Some(pixel) => format!(
                ".\n{} starts at {pixel}; if the rover is elsewhere, give --at.",
                clock.name(mission.today())
            ),
            None => ".\nThe start has not moved; --at says where the rover is.".to_owned(),
        };
        let mut json = days::debrief_json(&mission, &debrief);
        json["added"] = added.len().into();
        json["repeated"] = repeated.into();
        json["measurements"] = mission.measurements.len().into();
        json["today"] = clock.number(mission.today()).into();
        json["rover"] = json!(rover.map(days::pixel_json));
        Ok(Report { json, text: format!("{text}\n\n{}", days::debrief_text(&mission, &debrief)) })
    }
}
