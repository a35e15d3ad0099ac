use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use itertools::Itertools;

use super::report::Report;
use super::settings::{Settings, report};
use crate::disk::resolved;
use crate::geo::Registration;
use crate::mission::{
    Confusion, Dependence, Edit, HypothesisEdit, Mission, RecognitionEdit, RegionEdit, RouteEdit,
    SourceEdit, Sources,
};
use crate::scene::{Corrections, Image, Instrument};
use crate::{Error, Result};

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Set {
    /// The mission's file
    mission: PathBuf,
    /// First put these back as a new mission has them
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    reset: Vec<Reset>,
    #[command(flatten)]
    settings: Settings,
}

/// The settings whose default no option can name.
#[derive(Clone, Copy, ValueEnum)]
enum Reset {
    /// --fill, --scale and --wavelengths
    Corrections,
    /// Every --overlay
    Overlays,
    Elevation,
    Confusion,
    Priors,
    Spacing,
    StudyArea,
    /// --dependence and --independent-readings
    Dependence,
    /// --spectral-angle, --match-range, --least-fit, --no-masks and --bland-region
    Matching,
    BadBands,
    /// --rover-range, --rover-resolution and --rover-noise
    Spectrometer,
    /// Every --stop, --skip and --via
    Stops,
    Budget,
    StartTime,
}

impl Set {
    pub fn run(self) -> Result<Report> {
        let file = super::lock(&self.mission)?;
        let old = Mission::open(&self.mission)?;
        let mut mission = old.clone();
        for reset in &self.reset {
            mission.apply(reset.edit(&mission))?;
        }
        if let Some(image) = &self.settings.image {
            mission.apply(other_scene(&mission, image)?)?;
        }
        super::follow_scene(&mut mission)?;
        let bench = self.settings.apply(mission)?;
        let mission = bench.mission();
        if mission.onboard.is_some() && mission.sources != old.sources {
            let cause =
                "a hypothesis map refers to no file: change its mission, and export it again";
            return Err(Error::file(&self.mission, cause));
        }
        if *mission != old {
            super::save(mission, &file)?;
        }
        report(&self.mission, &bench)
    }
}

impl Reset {
    fn edit(self, mission: &Mission) -> Edit {
        match self {
            Self::Corrections => SourceEdit::Corrections(Corrections::default()).into(),
            Self::Overlays => {
                all(mission.sources.images.iter().cloned().map(SourceEdit::RemoveImage))
            }
            Self::Elevation => Edit::Elevation(None),
            Self::Confusion => HypothesisEdit::Confusion(Confusion::default()).into(),
            Self::Priors => all(mission.regions.list.keys().map(|&id| RegionEdit::Prior(id, None))),
            Self::Spacing => RouteEdit::Spacing(None).into(),
            Self::StudyArea => Edit::StudyArea(mission.grid.bounds()),
            Self::Dependence => HypothesisEdit::Dependence(Dependence::default()).into(),
            Self::Matching => all([
                RecognitionEdit::Matching(Default::default()),
                RecognitionEdit::BlandRegion(None),
            ]),
            Self::BadBands => RecognitionEdit::SwitchedBands(Default::default()).into(),
            Self::Spectrometer => RecognitionEdit::Instrument(Instrument::default()).into(),
            Self::Stops => Edit::unedited_route(),
            Self::Budget => RouteEdit::Budget(None).into(),
            Self::StartTime => Edit::Epoch(mission.clock().starting(mission.today(), None)),
        }
    }
}

fn all(edits: impl IntoIterator<Item = impl Into<Edit>>) -> Edit {
    Edit::All(edits.into_iter().map_into().collect())
}

/// Regions and measurements are placed by pixel, so the new scene must have the same pixels.
fn other_scene(mission: &Mission, path: &Path) -> Result<SourceEdit> {
    let scene = Image::open(path)?;
    scene.require_size(mission.grid.bounds())?;
    // A georeference may be corrected, but a scene of another place would carry them there.
    Registration::new(&mission.grid, scene.grid()).map_err(|cause| Error::file(path, cause))?;
    Ok(SourceEdit::Scene(resolved(path), Sources::digest_of(path)))
}
