use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;
use serde_json::{Value, json};

use super::Subject;
use super::report::{Report, columns};
use super::route::VehicleOptions;
use crate::analysis::{check_inputs, check_lines};
use crate::mission::{Fingerprint, Mission};
use crate::scene::vectors::read_lines;
use crate::terrain::{Check as Finding, Checks, Position};
use crate::workbench::Workbench;
use crate::{Error, Result};

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Check {
    #[command(flatten)]
    subject: Subject,
    /// A vector file whose lines are the route [default: the saved plan]
    route: Option<PathBuf>,
    #[command(flatten)]
    vehicle: VehicleOptions,
}

/// The most places that are listed for a check that failed.
const MOST_PLACES: usize = 100;

impl Check {
    /// If a check fails, it prints them all and then fails too.
    pub fn run(self, as_json: bool) -> Result<Report> {
        // Trying a plan with another vehicle does not make it stale.
        let mut inputs = None;
        let bench = self.subject.open(|mission| {
            let checked = |mission: &Mission| {
                Some(check_inputs(mission.plan.as_ref()?, mission, &Fingerprint::of(mission)))
            };
            inputs = self.route.is_none().then(|| checked(mission)).flatten();
            self.vehicle.apply(mission)
        })?;
        let mut checks = match &self.route {
            Some(path) => {
                let lines = read_lines(path, &bench.mission().grid)?;
                check_lines(&lines, &*bench.wait(Workbench::surface)?, bench.mission())
            }
            None => bench.wait(Workbench::saved_plan_replayed)?.checks.clone(),
        };
        checks.list.extend(inputs);

        let json = json!({ "checks": checks_json(&checks), "max_tilt_deg": checks.max_tilt_deg });
        let report = Report { json, text: checks_text(&checks) };
        let Some(failure) = checks.failure() else { return Ok(report) };
        super::progress::finish();
        report.print(as_json)?;
        Err(Error::invalid(format!("the route {}", failure.detail)))
    }
}

pub fn checks_json(checks: &Checks) -> Value {
    let one = |check: &Finding| {
        let places = check.places.iter().take(MOST_PLACES).map(|&at| col_row(at)).collect_vec();
        json!({
            "name": check.name,
            "result": check.result.name(),
            "where": places.first(),
            "detail": check.detail,
            "places": places,
        })
    };
    checks.list.iter().map(one).collect()
}

pub fn checks_text(checks: &Checks) -> String {
    columns(checks.list.iter().map(|check| [check.name, check.result.name(), &check.detail]))
}

/// A position as the command line has it, with pixel centres at whole numbers.
pub fn col_row(at: Position) -> [f64; 2] {
    at.map(|at| at - 0.5)
}
