//! Coordinates carry their unit and their system.

use std::path::Path;

use gdal::Dataset;
use gdal::vector::LayerAccess;
use itertools::Itertools;
use outcrop::geo::Grid;
use outcrop::uplink::Format;

use super::formats::export;
use super::{list, new_mission_on, rows};
use crate::cli::Shell;
use crate::sources::{placed, write};
use crate::support::{assert_near, read_json};

fn planned_on(grid: &Grid, options: &str) -> Shell {
    let shell = Shell::new(Path::new(""));
    write(&shell, "scene.tif", grid, 1, |at, _| at.col as f32);
    new_mission_on(&shell, &shell.path("scene.tif"), &format!("--start 0,0 --goal 9,9 {options}"));
    shell.json("plan m.json --planner direct --save");
    shell
}

#[test]
fn a_scene_without_a_map_is_driven_in_metres_and_drawn_in_pixels_of_a_stated_size() {
    let shell = planned_on(&Grid::plain(10, 10), "--pixel-size 17");
    let sequence = read_json(export(&shell, Format::SeqJson, ""));
    let last = list(&sequence["steps"]).iter().rfind(|step| step["stem"] == "DRIVE_TO").unwrap();
    assert_eq!([&last["args"][0]["value"], &last["args"][1]["value"]], [161.5, -161.5]);
    assert_eq!(sequence["metadata"]["xy_unit"], "metre");
    for format in [Format::GeoJson, Format::GeoPackage] {
        let file = Dataset::open(export(&shell, format, "")).unwrap();
        assert_eq!(file.layer(0).unwrap().spatial_ref().unwrap().linear_units(), 17.0);
    }
}

#[test]
fn map_coordinates_name_their_unit() {
    for (grid, unit) in [
        (placed(10, 10, 32611, [500_000.0, 4_100_000.0], 10.0), "metre"),
        (placed(10, 10, 2229, [6_500_000.0, 1_900_000.0], 30.0), "US survey foot"),
        (placed(10, 10, 4326, [-117.0, 37.0], 1e-4), "degree"),
    ] {
        let shell = planned_on(&grid, "");
        assert_eq!(read_json(export(&shell, Format::SeqJson, ""))["metadata"]["xy_unit"], unit);
        assert_eq!(rows(export(&shell, Format::Csv, ""))[0]["xy_unit"], unit);
    }
}

#[test]
fn a_route_across_the_antimeridian_is_cut_there() {
    let shell = planned_on(&placed(10, 10, 4326, [179.9995, -16.0], 1e-4), "");
    let plan = read_json(export(&shell, Format::GeoJson, ""));
    let route = &plan["features"][0]["geometry"];
    assert_eq!(route["type"], "MultiLineString");
    let [west, east]: [Vec<[f64; 2]>; 2] =
        serde_json::from_value(route["coordinates"].clone()).unwrap();
    let (end, start) = (west[west.len() - 1], east[0]);
    assert_eq!((end[0], start[0], end[1]), (180.0, -180.0, start[1]));
    // The diagonal crosses it in the middle of the scene.
    assert_near(end[1], -16.0005, 1e-8);
    let mut steps = [west, east].into_iter().flat_map(|part| part.into_iter().tuple_windows());
    assert!(steps.all(|(from, to)| (0.0..0.001).contains(&(to[0] - from[0]))));
}
