use std::collections::HashMap;

use chrono::{DateTime, TimeDelta, Utc};
use itertools::Itertools;

use crate::analysis::{Beliefs, Plan, Reason};
use crate::geo::Pixel;
use crate::mission::{Clock, Mission};
use crate::quantity::{bits, duration, elapsed};
use crate::raster::Label;
use crate::terrain::{Checks, Position, Resource, Usage};
use crate::traverse::ScoredWaypoint;
use crate::{Error, Result};

/// A traverse as timed drives and measurements, with all that an export says about it.
#[derive(Clone, Debug, PartialEq)]
pub struct CommandPlan {
    /// The planner's name, or "drawn".
    pub author: &'static str,
    /// The planet or moon.
    pub body: Option<String>,
    /// The system that [`Stop::map_position`] is in.
    pub crs_name: Option<String>,
    /// The system that [`Stop::lon_lat`] is in, unless that is WGS 84.
    pub geographic_crs: Option<String>,
    /// Names and times its days.
    pub clock: Clock,
    /// What the budget limits.
    pub resource: Resource,
    /// In that resource's unit.
    pub budget: f64,
    /// The share of it that one day has.
    pub daily_budget: f64,
    /// Where the rover is, and then every waypoint and turning point. There is at least one.
    pub stops: Vec<Stop>,
    /// How the whole plan fares by each rule.
    pub checks: Checks,
    /// The rule that it breaks, which keeps it from being exported.
    pub fault: Option<Error>,
}

/// A place on a command plan.
#[derive(Clone, Debug, PartialEq)]
pub struct Stop {
    /// The pixel of the scene that it lies in.
    pub pixel: Pixel,
    /// Exactly where.
    pub scene_position: Position,
    /// Whether the path only turns or changes its speed here, so that it is none of the plan's waypoints.
    pub is_turn: bool,
    /// The names of the targets that are measured here.
    pub target: Option<String>,
    /// Its position in the scene's map system.
    pub map_position: Option<[f64; 2]>,
    /// The same in degrees on the scene's body, east positive.
    pub lon_lat: Option<[f64; 2]>,
    /// The index of the mission's day on which the rover comes here.
    pub day: usize,
    /// The id and the name of its region.
    pub region: Option<(Label, String)>,
    /// Whether the rover measures here.
    pub measure: bool,
    /// Whether a scientist has asked for that.
    pub is_pinned: bool,
    /// Whether the rover stays here until the next day.
    pub is_overnight: bool,
    /// What the measurement adds to those before it.
    pub gain_bits: f64,
    /// What it is to find out.
    pub reason: Option<Reason>,
    /// The length of the drive here from the stop before.
    pub leg_m: f64,
    /// The time of that drive.
    pub leg_s: f64,
    /// What the plan has taken when the rover is ready to leave, nights apart.
    pub so_far: Usage,
    /// Seconds from the start until the rover is here, nights included.
    pub arrival_s: f64,
    /// Seconds from the start until it can leave.
    pub departure_s: f64,
}

/// One thing that the rover is told to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Command {
    /// Whether it is a measurement, and not a drive.
    pub measures: bool,
    /// The index of the stop that it leads to, or is made at.
    pub stop: usize,
    /// Seconds from the start of the plan.
    pub start_s: f64,
    /// How long it takes.
    pub duration_s: f64,
}

