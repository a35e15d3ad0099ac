use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};

use super::report::Report;
use super::settings::{Settings, report};
use crate::mission::{Guard, Mission, Output};
use crate::scene::Image;
use crate::{Error, Result};

#[derive(Args)]
#[command(
    allow_negative_numbers = true,
    group(ArgGroup::new("grid").required(true).multiple(true).args(["image", "regions", "units", "elevation"])),
    group(ArgGroup::new("of_scene").multiple(true).requires("image").args(["fill", "scale", "wavelengths", "segment", "bad_bands"])),
    group(ArgGroup::new("of_library").multiple(true).requires("library").args(["pick", "spectral_angle", "match_range", "least_fit", "no_masks", "bland_region"])),
)]
pub struct New {
    /// Where to write the mission
    mission: PathBuf,
    /// Replace a different file of the same name, unless it holds measurements
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    settings: Settings,
}

impl New {
    pub fn run(self) -> Result<Report> {
        let bench = self.settings.apply(self.empty_mission()?)?;
        let (mission, path) = (bench.mission(), &self.mission);
        let _locked = super::lock(path)?;
        if Mission::open(path).is_ok_and(|old| !old.measurements.is_empty()) {
            let cause = "it is there already and holds measurements that would be lost; change it with `outcrop set`, or choose another name";
            return Err(Error::file(path, cause));
        }
        Guard::of(mission).reading(self.settings.files()).check(path, &Output::Mission)?;
        if !self.force && path.exists() && !holds_only(path, mission) {
            return Err(Error::file(path, "it is there already; add --force to replace it"));
        }
        mission.save(path)?;
        report(path, &bench)
    }

    fn empty_mission(&self) -> Result<Mission> {
        match (&self.settings.image, self.settings.grid_raster()) {
            (Some(image), _) => Mission::of_scene(image),
            (None, map) => {
                Ok(Mission::new(Image::open(map.expect("clap requires one"))?.grid().clone()))
            }
        }
    }
}

/// Whether nothing would be lost by writing `mission` over the file. A plan can be made again.
fn holds_only(path: &Path, mission: &Mission) -> bool {
    Mission::open(path).is_ok_and(|old| Mission { plan: None, ..old } == *mission)
}
