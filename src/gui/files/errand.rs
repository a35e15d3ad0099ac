use std::path::Path;

use crate::Result;
use crate::work::Progress;

/// A file that a panel wants written, once the scientist has said where.
pub struct Errand {
    /// Of the dialog.
    pub title: String,
    /// Follows the mission's name in the file name that is suggested.
    pub ending: String,
    /// Runs on a worker.
    pub write: Write,
}

pub type Write = Box<dyn FnOnce(&Path, &Progress) -> Result<()> + Send>;
