//! What the log keeps of plans and of measurements, and when it asks where the rover is.

use itertools::Itertools;
use outcrop::geo::Pixel;
use outcrop::mission::{Filing, Import, Mission};
use serde_json::{Value, json};

use super::{list, new_mission_on, pixel, rows};
use crate::cli::Shell;
use crate::support::{assert_near, shared};

const GALE: &str = "data/elevation/gale_crater_1m.tif";
const EXPORT: &str = "export m.json --format csv --out plan.csv";

/// Four days along row 20, with a stop every 20 pixels and nights at columns 120, 220 and 320.
fn planned(shell: &Shell, gale: &std::path::Path) {
    let route = "--start 20,20 --goal 340,20 --spacing 20 --days 4 --daily-budget 101";
    std::fs::remove_file(shell.path("m.json")).ok();
    new_mission_on(shell, gale, route);
    shell.json("plan m.json --planner direct --save");
}

fn observe(shell: &Shell, table: &str, options: &str) -> Value {
    shell.write("back.csv", table);
    shell.json(&format!("observe m.json back.csv {options}"))
}

fn clay_at(cols: &[u32]) -> String {
    format!("col,row,reading\n{}", cols.iter().map(|col| format!("{col},20,clay\n")).join(""))
}

fn open(shell: &Shell) -> Mission {
    Mission::open(&shell.path("m.json")).unwrap()
}

fn place(col: u32, row: u32) -> Value {
    json!({ "col": col, "row": row })
}

#[test]
fn the_order_of_rows_means_nothing() {
    let shell = Shell::new(&shared!(""));
    planned(&shell, &shared!(GALE));
    assert_eq!(observe(&shell, &clay_at(&[120, 100, 60, 40]), "")["rover"], place(120, 20));
    // The next day of the same plan, which ends with a late row of the first.
    assert_eq!(observe(&shell, &clay_at(&[140, 220, 180, 80]), "")["rover"], place(220, 20));
    let mission = open(&shell);
    assert_eq!(mission.days.iter().map(|day| day.measurements).collect_vec(), [5, 3]);
    assert_eq!(mission.route.calendar.days, 2);
}

#[test]
fn no_commands_go_out_until_the_rovers_place_is_settled() {
    let shell = Shell::new(&shared!(""));
    for (table, last_seen, answer) in [
        (clay_at(&[40, 80, 60]), place(80, 20), "observe m.json --at 90,24"),
        (clay_at(&[40, 80, 120]) + "90,200,salt\n", place(120, 20), "observe m.json --at 90,24"),
        (
            clay_at(&[40, 60]) + "80,20,\n100,20,\n120,20,\n",
            place(60, 20),
            "plan m.json --start 90,24 --save",
        ),
        ("col,row,reading\n90,200,salt\n".to_owned(), place(20, 20), "observe m.json --at 90,24"),
    ] {
        planned(&shell, &shared!(GALE));
        let report = observe(&shell, &table, "");
        assert_eq!((&report["rover"], &report["last_seen"]), (&Value::Null, &last_seen), "{table}");
        let planning = shell.output("plan m.json --planner direct --daily-budget 200 --save");
        assert!(
            String::from_utf8_lossy(&planning.stderr).contains("where the rover was last seen")
        );
        for format in ["csv", "json", "seqjson", "geojson"] {
            shell.assert_fails(&format!("export m.json --format {format} --out x"), "not settled");
        }
        shell.json("export m.json --format hypothesis-map --out rover.hmap");
        assert!(Mission::open(&shell.path("rover.hmap")).unwrap().doubt.is_some());
        std::fs::remove_file(shell.path("rover.hmap")).unwrap();

        shell.json(answer);
        let mission = open(&shell);
        assert_eq!((mission.today(), mission.days[0].ended_at), (1, Some(Pixel::new(90, 24))));
        shell.json("plan m.json --planner direct --save");
        shell.json(EXPORT);
    }
}

