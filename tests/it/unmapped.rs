//! Scenes that nobody has mapped, and models that are the scientist's own.

use egui::Key;
use itertools::Itertools;
use outcrop::geo::Pixel;
use outcrop::gui::Opening;
use outcrop::mission::{Import, Mission, RecognitionEdit, Teacher};
use outcrop::raster::Shape;
use outcrop::scene::{ClassMap, Image, Instrument};
use outcrop::work::Progress;
use outcrop::workbench::{Pool, Viewer, Workbench};
use tempfile::TempDir;

use crate::cli::{NEW_CUPRITE, Shell};
use crate::support::{assert_near, read_json, shared};
use crate::window::Window;

#[test]
fn a_cube_and_a_library_alone_lead_to_an_exported_plan() {
    let mut window = Window::new(Some(Opening::File(shared!("data/cuprite/subcube.hdr"))));
    window.click(&["Segment the scene"]);
    assert!((20..=40).contains(&window.mission().regions.list.len()));
    window.click(&[
        "Units",
        "Use a preset",
        "Hydrothermal alteration",
        "Minerals",
        "Library",
        "Library…",
    ]);
    window.enter_path(&shared!("data/libraries/USGS_Mineral_Spectral_Library.sli"));
    window.click(&["Search the library"]);
    window.enter("buddingtonite");
    window.click(&["Pick Buddingtonite", "Show the map"]);
    let map = window.bench().classified().unwrap();
    assert!(map.classes.iter().any(|class| class.name == "Buddingtonite"));
    assert!(map.labels.counts(map.labels.bounds()).values().sum::<u64>() > 90 * 50 / 2);

    window.key(Key::V);
    window.drag_on_map(&[[0.5, 0.5]]);
    assert!(window.shows("Best matches for the clicked pixel"));
    window.click(&["Model"]);
    assert!(window.shows("An estimate") && window.shows("nothing to validate against"));

    window.click(&["Regions", "Let the scene suggest", "Suggest priors from the mineral map"]);
    let priors = window
        .mission()
        .regions
        .list
        .values()
        .filter_map(|region| region.prior.clone())
        .collect_vec();
    assert!(
        priors.len() > 10
            && priors.iter().flat_map(|prior| prior.iter()).all(|&p| 0.0 < p && p < 0.9)
    );
    assert!(window.mission().measurements.is_empty());

    window.click(&["Plan", "Pixel size"]);
    window.enter("17");
    window.click(&["Set the start"]);
    window.drag_on_map(&[[0.1, 0.2]]);
    window.drag_on_map(&[[0.9, 0.8]]);
    let folder = TempDir::new().unwrap();
    window.click(&["Uplink", "Export", "Export…"]);
    window.enter_path(&folder.path().join("plan.json"));
    assert!(
        read_json(folder.path().join("plan.json"))["expected_gain_bits"].as_f64().unwrap() > 1.0
    );
}

#[test]
fn the_wand_the_lasso_and_the_knife_make_regions() {
    let mut window = Window::new(Some(Opening::File(shared!("data/jasper-ridge/scene.hdr"))));
    window.key(Key::O);
    window.drag_on_map(&[[0.6, 0.1], [0.9, 0.1], [0.9, 0.5], [0.6, 0.5]]);
    window.key(Key::X);
    window.drag_on_map(&[[0.5, 0.4], [0.75, 0.4], [0.95, 0.4]]);
    let sizes = |window: &Window| {
        window.mission().regions.map.counts(window.mission().study_area).into_values().collect_vec()
    };
    assert_eq!(sizes(&window), [900, 300]);

    let mission = window.mission();
    let classes = ClassMap::read(
        shared!("data/jasper-ridge/classes.hdr"),
        &mission.grid,
        &Progress::default(),
    )
    .unwrap();
    let water = classes.labels.get(Pixel::new(35, 50));
    window.key(Key::N);
    window.key(Key::W);
    window.drag_on_map(&[[0.355, 0.505]]);
    let overlaps = window.mission().regions.map.overlaps(&classes.labels);
    assert!(
        overlaps[&(3, water)] > 1_000 && overlaps[&(3, water)] * 10 > sizes(&window)[2] * 9,
        "{overlaps:?}"
    );
}

