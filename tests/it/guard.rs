//! No write replaces a mission, an input or measurements, and none is lost to another.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use outcrop::geo::Grid;
use outcrop::mission::{Guard, Mission, Output};

use crate::cli::Shell;
use crate::sources::{placed, write};

pub const TABLES: &str = "--unit-minerals units.csv --confusion confusion.csv";

/// A simulated field of 40 × 40 pixels of 10 m.
pub fn field() -> Grid {
    placed(40, 40, 32611, [500_000.0, 4_100_000.0], 10.0)
}

/// Makes `m.json` on the field: an ENVI scene, flat terrain, four regions and two units.
pub fn shell_with_mission(options: &str) -> Shell {
    let shell = Shell::new(Path::new(""));
    write(&shell, "scene.img", &field(), 3, |at, band| (at.col * at.row) as f32 + band as f32);
    write(&shell, "dem.tif", &field(), 1, |_, _| 100.0);
    write(&shell, "regions.tif", &field(), 1, |at, _| (1 + at.col / 20 + at.row / 20 * 2) as f32);
    shell.write("units.csv", "unit,clay,salt\nlake,0.8,0.2\ndune,0.1,0.9\n");
    shell.write("confusion.csv", "mineral,clay,salt\nclay,0.9,0.1\nsalt,0.2,0.8\n");
    shell.write("back.csv", "col,row,reading\n5,5,clay\n30,6,salt\n");
    let inputs = "--image scene.hdr --elevation dem.tif --regions regions.tif";
    shell.json(&format!(
        "new m.json {inputs} {TABLES} --spacing 40 --start 2,2 --goal 38,38 {options}"
    ));
    shell
}

fn files(shell: &Shell) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = shell.folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap_or_default())).collect()
}

fn measurements(shell: &Shell, name: &str) -> usize {
    Mission::open(&shell.path(name)).unwrap().measurements.len()
}

#[test]
fn no_command_writes_over_what_cannot_be_made_again() {
    let shell = shell_with_mission("");
    shell.json("export m.json --format hypothesis-map --out rover.hmap");
    shell.json("observe rover.hmap back.csv");
    shell.json("plan m.json --save");
    write(&shell, "theirs.tif", &field(), 1, |_, _| 7.0);
    shell.json("new other.json --regions regions.tif --elevation theirs.tif");
    let mission = fs::read_to_string(shell.path("other.json")).unwrap();
    shell.write("marked.tif", format!("\u{feff}\n{mission}"));
    shell.write("cut.json", &mission[..mission.len() / 2]);
    shell.write("spectra.txt", b"Sol 3, \xe9t\xe9\r\nLng;Lat;450;550 nm\r\n1;2;0,1;0,2\r\n");
    let before = files(&shell);

    let commands = [
        "belief m.json --out",
        "export m.json --format json --out",
        "export m.json --format hypothesis-map --out",
        "tables m.json --priors",
        "compare m.json --means",
        "novelty train scene.hdr --autoencoder vae --epochs 1 --out",
    ];
    let precious = [
        ["m.json", "other.json", "marked.tif", "cut.json", "rover.hmap", "back.csv", "spectra.txt"],
        ["scene.HDR", "scene.IMG", "scene.dat", "scene", "scene.img.hdr", "dem.tif", "theirs.tif"],
    ];
    for (command, name) in commands.iter().cartesian_product(precious.as_flattened()) {
        shell.assert_fails(&format!("{command} {name}"), "choose another name");
    }
    for name in ["rover.hmap", "cut.json", "back.csv", "regions.tif", "units.csv", "dem.tif"] {
        let line = format!("new {name} --regions regions.tif {TABLES} --force");
        shell.assert_fails(&line, "choose another name");
    }
    shell.assert_fails("tables m.json --priors a.csv --posteriors ./a.csv", "named twice");
    assert!(files(&shell) == before);
}

