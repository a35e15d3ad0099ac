//! A plan as the MAVLink mission items that PX4 and ArduPilot both carry out.

use itertools::Itertools;

use super::fence::{Zone, fence};
use super::fields::rounded;
use super::{Sheet, Stop};
use crate::geo::Ruler;
use crate::{Error, Result};

const NAV_WAYPOINT: u32 = 16;
const NAV_DELAY: u32 = 93;
const DO_CHANGE_SPEED: u32 = 178;

/// `MAV_FRAME_GLOBAL`: WGS 84.
pub const GLOBAL_FRAME: u32 = 0;
/// `MAV_FRAME_MISSION`, the only frame in which PX4 takes a command that has no place.
const PLACELESS_FRAME: u32 = 2;
/// `MAV_FRAME_GLOBAL_RELATIVE_ALT`: WGS 84, with heights above home.
const RELATIVE_FRAME: u32 = 3;

/// ArduPilot ignores a lower speed (`AR_WPNAV_SPEED_MIN`), and keeps its own, by default 2 m/s.
const LOWEST_SPEED_M_S: f64 = 0.05;

/// One command of a mission.
#[derive(Clone, Copy)]
pub struct Item {
    pub command: u32,
    pub frame: u32,
    pub params: [f64; 4],
    pub lon_lat: Option<[f64; 2]>,
}

impl Sheet<'_> {
    /// A waypoint for each stop, a delay for each measurement, and the speed wherever it changes.
    pub fn mission_items(&self) -> Result<Vec<Item>> {
        let speed_of =
            |stop: &Stop| (stop.leg_m > 0.0).then(|| rounded(stop.leg_m / stop.leg_s, 3));
        // The vehicle may have to drive to the start as well.
        let mut first_speed = self.plan.stops.iter().find_map(speed_of);
        first_speed.get_or_insert(self.mission.route.rover.speed_m_s);
        let (mut items, mut speed_m_s) = (Vec::new(), None);
        for (stop, lon_lat) in self.placed_stops()? {
            let planned = first_speed.take().or(speed_of(stop));
            if let Some(planned) = planned.filter(|_| planned != speed_m_s) {
                items.push(Item::speed(planned)?);
                speed_m_s = Some(planned);
            }
            items.push(Item::waypoint(lon_lat));
            let stay_s = rounded(stop.departure_s - stop.arrival_s, 3);
            items.extend((stay_s > 0.0).then(|| Item::delay(stay_s)));
        }
        Ok(items)
    }

    /// The forbidden ground as a fence, with its corners as longitude and latitude.
    pub fn fence(&self) -> Result<Vec<Zone>> {
        let (grid, forbidden) = (&self.mission.grid, &self.mission.forbidden_ground());
        if forbidden.is_empty() {
            return Ok(Vec::new());
        }
        let off_map = || Error::invalid("the fence leaves the part of the map that has a latitude");
        let on_map = self.plan.stops.iter().map(Stop::position).collect_vec();
        let route = grid.positions_of(&on_map).ok_or_else(off_map)?;
        let [width_m, height_m] = Ruler::new(grid)?.pixel_size_m(route[0]);
        let in_degrees = |zone: Zone| {
            let corners = grid.lon_lat(&zone.corners).ok_or_else(off_map)?.into_iter();
            let corners = corners.map(|corner| corner.map(|angle| rounded(angle, 9)));
            Ok(Zone { corners: corners.collect(), ..zone })
        };
        fence(forbidden, &route, width_m.min(height_m))?.into_iter().map(in_degrees).collect()
    }
}

impl Item {
    /// Its own time to stay is left at 0, as PX4 heeds that only in a multicopter.
    pub fn waypoint(lon_lat: [f64; 2]) -> Self {
        Self {
            command: NAV_WAYPOINT,
            frame: RELATIVE_FRAME,
            params: [0.0; 4],
            lon_lat: Some(lon_lat),
        }
    }

    fn delay(seconds: f64) -> Self {
        const NO_TIME_OF_DAY: f64 = -1.0;
        Self::placeless(NAV_DELAY, [seconds, NO_TIME_OF_DAY, NO_TIME_OF_DAY, NO_TIME_OF_DAY])
    }

    fn speed(speed_m_s: f64) -> Result<Self> {
        const OVER_GROUND: f64 = 1.0;
        const SAME_THROTTLE: f64 = -1.0;
        if speed_m_s < LOWEST_SPEED_M_S {
            return Err(Error::invalid(format!(
                "the plan drives at {speed_m_s} m/s, but ArduPilot ignores a speed below {LOWEST_SPEED_M_S} m/s and would drive at its own: raise the vehicle's speed"
            )));
        }
        Ok(Self::placeless(DO_CHANGE_SPEED, [OVER_GROUND, speed_m_s, SAME_THROTTLE, 0.0]))
    }

    fn placeless(command: u32, params: [f64; 4]) -> Self {
        Self { command, frame: PLACELESS_FRAME, params, lon_lat: None }
    }
}
