//! The columns of a table that say where each of its rows lies.

use std::path::Path;

use itertools::Itertools;

use super::{Grid, Pixel};
use crate::table::{Record, Records, position};
use crate::{Error, Result};

/// The pairs of columns that can place a row, in order of preference.
const PAIRS: [(System, &[&str]); 11] = [
    (System::Pixel, &["col", "row"]),
    (System::Pixel, &["column", "row"]),
    (System::Map, XY),
    (System::Map, &["easting", "northing"]),
    (System::Map, &["easting_m", "northing_m"]),
    (System::Degrees, &["lon", "lat"]),
    (System::Degrees, &["long", "lat"]),
    (System::Degrees, &["lng", "lat"]),
    (System::Degrees, &["longitude", "latitude"]),
    (System::Degrees, &["lon_dd", "lat_dd"]),
    (System::Degrees, &["lon_deg", "lat_deg"]),
];

/// These also name positions in a rover's own frame, or in a picture.
const XY: &[&str] = &["x", "y"];

#[derive(Clone, Copy, PartialEq)]
enum System {
    Pixel,
    Map,
    Degrees,
}

/// The rows of a table, each with a position on a grid.
pub struct Places {
    /// The table.
    pub records: Records,
    placing: Placing,
    grid: Grid,
}

/// Where one pair of columns puts the rows.
struct Placing {
    system: System,
    names: &'static [&'static str],
    columns: [usize; 2],
    positions: Vec<[f64; 2]>,
}

impl Places {
    /// Whether a table with this header has columns that can place its rows.
    pub fn are_named_in(header: &[String]) -> bool {
        PAIRS.iter().any(|(_, names)| names.iter().all(|name| position(header, name).is_some()))
    }

    /// Reads a table with columns for pixels, map positions, or longitude and latitude.
    ///
    /// Of several pairs, the first that puts any row on the grid counts, unless it is `x` and `y`
    /// and another pair puts the rows elsewhere.
    pub fn read(path: &Path, grid: &Grid) -> Result<Self> {
        let records = Records::read_any_of(path, &PAIRS.map(|(_, names)| names))?;
        let mut placings = Vec::new();
        for (system, names) in PAIRS {
            let (Some(across), Some(down)) = (records.column(names[0]), records.column(names[1]))
            else {
                continue;
            };
            let columns = [across, down];
            let no_map =
                "the scene has no map coordinates, so it needs the columns \"col\" and \"row\"";
            placings.push(pairs(&records, system, columns).and_then(|pairs| {
                let positions = system.positions(pairs, grid);
                let positions = positions.ok_or_else(|| Error::file(path, no_map))?;
                Ok(Placing { system, names, columns, positions })
            }));
            // Pixels mean one thing only, so a mistake in them is not to be passed over.
            if system == System::Pixel {
                break;
            }
        }
        let on_grid = placings.iter().enumerate().filter_map(|(index, placing)| {
            Some((index, placing.as_ref().ok().filter(|placing| placing.reaches(grid))?))
        });
        let chosen = match on_grid.collect_vec()[..] {
            [(_, xy), (next, other), ..] if xy.names == XY && xy.is_far_from(other, grid) => next,
            [(first, _), ..] => first,
            // The error that follows is to quote the columns that were surely meant.
            [] => placings.len() - 1,
        };
        Ok(Self { placing: placings.swap_remove(chosen)?, records, grid: grid.clone() })
    }

    /// Each row with its pixel, or else with words for why it has none.
    pub fn rows(&self) -> impl Iterator<Item = (&Record, Result<Pixel, String>)> {
        self.records.rows.iter().zip(&self.placing.positions).map(|(record, &position)| {
            let Grid { width, height, .. } = self.grid;
            let [a, b] = self.placing.columns.map(|column| &record.cells[column]);
            let outside =
                || format!("{a}, {b} lies outside the scene of {width} × {height} pixels");
            (record, self.grid.bounds().pixel_at(position).ok_or_else(outside))
        })
    }

    /// Each row's position. A pixel stands for its centre, unless further columns place the row in it.
    pub fn exact_positions(&self) -> Vec<[f64; 2]> {
        let Placing { system, positions, .. } = &self.placing;
        if *system != System::Pixel {
            return positions.clone();
        }
        let mut others = PAIRS.into_iter().filter(|&(system, _)| system != System::Pixel);
        let finer = others.find_map(|(system, names)| {
            let columns = [self.records.column(names[0])?, self.records.column(names[1])?];
            system.positions(pairs(&self.records, system, columns).ok()?, &self.grid)
        });
        let exact = |(index, corner): (usize, &[f64; 2])| {
            let finer = finer.as_ref().map(|finer| finer[index]);
            finer.filter(|at| at.map(f64::floor) == *corner).unwrap_or(corner.map(|at| at + 0.5))
        };
        positions.iter().enumerate().map(exact).collect()
    }
}

impl System {
    fn positions(self, pairs: Vec<[f64; 2]>, grid: &Grid) -> Option<Vec<[f64; 2]>> {
        match self {
            Self::Pixel => Some(pairs),
            Self::Map => grid.positions_of(&pairs),
            Self::Degrees => grid.positions_of_lon_lat(&pairs),
        }
    }
}

impl Placing {
    fn reaches(&self, grid: &Grid) -> bool {
        self.positions.iter().any(|&position| grid.bounds().pixel_at(position).is_some())
    }

    /// Whether most rows differ by more than rounding would explain.
    fn is_far_from(&self, other: &Self, grid: &Grid) -> bool {
        let far = (f64::from(grid.width.max(grid.height)) / 50.0).max(2.0);
        let pairs = self.positions.iter().zip(&other.positions);
        2 * pairs.filter(|(a, b)| (a[0] - b[0]).hypot(a[1] - b[1]) > far).count()
            > self.positions.len()
    }
}

fn pairs(records: &Records, system: System, [across, down]: [usize; 2]) -> Result<Vec<[f64; 2]>> {
    let pair = |record: &Record| {
        let pair = [records.number(record, across)?, records.number(record, down)?];
        if system == System::Pixel && pair.iter().any(|index| index.fract() != 0.0) {
            return Err(records.error(record, "col and row must be whole numbers"));
        }
        Ok(pair)
    };
    records.rows.iter().map(pair).collect()
}
