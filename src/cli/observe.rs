use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::Subject;
use super::report::Report;
use crate::Result;
use crate::analysis::read_measurements;
use crate::mission::Edit;
use crate::quantity::count;
use crate::workbench::Workbench;

#[derive(Args)]
pub struct Observe {
    /// The mission's file
    mission: PathBuf,
    /// A CSV table with col, row, and either reading or a column for each wavelength
    file: PathBuf,
    /// Let a reading replace an earlier one at the same pixel
    #[arg(long)]
    replace: bool,
}

impl Observe {
    pub fn run(self) -> Result<Report> {
        let bench = Subject { mission: self.mission.clone(), seed: None }.open(|_| Ok(()))?;
        let ((model, reader), mut mission) =
            (bench.wait(Workbench::instrument)?, bench.mission().clone());
        let measurements = read_measurements(&self.file, &mission, &model, &reader)?;
        if self.replace {
            mission.apply(Edit::Forget(measurements.iter().map(|made| made.pixel).collect()))?;
        }
        let (rows, before) = (measurements.len(), mission.measurements.len());
        mission.apply(Edit::Observe(measurements))?;
        mission.save(&self.mission)?;

        let added = mission.measurements.len() - before;
        let repeats = if added < rows {
            format!("; {} had been measured already", count(rows - added, "pixel"))
        } else {
            String::new()
        };
        Ok(Report {
            json: json!({ "added": added, "repeated": rows - added, "measurements": mission.measurements.len() }),
            text: format!("Added {}{repeats}", count(added, "measurement")),
        })
    }
}