#[test]
fn painted_examples_train_the_classifier_and_a_poorer_rover_does_worse() {
    let (scene, progress) = (shared!("data/jasper-ridge/scene.hdr"), Progress::default());
    let mut mission = Mission::of_scene(&scene).unwrap();
    mission.import(Import::Minerals, &shared!("data/jasper-ridge/classes.hdr"), &progress).unwrap();
    let truth =
        ClassMap::read(shared!("data/jasper-ridge/classes.hdr"), &mission.grid, &progress).unwrap();
    for (span, class) in
        truth.labels.spans(mission.study_area).filter(|(span, _)| span.row % 10 == 0)
    {
        mission
            .apply(RecognitionEdit::Example(Shape::Spans(vec![span]), Some(usize::from(class) - 1)))
            .unwrap();
    }
    mission.apply(RecognitionEdit::Teacher(Teacher::Examples)).unwrap();
    let instrument =
        Instrument { range_nm: Some([400.0, 700.0]), resolution_nm: Some(100.0), noise: 0.2 };
    mission.apply(RecognitionEdit::Instrument(instrument)).unwrap();

    let bench = Workbench::new(mission, Pool::for_this_thread());
    let overlaps = bench.wait(Workbench::classified).unwrap().labels.overlaps(&truth.labels);
    assert!((1..=4).map(|class| overlaps[&(class, class)]).sum::<u64>() > 8_500);
    let [orbiter, rover] = [Viewer::Orbiter, Viewer::Rover]
        .map(|viewer| bench.wait(|bench| bench.reader(viewer)).unwrap());
    assert_eq!(rover.image.bands().len(), 3);
    assert!(rover.accuracy() < orbiter.accuracy() - 0.1);
}

#[test]
fn cuprite_is_calibrated_by_default_and_overconfident_as_in_the_paper() {
    let shell = Shell::new(&shared!(""));
    let after_40 = |options: &str| {
        shell.json(&format!("{NEW_CUPRITE} --force {options}"));
        let last =
            shell.json("belief cuprite.json --gain 0")["validation"]["by_readings"][5].clone();
        ["log_loss_bits", "confidence", "share_right"].map(|name| last[name].as_f64().unwrap())
    };
    let [loss, confidence, right] = after_40("");
    assert!(loss <= 1.2 && (confidence - right).abs() <= 0.1, "{loss} {confidence} {right}");
    let [loss, confidence, right] = after_40("--independent-readings");
    assert!(loss > 4.0 && confidence - right > 0.2, "{loss} {confidence} {right}");
}

#[test]
fn a_measured_spectrum_counts_as_the_reading_that_it_gives() {
    let shell = Shell::new(&shared!(""));
    shell.json(NEW_CUPRITE);
    shell.json("classify cuprite.json --out classes.tif");
    let (image, pixel) =
        (Image::open(shared!("data/cuprite/scene.hdr")).unwrap(), Pixel::new(430, 330));
    let micrometres = image.bands().iter().map(|band| band.wavelength_nm.unwrap() / 1e3).join(",");
    let values = image.spectrum(pixel).unwrap().iter().join(",");
    std::fs::write(shell.path("down.csv"), format!("col,row,{micrometres}\n{pixel},{values}\n"))
        .unwrap();
    assert_eq!(shell.json("observe cuprite.json down.csv")["added"], 1);
    assert_eq!(shell.json("observe cuprite.json down.csv")["added"], 0);

    let map =
        ClassMap::read(shell.path("classes.tif"), image.grid(), &Progress::default()).unwrap();
    let class = map.classes.iter().find(|class| class.number == map.labels.get(pixel)).unwrap();
    assert_eq!(shell.json("history cuprite.json")["days"][0]["readings"][0]["reading"], class.name);
}

/// Two regions of tables alone: 1 above and 2 below.
fn sediments(shell: &Shell, options: &str) {
    let write = |name: &str, text: &str| std::fs::write(shell.path(name), text).unwrap();
    write(
        "regions.asc",
        &format!(
            "ncols 40\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n{}\n{}\n",
            "1 ".repeat(40),
            "2 ".repeat(40)
        ),
    );
    write(
        "units.csv",
        "unit,cross-bedded,laminated,vesicular\ndune,0.8,0.19,0.01\nlake,0.19,0.8,0.01\n",
    );
    write(
        "confusion.csv",
        "true,cross-bedded,laminated,vesicular\ncross-bedded,1,0,0\nlaminated,0,1,0\nvesicular,0,0,1\n",
    );
    shell.json(&format!("new m.json --regions regions.asc --unit-minerals units.csv --confusion confusion.csv --pixel-size 10 {options}"));
}

