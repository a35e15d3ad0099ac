use itertools::Itertools;
use serde_json::{Value, json};

use super::Sheet;
use super::fields::rounded;

pub fn document(sheet: &Sheet) -> Value {
    let plan = sheet.plan;
    let (line, parts, system) = match sheet.placed_stops() {
        Ok(placed) => {
            let line = placed.into_iter().map(|(_, lon_lat)| lon_lat).collect_vec();
            (line.clone(), cut_at_antimeridian(&line), plan.geographic_crs.clone())
        }
        Err(_) => {
            let line = plan.stops.iter().map(|stop| stop.position().map(|at| rounded(at, 9)));
            (line.clone().collect(), vec![line.collect()], Some(sheet.map_system_wkt()))
        }
    };
    let feature = |kind: &str, coordinates: Value, properties| json!({ "type": "Feature", "geometry": { "type": kind, "coordinates": coordinates }, "properties": properties });
    let route = (line.len() > 1).then(|| match &parts[..] {
        [whole] => feature("LineString", json!(whole), sheet.summary()),
        parts => feature("MultiLineString", json!(parts), sheet.summary()),
    });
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

/// RFC 7946 has lines run straight in degrees, so an uncut one would go round the world.
fn cut_at_antimeridian(line: &[[f64; 2]]) -> Vec<Vec<[f64; 2]>> {
    let (mut parts, mut part) = (Vec::new(), vec![line[0]]);
    for (&[from_lon, from_lat], &[lon, lat]) in line.iter().tuple_windows() {
        if (lon - from_lon).abs() > 180.0 {
            let [before, after] = [from_lon, lon].map(|lon| 180.0 - lon.abs());
            let share = if before > 0.0 { before / (before + after) } else { 0.0 };
            let crossing = rounded(from_lat + share * (lat - from_lat), 9);
            part.push([180_f64.copysign(from_lon), crossing]);
            parts.push(std::mem::replace(&mut part, vec![[180_f64.copysign(lon), crossing]]));
        }
        part.push([lon, lat]);
    }
    parts.push(part);
    parts
}
