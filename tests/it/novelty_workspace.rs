//! From a bare simulated scene to a trained model, goals, a region and a comparison, in the window.

use std::path::{Path, PathBuf};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, vec2};
use ndarray::Array3;
use outcrop::geo::{Grid, Pixel, PixelRect};
use outcrop::gui::Opening;
use outcrop::mission::{ExplorationEdit, Goal, Mission};
use outcrop::novelty::TileSize;
use outcrop::novelty::autoencoder::Kind;
use outcrop::scene::write_layers;
use outcrop::workbench::{Pool, Workbench};
use tempfile::TempDir;

use crate::window::Window;

/// With tiles of 32 pixels, that makes 9 × 9 overlapping ones.
const SIDE: u32 = 64;
const BOULDER: PixelRect = PixelRect { col: 52, row: 2, width: 10, height: 10 };

/// Rippled sand with one blue boulder, which only the tiles at the top right show.
fn write_scene(folder: &Path) -> PathBuf {
    let (path, names) = (folder.join("sand.tif"), ["red", "green", "blue"].map(str::to_owned));
    let values = |window: PixelRect| {
        let (rows, cols) = window.shape_at(1);
        Array3::from_shape_fn((rows, cols, 3), |(row, col, band)| {
            let pixel = Pixel::new(window.col + col as u32, window.row + row as u32);
            let ripple = 1.0 + 0.05 * (pixel.col as f32 * std::f32::consts::FRAC_PI_2).sin();
            ripple * if BOULDER.contains(pixel) { [0.1, 0.2, 0.9] } else { [0.7, 0.6, 0.4] }[band]
        })
    };
    write_layers(&path, &Grid::plain(SIDE, SIDE), &names, values).unwrap();
    path
}

#[test]
fn a_scientist_trains_explores_lassoes_compares_and_saves() {
    let folder = TempDir::new().unwrap();
    let mut window = Window::new(Some(Opening::File(write_scene(folder.path()))));
    window.key(Key::Num4);
    train(&mut window);
    explore(&mut window);
    lasso(&mut window);
    compare(&mut window, folder.path());
    save_and_reopen(&mut window, folder.path());
}

#[test]
fn a_trained_model_outlives_a_crash_until_it_is_discarded() {
    let folder = TempDir::new().unwrap();
    let crash_and_recover = |mut window: Window| {
        window.wait_for_autosave();
        drop(window);
        let mut window = Window::autosaving(None, folder.path());
        window.click(&["Recover", "Novelty"]);
        window
    };
    let embedding = |window: &mut Window| {
        window.click(&["Explore", "Train"]);
        window.bench().embedding(Kind::Wasserstein).unwrap().points().to_owned()
    };
    let mut window = Window::autosaving(Some(write_scene(folder.path())), folder.path());
    window.key(Key::Num4);
    train(&mut window);
    let trained = embedding(&mut window);

    let mut window = crash_and_recover(window);
    assert_eq!(embedding(&mut window), trained);
    assert!(window.shows("This model is not saved"));
    window.click(&["Discard", "Discard the unsaved model for good"]);
    assert!(!crash_and_recover(window).bench().has_unsaved_model());
}

#[test]
fn a_weight_without_a_model_says_what_to_do() {
    let folder = TempDir::new().unwrap();
    let mission = Mission::of_scene(&write_scene(folder.path())).unwrap();
    let mut bench = Workbench::new(mission, Pool::for_this_thread());
    assert_eq!(bench.wait(Workbench::curiosity), Ok(None));
    bench.history.apply(ExplorationEdit::Weight(1.0)).unwrap();
    let message = bench.wait(Workbench::curiosity).unwrap_err().to_string();
    assert!(message.contains("train or load") && message.contains("weight to 0"), "{message}");
}

#[test]
fn stopping_and_resuming_gives_the_model_of_an_unbroken_training() {
    let folder = TempDir::new().unwrap();
    let mut mission = Mission::of_scene(&write_scene(folder.path())).unwrap();
    mission.apply(ExplorationEdit::TileSize(TileSize::Pixels(44))).unwrap();
    let kind = Kind::Spherical;
    let [unbroken, broken] = [false, true].map(|is_broken| {
        let bench = Workbench::new(mission.clone(), Pool::for_this_thread());
        let finish = || {
            while bench.training(kind).is_running {
                std::thread::park();
            }
        };
        bench.wait(Workbench::tiles).unwrap();
        if is_broken {
            bench.train(kind, 1);
            finish();
            bench.train(kind, 2);
            bench.stop_training(kind);
            finish();
        }
        bench.train(kind, 2);
        finish();
        assert_eq!(bench.training(kind).epochs.len(), 2);
        bench.wait(|bench| bench.embedding(kind)).unwrap()
    });
    assert_eq!(unbroken.points(), broken.points());
}

