use std::io::{ErrorKind, Write, stdout};

use itertools::Itertools;
use serde_json::Value;

use crate::{Error, Result};

/// What a command found, for scripts and for people.
pub struct Report {
    pub json: Value,
    pub text: String,
}

impl Report {
    pub fn print(&self, as_json: bool) -> Result<()> {
        let written = match as_json {
            true => writeln!(stdout(), "{}", self.json),
            false => writeln!(stdout(), "{}", self.text.trim_end()),
        };
        match written {
            // A reader such as `head` has seen enough.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Error::file("standard output", error))
            }
            _ => Ok(()),
        }
    }
}

/// Rows of text in aligned columns.
pub fn columns<Row: IntoIterator<Item: Into<String>>>(
    rows: impl IntoIterator<Item = Row>,
) -> String {
    // Names come from users' files, and must not steer the terminal.
    let printable = |cell: String| cell.replace(char::is_control, " ");
    let rows = rows
        .into_iter()
        .map(|row| row.into_iter().map_into().map(printable).collect_vec())
        .collect_vec();
    let width =
        |column: usize| rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max();
    let widths = (0..).map_while(width).collect_vec();
    let line = |row: &Vec<String>| {
        let cells =
            row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}")).join("  ");
        format!("{}\n", cells.trim_end())
    };
    rows.iter().map(line).collect()
}

/// A name and a value to a line, leaving out those with no value.
pub fn facts(facts: impl IntoIterator<Item = (&'static str, Option<String>)>) -> String {
    columns(facts.into_iter().filter_map(|(name, value)| Some([name.to_owned(), value?])))
}
