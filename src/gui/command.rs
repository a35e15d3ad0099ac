//! Everything that a menu, a shortcut or a button can ask for.

use egui::{Button, Context, Key, KeyboardShortcut, Modifiers, ThemePreference, Ui};

use itertools::Itertools;

use super::document::{Part, Workspace};
use super::tools::Tool;
use super::transfers::Raster;
use crate::analysis::TableKind;
use crate::mission::Import;
use crate::samples::Sample;
use crate::uplink::Format;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    Open,
    OpenSample(Sample),
    /// By its place among the recent missions.
    OpenRecent(usize),
    Guide,
    Save,
    SaveAs,
    Import(Import),
    /// Of the day with this number, or of all that the format holds.
    Export(Format, Option<i64>),
    ImportMeasurements,
    SaveTable(TableKind),
    SaveMeasurements,
    SaveRegions,
    SaveTargets,
    SaveVehicle,
    SaveRaster(Raster),
    SavePicture(Part),
    Close,
    Quit,
    Undo,
    Redo,
    NewRegion,
    RemoveTarget,
    DeleteRegion,
    NewGroundType,
    PinStop,
    RemoveStop,
    WholeScene,
    FitMap,
    ZoomIn,
    ZoomOut,
    Workspace(Workspace),
    Tool(Tool),
    PlayOrPause,
    StepBack,
    StepForward,
    Palette,
    Shortcuts,
    Theme(ThemePreference),
}

impl Command {
    pub const THEMES: [Self; 3] = [
        Self::Theme(ThemePreference::Dark),
        Self::Theme(ThemePreference::Light),
        Self::Theme(ThemePreference::System),
    ];

    /// Every command that means the same at any time.
    pub fn all() -> impl Iterator<Item = Self> {
        use Command::*;
        itertools::chain!(
            [
                Open,
                Save,
                SaveAs,
                Undo,
                Redo,
                NewRegion,
                RemoveTarget,
                DeleteRegion,
                NewGroundType,
                PinStop,
                RemoveStop,
                WholeScene
            ],
            super::document::Workspace::ALL.map(Workspace),
            [FitMap, ZoomIn, ZoomOut, PlayOrPause, StepBack, StepForward],
            super::tools::Tool::ALL.map(Tool),
            crate::mission::Import::ALL.map(Import),
            [ImportMeasurements],
            Format::ALL.map(|format| Export(format, None)),
            TableKind::ALL.map(SaveTable),
            Raster::ALL.map(SaveRaster),
            [
                SaveMeasurements,
                SaveRegions,
                SaveTargets,
                SaveVehicle,
                SavePicture(Part::Map),
                SavePicture(Part::Plots)
            ],
            Sample::all().iter().copied().map(OpenSample),
            Self::THEMES,
            [Guide, Palette, Shortcuts, Close, Quit],
        )
    }

    /// Its label where no menu around it says what kind it is.
    pub fn full_label(self) -> String {
        let kind = match self {
            Self::OpenSample(_) => "Open a sample",
            Self::Import(_) | Self::ImportMeasurements => "Import",
            Self::Export(..)
            | Self::SaveTable(_)
            | Self::SaveMeasurements
            | Self::SaveRegions
            | Self::SaveTargets
            | Self::SaveVehicle => "Export",
            Self::SaveRaster(_) => "Export as GeoTIFF",
            Self::SavePicture(_) => "Save as PNG",
            Self::Workspace(_) => "Workspace",
            Self::Tool(_) => "Tool",
            _ => return self.label(),
        };
        format!("{kind}: {}", self.label())
    }

    pub fn is_about_the_view(self) -> bool {
        use Command::*;
        matches!(
            self,
            Workspace(_)
                | FitMap
                | ZoomIn
                | ZoomOut
                | PlayOrPause
                | StepBack
                | StepForward
                | Palette
                | Shortcuts
                | Theme(_)
        )
    }

    pub fn label(self) -> String {
        let text = match self {
            Self::Open => "Open a scene or mission…",
            Self::OpenSample(sample) => sample.title,
            Self::OpenRecent(_) => "Open a recent mission",
            Self::Guide => "Guided first mission",
            Self::Palette => "Find a command…",
            Self::Shortcuts => "Keys and gestures…",
            Self::Theme(ThemePreference::Dark) => "Dark theme",
            Self::Theme(ThemePreference::Light) => "Light theme",
            Self::Theme(ThemePreference::System) => "The system's theme",
            Self::Save => "Save",
            Self::SaveAs => "Save as…",
            Self::Import(kind) => return format!("{}…", import_name(kind)),
            Self::SaveRaster(raster) => return format!("{}…", raster.title()),
            Self::PinStop => "Pin or unpin the stop",
            Self::RemoveStop => "Remove the stop",
            Self::Export(format, _) => return format!("{}…", format.title()),
            Self::ImportMeasurements => "Measurements…",
            Self::SaveTable(kind) => return format!("{}…", kind.title()),
            Self::SaveMeasurements => "Log of measurements…",
            Self::SaveRegions => "Regions as vectors…",
            Self::SaveTargets => "Targets as a table…",
            Self::SaveVehicle => "The vehicle…",
            Self::RemoveTarget => "Remove the target",
            Self::NewGroundType => "New ground type",
            Self::SavePicture(Part::Map) => "The main view…",
            Self::SavePicture(Part::Plots) => "The plots…",
            Self::Close => "Close mission",
            Self::Quit => "Quit",
            Self::Undo => "Undo",
            Self::Redo => "Redo",
            Self::NewRegion => "New region",
            Self::DeleteRegion => "Delete region",
            Self::WholeScene => "Study the whole scene",
            Self::FitMap => "Fit the study area",
            Self::ZoomIn => "Zoom in",
            Self::ZoomOut => "Zoom out",
            Self::Workspace(workspace) => workspace.name(),
            Self::Tool(tool) => tool.name(),
            Self::PlayOrPause => "Play or pause",
            Self::StepBack => "Step back",
            Self::StepForward => "Step forward",
        };
        text.to_owned()
    }

