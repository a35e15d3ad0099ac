//! Targets from a table, or from the points of a vector file.

use std::path::Path;

use crate::disk::file_stem;
use crate::geo::{Grid, Pixel, Places};
use crate::mission::Target;
use crate::scene::vectors::{is_readable, read_features};
use crate::table::{Record, folded, position};
use crate::work::Progress;
use crate::{Error, Result};

// What each column may be called. The first that a file has counts.
const NAME: &[&str] =
    &["name", "target", "target_name", "target name", "target_plan", "label", "id"];
const VALUE: &[&str] = &["value", "value_bits", "value (bits)"];
const REQUIRED: &[&str] = &["required", "is_required"];
const NOTE: &[&str] = &["note", "notes", "description", "desc", "comment", "comments"];

pub fn read(path: &Path, grid: &Grid, progress: &Progress) -> Result<Vec<Target>> {
    let targets =
        if is_readable(path) { of_points(path, grid, progress)? } else { of_table(path, grid)? };
    if targets.is_empty() {
        return Err(Error::file(path, "holds no targets, which are rows or points"));
    }
    Ok(targets)
}

fn of_table(path: &Path, grid: &Grid) -> Result<Vec<Target>> {
    let places = Places::read(path, grid)?;
    let records = &places.records;
    Target::check_count(records.rows.len()).map_err(|cause| Error::file(path, cause))?;
    let target = |((record, pixel), number): ((&Record, _), usize)| {
        let row = Row { columns: &records.columns, cells: &record.cells };
        let value = row.filled(VALUE).map(|column| records.number(record, column)).transpose()?;
        row.target(unnamed(path, number), pixel, Ok(value))
            .map_err(|cause| records.error(record, cause))
    };
    places.rows().zip(1..).map(target).collect()
}

fn of_points(path: &Path, grid: &Grid, progress: &Progress) -> Result<Vec<Target>> {
    let features = read_features(path, grid, progress)?;
    let count = features.iter().map(|feature| feature.points.len()).sum();
    Target::check_count(count).map_err(|cause| Error::file(path, cause))?;
    let mut targets = Vec::new();
    for feature in features {
        let (columns, cells): (Vec<_>, Vec<_>) = feature.attributes.into_iter().unzip();
        let row = Row { columns: &columns, cells: &cells };
        let value = row.filled(VALUE).map(|column| {
            let text = cells[column].trim();
            text.parse().map_err(|_| format!("its value \"{text}\" is not a number"))
        });
        for point in feature.points {
            let pixel = grid.bounds().pixel_at(point).ok_or("it lies outside the scene".to_owned());
            let target =
                row.target(unnamed(path, targets.len() + 1), pixel, value.clone().transpose());
            targets.push(target.map_err(|cause| Error::file(path, cause))?);
        }
    }
    Ok(targets)
}

/// By its file, so that importing that again replaces it, and importing another does not.
fn unnamed(path: &Path, number: usize) -> String {
    format!("{} {number}", file_stem(path))
}

/// A row of a table, or a feature's attributes.
struct Row<'a> {
    columns: &'a [String],
    cells: &'a [String],
}

impl Row<'_> {
    /// The first of these columns that is there, unless it is blank.
    fn filled(&self, names: &[&str]) -> Option<usize> {
        let column = names.iter().find_map(|name| position(self.columns, name));
        column.filter(|&column| !self.cells[column].trim().is_empty())
    }

    fn text(&self, names: &[&str]) -> Option<&str> {
        self.filled(names).map(|column| self.cells[column].trim())
    }

    fn target(
        &self,
        default_name: String,
        pixel: Result<Pixel, String>,
        value_bits: Result<Option<f64>, String>,
    ) -> Result<Target, String> {
        let name = self.text(NAME).map_or(default_name, str::to_owned);
        let of_target = |cause| format!("target \"{name}\": {cause}");
        Ok(Target {
            pixel: pixel.map_err(of_target)?,
            value_bits: value_bits.map_err(of_target)?.unwrap_or(Target::DEFAULT_VALUE_BITS),
            is_required: self.text(REQUIRED).map_or(Ok(false), is_yes).map_err(of_target)?,
            note: self.text(NOTE).unwrap_or_default().to_owned(),
            name,
        })
    }
}

fn is_yes(text: &str) -> Result<bool, String> {
    match folded(text).as_str() {
        "true" | "t" | "yes" | "y" | "1" | "1.0" | "x" | "required" => Ok(true),
        "false" | "f" | "no" | "n" | "0" | "0.0" | "optional" => Ok(false),
        _ => Err(format!("\"{text}\" does not say whether it is required; write yes or no")),
    }
}
