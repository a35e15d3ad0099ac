mod ground;
mod targets;

use std::path::Path;

use super::{
    Confusion, Edit, GroundTypes, HypothesisEdit, Mission, RegionEdit, RouteEdit, SourceEdit,
    Sources, TargetEdit, VehicleFile,
};
use crate::disk::resolved;
use crate::geo::Alignment;
use crate::raster::Label;
use crate::scene::{ClassMap, Corrections, Image, Overlay, Terrain, vectors};
use crate::spectra::library::Library;
use crate::table::{Table, position};
use crate::work::Progress;
use crate::{Error, Result};

/// A kind of file that a mission can take in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Import {
    /// A raster of region ids, or a vector file with names and priors as attributes.
    Regions,
    /// A reference map of units. Its connected areas become the regions, if there are none yet.
    Units,
    /// A reference map of minerals.
    Minerals,
    /// A spectral library.
    Library,
    /// A terrain model.
    Elevation,
    /// A further image, on any grid.
    Image,
    /// A wavelength for each of the scene's bands.
    Wavelengths,
    /// A table with a row for each unit and a column for each mineral.
    UnitMinerals,
    /// A table with a row for each true mineral and a column for each reading.
    Confusion,
    /// A table with a row for each region and a column for each unit.
    Priors,
    /// Named places, as a table or as points.
    Targets,
    /// Ground to keep off, as any features or as a raster.
    KeepOut,
    /// Kinds of ground, as features with one of the usual attributes or as a raster of classes.
    GroundTypes,
    /// A vehicle's file.
    Vehicle,
    /// A vector file to look at.
    Reference,
}

impl Import {
    /// Maps before tables, since tables are matched to what the maps name.
    pub const ALL: [Self; 15] = [
        Self::Regions,
        Self::Units,
        Self::Minerals,
        Self::Library,
        Self::Elevation,
        Self::Image,
        Self::Wavelengths,
        Self::UnitMinerals,
        Self::Confusion,
        Self::Priors,
        Self::Targets,
        Self::KeepOut,
        Self::GroundTypes,
        Self::Vehicle,
        Self::Reference,
    ];

    /// Reads a file into an edit that `mission` accepts.
    pub fn read(self, path: &Path, mission: &Mission, progress: &Progress) -> Result<Edit> {
        let in_file = |error| Error::file(path, error);
        let classes = || ClassMap::read(path, &mission.grid, progress);
        let table = || Table::read_distributions(path);
        let edit = match self {
            Self::Regions if vectors::is_vector(path) => {
                mission.adopt(vectors::read(path, &mission.grid, progress)?).map_err(in_file)?
            }
            Self::Library => Library::read(path).map(|_| Edit::Library(resolved(path)))?,
            Self::Regions => RegionEdit::Replace(classes()?).into(),
            Self::Units => {
                let ClassMap { labels, classes } = classes()?;
                let mut edits = vec![Edit::UnitMap(resolved(path), classes)];
                if mission.regions.list.is_empty() {
                    let areas = labels.connected_areas().map_err(in_file)?;
                    edits.push(
                        RegionEdit::Replace(ClassMap { labels: areas, classes: vec![] }).into(),
                    );
                }
                Edit::All(edits)
            }
            Self::Minerals => Edit::MineralMap(resolved(path), classes()?.classes),
            Self::Elevation => {
                Terrain::open(path, &mission.grid)?;
                Edit::Elevation(Some(resolved(path)))
            }
            Self::Image => {
                Overlay::open(path, &mission.grid, Alignment::default())?;
                SourceEdit::AddImage(resolved(path)).into()
            }
            Self::Wavelengths => {
                let scene = mission
                    .sources
                    .scene
                    .as_ref()
                    .ok_or_else(|| in_file(Error::invalid("the mission has no scene")))?;
                let wavelengths_nm =
                    Some(Corrections::read_wavelengths(path, Image::open(scene)?.bands().len())?);
                SourceEdit::Corrections(Corrections {
                    wavelengths_nm,
                    ..mission.sources.corrections.clone()
                })
                .into()
            }
            Self::UnitMinerals => HypothesisEdit::UnitMinerals(table()?).into(),
            Self::Confusion => HypothesisEdit::Confusion(Confusion::Given(table()?)).into(),
            Self::Priors => RegionEdit::Priors(table()?).into(),
            Self::Targets => TargetEdit::Add(targets::read(path, &mission.grid, progress)?).into(),
            Self::KeepOut => ground::keep_out(path, &mission.grid, progress)?,
            Self::GroundTypes => GroundTypes::read(path, None, &mission.grid, progress)?,
            Self::Vehicle => {
                RouteEdit::Rover(VehicleFile::read(path)?.replacing(mission.route.rover)).into()
            }
            Self::Reference => {
                vectors::read_features(path, &mission.grid, progress)?;
                SourceEdit::AddReference(resolved(path)).into()
            }
        };
        mission.clone().apply(edit.clone()).map_err(in_file)?;
        Ok(edit)
    }
}

impl Mission {
    /// An empty mission on a scene.
    pub fn of_scene(path: &Path) -> Result<Self> {
        let mut mission = Self::new(Image::open(path)?.grid().clone());
        mission.sources.scene = Some(resolved(path));
        mission.sources.scene_digest = Some(Sources::digest_of(path));
        Ok(mission)
    }

    /// An empty mission on the grid of a terrain model, with no scene.
    pub fn of_terrain(path: &Path) -> Result<Self> {
        let mut mission = Self::new(Image::open(path)?.grid().clone());
        mission.import(Import::Elevation, path, &Progress::default())?;
        Ok(mission)
    }

    /// An empty mission on a terrain model if the raster looks like one, or else on a scene.
    pub fn of_raster(path: &Path) -> Result<Self> {
        match Terrain::is_likely(&Image::open(path)?)? {
            true => Self::of_terrain(path),
            false => Self::of_scene(path),
        }
    }

    /// Reads a confusion table, or else a unit–mineral table, into an edit of one region's own.
    pub fn read_override(&self, region: Label, kind: Import, path: &Path) -> Result<Edit> {
        let table = Table::read_distributions(path)?;
        let own = self.regions.list.get(&region).and_then(|region| region.overrides.as_deref());
        let mut own = own.cloned().unwrap_or_default();
        if kind == Import::Confusion {
            own.confusion = Some(table);
            return Ok(RegionEdit::Override(region, own).into());
        }
        let as_known = |names: &[String], known: Vec<String>, kind: &str| {
            let stranger =
                |name| Error::file(path, format!("\"{name}\" is not a {kind} of the mission"));
            names
                .iter()
                .map(
                    |name| Ok(known[position(&known, name).ok_or_else(|| stranger(name))?].clone()),
                )
                .collect::<Result<Vec<_>>>()
        };
        let units = as_known(&table.rows, self.hypotheses.unit_names(), "unit")?;
        let minerals = as_known(&table.columns, self.hypotheses.mineral_names(), "mineral")?;
        let rows = table
            .values
            .outer_iter()
            .map(|row| minerals.iter().cloned().zip(row.to_vec()).collect());
        own.shares.extend(units.into_iter().zip(rows));
        Ok(RegionEdit::Override(region, own).into())
    }

    /// Reads a file and applies it.
    pub fn import(&mut self, kind: Import, path: &Path, progress: &Progress) -> Result<()> {
        self.apply(kind.read(path, self, progress)?)
    }
}
