use std::path::Path;

use itertools::Itertools;
use ndarray::Array2;

use super::records::parse_number;
use super::{Records, folded};
use crate::{Error, Result};

/// Numbers under column names, with a name at the start of each row.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// The name of each row.
    pub rows: Vec<String>,
    /// The name of each column.
    pub columns: Vec<String>,
    /// Indexed by row, then column.
    pub values: Array2<f64>,
}

impl Table {
    /// Reads a CSV file with a column of row names, mostly the first. Remarks are left out.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let records = Records::read(path, &[])?;
        let (names, numeric) = layout(&records);
        let columns = numeric.iter().map(|&column| records.columns[column].clone()).collect_vec();
        let rows = records.rows.iter().map(|record| record.cells[names].clone()).collect_vec();
        if rows.is_empty() || columns.is_empty() {
            let cause = "expected a header of column names, then rows of a name and numbers, \
                         separated by commas, semicolons or tabs";
            return Err(Error::file(path, cause));
        }
        if columns.iter().any(String::is_empty) {
            return Err(Error::file(path, "a column has no name in the header"));
        }
        if let Some(record) = records.rows.iter().find(|record| record.cells[names].is_empty()) {
            return Err(records.error(record, "the row has no name"));
        }
        if let Some(name) = rows.iter().duplicates_by(|name| folded(name)).next() {
            return Err(Error::file(path, format!("two rows are named \"{name}\"")));
        }
        let mut values = Array2::zeros((rows.len(), columns.len()));
        for ((row, column), value) in values.indexed_iter_mut() {
            *value = records.number(&records.rows[row], numeric[column])?;
        }
        Ok(Self { rows, columns, values })
    }

    /// Reads a table whose rows are probabilities or percentages, and rescales each to sum to 1.
    pub fn read_distributions(path: impl AsRef<Path>) -> Result<Self> {
        let mut table = Self::read(&path)?;
        // What rounding every cell to two decimals can add up to.
        let tolerance = (0.005 * table.columns.len() as f64).min(0.05) + 1e-9;
        for (mut values, name) in table.values.outer_iter_mut().zip(&table.rows) {
            let fault = |cause| Err(Error::file(&path, format!("row \"{name}\" {cause}")));
            if let Some(negative) = values.iter().find(|value| **value < 0.0) {
                return fault(format!("holds a negative probability, {negative}"));
            }
            let sum = values.sum();
            if [1.0, 100.0].iter().all(|whole| (sum / whole - 1.0).abs() > tolerance) {
                return fault(format!("sums to {}, not to 1 or 100%", sum as f32));
            }
            values /= sum;
        }
        Ok(table)
    }
}

/// The column of row names, and the columns of values.
fn layout(records: &Records) -> (usize, Vec<usize>) {
    let cells = |column: usize| records.rows.iter().map(move |record| &record.cells[column]);
    let is_text = |column: usize| {
        let no_number = cells(column).all(|cell| parse_number(cell).is_none());
        no_number && cells(column).any(|cell| cell.contains(char::is_alphabetic))
    };
    // Rows may be named by numbers, as regions are.
    let first_holds_ids = cells(0).all(|cell| cell.parse::<u32>().is_ok()) && cells(0).all_unique();
    let first_holds_values = cells(0).all(|cell| cell.is_empty() || parse_number(cell).is_some());
    let columns = 0..records.columns.len();
    let moved = columns.clone().find(|&column| is_text(column));
    let headed = ["id", "region", "region id"].into_iter().find_map(|name| records.column(name));
    let names =
        headed.or(moved.filter(|_| !first_holds_ids)).filter(|_| first_holds_values).unwrap_or(0);
    (names, columns.filter(|&column| column != names && !is_text(column)).collect())
}
