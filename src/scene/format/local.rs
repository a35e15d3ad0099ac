//! Missions and VRTs come from other people, so the files that they name must be local.

use std::collections::HashSet;
use std::ffi::{CStr, CString};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use gdal_sys::{CPLXMLNode, CPLXMLNodeType};

use super::Fault;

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
    let malformed = "is not well-formed XML";
    let xml = CString::new(xml).map_err(|_| malformed)?;
    let mut sources = Vec::new();
    // SAFETY: the nodes and their texts are GDAL's until the tree is destroyed, after the walk.
    unsafe {
        let root = gdal_sys::CPLParseXMLString(xml.as_ptr());
        if root.is_null() {
            return Err(malformed.into());
        }
        let mut pending: Vec<(*const CPLXMLNode, bool)> = vec![(root, false)];
        while let Some((node, names_file)) = pending.pop() {
            let Some(node) = node.as_ref() else { continue };
            let text = CStr::from_ptr(node.pszValue).to_string_lossy();
            pending.push((node.psNext, names_file));
            pending.push((node.psChild, NAMING.contains(&text.to_lowercase().as_str())));
            if names_file && node.eType == CPLXMLNodeType::CXT_Text {
                sources.push(text.into_owned());
            }
        }
        gdal_sys::CPLDestroyXMLNode(root);
    }
    Ok(sources)
}
