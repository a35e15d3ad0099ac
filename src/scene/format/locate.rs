//! From the file that the user picked to the one that the raster opens by.

use std::path::{Path, PathBuf};

use gdal::Dataset;

use super::{EnviHeader, Fault, local};
use crate::ffi;

pub(super) enum Located {
    Envi {
        header: EnviHeader,
        data: PathBuf,
    },
    /// NetCDF or HDF5.
    Arrays(PathBuf),
    /// Whatever GDAL reads, and the header in which ENVI keeps what it knows of that file.
    Other {
        path: PathBuf,
        header: Option<EnviHeader>,
    },
}

/// The endings of data files that have a `.hdr`, likeliest first.
const DATA_EXTENSIONS: [&str; 13] =
    ["img", "dat", "bil", "bip", "bsq", "raw", "bin", "rfl", "cube", "flt", "tif", "tiff", "jp2"];

const LIBRARY: &str = "is a spectral library, not an image";

pub(super) fn locate(picked: &Path) -> Result<Located, Fault> {
    let picked_header = (extension(picked) == "hdr").then(|| picked.to_owned());
    let data = match &picked_header {
        Some(header) if EnviHeader::read(header).is_ok_and(|header| header.is_library()) => {
            return Err(LIBRARY.into());
        }
        Some(header) => local::require(&data_of(header)?)?,
        None => picked.to_owned(),
    };
    let header = picked_header.or_else(|| beside(&data, &["hdr"]).into_iter().next());
    let header = header.map(EnviHeader::read);
    let driver = ffi::driver_name(&data);
    match (driver.as_deref(), header) {
        (Some("netCDF" | "HDF5" | "HDF5Image"), _) => Ok(Located::Arrays(data)),
        (Some("ENVI" | "EHdr" | "GenBin") | None, Some(Ok(header))) => match header.is_library() {
            true => Err(LIBRARY.into()),
            false => Ok(Located::Envi { header, data }),
        },
        (Some(_), header) => {
            // A header of the same name may belong to another file, such as the one converted from.
            let is_own = |header: &EnviHeader| data_of(header.path()).is_ok_and(|own| own == data);
            Ok(Located::Other { header: header.and_then(Result::ok).filter(is_own), path: data })
        }
        (None, Some(Err(error))) => Err(error.into()),
        (None, None) => Ok(Located::Other { path: label_of(&data)?, header: None }),
    }
}

/// The ending of a file's name, in lower case.
pub(in crate::scene) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn data_of(header: &Path) -> Result<PathBuf, Fault> {
    let bare = header.with_extension("");
    let found = bare.is_file().then(|| bare.clone());
    found.or_else(|| beside(header, &DATA_EXTENSIONS).into_iter().next()).ok_or_else(|| {
        let name = bare.file_name().unwrap_or_default().display();
        format!("its data file is missing; expected {name} or {name}.img beside it").into()
    })
}

/// The detached PDS or ISIS label that names `data`.
fn label_of(data: &Path) -> Result<PathBuf, Fault> {
    for label in beside(data, &["lbl", "xml"]) {
        let is_label =
            matches!(ffi::driver_name(&label).as_deref(), Some("PDS" | "PDS4" | "ISIS3"));
        if is_label && ffi::files(&Dataset::open(&label)?).iter().any(|file| file == data) {
            return Ok(label);
        }
    }
    Err("is not a raster in a known format, and has no header (.hdr) or label (.lbl, .xml) beside it"
        .into())
}

/// The files named like `path` with one of these endings added or in place of its own.
fn beside(path: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let endings = extensions.iter().flat_map(|ending| [ending.to_string(), ending.to_uppercase()]);
    let names =
        endings.flat_map(|end| [path.with_added_extension(&end), path.with_extension(&end)]);
    names.filter(|name| name.is_file()).collect()
}
