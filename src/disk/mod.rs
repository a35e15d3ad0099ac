//! Paths that keep their meaning, and files that are never half written.

mod lock;
mod replace;

use std::fs;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use itertools::Itertools;
pub use lock::Locked;
pub use replace::{Scratch, remove_if_there, replace, sidecars, write_atomically};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Error, Result};

/// A file as it was when it was last read or written here.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Watched {
    /// Where it is.
    pub path: PathBuf,
    stamp: Option<(SystemTime, u64)>,
}

impl Watched {
    /// Looks at the file. Doing so before it is read misses no change.
    pub fn new(path: &Path) -> Self {
        let stamp =
            path.metadata().ok().and_then(|found| Some((found.modified().ok()?, found.len())));
        Self { path: resolved(path), stamp }
    }

    /// Whether something else has written it since. A file that is gone has nothing to lose.
    pub fn has_changed(&self) -> bool {
        Self::new(&self.path).stamp.is_some_and(|now| Some(now) != self.stamp)
    }
}

/// Fails if two outputs would go into one file.
pub fn check_distinct(paths: &[&PathBuf]) -> Result<()> {
    match paths.iter().duplicates_by(|path| followed(path)).next() {
        Some(path) => Err(Error::file(path, "it is named twice, so choose another name")),
        None => Ok(()),
    }
}

/// Why a file cannot be written.
pub fn unwritable(path: &Path, cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::NotFound => {
            Error::file(path, "it cannot be written: there is no such folder")
        }
        kind => Error::file(path, format!("it cannot be written: {kind}")),
    }
}

/// The first 16 hexadecimal digits of the SHA-256 of some bytes.
pub fn digest_of_bytes(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A digest of what some files hold, in any order. Those that cannot be read do not count. Of a
/// file above 16 MiB it takes the length and 256 evenly spread blocks, so it is always quick.
pub fn digest(files: impl IntoIterator<Item = PathBuf>) -> String {
    const WHOLE_UP_TO: u64 = 16 << 20;
    const BLOCKS: u64 = 256;
    const BLOCK_BYTES: u64 = 4 << 10;
    let of_file = |path: PathBuf| -> io::Result<String> {
        let length = fs::metadata(&path)
            .ok()
            .filter(|found| found.is_file())
            .ok_or(io::ErrorKind::NotFound)?
            .len();
        let (mut file, mut bytes) = (fs::File::open(path)?, length.to_le_bytes().to_vec());
        let (blocks, block_bytes) =
            if length > WHOLE_UP_TO { (BLOCKS, BLOCK_BYTES) } else { (1, length) };
        for block in 0..blocks {
            file.seek(SeekFrom::Start((length - block_bytes) / (BLOCKS - 1) * block))?;
            (&file).take(block_bytes).read_to_end(&mut bytes)?;
        }
        Ok(digest_of_bytes(&bytes))
    };
    digest_of_bytes(files.into_iter().flat_map(of_file).sorted().join("").as_bytes())
}

/// The last part of a path, for people.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// That without its ending, which is what a mission is called.
pub fn file_stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// An absolute path whose folders hold no link and no `..`. The file itself may be a link, since
/// its header or label is looked for beside that name.
pub fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let Some(parent) = path.parent() else { return path };
    // The folder may be gone, as when a scene has moved.
    let folder = fs::canonicalize(parent).unwrap_or_else(|_| resolved(parent));
    match path.file_name() {
        Some(name) => folder.join(name),
        None => folder.parent().unwrap_or(&folder).to_owned(),
    }
}

/// The file that writing to `path` would change.
pub fn followed(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| resolved(path))
}

/// The folder that holds a file.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
