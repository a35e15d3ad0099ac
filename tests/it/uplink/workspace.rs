//! Three days in the window.

use egui::{Key, Modifiers, Pos2};
use itertools::Itertools;
use outcrop::geo::Pixel;
use outcrop::gui::Opening;
use outcrop::mission::Mission;

use super::{downlink_of, pixel, rows};
use crate::cli::{NEW_WORLD, Shell};
use crate::support::shared;
use crate::window::Window;

fn open(shell: &Shell) -> Window {
    shell.json(NEW_WORLD);
    let mut window = Window::new(Some(Opening::File(shell.path("world.json"))));
    window.click(&["Uplink"]);
    window
}

fn at(window: &Window, pixel: Pixel) -> Pos2 {
    let ([x, y], area) = (pixel.centre(), window.mission().study_area);
    window.on_map(x as f32 / area.width as f32, y as f32 / area.height as f32)
}

fn measured(window: &Window) -> Vec<Pixel> {
    let plan = window.bench().plan().unwrap();
    plan.traverse.waypoints.iter().filter(|stop| stop.measure).map(|stop| stop.pixel).collect()
}

#[test]
fn a_scientist_plans_edits_exports_and_imports_for_three_days() {
    let shell = Shell::new(&shared!(""));
    let mut window = open(&shell);
    for (field, text) in [("Days", "4"), ("Daily budget", "1900")] {
        window.click(&[field]);
        window.enter(text);
    }
    for day in 1..=3 {
        let removed = measured(&window)[3];
        window.click(&["Stops"]);
        window.drag(&[at(&window, removed)]);
        assert!(window.shows("It tells U"));
        window.key(Key::Delete);
        assert!(!measured(&window).contains(&removed));

        window.click(&["Export", "CSV", "Part to export", &format!("Day {day}"), "Export…"]);
        window.key(Key::Enter);
        let sent = rows(shell.path(&format!("world-day-{day}.csv")));
        let evening = pixel(sent.last().unwrap());
        assert_eq!(pixel(&sent[0]), window.mission().route.start.unwrap());

        // A change of mind after the uplink must not rewrite what the rover was told.
        window.click(&["Hypotheses"]);
        window.key(Key::U);
        window.drag(&[at(&window, pixel(&sent[1]))]);
        window.click(&["Uplink"]);
        assert!(window.shows("is stale, as the priors changed"));

        shell.write("back.csv", downlink_of(&sent, |index| format!("M{:02}", 1 + index % 3)));
        for expected in [format!("Day {day}"), "all of its measurements already".to_owned()] {
            window.click(&["Downlink", "Import measurements…"]);
            window.enter_path(&shell.path("back.csv"));
            assert!(window.shows(&expected) && window.shows("What changed"));
        }
        window.click(&["Dismiss"]);
        let mission = window.mission();
        assert_eq!(
            (mission.days.len(), mission.route.start, mission.route.calendar.days),
            (day, Some(evening), 4 - day)
        );
        assert_eq!(
            mission
                .plan_of(day - 1)
                .unwrap()
                .waypoints_of(day - 1)
                .unwrap()
                .iter()
                .map(|stop| stop.pixel)
                .collect_vec(),
            sent.iter().map(pixel).collect_vec()
        );
        assert!(mission.measurements.iter().all(|made| !measured(&window).contains(&made.pixel)));
    }

    let real = window.mission();
    window.click(&["Rehearsal"]);
    assert!(window.shows("The plan expected") && window.mission() == real);

    let (saved, beliefs, plan) =
        (window.bench().mission_to_save()(), window.bench().beliefs().unwrap(), measured(&window));
    window.press(Modifiers::COMMAND, Key::S);
    let reopened = Window::new(Some(Opening::File(shell.path("world.json"))));
    assert_eq!(Mission::open(&shell.path("world.json")).unwrap(), saved);
    assert_eq!(reopened.bench().beliefs().unwrap(), beliefs);
    assert_eq!(
        saved
            .plan
            .unwrap()
            .waypoints
            .iter()
            .filter(|stop| stop.measure)
            .map(|stop| stop.pixel)
            .collect_vec(),
        plan
    );
    shell.json("export world.json --format seqjson --out day-4.json");
}

