//! From a bare scene to an exported traverse, in the window, on real Cuprite.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Key, Modifiers};
use outcrop::analysis::Scenario;
use outcrop::geo::Pixel;
use outcrop::gui::Opening;
use outcrop::mission::{Goal, Mission};
use outcrop::raster::ColourMap;
use outcrop::traverse::Planner;
use tempfile::TempDir;

use crate::support::{assert_near, read_json, shared};
use crate::window::Window;

#[test]
fn a_scientist_paints_learns_plans_plays_saves_and_exports() {
    let cuprite = shared!("data/cuprite");
    let mut window = Window::new(None);
    open_and_look(&mut window, &cuprite);
    paint_regions(&mut window);
    learn(&mut window, &cuprite);
    paint_priors_and_see_heatmaps(&mut window);
    plan_and_play(&mut window);
    save_reopen_and_export(&mut window);
}

#[test]
fn a_dropped_scene_opens() {
    #[derive(Debug)]
    struct Dropped(PathBuf);

    impl egui::DroppedFile for Dropped {
        fn path(&self) -> &Path {
            &self.0
        }

        fn bytes(&self) -> Result<Vec<u8>, String> {
            Err("the window opens files by their paths".to_owned())
        }
    }

    let scene = Dropped(shared!("data/jasper-ridge/scene.img"));
    let mut window = Window::new(None);
    window.harness.input_mut().dropped_files.push(Arc::new(scene));
    window.settle();
    assert_eq!(window.bench().required_image().unwrap().bands().len(), 198);
}

#[test]
fn unsaved_work_is_not_closed_unasked() {
    let mut window = Window::new(Some(Opening::File(shared!("data/jasper-ridge/scene.hdr"))));
    window.key(Key::B);
    window.drag_on_map(&[[0.2, 0.2], [0.8, 0.8]]);
    window.press(Modifiers::COMMAND, Key::O);
    window.enter("no-such-scene.tif");
    assert!(window.shows("no-such-scene.tif"));

    window.press(Modifiers::COMMAND, Key::W);
    window.click(&["Cancel"]);
    assert!(!window.mission().regions.map.is_empty());
    window.press(Modifiers::COMMAND, Key::W);
    window.click(&["Discard changes"]);
    assert!(window.harness.state().workbench().is_none());
}

/// The pixel at a share of the scene's width and height.
fn pixel([across, down]: [f32; 2]) -> Pixel {
    Pixel::new((614.0 * across) as u32, (750.0 * down) as u32)
}

fn region_at(window: &Window, place: [f32; 2]) -> u16 {
    window.mission().regions.map.get(pixel(place))
}

fn open_and_look(window: &mut Window, cuprite: &Path) {
    window.click(&["Open a scene or mission…"]);
    window.enter_path(&cuprite.join("scene.hdr"));
    let middle = window.on_map(0.4, 0.45);
    let true_colour = window.colour_at(middle);
    window.click(&["Colours", "Principal components"]);
    assert_ne!(window.colour_at(middle), true_colour);

    window.drag_on_map(&[[0.5, 0.5]]);
    assert!(window.shows("Pixel 30"));
    window.key(Key::A);
    window.drag_on_map(&[[0.1, 0.1], [0.3, 0.3], [0.6, 0.9]]);
    assert_near(window.mission().study_area.width.into(), 307.0, 2.0);
    window.click(&["Study the whole scene"]);
}