#[test]
fn times_settle_what_the_plan_does_not() {
    let shell = Shell::new(&shared!(""));
    planned(&shell, &shared!(GALE));
    let table = "col,row,reading,Date,Time\n120,20,clay,2031-02-03,10:00\n90,200,salt,2031-02-03,14:30\n40,20,clay,2031-02-03,9:15\n";
    assert_eq!(observe(&shell, table, "")["rover"], place(90, 200));
    let late = observe(&shell, "col,row,reading,time\n300,300,salt,2031-02-03T12:00:00Z\n", "");
    assert_eq!((&late["rover"], &late["today"]), (&place(90, 200), &json!(2)));
}

#[test]
fn times_and_wavelengths_read_the_same_however_they_are_spelled() {
    let shell = Shell::new(&shared!(""));
    new_mission_on(&shell, &shared!(GALE), "");
    for (time, band) in [
        ("2031-02-03T09:30:00Z", "1000.5"),
        ("2031/02/03 9:30", "1,000.5"),
        ("03.02.2031 09:30:00", "1.000,5"),
        ("3 Feb 2031 10:30 +01:00", "1 000,5 nm"),
        ("2031-034T04:30-0500", "1000.5nm"),
    ] {
        let report = observe(&shell, &format!("col;row;time;500;{band}\n1;1;{time};1;2\n"), "");
        assert_eq!(report["measurements"], 1, "{time}");
    }
    for (table, cause) in [
        (
            "col,row,reading,time\n1,1,clay,03/02/2031 09:30\n",
            "line 2: \"03/02/2031 09:30\" is not a time",
        ),
        ("col,row,reading,time\n1,1,clay,2031-02-03 09:30 PM\n", "is not a time"),
        ("col,row,reading,day\n1,1,clay,2031-02-03\n", "is not the number of a day"),
        ("col,row,reading,day\n1,1,clay,20310203\n", "at most 10000"),
        ("col,row,500,0.5\n1,1,1,2\n", "are both 500 nm"),
    ] {
        shell.write("back.csv", table);
        shell.assert_fails("observe m.json back.csv", cause);
    }
}

#[test]
fn a_sent_plan_stays_in_the_history_whatever_is_saved_after_it() {
    let shell = Shell::new(&shared!(""));
    planned(&shell, &shared!(GALE));
    shell.json(&format!("{EXPORT} --day 1 --start-time 2031-02-03"));
    assert_eq!(open(&shell).epoch.start, None);
    let replanning = shell.output("plan m.json --planner direct --goal 20,300 --save");
    assert!(String::from_utf8_lossy(&replanning.stderr).contains("has been sent today"));

    observe(&shell, &clay_at(&[60, 120]), "");
    let history = shell.json("history m.json");
    let logged = list(&history["days"][0]["planned"])
        .iter()
        .map(|at| format!("{},{}", at["col"], at["row"]));
    let sent = rows(shell.path("plan.csv")).iter().map(|row| pixel(row).to_string()).collect_vec();
    assert_eq!(logged.collect_vec(), sent);
    assert_eq!(list(&history["sent"]).len(), 1);
}

#[test]
fn a_plan_that_is_filled_in_day_by_day_marks_only_the_stops_that_are_past() {
    let shell = Shell::new(&shared!(""));
    planned(&shell, &shared!(GALE));
    shell.json(EXPORT);
    let filled = |is_read: &dyn Fn(u32) -> bool| {
        let line = |row: &super::Row| {
            let reading = if is_read(pixel(row).col) { "clay" } else { "" };
            format!("{},{},{},{reading}\n", pixel(row), row["day"], row["measure"].to_uppercase())
        };
        let table = "col,row,day,measure,reading\n".to_owned()
            + &rows(shell.path("plan.csv")).iter().map(line).join("");
        observe(&shell, &table, "");
        open(&shell).days.iter().map(|day| (day.measurements, day.missed.len())).collect_vec()
    };
    assert_eq!(filled(&|col| col <= 120 && col != 60), [(5, 1)]);
    assert_eq!(filled(&|col| col <= 180), [(6, 0), (3, 2)]);
}

