/// One cell of a table to write.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// Stays text in a spreadsheet, even if it looks like a formula.
    Text(String),
    /// Written with all its digits, or left empty if it is not finite.
    Number(f64),
    /// Nothing.
    Empty,
}

/// The rows as comma-separated text.
///
/// ```
/// use outcrop::table::csv_text;
/// assert_eq!(csv_text([vec!["=1+1".into(), (-0.5).into()]]), "'=1+1,-0.5\n");
/// ```
pub fn csv_text(rows: impl IntoIterator<Item = Vec<Cell>>) -> String {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.into_iter().map(Cell::into_text)).expect("memory takes any row");
    }
    let bytes = writer.into_inner().expect("memory takes any row");
    String::from_utf8(bytes).expect("cells are text")
}

impl Cell {
    fn into_text(self) -> String {
        match self {
            Self::Text(text) if looks_like_formula(&text) => format!("'{text}"),
            Self::Text(text) => text,
            Self::Number(number) if number.is_finite() => number.to_string(),
            Self::Number(_) | Self::Empty => String::new(),
        }
    }
}

/// The text of a cell without the apostrophe that keeps a spreadsheet from running it.
pub(super) fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| looks_like_formula(text)).unwrap_or(cell)
}

/// Looks past the text's own apostrophes, so that they too survive writing and reading.
fn looks_like_formula(text: &str) -> bool {
    text.trim_start_matches('\'').trim_start().starts_with(['=', '+', '-', '@'])
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&String> for Cell {
    fn from(text: &String) -> Self {
        Self::Text(text.clone())
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<f64> for Cell {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<u32> for Cell {
    fn from(number: u32) -> Self {
        Self::Number(number.into())
    }
}

impl From<usize> for Cell {
    fn from(number: usize) -> Self {
        Self::Number(number as f64)
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}
