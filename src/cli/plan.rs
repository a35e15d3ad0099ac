use clap::Args;
use itertools::Itertools;
use serde_json::json;

use super::check::{checks_json, checks_text, col_row};
use super::export::CommandOptions;
use super::ground::GroundOptions;
use super::progress;
use super::report::{Report, columns, facts};
use super::{Subject, one_of, save};
use crate::analysis::lattice;
use crate::geo::{Pixel, Ruler};
use crate::mission::{Edit, Goal, Mission, RouteEdit};
use crate::quantity::{bits, duration, energy, length};
use crate::terrain::{Resource, Rover};
use crate::traverse::{Calendar, Planner};
use crate::uplink::CommandPlan;
use crate::workbench::Workbench;
use crate::{Error, Result};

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
    /// A further place where it must measure; may be repeated
    #[arg(long = "stop", value_name = "COL,ROW")]
    stops: Vec<Pixel>,
    /// Where it is not to measure; may be repeated
    #[arg(long = "skip", value_name = "COL,ROW")]
    skipped: Vec<Pixel>,
    /// Draw the route through this place, and use no planner; may be repeated
    #[arg(long, value_name = "COL,ROW")]
    via: Vec<Pixel>,
    /// The days that share the budget equally [default: 1]
    #[arg(long, value_name = "N")]
    days: Option<usize>,
    /// The budget of each of them
    #[arg(long, value_name = "AMOUNT", conflicts_with = "budget")]
    daily_budget: Option<f64>,
    /// The steepest ground to stay overnight on [default: 10]
    #[arg(long, value_name = "DEGREES")]
    overnight_slope: Option<f64>,
    /// In metres, seconds or watt-hours [default: 1.5 times the cheapest route]
    #[arg(long, value_name = "AMOUNT")]
    budget: Option<f64>,
    /// What the budget limits: distance, time or energy [default: distance]
    #[arg(long, value_name = "NAME")]
    resource: Option<Resource>,
    #[command(flatten)]
    pub vehicle: VehicleOptions,
}

/// The vehicle and its ground. What is left out stays as the mission has it.
#[derive(Args)]
#[command(next_help_heading = "Vehicle")]
pub struct VehicleOptions {
    /// The steepest tilt that the rover drives on
    #[arg(long, value_name = "DEGREES")]
    max_slope: Option<f64>,
    /// The width of the ground that it stands on, over which tilt is judged [default: 2]
    #[arg(long, value_name = "METRES")]
    footprint: Option<f64>,
    /// How far it keeps from ground that it cannot drive [default: 0]
    #[arg(long, value_name = "METRES")]
    margin: Option<f64>,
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
    #[command(flatten)]
    pub ground: GroundOptions,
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

impl VehicleOptions {
    pub fn apply(&self, mission: &mut Mission) -> Result<()> {
        self.ground.apply(mission)?;
        let old = mission.route.rover;
        let rover = Rover {
            max_slope_deg: self.max_slope.unwrap_or(old.max_slope_deg),
            speed_m_s: self.speed.unwrap_or(old.speed_m_s),
            drive_power_w: self.drive_power.unwrap_or(old.drive_power_w),
            measure_time_s: self.measure_time.unwrap_or(old.measure_time_s),
            measure_energy_wh: self.measure_energy.unwrap_or(old.measure_energy_wh),
            footprint_m: self.footprint.unwrap_or(old.footprint_m),
            margin_m: self.margin.unwrap_or(old.margin_m),
        };
        mission.apply(RouteEdit::Rover(rover))
    }
}

impl RouteOptions {
    pub fn apply(&self, mission: &mut Mission) -> Result<()> {
        self.vehicle.apply(mission)?;
        let old = mission.route.calendar;
        let calendar = Calendar {
            days: self.days.unwrap_or(old.days),
            overnight_slope_deg: self.overnight_slope.unwrap_or(old.overnight_slope_deg),
        };
        let budget = self.budget.or(self.daily_budget.map(|daily| daily * calendar.days as f64));
        let edits = [
            self.start.map(RouteEdit::Start),
            self.goal.map(RouteEdit::Goal),
            self.resource.map(RouteEdit::Resource),
            budget.map(|budget| RouteEdit::Budget(Some(budget))),
            (!self.via.is_empty()).then(|| RouteEdit::Drawn(self.via.clone())),
            Some(RouteEdit::Calendar(calendar)),
        ];
        mission.apply(Edit::All(edits.into_iter().flatten().map_into().collect()))?;
        if self.stops.is_empty() && self.skipped.is_empty() {
            return Ok(());
        }
        let lattice = lattice(mission, Ruler::new(&mission.grid))?;
        let site = |pixel: &Pixel| mission.site_for(&lattice, *pixel);
        let is_skipped = |stop: &&Pixel| self.skipped.iter().map(site).contains(&site(stop));
        if let Some(stop) = self.stops.iter().find(is_skipped) {
            return Err(Error::invalid(format!("--stop and --skip both name the site at {stop}")));
        }
        mission.apply(mission.restop(&lattice, &self.skipped, &self.stops))
    }
}

fn goal(text: &str) -> Result<Goal, &'static str> {
    match text.to_lowercase().as_str() {
        "start" => Ok(Goal::Start),
        "free" => Ok(Goal::Free),
        pixel => pixel.parse().map(Goal::At).map_err(|_| "expected COL,ROW, \"start\" or \"free\""),
    }
}
