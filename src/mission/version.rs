//! Tells whether a source still holds what was read from it.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::Sources;
use super::sources::own_parts;
use crate::disk::{Watched, digest_of_bytes};

/// A source as it was at one time. What is read from it holds for as long as versions are equal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceVersion {
    /// The file that the mission names.
    pub path: PathBuf,
    parts: Vec<Watched>,
    statements: String,
}

impl SourceVersion {
    /// Looks at a source's files. Doing so before they are read misses no change.
    pub fn new(path: &Path) -> Self {
        // These place a raster, and may yet be put beside it.
        let placing = ["prj", "wld", "tfw", "pgw", "jgw"].map(|ending| path.with_extension(ending));
        let parts = own_parts(path).chain(placing).map(|part| Watched::new(&part)).collect_vec();
        Self { path: path.to_owned(), statements: statements(&parts), parts }
    }

    /// Whether any of it has been written since.
    pub fn has_changed(&self) -> bool {
        self.parts.iter().any(Watched::has_changed) || statements(&self.parts) != self.statements
    }

    /// A digest of its files, and of what their sidecars state about them.
    pub(super) fn digest(&self) -> String {
        match Sources::digest_of(&self.path) {
            files if self.statements.is_empty() => files,
            files => digest_of_bytes((files + &self.statements).as_bytes()),
        }
    }
}

/// A GIS writes statistics into the `.aux.xml` of whatever it shows, which changes nothing. But
/// that file may also hold the georeference, the legend and the meaning of the values.
fn statements(parts: &[Watched]) -> String {
    const TAGS: [&str; 9] = [
        "SRS",
        "GeoTransform",
        "GCP",
        "Category",
        "F",
        "NoDataValue",
        "Scale",
        "Offset",
        "UnitType",
    ];
    let is_statement =
        |element: &&str| element.split([' ', '>']).next().is_some_and(|tag| TAGS.contains(&tag));
    let texts =
        parts.iter().flat_map(|part| fs::read_to_string(part.path.with_added_extension("aux.xml")));
    texts.map(|text| text.split('<').filter(is_statement).join("<")).join("")
}
