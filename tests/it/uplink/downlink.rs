//! Measurements that come back.

use itertools::Itertools;
use outcrop::geo::Pixel;
use outcrop::mission::Mission;
use serde_json::json;

use super::{downlink_of, list, new_mission_on, number, pixel, rows};
use crate::cli::{NEW_WORLD, Shell};
use crate::support::{assert_near, shared};

const GALE: &str = "data/elevation/gale_crater_1m.tif";

#[test]
fn a_place_is_the_same_by_pixel_by_map_and_by_degrees() {
    for raster in [GALE, "data/formats/ang20150420t182808_corr_v1e_img_4200-4210_70-80.img"] {
        let shell = Shell::new(&shared!(""));
        new_mission_on(&shell, &shared!(raster), "--start 1,1 --goal 9,8 --spacing 2");
        shell.json("plan m.json --save");
        shell.json("export m.json --format csv --out plan.csv");
        let (plan, planned) =
            (rows(shell.path("plan.csv")), std::fs::read(shell.path("m.json")).unwrap());
        for (header, [a, b]) in [
            ("Col;ROW", ["col", "row"]),
            ("y;x", ["y", "x"]),
            ("Latitude;Longitude", ["lat", "lon"]),
        ] {
            let lines = plan
                .iter()
                .map(|row| format!("{};{};CLAY\r\n", row[a], row[b]).replace('.', ","))
                .join("");
            shell.write("m.json", &planned);
            shell.write("back.csv", format!("\u{feff}Sol 1\r\n\r\n{header};Reading\r\n{lines}"));
            shell.json("observe m.json back.csv");
            let measured = Mission::open(&shell.path("m.json"))
                .unwrap()
                .measurements
                .iter()
                .map(|made| made.pixel)
                .collect_vec();
            assert_eq!(measured, plan.iter().map(pixel).unique().collect_vec(), "{header}");
        }
    }
}

#[test]
fn a_downlink_changes_beliefs_as_bayes_says_and_names_its_surprises() {
    let shell = Shell::new(&shared!(""));
    new_mission_on(&shell, &shared!(GALE), "--independent-readings");
    shell.write("back.csv", "col,row,reading\n1,1,clay\n2,2,clay\n");
    let report = shell.json("observe m.json back.csv");
    // P(clay | lake) is 0.8 × 0.9 + 0.2 × 0.2, and P(clay | dune) is 0.1 × 0.9 + 0.9 × 0.2.
    let (lake, dune) = (0.76_f64, 0.27_f64);
    assert_eq!(report["regions"][0]["before"]["lake"], 0.5);
    assert_near(
        report["regions"][0]["after"]["lake"].as_f64().unwrap(),
        lake.powi(2) / (lake.powi(2) + dune.powi(2)),
        1e-12,
    );
    assert_near(report["readings"][0]["chance"].as_f64().unwrap(), lake.midpoint(dune), 1e-12);

    shell.write("units.csv", "unit,clay,salt\nlake,0.99,0.01\ndune,0.98,0.02\n");
    shell.write("confusion.csv", "mineral,clay,salt\nclay,1,0\nsalt,0,1\n");
    shell.json(
        "new sure.json --regions regions.tif --unit-minerals units.csv --confusion confusion.csv",
    );
    shell.write("back.csv", "col,row,reading\n1,1,clay\n2,2,salt\n");
    let readings = shell.json("observe sure.json back.csv")["readings"].clone();
    assert_eq!(
        list(&readings).iter().map(|reading| reading["surprising"] == true).collect_vec(),
        [false, true]
    );
}

#[test]
fn a_file_counts_once_and_a_bad_one_not_at_all() {
    let shell = Shell::new(&shared!(""));
    shell.json(NEW_WORLD);
    shell.json("plan world.json --planner direct --save");
    let planned = std::fs::read(shell.path("world.json")).unwrap();
    for (bad_row, cause) in [
        ("2,99,M01", "2, 99 lies outside"),
        ("-1,3,M01", "-1, 3 lies outside"),
        ("two,17,M01", "\"two\""),
    ] {
        shell.write("back.csv", format!("col,row,reading\n0,18,M01\n\n{bad_row}\n"));
        shell.assert_fails("observe world.json back.csv", &format!("line 4: {cause}"));
        assert_eq!(std::fs::read(shell.path("world.json")).unwrap(), planned);
    }
    shell.write("back.csv", "col,row,reading\n0,18,M01\n1,17,M02\n");
    assert_eq!(shell.json("observe world.json back.csv --at 1,17")["added"], 2);
    shell.assert_fails("export world.json --format csv --out plan.csv", "stale");
    shell.json("plan world.json --planner direct --save");
    let once = std::fs::read(shell.path("world.json")).unwrap();
    assert_eq!(shell.json("observe world.json back.csv")["repeated"], 2);
    assert_eq!(std::fs::read(shell.path("world.json")).unwrap(), once);
}

