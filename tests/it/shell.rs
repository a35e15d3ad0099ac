//! What surrounds a mission: the start screen, the palette, the themes and the window's size.

use egui::{Key, Modifiers, Rect, Role};
use egui_kittest::kittest::{NodeT, Queryable};
use itertools::Itertools;
use outcrop::gui::{Launch, Opening};

use crate::cli::{NEW_WORLD, Shell};
use crate::support::shared;
use crate::window::Window;

#[test]
fn the_palette_runs_commands_and_the_start_screen_remembers() {
    let shell = Shell::new(&shared!(""));
    shell.json(NEW_WORLD);
    let mut window = Window::new(Some(Opening::File(shell.path("world.json"))));
    let brightness = |window: &mut Window| window.colour_at(egui::pos2(4.0, 4.0))[0];
    assert!(brightness(&mut window) < 40);
    for words in ["THEME light", "new reg", "undo", "close"] {
        window.press(Modifiers::COMMAND, Key::K);
        window.enter(words);
    }
    assert!(brightness(&mut window) > 220 && window.shows("Recent missions"));
    window.click(&["world"]);
    assert_eq!(window.mission().regions.list.len(), 28);
    window.key(Key::F1);
    assert!(window.shows("Ctrl+Shift+Z") && window.shows("Draw a route"));
}

#[test]
fn a_key_in_the_frame_after_the_palette_closes_is_heard() {
    let mut window = Window::new(None);
    window.press(Modifiers::COMMAND, Key::K);
    window.harness.event(egui::Event::Text("theme light".to_owned()));
    for key in [Key::Enter, Key::F1] {
        let modifiers = Modifiers::NONE;
        let press =
            egui::Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
        window.harness.event(press);
    }
    window.settle();
    assert!(window.shows("Ctrl+Shift+Z"));
}

#[test]
fn an_idle_window_does_not_repaint() {
    let shell = Shell::new(&shared!(""));
    shell.json(NEW_WORLD);
    let mut window = Window::new(Some(Opening::File(shell.path("world.json"))));
    for key in [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5] {
        window.key(key);
        window.harness.run_steps(20);
        let delay = window.harness.output().viewport_output[&egui::ViewportId::ROOT].repaint_delay;
        assert_eq!(delay, std::time::Duration::MAX, "{key:?}");
    }
}

#[test]
fn no_control_is_cut_off_or_covered_in_a_small_window() {
    let shell = Shell::new(&shared!(""));
    let (scene, classes) = ("@/data/jasper-ridge/scene.hdr", "@/data/jasper-ridge/classes.hdr");
    let inputs = "--segment 12 --pixel-size 20 --spacing 200 --start 10,10 --goal 80,70 --days 2";
    shell.json(&format!("new m.json --image {scene} --units {classes} --minerals {classes} --overlay {scene} {inputs}"));
    let opening = Some(Opening::File(shell.path("m.json")));
    let mut window = Window::launch(Launch { opening, ..Launch::default() }, [1280.0, 720.0]);
    for view in [
        "Region 1",
        "Units",
        "Minerals",
        "Model",
        "Plan",
        "Compare",
        "Novelty",
        "Uplink",
        "Export",
        "SeqJSON",
        "Downlink",
        "Rehearsal",
    ] {
        window.click(&[view]);
        let roles = [
            Role::Button,
            Role::CheckBox,
            Role::ComboBox,
            Role::Slider,
            Role::SpinButton,
            Role::TextInput,
        ];
        let controls = window.harness.query_all_by(move |node| roles.contains(&node.role()));
        let controls: Vec<(Rect, _)> =
            controls.map(|node| (node.rect(), node.accesskit_node().label())).collect();
        // What has scrolled out of a panel or a list keeps a place that it is not drawn in.
        let is_shown = |(rect, _): &&(Rect, _)| rect.top() > 40.0 && rect.bottom() < 690.0;
        for (rect, label) in &controls {
            assert!(rect.left() >= 0.0 && rect.right() <= 1280.0, "{view}: {label:?} is cut off");
        }
        let is_in_row =
            |a: &Rect, b: &Rect| (a.center().y - b.center().y).abs() < 1.0 && a.left() != b.left();
        for ((a, first), (b, second)) in
            controls.iter().filter(is_shown).cartesian_product(&controls)
        {
            let is_block = first.as_ref().is_some_and(|label| label.starts_with("Measurement at"));
            assert!(
                is_block || !is_in_row(a, b) || !a.shrink(1.0).intersects(*b),
                "{view}: {first:?} and {second:?} overlap"
            );
        }
    }
}

#[test]
fn completions_know_the_commands_and_their_choices() {
    let output = Shell::new(std::path::Path::new("")).output("completions bash");
    let script = String::from_utf8(output.stdout).unwrap();
    assert!(
        ["rehearse", "--daily-budget", "hypothesis-map", "branch-and-bound"]
            .iter()
            .all(|word| script.contains(word))
    );
}
