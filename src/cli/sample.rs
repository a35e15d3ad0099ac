use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::progress;
use super::report::Report;
use crate::Result;
use crate::samples::Sample;

#[derive(Args)]
pub struct Write {
    /// The sample: hydrothermal, mars-delta or desert-survey
    #[arg(value_parser = Sample::named)]
    name: Sample,
    /// Where to write it. If the sample is there already, it is left as it is
    folder: PathBuf,
}

impl Write {
    pub fn run(self) -> Result<Report> {
        let mission = progress::reported("Generating the simulated scene", |progress| {
            self.name.write(&self.folder, progress)
        })?;
        Ok(Report {
            json: json!({ "mission": mission, "simulated": true }),
            text: format!("The simulated sample is {}", mission.display()),
        })
    }
}
