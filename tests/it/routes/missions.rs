//! Exact stops, cliffs and hypothesis maps, through the command line.

use std::path::Path;

use itertools::Itertools;
use ndarray::Array3;
use outcrop::geo::{Grid, PixelRect};
use outcrop::scene::write_layers;
use serde_json::{Value, json};

use super::judge::path_of;
use crate::cli::Shell;
use crate::support::assert_near;

/// A mission of 200 × 200 pixels of 2 m in 16 regions, on heights by column.
fn mission(height_m: fn(u32) -> f32, options: &str) -> Shell {
    let shell = Shell::new(Path::new(""));
    let write = |name, value: &dyn Fn(u32, u32) -> f32| {
        let strip = |part: PixelRect| {
            let shape = (part.height as usize, part.width as usize, 1);
            Array3::from_shape_fn(shape, |(row, col, _)| {
                value(part.col + col as u32, part.row + row as u32)
            })
        };
        write_layers(shell.path(name), &Grid::plain(200, 200), &[String::new()], strip).unwrap();
    };
    write("heights.tif", &|col, _| height_m(col));
    write("regions.tif", &|col, row| (1 + col / 50 + 4 * (row / 50)) as f32);
    shell.write("units.csv", "unit,clay,salt\nLake,0.8,0.2\nPan,0.3,0.7\n");
    shell.write("confusion.csv", "mineral,clay,salt\nclay,0.9,0.1\nsalt,0.1,0.9\n");
    let tables = "--unit-minerals units.csv --confusion confusion.csv";
    shell.json(&format!(
        "new m.json --regions regions.tif --pixel-size 2 --elevation heights.tif {tables} {options}"
    ));
    shell
}

fn cliff(col: u32) -> f32 {
    if col >= 108 { 50.0 } else { 0.0 }
}

fn waypoints(plan: &Value) -> Vec<Value> {
    plan["waypoints"]
        .as_array()
        .unwrap()
        .iter()
        .map(|stop| json!([stop["col"], stop["row"]]))
        .collect()
}

#[test]
fn the_start_the_goal_and_the_stops_are_at_the_pixels_given() {
    let shell = mission(cliff, "--start 10,10 --goal 90,150");
    shell.write("targets.csv", "name,col,row,required\nLedge,33,171,yes\nTop,150,20,no\n");
    for planner in ["direct", "greedy", "search"] {
        let plan = shell.json(&format!(
            "plan m.json --planner {planner} --start 105,51 --goal 7,193 --stop 61,13 --stop 62,13 --targets targets.csv"
        ));
        let stops = waypoints(&plan);
        assert_eq!([&stops[0], &stops[stops.len() - 1]], [&json!([105, 51]), &json!([7, 193])]);
        assert!([[61, 13], [62, 13], [33, 171]].iter().all(|stop| stops.contains(&json!(stop))));
        assert!(path_of(&plan).iter().all(|&[x, _]| x < 107.0));
        assert_eq!(
            (&plan["targets"], &plan["unreachable_targets"]),
            (&json!(["Ledge"]), &json!(["Top"]))
        );
    }
    shell.write("targets.csv", "name,col,row,required\nTop,150,20,yes\n");
    shell.assert_fails("plan m.json --targets targets.csv", "the target \"Top\" at 150,20");
    shell.assert_fails("plan m.json --start 107,50", "the start at 107,50 is on undrivable ground");
}

#[test]
fn direct_drives_straight_and_measures_on_the_way() {
    let shell = mission(|_| 0.0, "--start 3,11 --goal 190,140");
    let plan = shell.json("plan m.json --planner direct");
    let (path, straight_m) = (path_of(&plan), 2.0 * 187_f64.hypot(129.0));
    // Sites are 4 pixels apart, and the path bends only to stand on their centres.
    assert!(waypoints(&plan).len() > 35 && path.len() <= waypoints(&plan).len());
    assert!(
        path.iter()
            .all(|[x, y]| ((x - 3.5) * 129.0 - (y - 11.5) * 187.0).abs() <= 0.5 * straight_m / 2.0)
    );
    assert_near(plan["length_m"].as_f64().unwrap(), straight_m, 0.002 * straight_m);

    let drive = shell.json(&format!("plan m.json --targets-only --budget {}", straight_m + 1e-6));
    assert_eq!(drive["path"], json!([[3.0, 11.0], [190.0, 140.0]]));
}

