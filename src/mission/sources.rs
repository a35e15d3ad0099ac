use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::Mission;
use crate::disk::{digest, file_name, folder_of, followed, resolved};
use crate::geo::{Alignment, Grid, Tie};
use crate::scene::vectors::companions;
use crate::scene::{Corrections, Image};
use crate::{Error, Result};

/// The files that a mission refers to and does not hold. Paths are absolute.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sources {
    /// The image that gives the spectra.
    pub scene: Option<PathBuf>,
    /// What the scene's files held when it was taken in.
    pub scene_digest: Option<String>,
    /// What its file leaves out, or has wrong.
    pub corrections: Corrections,
    /// Further images to look at and paint on, from the bottom up.
    pub images: Vec<PathBuf>,
    /// Vector files to look at, from the bottom up.
    pub references: Vec<PathBuf>,
    /// A reference map of units.
    pub units: Option<PathBuf>,
    /// A reference map of minerals.
    pub minerals: Option<PathBuf>,
    /// A spectral library.
    pub library: Option<PathBuf>,
    /// A terrain model.
    pub elevation: Option<PathBuf>,
    /// The control points of the rasters that have any.
    pub ties: BTreeMap<PathBuf, Vec<Tie>>,
}

/// A change to how a mission's files are taken.
#[derive(Clone, Debug)]
pub enum SourceEdit {
    /// Replaces what is said about the scene.
    Corrections(Corrections),
    /// Takes another file, of the same size and with this digest, as the scene.
    Scene(PathBuf, String),
    /// Takes the scene as it is now.
    SceneDigest(String),
    /// Lays the grid where the scene's file says that it lies.
    Georeference(Grid),
    /// Adds a further image on top.
    AddImage(PathBuf),
    /// Removes a further image.
    RemoveImage(PathBuf),
    /// Adds a vector file to look at, on top.
    AddReference(PathBuf),
    /// Removes one.
    RemoveReference(PathBuf),
    /// Takes the terrain model of a mission without a scene for its scene instead.
    TerrainAsScene,
    /// Replaces the control points of a raster.
    Ties(PathBuf, Vec<Tie>),
    /// Gives the new path of each file that has moved.
    Relink(BTreeMap<PathBuf, PathBuf>),
}

impl SourceEdit {
    /// The edit that makes a mission's `old` grid follow its scene, if that lies elsewhere now.
    pub fn following(scene: &Image, old: &Grid) -> Option<Self> {
        let new = scene.grid();
        let corners = [[0.0, 0.0], [old.width.into(), old.height.into()]];
        let place =
            |grid: &Grid| Some((grid.body(), grid.is_planetographic(), grid.lon_lat(&corners)?));
        // Another version of GDAL may spell the same system differently.
        let is_same_system =
            || old.crs_wkt == new.crs_wkt || place(old).is_some_and(|old| Some(old) == place(new));
        let is_same = old.map_from_pixel == new.map_from_pixel && is_same_system();
        (!is_same).then(|| Self::Georeference(new.clone()))
    }

    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Scene(..) | Self::Georeference(_) => "scene",
            Self::Corrections(_) | Self::SceneDigest(_) | Self::TerrainAsScene => "scene settings",
            Self::AddImage(_) | Self::RemoveImage(_) => "image",
            Self::AddReference(_) | Self::RemoveReference(_) => "vector layer",
            Self::Ties(..) => "alignment",
            Self::Relink(_) => "location of files",
        }
    }
}

impl Sources {
    /// How the name of a folder with a simulated scene ends.
    pub const SIMULATED: &str = "-simulated";

    /// A mission's name as others are to see it, which says so if its scene is simulated.
    pub fn title(&self, name: &str) -> String {
        let is_simulated = |scene: &Path| file_name(folder_of(scene)).ends_with(Self::SIMULATED);
        let is_unsaid =
            self.scene.as_deref().is_some_and(is_simulated) && !name.contains("simulated");
        if is_unsaid { format!("{name} (simulated)") } else { name.to_owned() }
    }

    /// The most further images, and the most vector layers, that a mission may have.
    pub const MAX_IMAGES: usize = 16;

    /// The files that are set.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.analysed().chain(&self.images).chain(&self.references)
    }

    /// The files that beliefs and plans can depend on.
    pub fn analysed(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.scene, &self.units, &self.minerals, &self.library, &self.elevation]
            .into_iter()
            .flatten()
    }

    /// What GDAL warns of in the rasters among some sources, each after the name of its file.
    pub fn warnings<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Vec<String> {
        let images = paths.unique().filter_map(|path| Image::open(path).ok());
        let of_image = |image: Image| {
            let name = file_name(image.path());
            image.warnings().iter().map(|text| format!("{name}: GDAL warns: {text}")).collect_vec()
        };
        images.flat_map(of_image).collect()
    }

    /// How the raster at `path` is moved to fit the scene.
    pub fn alignment(&self, path: &Path) -> Alignment {
        self.ties.get(path).and_then(|ties| Alignment::new(ties).ok()).unwrap_or_default()
    }

    /// Tells one state of a source's files from another, wherever they lie.
    pub fn digest_of(path: &Path) -> String {
        digest(own_parts(path))
    }

    /// What must hold after every edit, and of every file that is opened.
    pub(super) fn check(&self) -> Result<()> {
        if self.images.len().max(self.references.len()) > Self::MAX_IMAGES {
            return Err(Error::invalid(format!(
                "a mission has at most {} further images, and as many vector layers",
                Self::MAX_IMAGES
            )));
        }
        self.ties.values().try_for_each(|ties| Alignment::new(ties).map(drop))?;
        self.corrections.check()
    }

    /// Control points go with the raster that they were placed on.
    pub(super) fn drop_unused_ties(&mut self) {
        let paths = self.paths().cloned().collect_vec();
        self.ties.retain(|path, ties| paths.contains(path) && !ties.is_empty());
    }
}

