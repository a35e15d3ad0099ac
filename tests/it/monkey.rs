//! Random pointing and typing, faster than the workers can follow, never brings the window down.

use egui::{Key, Modifiers, Role};
use egui_kittest::kittest::{NodeT, Queryable};
use outcrop::gui::Opening;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::cli::Shell;
use crate::support::shared;
use crate::window::Window;

const KEYS: [Key; 29] = {
    use Key::*;
    [
        B, P, O, F, W, E, X, U, M, A, S, G, T, K, V, N, Delete, Enter, Escape, Space, Period, Num1,
        Num2, Num3, Num5, R, D, C, I,
    ]
};

/// What would leave the mission, or take minutes.
const AVOIDED: [&str; 6] =
    ["File", "Guided first mission", "Export…", "Novelty", "Run the experiment", "Figures"];

#[test]
fn a_monkey_cannot_make_it_panic() {
    let shell = Shell::new(&shared!(""));
    let (scene, classes) = ("@/data/jasper-ridge/scene.hdr", "@/data/jasper-ridge/classes.hdr");
    let inputs = "--segment 12 --pixel-size 20 --spacing 200 --start 10,10 --goal 80,70";
    shell.json(&format!(
        "new m.json --image {scene} --units {classes} --minerals {classes} {inputs}"
    ));
    let actions =
        std::env::var("OUTCROP_MONKEY_ACTIONS").map_or(1_500, |count| count.parse().unwrap());

    let mut rng = Pcg64Mcg::seed_from_u64(actions);
    let mut window = Window::new(Some(Opening::File(shell.path("m.json"))));
    for _ in 0..actions {
        act(&mut window, &mut rng);
        window.harness.run_steps(2);
        if rng.random_bool(0.02) {
            window.settle();
        }
        assert!(!window.shows("hit a fault"), "a worker panicked");
    }
}

fn act(window: &mut Window, rng: &mut Pcg64Mcg) {
    let harness = &window.harness;
    let map = harness.query_all_by_label("Map").next().map(|map| map.rect());
    match (rng.random_range(0..10), map) {
        (0 | 1, _) => harness.key_press(*KEYS.choose(rng).unwrap()),
        (2, _) => harness.key_press_modifiers(Modifiers::COMMAND, Key::Z),
        (3 | 4, Some(map)) => {
            let points: Vec<_> = (0..rng.random_range(1..5))
                .map(|_| map.lerp_inside([rng.random(), rng.random()]))
                .collect();
            window.hold(&points);
            window.harness.drop_at(points[points.len() - 1]);
        }
        _ => {
            let roles = [Role::Button, Role::CheckBox, Role::ComboBox, Role::Slider];
            let widgets = harness.query_all_by(move |node| roles.contains(&node.role()));
            let allowed = widgets.filter(|node| {
                !AVOIDED.contains(&node.accesskit_node().label().unwrap_or_default().as_str())
            });
            allowed.choose(rng).into_iter().for_each(|widget| widget.click());
        }
    }
}
