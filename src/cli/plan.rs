use clap::Args;
use itertools::Itertools;
use serde_json::json;

use super::Subject;
use super::report::{Report, facts};
use crate::Result;
use crate::geo::Pixel;
use crate::mission::{Edit, Goal, Mission, RouteEdit};
use crate::quantity::{bits, duration, energy, length};
use crate::traverse::{Planner, Resource, Rover};
use crate::workbench::Workbench;

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Plan {
    #[command(flatten)]
    subject: Subject,
    /// direct, random, max-n, greedy, branch-and-bound, pspiel or search
    #[arg(long, value_name = "NAME", default_value_t)]
    planner: Planner,
    /// Keep the plan in the mission, with the settings that made it
    #[arg(long)]
    save: bool,
    #[command(flatten)]
    route: RouteOptions,
}

/// What is asked of the traverse. What is left out stays as the mission has it.
#[derive(Args)]
#[command(next_help_heading = "Traverse")]
pub struct RouteOptions {
    /// Where the rover is
    #[arg(long, value_name = "COL,ROW")]
    start: Option<Pixel>,
    /// Where it must end: a pixel, "start" or "free"
    #[arg(long, value_name = "COL,ROW", value_parser = goal)]
    goal: Option<Goal>,
    /// Where it must measure on the way; may be repeated
    #[arg(long = "stop", value_name = "COL,ROW")]
    stops: Vec<Pixel>,
    /// In metres, seconds or watt-hours [default: 1.5 times the cheapest route]
    #[arg(long, value_name = "AMOUNT")]
    budget: Option<f64>,
    /// What the budget limits: distance, time or energy [default: distance]
    #[arg(long, value_name = "NAME")]
    resource: Option<Resource>,
    /// The steepest slope that the rover drives
    #[arg(long, value_name = "DEGREES")]
    max_slope: Option<f64>,
    /// Its speed on the flat
    #[arg(long, value_name = "M/S")]
    speed: Option<f64>,
    /// What it draws while it drives
    #[arg(long, value_name = "WATTS")]
    drive_power: Option<f64>,
    /// The time that a measurement takes
    #[arg(long, value_name = "SECONDS")]
    measure_time: Option<f64>,
    /// The energy that a measurement takes
    #[arg(long, value_name = "WATT-HOURS")]
    measure_energy: Option<f64>,
}

impl Plan {
    pub fn run(self) -> Result<Report> {
        let bench = self.subject.open(|mission| {
            mission.apply(RouteEdit::Planner(self.planner))?;
            self.route.apply(mission)
        })?;
        let plan = bench.wait(Workbench::plan)?;
        bench
            .beliefs()
            .ok()
            .and_then(|beliefs| beliefs.warning())
            .inspect(|warning| eprintln!("{warning}"));
        if self.save {
            bench.mission_with_plan().save(&self.subject.mission)?;
        }

        let (traverse, resource) = (&plan.traverse, bench.mission().route.resource);
        let weight = bench.mission().exploration.weight;
        let waypoints = traverse.waypoints.iter();
        let waypoints = waypoints.map(
            |stop| json!({ "col": stop.pixel.col, "row": stop.pixel.row, "measure": stop.measure }),
        );
        Ok(Report {
            json: json!({
                "planner": plan.planner.name(),
                "length_m": traverse.length_m,
                "duration_s": traverse.time_s,
                "energy_wh": traverse.energy_wh,
                "budget": traverse.budget,
                "budget_unit": resource.unit(),
                "expected_gain_bits": traverse.gain_bits,
                "bound_bits": traverse.bound_bits,
                "planning_s": traverse.curves_s + traverse.search_s,
                "search_s": traverse.search_s,
                "waypoints": waypoints.collect_vec(),
            }),
            text: facts([
                ("Planner", Some(plan.planner.to_string())),
                ("Expected gain", Some(bits(traverse.gain_bits))),
                ("No route exceeds", traverse.bound_bits.map(bits)),
                (
                    "Novelty",
                    (weight > 0.0).then(|| {
                        format!("worth up to {} a measurement, besides the gain", bits(weight))
                    }),
                ),
                ("Measurements", Some(plan.coverage())),
                ("Length", Some(length(traverse.length_m))),
                ("Duration", Some(duration(traverse.time_s))),
                ("Energy", Some(energy(traverse.energy_wh))),
                ("Budget", Some(resource.quantity(traverse.budget))),
                ("Saved in", self.save.then(|| self.subject.mission.display().to_string())),
            ]),
        })
    }
}

impl RouteOptions {
    pub fn apply(&self, mission: &mut Mission) -> Result<()> {
        let old = mission.route.rover;
        let rover = Rover {
            max_slope_deg: self.max_slope.unwrap_or(old.max_slope_deg),
            speed_m_s: self.speed.unwrap_or(old.speed_m_s),
            drive_power_w: self.drive_power.unwrap_or(old.drive_power_w),
            measure_time_s: self.measure_time.unwrap_or(old.measure_time_s),
            measure_energy_wh: self.measure_energy.unwrap_or(old.measure_energy_wh),
        };
        let edits = [
            self.start.map(RouteEdit::Start),
            self.goal.map(RouteEdit::Goal),
            (!self.stops.is_empty()).then(|| RouteEdit::Stops(self.stops.clone())),
            self.resource.map(RouteEdit::Resource),
            self.budget.map(|budget| RouteEdit::Budget(Some(budget))),
            Some(RouteEdit::Rover(rover)),
        ];
        mission.apply(Edit::All(edits.into_iter().flatten().map_into().collect()))
    }
}

fn goal(text: &str) -> Result<Goal, &'static str> {
    match text.to_lowercase().as_str() {
        "start" => Ok(Goal::Start),
        "free" => Ok(Goal::Free),
        pixel => pixel.parse().map(Goal::At).map_err(|_| "expected COL,ROW, \"start\" or \"free\""),
    }
}
