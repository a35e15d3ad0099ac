use std::path::{Path, PathBuf};

use crate::disk::followed;
use crate::scene::Image;
use crate::{Error, Result};

/// The files that a mission refers to and does not hold. Paths are absolute.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sources {
    /// The image that gives the spectra.
    pub scene: Option<PathBuf>,
    /// A reference map of units.
    pub units: Option<PathBuf>,
    /// A reference map of minerals.
    pub minerals: Option<PathBuf>,
    /// A spectral library.
    pub library: Option<PathBuf>,
    /// A terrain model.
    pub elevation: Option<PathBuf>,
}

impl Sources {
    /// The files that are set.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.scene, &self.units, &self.minerals, &self.library, &self.elevation]
            .into_iter()
            .flatten()
    }

    /// Fails if writing to `output` would replace one of these files, a header or label that
    /// belongs to one, or the mission's own file.
    pub fn check_output(&self, output: &Path, mission: Option<&Path>) -> Result<()> {
        let parts =
            self.paths().filter_map(|path| Image::open(path).ok()).flat_map(|image| image.files());
        let mut inputs =
            self.paths().cloned().chain(mission.map(Path::to_owned)).chain(parts).chain(
                self.library
                    .iter()
                    .flat_map(|path| ["hdr", "sli"].map(|ending| path.with_extension(ending))),
            );
        let target = followed(output);
        // An ENVI raster is written with a header beside it.
        let header = (output.extension() == Some("img".as_ref()))
            .then(|| followed(&output.with_extension("hdr")));
        match inputs.find(|input| followed(input) == target || Some(followed(input)) == header) {
            Some(_) => {
                Err(Error::file(output, "the mission needs this file, so choose another name"))
            }
            None => Ok(()),
        }
    }
}