#[test]
fn a_hypothesis_map_knows_the_ground_between_sites() {
    let shell = mission(cliff, "--start 10,10 --goal free --spacing 40");
    shell.json("export m.json --format hypothesis-map --out rover.hmap");
    std::fs::copy(shell.path("m.json"), shell.path("whole.json")).unwrap();
    for options in
        ["--start 106,50", "--start 109,50 --resource time --days 2", "--start 30,30 --margin 5"]
    {
        let [whole, map] =
            ["whole.json", "rover.hmap"].map(|name| shell.json(&format!("plan {name} {options}")));
        assert_eq!((&whole["path"], &whole["checks"]), (&map["path"], &map["checks"]));
        assert!(path_of(&map).iter().map(|&[x, _]| x < 108.0).all_equal());
    }
    shell.assert_fails("plan rover.hmap --start 107,50", "undrivable ground");
}

#[test]
fn a_free_goal_is_on_ground_that_is_fit_for_the_night() {
    let hillside = |col: u32| col.saturating_sub(30) as f32 * 2.0 * 22_f32.to_radians().tan();
    let shell = mission(hillside, "--start 25,100 --goal free --budget 400");
    for planner in ["random", "max-n", "greedy", "branch-and-bound", "pspiel", "search"] {
        let path = path_of(&shell.json(&format!("plan m.json --planner {planner}")));
        assert!(path[path.len() - 1][0] < 30.0, "{planner}");
    }
    assert!(path_of(&shell.json("plan m.json")).iter().any(|&[x, _]| x > 50.0));
}

#[test]
fn a_priority_weights_the_score_and_not_the_gain() {
    let shell = mission(|_| 0.0, "--start 10,10 --goal 40,40");
    let plain = shell.json("plan m.json --planner direct");
    let mut file = crate::support::read_json(shell.path("m.json"));
    file["regions"][0]["priority"] = json!(5.0);
    shell.write("m.json", file.to_string());
    let weighted = shell.json("plan m.json --planner direct");
    let gain_bits = plain["expected_gain_bits"].as_f64().unwrap();
    assert!(gain_bits > 0.1 && gain_bits < 1.0);
    assert_eq!(weighted["expected_gain_bits"], plain["expected_gain_bits"]);
    assert_near(weighted["score_bits"].as_f64().unwrap(), 5.0 * gain_bits, 1e-9);
}

#[test]
fn a_saved_plan_is_checked_against_the_ground_as_it_is_now() {
    let shell = mission(|col| col as f32 * 0.5, "--start 10,10 --goal 190,20");
    shell.json("plan m.json --planner direct --save");
    assert_near(
        shell.json("check m.json")["max_tilt_deg"].as_f64().unwrap(),
        0.25_f64.atan().to_degrees(),
        1e-6,
    );
    assert_eq!(shell.output("check m.json --max-slope 14").status.code(), Some(1));

    // A path that has been changed by hand passes the digests, and not the checker.
    let mut file = crate::support::read_json(shell.path("m.json"));
    file["plan"]["path"][1].as_array_mut().unwrap().insert(0, json!([100.5, 190.5]));
    shell.write("m.json", file.to_string());
    shell.assert_fails("export m.json --format csv --out p.csv", "over its budget");
}

#[test]
fn a_measurement_beside_a_required_target_meets_it_and_depths_tell_samples_apart() {
    let shell = mission(|_| 0.0, "--start 10,10 --goal 190,10");
    shell.write("targets.csv", "name,col,row,required\nLedge,40,60,yes\n");
    shell.json("plan m.json --targets targets.csv --targets-only --save");
    shell.write(
        "back.csv",
        "col,row,reading,depth_cm\n41,61,clay,5\n41,61,clay,10\n41,61,clay,10\n",
    );
    for added in [2, 0] {
        assert_eq!(shell.json("observe m.json back.csv --at 100,10")["added"], added);
    }
    assert_eq!(shell.json("plan m.json")["path"], json!([[100.0, 10.0], [190.0, 10.0]]));
}

#[test]
fn exports_change_speed_at_the_edges_of_slow_ground() {
    let shell = mission(
        |col| if (50..70).contains(&col) { 1.0 } else { 0.0 },
        "--start 10,10 --goal 190,10",
    );
    std::fs::rename(shell.path("heights.tif"), shell.path("types.tif")).unwrap();
    shell.json("new s.json --regions regions.tif --pixel-size 2 --unit-minerals units.csv --confusion confusion.csv --ground-types types.tif --ground 1=0.05 --start 10,10 --goal 190,10 --targets-only");
    shell.json("plan s.json --measure-time 0 --save");
    shell.json("export s.json --format json --out plan.json");
    let plan = crate::support::read_json(shell.path("plan.json"));
    let times = plan["waypoints"]
        .as_array()
        .unwrap()
        .iter()
        .map(|stop| stop["arrival_s"].as_f64().unwrap());
    // 79 m at 0.5 m/s, 40 m at 0.05 m/s and 241 m at 0.5 m/s.
    assert_eq!(times.collect_vec(), [0.0, 158.0, 958.0, 1440.0]);
}
