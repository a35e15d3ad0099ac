//! Drives the window by pointer and keyboard, finding widgets by their labels.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Role, Vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node};
use outcrop::gui::{App, Dialogs, Launch, Opening};
use outcrop::mission::Mission;
use outcrop::workbench::Workbench;

pub struct Window {
    pub harness: Harness<'static, App>,
}

impl Window {
    pub fn new(opening: Option<Opening>) -> Self {
        Self::launch(Launch { opening, ..Launch::default() }, [1600.0, 1000.0])
    }

    /// It keeps its drafts under `folder`.
    pub fn autosaving(file: Option<PathBuf>, folder: &Path) -> Self {
        let (opening, data_folder) = (file.map(Opening::File), Some(folder.join("data")));
        Self::launch(Launch { opening, data_folder, ..Launch::default() }, [1600.0, 1000.0])
    }

    pub fn wait_for_autosave(&mut self) {
        std::thread::sleep(Duration::from_millis(2100));
        self.settle();
    }

    pub fn launch(launch: Launch, size: [f32; 2]) -> Self {
        let launch = Launch { dialogs: Dialogs::Typed, ..launch };
        let builder = Harness::builder().with_size(size).with_step_dt(0.1).wgpu();
        let mut window =
            Self { harness: builder.build_eframe(|context| App::new(context, launch)) };
        window.settle();
        window
    }

    pub fn bench(&self) -> &Workbench {
        self.harness.state().workbench().expect("a mission is open")
    }

    pub fn mission(&self) -> Mission {
        self.bench().mission().clone()
    }

    /// Runs frames until several in a row have found no work running.
    pub fn settle(&mut self) {
        let (began, mut idle_frames) = (Instant::now(), 0);
        while idle_frames < 4 {
            assert!(began.elapsed() < Duration::from_secs(300), "the work does not end");
            let was_idle = self.harness.state().is_idle();
            self.harness.step();
            let is_idle = was_idle && self.harness.state().is_idle();
            idle_frames = if is_idle { idle_frames + 1 } else { 0 };
            if !is_idle {
                std::thread::sleep(Duration::from_millis(5));
            }
        }
    }

    /// The last widget with this label that can be clicked.
    #[track_caller]
    pub fn widget(&self, label: &str) -> Node<'_> {
        self.find(label, |role| ![Role::Label, Role::Slider].contains(&role))
    }

    #[track_caller]
    pub fn slider(&self, label: &str) -> Node<'_> {
        self.find(label, |role| role == Role::Slider)
    }

    #[track_caller]
    fn find(&self, label: &str, has_role: fn(Role) -> bool) -> Node<'_> {
        let is_named = |node: &Node<'_>| {
            node.accesskit_node()
                .label()
                .is_some_and(|own| own.trim_end_matches([' ', '⏵']) == label)
        };
        let mut widgets = self.harness.query_all_by(move |node| has_role(node.role()));
        widgets.rfind(is_named).unwrap_or_else(|| panic!("there is no \"{label}\""))
    }

    pub fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    /// Clicks one widget after another, as through a menu.
    #[track_caller]
    pub fn click(&mut self, labels: &[&str]) {
        for label in labels {
            self.widget(label).scroll_to_me();
            self.harness.run_steps(4);
            self.widget(label).click();
            self.settle();
        }
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    pub fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    /// Replaces the text of the field that has the focus, and confirms it.
    pub fn enter(&mut self, text: &str) {
        self.press(Modifiers::COMMAND, Key::A);
        self.harness.event(Event::Text(text.to_owned()));
        self.key(Key::Enter);
    }

    pub fn enter_path(&mut self, path: &Path) {
        self.enter(path.to_str().unwrap());
    }

    /// Where a share of the study area's width and height is, while the map fits it.
    pub fn on_map(&self, across: f32, down: f32) -> Pos2 {
        let (map, area) = (self.widget("Map").rect().shrink(8.0), self.mission().study_area);
        let size = Vec2::new(area.width as f32, area.height as f32);
        map.center() + size * (map.size() / size).min_elem() * Vec2::new(across - 0.5, down - 0.5)
    }

    /// Presses at the first point, moves through the others and keeps holding.
    pub fn hold(&mut self, points: &[Pos2]) {
        self.harness.hover_at(points[0]);
        self.button(points[0], true);
        points[1..].iter().for_each(|&point| self.harness.hover_at(point));
        self.harness.step();
    }

    pub fn release(&mut self, at: Pos2) {
        self.button(at, false);
        self.settle();
    }

    /// With one point, this is a click.
    pub fn drag(&mut self, points: &[Pos2]) {
        self.hold(points);
        self.release(points[points.len() - 1]);
    }

    /// The same, by shares of the study area.
    pub fn drag_on_map(&mut self, points: &[[f32; 2]]) {
        self.drag(
            &points.iter().map(|&[across, down]| self.on_map(across, down)).collect::<Vec<_>>(),
        );
    }

    pub fn colour_at(&mut self, point: Pos2) -> [u8; 4] {
        self.harness.remove_cursor();
        self.settle();
        self.harness.render().unwrap().get_pixel(point.x as u32, point.y as u32).0
    }

    fn button(&self, pos: Pos2, pressed: bool) {
        let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
        self.harness.event(Event::PointerButton { pos, button, pressed, modifiers });
    }
}
