//! The options for the traverse and the vehicle, which several commands take.

use clap::Args;
use itertools::Itertools;

use super::ground::GroundOptions;
use crate::analysis::lattice;
use crate::geo::{Pixel, Ruler};
use crate::mission::{Edit, Goal, Mission, RouteEdit};
use crate::terrain::{Resource, Rover};
use crate::traverse::Calendar;
use crate::{Error, Result};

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
