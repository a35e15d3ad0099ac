use std::path::PathBuf;

use clap::{Args, value_parser};
use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::Subject;
use super::report::{Report, columns};
use crate::analysis::{Scenario, Source};
use crate::disk::write_atomically;
use crate::experiments::comparison::{Design, Measure, Summary, Test};
use crate::mission::{Guard, Mission};
use crate::quantity::p_value;
use crate::table::position;
use crate::traverse::Planner;
use crate::workbench::Workbench;
use crate::{Error, Result};

#[derive(Args)]
pub struct Compare {
    #[command(flatten)]
    pub subject: Subject,
    /// The planners to compare [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    planners: Vec<Planner>,
    /// The pairs of start and goal in each of the three strips
    #[arg(long, value_name = "N", default_value_t = Design::PAPERS_PAIRS as u64, value_parser = value_parser!(u64).range(1..=Design::MAX_PAIRS as u64))]
    trials: u64,
    /// Where readings come from: scene or prior [default: scene, if there are reference maps]
    #[arg(long, value_name = "SOURCE")]
    readings: Option<Source>,
    /// Suppose that a region is really this unit; may be repeated
    #[arg(long, value_name = "ID=UNIT")]
    suppose: Vec<String>,
    /// Write the means as CSV
    #[arg(long, value_name = "CSV")]
    means: Option<PathBuf>,
    /// Write the paired t-tests as CSV
    #[arg(long, value_name = "CSV")]
    tests: Option<PathBuf>,
}

impl Compare {
    pub fn run(self) -> Result<Report> {
        self.report(&self.subject.open(|_| Ok(()))?, false)
    }

    /// On the paper's lattice and legs if `as_in_paper`, whatever the mission has.
    pub fn report(&self, bench: &Workbench, as_in_paper: bool) -> Result<Report> {
        let planners = if self.planners.is_empty() { &Planner::ALL[..] } else { &self.planners };
        let design = Design {
            planners: planners.iter().copied().unique().collect(),
            pairs: self.trials as usize,
        };
        let supposed =
            self.suppose.iter().map(|text| supposition(text, bench.mission())).try_collect()?;
        let scenario = Scenario { source: self.readings, needs_truth: true, supposed };
        let outputs = [&self.means, &self.tests].into_iter().flatten().collect_vec();
        Guard::of(bench.mission()).reading([&self.subject.mission]).check_all(&outputs)?;

        let mut comparison = bench.wait(|bench| bench.comparison(&design, &scenario))?;
        comparison.is_papers_lattice |= as_in_paper;
        let trials = bench.wait(|bench| bench.trials(comparison.clone()).finished())?;
        let summaries = Summary::by_strip(&design.planners, &trials);
        self.means.iter().try_for_each(|path| {
            write_atomically(path, Summary::means_csv(&summaries).as_bytes())
        })?;
        self.tests.iter().try_for_each(|path| {
            write_atomically(path, Summary::tests_csv(&summaries).as_bytes())
        })?;

        let [strips @ .., pooled] = &summaries;
        let mut json = summary_json(pooled);
        json["readings"] = comparison.world.source().name().into();
        json["priors"] = if comparison.has_papers_priors() { "paper" } else { "mission" }.into();
        json["supposed"] = self.suppose.clone().into();
        json["strips"] = strips.iter().map(summary_json).collect();
        let text = [comparison.description() + "\n", means_text(&summaries), tests_text(pooled)]
            .join("\n");
        Ok(Report { json, text })
    }
}

fn supposition(text: &str, mission: &Mission) -> Result<(u16, String)> {
    let fault = |cause: &str| Error::invalid(format!("--suppose {text}: {cause}"));
    let (id, unit) = text.split_once('=').ok_or_else(|| fault("expected ID=UNIT"))?;
    let id = id.trim().parse().ok().filter(|id| mission.regions.list.contains_key(id));
    let unit = position(&mission.hypotheses.unit_names(), unit).map(|_| unit.to_owned());
    Ok((
        id.ok_or_else(|| fault("there is no such region"))?,
        unit.ok_or_else(|| fault("there is no such unit"))?,
    ))
}

fn summary_json(summary: &Summary) -> Value {
    let planner = |(index, planner): (usize, &Planner)| {
        let means = Measure::ALL
            .map(|measure| (measure.name().to_owned(), summary.mean(measure, index).into()));
        [("name".to_owned(), planner.name().into())].into_iter().chain(means).collect::<Map<_, _>>()
    };
    let test = |Test { measure, planners: [a, b], result }| json!({ "metric": measure.name(), "a": a.name(), "b": b.name(), "mean_difference": result.mean_difference, "t": result.t, "p": result.p });
    json!({
        "strip": summary.name(),
        "trials": summary.trials(),
        "planners": summary.planners.iter().enumerate().map(planner).collect_vec(),
        "t_tests": summary.tests().map(test).collect_vec(),
    })
}

fn means_text(summaries: &[Summary]) -> String {
    let header = ["Strip", "Mean"]
        .into_iter()
        .chain(summaries[0].planners.iter().map(|planner| planner.name()));
    let rows = summaries.iter().cartesian_product(Measure::ALL).map(|(summary, measure)| {
        let means = (0..summary.planners.len()).map(|planner| {
            summary.mean(measure, planner).map_or(String::new(), |mean| measure.text(mean))
        });
        [summary.name(), measure.title()].map(String::from).into_iter().chain(means).collect_vec()
    });
    columns([header.map(String::from).collect_vec()].into_iter().chain(rows))
}

fn tests_text(pooled: &Summary) -> String {
    let rows = pooled.tests().map(|Test { measure, planners: [a, b], result }| {
        [
            measure.title().to_owned(),
            format!("{a} − {b}"),
            measure.text(result.mean_difference),
            p_value(result.p),
        ]
    });
    columns(
        [["Paired t-test", "All strips", "Difference", "p"].map(String::from)]
            .into_iter()
            .chain(rows),
    )
}
