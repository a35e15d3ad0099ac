//! The mission that goes with a sample's scene.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use ndarray::ArrayView2;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{Sample, SampleFiles};
use crate::analysis::mapped_units;
use crate::belief::{nearest_other, normalised, with_share};
use crate::mission::{
    Edit, Goal, Guard, Import, Mission, Output, Preset, RegionEdit, RouteEdit, Sources,
};
use crate::scene::ClassMap;
use crate::spectra::{Split, unit_minerals};
use crate::terrain::Rover;
use crate::work::Progress;
use crate::{Error, Result};

impl Sample {
    /// Writes the scene and its mission into a folder, and gives the mission's path. A mission
    /// that is there already may hold somebody's work, so it stays, with its scene.
    pub fn write(self, folder: &Path, progress: &Progress) -> Result<PathBuf> {
        let path = folder.join(self.name).with_extension("json");
        if path.exists() {
            Mission::open(&path)?;
        } else {
            // In a folder of their own, where they cannot replace a real scene's files.
            let rasters = folder.join(format!("{}{}", self.name, Sources::SIMULATED));
            for file in rasters.read_dir().into_iter().flatten().flatten() {
                if file.path().is_file() {
                    Guard::default().check(&file.path(), &Output::Derived)?;
                }
            }
            mission(&self.write_scene(&rasters, progress)?, progress)?.save(&path)?;
        }
        Ok(path)
    }
}

fn mission(files: &SampleFiles, progress: &Progress) -> Result<Mission> {
    let mut mission = Mission::of_scene(&files.image)?;
    let maps = [
        (Import::Regions, &files.regions),
        (Import::Units, &files.units),
        (Import::Minerals, &files.minerals),
        (Import::Library, &files.library),
    ];
    for (kind, path) in maps {
        if let Some(path) = path {
            mission.import(kind, path, progress)?;
        }
    }
    if let Some(name) = files.preset {
        mission.apply(name.parse::<Preset>().map_err(Error::invalid)?.edit())?;
    }
    mission.import(Import::Elevation, &files.elevation, progress)?;
    mission.apply(RouteEdit::Spacing(Some(files.spacing_m)))?;
    mission.apply(RouteEdit::Rover(Rover { margin_m: files.margin_m, ..Rover::default() }))?;
    mission.apply(RouteEdit::Start(files.start))?;
    mission.apply(RouteEdit::Goal(Goal::At(files.goal)))?;

    let (Some(units), Some(minerals)) = (&files.units, &files.minerals) else { return Ok(mission) };
    let units = ClassMap::read(units, &mission.grid, progress)?;
    let minerals = ClassMap::read(minerals, &mission.grid, progress)?;
    let split =
        Split::draw(&minerals.labels, &mission.regions.map, mission.study_area, |_| false, 0);
    let shares = unit_minerals(
        &units.labels,
        &units.numbers(),
        &minerals.labels,
        &minerals.numbers(),
        &split,
    );
    let classes = mission.hypotheses.units.iter().map(|unit| unit.class).collect_vec();
    let mut rng = Pcg64Mcg::seed_from_u64(0);
    let priors = mapped_units(&mission.regions.map, &units.labels, &classes).into_iter();
    let priors = priors.map(|(id, truth)| {
        RegionEdit::Prior(id, Some(hunch(truth, shares.view(), &mut rng))).into()
    });
    mission.apply(Edit::All(priors.collect()))?;
    Ok(mission)
}

/// A geologist's prior: more or less torn between the true unit and the one most like it, and now
/// and then leaning to the wrong one.
fn hunch(truth: usize, unit_minerals: ArrayView2<'_, f64>, rng: &mut Pcg64Mcg) -> Vec<f64> {
    let rival = nearest_other(unit_minerals, truth).unwrap_or(truth);
    let (favourite, second) = if rng.random_bool(0.8) { (truth, rival) } else { (rival, truth) };
    let others = normalised((0..unit_minerals.nrows()).map(|unit| f64::from(unit != favourite)));
    let doubts = with_share(&others, second, rng.random_range(0.3..0.7));
    with_share(&doubts, favourite, f64::from(rng.random_range(9..=19)) / 20.0)
}
