//! Terrain, targets and ground types in the window.

use egui::{Key, Modifiers};
use itertools::Itertools;
use ndarray::{Array2, Array3};
use outcrop::analysis::SceneValues;
use outcrop::geo::{Pixel, PixelRect};
use outcrop::gui::Opening;
use outcrop::mission::{Goal, VehiclePreset};
use outcrop::scene::vectors::read_lines;
use outcrop::scene::write_layers;
use tempfile::tempdir;

use crate::scene::grid_in;
use crate::support::{assert_near, shared};
use crate::window::Window;

#[test]
fn targets_and_ground_are_placed_by_hand_on_terrain_alone() {
    let terrain = shared!("data/elevation/gale_crater_1m.tif");
    let mut window = Window::new(Some(Opening::File(terrain)));
    let sources = window.mission().sources;
    assert!(sources.scene.is_none() && sources.elevation.is_some());
    window.click(&["Hide contours"]);
    let [red, green, blue, _] = window.colour_at(window.on_map(0.5, 0.5));
    assert!(red == green && green == blue && red > 60, "hillshade is a lit grey");

    window.click(&["Targets", "Place a target"]);
    window.drag_on_map(&[[0.3, 0.3]]);
    window.drag_on_map(&[[0.6, 0.6]]);
    window.drag_on_map(&[[0.3, 0.3], [0.35, 0.35], [0.4, 0.5]]);
    for (field, text) in [("Target's name", "Vein"), ("Target's value", "2.5")] {
        window.click(&[field]);
        window.enter(text);
    }
    window.click(&["Required"]);
    let targets = window.mission().targets;
    let [vein, other] = &targets[..] else { panic!("{targets:?}") };
    assert_eq!((&*vein.name, vein.value_bits, vein.is_required), ("Vein", 2.5, true));
    assert_eq!((vein.pixel, other.pixel), (Pixel::new(139, 168), Pixel::new(208, 202)));
    window.key(Key::Delete);
    assert_eq!(window.mission().targets[..], targets[1..]);
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.mission().targets, targets);

    window.click(&["Ground", "Paint a type"]);
    window.drag_on_map(&[[0.1, 0.8], [0.5, 0.8]]);
    window.click(&["Own speed", "Speed on this ground"]);
    window.enter("0.05");
    let (painted, types) = (Pixel::new(100, 269), window.mission().ground_types);
    assert_eq!(types.of_label(types.map.get(painted)).unwrap().speed_m_s, Some(0.05));
    window.click(&["Forbidden"]);
    assert_eq!(window.mission().forbidden_ground().get(painted), 1);
    window.click(&["Ground to paint", "Ordinary ground"]);
    window.drag_on_map(&[[0.1, 0.8], [0.5, 0.8]]);
    assert!(window.mission().ground_types.map.is_empty());

    let folder = tempdir().unwrap();
    let file = folder.path().join("own.json");
    window.click(&["Vehicle", "Vehicle preset", "VIPER", "Margin"]);
    window.enter("1.5");
    let viper = window.mission().route.rover;
    assert_eq!((viper.max_slope_deg, viper.margin_m), (15.0, 1.5));
    window.click(&["Vehicle preset", "Save this vehicle…"]);
    window.enter_path(&file);
    window.click(&["Vehicle preset", "Zoë"]);
    assert_eq!(VehiclePreset::of(window.mission().route.rover).unwrap().name, "zoe");
    window.click(&["Vehicle preset", "Open a vehicle's file…"]);
    window.enter_path(&file);
    assert_eq!(window.mission().route.rover, viper);
}

#[test]
fn a_scene_without_terrain_shows_no_controls_for_it() {
    let mut window = Window::new(Some(Opening::File(shared!("data/gale/ortho.tif"))));
    window.click(&["Plan"]);
    for label in ["Targets", "Ground", "Place a target", "Tilt", "Footprint", "Margin", "Contours"]
    {
        assert!(!window.shows(label), "{label}");
    }
    window.click(&["Edit", "Place a target J"]);
    assert!(window.shows("0 targets"));
}

