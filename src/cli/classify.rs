use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;
use serde_json::json;

use super::Subject;
use super::report::{Report, columns};
use crate::Result;
use crate::quantity::percent;
use crate::workbench::Workbench;

#[derive(Args)]
pub struct Classify {
    #[command(flatten)]
    subject: Subject,
    /// Write the class map: GeoTIFF, or ENVI for .hdr and .img
    #[arg(long, value_name = "RASTER")]
    out: Option<PathBuf>,
}

impl Classify {
    pub fn run(self) -> Result<Report> {
        let bench = self.subject.open(|_| Ok(()))?;
        let mission = bench.mission();
        let trained = bench.wait(Workbench::trained)?;
        if let Some(out) = &self.out {
            mission.sources.check_output(out, Some(&self.subject.mission))?;
            bench.wait(Workbench::classified)?.write(out, &mission.grid)?;
        }

        let classes =
            bench.wait(Workbench::mineral_map)?.map_or(Vec::new(), |map| map.classes.clone());
        let rows = classes.iter().zip(trained.counts.outer_iter()).enumerate().map(
            |(index, (class, counts))| {
                let right = (counts.sum() > 0)
                    .then(|| percent(f64::from(counts[index]) / f64::from(counts.sum())));
                [class.name.clone(), counts.sum().to_string(), right.unwrap_or_default()]
            },
        );
        let header = ["Mineral", "Held-out pixels", "Right"].map(String::from);
        let all = [
            "All".to_owned(),
            trained.counts.sum().to_string(),
            format!("{:.1}%", 100.0 * trained.accuracy),
        ];
        Ok(Report {
            text: columns([header].into_iter().chain(rows).chain([all])),
            json: json!({
                "accuracy": trained.accuracy,
                "validation_pixels": trained.counts.sum(),
                "minerals": classes.iter().map(|class| &class.name).collect_vec(),
                "confusion": trained.confusion.outer_iter().map(|row| row.to_vec()).collect_vec(),
                "counts": trained.counts.outer_iter().map(|row| row.to_vec()).collect_vec(),
            }),
        })
    }
}
