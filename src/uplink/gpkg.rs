use itertools::Itertools;

use super::{Sheet, Stop};
use crate::Result;
use crate::scene::vectors::{Features, geopackage};

pub fn bytes(sheet: &Sheet) -> Result<Vec<u8>> {
    let mut line = sheet.plan.stops.iter().map(Stop::position).collect_vec();
    let points =
        line.iter().enumerate().map(|(index, &at)| (vec![at], sheet.waypoint(index))).collect();
    // A line has two positions at least, even for a rover that stays where it is.
    line.resize(line.len().max(2), line[0]);
    let layers = [
        Features { name: "waypoints", are_lines: false, features: points },
        Features { name: "route", are_lines: true, features: vec![(line, sheet.summary())] },
    ];
    geopackage(&sheet.map_system_wkt(), &layers)
}
