//! Missions and VRTs come from other people, so the files that they name must be local.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::Fault;
use crate::ffi;

/// The absolute path of a local file, which GDAL cannot take for a connection string.
pub(in crate::scene) fn require(path: &Path) -> Result<PathBuf, Fault> {
    check(path, &mut HashSet::new())?;
    Ok(std::path::absolute(path)?)
}

fn check(path: &Path, seen: &mut HashSet<PathBuf>) -> Result<(), Fault> {
    let text = path.to_string_lossy();
    if text.starts_with("/vsi") || text.contains("://") {
        return Err("is not a local file; download it first".into());
    }
    if !fs::metadata(path)?.is_file() {
        return Err("is not a file".into());
    }
    // GDAL knows a VRT by its first kilobyte.
    let mut start = Vec::new();
    File::open(path)?.take(1024).read_to_end(&mut start)?;
    let is_vrt = String::from_utf8_lossy(&start).contains("<VRTDataset");
    if !is_vrt || !seen.insert(fs::canonicalize(path)?) {
        return Ok(());
    }
    for source in vrt_sources(fs::read(path)?)? {
        let beside = path.with_file_name(&source);
        let found = if beside.exists() { &beside } else { Path::new(&source) };
        check(found, seen).map_err(|fault| format!("its source {source}: {fault}"))?;
    }
    Ok(())
}

/// The files that a VRT names, as GDAL's own parser reads them.
fn vrt_sources(xml: Vec<u8>) -> Result<Vec<String>, Fault> {
    const NAMING: [&str; 3] = ["sourcefilename", "sourcedataset", "dempath"];
    let texts = ffi::xml_texts(xml).ok_or("is not well-formed XML")?;
    let sources = texts.into_iter().filter(|text| NAMING.contains(&text.name()));
    Ok(sources.map(|source| source.text).collect())
}
