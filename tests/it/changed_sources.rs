//! A source that changes on disk is read afresh, with its georeference and its legend.

use std::time::{Duration, Instant};

use egui::{Key, Modifiers};
use ndarray::Array2;
use outcrop::gui::Opening;
use outcrop::mission::{HypothesisEdit, Mission};
use outcrop::raster::{Label, Labels};
use outcrop::scene::{Class, ClassMap};
use serde_json::Value;

use crate::cli::Shell;
use crate::guard::{field, shell_with_mission};
use crate::sources::{placed, write};
use crate::support::read_json;
use crate::window::Window;

fn move_scene_east(shell: &Shell) {
    let moved = placed(40, 40, 32611, [500_030.0, 4_100_000.0], 10.0);
    write(shell, "scene.img", &moved, 3, |at, band| (at.col * at.row) as f32 + band as f32);
}

fn exported(shell: &Shell) -> Value {
    shell.json("export m.json --format json --out plan.json");
    read_json(shell.path("plan.json"))
}

/// Writes a map of stripes from west to east, each with a name and a number.
fn write_stripes(shell: &Shell, name: &str, stripes: &[(&str, Label)]) {
    let numbers = Array2::from_shape_fn((40, 40), |(_, col)| stripes[col * stripes.len() / 40].1);
    let class = |&(name, number): &(&str, Label)| Class { number, name: name.into(), colour: None };
    let (labels, classes) = (Labels::from_array(numbers.view()), stripes.iter().map(class));
    ClassMap { labels, classes: classes.collect() }.write(shell.path(name), &field()).unwrap();
}

#[track_caller]
fn wait_until(window: &mut Window, holds: impl Fn(&Window) -> bool) {
    let began = Instant::now();
    while !holds(window) {
        assert!(began.elapsed() < Duration::from_secs(60), "the window has not noticed");
        std::thread::sleep(Duration::from_millis(100));
        window.settle();
    }
}

#[test]
fn exports_follow_a_corrected_georeference() {
    let shell = shell_with_mission("");
    shell.json("set m.json --reset elevation");
    shell.json("plan m.json --save");
    assert_eq!(exported(&shell)["waypoints"][0]["x"], 500_025.0);
    move_scene_east(&shell);
    shell.assert_fails("export m.json --format csv --out plan.csv", "the scene, maps or terrain");
    shell.json("plan m.json --save");
    assert_eq!(exported(&shell)["waypoints"][0]["x"], 500_055.0);
}

#[test]
fn a_sidecar_counts_for_its_georeference_and_not_for_its_statistics() {
    let shell = shell_with_mission("");
    shell.json("plan m.json --save");
    let statistics = r#"<Metadata><MDI key="STATISTICS_MEAN">100</MDI></Metadata>"#;
    let band = format!(r#"<PAMRasterBand band="1">{statistics}</PAMRasterBand>"#);
    shell.write("dem.tif.aux.xml", format!("<PAMDataset>{band}</PAMDataset>"));
    exported(&shell);
    let place = "<GeoTransform>500001, 10, 0, 4100000, 0, -10</GeoTransform>";
    shell.write("dem.tif.aux.xml", format!("<PAMDataset>{place}{band}</PAMDataset>"));
    shell.assert_fails("export m.json --format csv --out plan.csv", "the scene, maps or terrain");
}

#[test]
fn units_keep_their_classes_under_any_numbers() {
    let shell = shell_with_mission("");
    let write_units = |[lake, dune, lava]: [Label; 3]| {
        write_stripes(&shell, "units.img", &[("Lake", lake), ("Dune", dune), ("Lava", lava)]);
    };
    write_units([1, 2, 3]);
    write_stripes(&shell, "minerals.tif", &[("clay", 1), ("salt", 2)]);
    let maps = "--units units.hdr --minerals minerals.tif";
    shell.json(&format!("new u.json {maps} --confusion confusion.csv --spacing 40"));
    let mut mission = Mission::open(&shell.path("u.json")).unwrap();
    mission.apply(HypothesisEdit::RenameUnit(0, "Playa".into())).unwrap();
    mission.save(&shell.path("u.json")).unwrap();
    shell.json("observe u.json back.csv");
    let before = shell.json("belief u.json");
    let west = &before["regions"][0]["posterior"];
    assert!(west["Playa"].as_f64() > west["Lava"].as_f64());

    for numbers in [[3, 2, 1], [2, 3, 1], [7, 1, 300]] {
        write_units(numbers);
        assert_eq!(shell.json("belief u.json"), before, "{numbers:?}");
    }
    shell.json("set u.json --units units.hdr");
    let units = Mission::open(&shell.path("u.json")).unwrap().hypotheses.unit_names();
    assert_eq!(units, ["Playa", "Dune", "Lava"]);
    write_stripes(&shell, "units.img", &[("Ice", 7), ("Dune", 1), ("Lava", 300)]);
    shell.assert_fails("belief u.json", "no longer has the class \"Lake\"");
}

#[test]
fn the_window_follows_its_files() {
    let shell = shell_with_mission("--budget 520");
    let mut window = Window::new(Some(Opening::File(shell.path("m.json"))));
    window.click(&["Plan"]);
    assert!(window.bench().plan().is_ok());
    write(&shell, "dem.tif", &field(), 1, |at, _| if at.col < 20 { 100.0 } else { 900.0 });
    wait_until(&mut window, |window| {
        matches!(window.bench().plan(), Err(outcrop::workbench::Unready::Failed(_)))
    });
    write(&shell, "dem.tif", &field(), 1, |_, _| 50.0);
    wait_until(&mut window, |window| window.bench().plan().is_ok());

    window.key(Key::N);
    move_scene_east(&shell);
    let has_moved = |window: &Window| window.mission().grid.map_from_pixel.unwrap()[0] == 500_030.0;
    wait_until(&mut window, has_moved);
    window.press(Modifiers::COMMAND, Key::Z);
    assert!(has_moved(&window) && window.mission().regions.list.len() == 4);
}

#[test]
fn a_mission_saved_on_windows_finds_its_files() {
    let shell = shell_with_mission("");
    std::fs::create_dir(shell.path("missions")).unwrap();
    let (mission, path) = (Mission::open(&shell.path("m.json")).unwrap(), "missions/m.json");
    mission.save(&shell.path(path)).unwrap();
    let text = std::fs::read_to_string(shell.path(path)).unwrap();
    assert!(text.contains("\"../dem.tif\""));
    shell.write(path, text.replace("\"../", "\"..\\\\"));
    assert_eq!(Mission::open(&shell.path(path)).unwrap(), mission);
}
