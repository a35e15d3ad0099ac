//! The commands, run as a script would run them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::{Command, Output};

use gdal::vector::LayerAccess;
use itertools::Itertools;
use outcrop::geo::Pixel;
use outcrop::mission::Mission;
use outcrop::scene::Image;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{assert_near, read_json, shared};

/// A scratch folder to run commands in. In a command, `@` stands for the shared folder.
pub struct Shell {
    pub folder: TempDir,
    shared: String,
}

impl Shell {
    pub fn new(shared: &Path) -> Self {
        Self { folder: TempDir::new().unwrap(), shared: shared.display().to_string() }
    }

    pub fn output(&self, line: &str) -> Output {
        let words = line.split_whitespace().map(|word| word.replace('@', &self.shared));
        let mut command = Command::new(env!("CARGO_BIN_EXE_outcrop"));
        command.args(words).current_dir(&self.folder).env_remove("DISPLAY").output().unwrap()
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        let output = self.output(&format!("{line} --json"));
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    #[track_caller]
    pub fn assert_fails(&self, line: &str, message: &str) {
        let output = self.output(line);
        let printed = String::from_utf8_lossy(&output.stderr);
        assert!(
            printed.contains(message) && printed.matches("error: ").count() == 1,
            "{line}: {printed}"
        );
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.folder.path().join(name)
    }
}

pub const NEW_CUPRITE: &str = "new cuprite.json --image @/data/cuprite/scene.hdr \
    --units @/data/cuprite/units.hdr --minerals @/data/cuprite/minerals.hdr \
    --pixel-size 17 --spacing 200 --start 150,330 --goal 510,330";

pub const NEW_WORLD: &str = "new world.json --regions @/reference/world/regions.tif \
    --unit-minerals @/reference/world/unit_minerals.csv --confusion @/reference/world/confusion.csv \
    --priors @/reference/world/priors.csv --independent-readings --spacing 200 \
    --start 0,18 --goal 16,8 --budget 6044";

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn pixels(waypoints: &Value) -> Vec<Pixel> {
    let pixel = |at: &Value| Pixel::new(number(&at["col"]) as u32, number(&at["row"]) as u32);
    waypoints.as_array().unwrap().iter().map(pixel).collect()
}

#[test]
fn the_cuprite_example_runs() {
    let shell = Shell::new(&shared!(""));
    shell.json(NEW_CUPRITE);
    assert!(number(&shell.json("classify cuprite.json --out classes.tif")["accuracy"]) >= 0.36);
    assert_eq!(Image::open(shell.path("classes.tif")).unwrap().grid().width, 614);

    let plan = shell.json("plan cuprite.json --save");
    let route = pixels(&plan["waypoints"]);
    assert_eq!((route[0], route[route.len() - 1]), (Pixel::new(150, 330), Pixel::new(510, 330)));
    let leg_m = |(a, b): (&Pixel, &Pixel)| {
        17.0 * f64::from(a.col.abs_diff(b.col)).hypot(a.row.abs_diff(b.row).into())
    };
    let length_m: f64 = route.iter().tuple_windows().map(leg_m).sum();
    assert_near(number(&plan["length_m"]), length_m, 1e-3);
    assert!(length_m <= 1.5 * 360.0 * 17.0);

    shell.json("export cuprite.json --format csv --out sol-1.csv");
    let rows: Vec<BTreeMap<String, String>> = csv::Reader::from_path(shell.path("sol-1.csv"))
        .unwrap()
        .deserialize()
        .try_collect()
        .unwrap();
    let exported =
        rows.iter().map(|row| format!("{},{}", row["col"], row["row"]).parse::<Pixel>().unwrap());
    assert_eq!(exported.collect_vec(), route);
    let gain: f64 = rows.iter().map(|row| row["gain_bits"].parse::<f64>().unwrap()).sum();
    assert_near(gain, number(&plan["expected_gain_bits"]), 1e-3);

    // Pixels must not be taken for degrees on Earth.
    shell.json("export cuprite.json --format geojson --out sol-1.geojson");
    let read_back = gdal::Dataset::open(shell.path("sol-1.geojson")).unwrap();
    assert!(read_back.layer(0).unwrap().spatial_ref().unwrap().is_local());
}

#[test]
fn the_worlds_gain_curves_match_its_answers() {
    let shell = Shell::new(&shared!(""));
    let answers = read_json(shared!("reference/world/answers.json"));
    shell.json(NEW_WORLD);
    let beliefs = shell.json("belief world.json --gain 32 --out beliefs.tif");
    let regions = beliefs["regions"].as_array().unwrap();
    assert_eq!(regions.len(), 28);
    for region in regions {
        let expected = answers["gain_bits"][region["id"].to_string()].as_array().unwrap();
        for (found, expected) in region["gain_bits"].as_array().unwrap().iter().zip_eq(expected) {
            assert_near(number(found), number(expected), 0.04);
        }
    }

    let (mission, pixel) = (Mission::open(&shell.path("world.json")).unwrap(), Pixel::new(5, 30));
    let region =
        regions.iter().find(|region| region["id"] == mission.regions.map.get(pixel)).unwrap();
    let layers = Image::open(shell.path("beliefs.tif")).unwrap().spectrum(pixel).unwrap();
    let expected =
        region["posterior"].as_object().unwrap().values().chain([&region["entropy_bits"]]);
    layers
        .iter()
        .zip_eq(expected)
        .for_each(|(&layer, expected)| assert_near(layer.into(), number(expected), 1e-6));
}

#[test]
fn a_plans_gain_is_the_answers_sum_over_its_sites() {
    let shell = Shell::new(&shared!(""));
    let answers = read_json(shared!("reference/world/answers.json"));
    shell.json(NEW_WORLD);
    let regions = Mission::open(&shell.path("world.json")).unwrap().regions.map;
    for planner in outcrop::traverse::Planner::ALL {
        let plan = shell.json(&format!("plan world.json --planner {planner}"));
        let sites: BTreeSet<_> = pixels(&plan["waypoints"]).into_iter().collect();
        let counts = sites.into_iter().map(|site| regions.get(site)).counts();
        let gain: f64 = counts
            .iter()
            .map(|(id, &count)| number(&answers["gain_bits"][id.to_string()][count]))
            .sum();
        assert_near(number(&plan["expected_gain_bits"]), gain, 0.1);
        assert!(number(&plan["length_m"]) <= 6044.0);
    }
}

#[test]
fn failures_name_their_cause_and_lose_nothing() {
    let shell = Shell::new(&shared!(""));
    shell.json(NEW_WORLD);
    shell.assert_fails("export world.json --format csv --out plan.csv", "no saved plan");
    shell.json("plan world.json --save");
    let saved = std::fs::read(shell.path("world.json")).unwrap();

    shell.assert_fails("plan missing.json", "missing.json");
    shell.assert_fails("plan world.json --budget 100 --save", "budget");
    shell.assert_fails("plan world.json --budget -1", "the budget must be");
    shell.assert_fails("plan world.json --goal 17,0", "outside the scene");
    shell.assert_fails("classify world.json", "no scene");
    shell.assert_fails(
        "export world.json --format json --out world.json",
        "the mission needs this file",
    );
    shell.write("other.json", &saved);
    shell.assert_fails("export world.json --format json --out other.json", "it is a mission");
    shell.assert_fails("export world.json --format csv --out no/plan.csv", "no such folder");
    shell.assert_fails("plan world.json --stop 3,3 --skip 3,3", "both name");
    shell.assert_fails("new world.json --regions @/reference/world/regions.tif", "--force");
    assert_eq!(shell.output("plan world.json --planner best").status.code(), Some(2));
    assert_eq!(std::fs::read(shell.path("world.json")).unwrap(), saved);
}
