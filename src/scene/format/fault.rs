use gdal::errors::GdalError;

/// What is wrong with a file. The caller adds which file it is.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(in crate::scene) struct Fault(String);

impl From<String> for Fault {
    fn from(cause: String) -> Self {
        Self(cause)
    }
}

impl From<&str> for Fault {
    fn from(cause: &str) -> Self {
        Self(cause.to_owned())
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self(error.to_string())
    }
}

impl From<crate::Error> for Fault {
    fn from(error: crate::Error) -> Self {
        match error {
            crate::Error::File { cause, .. } => Self(cause),
            other => Self(other.to_string()),
        }
    }
}

impl From<GdalError> for Fault {
    /// Keeps GDAL's own words and drops the names of its functions and error classes.
    fn from(error: GdalError) -> Self {
        match error {
            GdalError::CplError { msg, .. } | GdalError::NullPointer { msg, .. }
                if !msg.is_empty() =>
            {
                Self(msg.replace('\n', " "))
            }
            other => Self(other.to_string()),
        }
    }
}
