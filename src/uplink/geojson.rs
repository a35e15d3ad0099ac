use serde_json::{Value, json};

use super::plan::rounded;
use super::{CommandPlan, Stop, json};

/// Readers take GeoJSON for degrees on Earth unless it names another system.
const UNPLACED: &str = r#"LOCAL_CS["Scene without a map projection",UNIT["unknown",1]]"#;

pub fn document(plan: &CommandPlan) -> Value {
    let feature = |kind: &str, coordinates: Value, properties| json!({ "type": "Feature", "geometry": { "type": kind, "coordinates": coordinates }, "properties": properties });
    let line: Vec<_> = plan.stops.iter().map(position).collect();
    let route = (line.len() > 1).then(|| feature("LineString", json!(line), json::summary(plan)));
    let points = plan.stops.iter().enumerate();
    let points = points
        .map(|(index, stop)| feature("Point", json!(position(stop)), json::waypoint(index, stop)));

    let mut document = json!({ "type": "FeatureCollection" });
    let is_placed = plan.stops.iter().all(|stop| stop.lon_lat.is_some());
    if let Some(name) = if is_placed { plan.geographic_crs_urn.as_deref() } else { Some(UNPLACED) }
    {
        document["crs"] = json!({ "type": "name", "properties": { "name": name } });
    }
    document["features"] = route.into_iter().chain(points).collect();
    document
}

/// A scene with no map position at all lies as QGIS lays it: a unit to a pixel, with y upwards.
fn position(stop: &Stop) -> [f64; 2] {
    let [x, y] = stop.pixel.centre();
    stop.lon_lat.or(stop.map_position).unwrap_or([x, -y]).map(|value| rounded(value, 9))
}
