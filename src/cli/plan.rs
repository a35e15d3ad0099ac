use clap::Args;
use itertools::Itertools;
use serde_json::json;

use super::check::{checks_json, checks_text, col_row};
use super::export::CommandOptions;
use super::progress;
use super::report::{Report, columns, facts};
use super::route::RouteOptions;
use super::{Subject, one_of, save};
use crate::Result;
use crate::geo::Pixel;
use crate::mission::{Edit, RouteEdit};
use crate::quantity::{bits, duration, energy, length};
use crate::traverse::Planner;
use crate::uplink::CommandPlan;
use crate::workbench::Workbench;

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Plan {
    #[command(flatten)]
    subject: Subject,
    /// Who chooses the route [default: search, unless a route is drawn]
    #[arg(long, value_name = "NAME", conflicts_with = "via", ignore_case = true, value_parser = one_of::<Planner>(Planner::ALL.map(Planner::name)))]
    planner: Option<Planner>,
    /// Drop the mission's required and skipped stops and its drawn route
    #[arg(long)]
    fresh: bool,
    /// Keep the plan in the mission, with the settings that made it
    #[arg(long)]
    save: bool,
    #[command(flatten)]
    route: RouteOptions,
    #[command(flatten)]
    commands: CommandOptions,
}

impl Plan {
    pub fn run(self) -> Result<Report> {
        let file = self.save.then(|| super::lock(&self.subject.mission)).transpose()?;
        let bench = self.subject.open(|mission| {
            if self.fresh {
                mission.apply(Edit::unedited_route())?;
            }
            if self.planner.is_some() || mission.route.drawn.is_empty() {
                mission.apply(RouteEdit::Planner(self.planner.unwrap_or_default()))?;
            }
            self.commands.apply(mission)?;
            self.route.apply(mission)
        })?;
        let plan = bench.wait(Workbench::plan)?;
        plan.check()?;
        let commands = bench.wait(|bench| bench.command_plan(plan.clone()))?;
        commands.fault.clone().map_or(Ok(()), Err)?;
        bench
            .beliefs()
            .ok()
            .and_then(|beliefs| beliefs.warning())
            .inspect(|warning| progress::say(warning));
        if let Some(warning) = bench.mission().start_warning() {
            progress::say(warning);
        }
        if let Some(file) = file {
            if bench
                .mission()
                .exported_today()
                .is_some_and(|sent| sent.plan.waypoints != plan.traverse.waypoints)
            {
                progress::say(
                    "Another plan has been sent today, and stays in the log. The rover has that one until you export this.",
                );
            }
            let mut mission = bench.mission().clone();
            mission.apply(Edit::Plan(Some(plan.saved(&mission))))?;
            save(&mission, &file)?;
        }

        let (traverse, resource) = (&plan.traverse, bench.mission().route.resource);
        let weight = bench.mission().exploration.weight;
        let unreachable = bench.wait(Workbench::planning)?.unreachable_targets();
        let targets = &bench.mission().targets;
        let unreachable = targets.iter().filter(|target| unreachable.contains(&target.pixel));
        let unreachable = unreachable.map(|target| &target.name).collect_vec();
        let is_measured =
            |pixel| traverse.waypoints.iter().any(|stop| stop.measure && stop.pixel == pixel);
        let measured = targets.iter().filter(|target| is_measured(target.pixel));
        let measured = measured.map(|target| &target.name).collect_vec();
        let sites = commands.stops.iter().filter(|stop| !stop.is_turn);
        let waypoints = sites.map(|stop| {
            let (Pixel { col, row }, day) = (stop.pixel, commands.clock.number(stop.day));
            json!({ "col": col, "row": row, "measure": stop.measure, "day": day, "overnight": stop.is_overnight })
        });
        Ok(Report {
            json: json!({
                "planner": plan.author(),
                "length_m": traverse.length_m,
                "approach_m": 0.0,
                "duration_s": traverse.time_s,
                "energy_wh": traverse.energy_wh,
                "budget": traverse.budget,
                "start_settled": bench.mission().doubt.is_none(),
                "budget_unit": resource.unit(),
                "expected_gain_bits": traverse.gain_bits,
                "score_bits": traverse.score_bits,
                "bound_bits": traverse.bound_bits,
                "planning_s": traverse.curves_s + traverse.search_s,
                "search_s": traverse.search_s,
                "waypoints": waypoints.collect_vec(),
                "path": plan.path.corners().into_iter().map(col_row).collect_vec(),
                "max_tilt_deg": plan.checks.max_tilt_deg,
                "checks": checks_json(&plan.checks),
                "targets": measured,
                "unreachable_targets": unreachable,
            }),
            text: facts([
                ("Planner", Some(plan.author().to_owned())),
                ("Expected gain", Some(bits(traverse.gain_bits))),
                (
                    "Score",
                    (traverse.score_bits != traverse.gain_bits).then(|| bits(traverse.score_bits)),
                ),
                ("No route exceeds", traverse.bound_bits.map(bits)),
                (
                    "Novelty",
                    (weight > 0.0).then(|| {
                        format!("worth up to {} a measurement, besides the gain", bits(weight))
                    }),
                ),
                ("Measurements", Some(plan.coverage())),
                (
                    "Targets",
                    (!targets.is_empty())
                        .then(|| format!("{} of {}", measured.len(), targets.len())),
                ),
                ("Out of reach", (!unreachable.is_empty()).then(|| unreachable.iter().join(", "))),
                ("Length", Some(length(traverse.length_m))),
                ("Duration", Some(duration(traverse.time_s))),
                ("Energy", Some(energy(traverse.energy_wh))),
                ("Budget", Some(resource.quantity(traverse.budget))),
                ("Saved in", self.save.then(|| self.subject.mission.display().to_string())),
            ]) + &days_text(&commands)
                + "\n"
                + &checks_text(&plan.checks),
        })
    }
}

fn days_text(plan: &CommandPlan) -> String {
    let row = |day: CommandPlan| {
        let (last, usage) = (&day.stops[day.stops.len() - 1], day.usage());
        [
            day.clock.name(last.day),
            length(usage.length_m),
            duration(usage.time_s),
            bits(day.gain_bits()),
            format!("to {}", last.pixel),
        ]
    };
    if plan.days().count() > 1 {
        format!("\n{}", columns(plan.each_day().map(row)))
    } else {
        String::new()
    }
}
