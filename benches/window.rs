//! What a frame takes of the UI thread, on the sample: laying out, tessellating and uploading to
//! the GPU, but not the drawing there.

use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use outcrop::gui::{App, Launch, Opening};
use outcrop::samples::Sample;
use outcrop::stats::BoxSummary;
use outcrop::work::Progress;

type Window = Harness<'static, App>;

const CHANGES: usize = 80;
const FRAMES: usize = 600;
const FRAME: Duration = Duration::from_micros(16_667);

/// Takes the path of another mission to time panning and painting on.
fn main() -> outcrop::Result<()> {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"));
    let other = std::env::args().skip(1).find(|word| !word.starts_with('-')).map(Into::into);
    let is_sample = other.is_none();
    let mission = other
        .map_or_else(|| Sample::named("hydrothermal")?.write(folder, &Progress::default()), Ok)?;
    let launch = Launch { opening: Some(Opening::File(mission)), ..Launch::default() };
    let builder = Harness::builder().with_size([1600.0, 900.0]).with_accessibility_check(false);
    let window = &mut builder
        .with_step_dt(FRAME.as_secs_f32())
        .wgpu()
        .build_eframe(|context| App::new(context, launch));
    settle(window);
    if is_sample {
        changed_priors(window);
    }

    [Key::Plus, Key::Plus].into_iter().for_each(|key| press(window, key));
    time_drag(window, "Panning");
    press(window, Key::Home);
    press(window, Key::B);
    (0..13).for_each(|_| press(window, Key::CloseBracket));
    time_drag(window, "Painting with a 500 px brush");
    window.key_press_modifiers(Modifiers::COMMAND, Key::Z);
    press(window, Key::V);
    if is_sample {
        seven_planners(window);
        training(window);
    }
    Ok(())
}

fn time_drag(window: &mut Window, what: &str) {
    let middle = window.get_by_label("Map").rect().center();
    let at = |frame: usize| {
        middle + vec2(300.0 * (frame as f32 / 23.0).sin(), 200.0 * (frame as f32 / 37.0).sin())
    };
    button(window, middle, true);
    time_frames(window, what, |window, frame| window.hover_at(at(frame)));
    button(window, at(FRAMES), false);
}

fn seven_planners(window: &mut Window) {
    press(window, Key::Num3);
    for planner in outcrop::traverse::Planner::ALL {
        let is_off = |node: &egui_kittest::Node<'_>| {
            egui_kittest::kittest::NodeT::accesskit_node(node).toggled()
                != Some(egui::accesskit::Toggled::True)
        };
        window
            .query_by_role_and_label(egui::Role::CheckBox, planner.name())
            .filter(is_off)
            .inspect(|row| row.click());
        settle(window);
    }
    window.key_press(Key::Space);
    time_frames(window, "Animating seven planners", |_, _| {});
}

fn training(window: &mut Window) {
    press(window, Key::Num4);
    window.get_by_label("Start training").click();
    time_frames(window, "Training", |_, _| {});
    assert!(!window.state().is_idle(), "the training is still running");
}

/// Sixty frames a second, so that workers get the share of the machine that they really have.
fn time_frames(window: &mut Window, what: &str, act: impl Fn(&Window, usize)) {
    let mut times_ms = Vec::new();
    for frame in 0..FRAMES {
        act(window, frame);
        let began = Instant::now();
        window.step();
        std::hint::black_box(window.ctx.tessellate(window.output().shapes.clone(), 1.0));
        times_ms.push(began.elapsed().as_secs_f64() * 1e3);
        std::thread::sleep(FRAME.saturating_sub(began.elapsed()));
    }
    report(what, &times_ms);
}

fn changed_priors(window: &mut Window) {
    for label in ["Region 1", "Heatmap", "Gain of one more reading"] {
        window.get_by_label(label).click();
        settle(window);
    }

    let bench = window.state().workbench().expect("the sample is open");
    let prior = bench.beliefs().expect("the model is learned").regions[&1].posterior.clone();
    let unit = outcrop::belief::most_probable(&prior).expect("there are units");
    let bar = window
        .get_by_role_and_label(egui::Role::Slider, &bench.mission().hypotheses.units[unit].name)
        .rect();
    button(window, bar.left_center() + vec2(2.0, 0.0), true);

    let (mut frames_ms, mut curves_ms) = (Vec::new(), Vec::new());
    for percent in 10..10 + CHANGES {
        window.hover_at(bar.lerp_inside([percent as f32 / 100.0, 0.5]));
        let began = Instant::now();
        window.step();
        frames_ms.push(began.elapsed().as_secs_f64() * 1e3);
        let beliefs = window.state().workbench().and_then(|bench| bench.provisional_beliefs().ok());
        let shown = beliefs.map(|beliefs| beliefs.regions[&1].posterior[unit]);
        assert_eq!(shown, Some(percent as f64 / 100.0), "the frame shows the new prior");
        wait_for_workers(window);
        window.step();
        curves_ms.push(began.elapsed().as_secs_f64() * 1e3);
        window.render().expect("the frame can be drawn");
    }
    button(window, bar.center(), false);
    report("A changed prior to its heatmap, in the same frame", &frames_ms);
    report("A changed prior to its gain curve of 30 readings", &curves_ms);
}

fn press(window: &mut Window, key: Key) {
    window.key_press(key);
    settle(window);
}

fn button(window: &mut Window, pos: Pos2, pressed: bool) {
    window.hover_at(pos);
    window.event(Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    });
    settle(window);
}

fn wait_for_workers(window: &Window) {
    while !window.state().is_idle() {
        std::thread::sleep(Duration::from_micros(200));
    }
}

/// Each frame may start the work that the last one's results allow.
fn settle(window: &mut Window) {
    for _ in 0..20 {
        window.step();
        wait_for_workers(window);
    }
}

/// Prints the median, the 99th percentile and the slowest.
fn report(what: &str, times_ms: &[f64]) {
    let median = BoxSummary::of(times_ms).map_or(f64::NAN, |summary| summary.median);
    let mut sorted = times_ms.to_vec();
    sorted.sort_by(f64::total_cmp);
    let (count, most) = (sorted.len(), sorted[(sorted.len() * 99).div_ceil(100) - 1]);
    println!("{what}\t{median:.1} ms\t{most:.1} ms\t{:.1} ms", sorted[count - 1]);
}
