//! From the file that the user picked to the one that the raster opens by.

use std::path::{Path, PathBuf};

use gdal::Dataset;

use super::{EnviHeader, Fault, dataset, local};

pub(super) enum Located {
    Envi { header: EnviHeader, data: PathBuf },
    NetCdf(PathBuf),
    Other(PathBuf),
}

/// The endings of data files that have a `.hdr`, likeliest first.
const DATA_EXTENSIONS: [&str; 11] =
    ["img", "dat", "bil", "bip", "bsq", "raw", "bin", "rfl", "cube", "flt", "tif"];

pub(super) fn locate(picked: &Path) -> Result<Located, Fault> {
    let picked_header = (extension(picked) == "hdr").then(|| picked.to_owned());
    let data = match &picked_header {
        Some(header) => local::require(&data_of(header)?)?,
        None => picked.to_owned(),
    };
    // A file that describes itself owes nothing to a header of the same name beside it.
    let driver = dataset::driver_name(&data);
    match driver.as_deref() {
        Some("netCDF" | "HDF5" | "HDF5Image") => return Ok(Located::NetCdf(data)),
        Some("ENVI" | "EHdr" | "GenBin") | None => {}
        Some(_) => return Ok(Located::Other(data)),
    }
    let header = picked_header.or_else(|| beside(&data, &["hdr"]).into_iter().next());
    match header.map(EnviHeader::read) {
        Some(Ok(header)) => Ok(Located::Envi { header, data }),
        Some(Err(error)) if driver.is_none() => Err(error.into()),
        _ if driver.is_some() => Ok(Located::Other(data)),
        _ => label_of(&data).map(Located::Other),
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
            matches!(dataset::driver_name(&label).as_deref(), Some("PDS" | "PDS4" | "ISIS3"));
        if is_label && dataset::files(&Dataset::open(&label)?).iter().any(|file| file == data) {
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
