use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::Subject;
use super::report::Report;
use crate::Result;
use crate::quantity::count;
use crate::uplink::Format;
use crate::workbench::Workbench;

#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    subject: Subject,
    /// json, csv or geojson
    #[arg(long, value_name = "NAME")]
    format: Format,
    /// Where to write it
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl Export {
    pub fn run(self) -> Result<Report> {
        let bench = self.subject.open(|_| Ok(()))?;
        bench.mission().check_output(&self.out, Some(&self.subject.mission))?;
        let plan = bench.wait(Workbench::saved_command_plan)?;
        plan.export(self.format, &self.out)?;
        Ok(Report {
            json: json!({ "out": self.out, "format": self.format.name(), "waypoints": plan.stops.len() }),
            text: format!(
                "Wrote {} to {}",
                count(plan.stops.len(), "waypoint"),
                self.out.display()
            ),
        })
    }
}
