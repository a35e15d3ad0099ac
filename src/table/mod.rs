//! CSV tables with named rows and columns, as people and spreadsheets save them.

mod named;
mod records;
mod write;

use itertools::Itertools;

pub use named::Table;
pub use records::{Record, Records};
pub use write::{Cell, csv_text};

/// Where `name` stands among `names`, whatever its letter case and spacing.
pub fn position(names: &[String], name: &str) -> Option<usize> {
    let exact = names.iter().position(|other| other == name);
    exact
        .or_else(|| names.iter().map(|other| folded(other)).position(|other| other == folded(name)))
}

pub(crate) fn folded(name: &str) -> String {
    name.split_whitespace().join(" ").to_lowercase()
}
