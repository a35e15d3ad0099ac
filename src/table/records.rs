use std::fmt::Display;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::write::unguarded;
use super::{folded, position};
use crate::{Error, Result};

/// The rows of a CSV file under its header, as text.
///
/// Title rows, blank rows and blank columns are left out, and cells are trimmed.
#[derive(Clone, Debug, PartialEq)]
pub struct Records {
    /// The names in the header; at least one.
    pub columns: Vec<String>,
    /// The rows below the header.
    pub rows: Vec<Record>,
    path: PathBuf,
    decimal_comma: bool,
}

/// One row of a CSV file.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// Where it starts in the file, counted from 1.
    pub line: usize,
    /// One for each column.
    pub cells: Vec<String>,
}

impl Records {
    /// Reads a file that has at least the `required_columns`, in any order and letter case.
    pub fn read(path: impl AsRef<Path>, required_columns: &[&str]) -> Result<Self> {
        Self::read_any_of(path.as_ref(), &[required_columns])
    }

    /// Reads a file that has all the columns of one of the `choices`.
    pub fn read_any_of(path: &Path, choices: &[&[&str]]) -> Result<Self> {
        let has_header =
            |rows: &[Record]| choices.iter().any(|required| header_index(rows, required).is_ok());
        let (delimiter, mut rows) =
            split(&read_text(path)?, has_header).map_err(|cause| Error::file(path, cause))?;
        let headers = choices.iter().map(|required| header_index(&rows, required));
        let header =
            headers.find_or_first(Result::is_ok).expect("there is a choice").map_err(|why| {
                match choices[1..].iter().map(|names| names.join(" and ")).join(", ") {
                    others if others.is_empty() || rows.is_empty() => Error::file(path, why),
                    others => Error::file(path, format!("{why}. These would also do: {others}")),
                }
            })?;
        rows.drain(..header);
        let width = rows[0].cells.len();
        if let Some(Record { line, cells }) = rows.iter().find(|row| row.cells.len() > width) {
            let cause = format!("line {line}: {} cells under {width} column names", cells.len());
            return Err(Error::file(path, cause));
        }
        square_up(&mut rows);

        let columns = rows.remove(0).cells;
        let named = columns.iter().filter(|name| !name.is_empty());
        if let Some(name) = named.duplicates_by(|name| folded(name)).next() {
            return Err(Error::file(path, format!("two columns are named \"{name}\"")));
        }
        let decimal_comma = rows.iter().flat_map(|row| &row.cells).any(|cell| {
            let proves_it = delimiter == b';' || !may_group_thousands(cell, ',');
            cell.contains(',') && proves_it && parse_number(cell).is_some()
        });
        Ok(Self { columns, rows, path: path.to_owned(), decimal_comma })
    }

    /// Reads a bare list of numbers, or else the column whose lower-case name `is_wanted`.
    pub fn read_numbers(path: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<f64>> {
        let text = read_text(path)?;
        // Above a bare list, a line of several cells would be the header of several columns.
        let is_title = |line: &&str| {
            line.starts_with('#')
                || line.starts_with("sep=")
                || !(line.contains([',', ';', '\t']) || line.starts_with(char::is_numeric))
        };
        let lines = text.split(['\n', '\r']).map(|line| line.trim().trim_end_matches([',', ';']));
        let lines = lines.filter(|line| !line.is_empty()).skip_while(is_title).collect_vec();
        let words = match lines[..] {
            [line] => line.split([',', ';', '\t', ' ']).filter(|word| !word.is_empty()).collect(),
            _ => lines,
        };
        if let Some(numbers @ [_, ..]) =
            words.into_iter().map(parse_number).collect::<Option<Vec<_>>>().as_deref()
        {
            return Ok(numbers.to_vec());
        }
        let (_, rows) = split(&text, |_| true).map_err(|cause| Error::file(path, cause))?;
        let wanted =
            |row: &Record| row.cells.iter().find(|name| is_wanted(&name.to_lowercase())).cloned();
        let name = rows.iter().rev().find_map(wanted).ok_or_else(|| {
            Error::file(path, "it is not a list of numbers, and no column has a name that will do")
        })?;
        let records = Self::read(path, &[&name])?;
        let column = records.column(&name).expect("it was required");
        records.rows.iter().map(|record| records.number(record, column)).collect()
    }

    /// The index of the column with this name.
    pub fn column(&self, name: &str) -> Option<usize> {
        position(&self.columns, name)
    }

    /// A cell as a finite number. `12,5 %` is 0.125.
    pub fn number(&self, record: &Record, column: usize) -> Result<f64> {
        let (cell, name) = (&record.cells[column], &self.columns[column]);
        let fault = |what| self.error(record, format!("\"{cell}\" in column \"{name}\" {what}"));
        if may_group_thousands(cell, if self.decimal_comma { '.' } else { ',' }) {
            return Err(fault("is ambiguous; write numbers without thousands separators"));
        }
        parse_number(ungrouped(cell).as_deref().unwrap_or(cell))
            .ok_or_else(|| fault("is not a number"))
    }

    /// An error that names the file and the line of `record`.
    pub fn error(&self, record: &Record, cause: impl Display) -> Error {
        Error::file(&self.path, format!("line {}: {cause}", record.line))
    }
}

fn read_text(path: &Path) -> Result<String> {
    const MAX_BYTES: u64 = 1 << 29;
    if path.metadata().is_ok_and(|found| found.len() > MAX_BYTES) {
        return Err(Error::file(path, "is too large for a table, which has at most 512 MiB"));
    }
    let bytes = std::fs::read(path).map_err(|cause| Error::file(path, cause))?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed || text.contains('\0') {
        return Err(Error::file(path, "is not Unicode text; save it as \"CSV UTF-8\""));
    }
    Ok(text.into_owned())
}

/// The delimiter and the rows that are not blank. Commas come last, as they may be decimal marks.
///
/// Notes may hold semicolons in most rows, so commas still win if only they give the header.
fn split(text: &str, has_header: impl Fn(&[Record]) -> bool) -> csv::Result<(u8, Vec<Record>)> {
    // The reader counts lines by their line feeds.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    for delimiter in *b"\t;" {
        let rows = split_at(&text, delimiter)?;
        if 2 * rows.iter().filter(|row| row.cells.len() > 1).count() >= rows.len() {
            if !has_header(&rows) && has_header(&split_at(&text, b',')?) {
                break;
            }
            return Ok((delimiter, rows));
        }
    }
    Ok((b',', split_at(&text, b',')?))
}

