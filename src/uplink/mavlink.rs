//! The plain-text waypoint list of ArduPilot's ground stations.

use itertools::Itertools;

use super::Sheet;
use super::fields::rounded;
use crate::Result;

/// `MAV_CMD_NAV_WAYPOINT`, whose first parameter is the time to stay.
pub const NAV_WAYPOINT: u32 = 16;
/// `MAV_FRAME_GLOBAL_RELATIVE_ALT`: WGS 84, with heights above home.
pub const RELATIVE_FRAME: u32 = 3;
/// `MAV_FRAME_GLOBAL`, in which home is given.
const GLOBAL_FRAME: u32 = 0;

/// The seconds to stay, the latitude and the longitude of each stop.
pub fn items(sheet: &Sheet) -> Result<Vec<[f64; 3]>> {
    let stops = sheet.placed_stops()?.into_iter();
    Ok(stops
        .map(|(stop, [lon, lat])| [rounded(stop.departure_s - stop.arrival_s, 3), lat, lon])
        .collect())
}

/// Row 0 is home and is not driven to, so the start stands twice.
pub fn text(sheet: &Sheet) -> Result<String> {
    let items = items(sheet)?;
    let home = (GLOBAL_FRAME, [0.0, items[0][1], items[0][2]]);
    let rows = [home].into_iter().chain(items.into_iter().map(|item| (RELATIVE_FRAME, item)));
    let line = |(index, (frame, [stay_s, lat, lon])): (usize, (u32, [f64; 3]))| {
        let is_current = u8::from(index == 0);
        format!(
            "{index}\t{is_current}\t{frame}\t{NAV_WAYPOINT}\t{stay_s}\t0\t0\t0\t{lat:.9}\t{lon:.9}\t0\t1\n"
        )
    };
    Ok(format!("QGC WPL 110\n{}", rows.enumerate().map(line).join("")))
}
