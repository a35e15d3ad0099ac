use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;
use serde_json::json;

use super::Subject;
use super::report::{Report, columns};
use crate::Result;
use crate::analysis::{Method, Reader};
use crate::quantity::percent;
use crate::workbench::{Viewer, Workbench};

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
        let reader = bench.wait(|bench| bench.reader(Viewer::Orbiter))?;
        if let Some(out) = &self.out {
            mission.check_output(out, Some(&self.subject.mission))?;
            bench.wait(Workbench::classified)?.write(out, &mission.grid)?;
        }

        let counts = match &reader.method {
            Method::Trained(trained) => {
                Some(trained.counts.outer_iter().map(|row| row.to_vec()).collect_vec())
            }
            Method::Library(_) => None,
        };
        let confusion = &reader.confusion;
        Ok(Report {
            text: counts
                .as_ref()
                .map_or_else(|| estimates(&reader), |counts| held_out(&reader, counts)),
            json: json!({
                "accuracy": reader.accuracy(),
                "estimated": counts.is_none(),
                "minerals": confusion.rows,
                "readings": confusion.columns,
                "confusion": confusion.values.outer_iter().map(|row| row.to_vec()).collect_vec(),
                "counts": counts,
            }),
        })
    }
}

fn held_out(reader: &Reader, counts: &[Vec<u32>]) -> String {
    let rows =
        reader.confusion.rows.iter().zip(counts).enumerate().map(|(index, (name, counts))| {
            let pixels: u32 = counts.iter().sum();
            let right = (pixels > 0).then(|| percent(f64::from(counts[index]) / f64::from(pixels)));
            [name.clone(), pixels.to_string(), right.unwrap_or_default()]
        });
    let all = [
        "All".to_owned(),
        counts.iter().flatten().sum::<u32>().to_string(),
        percent(reader.accuracy()),
    ];
    columns(
        [["Mineral", "Held-out pixels", "Right"].map(String::from)]
            .into_iter()
            .chain(rows)
            .chain([all]),
    )
}

fn estimates(reader: &Reader) -> String {
    let rows = reader
        .confusion
        .rows
        .iter()
        .zip(reader.confusion.values.diag())
        .map(|(name, &right)| [name.clone(), percent(right)]);
    let rows =
        rows.chain(reader.missed.iter().map(|name| [name.clone(), "not recognised".to_owned()]));
    let all = ["All".to_owned(), percent(reader.accuracy())];
    columns(
        [["Mineral", "Right, as estimated from simulated mixtures"].map(String::from)]
            .into_iter()
            .chain(rows)
            .chain([all]),
    )
}