fn paint_regions(window: &mut Window) {
    window.click(&["Paint a region"]);
    window.drag_on_map(&[[0.0, 0.3], [0.5, 0.3], [1.0, 0.3]]);
    assert_eq!([[0.25, 0.3], [0.25, 0.4]].map(|place| region_at(window, place)), [1, 0]);

    window.key(Key::N);
    window.click(&["Polygon", "Lock other regions"]);
    for corner in [[0.2, 0.2], [0.6, 0.2], [0.6, 0.7], [0.2, 0.7]] {
        window.drag_on_map(&[corner]);
    }
    window.key(Key::Enter);
    assert_eq!(
        [[0.4, 0.5], [0.4, 0.3], [0.7, 0.5]].map(|place| region_at(window, place)),
        [2, 1, 0]
    );

    window.key(Key::N);
    window.key(Key::F);
    window.drag_on_map(&[[0.9, 0.9]]);
    assert_eq!([[0.05, 0.5], [0.9, 0.1]].map(|place| region_at(window, place)), [3, 0]);
    window.click(&["Region name"]);
    window.enter("Playa");
    assert_eq!(window.mission().regions.list[&3].name, "Playa");

    let before = window.mission();
    window.key(Key::E);
    let (from, to) = (window.on_map(0.8, 0.8), window.on_map(0.9, 0.9));
    window.hold(&[from, to]);
    assert_eq!(region_at(window, [0.85, 0.85]), 0);
    window.key(Key::Escape);
    window.release(to);
    assert_eq!(window.mission(), before);

    window.click(&["Merge into another region", "Merge into Region 2"]);
    assert_eq!(region_at(window, [0.85, 0.85]), 2);
    window.key(Key::Delete);
    assert_eq!(window.mission().regions.list.len(), 1);
    let after = window.mission();
    (0..2).for_each(|_| window.press(Modifiers::COMMAND, Key::Z));
    assert_eq!(window.mission(), before);
    (0..2).for_each(|_| window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z));
    assert_eq!(window.mission(), after);
    (0..2).for_each(|_| window.click(&["Undo"]));
}

fn learn(window: &mut Window, cuprite: &Path) {
    window.click(&["Model", "Unit map…"]);
    window.enter_path(&cuprite.join("units.hdr"));
    window.click(&["Mineral map…"]);
    window.enter_path(&cuprite.join("minerals.hdr"));
    window.click(&["Pixel size"]);
    window.enter("17");
    assert!(window.shows("Held-out pixels classified right"));
    assert!(window.bench().trained(outcrop::workbench::Viewer::Rover).unwrap().accuracy >= 0.36);
    assert_eq!(window.bench().model().unwrap().likelihood.units(), 7);

    window.click(&["Units"]);
    let learned = window.bench().model().unwrap();
    let bar = window.slider(&window.mission().hypotheses.minerals[0].name);
    bar.scroll_to_me();
    window.settle();
    window.drag(&[window.slider(&window.mission().hypotheses.minerals[0].name).rect().center()]);
    assert_eq!(window.mission().hypotheses.units[0].minerals.as_ref().unwrap()[0], 0.5);
    assert_ne!(window.bench().model().unwrap(), learned);
    window.press(Modifiers::COMMAND, Key::Z);
    window.click(&["Regions"]);
}

fn paint_priors_and_see_heatmaps(window: &mut Window) {
    let units = window.mission().hypotheses.units.clone();
    window.key(Key::U);
    window.click(&["Unit to paint", &units[2].name]);
    window.drag_on_map(&[[0.4, 0.5], [0.45, 0.55]]);
    let prior = |window: &Window, id| window.mission().regions.list[&id].prior_over(7);
    assert_eq!([prior(window, 2)[2], prior(window, 3)[2]], [0.7, 1.0 / 7.0]);
    let bar = window.slider(&units[2].name).rect();
    window.drag(&[bar.center(), bar.lerp_inside([0.9, 0.5])]);
    assert_eq!(prior(window, 2)[2], 0.9);

    let opacity = window.slider("Regions opacity").rect();
    window.drag(&[opacity.center(), opacity.right_center()]);
    let (inside, entropy) =
        (window.on_map(0.3, 0.6), -(0.9 * 0.9_f64.log2() + 0.1 * (0.1_f64 / 6.0).log2()));
    let beliefs = window.bench().beliefs().unwrap();
    let gain = beliefs.gain_of_next(2).unwrap() / beliefs.gain_of_next(3).unwrap();
    for (heatmap, expected) in [
        ("Most probable unit", units[2].colour),
        ("One unit's probability", ColourMap::Viridis.colour(0.9)),
        ("Entropy", ColourMap::Magma.colour((entropy / 7_f64.log2()) as f32)),
        ("Gain of one more reading", ColourMap::Cividis.colour(gain as f32)),
    ] {
        window.click(&["Heatmap", heatmap]);
        let found = window.colour_at(inside);
        assert!(
            found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 2),
            "{heatmap}: {found:?}"
        );
    }
}