#[test]
fn every_sample_counts_and_every_row_once() {
    let shell = Shell::new(&shared!(""));
    new_mission_on(&shell, &shared!(GALE), "--independent-readings");
    let grid = open(&shell).grid;
    let row = |x: f64, reading: &str| {
        let [x, y] = grid.map_position([x, 7.5]).unwrap();
        format!("{x},{y},{reading}\n")
    };
    let table = [
        "x,y,reading\n".to_owned(),
        row(5.1, "clay"),
        row(5.5, "clay"),
        row(5.5, "salt"),
        row(5.1, "Clay"),
    ]
    .concat();
    let counts = |report: Value| [report["added"].clone(), report["repeated"].clone()];
    assert_eq!(counts(observe(&shell, &table, "")), [3, 1]);
    assert_eq!(counts(observe(&shell, "col,row,reading\n5,7,SALT\n", "")), [0, 1]);
    // P(clay | lake) is 0.76, and P(clay | dune) is 0.27.
    let (lake, dune) = (0.76 * 0.76 * 0.24, 0.27 * 0.27 * 0.73);
    let posterior = shell.json("belief m.json")["regions"][0]["posterior"]["lake"].as_f64();
    assert_near(posterior.unwrap(), lake / (lake + dune), 1e-12);
    assert_eq!(
        counts(observe(&shell, "col,row,reading,day\n9,9,salt,3\n9,9,salt,4\n", "")),
        [2, 0]
    );
}

#[test]
fn a_mineral_that_nobody_listed_counts_once_the_tables_know_it() {
    let shell = Shell::new(&shared!(""));
    new_mission_on(&shell, &shared!(GALE), "--independent-readings");
    let report = observe(&shell, "col,row,reading\n1,1,Jarosite\n", "");
    assert_eq!(
        (&report["discoveries"], &report["entropy_removed_bits"]),
        (&json!(["Jarosite"]), &json!(0.0))
    );

    shell.write("units.csv", "unit,clay,jarosite\nlake,0.7,0.3\ndune,0.9,0.1\n");
    shell.write("confusion.csv", "mineral,clay,jarosite\nclay,1,0\njarosite,0,1\n");
    let mut mission = open(&shell);
    for (kind, name) in [(Import::UnitMinerals, "units.csv"), (Import::Confusion, "confusion.csv")]
    {
        mission
            .apply(kind.read(&shell.path(name), &mission, &Default::default()).unwrap())
            .unwrap();
    }
    mission.save(&shell.path("m.json")).unwrap();
    let posterior = shell.json("belief m.json")["regions"][0]["posterior"]["lake"].as_f64();
    assert_near(posterior.unwrap(), 0.75, 1e-12);
}

#[test]
fn the_table_of_measurements_reads_back_whole() {
    let shell = Shell::new(&shared!(""));
    planned(&shell, &shared!(GALE));
    let [x, y] =
        open(&shell).grid.map_position([40.25, 20.875]).unwrap().map(|at| (at * 1e3).round() / 1e3);
    observe(
        &shell,
        &format!(
            "x,y,reading,time,note\n{x},{y},clay,2031-02-03 09:30:00.25,\"=1+1, \"\"wet\"\"\nand dark\"\n"
        ),
        "",
    );
    observe(&shell, "col;row;sol;0,5;1,0;2,2\n120;20;Sol 1;0,1;0;0,3\n60;20;0;0,2;;0,7\n", "");
    observe(&shell, "col,row,day,note,reading,missed\n140,20,2,too steep,,yes\n", "");
    let original = open(&shell);
    assert_eq!((original.epoch.number, original.days.len()), (0, 3));
    assert!(original.measurements.iter().all(|made| made.filing == Filing::OnDay));

    shell.json("tables m.json --measurements all.csv");
    assert_eq!(shell.json("observe m.json all.csv")["repeated"], 3);
    assert_eq!(open(&shell), original);
    planned(&shell, &shared!(GALE));
    shell.json("observe m.json all.csv");
    let copy = open(&shell);
    let days = |mission: &Mission| {
        mission.days.iter().map(|day| (day.measurements, day.missed.clone())).collect_vec()
    };
    assert_eq!(
        (&copy.measurements, days(&copy), copy.epoch),
        (&original.measurements, days(&original), original.epoch)
    );
}
