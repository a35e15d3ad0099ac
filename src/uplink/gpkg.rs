use itertools::Itertools;

use super::fields::UNPLACED_WKT;
use super::{Sheet, Stop};
use crate::Result;
use crate::scene::vectors::{Features, geopackage};

pub fn bytes(sheet: &Sheet) -> Result<Vec<u8>> {
    let mut line = sheet.plan.stops.iter().map(Stop::position).collect_vec();
    let points =
        line.iter().enumerate().map(|(index, &at)| (vec![at], sheet.waypoint(index))).collect();
    // A line has two positions at least, even for a rover that stays where it is.
    line.resize(line.len().max(2), line[0]);
    let grid = &sheet.mission.grid;
    let system = grid.crs_wkt.as_deref().filter(|_| grid.is_placed()).unwrap_or(UNPLACED_WKT);
    let layers = [
        Features { name: "waypoints", are_lines: false, features: points },
        Features { name: "route", are_lines: true, features: vec![(line, sheet.summary())] },
    ];
    geopackage(system, &layers)
}
