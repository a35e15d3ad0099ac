use std::path::{Path, PathBuf};

use super::Mission;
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
}

impl Mission {
    /// Fails if writing to `output` would replace a file that the mission refers to, a header or
    /// label that belongs to one, or its `own` file. Only a model may replace a model.
    pub fn check_output(&self, output: &Path, own: Option<&Path>) -> Result<()> {
        let sources = &self.sources;
        let is_model = output.extension() == Some("safetensors".as_ref());
        let models = self.exploration.models.values().filter(|_| !is_model);
        let parts = sources
            .paths()
            .filter_map(|path| Image::open(path).ok())
            .flat_map(|image| image.files());
        let mut inputs = sources
            .paths()
            .chain(models)
            .cloned()
            .chain(own.map(Path::to_owned))
            .chain(parts)
            .chain(
                sources
                    .library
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
