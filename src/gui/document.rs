use std::path::PathBuf;

use egui::{CentralPanel, Key, Panel, Rect, ScrollArea, Ui};

use super::command::Command;
use super::compare::ComparePanels;
use super::desk::Desk;
use super::guide::Guide;
use super::hypotheses::HypothesesPanels;
use super::map::Map;
use super::notices::Notices;
use super::novelty::NoveltyPanels;
use super::plan::{PlanPanels, Tab};
use super::tools::Tool;
use super::transfers::Raster;
use super::uplink::UplinkPanels;
use super::{layers, theme, tools, transfers, trouble};
use crate::disk::{Watched, file_stem, folder_of};
use crate::mission::{Edit, GroundTypeEdit, Mission, RegionEdit, TargetEdit};
use crate::render::Gpu;
use crate::workbench::{Pool, Workbench};

/// An open mission, and the panels around its map.
pub struct Document {
    pub desk: Desk,
    /// Where it was last saved, or opened from.
    pub home: Option<Watched>,
    pub workspace: Workspace,
    map_place: Rect,
    pub guide: Option<Guide>,
    /// What its file holds, unless it was recovered from a draft.
    saved: Option<Mission>,
    map: Map,
    /// In the order of [`Workspace::ALL`].
    panels: [Box<dyn Panels>; Workspace::ALL.len()],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workspace {
    Hypotheses,
    Plan,
    Compare,
    Novelty,
    Uplink,
}

/// A part of the window that can be saved as a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Map,
    Plots,
}

/// What a workspace puts around and on the map.
pub trait Panels {
    fn inspector(&mut self, ui: &mut Ui, desk: &mut Desk);
    fn plots(&mut self, ui: &mut Ui, desk: &mut Desk);
    fn map(&mut self, ui: &mut Ui, desk: &mut Desk, map: &mut Map);
    /// A command that means something only in some workspaces.
    fn run(&mut self, _command: Command, _desk: &mut Desk) {}
}

impl Workspace {
    pub const ALL: [Self; 5] =
        [Self::Hypotheses, Self::Plan, Self::Compare, Self::Novelty, Self::Uplink];

    pub fn name(self) -> &'static str {
        match self {
            Self::Hypotheses => "Hypotheses",
            Self::Plan => "Plan",
            Self::Compare => "Compare",
            Self::Novelty => "Novelty",
            Self::Uplink => "Uplink",
        }
    }

    pub fn key(self) -> Key {
        [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5][self as usize]
    }

    pub fn tools(self) -> &'static [Tool] {
        use Tool::*;
        match self {
            Self::Hypotheses => &[
                Select, Brush, Polygon, Lasso, Fill, Wand, Eraser, Split, Prior, Example,
                StudyArea, Align,
            ],
            Self::Plan => &[Select, Start, Goal, Stop, KeepOut, Allow, Target, Ground],
            Self::Compare => &[Select, Start, Goal, Stop, KeepOut, Allow],
            Self::Novelty => &[Select, Start, Goal, Stop, KeepOut, Allow, StudyArea],
            Self::Uplink => &[Select, EditStops, Draw, Start, Goal, KeepOut, Allow],
        }
    }

    fn panels(self) -> Box<dyn Panels> {
        match self {
            Self::Hypotheses => Box::<HypothesesPanels>::default(),
            Self::Plan => Box::<PlanPanels>::default(),
            Self::Compare => Box::<ComparePanels>::default(),
            Self::Novelty => Box::<NoveltyPanels>::default(),
            Self::Uplink => Box::<UplinkPanels>::default(),
        }
    }
}

impl Document {
    pub fn new(
        mission: Mission,
        name: String,
        home: Option<Watched>,
        pool: Pool,
        gpu: &Gpu,
    ) -> Self {
        // Terrain alone has nothing to form a hypothesis from.
        let is_for_driving = mission.sources.scene.is_none()
            && mission.sources.elevation.is_some()
            && mission.regions.list.is_empty();
        Self {
            map: Map::new(gpu),
            saved: Some(mission.clone()),
            guide: None,
            desk: Desk::new(name, Workbench::new(mission, pool)),
            home,
            workspace: if is_for_driving { Workspace::Plan } else { Workspace::Hypotheses },
            map_place: Rect::ZERO,
            panels: Workspace::ALL.map(Workspace::panels),
        }
    }

