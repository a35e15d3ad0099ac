//! The document: everything that a scientist has said, and nothing that can be worked out from it.
//!
//! A [`Mission`] changes only by an [`Edit`], and is cheap to clone, so undo steps and workers
//! simply hold snapshots.

mod clock;
mod dictionary;
mod edit;
mod exploration;
mod file;
mod ground_types;
mod guard;
mod history;
mod hypotheses;
mod import;
mod journal;
mod legend;
mod measurement;
mod onboard;
mod outlines;
mod overrides;
mod presets;
mod recognition;
mod regions;
mod route;
mod sources;
mod targets;
mod vehicles;
mod version;

pub use clock::{Clock, Epoch};
pub use dictionary::{Argument, Dictionary, Template};
pub use edit::Edit;
pub use exploration::{Exploration, ExplorationEdit};
pub use file::Fingerprint;
pub use ground_types::{GroundType, GroundTypeEdit, GroundTypes};
pub use guard::{Guard, Output};
pub use history::History;
pub use hypotheses::{Confusion, Dependence, Hypotheses, HypothesisEdit, Mineral, Unit};
pub use import::Import;
pub use journal::{Day, Doubt, Journal, JournalEdit, SentPlan};
pub use legend::UnitClasses;
pub use measurement::{Filing, Measurement, RawSpectrum};
pub use onboard::{Learned, Onboard};
pub use overrides::Overrides;
pub use presets::Preset;
pub use recognition::{Recognition, RecognitionEdit, Teacher};
pub use regions::{Region, RegionEdit, Regions};
pub use route::{Goal, Route, RouteEdit, SavedPlan};
pub use sources::{SourceEdit, Sources};
pub use targets::{Target, TargetEdit};
pub use vehicles::{VehicleFile, VehiclePreset};
pub use version::SourceVersion;

use crate::Shared;
use crate::geo::{Grid, PixelRect};

/// The inputs of one mission.
#[derive(Clone, Debug, PartialEq)]
pub struct Mission {
    /// The pixels that everything is placed on.
    pub grid: Shared<Grid>,
    /// The files that it refers to.
    pub sources: Shared<Sources>,
    /// The part of the grid that statistics and sites are limited to.
    pub study_area: PixelRect,
    /// The painted regions and their priors.
    pub regions: Regions,
    /// The units, the minerals and the tables that link them.
    pub hypotheses: Shared<Hypotheses>,
    /// How minerals are recognised in spectra.
    pub recognition: Shared<Recognition>,
    /// Real measurements, day by day, and within a day in the order in which they came.
    pub measurements: Shared<Vec<Measurement>>,
    /// The days that they came from, oldest first.
    pub days: Shared<Vec<Day>>,
    /// The plans that the rover was given, oldest first.
    pub sent: Shared<Vec<SentPlan>>,
    /// While there is one, the start is only where the rover was last seen, and no commands go out.
    pub doubt: Option<Doubt>,
    /// The number and the time of the first day.
    pub epoch: Epoch,
    /// How the rover's commands are spelled.
    pub dictionary: Shared<Dictionary>,
    /// In a hypothesis map, what takes the place of the sources.
    pub onboard: Option<Shared<Onboard>>,
    /// What is asked of the traverse.
    pub route: Route,
    /// The named places that are worth a measurement.
    pub targets: Shared<Vec<Target>>,
    /// The kinds of ground that slow the vehicle, or that it must keep off.
    pub ground_types: GroundTypes,
    /// What the search for novel ground starts from.
    pub exploration: Shared<Exploration>,
    /// The traverse that is exported.
    pub plan: Option<Shared<SavedPlan>>,
    /// Seeds the split, the gain curves and the planners.
    pub seed: u64,
}

impl Mission {
    /// An empty mission on a grid.
    pub fn new(grid: Grid) -> Self {
        Self {
            sources: Shared::default(),
            study_area: grid.bounds(),
            regions: Regions::new(&grid),
            hypotheses: Shared::default(),
            recognition: Recognition::new(&grid).into(),
            measurements: Shared::default(),
            days: Shared::default(),
            sent: Shared::default(),
            doubt: None,
            epoch: Epoch::default(),
            dictionary: Shared::default(),
            onboard: None,
            route: Route::new(&grid),
            targets: Shared::default(),
            ground_types: GroundTypes::new(&grid),
            exploration: Shared::default(),
            plan: None,
            seed: 0,
            grid: grid.into(),
        }
    }
}