#[test]
fn gale_goes_from_its_files_to_a_checked_export() {
    let (data, folder) = (shared!("data"), tempdir().unwrap());
    let mut window = Window::new(Some(Opening::File(data.join("gale/ortho.tif"))));
    for (item, file) in [
        ("Terrain model…", "elevation/gale_crater_1m.tif"),
        ("Targets…", "gale/targets.csv"),
        ("Ground types…", "gale/ground_types.geojson"),
    ] {
        window.click(&["File", "Import", item]);
        window.enter_path(&data.join(file));
    }
    assert!(window.shows("12 values: CPS, SM"));
    window.click(&["Name", "CPS", "Forbidden", "Vehicle", "Vehicle preset", "Curiosity"]);
    window.click(&["Place the start"]);
    window.drag_on_map(&[[0.8, 0.475]]);
    window.drag_on_map(&[[0.475, 0.727]]);
    window.click(&["Targets", "Stop at targets only"]);

    let (mission, plan) = (window.mission(), window.bench().plan().unwrap());
    let stops = plan.traverse.waypoints.iter().filter(|stop| stop.measure);
    let stops: Vec<Pixel> = stops.map(|stop| stop.pixel).collect();
    let visited = mission.targets.iter().filter(|target| stops.contains(&target.pixel)).count();
    assert!(visited > 0 && window.shows(&format!("{visited} of 140")));
    assert!(plan.checks.max_tilt_deg.unwrap() <= 30.0);

    window.click(&["Uplink", "Export"]);
    assert!(window.shows("Checks") && window.shows("Tilt") && !window.shows("Failed"));
    let out = folder.path().join("route.geojson");
    window.click(&["File", "Export the traverse", "GeoJSON…"]);
    window.enter_path(&out);
    let line = read_lines(&out, &mission.grid).unwrap().concat();
    let pixel = |at| mission.grid.bounds().pixel_at(at).unwrap();
    let ends = [line[0], line[line.len() - 1]].map(pixel);
    assert_eq!((Some(ends[0]), Goal::At(ends[1])), (mission.route.start, mission.route.goal));
    assert!(stops.iter().all(|&stop| line.iter().any(|&at| pixel(at) == stop)));
    let forbidden = mission.forbidden_ground();
    assert!(!forbidden.is_empty());
    for (pair, step) in line.windows(2).cartesian_product(0..200) {
        let share = f64::from(step) / 200.0;
        let at = [0, 1].map(|axis| pair[0][axis] + share * (pair[1][axis] - pair[0][axis]));
        assert_eq!(forbidden.get(pixel(at)), 0, "{at:?}");
    }
}

#[test]
fn the_map_shows_a_cliff_and_what_lies_behind_it() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("cliff.tif");
    let height = |(_, col, _)| if col < 40 { 100.5 } else { 130.5 };
    let grid = grid_in("EPSG:32611", [480e3, 4155e3], 2.0, [60, 60]);
    write_layers(&path, &grid, &["height".into()], |_| Array3::from_shape_fn((60, 60, 1), height))
        .unwrap();
    let mut window = Window::new(Some(Opening::File(path)));
    window.click(&["Hide contours", "Place the start"]);
    let places = [0.3, 40.5 / 60.0, 0.85].map(|across| window.on_map(across, 0.5));
    let level = window.colour_at(places[2]);
    window.drag_on_map(&[[0.2, 0.5]]);
    window.drag_on_map(&[[0.85, 0.2]]);

    assert!(window.bench().plan().is_err());
    let [near, cliff, behind] = places.map(|at| window.colour_at(at));
    assert!(near[0] >= level[0], "what can be reached is not shaded");
    assert!(behind[0] < level[0] / 3 * 2, "what cannot is: {behind:?} on {level:?}");
    assert!(cliff[2] > cliff[1] + 80, "undrivable ground is violet");
    window.click(&["Hide reach", "Hide undrivable"]);
    assert_eq!(window.colour_at(places[2]), level);
    window.click(&["Show tilt"]);
    let [flat, steep] = [places[0], places[1]].map(|at| window.colour_at(at));
    assert!(flat[2] > flat[0] && steep[0] > steep[2], "tilt runs from blue to yellow");
}

#[test]
fn smoothing_turns_steps_into_a_slope_and_keeps_gaps() {
    let stairs = |(_, col): (usize, usize)| if col == 60 { f32::NAN } else { (col / 5 * 5) as f32 };
    let values = Array2::from_shape_fn((4, 80), stairs);
    let smooth = SceneValues { area: PixelRect::of_size(80, 4), step: 1, values }.smoothed(4.0);
    for col in 4..56 {
        assert_near(smooth.at(Pixel::new(col, 1)).into(), f64::from(col) - 2.0, 1e-4);
    }
    assert!(smooth.at(Pixel::new(60, 1)).is_nan());
    assert_eq!([59, 61].map(|col| smooth.at(Pixel::new(col, 1))), [55.0, 60.0]);
}
