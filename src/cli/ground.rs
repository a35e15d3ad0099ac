//! The options for what drives, where it may drive and what it is to visit.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use itertools::{Itertools, chain};

use super::progress;
use crate::mission::{
    Edit, GroundType, GroundTypeEdit, GroundTypes, Import, Mission, RouteEdit, SourceEdit,
    TargetEdit, VehiclePreset,
};
use crate::{Error, Result};

#[derive(Args)]
pub struct GroundOptions {
    /// A vehicle's file, or perseverance, curiosity, viper, zoe or person
    #[arg(long, value_name = "NAME or FILE")]
    vehicle: Option<String>,
    /// Named places to measure, which replace any of the same names; may be repeated
    #[arg(long, value_name = "CSV or VECTOR")]
    targets: Vec<PathBuf>,
    /// Make the start, the goal and the targets the only sites
    #[arg(long)]
    targets_only: bool,
    /// Undo --targets-only
    #[arg(long, conflicts_with = "targets_only")]
    all_sites: bool,
    /// Forbid all that its features, or its pixels other than 0, touch; may be repeated
    #[arg(long = "keep-out", value_name = "VECTOR or RASTER")]
    keep_outs: Vec<PathBuf>,
    /// Kinds of ground, as polygons or as classes
    #[arg(long, value_name = "VECTOR or RASTER")]
    ground_types: Option<PathBuf>,
    /// The attribute that names them [default: type, class, name or the like]
    #[arg(long, value_name = "NAME", requires = "ground_types")]
    ground_attribute: Option<String>,
    /// A ground type's speed in m/s, or "forbidden" or "ordinary"; may be repeated
    #[arg(long = "ground", value_name = "TYPE=RULE", value_parser = ground_rule)]
    rules: Vec<GroundType>,
    /// A vector file to show on the map; may be repeated
    #[arg(long = "reference", value_name = "VECTOR")]
    references: Vec<PathBuf>,
    /// Remove these from the mission before any are added
    #[arg(long, value_name = "KINDS", value_delimiter = ',')]
    clear: Vec<Clear>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Clear {
    Targets,
    KeepOuts,
    GroundTypes,
    References,
}

impl GroundOptions {
    /// Every file that the options name.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let paths = chain!(&self.targets, &self.keep_outs, &self.ground_types, &self.references);
        paths.map(PathBuf::as_path).chain(self.vehicle.as_deref().map(Path::new))
    }

    pub fn apply(&self, mission: &mut Mission) -> Result<()> {
        for kind in &self.clear {
            mission.apply(kind.edit(mission))?;
        }
        if let Some(vehicle) = &self.vehicle {
            choose_vehicle(mission, vehicle)?;
        }
        if self.targets_only || self.all_sites {
            mission.apply(RouteEdit::TargetsOnly(self.targets_only))?;
        }
        import(mission, Import::Targets, &self.targets)?;
        import(mission, Import::KeepOut, &self.keep_outs)?;
        import(mission, Import::Reference, &self.references)?;
        if let Some(path) = &self.ground_types {
            let edit = progress::reported("Importing", |progress| {
                GroundTypes::read(path, self.ground_attribute.as_deref(), &mission.grid, progress)
            })?;
            mission.apply(edit).map_err(|cause| Error::file(path, cause))?;
        }
        self.rules.iter().try_for_each(|rule| set_rule(mission, rule))
    }
}

impl Clear {
    fn edit(self, mission: &Mission) -> Edit {
        match self {
            Self::Targets => TargetEdit::Clear.into(),
            Self::KeepOuts => RouteEdit::ClearKeepOut.into(),
            Self::GroundTypes => GroundTypeEdit::Clear.into(),
            Self::References => {
                let paths = mission.sources.references.iter().cloned();
                Edit::All(paths.map(SourceEdit::RemoveReference).map_into().collect())
            }
        }
    }
}

pub fn import<'a>(
    mission: &mut Mission,
    kind: Import,
    paths: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    paths.into_iter().try_for_each(|path| {
        progress::reported("Importing", |progress| mission.import(kind, path, progress))
    })
}

fn choose_vehicle(mission: &mut Mission, vehicle: &str) -> Result<()> {
    match VehiclePreset::named(vehicle) {
        Some(preset) => mission.apply(RouteEdit::Rover(preset.replacing(mission.route.rover))),
        None if Path::new(vehicle).exists() => import(mission, Import::Vehicle, [&vehicle.into()]),
        None => Err(Error::invalid(format!(
            "the vehicle \"{vehicle}\" is neither a file nor one of {}",
            VehiclePreset::names()
        ))),
    }
}

fn set_rule(mission: &mut Mission, rule: &GroundType) -> Result<()> {
    let types = &mission.ground_types;
    let index = types.index_of(&rule.name).ok_or_else(|| {
        let names = types.list.iter().map(|kind| &kind.name).join(", ");
        let known = if names.is_empty() { "none".to_owned() } else { names };
        Error::invalid(format!(
            "there is no ground type \"{}\"; the mission has {known}",
            rule.name
        ))
    })?;
    let name = types.list[index].name.clone();
    mission.apply(GroundTypeEdit::Set(index, GroundType { name, ..rule.clone() }))
}

fn ground_rule(text: &str) -> Result<GroundType, &'static str> {
    const EXPECTED: &str = "expected TYPE=M/S, TYPE=forbidden or TYPE=ordinary";
    let (name, rule) = text.rsplit_once('=').ok_or(EXPECTED)?;
    let ordinary = GroundType::named(name);
    match rule.trim().to_lowercase().as_str() {
        "ordinary" => Ok(ordinary),
        "forbidden" => Ok(GroundType { is_forbidden: true, ..ordinary }),
        speed => Ok(GroundType { speed_m_s: Some(speed.parse().or(Err(EXPECTED))?), ..ordinary }),
    }
}
