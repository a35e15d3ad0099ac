//! Whatever goes wrong, the last good mission stays whole and unsaved work can be had back.

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use egui::{Key, Modifiers};
use outcrop::geo::Grid;
use outcrop::mission::{Edit, Mission, RegionEdit};
use outcrop::raster::Labels;
use outcrop::scene::ClassMap;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::cli::{NEW_WORLD, Shell};
use crate::support::shared;
use crate::window::Window;

const SAVED_PATH: &str = "OUTCROP_SAVE_FOREVER";

/// Two missions whose files differ all through, and take a while to write.
fn two_missions() -> [Mission; 2] {
    [0, 1].map(|seed| {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let labels = Labels::from_array(
            ndarray::Array2::from_shape_fn((40, 40), |_| rng.random_range(1..600)).view(),
        );
        let mut mission = Mission::new(Grid::plain(40, 40));
        let regions = RegionEdit::Replace(ClassMap { labels, classes: Vec::new() });
        mission.apply(Edit::All(vec![regions.into(), Edit::Seed(seed)])).unwrap();
        mission
    })
}

#[test]
fn a_process_that_is_killed_while_it_saves_leaves_a_whole_mission() {
    let missions = two_missions();
    // The test runs itself as the process that is killed, which does nothing but save.
    if let Some(path) = std::env::var_os(SAVED_PATH) {
        println!("saving");
        loop {
            missions.iter().for_each(|mission| mission.save(path.as_ref()).unwrap());
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mission.json");
    let began = Instant::now();
    missions.iter().for_each(|mission| mission.save(&path).unwrap());
    let (two_saves, mut rng, mut found) = (began.elapsed(), Pcg64Mcg::seed_from_u64(0), [0; 2]);
    for _ in 0..200 {
        let mut saver = Command::new(std::env::current_exe().unwrap());
        saver
            .args(["killed_while_it_saves", "--nocapture"])
            .env(SAVED_PATH, &path)
            .stdout(Stdio::piped());
        let mut saver = saver.spawn().unwrap();
        let mut lines =
            std::io::BufRead::lines(std::io::BufReader::new(saver.stdout.take().unwrap()));
        assert!(lines.any(|line| line.unwrap().ends_with("saving")));
        std::thread::sleep(
            two_saves.min(Duration::from_millis(50)).mul_f64(rng.random_range(0.0..2.0)),
        );
        saver.kill().and_then(|()| saver.wait()).unwrap();

        let left = Mission::open(&path).unwrap();
        found[missions
            .iter()
            .position(|mission| *mission == left)
            .expect("it is one of the two")] += 1;
    }
    assert!(found.iter().all(|&times| times > 0), "the kills fell between no saves: {found:?}");
    missions[0].save(&folder.path().join("other.json")).unwrap();
    assert_eq!(folder.path().read_dir().unwrap().count(), 2, "a draft is left over");
}

#[cfg(unix)]
#[test]
fn a_full_disk_or_a_protected_file_loses_nothing() {
    let shell = Shell::new(&shared!(""));
    shell.json(NEW_WORLD);
    let (path, good) = (shell.path("world.json"), fs::read(shell.path("world.json")).unwrap());
    // With its signal ignored, a limit on the size of files makes writes fail as a full disk does.
    let script = "trap '' XFSZ; ulimit -f 4; exec \"$0\" plan world.json --planner direct --save";
    let full = Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_outcrop")])
        .current_dir(&shell.folder)
        .output()
        .unwrap();
    assert!(
        full.status.code() == Some(1)
            && String::from_utf8_lossy(&full.stderr).contains("cannot be written")
    );

    fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o444)).unwrap();
    shell.assert_fails("plan world.json --planner direct --save", "permission denied");
    assert_eq!(
        (fs::read(&path).unwrap(), shell.folder.path().read_dir().unwrap().count()),
        (good, 1)
    );
}

fn launch(shell: &Shell, opening: Option<&str>) -> Window {
    Window::autosaving(opening.map(|name| shell.path(name)), shell.folder.path())
}

fn paint(window: &mut Window) {
    window.key(Key::N);
    window.drag_on_map(&[[0.2, 0.2], [0.8, 0.8]]);
}

#[test]
fn unsaved_work_is_offered_after_a_crash_and_only_then() {
    let shell = Shell::new(&shared!(""));
    shell.json(NEW_WORLD);
    let mut window = launch(&shell, Some("world.json"));
    paint(&mut window);
    window.wait_for_autosave();
    let edited = window.mission();
    assert!(
        !launch(&shell, None).shows("Recover"),
        "a draft belongs to its window while that runs"
    );

    drop(window);
    launch(&shell, None).click(&["Ask next time"]);
    let mut window = launch(&shell, None);
    window.key(Key::Enter);
    assert!(window.mission() == edited && window.shows("world (edited)"));
    window.press(Modifiers::COMMAND, Key::S);
    assert_eq!(Mission::open(&shell.path("world.json")).unwrap().regions, edited.regions);

    paint(&mut window);
    window.press(Modifiers::COMMAND, Key::Q);
    window.click(&["Discard changes"]);
    assert_eq!(shell.path("data/drafts").read_dir().unwrap().count(), 0);
}

