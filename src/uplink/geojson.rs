use serde_json::{Value, json};

use super::Sheet;
use super::fields::{UNPLACED_WKT, rounded};

pub fn document(sheet: &Sheet) -> Value {
    let plan = sheet.plan;
    let (line, system): (Vec<_>, _) = match sheet.placed_stops() {
        Ok(placed) => (
            placed.into_iter().map(|(_, lon_lat)| lon_lat).collect(),
            plan.geographic_crs_urn.as_deref(),
        ),
        Err(_) => (
            plan.stops.iter().map(|stop| stop.position().map(|at| rounded(at, 9))).collect(),
            Some(UNPLACED_WKT),
        ),
    };
    let feature = |kind: &str, coordinates: Value, properties| json!({ "type": "Feature", "geometry": { "type": kind, "coordinates": coordinates }, "properties": properties });
    let route = (line.len() > 1).then(|| feature("LineString", json!(line), sheet.summary()));
    let points = line
        .iter()
        .enumerate()
        .map(|(index, at)| feature("Point", json!(at), sheet.waypoint(index)));

    let mut document = json!({ "type": "FeatureCollection", "metadata": sheet.summary() });
    if let Some(name) = system {
        document["crs"] = json!({ "type": "name", "properties": { "name": name } });
    }
    document["features"] = route.into_iter().chain(points).collect();
    document
}
