use serde_json::Value;

use super::Sheet;
use super::fields::text_of;
use crate::table::{Cell, csv_text};

/// A table has no place for a heading, so these stand in every row.
const REPEATED: [&str; 9] = [
    "body",
    "coordinate_system",
    "lon_lat_system",
    "mission",
    "planner",
    "seed",
    "inputs_digest",
    "outcrop_version",
    "xy_unit",
];

pub fn text(sheet: &Sheet) -> String {
    let summary = sheet.summary();
    let rows = (0..sheet.plan.stops.len()).map(|index| {
        let mut fields = sheet.waypoint(index);
        fields.extend(REPEATED.map(|key| (key.to_owned(), summary[key].clone())));
        fields
    });
    let header = rows.clone().take(1).map(|fields| fields.keys().map(Cell::from).collect());
    csv_text(header.chain(rows.map(|fields| fields.into_values().map(cell).collect())))
}

fn cell(value: Value) -> Cell {
    match value {
        Value::Null => Cell::Empty,
        // A seed may have more digits than a float holds.
        Value::Number(number) if !number.is_u64() => number.as_f64().into(),
        other => text_of(&other).into(),
    }
}