#[test]
fn readings_that_fit_no_unit_are_a_discovery() {
    let shell = Shell::new(&shared!(""));
    sediments(&shell, "");
    let rows = (0..12).map(|col| format!("{col},0,Vesicular\n{col},1,laminated\n")).join("");
    std::fs::write(shell.path("down.csv"), format!("col,row,reading\n{rows}")).unwrap();
    assert_eq!(shell.json("observe m.json down.csv")["measurements"], 24);
    let regions = &shell.json("belief m.json")["regions"];
    assert_eq!([&regions[0]["fits_no_unit"], &regions[1]["fits_no_unit"]], [true, false]);
}

#[test]
fn a_measured_plan_is_not_exported_and_a_wrong_reading_can_be_replaced() {
    let shell = Shell::new(&shared!(""));
    sediments(&shell, "--spacing 10 --start 0,0 --goal 9,0");
    shell.json("plan m.json --save");
    for (reading, option) in [("laminated", ""), ("cross-bedded", "--replace")] {
        std::fs::write(shell.path("down.csv"), format!("col,row,reading\n0,0,{reading}\n"))
            .unwrap();
        shell.json(&format!("observe m.json down.csv {option}"));
    }
    assert_near(
        shell.json("belief m.json")["regions"][0]["posterior"]["dune"].as_f64().unwrap(),
        0.8 / 0.99,
        1e-9,
    );
    shell.assert_fails("export m.json --format csv --out plan.csv", "the measurements changed");
    shell.json("plan m.json --save");
    shell.json("export m.json --format csv --out plan.csv");
}

#[test]
fn a_regions_own_tables_steer_its_gain_and_the_plan() {
    let shell = Shell::new(&shared!(""));
    sediments(&shell, "--spacing 10 --start 0,0 --goal 9,0 --budget 90 --independent-readings");
    let mut mission = Mission::open(&shell.path("m.json")).unwrap();
    std::fs::write(
        shell.path("own.csv"),
        "unit,laminated,cross-bedded\nlake,0.5,0.5\ndune,0.5,0.5\n",
    )
    .unwrap();
    mission
        .apply(mission.read_override(2, Import::UnitMinerals, &shell.path("own.csv")).unwrap())
        .unwrap();
    mission.save(&shell.path("m.json")).unwrap();

    let regions = &shell.json("belief m.json --gain 10")["regions"];
    let gains = [0, 1].map(|index| regions[index]["gain_bits"][10].as_f64().unwrap());
    assert_near(gains[1], 0.0, 1e-5);
    assert_near(shell.json("plan m.json")["expected_gain_bits"].as_f64().unwrap(), gains[0], 1e-5);
}

#[test]
fn tables_and_outlines_read_back_as_they_were_written() {
    let shell = Shell::new(&shared!(""));
    shell.json(&format!("{NEW_CUPRITE} --suggest-priors --independent-readings"));
    shell.json("tables cuprite.json --unit-minerals u.csv --confusion c.csv --priors p.csv --regions r.gpkg");
    let tables = "--image @/data/cuprite/scene.hdr --unit-minerals u.csv --confusion c.csv --independent-readings";
    shell.json(&format!("new vectors.json --regions r.gpkg {tables}"));
    shell.json(&format!("new table.json --regions r.gpkg --priors p.csv {tables}"));

    let gains = |mission: &str| {
        let beliefs = shell.json(&format!("belief {mission}.json"));
        beliefs["regions"]
            .as_array()
            .unwrap()
            .iter()
            .map(|region| region["gain_bits"][1].as_f64().unwrap())
            .collect_vec()
    };
    for copy in ["vectors", "table"] {
        gains(copy)
            .into_iter()
            .zip_eq(gains("cuprite"))
            .for_each(|(found, expected)| assert_near(found, expected, 1e-9));
    }
}
