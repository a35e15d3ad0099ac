use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Why something could not be done, in words for the person who asked for it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A file cannot be read, written or understood.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file as the user named it.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A setting or request makes no sense. The text names it and says what would do.
    #[error("{0}")]
    Invalid(String),
    /// The work was stopped through its [`Progress`](crate::work::Progress).
    #[error("cancelled")]
    Cancelled,
}

/// The result of anything in Outcrop that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// A fault of the file at `path`.
    pub fn file(path: impl AsRef<Path>, cause: impl Display) -> Self {
        Self::File { path: path.as_ref().to_owned(), cause: cause.to_string() }
    }

    /// A fault of a setting or request.
    pub fn invalid(message: impl Display) -> Self {
        Self::Invalid(message.to_string())
    }
}
