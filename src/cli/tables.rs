use std::path::PathBuf;

use clap::{ArgGroup, Args};
use itertools::Itertools;
use serde_json::json;

use super::Subject;
use super::report::Report;
use crate::Result;
use crate::analysis::{TableKind, measurements_csv};
use crate::disk::{check_distinct, write_atomically};
use crate::mission::{Guard, Output, VehicleFile};
use crate::scene::vectors;
use crate::workbench::Workbench;

#[derive(Args)]
#[command(group(ArgGroup::new("files").required(true).multiple(true).args(["unit_minerals", "confusion", "priors", "posteriors", "regions", "targets", "vehicle", "measurements"])))]
pub struct Tables {
    #[command(flatten)]
    subject: Subject,
    /// Write P(mineral | unit)
    #[arg(long, value_name = "CSV")]
    unit_minerals: Option<PathBuf>,
    /// Write P(reading | mineral)
    #[arg(long, value_name = "CSV")]
    confusion: Option<PathBuf>,
    /// Write each region's prior
    #[arg(long, value_name = "CSV")]
    priors: Option<PathBuf>,
    /// Write each region's posterior
    #[arg(long, value_name = "CSV")]
    posteriors: Option<PathBuf>,
    /// Write the regions with their names and priors: .gpkg, .geojson or .shp
    #[arg(long, value_name = "VECTOR")]
    regions: Option<PathBuf>,
    /// Write the targets
    #[arg(long, value_name = "CSV")]
    targets: Option<PathBuf>,
    /// Write the vehicle's figures, for --vehicle
    #[arg(long, value_name = "FILE")]
    vehicle: Option<PathBuf>,
    /// Write the measurements as they came, in a table that `observe` reads back
    #[arg(long, value_name = "CSV")]
    measurements: Option<PathBuf>,
}

impl Tables {
    pub fn run(self) -> Result<Report> {
        let bench = self.subject.open(|_| Ok(()))?;
        let (mission, tables) = (
            bench.mission(),
            [&self.unit_minerals, &self.confusion, &self.priors, &self.posteriors],
        );
        let mut paths = tables
            .into_iter()
            .chain([&self.regions, &self.targets, &self.vehicle])
            .flatten()
            .collect_vec();
        let guard = Guard::of(mission).reading([&self.subject.mission]);
        guard.check_all(&paths)?;
        if let Some(path) = &self.measurements {
            check_distinct(&[&paths[..], &[path]].concat())?;
            let table = measurements_csv(mission);
            guard.check(path, &Output::Measurements(table.clone()))?;
            write_atomically(path, table.as_bytes())?;
            paths.push(path);
        }
        for (kind, path) in TableKind::ALL.into_iter().zip(tables) {
            if let Some(path) = path {
                write_atomically(
                    path,
                    kind.csv(mission, &*bench.wait(Workbench::beliefs)?)?.as_bytes(),
                )?;
            }
        }
        if let Some(path) = &self.targets {
            write_atomically(path, mission.targets_csv().as_bytes())?;
        }
        if let Some(path) = &self.vehicle {
            write_atomically(path, VehicleFile::text(mission.route.rover).as_bytes())?;
        }
        self.regions
            .iter()
            .try_for_each(|path| vectors::write(path, &mission.grid, &mission.outlines()))?;
        Ok(Report {
            text: paths.iter().map(|path| format!("Wrote {}", path.display())).join("\n"),
            json: json!({ "written": paths }),
        })
    }
}
