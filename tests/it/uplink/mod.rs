//! Plans that last for days, the files that they go out in, and the measurements that come back.

mod autopilot;
mod campaign;
mod coordinates;
mod days;
mod downlink;
mod field_spectra;
mod formats;
mod hypothesis_map;
mod log;
mod workspace;

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use outcrop::geo::Pixel;
use serde_json::Value;

use crate::cli::Shell;

type Row = BTreeMap<String, String>;

fn rows(path: impl AsRef<Path>) -> Vec<Row> {
    csv::Reader::from_path(path).unwrap().deserialize().try_collect().unwrap()
}

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

fn pixel(row: &Row) -> Pixel {
    format!("{},{}", row["col"], row["row"]).parse().unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// The measurements of a day's plan, each with a reading, as a table to import.
fn downlink_of(plan: &[Row], reading: impl Fn(usize) -> String) -> String {
    let line = |(index, row): (usize, &Row)| {
        let reading = if row["measure"] == "true" { reading(index) } else { String::new() };
        format!("{},{},{reading}\n", pixel(row), row["measure"])
    };
    "col,row,measure,reading\n".to_owned() + &plan.iter().enumerate().map(line).join("")
}

/// Makes `m.json` on the grid of a real raster, with one region over all of it and two units.
fn new_mission_on(shell: &Shell, raster: &Path, options: &str) {
    let grid = outcrop::scene::Image::open(raster).unwrap().grid().clone();
    let ones = |strip: outcrop::geo::PixelRect| {
        ndarray::Array3::ones((strip.height as usize, strip.width as usize, 1))
    };
    outcrop::scene::write_layers(shell.path("regions.tif"), &grid, &[String::new()], ones).unwrap();
    shell.write("units.csv", "unit,clay,salt\nlake,0.8,0.2\ndune,0.1,0.9\n");
    shell.write("confusion.csv", "mineral,clay,salt\nclay,0.9,0.1\nsalt,0.2,0.8\n");
    let inputs = "--regions regions.tif --unit-minerals units.csv --confusion confusion.csv";
    shell.json(&format!("new m.json --image {} {inputs} {options}", raster.display()));
}
