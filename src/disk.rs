//! Paths that keep their meaning, and files that are never half written.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// Replaces a file in one step: whatever happens, it holds either the old bytes or the new ones.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let target = followed(path);
        let mut builder = tempfile::Builder::new();
        // Temporary files are private by default; this leaves it to the umask, as for any new file.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.prefix(".outcrop-").tempfile_in(folder_of(&target))?;
        if let Ok(old) = fs::metadata(&target) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file_mut().write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(target)?;
        Ok(())
    };
    write().map_err(|error| Error::file(path, format!("it cannot be written: {}", error.kind())))
}

/// An absolute path whose folders hold no link and no `..`. The file itself may be a link, since
/// its header or label is looked for beside that name.
pub fn resolved(path: &Path) -> PathBuf {
    let folder = fs::canonicalize(folder_of(path)).ok();
    let inside = folder.zip(path.file_name()).map(|(folder, name)| folder.join(name));
    inside.or_else(|| std::path::absolute(path).ok()).unwrap_or_else(|| path.to_owned())
}

/// The file that writing to `path` would change.
pub fn followed(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| resolved(path))
}

/// The folder that holds a file.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
