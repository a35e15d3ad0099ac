use serde_json::Value;

use super::{CommandPlan, json};
use crate::table::{Cell, csv_text};

pub fn text(plan: &CommandPlan) -> String {
    let rows = plan.stops.iter().enumerate().map(|(index, stop)| {
        let mut fields = json::waypoint(index, stop);
        fields.insert("body".into(), plan.body.clone().into());
        fields
    });
    let header = rows.clone().take(1).map(|fields| fields.keys().map(Cell::from).collect());
    csv_text(header.chain(rows.map(|fields| fields.into_values().map(cell).collect())))
}

fn cell(value: Value) -> Cell {
    match value {
        Value::String(text) => text.into(),
        Value::Bool(flag) => flag.to_string().into(),
        other => other.as_f64().into(),
    }
}
