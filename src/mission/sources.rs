use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::Mission;
use crate::disk::{Watched, digest, file_name, folder_of, followed, resolved};
use crate::geo::{Alignment, Tie};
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
    /// Takes the scene as it is now.
    SceneDigest(String),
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
    pub(super) fn name(&self) -> &'static str {
        match self {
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

    /// How the raster at `path` is moved to fit the scene.
    pub fn alignment(&self, path: &Path) -> Alignment {
        self.ties.get(path).and_then(|ties| Alignment::new(ties).ok()).unwrap_or_default()
    }

    /// Tells one state of a source's files from another, wherever they lie.
    pub fn digest_of(path: &Path) -> String {
        digest(own_parts(path))
    }

    /// Looks at every file that these sources consist of.
    pub fn watch(paths: &[PathBuf]) -> Vec<Watched> {
        paths.iter().flat_map(|path| own_parts(path)).map(|part| Watched::new(&part)).collect()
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
            SourceEdit::SceneDigest(digest) => sources.scene_digest = Some(digest),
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

    /// Fails if an export to `output` would replace any mission, or a file that this one needs.
    /// A hypothesis map is an export itself, and may be replaced unless it is its `own` file.
    pub fn check_output(&self, output: &Path, own: Option<&Path>) -> Result<()> {
        self.check_unneeded(output, own)?;
        if Self::is_whole_mission(output) {
            return Err(Error::file(output, "it is a mission, so choose another name"));
        }
        Ok(())
    }

    /// Fails if writing to `output` would replace a file that the mission refers to, a header or
    /// label that belongs to one, or its `own` file. Only a model may replace a model.
    pub(super) fn check_unneeded(&self, output: &Path, own: Option<&Path>) -> Result<()> {
        let is_model = output.extension() == Some("safetensors".as_ref());
        // An ENVI raster is written as two files, whichever is named.
        let is_envi =
            ["img", "dat", "hdr"].iter().any(|ending| output.extension() == Some(ending.as_ref()));
        let pair = ["hdr", "img"]
            .map(|ending| output.with_extension(ending))
            .into_iter()
            .filter(|_| is_envi);
        let targets = pair.chain([output.to_owned()]).map(|path| followed(&path)).collect_vec();

        let models = self.exploration.models.values().filter(|_| !is_model).cloned();
        // Only a file that is there can be part of a raster, which spares opening them for a new one.
        let may_be_part = targets.iter().any(|target| target.exists());
        let sources = self
            .sources
            .paths()
            .flat_map(|path| if may_be_part { parts(path) } else { vec![path.clone()] });
        let mut inputs = sources.chain(models).chain(own.map(Path::to_owned));
        if inputs.any(|input| targets.contains(&followed(&input))) {
            return Err(Error::file(output, "the mission needs this file, so choose another name"));
        }
        Ok(())
    }
}

/// The files that a source consists of: a raster's, or a library's.
fn parts(path: &Path) -> Vec<PathBuf> {
    let of_library = |_| {
        let inside = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        inside.chain(["hdr", "sli"].map(|ending| path.with_extension(ending))).collect()
    };
    let parts: Vec<_> = Image::open(path).map_or_else(of_library, |image| image.files());
    parts.into_iter().chain([path.to_owned()]).map(|part| followed(&part)).unique().collect()
}

/// The same without the statistics and overviews that other programs leave beside what they look at.
fn own_parts(path: &Path) -> impl Iterator<Item = PathBuf> {
    let is_own = |part: &PathBuf| {
        ![".aux.xml", ".ovr"].iter().any(|ending| part.to_string_lossy().ends_with(ending))
    };
    parts(path).into_iter().filter(is_own)
}
