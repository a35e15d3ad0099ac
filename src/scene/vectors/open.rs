use std::path::Path;

use gdal::{Dataset, DatasetOptions, GdalOpenFlags};

use super::{Fault, Format};
use crate::ffi::Offline;
use crate::geo::prepare_gdal;
use crate::scene::format::require_local;

/// A local vector file. While it is open, GDAL fetches nothing on this thread: a GeoJSON file can
/// give its coordinate system as a link, which passes none of the file systems that are disabled.
pub(super) struct Source {
    pub dataset: Dataset,
    offline: Offline,
}

impl Source {
    pub fn open(path: &Path, format: Format) -> Result<Self, Fault> {
        prepare_gdal();
        let path = require_local(path)?;
        let offline = Offline::begin();
        let options = DatasetOptions {
            open_flags: GdalOpenFlags::GDAL_OF_VECTOR | GdalOpenFlags::GDAL_OF_VERBOSE_ERROR,
            // With one driver, a file that points at others cannot pass under a harmless name.
            allowed_drivers: Some(&[format.driver()]),
            open_options: (format == Format::GeoJson).then_some(&["DATE_AS_STRING=YES"]),
            sibling_files: None,
        };
        let dataset = Dataset::open_ex(path, options)?;
        Ok(Self { dataset, offline })
    }

    /// Fails if what has been read so far made GDAL ask for something on the network.
    pub fn require_self_contained(&self) -> Result<(), Fault> {
        match self.offline.has_refused() {
            true => Err("links to the network for its coordinate system; name it instead".into()),
            false => Ok(()),
        }
    }
}