impl CommandPlan {
    /// Places a plan on the mission's map and calendar. Without beliefs, its stops have no reasons.
    pub fn new(mission: &Mission, plan: &Plan, pins: &[Pixel], beliefs: Option<&Beliefs>) -> Self {
        let (grid, route, clock) = (&mission.grid, &mission.route, mission.clock());
        let mut lon_lats = grid
            .lon_lat(&plan.drives.iter().flatten().map(|drive| drive.0).collect_vec())
            .map(Vec::into_iter);
        let targets = mission.targets.iter().into_group_map_by(|target| target.pixel);
        let day_s = clock.day_length().as_seconds_f64();

        let (mut stops, mut reasons) = (Vec::<Stop>::new(), HashMap::new());
        let (mut so_far, mut morning_s) = (Usage::default(), 0.0);
        for (index, scored) in plan.score.waypoints.iter().enumerate() {
            let days_past = plan.nights.partition_point(|&night| night < index);
            for &(at, drive) in &plan.drives[index] {
                so_far += drive;
                let (pixel, arrival_s) =
                    (Pixel::containing(at), days_past as f64 * day_s + so_far.time_s - morning_s);
                let region = mission.regions.map.get(pixel);
                stops.push(Stop {
                    pixel,
                    scene_position: at,
                    is_turn: true,
                    target: None,
                    map_position: grid.map_position(at),
                    lon_lat: lon_lats.as_mut().and_then(Iterator::next),
                    day: mission.today() + days_past,
                    region: mission.regions.list.get(&region).map(|own| (region, own.name.clone())),
                    measure: false,
                    is_pinned: false,
                    is_overnight: false,
                    gain_bits: 0.0,
                    reason: None,
                    leg_m: drive.length_m,
                    leg_s: drive.time_s,
                    so_far,
                    arrival_s,
                    departure_s: arrival_s,
                });
            }
            let ScoredWaypoint { waypoint, region, gain_bits, .. } = *scored;
            let stop = stops.last_mut().expect("a leg ends at its waypoint");
            (stop.is_turn, stop.is_overnight) = (false, plan.nights.contains(&index));
            if waypoint.measure {
                stop.departure_s += route.rover.measure_time_s;
                (stop.measure, stop.is_pinned) = (true, pins.contains(&stop.pixel));
                (stop.so_far, stop.gain_bits) = (scored.so_far, gain_bits);
                stop.reason =
                    reasons.entry(region).or_insert_with(|| beliefs?.reason(region)).clone();
                stop.target = targets
                    .get(&stop.pixel)
                    .map(|own| own.iter().map(|target| &target.name).join(", "));
            }
            so_far = scored.so_far;
            morning_s = if stop.is_overnight { so_far.time_s } else { morning_s };
        }

        let overrun = stops.iter().filter(|_| route.calendar.days > 1).find_map(|stop| {
            let worked_s = stop.departure_s - (stop.day - mission.today()) as f64 * day_s;
            (worked_s > day_s).then(|| {
                Error::invalid(format!(
                    "{} takes more than the {} that it has: lower the daily budget",
                    clock.name(stop.day).to_lowercase(),
                    duration(day_s)
                ))
            })
        });
        Self {
            author: plan.author(),
            body: grid.body(),
            crs_name: grid.crs_name(),
            geographic_crs: grid.geographic_crs(),
            clock,
            resource: route.resource,
            budget: plan.traverse.budget,
            daily_budget: plan.traverse.budget / route.calendar.days as f64,
            stops,
            checks: plan.checks.clone(),
            fault: plan.fault.clone().or(overrun),
        }
    }

    /// The indices of its days among the mission's.
    pub fn days(&self) -> std::ops::RangeInclusive<usize> {
        self.stops[0].day..=self.last().day
    }

    /// Such as "day 3" or "sols 3 to 7".
    pub fn span(&self) -> String {
        match [self.stops[0].day, self.last().day].map(|day| self.clock.number(day)) {
            [first, last] if first == last => format!("{} {first}", self.clock.noun()),
            [first, last] => format!("{}s {first} to {last}", self.clock.noun()),
        }
    }

