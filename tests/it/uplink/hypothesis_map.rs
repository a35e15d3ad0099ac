//! A mission without its files plans and observes as the whole one does.

use itertools::Itertools;
use outcrop::geo::Pixel;
use outcrop::mission::Mission;
use outcrop::scene::Image;

use super::new_mission_on;
use crate::cli::{NEW_CUPRITE, Shell};
use crate::support::shared;

/// Exports a map into a folder of its own, and checks it against the mission through a downlink.
fn check(shell: &Shell, name: &str, downlink: &str, options: &str) -> u64 {
    let rover = Shell::new(shell.folder.path());
    let bytes = shell.json(&format!(
        "export {name} --format hypothesis-map --out {}",
        rover.path(name).display()
    ))["bytes"]
        .clone();
    assert_eq!(Mission::open(&rover.path(name)).unwrap().files().count(), 0);
    let [whole, map] = [shell, &rover].map(|shell| {
        shell.write("back.csv", downlink);
        let plan = |shell: &Shell| {
            let plan = shell.json(&format!("plan {name} --planner greedy --save {options}"));
            ["waypoints", "expected_gain_bits", "duration_s"].map(|key| plan[key].clone())
        };
        (
            plan(shell),
            shell.json(&format!("observe {name} back.csv")),
            plan(shell),
            shell.json(&format!("belief {name}")),
        )
    });
    assert_eq!(whole, map);
    bytes.as_u64().unwrap()
}

/// The scene's own spectra at some pixels, as a table to import.
fn spectra(scene: &Image, step: u32) -> String {
    let header = scene.bands().iter().map(|band| band.wavelength_nm.unwrap()).join(",");
    let pixels = (1..40).map(|index| {
        Pixel::new(index * step % scene.grid().width, index * step * 7 % scene.grid().height)
    });
    let lines = pixels
        .map(|pixel| format!("{pixel},{}\n", scene.spectrum(pixel).unwrap().iter().join(",")));
    format!("col,row,{header}\n{}", lines.format(""))
}

#[test]
fn cuprite_fits_in_64_kib_with_its_classifier() {
    let shell = Shell::new(&shared!(""));
    shell.json(NEW_CUPRITE);
    let scene = Image::open(shared!("data/cuprite/scene.hdr")).unwrap();
    assert!(check(&shell, "cuprite.json", &spectra(&scene, 13), "") < 64 << 10);
}

#[test]
fn a_library_goes_on_board_too() {
    let shell = Shell::new(&shared!(""));
    let scene = "--image @/data/cuprite/subcube.hdr --segment 6 --pixel-size 17 --spacing 100 --start 5,5 --goal 40,40";
    shell.json(&format!("new m.json {scene} --preset hydrothermal --library @/data/libraries/USGS_Mineral_Spectral_Library.sli"));
    check(
        &shell,
        "m.json",
        &spectra(&Image::open(shared!("data/cuprite/subcube.hdr")).unwrap(), 3),
        "",
    );
    shell.write("back.csv", "col,row,500,600,700\n1,1,0.2,0.3,0.3\n");
    assert_eq!(shell.json("observe m.json back.csv")["readings"][0]["reading"], "Unclassified");
}

#[test]
fn slopes_go_on_board_without_the_terrain_model() {
    let shell = Shell::new(&shared!(""));
    let options = "--elevation @/data/elevation/gale_crater_1m.tif --spacing 10 --start 20,20 --goal 300,300 --resource time";
    new_mission_on(&shell, &shared!("data/elevation/gale_crater_1m.tif"), options);
    check(&shell, "m.json", "col,row,reading\n30,30,clay\n", "--days 2 --daily-budget 3000");
}