fn split_at(text: &str, delimiter: u8) -> csv::Result<Vec<Record>> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true);
    let rows = builder.from_reader(text.as_bytes()).into_records().map_ok(|record| {
        // A record's position lies before the empty lines that lead up to it.
        let line = record.position().map_or(0, |at| {
            let skipped = text[at.byte() as usize..].bytes().take_while(|byte| *byte == b'\n');
            at.line() as usize + skipped.count()
        });
        let mut cells = record.iter().map(|cell| unguarded(cell.trim()).to_owned()).collect_vec();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        Record { line, cells }
    });
    rows.filter_ok(|row| !row.cells.is_empty()).collect()
}

/// The first row with the required names, or without any the first that is as wide as most.
fn header_index(rows: &[Record], required: &[&str]) -> Result<usize, String> {
    let widths = rows.iter().map(|row| row.cells.len()).counts();
    let (usual_width, _) =
        widths.into_iter().max_by_key(|&(width, count)| (count, width)).ok_or("is empty")?;
    let widest = rows.iter().position(|row| row.cells.len() >= usual_width).unwrap_or_default();
    let missing = |row: &Record| {
        required.iter().filter(|name| position(&row.cells, name).is_none()).collect_vec()
    };
    if required.is_empty() {
        return Ok(widest);
    }
    rows.iter().position(|row| missing(row).is_empty()).ok_or_else(|| {
        let header = &rows[widest];
        format!(
            "has no column \"{}\"; line {} names {}",
            missing(header).iter().join("\" or \""),
            header.line,
            header.cells.join(", ")
        )
    })
}

/// Gives every row a cell for each column that is not wholly blank.
fn square_up(rows: &mut [Record]) {
    let filled = |row: &Record, column: usize| row.cells.get(column).is_some_and(|c| !c.is_empty());
    let columns = 0..rows[0].cells.len();
    let used = columns.filter(|&column| rows.iter().any(|row| filled(row, column))).collect_vec();
    for Record { cells, .. } in rows {
        let take = |&column: &usize| cells.get_mut(column).map(std::mem::take).unwrap_or_default();
        *cells = used.iter().map(take).collect();
    }
}

pub(super) fn parse_number(cell: &str) -> Option<f64> {
    let (digits, whole) = cell.strip_suffix('%').map_or((cell, 1.0), |digits| (digits, 100.0));
    let number: f64 = digits.trim().replace(',', ".").replace('\u{2212}', "-").parse().ok()?;
    number.is_finite().then_some(number / whole)
}

/// A cell such as `4,587,929` or `1.234,5` without the marks that can only group thousands.
fn ungrouped(cell: &str) -> Option<String> {
    [(',', '.'), ('.', ',')].into_iter().find_map(|(mark, decimal)| {
        let (whole, fraction) = cell.split_once(decimal).unwrap_or((cell, ""));
        let groups = whole.split(mark).collect_vec();
        let is_grouped = groups.len() + usize::from(!fraction.is_empty()) > 2
            && may_group_thousands(&groups[..2].join(&mark.to_string()), mark)
            && groups[2..].iter().all(|group| group.len() == 3)
            && !fraction.contains(mark);
        is_grouped.then(|| cell.replace(mark, ""))
    })
}

/// Whether the cell reads like `1,234`, with `mark` for the comma.
fn may_group_thousands(cell: &str, mark: char) -> bool {
    cell.trim_start_matches(['-', '+']).split_once(mark).is_some_and(|(before, after)| {
        let digits = before.bytes().chain(after.bytes()).all(|byte| byte.is_ascii_digit());
        digits && (1..=3).contains(&before.len()) && !before.starts_with('0') && after.len() == 3
    })
}
