//! Files that are never half written, and never keep the sidecars of an earlier file.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::lock::{Claim, remove_leftovers};
use super::{folder_of, followed, unwritable};
use crate::Result;

/// Replaces a file in one step: whatever happens, it holds either the old bytes or the new ones.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let target = followed(path);
        let old = fs::metadata(&target).ok();
        // A rename would replace even a file that is marked read-only.
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(ErrorKind::PermissionDenied.into());
        }
        let mut draft = draft_of(&target)?;
        if let Some(old) = old {
            draft.file.set_permissions(old.permissions())?;
        }
        draft.file.write_all(bytes)?;
        replace(&draft.path, &target)
    };
    write().map_err(|cause| unwritable(path, cause))
}

/// A folder to draft files in, from which [`replace`] can move them into place.
pub struct Scratch {
    folder: PathBuf,
    _claim: Claim,
}

impl Scratch {
    /// Makes one beside `path`.
    pub fn beside(path: &Path) -> io::Result<Self> {
        // A resolved path keeps GDAL from taking it for one of its virtual ones.
        let claim = draft_of(&super::resolved(path))?;
        fs::create_dir(claim.folder())?;
        Ok(Self { folder: claim.folder(), _claim: claim })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.folder
    }
}

/// Moves a finished draft into place, and removes the sidecars of what was there.
pub fn replace(draft: &Path, target: &Path) -> io::Result<()> {
    fs::File::options().write(true).open(draft)?.sync_all()?;
    fs::rename(draft, target)?;
    sidecars(target).try_for_each(|sidecar| remove_if_there(&sidecar))?;
    // The new name survives a power cut only once its folder is on the disk, where that can be asked.
    fs::File::open(folder_of(target)).and_then(|folder| folder.sync_all()).ok();
    Ok(())
}

/// The names under which GDAL, ENVI, ArcGIS and SQLite keep statistics, overviews, masks and
/// journals of a file. They would take an earlier file's for the new one's.
pub fn sidecars(path: &Path) -> impl Iterator<Item = PathBuf> {
    const ENDINGS: [&str; 11] = [
        ".aux.xml",
        ".ovr",
        ".ovr.aux.xml",
        ".msk",
        ".msk.ovr",
        ".enp",
        ".vat.dbf",
        ".vat.cpg",
        "-wal",
        "-shm",
        "-journal",
    ];
    ENDINGS.into_iter().map(|ending| {
        let mut name = path.as_os_str().to_owned();
        name.push(ending);
        name.into()
    })
}

/// Removes a file that may not exist.
pub fn remove_if_there(path: &Path) -> io::Result<()> {
    if path.is_file() { fs::remove_file(path) } else { Ok(()) }
}

fn draft_of(target: &Path) -> io::Result<Claim> {
    remove_leftovers(folder_of(target));
    Claim::new(target, "draft")
}