    pub fn title(&self) -> String {
        format!("{}{}", self.desk.name, if self.has_unsaved_changes() { " (edited)" } else { "" })
    }

    pub fn has_unsaved_changes(&self) -> bool {
        Some(self.desk.bench.mission()) != self.saved.as_ref()
    }

    /// Whether closing it would lose edits or training.
    pub fn has_unsaved_work(&self) -> bool {
        self.has_unsaved_changes() || self.desk.bench.has_unsaved_model()
    }

    pub fn mark_saved(&mut self, home: Watched, mission: Mission) {
        self.desk.name = file_stem(&home.path);
        (self.home, self.saved) = (Some(home), Some(mission));
    }

    pub fn mark_unsaved(&mut self) {
        self.saved = None;
    }

    /// A name for a file of this mission's, in its folder if it has one.
    pub fn suggested_path(&self, ending: &str) -> PathBuf {
        let folder = self.home.as_ref().map(|home| folder_of(&home.path).to_owned());
        let folder = folder.or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        folder.join(self.desk.name.replace(" (simulated)", "-simulated") + ending)
    }

    pub fn place_of(&self, part: Part) -> Rect {
        match part {
            Part::Map => self.map_place,
            Part::Plots => self.desk.plots_place,
        }
    }

    /// Why a command cannot be run now.
    pub fn obstacle(&self, command: Command) -> Option<String> {
        let (history, mission) = (&self.desk.bench.history, self.desk.bench.mission());
        let (is_blocked, reason) = match command {
            Command::Undo => (history.undo_name().is_none(), "There is nothing to undo"),
            Command::Redo => (history.redo_name().is_none(), "There is nothing to redo"),
            Command::DeleteRegion if self.workspace == Workspace::Uplink => {
                (true, "Regions are deleted in the other workspaces")
            }
            Command::DeleteRegion => (self.desk.region().is_none(), "Select a region first"),
            Command::RemoveTarget => (
                self.workspace != Workspace::Plan || self.desk.target().is_none(),
                "Select a target in the Plan workspace first",
            ),
            Command::SaveTargets => (mission.targets.is_empty(), "There are no targets"),
            Command::WholeScene => {
                (mission.study_area == mission.grid.bounds(), "The study area is the whole scene")
            }
            Command::RemoveStop | Command::PinStop => (
                self.workspace != Workspace::Uplink || self.desk.stop.is_none(),
                "Select a stop in the Uplink workspace first",
            ),
            Command::SaveRaster(Raster::Minerals) => {
                (!self.desk.bench.can_read(), "There is no way to recognise minerals yet")
            }
            Command::Export(format, _) => return self.desk.export_obstacle(format),
            _ => return None,
        };
        is_blocked.then(|| reason.to_owned())
    }