#[test]
fn the_next_day_starts_where_the_rover_really_is() {
    let shell = Shell::new(&shared!(""));
    new_mission_on(&shell, &shared!(GALE), "--start 20,20 --goal 220,20 --spacing 20");
    shell.json(
        "plan m.json --planner direct --days 3 --daily-budget 80 --stop 40,20 --stop 200,20 --save",
    );
    shell.write("back.csv", "col,row,reading\n21,19,clay\n40,22,salt\n77,24,clay\n");
    assert_eq!(
        shell.json("observe m.json back.csv --at 77,24")["rover"],
        json!({ "col": 77, "row": 24 })
    );
    let route = Mission::open(&shell.path("m.json")).unwrap().route;
    assert_eq!(
        (route.calendar.days, route.budget, route.stops),
        (2, Some(160.0), vec![Pixel::new(200, 20)])
    );

    // A metre of this map is 0.3% less on the ground, from east to west.
    let plan = shell.json("plan m.json --planner direct --daily-budget 90 --save");
    assert_near(
        plan["length_m"].as_f64().unwrap(),
        f64::hypot(0.9967 * 23.0, 4.0) + 0.9967 * 120.0,
        0.02,
    );
    shell.json("export m.json --format csv --out plan.csv");
    let plan = rows(shell.path("plan.csv"));
    let first = plan[..2].iter().map(|row| {
        (
            pixel(row).col,
            row["measure"].as_str(),
            number(row, "distance_m").round(),
            row["day"].as_str(),
        )
    });
    assert_eq!(first.collect_vec(), [(77, "false", 0.0, "2"), (100, "true", 23.0, "2")]);
}

#[test]
fn a_day_ends_only_when_the_rover_has_driven_it() {
    let shell = Shell::new(&shared!(""));
    new_mission_on(
        &shell,
        &shared!(GALE),
        "--start 20,20 --goal 340,20 --spacing 20 --days 5 --daily-budget 81",
    );
    let observe = |rows: &str, options: &str| {
        shell.json("plan m.json --planner direct --save");
        shell.write("back.csv", format!("col,row,reading\n{rows}"));
        shell.json(&format!("observe m.json back.csv {options}"));
        let mission = Mission::open(&shell.path("m.json")).unwrap();
        (mission.today(), mission.route.calendar.days, mission.route.start.unwrap().col)
    };
    assert_eq!(observe("200,300,clay\n", ""), (0, 5, 20), "old data from elsewhere");
    assert_eq!(observe("", "--at 20,20"), (0, 5, 20), "the rover has not moved");
    assert_eq!(observe("60,20,clay\n100,20,clay\n", ""), (1, 4, 100));
    assert_eq!(observe("60,20,clay\n100,20,clay\n", "--at 120,20"), (1, 4, 120), "a correction");
    assert_eq!(observe("101,22,salt\n", ""), (1, 4, 120), "a late row from behind");
    assert_eq!(observe("140,20,salt\n", "--same-day"), (1, 4, 120));
    assert_eq!(observe("280,20,salt\n", ""), (3, 2, 280), "two days in one file");
    assert_eq!(observe("", "--end-day --at 280,20"), (4, 1, 280), "a day of standing still");
}

#[test]
fn a_downlink_in_parts_is_one_day() {
    let shell = Shell::new(&shared!(""));
    let route = "--start 20,20 --goal 340,20 --spacing 20 --days 4 --daily-budget 101";
    for replans in [false, true] {
        std::fs::remove_file(shell.path("m.json")).ok();
        new_mission_on(&shell, &shared!(GALE), route);
        shell.json("plan m.json --planner direct --save");
        for rows in ["60,20,clay\n", "60,20,clay\n100,20,clay\n120,20,salt\n"] {
            shell.write("back.csv", format!("col,row,reading\n{rows}"));
            shell.json("observe m.json back.csv");
            if replans {
                shell.json("plan m.json --planner direct --save");
            }
        }
        let mission = Mission::open(&shell.path("m.json")).unwrap();
        assert_eq!((mission.today(), mission.route.start), (1, Some(Pixel::new(120, 20))));
    }

    let counts = [("60,20,salt", ""), ("100,20,salt", "--replace")].map(|(row, options)| {
        shell.write("back.csv", format!("col,row,reading\n{row}\n"));
        let report = shell.json(&format!("observe m.json back.csv {options}"));
        ["added", "differing", "replaced"].map(|key| report[key].clone())
    });
    assert_eq!(counts, [[1, 1, 0], [0, 0, 1]]);
}

#[test]
fn a_rehearsal_is_what_the_same_readings_would_really_do() {
    let shell = Shell::new(&shared!(""));
    shell.json(NEW_WORLD);
    shell.json("plan world.json --planner greedy --days 3 --daily-budget 2500 --save");
    let planned = std::fs::read(shell.path("world.json")).unwrap();
    let rehearsal = shell.json("rehearse world.json");
    assert_eq!(
        (list(&rehearsal["days"]).len(), std::fs::read(shell.path("world.json")).unwrap()),
        (3, planned)
    );

    for day in list(&rehearsal["days"]) {
        shell.json("plan world.json --planner greedy --save");
        shell.json(&format!("export world.json --format csv --out plan.csv --day {}", day["day"]));
        let plan = rows(shell.path("plan.csv"));
        let reading = |index: usize| {
            let at = pixel(&plan[index]);
            let made = list(&day["readings"])
                .iter()
                .find(|made| made["col"] == at.col && made["row"] == at.row);
            made.unwrap()["reading"].as_str().unwrap().to_owned()
        };
        shell.write("back.csv", downlink_of(&plan, reading));
        shell.json("observe world.json back.csv");
    }
    let history = shell.json("history world.json");
    for (real, played) in list(&history["days"]).iter().zip_eq(list(&rehearsal["days"])) {
        assert!(
            ["day", "regions", "readings", "ended_at"].iter().all(|key| real[key] == played[key])
        );
    }
    assert_eq!(history["days"][2]["ended_at"], json!({ "col": 16, "row": 8 }));
}
