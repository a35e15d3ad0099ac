//! What the tests share.

use std::path::{Path, PathBuf};

/// A path in the folder of real data and right answers. Without that folder the test returns
/// early, or fails in CI.
macro_rules! shared {
    ($path:expr) => {
        match $crate::support::shared_folder() {
            Some(folder) => folder.join($path),
            None => return,
        }
    };
}
pub(crate) use shared;

pub fn shared_folder() -> Option<PathBuf> {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared");
    let folder = std::env::var_os("OUTCROP_SHARED").map_or_else(beside, PathBuf::from);
    if folder.is_dir() {
        return Some(folder);
    }
    let missing = format!("{} is missing; set OUTCROP_SHARED", folder.display());
    assert!(std::env::var("CI").as_deref() != Ok("true"), "{missing}");
    eprintln!("skipped: {missing}");
    None
}

pub fn read_json(path: impl AsRef<Path>) -> serde_json::Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}
