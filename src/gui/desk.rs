use std::path::{Path, PathBuf};

use egui::{Context, Key, Ui};

use super::command::Command;
use super::files::Errand;
use super::layers::Layers;
use super::notices::Notices;
use super::plan::{Focus, Tab};
use super::tools::Tools;
use crate::analysis::{Scenario, request};
use crate::disk::write_atomically;
use crate::geo::Pixel;
use crate::mission::{Edit, Mission, Output, RegionEdit};
use crate::raster::Label;
use crate::uplink::Format;
use crate::work::Progress;
use crate::workbench::{Lane, Outcome, Task, Unready, Workbench};
use crate::{Error, Result};

/// What all panels share: the workbench, what is selected, and the way to edit.
pub struct Desk {
    /// What the mission is called.
    pub name: String,
    pub bench: Workbench,
    pub layers: Layers,
    pub tools: Tools,
    pub focus: Focus,
    /// What simulations take the ground to be.
    pub scenario: Scenario,
    /// The pixel under the pointer.
    pub pointed: Option<Pixel>,
    /// The pixel whose spectrum is plotted.
    pub probe: Option<Pixel>,
    /// The site of the selected stop.
    pub stop: Option<Pixel>,
    /// Measurements are on their way in, and Uplink has yet to turn to them.
    pub has_downlink: bool,
    /// What buttons have asked for in this frame.
    pub commands: Vec<Command>,
    /// Where the plots are on the screen, without the controls above them.
    pub plots_place: egui::Rect,
    /// A file that a panel has asked for.
    pub errand: Option<Errand>,
    region: Option<Label>,
    unit: usize,
    mineral: usize,
    edits_on_their_way: Vec<Task<Edit>>,
    waiting: Vec<Waiting>,
    /// How the last edit of this frame went.
    outcome: Option<Result<()>>,
    refusal_on_show: Option<Error>,
    /// Escape was pressed, and the pointer has not been let go since.
    is_abandoned: bool,
}

type Waiting = Box<dyn FnMut(&mut Desk) -> Outcome<()>>;

impl Desk {
    pub fn new(name: String, bench: Workbench) -> Self {
        Self {
            name,
            stop: None,
            has_downlink: false,
            layers: Layers::new(bench.mission()),
            tools: Tools::default(),
            focus: Focus::default(),
            scenario: Scenario::default(),
            pointed: None,
            probe: None,
            commands: Vec::new(),
            plots_place: egui::Rect::ZERO,
            errand: None,
            region: None,
            unit: 0,
            mineral: 0,
            edits_on_their_way: Vec::new(),
            waiting: Vec::new(),
            outcome: None,
            refusal_on_show: None,
            is_abandoned: false,
            bench,
        }
    }

    /// A snapshot, which can be read while edits are made.
    pub fn mission(&self) -> Mission {
        self.bench.mission().clone()
    }

    /// The selected region, unless an undo has taken it away.
    pub fn region(&self) -> Option<Label> {
        self.region.filter(|id| self.bench.mission().regions.list.contains_key(id))
    }

    pub fn select_region(&mut self, id: Option<Label>) {
        self.region = id;
    }

    /// The unit that is painted, edited and shown as a heatmap. There is one unless there are none.
    pub fn unit(&self) -> Option<usize> {
        Some(self.unit.min(self.bench.mission().hypotheses.units.len().checked_sub(1)?))
    }

    pub fn select_unit(&mut self, unit: usize) {
        self.unit = unit;
    }

    /// The mineral whose examples are painted. There is one unless there are none.
    pub fn mineral(&self) -> Option<usize> {
        Some(self.mineral.min(self.bench.mission().hypotheses.minerals.len().checked_sub(1)?))
    }

    pub fn select_mineral(&mut self, mineral: usize) {
        self.mineral = mineral;
    }

    /// The selected target, unless an undo has taken it away.
    pub fn target(&self) -> Option<usize> {
        self.focus.target.filter(|&index| index < self.bench.mission().targets.len())
    }

    pub fn select_target(&mut self, index: Option<usize>) {
        self.focus.target = index;
        if index.is_some() {
            (self.focus.tab, self.region) = (Tab::Targets, None);
        }
    }

    /// The selected ground type, likewise.
    pub fn ground_type(&self) -> Option<usize> {
        self.focus.ground_type.filter(|&index| index < self.bench.mission().ground_types.list.len())
    }

    /// Whether the mission has come to need the controls for targets and ground.
    pub fn has_ground_controls(&self) -> bool {
        let mission = self.bench.mission();
        mission.sources.elevation.is_some()
            || mission.route.targets_only
            || !(mission.targets.is_empty() && mission.ground_types.list.is_empty())
            || self.focus.tab != Tab::Route
    }

    /// Applies an edit as part of the gesture in progress. A refusal is shown as a notice.
    pub fn edit(&mut self, edit: impl Into<Edit>) {
        if !self.is_abandoned {
            self.outcome = Some(self.bench.history.apply(edit));
        }
    }

    /// Applies the edit that a control gave, if it gave one.
    pub fn edit_if(&mut self, edit: Option<impl Into<Edit>>) {
        edit.into_iter().for_each(|edit| self.edit(edit));
    }

    /// Applies an edit that was typed, or says why the text makes none.
    pub fn try_edit(&mut self, edit: Result<Edit>) {
        match edit {
            Ok(edit) => self.edit(edit),
            Err(error) => self.outcome = Some(Err(error)),
        }
    }

