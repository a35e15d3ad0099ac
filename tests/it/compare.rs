//! Comparing planners, on the command line and in the window.

use egui_kittest::kittest::Queryable;
use itertools::Itertools;
use outcrop::analysis::Scenario;
use outcrop::gui::Opening;
use outcrop::mission::Mission;
use outcrop::traverse::Planner;
use outcrop::workbench::{Pool, Workbench};

use crate::cli::{NEW_CUPRITE, NEW_WORLD, Shell};
use crate::support::shared;
use crate::window::Window;

#[test]
fn the_experiment_is_seeded_and_says_where_its_readings_come_from() {
    let shell = Shell::new(&shared!(""));
    shell.json(NEW_CUPRITE);
    let command = "compare cuprite.json --planners direct,greedy --trials 4";
    let result = shell.json(command);
    assert_eq!([&result["readings"], &result["priors"]], ["scene", "paper"]);
    assert_eq!(
        (result["trials"].as_u64(), result["t_tests"].as_array().unwrap().len()),
        (Some(12), 2)
    );
    let lengths = [0, 1].map(|planner| result["planners"][planner]["length_m"].as_f64().unwrap());
    assert!(lengths[0] <= lengths[1] && lengths[1] <= 1.5 * lengths[0]);
    assert_eq!(shell.json(command), result);
    assert_ne!(shell.json(&format!("{command} --seed 1")), result);

    shell.json(NEW_WORLD);
    let result = shell.json("compare world.json --planners direct,search --trials 4");
    assert_eq!([&result["readings"], &result["priors"]], ["prior", "mission"]);
    assert!(
        result["planners"][1]["entropy_bits"].as_f64()
            < result["planners"][0]["entropy_bits"].as_f64()
    );
}

#[test]
fn reproduce_candela_gives_both_figures_and_the_tables() {
    let shell = Shell::new(&shared!(""));
    shell.json(NEW_CUPRITE);
    let result = shell.json("reproduce candela cuprite.json --planners direct,greedy --trials 2");
    let lengths =
        ["figure_3", "figure_7", "strips"].map(|part| result[part].as_array().unwrap().len());
    assert_eq!(lengths, [4, 3, 3]);
    let mut differences = result["differences"].as_array().unwrap().iter();
    assert_eq!(
        differences.find(|row| row["what"] == "Dependence between readings").unwrap()["mission"],
        "0.00"
    );
}

#[test]
fn no_site_is_a_training_pixel_and_a_supposed_unit_is_found() {
    let shell = Shell::new(&shared!(""));
    shell.json(NEW_CUPRITE);
    let bench = Workbench::new(
        Mission::open(&shell.path("cuprite.json")).unwrap(),
        Pool::for_this_thread(),
    );
    let split = bench.wait(Workbench::split).unwrap();
    assert!(bench.wait(Workbench::lattice).unwrap().pixels().all(|site| !split.contains(site)));

    let mean_belief_in_alunite = |supposed: &str| {
        let world = bench
            .wait(|bench| {
                bench.world(&Scenario {
                    supposed: [(1, supposed.into())].into(),
                    ..Scenario::default()
                })
            })
            .unwrap();
        let after = |seed| {
            let readings = (0..20).map(|col| {
                (1, world.read(outcrop::geo::Pixel::new(col, 0), 1, seed).unwrap().unwrap())
            });
            world.beliefs.after(readings).regions[&1].posterior[2]
        };
        (0..40).map(after).sum::<f64>() / 40.0
    };
    assert!(
        mean_belief_in_alunite("Alunite zone") > 0.5 && mean_belief_in_alunite("Unaltered") < 0.1
    );
}

#[test]
fn planners_race_and_the_experiment_fills_its_tables() {
    let shell = Shell::new(&shared!(""));
    shell.json(NEW_WORLD);
    let mut window = Window::new(Some(Opening::File(shell.path("world.json"))));
    window.click(&["Compare"]);
    // The plots' legend has these names too, but the inspector is further right.
    let rows = ["random", "max-n", "branch-and-bound", "pspiel"].map(|planner| {
        window
            .harness
            .query_all_by_label(planner)
            .map(|row| row.rect().center())
            .max_by(|a, b| a.x.total_cmp(&b.x))
            .unwrap()
    });
    rows.into_iter().for_each(|row| window.drag(&[row]));
    assert_eq!(window.harness.query_all_by_label("Map").count(), 3);
    let ends = [Planner::Direct, Planner::Greedy, Planner::Search].map(|planner| {
        window
            .bench()
            .simulation(planner, &Scenario::default())
            .unwrap()
            .finished()
            .unwrap()
            .last()
            .unwrap()
            .pixel
    });
    assert!(ends.iter().all_equal());

    window.click(&["Overlaid", "Play or pause", "Experiment", "Pairs a strip"]);
    window.enter("2");
    window.click(&["Run the experiment"]);
    assert!(window.shows("Means of 6 of 6") && window.shows("units drawn from the prior"));
    window.click(&["Save the means…"]);
    window.enter_path(&shell.path("means.csv"));
    shell.json("compare world.json --planners direct,greedy,search --trials 2 --means same.csv");
    assert_eq!(
        std::fs::read(shell.path("means.csv")).unwrap(),
        std::fs::read(shell.path("same.csv")).unwrap()
    );
}
