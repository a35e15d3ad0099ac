//! GPX 1.1: a waypoint for each measurement and each night, and a route through every stop.

use maud::html;

use super::fields::xml;
use super::{Sheet, Stop};
use crate::Result;

pub fn text(sheet: &Sheet) -> Result<String> {
    let stops = sheet.placed_stops()?;
    let details = |index: usize, stop: &Stop| {
        html! {
            @if let Some(time) = sheet.time(stop.arrival_s) { time { (time) } }
            name { (format!("WP{index:03}")) }
            desc { (stop.purpose()) }
        }
    };
    let creator = concat!("Outcrop ", env!("CARGO_PKG_VERSION"));
    Ok(xml(html! {
        gpx version="1.1" creator=(creator) xmlns="http://www.topografix.com/GPX/1/1" {
            "\n" metadata { name { (sheet.title()) } desc { (sheet.summary_text()) } }
            @for (index, (stop, [lon, lat])) in stops.iter().enumerate() {
                @if stop.measure || stop.is_overnight {
                    "\n" wpt lat=(lat) lon=(lon) { (details(index, stop)) }
                }
            }
            "\n" rte {
                name { (sheet.title()) }
                @for (index, (stop, [lon, lat])) in stops.iter().enumerate() {
                    "\n" rtept lat=(lat) lon=(lon) { (details(index, stop)) }
                }
            }
        }
    }))
}
