//! Files that one process at a time holds, and that are cleared away if it is killed.
//!
//! A claim is a hidden file with a lock on it. The system lets go of the lock when the process
//! dies, so a claim that can be locked is a leftover.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::{Watched, digest_of_bytes, file_name, folder_of, followed, unwritable};
use crate::Result;

const PREFIX: &str = ".outcrop-";

/// A file that no other Outcrop reads in order to change it for as long as this lives.
pub struct Locked {
    /// The file as it was once it was locked. Other programs know nothing of the lock.
    pub file: Watched,
    _claim: Claim,
}

impl Locked {
    /// Waits for its turn.
    pub fn new(path: &Path) -> Result<Self> {
        let claim = Claim::new(&followed(path), "lock").map_err(|cause| unwritable(path, cause))?;
        Ok(Self { file: Watched::new(path), _claim: claim })
    }
}

/// A new, empty file beside a target, which is removed unless it has been renamed.
pub(super) struct Claim {
    pub path: PathBuf,
    pub file: File,
}

impl Claim {
    /// Waits for whoever has a claim for this `purpose` on the same target.
    pub fn new(target: &Path, purpose: &str) -> io::Result<Self> {
        // A digest fits whatever the name's length, and some disks ignore letter case.
        let name = digest_of_bytes(file_name(target).to_lowercase().as_bytes());
        let path = folder_of(target).join(format!("{PREFIX}{name}.{purpose}"));
        loop {
            match File::create_new(&path) {
                Ok(file) => {
                    file.lock()?;
                    if is_at(&file, &path) {
                        return Ok(Self { path, file });
                    }
                }
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    remove_leftover(&path, File::lock)?;
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// The name of a folder that is cleared away with it.
    pub fn folder(&self) -> PathBuf {
        folder_for(&self.path)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        remove_if_at(&self.file, &self.path).ok();
    }
}

/// Clears away what killed processes have left in a folder.
pub(super) fn remove_leftovers(folder: &Path) {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    for path in paths.filter(|path| file_name(path).starts_with(PREFIX) && path.is_file()) {
        remove_leftover(&path, |file| Ok(file.try_lock()?)).ok();
    }
}

fn remove_leftover(path: &Path, lock: impl Fn(&File) -> io::Result<()>) -> io::Result<()> {
    // NFS locks only what is open for writing, but another user's claim can only be read.
    match File::options().write(true).open(path).or_else(|_| File::open(path)) {
        Ok(file) => lock(&file).and_then(|()| remove_if_at(&file, path)),
        Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => Ok(()),
        Err(error) => Err(error),
    }
}

fn remove_if_at(locked: &File, path: &Path) -> io::Result<()> {
    if !is_at(locked, path) {
        return Ok(());
    }
    fs::remove_dir_all(folder_for(path)).ok();
    fs::remove_file(path)
}

/// While a lock was waited for, its holder may have renamed or removed the file.
fn is_at(file: &File, path: &Path) -> bool {
    let held = file.try_clone().and_then(Handle::from_file);
    matches!((held, Handle::from_path(path)), (Ok(held), Ok(named)) if held == named)
}

fn folder_for(claim: &Path) -> PathBuf {
    claim.with_added_extension("d")
}
