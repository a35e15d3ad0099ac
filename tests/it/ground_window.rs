//! Terrain, targets and ground types in the window.

use egui::{Key, Modifiers};
use outcrop::geo::Pixel;
use outcrop::gui::Opening;
use outcrop::mission::VehiclePreset;
use tempfile::tempdir;

use crate::support::shared;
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
