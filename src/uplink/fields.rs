//! What every format says of a plan and of its stops, as far as it has room.

use chrono::SecondsFormat;
use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::{Sheet, Stop};
use crate::{Error, Result};

impl Sheet<'_> {
    /// Of the plan as a whole.
    pub fn summary(&self) -> Map<String, Value> {
        let (plan, usage) = (self.plan, self.plan.usage());
        let mut summary: Map<_, _> =
            self.origin.iter().map(|(key, value)| (key.clone(), json!(value))).collect();
        summary.extend(object(json!({
            "planner": plan.author,
            "seed": self.mission.seed,
            "body": plan.body,
            "coordinate_system": plan.crs_name,
            "xy_unit": self.xy_unit(),
            "lon_lat_system": self.lon_lat_system(),
            "first_day": plan.clock.number(*plan.days().start()),
            "last_day": plan.clock.number(*plan.days().end()),
            "start_time": self.time(0.0),
            "budget": rounded(plan.budget, 3),
            "budget_unit": plan.resource.unit(),
            "length_m": rounded(usage.length_m, 3),
            "duration_s": rounded(usage.time_s, 3),
            "energy_wh": rounded(usage.energy_wh, 3),
            "expected_gain_bits": rounded(plan.gain_bits(), 6),
            "max_tilt_deg": plan.checks.max_tilt_deg.map(|tilt| rounded(tilt, 2)),
        })));
        summary
    }

    /// The same as text, for formats that have room for no more than a description.
    pub fn summary_text(&self) -> String {
        let stated = self.summary().into_iter().filter(|(_, value)| !value.is_null());
        stated.map(|(key, value)| format!("{key}: {}", text_of(&value))).join("\n")
    }

    /// Of one stop.
    pub fn waypoint(&self, index: usize) -> Map<String, Value> {
        let stop = &self.plan.stops[index];
        let axis = |position: Option<[f64; 2]>, axis: usize| {
            position.map(|position| rounded(position[axis], 9))
        };
        object(json!({
            "waypoint": index,
            "col": stop.pixel.col,
            "row": stop.pixel.row,
            "measure": stop.measure,
            "x": axis(stop.map_position, 0),
            "y": axis(stop.map_position, 1),
            "lon": axis(stop.lon_lat, 0),
            "lat": axis(stop.lon_lat, 1),
            "region": stop.region.as_ref().map(|(id, _)| id),
            "region_name": stop.region.as_ref().map(|(_, name)| name),
            "gain_bits": rounded(stop.gain_bits, 6),
            "distance_m": rounded(stop.so_far.length_m, 3),
            "arrival_s": rounded(stop.arrival_s, 3),
            "departure_s": rounded(stop.departure_s, 3),
            "energy_wh": rounded(stop.so_far.energy_wh, 3),
            "day": self.plan.clock.number(stop.day),
            "arrival_time": self.time(stop.arrival_s),
            "overnight": stop.is_overnight,
            "pinned": stop.is_pinned,
            "tells_apart": stop.reason.as_ref().map(|reason| reason.tells_apart()),
            "target": stop.target,
            "turn": stop.is_turn,
            "exact_col": rounded(stop.scene_position[0] - 0.5, 6),
            "exact_row": rounded(stop.scene_position[1] - 0.5, 6),
        }))
    }

    /// The time so many seconds into the plan, as RFC 3339 has it.
    pub fn time(&self, seconds: f64) -> Option<String> {
        Some(self.plan.time(seconds)?.to_rfc3339_opts(SecondsFormat::Millis, true))
    }

    /// Such as "cuprite, day 3".
    pub fn title(&self) -> String {
        format!("{}, {}", self.name, self.plan.span())
    }

    /// Each stop with its longitude and latitude.
    pub fn placed_stops(&self) -> Result<Vec<(&Stop, [f64; 2])>> {
        let placed = self
            .plan
            .stops
            .iter()
            .map(|stop| Some((stop, stop.lon_lat?.map(|angle| rounded(angle, 9)))));
        placed.collect::<Option<_>>().ok_or_else(|| {
            Error::invalid(
                "the traverse leaves the part of the map that has a longitude and a latitude",
            )
        })
    }

    /// The system of [`Stop::position`]. Without one, readers would take pixels for degrees on Earth.
    pub fn map_system_wkt(&self) -> String {
        let grid = &self.mission.grid;
        grid.crs_wkt.clone().filter(|_| grid.is_placed()).unwrap_or_else(|| {
            let unit = self.xy_unit().unwrap_or_else(|| "pixel".to_owned());
            let unit_m = self.unplaced_unit_m();
            format!(r#"LOCAL_CS["Scene without a map projection",UNIT["{unit}",{unit_m}]]"#)
        })
    }

    /// What `x` and `y` count in, if the scene has them.
    fn xy_unit(&self) -> Option<String> {
        let grid = &self.mission.grid;
        grid.map_from_pixel?;
        grid.map_unit().or_else(|| {
            let unit_m = rounded(self.unplaced_unit_m(), 9);
            Some(if unit_m == 1.0 { "metre".to_owned() } else { format!("{unit_m} metres") })
        })
    }

    /// The length of a unit of [`Stop::position`] on a scene that has only a pixel size.
    fn unplaced_unit_m(&self) -> f64 {
        let grid = &self.mission.grid;
        let pixel_width = grid.map_from_pixel.map_or(1.0, |affine| affine[1].hypot(affine[4]));
        grid.pixel_size_m.unwrap_or(1.0) / pixel_width
    }

    pub fn lon_lat_system(&self) -> Option<&str> {
        self.plan.stops[0].lon_lat.map(|_| self.plan.geographic_crs.as_deref().unwrap_or("WGS 84"))
    }
}

/// Rounds to the digits that mean something, so that files are not cluttered with the rest.
pub fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10_f64.powi(decimals);
    (value * scale).round() / scale + 0.0
}

/// A value without the quotes that JSON puts around text.
pub fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Markup as an XML document, less the characters that XML has no way to hold.
pub fn xml(root: maud::Markup) -> String {
    let is_foreign = |letter: char| {
        (letter < ' ' && !"\t\n\r".contains(letter)) || ('\u{fffe}'..='\u{ffff}').contains(&letter)
    };
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}\n", root.0.replace(is_foreign, ""))
}

pub fn object(value: Value) -> Map<String, Value> {
    let Value::Object(object) = value else { unreachable!("it is given object literals") };
    object
}
