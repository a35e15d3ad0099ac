//! `set` gives an existing mission what `new` would have, and keeps its measurements.

use outcrop::mission::Mission;

use crate::cli::Shell;
use crate::guard::{field, shell_with_mission};
use crate::sources::{placed, write};

fn open(shell: &Shell, name: &str) -> Mission {
    Mission::open(&shell.path(name)).unwrap()
}

#[test]
fn settings_given_one_by_one_make_the_mission_that_new_makes() {
    let shell = shell_with_mission("");
    write(&shell, "later.tif", &field(), 3, |at, band| (at.col + at.row) as f32 + band as f32);
    write(&shell, "hills.tif", &field(), 1, |at, _| at.col as f32 / 10.0);
    write(&shell, "halves.tif", &field(), 1, |at, _| (1 + at.col / 20) as f32);
    shell.write("nm.txt", "500\n1000\n2000\n");
    shell.write("shares.csv", "unit,clay,salt\nlake,0.6,0.4\ndune,0.3,0.7\n");
    shell.write("errors.csv", "mineral,clay,salt\nclay,0.7,0.3\nsalt,0.1,0.9\n");
    shell.write("priors.csv", "region,lake,dune\n1,0.9,0.1\n");
    let settings = [
        "--image later.tif",
        "--fill -1",
        "--scale 100",
        "--wavelengths nm.txt",
        "--bad-bands 900,1100",
        "--overlay dem.tif",
        "--regions halves.tif",
        "--elevation hills.tif",
        "--unit-minerals shares.csv",
        "--confusion errors.csv",
        "--priors priors.csv",
        "--study-area 1,1 38,38",
        "--spacing 20",
        "--dependence 0.4",
        "--seed 5",
        "--rover-range 400,2400",
        "--rover-noise 0.02",
        "--rover-resolution 20",
        "--goal 36,30",
        "--speed 0.3",
        "--budget 900",
        "--today 12",
    ];
    shell.json(&format!("new whole.json --start 2,2 {}", settings.join(" ")));
    for setting in settings {
        shell.json(&format!("set m.json {setting}"));
    }
    assert_eq!(open(&shell, "m.json"), open(&shell, "whole.json"));
}

#[test]
fn new_priors_meet_the_old_measurements() {
    let shell = shell_with_mission("--independent-readings");
    shell.json("observe m.json back.csv");
    let before = open(&shell, "m.json");
    shell.write("priors.csv", "region,lake,dune\n1,0.2,0.8\n");
    shell.json("set m.json --priors priors.csv");
    // One reading of clay, which a lake gives with 0.8 × 0.9 + 0.2 × 0.2 and a dune with 0.27.
    let lake = shell.json("belief m.json")["regions"][0]["posterior"]["lake"].as_f64().unwrap();
    crate::support::assert_near(lake, 0.2 * 0.76 / (0.2 * 0.76 + 0.8 * 0.27), 1e-9);
    shell.json("set m.json --reset priors");
    assert_eq!(open(&shell, "m.json"), before);
}

#[test]
fn a_reset_undoes_its_options() {
    let shell = shell_with_mission("");
    shell.json("set m.json --reset elevation,spacing");
    let before = open(&shell, "m.json");
    for (options, reset) in [
        ("--fill 3 --scale 2", "corrections"),
        ("--overlay dem.tif", "overlays"),
        ("--elevation dem.tif", "elevation"),
        ("--study-area 1,1 38,38 --spacing 30", "study-area,spacing"),
        ("--independent-readings", "dependence"),
        ("--spectral-angle --no-masks --bland-region 2", "matching"),
        ("--rover-noise 0.1", "spectrometer"),
        ("--stop 10,10 --budget 999", "stops,budget"),
        ("--start-time 2031-02-03", "start-time"),
    ] {
        shell.json(&format!("set m.json {options}"));
        assert_ne!(open(&shell, "m.json"), before, "{options}");
        shell.json(&format!("set m.json --reset {reset}"));
        assert_eq!(open(&shell, "m.json"), before, "{reset}");
    }
}

#[test]
fn a_setting_that_is_refused_changes_nothing() {
    let shell = shell_with_mission("");
    shell.json("export m.json --format hypothesis-map --out rover.hmap");
    let before = open(&shell, "m.json");
    write(&shell, "small.tif", &placed(9, 9, 32611, [500_000.0, 4_100_000.0], 10.0), 1, |_, _| 1.0);
    shell.assert_fails("set m.json --seed 3 --image small.tif", "40 × 40");
    write(&shell, "far.tif", &placed(40, 40, 32611, [600_000.0, 4_100_000.0], 10.0), 1, |_, _| 1.0);
    shell.assert_fails("set m.json --seed 3 --image far.tif", "does not overlap");
    shell.assert_fails("set m.json --seed 3 --pick Alunite", "needs a library");
    shell.assert_fails("set rover.hmap --elevation dem.tif", "refers to no file");
    assert_eq!(open(&shell, "m.json"), before);
}

#[test]
fn absurd_numbers_are_refused_or_give_numbers() {
    let shell = shell_with_mission("");
    let options = "speed drive-power measure-time measure-energy budget daily-budget footprint";
    for option in options.split(' ') {
        for number in ["1e-300", "1e300", "inf", "NaN"] {
            let output = shell.output(&format!("plan m.json --{option} {number} --json"));
            let Ok(plan) = serde_json::from_slice::<serde_json::Value>(&output.stdout) else {
                let message = String::from_utf8_lossy(&output.stderr);
                assert!(output.status.code() == Some(1) && message.len() < 200, "{message}");
                continue;
            };
            let totals = ["length_m", "duration_s", "energy_wh", "budget"].map(|key| &plan[key]);
            assert!(totals.iter().all(|total| total.as_f64().unwrap() < 1e12), "{option} {number}");
        }
    }
    shell.assert_fails("plan m.json --speed 1e-300", "speed must be from 0.0001 to 100 m/s");
    shell.assert_fails("set m.json --pixel-size 1e-300", "at least 0.000001, not 1e-300");
    shell.assert_fails("set m.json --spacing 1e300", "at most 1e12, not 1e300");
    shell.assert_fails("set m.json --spacing 5000", "wider than the study area");
}
