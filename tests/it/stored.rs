//! What the version of format 2 stored, from simulated inputs, gives the answers that it gave.

use std::fs;
use std::io::Read;
use std::path::Path;

use itertools::Itertools;
use outcrop::geo::Grid;
use outcrop::mission::Mission;
use serde_json::{Value, json};

use crate::cli::Shell;
use crate::sources::write;
use crate::support::{assert_near, read_json};

fn shell_with_stored_files() -> (Shell, Value) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/missions/format-2-simulated");
    let shell = Shell::new(Path::new(""));
    for entry in folder.read_dir().unwrap().flatten() {
        fs::copy(entry.path(), shell.folder.path().join(entry.file_name())).unwrap();
    }
    (shell, read_json(folder.join("answers.json")))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[test]
fn a_mission_in_its_second_day_and_its_hypothesis_map_carry_on() {
    let (shell, answers) = shell_with_stored_files();
    let plan = Mission::open(&shell.path("mission.json")).unwrap().plan.unwrap();
    let waypoints = plan.waypoints.iter().map(|stop| json!([stop.pixel.col, stop.pixel.row]));
    assert_eq!(waypoints.collect::<Value>(), answers["waypoints"]);

    // The second round reads what the first has saved in today's format.
    for name in ["mission.json", "mission.hmap"].repeat(2) {
        let mission = Mission::open(&shell.path(name)).unwrap();
        let rover = mission.route.start.unwrap();
        assert_eq!(mission.measurements.len(), answers["measurements"]);
        assert_eq!(json!({ "col": rover.col, "row": rover.row }), answers["rover"]);
        let beliefs = shell.json(&format!("belief {name}"));
        for (region, then) in list(&beliefs["regions"]).iter().zip_eq(list(&answers["posteriors"]))
        {
            assert_near(
                region["posterior"]["1"].as_f64().unwrap(),
                then["1"].as_f64().unwrap(),
                1e-9,
            );
        }
        // A wall runs down the middle as far as row 11.
        let plan = shell.json(&format!("plan {name} --days 1 --budget 600 --save"));
        let is_on_wall = |stop: &Value| {
            (9..=11).contains(&stop["col"].as_u64().unwrap()) && stop["row"].as_u64() < Some(12)
        };
        assert!(!list(&plan["waypoints"]).iter().any(is_on_wall));
    }
}

/// The stored model's weights repeat every 61 numbers, so that it packs into a small file.
#[test]
fn a_model_ranks_tiles_as_it_did() {
    let (shell, answers) = shell_with_stored_files();
    let (packed, mut model) = (fs::read(shell.path("model.safetensors.gz")).unwrap(), Vec::new());
    flate2::read::GzDecoder::new(&packed[..]).read_to_end(&mut model).unwrap();
    shell.write("model", model);
    write(&shell, "picture.tif", &Grid::plain(192, 128), 3, |at, band| {
        let stripes = at.col * (band as u32 + 1) * (1 + at.row / 64) + at.row * (at.col / 64) * 3;
        (stripes % 32 * 7 + 20) as f32
    });
    let ranked = shell.json("novelty rank picture.tif --model model --tile-pixels 64");
    for (tile, then) in list(&ranked["ranking"]).iter().zip_eq(list(&answers["ranking"])) {
        assert_eq!([&tile["col"], &tile["row"]], [&then["col"], &then["row"]]);
        let novelty = then["novelty"].as_f64().unwrap();
        // Processors differ in the order in which they sum single-precision numbers.
        assert_near(tile["novelty"].as_f64().unwrap(), novelty, 1e-3 * novelty);
    }
}