#[test]
fn the_enter_that_raises_a_question_does_not_answer_it() {
    let shell = Shell::new(&shared!(""));
    shell.json(NEW_WORLD);
    let mut window = launch(&shell, Some("world.json"));
    paint(&mut window);
    let activate = |window: &mut Window, label| {
        window.widget(label).focus();
        window.key(Key::Enter);
    };
    window.click(&["File"]);
    activate(&mut window, "Quit Ctrl+Q");
    assert!(window.shows("Save the changes to world?"));
    activate(&mut window, "Cancel");
    assert!(!window.shows("Save the changes") && window.shows("world (edited)"));

    window.key(Key::Escape);
    window.click(&["File"]);
    activate(&mut window, "Save as… Ctrl+Shift+S");
    assert!(window.shows("Save the mission") && !window.shows("is there already"));
}

#[test]
fn a_file_that_changed_on_disk_is_overwritten_only_on_request() {
    let shell = Shell::new(&shared!(""));
    shell.json(NEW_WORLD);
    let mut window = launch(&shell, Some("world.json"));
    paint(&mut window);
    let on_disk = || Mission::open(&shell.path("world.json")).unwrap();
    shell.json("set world.json --seed 7");
    for (answer, seed) in [("Cancel", 7), ("Overwrite", 0)] {
        window.press(Modifiers::COMMAND, Key::S);
        assert!(window.shows("world has changed on disk"));
        window.click(&[answer]);
        assert_eq!(on_disk().seed, seed);
    }

    paint(&mut window);
    shell.write("back.csv", "col,row,reading\n1,1,M01\n");
    shell.json("observe world.json back.csv");
    window.press(Modifiers::COMMAND, Key::S);
    assert!(
        window.shows("holds measurements that this window lacks") && !window.shows("Overwrite")
    );
    window.click(&["Cancel"]);
    assert_eq!(on_disk().measurements.len(), 1);
}

#[test]
fn a_hidden_window_keeps_its_draft_and_asks_before_it_closes() {
    let shell = Shell::new(&shared!(""));
    shell.json(NEW_WORLD);
    let mut window = launch(&shell, Some("world.json"));
    paint(&mut window);
    window.wait_for_autosave();
    paint(&mut window);
    paint(&mut window);
    let hidden_frame = |window: &mut Window, events| {
        let (context, mut input) = (window.harness.ctx.clone(), egui::RawInput::default());
        input.viewports.entry(egui::ViewportId::ROOT).or_default().events = events;
        let (app, mut frame) = (window.harness.state_mut(), eframe::Frame::_new_kittest());
        context.run_logic(&input, |context| eframe::App::logic(app, context, &mut frame))
    };
    let folder = shell.path("data/drafts").read_dir().unwrap().next().unwrap().unwrap().path();
    let began = Instant::now();
    while Mission::open(&folder.join("mission.json")).unwrap() != window.mission() {
        assert!(began.elapsed() < Duration::from_secs(30), "the draft stays behind");
        let _ = hidden_frame(&mut window, Vec::new());
        std::thread::sleep(Duration::from_millis(100));
    }

    let output = hidden_frame(&mut window, vec![egui::ViewportEvent::Close]);
    let commands = &output.viewport_commands[&egui::ViewportId::ROOT];
    assert!(commands.contains(&egui::ViewportCommand::CancelClose));
    window.settle();
    assert!(window.shows("Save the changes to world?"));
}

#[test]
fn saving_on_the_way_to_the_same_file_keeps_the_edits() {
    let shell = Shell::new(&shared!(""));
    shell.json(NEW_WORLD);
    let mut window = launch(&shell, Some("world.json"));
    paint(&mut window);
    let edited = window.mission().regions;
    window.press(Modifiers::COMMAND, Key::O);
    window.enter_path(&shell.path("world.json"));
    window.click(&["Save"]);
    assert_eq!(window.mission().regions, edited);
}

#[test]
fn input_past_a_limit_is_refused() {
    let shell = Shell::new(&shared!(""));
    shell.json(NEW_WORLD);
    for name in ["huge.json", "huge.csv"] {
        fs::File::create(shell.path(name)).unwrap().set_len(2 << 30).unwrap();
    }
    let rows = |count: usize| (0..count).map(|unit| format!("u{unit},1\n")).collect::<String>();
    shell.write("units.csv", format!("unit,clay\n{}", rows(513)));
    shell.assert_fails("plan huge.json", "at most 1 GiB");
    shell.assert_fails("observe world.json huge.csv", "at most 512 MiB");
    shell.assert_fails(
        "new n.json --regions @/reference/world/regions.tif --unit-minerals units.csv",
        "512",
    );
    shell.assert_fails(
        "new n.json --image @/data/cuprite/scene.hdr --pixel-size 17 --spacing 17",
        "limit of 250000",
    );
    shell.assert_fails("plan world.json --days 101", "1 to 100 days");
}
