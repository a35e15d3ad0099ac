use serde_json::{Value, json};

use super::fields::{object, rounded};
use super::{Command, Sheet};

pub fn document(sheet: &Sheet) -> Value {
    let command = |Command { measures, stop, start_s, duration_s }| {
        json!({
            "command": if measures { "measure" } else { "drive" },
            "waypoint": stop,
            "start_s": rounded(start_s, 3),
            "duration_s": rounded(duration_s, 3),
            "start_time": sheet.time(start_s),
        })
    };
    let mut document = object(json!({ "format": "outcrop-plan", "version": 1 }));
    document.extend(sheet.summary());
    let waypoints = (0..sheet.plan.stops.len()).map(|index| sheet.waypoint(index));
    document.insert("waypoints".into(), waypoints.collect());
    document.insert("commands".into(), sheet.plan.commands().map(command).collect());
    document.into()
}
