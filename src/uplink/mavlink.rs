//! The plain-text lists of ArduPilot's ground stations: one of the mission, and one of its fence.

use std::path::{Path, PathBuf};

use itertools::{Itertools, chain};

use super::Sheet;
use super::autopilot::{GLOBAL_FRAME, Item};
use super::fence::Zone;
use crate::Result;
use crate::disk::file_stem;

const FENCE_VERTEX_INCLUSION: u32 = 5001;
const FENCE_VERTEX_EXCLUSION: u32 = 5002;

/// Row 0 is home and is not driven to, so the start stands twice.
pub fn text(sheet: &Sheet) -> Result<String> {
    let home = Item { frame: GLOBAL_FRAME, ..Item::waypoint(sheet.placed_stops()?[0].1) };
    Ok(list(chain([home], sheet.mission_items()?)))
}

/// An autopilot takes a fence only as a list of its own, which has no home.
pub fn fence_text(sheet: &Sheet) -> Result<Option<String>> {
    let vertices = |Zone { is_inclusion, corners }| {
        let command = if is_inclusion { FENCE_VERTEX_INCLUSION } else { FENCE_VERTEX_EXCLUSION };
        let params = [corners.len() as f64, 0.0, 0.0, 0.0];
        corners.into_iter().map(move |at| Item {
            command,
            frame: GLOBAL_FRAME,
            params,
            lon_lat: Some(at),
        })
    };
    let zones = sheet.fence()?;
    Ok((!zones.is_empty()).then(|| list(zones.into_iter().flat_map(vertices))))
}

/// Where the fence of the mission at `path` goes.
pub fn fence_path(path: &Path) -> PathBuf {
    path.with_file_name(file_stem(path) + "-fence.waypoints")
}

fn list(items: impl Iterator<Item = Item>) -> String {
    let line = |(index, Item { command, frame, params, lon_lat })| {
        let (is_current, params) = (u8::from(index == 0), params.iter().join("\t"));
        let [lon, lat] = lon_lat.unwrap_or_default();
        format!("{index}\t{is_current}\t{frame}\t{command}\t{params}\t{lat:.9}\t{lon:.9}\t0\t1\n")
    };
    format!("QGC WPL 110\n{}", items.enumerate().map(line).join(""))
}