    pub fn shortcut(self) -> Option<KeyboardShortcut> {
        let (plain, control) = (Modifiers::NONE, Modifiers::COMMAND);
        let (modifiers, key) = match self {
            Self::Open => (control, Key::O),
            Self::Save => (control, Key::S),
            Self::SaveAs => (control | Modifiers::SHIFT, Key::S),
            Self::Close => (control, Key::W),
            Self::Quit => (control, Key::Q),
            Self::Undo => (control, Key::Z),
            Self::Redo => (control | Modifiers::SHIFT, Key::Z),
            Self::NewRegion => (plain, Key::N),
            Self::DeleteRegion | Self::RemoveStop | Self::RemoveTarget => (plain, Key::Delete),
            Self::PinStop => (plain, Key::I),
            Self::FitMap => (plain, Key::Home),
            Self::ZoomIn => (plain, Key::Plus),
            Self::ZoomOut => (plain, Key::Minus),
            Self::Workspace(workspace) => (plain, workspace.key()),
            Self::Tool(tool) => (plain, tool.key()),
            Self::PlayOrPause => (plain, Key::Space),
            Self::StepBack => (plain, Key::Comma),
            Self::StepForward => (plain, Key::Period),
            Self::Palette => (control, Key::K),
            Self::Shortcuts => (plain, Key::F1),
            Self::OpenSample(_)
            | Self::OpenRecent(_)
            | Self::Guide
            | Self::Theme(_)
            | Self::Import(_)
            | Self::Export(..)
            | Self::SaveRaster(_)
            | Self::ImportMeasurements
            | Self::SaveTable(_)
            | Self::SaveMeasurements
            | Self::SaveRegions
            | Self::SaveTargets
            | Self::SaveVehicle
            | Self::NewGroundType
            | Self::SavePicture(_)
            | Self::WholeScene => {
                return None;
            }
        };
        Some(KeyboardShortcut::new(modifiers, key))
    }

    /// The commands that `can_run` and whose shortcuts were pressed.
    pub fn pressed(context: &Context, can_run: impl Fn(Self) -> bool) -> Vec<Self> {
        let (is_typing, has_focus) =
            (context.text_edit_focused(), context.memory(|memory| memory.focused().is_some()));
        let is_free = |&(command, keys): &(Self, KeyboardShortcut)| match command {
            // A text field has an undo of its own, and Space presses the button that has the focus.
            Self::Undo | Self::Redo => !is_typing,
            Self::PlayOrPause => !has_focus,
            _ => !is_typing || keys.modifiers.command,
        };
        let is_down = |(_, keys): &(Self, KeyboardShortcut)| {
            context.input(|input| input.key_pressed(keys.logical_key))
        };
        let candidates = Self::all()
            .filter_map(|command| Some((command, command.shortcut()?)))
            .filter(is_down)
            .filter(is_free);
        // A shortcut with Shift goes before the same one without, which would also match.
        let in_order = candidates.sorted_by_key(|(_, keys)| !keys.modifiers.shift);
        in_order
            .filter(|(command, keys)| {
                can_run(*command) && context.input_mut(|input| input.consume_shortcut(keys))
            })
            .map(|(command, _)| command)
            .collect()
    }

    /// Its shortcut, as this system writes it.
    pub fn keys(self, context: &Context) -> Option<String> {
        self.shortcut().map(|keys| context.format_shortcut(&keys))
    }

    /// Its label and its shortcut.
    pub fn tooltip(self, ui: &Ui) -> String {
        self.keys(ui.ctx()).map_or(self.label(), |keys| format!("{} ({keys})", self.label()))
    }

    pub fn menu_item(self, ui: &Ui, label: String) -> Button<'static> {
        Button::new(label).shortcut_text(self.keys(ui.ctx()).unwrap_or_default())
    }
}

pub fn import_name(kind: Import) -> &'static str {
    match kind {
        Import::Regions => "Region map",
        Import::Units => "Unit map",
        Import::Minerals => "Mineral map",
        Import::Library => "Library",
        Import::Elevation => "Terrain model",
        Import::Image => "Further image",
        Import::Wavelengths => "List of wavelengths",
        Import::UnitMinerals => "Unit–mineral table",
        Import::Confusion => "Confusion table",
        Import::Priors => "Table of priors",
        Import::Targets => "Targets",
        Import::KeepOut => "Keep-out zones",
        Import::GroundTypes => "Ground types",
        Import::Vehicle => "Vehicle",
        Import::Reference => "Vector layer",
    }
}
