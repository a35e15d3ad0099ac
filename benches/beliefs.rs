//! How soon a changed prior reaches the heatmap and the gain curve, in the window, on the sample.
//!
//! It times the UI thread's part of a frame, which includes the upload to the GPU but not the
//! drawing there.

use std::time::Instant;

use egui::{Event, Modifiers, PointerButton};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use outcrop::gui::{App, Dialogs, Launch, Opening};
use outcrop::samples::Sample;
use outcrop::stats::BoxSummary;
use outcrop::work::Progress;

const CHANGES: usize = 80;

fn main() -> outcrop::Result<()> {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"));
    let mission = Sample::named("hydrothermal")?.write(folder, &Progress::default())?;
    let launch = Launch { opening: Some(Opening::File(mission)), dialogs: Dialogs::Typed };
    let builder = Harness::builder().with_size([1600.0, 900.0]).with_accessibility_check(false);
    let mut window = builder.wgpu().build_eframe(|context| App::new(context, launch));
    settle(&mut window);
    for label in ["Region 1", "Heatmap", "Gain of one more reading"] {
        window.get_by_label(label).click();
        settle(&mut window);
    }

    let bench = window.state().workbench().expect("the sample is open");
    let prior = bench.beliefs().expect("the model is learned").regions[&1].posterior.clone();
    let unit = outcrop::belief::most_probable(&prior).expect("there are units");
    let bar = window
        .get_by_role_and_label(egui::Role::Slider, &bench.mission().hypotheses.units[unit].name)
        .rect();
    let (pos, button, modifiers) =
        (bar.left_center() + egui::vec2(2.0, 0.0), PointerButton::Primary, Modifiers::NONE);
    window.hover_at(pos);
    window.event(Event::PointerButton { pos, button, pressed: true, modifiers });
    settle(&mut window);

    let (mut frames_ms, mut curves_ms) = (Vec::new(), Vec::new());
    for percent in 10..10 + CHANGES {
        window.hover_at(bar.lerp_inside([percent as f32 / 100.0, 0.5]));
        let began = Instant::now();
        window.step();
        frames_ms.push(began.elapsed().as_secs_f64() * 1e3);
        let beliefs = window.state().workbench().and_then(|bench| bench.provisional_beliefs().ok());
        let shown = beliefs.map(|beliefs| beliefs.regions[&1].posterior[unit]);
        assert_eq!(shown, Some(percent as f64 / 100.0), "the frame shows the new prior");
        wait_for_workers(&window);
        window.step();
        curves_ms.push(began.elapsed().as_secs_f64() * 1e3);
        window.render().expect("the frame can be drawn");
    }
    report("A changed prior to its heatmap, in the same frame", &frames_ms);
    report("A changed prior to its gain curve of 30 readings", &curves_ms);
    Ok(())
}

fn wait_for_workers(window: &Harness<'_, App>) {
    while !window.state().is_idle() {
        std::thread::sleep(std::time::Duration::from_micros(200));
    }
}

/// Each frame may start the work that the last one's results allow.
fn settle(window: &mut Harness<'_, App>) {
    for _ in 0..20 {
        window.step();
        wait_for_workers(window);
    }
}

fn report(what: &str, times_ms: &[f64]) {
    let median = BoxSummary::of(times_ms).map_or(f64::NAN, |summary| summary.median);
    let slowest = times_ms.iter().copied().fold(0.0, f64::max);
    println!("{what}: median {median:.1} ms, slowest of {CHANGES} {slowest:.1} ms");
}
