//! What the Plan workspace has open and selected, which tools, layers and imports share with it.

use std::path::PathBuf;

use crate::geo::Pixel;

#[derive(Default)]
pub struct Focus {
    pub tab: Tab,
    /// It may be gone, so read it by [`Desk::target`](crate::gui::desk::Desk::target).
    pub target: Option<usize>,
    /// The type that the ground brush paints, or none for ordinary ground. It too may be gone.
    pub ground_type: Option<usize>,
    /// A pixel that the map is to bring into view.
    pub to_reveal: Option<Pixel>,
    /// A file of ground types that waits for the choice of an attribute.
    pub ground_file: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Route,
    Targets,
    Ground,
    Vehicle,
}

impl Focus {
    pub fn is_on_ground(&self) -> bool {
        self.tab == Tab::Ground
    }
}