    /// Why a format cannot be exported now.
    pub fn export_obstacle(&self, format: Format) -> Option<String> {
        if format == Format::HypothesisMap {
            return None;
        } else if request(self.bench.mission()).is_err() {
            return Some("Set a start and a goal in the Plan workspace first".to_owned());
        }
        if let Some(doubt) =
            self.bench.mission().doubt_in_words().filter(|_| format.commands_rover())
        {
            return Some(format!("Say where the rover is in the Downlink view first: {doubt}"));
        }
        let fault = match self.bench.plan() {
            Ok(plan) => plan.fault.clone(),
            Err(Unready::Failed(error)) => Some(error),
            Err(Unready::Working) => None,
        };
        format
            .check_body(self.bench.body().as_deref())
            .err()
            .or(fault)
            .map(|error| super::widgets::sentence(&error))
    }

    /// Has a worker make an edit that takes time, and applies it when it is ready.
    pub fn edit_later(
        &mut self,
        name: &'static str,
        make: impl FnOnce(&Mission, &Progress) -> Result<Edit> + Send + 'static,
    ) {
        let mission = self.mission();
        self.edits_on_their_way.push(
            self.bench.pool.spawn(Lane::Medium, name, move |progress| make(&mission, progress)),
        );
    }

    /// Does something as soon as a result that it needs is ready. If that fails, a notice says why.
    pub fn when<T: 'static>(
        &mut self,
        ask: impl Fn(&Workbench) -> Outcome<T> + 'static,
        then: impl FnOnce(&mut Self, T) + 'static,
    ) {
        let mut then = Some(then);
        self.waiting.push(Box::new(move |desk| {
            let ready = ask(&desk.bench)?;
            then.take().expect("it is dropped once it has run")(desk, ready);
            Ok(())
        }));
    }

    /// Asks where to write a file, and has a worker write it. `ending` follows the mission's name.
    pub fn save_file(
        &mut self,
        title: &str,
        ending: &str,
        write: impl FnOnce(&Path, &Progress) -> Result<()> + Send + 'static,
    ) {
        self.save_output(Output::Derived, title, ending, write);
    }

    /// The same for a file that may replace more than a derived one may.
    pub fn save_output(
        &mut self,
        output: Output,
        title: &str,
        ending: &str,
        write: impl FnOnce(&Path, &Progress) -> Result<()> + Send + 'static,
    ) {
        self.errand = Some(Errand::Write(title.into(), ending.into(), output, Box::new(write)));
    }

    /// Asks which file to read. `take` gets its path on the UI thread.
    pub fn open_file(&mut self, title: &str, take: impl FnOnce(&mut Self, PathBuf) + 'static) {
        self.errand = Some(Errand::Read(title.to_owned(), Box::new(take)));
    }

    /// The same for text that is ready.
    pub fn save_text(&mut self, title: &str, ending: &str, text: String) {
        self.save_file(title, ending, move |path, _| write_atomically(path, text.as_bytes()));
    }

    /// Adds a region and selects it.
    pub fn add_region(&mut self) -> Option<Label> {
        self.region = self.bench.mission().regions.next_id().ok();
        self.edit(RegionEdit::Add);
        self.region()
    }

    /// A button that asks for a command.
    pub fn button(&mut self, ui: &mut Ui, button: impl egui::Widget, command: Command) {
        if ui.add(button).on_hover_text(command.tooltip(ui)).clicked() {
            self.commands.push(command);
        }
    }

    /// The same as an icon.
    pub fn icon_button(&mut self, ui: &mut Ui, icon: &str, command: Command) {
        let side = super::theme::ROW_HEIGHT;
        self.button(
            ui,
            |ui: &mut Ui| super::widgets::icon_button(ui, icon, &command.label(), false, side),
            command,
        );
    }

    pub fn begin_frame(&mut self, context: &Context) {
        let (pressed, down, escape) = context.input(|input| {
            (input.pointer.any_pressed(), input.pointer.any_down(), input.key_pressed(Key::Escape))
        });
        self.pointed = None;
        if pressed {
            self.bench.history.commit();
        }
        if escape {
            self.bench.history.abandon();
            self.tools.abandon();
            self.is_abandoned = down;
        }
        if !down {
            self.take_in_edits();
        }
    }

    /// Ends the gesture once the pointer is up and no text is being typed.
    pub fn end_frame(&mut self, context: &Context, notices: &mut Notices) {
        if !context.input(|input| input.pointer.any_down()) {
            self.is_abandoned = false;
            if !context.text_edit_focused() && self.bench.history.commit() {
                context.request_repaint();
            }
        }
        self.follow_waiting();
        let Some(outcome) = self.outcome.take() else { return };
        self.refusal_on_show.iter().for_each(|refusal| notices.withdraw(refusal));
        self.refusal_on_show = outcome.err().inspect(|refusal| notices.failed(refusal));
        // Panels that were drawn before the edit are out of date.
        context.request_repaint();
    }

    fn follow_waiting(&mut self) {
        for mut waiting in std::mem::take(&mut self.waiting) {
            match waiting(self) {
                Ok(()) => {}
                Err(Unready::Working) => self.waiting.push(waiting),
                Err(Unready::Failed(error)) => self.outcome = Some(Err(error)),
            }
        }
    }

    /// In the order in which they were asked for, each as an undo step of its own.
    fn take_in_edits(&mut self) {
        while let Some(edit) = self.edits_on_their_way.first_mut().and_then(Task::take) {
            self.edits_on_their_way.remove(0);
            self.bench.history.commit();
            let outcome = edit.and_then(|edit| self.bench.history.apply(edit));
            self.outcome = Some(self.outcome.take().unwrap_or(Ok(())).and(outcome));
            self.bench.history.commit();
        }
    }
}