fn plan_and_play(window: &mut Window) {
    window.click(&["Plan", "Set the start"]);
    window.drag_on_map(&[[0.1, 0.4]]);
    window.drag_on_map(&[[0.7, 0.4]]);
    let first_goal = window.mission().route.goal;
    window.drag_on_map(&[[0.7, 0.4], [0.75, 0.45], [0.8, 0.5]]);
    let Goal::At(goal) = window.mission().route.goal else { panic!("the goal is not set") };
    assert!(Goal::At(goal) != first_goal && goal.col.abs_diff(pixel([0.8, 0.5]).col) < 10);
    window.click(&["Time", "Budget"]);
    window.enter("1.1");
    assert_eq!(window.mission().route.budget, Some(3960.0), "a time is typed in hours");
    assert!(window.shows(" s would do ("));
    window.click(&["Distance", "Budget"]);
    window.enter("12000");

    window.click(&["Planner", "direct"]);
    let direct = window.bench().plan().unwrap().traverse.clone();
    window.click(&["Planner", "greedy"]);
    let greedy = window.bench().plan().unwrap().traverse.clone();
    assert!(direct.length_m <= greedy.length_m && greedy.length_m <= 12_000.0);

    let (mission, beliefs) = (window.mission(), window.bench().beliefs().unwrap());
    let in_region = window.on_map(0.8, 0.9);
    window.click(&["Heatmap", "Entropy"]);
    let unmeasured = window.colour_at(in_region);
    window.click(&["Step forward", "Step forward", "Step forward", "Step back"]);
    let steps = window.bench().simulation(Planner::Greedy, &Scenario::default()).unwrap().items;
    let last = steps.len() - 1;
    assert!(window.shows(&format!("1 / {last}")));
    window.click(&["Playing speed", "16 sites/s", "Play or pause"]);
    window.harness.run_steps(last);
    assert!(window.shows(&format!("{last} / {last}")) && window.shows("Last reading"));
    assert_eq!(steps[last].pixel, goal);
    assert_ne!(window.colour_at(in_region), unmeasured);
    window.drag(&[window.slider("Step").rect().left_center() + egui::vec2(1.0, 0.0)]);
    assert!(window.shows(&format!("0 / {last}")));

    window.click(&["Leave the simulation"]);
    assert_eq!(window.colour_at(in_region), unmeasured);
    assert_eq!((window.mission(), window.bench().beliefs().unwrap()), (mission, beliefs));
}

fn save_reopen_and_export(window: &mut Window) {
    let folder = TempDir::new().unwrap();
    let (path, saved) = (folder.path().join("sol.json"), window.bench().mission_to_save()());
    window.press(Modifiers::COMMAND, Key::S);
    window.enter_path(&path);
    window.press(Modifiers::COMMAND, Key::W);
    window.press(Modifiers::COMMAND, Key::O);
    window.enter_path(&path);
    assert_eq!([window.mission(), Mission::open(&path).unwrap()], [saved.clone(), saved.clone()]);

    window.click(&["Plan", "Edit and export it in Uplink", "Export"]);
    for format in ["JSON", "CSV", "GeoJSON"] {
        window.click(&[format, "Export…"]);
        window.key(Key::Enter);
    }
    let waypoints = saved.plan.unwrap().waypoints.len();
    let exported = |extension| folder.path().join("sol-day-1").with_extension(extension);
    assert_eq!(read_json(exported("json"))["waypoints"].as_array().unwrap().len(), waypoints);
    assert_eq!(read_json(exported("geojson"))["features"].as_array().unwrap().len(), waypoints + 1);
    assert_eq!(std::fs::read_to_string(exported("csv")).unwrap().lines().count(), waypoints + 1);
}