#[test]
fn figures_follow_a_dragged_stop_and_a_drawn_route() {
    let shell = Shell::new(&shared!(""));
    let mut window = open(&shell);
    let (before, from) = (window.mission(), measured(&window)[12]);
    let to = Pixel::new(from.col, from.row + 14);
    window.hold(&[
        at(&window, from),
        at(&window, Pixel::new(from.col, from.row + 2)),
        at(&window, to),
    ]);
    window.settle();
    assert!(window.shows("over its budget") && window.mission() == before);
    window.key(Key::Escape);
    window.release(at(&window, to));
    assert!(!window.shows("over its budget") && window.mission() == before);

    let to = Pixel::new(from.col, from.row - 2);
    window.drag(&[at(&window, from), at(&window, to)]);
    assert!(measured(&window).contains(&to) && !measured(&window).contains(&from));
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.mission(), before);

    window.key(Key::D);
    window.drag(&[[0, 18], [0, 14], [0, 8]].map(|[col, row]| at(&window, Pixel::new(col, row))));
    assert!(window.shows("5.2 km of 6.04 km"));
    window.drag(&[at(&window, Pixel::new(0, 0))]);
    window.click(&["Export"]);
    assert!(
        window.shows("over its budget")
            && egui_kittest::kittest::NodeT::accesskit_node(&window.widget("Export…"))
                .is_disabled()
    );
}

#[test]
fn readings_are_typed_in_corrected_and_marked_as_missed() {
    let shell = Shell::new(&shared!(""));
    let mut window = open(&shell);
    let stops = measured(&window);
    window.click(&["Downlink", "Reading at the stop"]);
    for reading in ["M01", "M02", "Jarosite"] {
        window.enter(reading);
    }
    window.click(&["Mark as missed"]);
    let logged = |window: &Window| {
        let mission = window.mission();
        let readings =
            mission.measurements.iter().map(|made| (made.pixel, made.reading_name().to_owned()));
        (
            readings.collect_vec(),
            mission.days[0].missed.iter().map(|blank| blank.pixel).collect_vec(),
        )
    };
    let typed = |readings: &[&str]| {
        stops.iter().copied().zip(readings.iter().map(|&name| name.to_owned())).collect_vec()
    };
    assert_eq!(logged(&window), (typed(&["M01", "M02", "Jarosite"]), vec![stops[3]]));
    assert!(window.shows("A discovery") && window.shows("Where is the rover?"));

    window.click(&[&format!("Stop 2 at {}", stops[1]), "Reading at the stop"]);
    window.enter("M03");
    window.click(&["Mark as missed"]);
    assert_eq!(logged(&window), (typed(&["M01", "M03"]), vec![stops[3], stops[2]]));
    assert_eq!(window.mission().route.start, Some(stops[1]));

    let can_export = |window: &mut Window| {
        window.click(&["Export"]);
        !egui_kittest::kittest::NodeT::accesskit_node(&window.widget("Export…")).is_disabled()
    };
    assert!(!can_export(&mut window));
    window.click(&["Downlink"]);
    let truly = Pixel::new(5, 15);
    window.drag(&[at(&window, truly)]);
    window.click(&[&format!("It is at {truly}")]);
    assert_eq!(window.mission().days[0].ended_at, Some(truly));
    assert!(can_export(&mut window));
}

#[test]
fn a_days_view_outlives_a_table_with_fewer_units() {
    let shell = Shell::new(&shared!(""));
    let mut window = open(&shell);
    shell.write("back.csv", "col,row,reading\n0,18,M01\n5,15,M07\n9,9,M04\n");
    window.click(&["Downlink", "Import measurements…"]);
    window.enter_path(&shell.path("back.csv"));
    shell.write("fewer.csv", "unit,M01,M02\nonly,0.5,0.5\n");
    window.click(&["File", "Import", "Unit–mineral table…"]);
    window.enter_path(&shell.path("fewer.csv"));
    assert_eq!(window.mission().hypotheses.units.len(), 1);
    assert!(window.shows("What changed"));
}