    /// The part of it for the day with this number, from where the rover has spent the night.
    pub fn of_day(&self, number: i64) -> Result<Self> {
        let day = self.days().find(|&day| self.clock.number(day) == number).ok_or_else(|| {
            let (noun, numbers) =
                (self.clock.noun(), self.days().map(|day| self.clock.number(day)).join(", "));
            Error::invalid(format!("the plan has no {noun} {number}: it covers {noun} {numbers}"))
        })?;
        let morning_s = (day - self.stops[0].day) as f64 * self.clock.day_length().as_seconds_f64();
        let night = self.stops.iter().rfind(|stop| stop.day < day);
        let waking = night.map(|night| Stop {
            day,
            measure: false,
            is_pinned: false,
            is_overnight: false,
            gain_bits: 0.0,
            target: None,
            reason: None,
            leg_m: 0.0,
            leg_s: 0.0,
            arrival_s: morning_s,
            departure_s: morning_s,
            ..night.clone()
        });
        let spent = night.map(|night| night.so_far).unwrap_or_default();
        let stops =
            waking.into_iter().chain(self.stops.iter().filter(|stop| stop.day == day).cloned());
        let from_morning = |stop: Stop| Stop {
            so_far: stop.so_far - spent,
            arrival_s: stop.arrival_s - morning_s,
            departure_s: stop.departure_s - morning_s,
            ..stop
        };
        Ok(Self {
            budget: self.daily_budget,
            stops: stops.map(from_morning).collect(),
            ..self.clone()
        })
    }

    /// Each day by itself.
    pub fn each_day(&self) -> impl Iterator<Item = Self> {
        self.days().flat_map(|day| self.of_day(self.clock.number(day)))
    }

    /// Its drives and measurements, in order.
    pub fn commands(&self) -> impl Iterator<Item = Command> {
        self.stops.iter().enumerate().flat_map(|(index, stop)| {
            let drive = Command {
                measures: false,
                stop: index,
                start_s: stop.arrival_s - stop.leg_s,
                duration_s: stop.leg_s,
            };
            let measure = Command {
                measures: true,
                stop: index,
                start_s: stop.arrival_s,
                duration_s: stop.departure_s - stop.arrival_s,
            };
            (index > 0).then_some(drive).into_iter().chain(stop.measure.then_some(measure))
        })
    }

    /// What it takes, nights apart.
    pub fn usage(&self) -> Usage {
        self.last().so_far
    }

    /// Its expected gain.
    pub fn gain_bits(&self) -> f64 {
        self.stops.iter().fold(0.0, |bits, stop| bits + stop.gain_bits)
    }

    /// The time so many seconds into it, if the mission has a start time.
    pub fn time(&self, seconds: f64) -> Option<DateTime<Utc>> {
        self.clock
            .start(self.stops[0].day)?
            .checked_add_signed(TimeDelta::try_milliseconds((1e3 * seconds).round() as i64)?)
    }

    /// That time of day for people, or else the time since the morning.
    pub fn time_of_day(&self, seconds: f64) -> String {
        let day_s = if self.days().count() > 1 {
            self.clock.day_length().as_seconds_f64()
        } else {
            f64::INFINITY
        };
        let since_morning = || elapsed((seconds + 1e-3) % day_s);
        self.time(seconds).map_or_else(since_morning, |time| time.format("%H:%M").to_string())
    }

    fn last(&self) -> &Stop {
        &self.stops[self.stops.len() - 1]
    }
}

impl Stop {
    /// Where it lies on the map. A scene with no map lies as QGIS lays it: a unit to a pixel, with
    /// y upwards.
    pub fn position(&self) -> [f64; 2] {
        let [x, y] = self.scene_position;
        self.map_position.unwrap_or([x, -y])
    }

    /// Why the rover comes here, in a line.
    pub fn purpose(&self) -> String {
        let place = match (&self.target, &self.region) {
            (Some(target), Some((_, region))) => format!("{target}, in {region}"),
            (Some(target), None) => target.clone(),
            (None, Some((_, region))) => format!("in {region}"),
            (None, None) => "outside every region".to_owned(),
        };
        let purpose = match (self.measure, &self.reason) {
            (true, Some(reason)) => format!(
                "Measure {place}, to tell {}: {}",
                reason.tells_apart(),
                bits(self.gain_bits)
            ),
            (true, None) => format!("Measure {place}"),
            (false, _) if self.is_turn => "Turn".to_owned(),
            (false, _) => "Pass by".to_owned(),
        };
        if self.is_overnight { purpose + ". Stay overnight" } else { purpose }
    }
}
