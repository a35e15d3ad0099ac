//! SeqJSON 1.3.1, as NASA AMMOS defines it.

use serde_json::{Value, json};

use super::fields::{object, rounded};
use super::{Command, Sheet};
use crate::mission::Argument;
use crate::{Error, Result};

const CAUTION: &str = "Input to the mission's own checks. This is not a flight product.";
const LOCAL_SYSTEM: &str = "From the top left corner of the scene, with x to the right and y up";

pub fn document(sheet: &Sheet) -> Result<Value> {
    let mut metadata = sheet.summary();
    metadata.insert("caution".into(), CAUTION.into());
    if local_scale_m(sheet).is_some() {
        metadata.extend(object(json!({ "coordinate_system": LOCAL_SYSTEM, "xy_unit": "metre" })));
    }
    let steps =
        sheet.plan.commands().enumerate().map(|(index, command)| step(sheet, command, index == 0));
    let id = sheet
        .title()
        .replace(", ", "_")
        .replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    Ok(json!({ "id": id, "metadata": metadata, "steps": steps.collect::<Result<Value>>()? }))
}

/// The size of a pixel, if the scene has no map. A rover drives in metres, not in pixels.
fn local_scale_m(sheet: &Sheet) -> Option<f64> {
    let grid = &sheet.mission.grid;
    grid.pixel_size_m.filter(|_| grid.map_from_pixel.is_none())
}

fn step(sheet: &Sheet, command: Command, is_first: bool) -> Result<Value> {
    let (dictionary, stop) = (&sheet.mission.dictionary, &sheet.plan.stops[command.stop]);
    let template = if command.measures { &dictionary.measure } else { &dictionary.drive };
    let (id, name) = stop.region.clone().unwrap_or_default();
    let [x, y] = stop.position().map(|at| rounded(at * local_scale_m(sheet).unwrap_or(1.0), 9));
    let mut fields = sheet.waypoint(command.stop);
    fields.extend(object(json!({
        "x": x,
        "y": y,
        "region": id,
        "region_name": name,
        "leg_m": rounded(stop.leg_m, 3),
        "duration_s": rounded(command.duration_s, 3),
        "speed_m_s": sheet.mission.route.rover.speed_m_s,
    })));

    let argument = |(name, argument): &(Option<String>, Argument)| {
        let (name, value) = match argument {
            Argument::Field(field) => (name.as_deref().or(Some(field)), &fields[*field]),
            Argument::Literal(value) => (name.as_deref(), value),
        };
        let kind = match value {
            Value::Number(_) => "number",
            Value::String(_) => "string",
            Value::Bool(_) => "boolean",
            _ => {
                return Err(Error::invalid(format!(
                    "{} takes a longitude or a latitude, and this scene has none: use x and y",
                    template.stem
                )));
            }
        };
        let mut argument = json!({ "type": kind, "value": value });
        name.into_iter().for_each(|name| argument["name"] = name.into());
        Ok(argument)
    };
    // A drive that takes longer than planned must hold up what follows it, so only the first has a time.
    let time = match sheet.plan.time(command.start_s).filter(|_| is_first) {
        Some(time) => {
            json!({ "type": "ABSOLUTE", "tag": time.format("%Y-%jT%H:%M:%S%.3f").to_string() })
        }
        None => json!({ "type": "COMMAND_COMPLETE" }),
    };
    Ok(json!({
        "type": "command",
        "stem": template.stem,
        "args": template.arguments.iter().map(argument).collect::<Result<Value>>()?,
        "time": time,
        "description": if command.measures { stop.purpose() } else { format!("Drive to waypoint {}", command.stop) },
        "metadata": { "planned_start_s": rounded(command.start_s, 3), "planned_duration_s": fields["duration_s"] },
    }))
}