impl Mission {
    pub(super) fn change_sources(&mut self, edit: SourceEdit) -> Result<()> {
        let sources = &mut *self.sources;
        match edit {
            SourceEdit::Corrections(corrections) => sources.corrections = corrections,
            SourceEdit::Scene(path, digest) => {
                (sources.scene, sources.scene_digest) = (Some(path), Some(digest));
            }
            SourceEdit::SceneDigest(digest) => sources.scene_digest = Some(digest),
            SourceEdit::Georeference(Grid { map_from_pixel, crs_wkt, .. }) => {
                (self.grid.map_from_pixel, self.grid.crs_wkt) = (map_from_pixel, crs_wkt);
            }
            SourceEdit::AddImage(path) if sources.images.contains(&path) => {}
            SourceEdit::AddImage(path) => sources.images.push(path),
            SourceEdit::RemoveImage(path) => sources.images.retain(|image| *image != path),
            SourceEdit::AddReference(path) if sources.references.contains(&path) => {}
            SourceEdit::AddReference(path) => sources.references.push(path),
            SourceEdit::RemoveReference(path) => sources.references.retain(|own| *own != path),
            SourceEdit::TerrainAsScene if sources.scene.is_some() => {}
            SourceEdit::TerrainAsScene => sources.scene = sources.elevation.take(),
            SourceEdit::Ties(path, ties) => drop(sources.ties.insert(path, ties)),
            SourceEdit::Relink(moves) => {
                let moved = |path: &PathBuf| moves.get(path).unwrap_or(path).clone();
                let Sources {
                    scene,
                    units,
                    minerals,
                    library,
                    elevation,
                    images,
                    references,
                    ties,
                    ..
                } = sources;
                let single = [scene, units, minerals, library, elevation].into_iter().flatten();
                for path in single
                    .chain(images)
                    .chain(references)
                    .chain(self.exploration.models.values_mut())
                {
                    *path = moved(path);
                }
                *ties = ties.iter().map(|(path, ties)| (moved(path), ties.clone())).collect();
            }
        }
        sources.check()
    }

    /// Every file that it names, models included.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.sources.paths().chain(self.exploration.models.values()).unique()
    }

    /// Looks for the files that are missing, given a folder to look in or the new path of the first.
    /// Files that lay in folders beside the first are looked for in such folders too, and each
    /// file under the names of the folders that it lay in.
    pub fn find_moved(&self, place: &Path) -> Result<SourceEdit> {
        let missing = self.files().filter(|path| !path.exists()).collect_vec();
        let first =
            *missing.first().ok_or_else(|| Error::invalid("no file of the mission is missing"))?;
        let (old_folder, place) = (folder_of(first), resolved(place));
        let folder = if place.is_dir() { &place } else { folder_of(&place) };
        let find = |old: &PathBuf| {
            let given = Some(place.clone()).filter(|place| old == first && !place.is_dir());
            let below = old.ancestors().skip(1).filter_map(|above| old.strip_prefix(above).ok());
            let relative =
                pathdiff::diff_paths(old, old_folder).into_iter().chain(below.map_into());
            let mut guesses = given.into_iter().chain(relative.map(|path| folder.join(path)));
            guesses.find(|guess| guess.exists()).map(|new| (old.clone(), resolved(&new)))
        };
        let moves: BTreeMap<_, _> = missing.iter().copied().filter_map(find).collect();
        if let Some(scene) = self.sources.scene.as_ref().and_then(|old| moves.get(old)) {
            Image::open(scene)?.require_size(self.grid.bounds())?;
        }
        let none = || Error::file(&place, format!("{} is not there", file_name(first)));
        (!moves.is_empty()).then_some(SourceEdit::Relink(moves)).ok_or_else(none)
    }
}

/// The files that a source consists of: a raster's, a Shapefile's or a library's.
pub(super) fn parts(path: &Path) -> Vec<PathBuf> {
    let of_library = |_| {
        let inside = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        inside.chain(["hdr", "sli"].map(|ending| path.with_extension(ending))).collect()
    };
    let parts: Vec<_> = Image::open(path).map_or_else(of_library, |image| image.files());
    let parts = parts.into_iter().chain(companions(path));
    parts.chain([path.to_owned()]).map(|part| followed(&part)).unique().collect()
}

/// The same without the statistics and overviews that other programs leave beside what they look at.
pub(super) fn own_parts(path: &Path) -> impl Iterator<Item = PathBuf> {
    let is_own = |part: &PathBuf| {
        ![".aux.xml", ".ovr"].iter().any(|ending| part.to_string_lossy().ends_with(ending))
    };
    parts(path).into_iter().filter(is_own)
}