#[test]
fn what_loses_nothing_may_be_written_again() {
    let shell = shell_with_mission("");
    shell.json("new m.json --regions regions.tif --force");
    shell.json(&format!("set m.json {TABLES} --start 2,2 --goal 38,38"));
    for rows in ["5,5,clay\n", "6,6,salt\n"] {
        shell.write("back.csv", format!("col,row,reading\n{rows}"));
        shell.json("observe m.json back.csv");
        shell.json("export m.json --format hypothesis-map --out rover.hmap");
        shell.json("belief m.json --out beliefs.HDR");
        shell.json("tables m.json --regions regions.shp --priors priors.csv");
    }
    assert_eq!(measurements(&shell, "rover.hmap"), 2);
    assert_eq!(shell.json("info beliefs.HDR")["bands"], 3);
    shell.assert_fails("new m.json --regions regions.tif --force", "outcrop set");

    let check = |text: &str| {
        Guard::default().check(&shell.path("back.csv"), &Output::Measurements(text.to_owned()))
    };
    assert!(check("col,row,reading\n5,5,clay\n6,6,salt\n").is_ok());
    assert!(check("col,row,reading\n5,5,clay\n").is_err());
}

#[test]
fn the_other_parts_of_an_output_spare_other_files() {
    let shell = shell_with_mission("");
    let rows = "1 ".repeat(40 * 40);
    let corner = "xllcorner 500000\nyllcorner 4099600\ncellsize 10";
    shell.write("heights.asc", format!("ncols 40\nnrows 40\n{corner}\n{rows}\n"));
    shell.write("heights.prj", field().crs_wkt.unwrap());
    shell.json("set m.json --elevation heights.asc");
    shell.json("tables m.json --regions faults.shp");
    shell.json("set m.json --reference faults.shp");
    write(&shell, "unused.dat", &field(), 1, |_, _| 1.0);
    let before = files(&shell);
    shell.assert_fails("tables m.json --regions heights.shp", "needs heights.prj");
    shell.assert_fails("tables m.json --priors faults.dbf", "needs this file");
    shell.assert_fails("belief m.json --out unused.img", "unused.hdr belongs to another raster");
    assert!(files(&shell) == before);
}

#[test]
fn a_sample_is_not_generated_over_what_a_mission_has_taken_in() {
    let shell = Shell::new(Path::new(""));
    fs::create_dir(shell.path("hydrothermal-simulated")).unwrap();
    write(&shell, "hydrothermal-simulated/units.img", &field(), 1, |_, _| 1.0);
    shell.json("new mine.json --units hydrothermal-simulated/units.hdr");
    shell.assert_fails("sample hydrothermal .", "the mission mine.json needs");
}

#[cfg(unix)]
#[test]
fn a_link_leads_past_no_check() {
    let shell = shell_with_mission("");
    for (link, target) in [("a.tif", "dem.tif"), ("b.tif", "back.csv"), ("here", ".")] {
        std::os::unix::fs::symlink(target, shell.path(link)).unwrap();
    }
    for name in ["a.tif", "b.tif", "here/scene.img"] {
        shell.assert_fails(&format!("tables m.json --priors {name}"), "choose another name");
    }
}

#[test]
fn a_replaced_file_keeps_no_sidecar_of_the_old_one() {
    let shell = shell_with_mission("");
    let cases = [
        ("belief m.json --out b.tif", ["b.tif.ovr", "b.tif.aux.xml", "b.tif.msk"]),
        ("belief m.json --out b.img", ["b.img.ovr", "b.img.hdr", "b.sta"]),
        ("tables m.json --regions r.gpkg", ["r.gpkg-wal", "r.gpkg-shm", "r.gpkg.aux.xml"]),
        ("tables m.json --regions r.shp", ["r.qix", "r.sbn", "r.sbx"]),
    ];
    for (line, sidecars) in cases {
        shell.json(line);
        let fresh = files(&shell).into_keys().collect_vec();
        sidecars.iter().for_each(|name| shell.write(name, "yesterday's"));
        shell.json(line);
        assert_eq!(files(&shell).into_keys().collect_vec(), fresh);
    }
}

#[test]
fn twenty_four_imports_at_once_lose_nothing() {
    let shell = shell_with_mission("");
    let imports = (0..24).map(|index| {
        shell.write(&format!("{index}.csv"), format!("col,row,reading\n{index},39,clay\n"));
        format!("observe m.json {index}.csv")
    });
    let others =
        ["set m.json --seed 9", "set m.json --speed 0.25", "relink m.json --accept-changes"];
    let lines = imports.chain(others.map(String::from)).collect_vec();
    let before = files(&shell).len();
    std::thread::scope(|scope| {
        for line in &lines {
            scope.spawn(|| shell.json(line));
        }
    });
    let mission = Mission::open(&shell.path("m.json")).unwrap();
    assert_eq!((mission.measurements.len(), mission.seed), (24, 9));
    assert_eq!((mission.route.rover.speed_m_s, files(&shell).len()), (0.25, before));
}
