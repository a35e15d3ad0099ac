//! The `.plan` file of QGroundControl.

use serde_json::{Value, json};

use super::Sheet;
use super::autopilot::Item;
use super::fence::Zone;
use crate::Result;

/// `MAV_AUTOPILOT_GENERIC`, as the plan suits PX4 and ArduPilot alike.
const ANY_FIRMWARE: u32 = 0;
/// `MAV_TYPE_GROUND_ROVER`.
const GROUND_ROVER: u32 = 10;
/// QGroundControl's own number for heights above home.
const ABOVE_HOME: u32 = 1;

pub fn document(sheet: &Sheet) -> Result<Value> {
    let (items, speed_m_s) = (sheet.mission_items()?, sheet.mission.route.rover.speed_m_s);
    let [home_lon, home_lat] = sheet.placed_stops()?[0].1;
    let polygons: Value = sheet.fence()?.into_iter().map(polygon).collect();
    Ok(json!({
        "fileType": "Plan",
        "version": 1,
        "groundStation": "Outcrop",
        "mission": {
            "version": 2,
            "firmwareType": ANY_FIRMWARE,
            "vehicleType": GROUND_ROVER,
            "globalPlanAltitudeMode": ABOVE_HOME,
            "cruiseSpeed": speed_m_s,
            "hoverSpeed": speed_m_s,
            "plannedHomePosition": [home_lat, home_lon, 0],
            "items": items.into_iter().zip(1..).map(item).collect::<Value>(),
        },
        "geoFence": { "version": 2, "circles": [], "polygons": polygons },
        "rallyPoints": { "version": 2, "points": [] },
        "outcrop": sheet.summary(),
    }))
}

fn item((Item { command, frame, params, lon_lat }, id): (Item, usize)) -> Value {
    let ([first, second, third, fourth], [lon, lat]) = (params, lon_lat.unwrap_or_default());
    let mut item = json!({
        "type": "SimpleItem",
        "command": command,
        "frame": frame,
        "autoContinue": true,
        "doJumpId": id,
        "params": [first, second, third, fourth, lat, lon, 0],
    });
    if lon_lat.is_some() {
        // A heading of 0 would be north, and null is any.
        item["params"][3] = Value::Null;
        item["Altitude"] = 0.into();
        item["AltitudeMode"] = ABOVE_HOME.into();
        item["AMSLAltAboveTerrain"] = Value::Null;
    }
    item
}

fn polygon(Zone { is_inclusion, corners }: Zone) -> Value {
    let corners: Value = corners.into_iter().map(|[lon, lat]| json!([lat, lon])).collect();
    json!({ "version": 1, "inclusion": is_inclusion, "polygon": corners })
}
