//! KML 2.2: the route as a line on the ground, and a placemark for each stop.

use itertools::Itertools;
use maud::html;

use super::Sheet;
use super::fields::{text_of, xml};
use crate::Result;

/// Viewers show a `description` as HTML, so users' text goes into `ExtendedData` and names alone.
pub fn text(sheet: &Sheet) -> Result<String> {
    let stops = sheet.placed_stops()?;
    let coordinates = |[lon, lat]: &[f64; 2]| format!("{lon},{lat}");
    let data = |fields: serde_json::Map<_, _>| {
        html! {
            ExtendedData {
                @for (key, field) in fields.iter().filter(|(_, field)| !field.is_null()) {
                    Data name=(key) { value { (text_of(field)) } }
                }
            }
        }
    };
    Ok(xml(html! {
        kml xmlns="http://www.opengis.net/kml/2.2" {
            Document {
                name { (sheet.title()) }
                (data(sheet.summary()))
                @if stops.len() > 1 {
                    "\n" Placemark {
                        name { "Route" }
                        Style { LineStyle { color { "ffffc856" } width { "3" } } }
                        LineString {
                            tessellate { "1" }
                            coordinates { (stops.iter().map(|(_, at)| coordinates(at)).join(" ")) }
                        }
                    }
                }
                @for (index, (stop, at)) in stops.iter().enumerate() {
                    "\n" Placemark {
                        name { (index) }
                        @if let Some(time) = sheet.time(stop.arrival_s) { TimeStamp { when { (time) } } }
                        (data(sheet.waypoint(index)))
                        Point { coordinates { (coordinates(at)) } }
                    }
                }
            }
        }
    }))
}
