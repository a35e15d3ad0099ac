//! Everything that a menu, a shortcut or a button can ask for.

use egui::{Button, Context, Key, KeyboardShortcut, Modifiers, Ui};

use super::document::{Part, Workspace};
use super::tools::Tool;
use crate::analysis::TableKind;
use crate::mission::Import;
use crate::samples::Sample;
use crate::uplink::Format;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    Open,
    OpenSample(Sample),
    Save,
    SaveAs,
    Import(Import),
    Export(Format),
    ImportMeasurements,
    SaveTable(TableKind),
    SaveRegions,
    SavePicture(Part),
    Close,
    Quit,
    Undo,
    Redo,
    NewRegion,
    DeleteRegion,
    WholeScene,
    FitMap,
    ZoomIn,
    ZoomOut,
    Workspace(Workspace),
    Tool(Tool),
    PlayOrPause,
    StepBack,
    StepForward,
}

impl Command {
    pub fn label(self) -> String {
        let text = match self {
            Self::Open => "Open a scene or mission…",
            Self::OpenSample(sample) => sample.title,
            Self::Save => "Save",
            Self::SaveAs => "Save as…",
            Self::Import(kind) => return format!("{}…", import_name(kind)),
            Self::Export(format) => return format!("{}…", format.title()),
            Self::ImportMeasurements => "Measurements…",
            Self::SaveTable(kind) => return format!("{}…", kind.title()),
            Self::SaveRegions => "Regions as vectors…",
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
            Self::DeleteRegion => (plain, Key::Delete),
            Self::FitMap => (plain, Key::Home),
            Self::ZoomIn => (plain, Key::Plus),
            Self::ZoomOut => (plain, Key::Minus),
            Self::Workspace(workspace) => (plain, workspace.key()),
            Self::Tool(tool) => (plain, tool.key()),
            Self::PlayOrPause => (plain, Key::Space),
            Self::StepBack => (plain, Key::Comma),
            Self::StepForward => (plain, Key::Period),
            Self::OpenSample(_)
            | Self::Import(_)
            | Self::Export(_)
            | Self::ImportMeasurements
            | Self::SaveTable(_)
            | Self::SaveRegions
            | Self::SavePicture(_)
            | Self::WholeScene => {
                return None;
            }
        };
        Some(KeyboardShortcut::new(modifiers, key))
    }

    /// The commands whose shortcuts were pressed.
    pub fn pressed(context: &Context) -> Vec<Self> {
        // A shortcut with Shift goes before the same one without, which would also match.
        let anywhere = [Self::Open, Self::SaveAs, Self::Save, Self::Close, Self::Quit];
        let edits = [Self::Redo, Self::Undo, Self::NewRegion, Self::DeleteRegion];
        let views = [
            Self::FitMap,
            Self::ZoomIn,
            Self::ZoomOut,
            Self::PlayOrPause,
            Self::StepBack,
            Self::StepForward,
        ];
        let choices =
            Workspace::ALL.map(Self::Workspace).into_iter().chain(Tool::ALL.map(Self::Tool));
        let is_typing = context.text_edit_focused();
        let outside_text = edits.into_iter().chain(views).chain(choices).filter(|_| !is_typing);
        // Space presses the button that has the focus.
        let has_focus = context.memory(|memory| memory.focused().is_some());
        let outside_text =
            outside_text.filter(|&command| !(has_focus && command == Self::PlayOrPause));
        let is_pressed = |command: &Self| {
            command
                .shortcut()
                .is_some_and(|keys| context.input_mut(|input| input.consume_shortcut(&keys)))
        };
        anywhere.into_iter().chain(outside_text).filter(is_pressed).collect()
    }

    /// Its label and its shortcut.
    pub fn tooltip(self, ui: &Ui) -> String {
        match self.shortcut() {
            Some(keys) => format!("{} ({})", self.label(), ui.ctx().format_shortcut(&keys)),
            None => self.label(),
        }
    }

    pub fn menu_item(self, ui: &Ui, label: String) -> Button<'static> {
        let keys = self.shortcut().map(|keys| ui.ctx().format_shortcut(&keys));
        Button::new(label).shortcut_text(keys.unwrap_or_default())
    }
}

pub fn import_name(kind: Import) -> &'static str {
    match kind {
        Import::Regions => "Region map",
        Import::Units => "Unit map",
        Import::Minerals => "Mineral map",
        Import::Library => "Library",
        Import::Elevation => "Terrain model",
        Import::UnitMinerals => "Unit–mineral table",
        Import::Confusion => "Confusion table",
        Import::Priors => "Table of priors",
    }
}
