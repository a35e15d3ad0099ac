use serde_json::{Map, Value, json};

use super::plan::rounded;
use super::{CommandPlan, Stop};

pub fn document(plan: &CommandPlan) -> Value {
    let mut document = object(json!({ "format": "outcrop-plan", "version": 1 }));
    document.extend(summary(plan));
    let waypoints = plan.stops.iter().enumerate().map(|(index, stop)| waypoint(index, stop).into());
    document.insert("waypoints".into(), Value::Array(waypoints.collect()));
    document.insert("commands".into(), commands(plan).into());
    document.into()
}

/// What is said of the plan as a whole, in every format that has room.
pub fn summary(plan: &CommandPlan) -> Map<String, Value> {
    object(json!({
        "outcrop_version": env!("CARGO_PKG_VERSION"),
        "planner": plan.planner.name(),
        "seed": plan.seed,
        "body": plan.body,
        "coordinate_system": plan.crs_name,
        "budget": rounded(plan.budget, 3),
        "budget_unit": plan.resource.unit(),
        "length_m": rounded(plan.usage.length_m, 3),
        "duration_s": rounded(plan.usage.time_s, 3),
        "energy_wh": rounded(plan.usage.energy_wh, 3),
        "expected_gain_bits": rounded(plan.gain_bits, 6),
    }))
}

/// What is said of each waypoint, in every format.
pub fn waypoint(index: usize, stop: &Stop) -> Map<String, Value> {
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
        "distance_m": rounded(stop.distance_m, 3),
        "arrival_s": rounded(stop.arrival_s, 3),
        "departure_s": rounded(stop.departure_s, 3),
        "energy_wh": rounded(stop.energy_wh, 3),
    }))
}

fn commands(plan: &CommandPlan) -> Vec<Value> {
    let command = |name: &str, waypoint: usize, start_s: f64, end_s: f64| json!({ "command": name, "waypoint": waypoint, "start_s": rounded(start_s, 3), "duration_s": rounded(end_s - start_s, 3) });
    let at_stop = |(index, stop): (usize, &Stop)| {
        let previous = index.checked_sub(1).map(|previous| &plan.stops[previous]);
        let drive =
            previous.map(|previous| command("drive", index, previous.departure_s, stop.arrival_s));
        drive.into_iter().chain(
            stop.measure.then(|| command("measure", index, stop.arrival_s, stop.departure_s)),
        )
    };
    plan.stops.iter().enumerate().flat_map(at_stop).collect()
}

fn object(value: Value) -> Map<String, Value> {
    let Value::Object(object) = value else { unreachable!("it is given object literals") };
    object
}