    pub fn run(&mut self, command: Command) {
        let desk = &mut self.desk;
        match command {
            Command::Undo => desk.bench.history.undo(),
            Command::Redo => desk.bench.history.redo(),
            Command::NewRegion => {
                desk.add_region();
                let tool = Some(desk.tools.active())
                    .filter(|tool| tool.paints_regions())
                    .unwrap_or(Tool::Brush);
                self.run(Command::Tool(tool));
            }
            Command::DeleteRegion => desk.edit_if(desk.region().map(RegionEdit::Delete)),
            Command::RemoveTarget => {
                desk.edit_if(desk.target().map(TargetEdit::Remove));
                desk.select_target(None);
            }
            Command::NewGroundType => {
                desk.focus.ground_type = Some(desk.bench.mission().ground_types.list.len());
                desk.edit(GroundTypeEdit::Add);
                self.run(Command::Tool(Tool::Ground));
            }
            Command::Tool(Tool::Ground) if desk.bench.mission().ground_types.list.is_empty() => {
                self.run(Command::NewGroundType);
            }
            Command::WholeScene => desk.edit(Edit::StudyArea(desk.bench.mission().grid.bounds())),
            Command::Import(kind) => transfers::import(desk, kind),
            Command::ImportMeasurements => transfers::import_measurements(desk),
            Command::SaveTable(kind) => transfers::save_table(desk, kind),
            Command::SaveRaster(raster) => transfers::save_raster(desk, raster),
            Command::SaveMeasurements => transfers::save_measurements(desk),
            Command::SaveRegions => transfers::save_regions(desk),
            Command::SaveTargets => transfers::save_targets(desk),
            Command::SaveVehicle => transfers::save_vehicle(desk),
            Command::FitMap | Command::ZoomIn | Command::ZoomOut => self.map.run(command),
            Command::Workspace(workspace) => {
                let is_arriving = std::mem::replace(&mut self.workspace, workspace) != workspace;
                if is_arriving && workspace == Workspace::Uplink {
                    desk.tools.pick(Tool::EditStops);
                } else if is_arriving {
                    desk.tools.pick(Tool::Select);
                }
            }
            Command::Tool(tool) => {
                let mut homes = [self.workspace].into_iter().chain(Workspace::ALL);
                self.workspace = homes
                    .find(|home| home.tools().contains(&tool))
                    .expect("every tool has a workspace");
                desk.tools.pick(tool);
                match tool {
                    Tool::Prior => layers::show_beliefs(desk),
                    Tool::Target => {
                        desk.focus.tab = Tab::Targets;
                        layers::show(desk, &layers::Targets);
                    }
                    Tool::Ground => {
                        desk.focus.tab = Tab::Ground;
                        layers::show(desk, &layers::GroundTypeLayer);
                    }
                    Tool::Align => tools::show_aligned(desk),
                    _ => {}
                }
            }
            command => {
                // Beliefs are what a simulated traverse changes.
                if matches!(self.workspace, Workspace::Plan | Workspace::Compare) {
                    layers::show_beliefs(desk);
                }
                self.panels[self.workspace as usize].run(command, desk);
            }
        }
    }

    /// The map comes last, so that it shows the edits of this very frame.
    pub fn show(&mut self, ui: &mut Ui, notices: &mut Notices) {
        let (desk, panels) = (&mut self.desk, &mut self.panels[self.workspace as usize]);
        desk.begin_frame(ui.ctx());
        let left = Panel::left("tools").resizable(false).exact_size(theme::TOOLS_WIDTH);
        scrolling(ui, left, "tools", |ui| {
            self.guide.take_if(|guide| !guide.show(ui, desk));
            tools::panel(ui, desk, self.workspace.tools());
            layers::panel(ui, desk, self.workspace != Workspace::Hypotheses);
        });
        let width = theme::INSPECTOR_WIDTH;
        let right = Panel::right("inspector").default_size(width).size_range(width..=1.5 * width);
        scrolling(ui, right, self.workspace.name(), |ui| panels.inspector(ui, desk));

        let heights = 0.75 * theme::PLOTS_HEIGHT..=ui.available_height() * 0.7;
        let bottom = Panel::bottom("plots")
            .resizable(true)
            .default_size(theme::PLOTS_HEIGHT)
            .size_range(heights);
        bottom.frame(theme::panel().inner_margin(theme::GAP)).show(ui, |ui| {
            ui.take_available_space();
            desk.plots_place = ui.max_rect().expand(theme::GAP);
            panels.plots(ui, desk);
        });
        trouble::show(ui, desk);
        self.map_place = ui.available_rect_before_wrap();
        CentralPanel::no_frame().show(ui, |ui| panels.map(ui, desk, &mut self.map));
        desk.end_frame(ui.ctx(), notices);
    }
}

fn scrolling(ui: &mut Ui, panel: Panel, id: &str, contents: impl FnOnce(&mut Ui)) {
    panel.frame(theme::panel().inner_margin(0)).show(ui, |ui| {
        ScrollArea::vertical()
            .id_salt(id)
            .auto_shrink(false)
            .show(ui, |ui| theme::panel().show(ui, contents));
    });
}
