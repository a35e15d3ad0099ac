use std::path::{Path, PathBuf};

use crate::Result;
use crate::gui::desk::Desk;
use crate::mission::Output;
use crate::work::Progress;

/// A file that a panel needs the scientist to name. Each has the title of its dialog.
pub enum Errand {
    Read(String, Read),
    /// With what follows the mission's name in the file name that is suggested.
    Write(String, String, Output, Write),
}

/// Runs on the UI thread, so it hands the path on rather than reading it.
pub type Read = Box<dyn FnOnce(&mut Desk, PathBuf)>;

/// Runs on a worker.
pub type Write = Box<dyn FnOnce(&Path, &Progress) -> Result<()> + Send>;