fn set(window: &mut Window, field: &str, text: &str) {
    window.click(&[field]);
    window.enter(text);
}

fn train(window: &mut Window) {
    window.click(&["Explore", "Go to Train"]);
    set(window, "Tile size", "32");
    assert!(window.shows("81 tiles of 32 × 32 pixels"));
    set(window, "Most epochs", "1");
    assert!(!window.bench().has_unsaved_model());
    window.widget("Start training").click();
    window.harness.step();
    window.key(Key::Num1);
    assert_eq!(window.bench().training(Kind::Wasserstein).epochs.len(), 1);
    window.key(Key::Num4);
    assert!(window.shows("This model is not saved") && window.bench().has_unsaved_model());
}

fn explore(window: &mut Window) {
    window.click(&["Explore", "Make the goal: tile 1"]);
    let Goal::At(goal) = window.mission().route.goal else { panic!("there is no goal") };
    let layout = window.bench().tiles().unwrap().tiling().layout();
    assert!(layout.window(layout.at(goal).unwrap()).intersection(BOULDER).is_some(), "{goal}");
    window.click(&["Require a stop: tile 1"]);
    assert_eq!(window.mission().route.stops, [goal]);

    window.drag_on_map(&[[0.3, 0.7]]);
    assert_eq!(window.mission().exploration.seen.len(), 1);
    window.drag_on_map(&[[0.3, 0.7]]);
    assert!(window.mission().exploration.seen.is_empty());

    window.click(&["Step forward", "Step forward", "Step forward", "Step back", "Keep the walk"]);
    let seen = window.mission().exploration.seen.clone();
    assert_eq!((seen.len(), seen[0]), (2, goal));
}

fn lasso(window: &mut Window) {
    window.click(&["Latent"]);
    let space = window.widget("Wasserstein latent space").rect().shrink(4.0);
    window.drag(&[space.left_top(), space.right_top(), space.right_bottom(), space.left_bottom()]);
    assert!(window.shows("81 tiles"));

    // The two columns of cells at the left, which are 4 pixels wide and begin at 14.
    let [first, last] = [window.on_map(0.1, 0.1), window.on_map(22.0 / 64.0, 0.9)];
    let across = vec2(last.x - first.x, 0.0);
    flick(window, [first, first + across, last, last - across]);
    window.click(&["Make a region"]);
    let mission = window.mission();
    assert_eq!(mission.regions.map.counts(PixelRect::spanning(14..22, 14..50))[&1], 8 * 36);
    assert_eq!(mission.regions.map.counts(mission.study_area)[&1], 8 * 36);
}

/// A drag that begins and ends within one frame, as on a slow machine.
fn flick(window: &mut Window, points: [Pos2; 4]) {
    let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
    let press = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers };
    let events = &mut window.harness.input_mut().events;
    events.extend([Event::PointerMoved(points[0]), press(points[0], true)]);
    events.extend(points.map(Event::PointerMoved));
    events.push(press(points[3], false));
    window.settle();
}

fn compare(window: &mut Window, folder: &Path) {
    window.click(&["Strategies"]);
    set(window, "Walks", "2");
    set(window, "Tiles a walk", "70");
    window.click(&["Compare the strategies", "Save the table…"]);
    window.enter_path(&folder.join("strategies.csv"));
    let table = std::fs::read_to_string(folder.join("strategies.csv")).unwrap();
    assert!(table.to_lowercase().contains("rost"), "{table}");
}

fn save_and_reopen(window: &mut Window, folder: &Path) {
    window.click(&["Explore"]);
    set(window, "Novelty weight", "2");
    window.click(&["Train", "Save the model…"]);
    window.enter_path(&folder.join("sand.safetensors"));
    assert!(!window.bench().has_unsaved_model());
    window.click(&["Remove", "Load…"]);
    assert!(window.mission().exploration.models.is_empty());
    window.enter_path(&folder.join("strategies.csv"));
    assert!(window.mission().exploration.models.is_empty(), "a table is no model");
    window.click(&["Load…"]);
    window.enter_path(&folder.join("sand.safetensors"));
    window.press(Modifiers::COMMAND, Key::S);
    let path = folder.join("sand.json");
    window.enter_path(&path);
    assert!(std::fs::read_to_string(&path).unwrap().contains(r#""wae": "sand.safetensors""#));

    let reopened = Workbench::new(Mission::open(&path).unwrap(), Pool::for_this_thread());
    assert_eq!(reopened.mission().exploration, window.mission().exploration);
    let curiosity = reopened.wait(Workbench::curiosity).unwrap();
    assert!(curiosity.as_ref().is_some_and(|(_, weight)| *weight == 2.0));
    while window.bench().curiosity().is_err() {
        window.settle();
    }
    assert_eq!(window.bench().curiosity(), Ok(curiosity));
}
