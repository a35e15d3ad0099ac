//! The `.plan` file of QGroundControl.

use serde_json::{Value, json};

use super::Sheet;
use super::mavlink::{NAV_WAYPOINT, RELATIVE_FRAME, items};
use crate::Result;

/// `MAV_AUTOPILOT_GENERIC`, as the plan suits PX4 and ArduPilot alike.
const ANY_FIRMWARE: u32 = 0;
/// `MAV_TYPE_GROUND_ROVER`.
const GROUND_ROVER: u32 = 10;
/// QGroundControl's own number for heights above home.
const ABOVE_HOME: u32 = 1;

pub fn document(sheet: &Sheet) -> Result<Value> {
    let (items, speed_m_s) = (items(sheet)?, sheet.mission.route.rover.speed_m_s);
    let item = |([stay_s, lat, lon], id): (&[f64; 3], usize)| {
        json!({
            "type": "SimpleItem",
            "command": NAV_WAYPOINT,
            "frame": RELATIVE_FRAME,
            "autoContinue": true,
            "doJumpId": id,
            "params": [stay_s, 0, 0, null, lat, lon, 0],
            "Altitude": 0,
            "AltitudeMode": ABOVE_HOME,
            "AMSLAltAboveTerrain": null,
        })
    };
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
            "plannedHomePosition": [items[0][1], items[0][2], 0],
            "items": items.iter().zip(1..).map(item).collect::<Value>(),
        },
        "geoFence": { "version": 2, "circles": [], "polygons": [] },
        "rallyPoints": { "version": 2, "points": [] },
        "outcrop": sheet.summary(),
    }))
}
