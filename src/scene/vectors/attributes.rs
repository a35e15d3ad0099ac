//! A region's attributes as the columns of a table.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use gdal::vector::{Feature, FieldValue};
use itertools::Itertools;

use super::{Fault, Outline};
use crate::ffi;
use crate::raster::{Label, Rgb};

pub(super) const ID: &str = "id";
pub(super) const NAME: &str = "name";
pub(super) const COLOUR: &str = "colour";

/// A feature's attributes. The id is 0 unless it has one that can be a label.
pub(super) fn of_feature(feature: &Feature, full_names: &FullNames) -> Outline {
    let mut outline = Outline::default();
    for (column, text, number) in values(feature) {
        match (column.to_lowercase().as_str(), number) {
            (ID, _) => outline.id = text.trim().parse::<Label>().unwrap_or(0),
            (NAME, _) => outline.name = Some(text).filter(|name| !name.is_empty()),
            (COLOUR | "color" | "fill", None) => {
                outline.colour = outline.colour.or(from_hex(&text))
            }
            (_, Some(number)) if number.is_finite() => {
                let name = full_names.0.get(&column).cloned().unwrap_or(column);
                outline.numbers.push((name, number));
            }
            _ => {}
        }
    }
    outline
}

/// The name and the text of each attribute that is set, and its number if it is one.
pub(super) fn values(feature: &Feature) -> impl Iterator<Item = (String, String, Option<f64>)> {
    // The `gdal` crate reads a field that was never set as 0.
    let is_set = move |index| ffi::is_field_set(feature, index);
    let set = feature.fields().zip(0..).filter(move |(_, index)| is_set(*index));
    set.filter_map(|((column, value), _)| {
        let (text, number) = match value {
            Some(FieldValue::StringValue(text)) => (text, None),
            Some(FieldValue::IntegerValue(whole)) => (whole.to_string(), Some(whole.into())),
            Some(FieldValue::Integer64Value(whole)) => (whole.to_string(), Some(whole as f64)),
            Some(FieldValue::RealValue(real)) => (real.to_string(), Some(real)),
            _ => return None,
        };
        Some((column, text, number))
    })
}

/// The names of the regions' numbers, as they first occur.
pub(super) fn number_names(regions: &[Outline]) -> Vec<&str> {
    let numbers = regions.iter().flat_map(|region| &region.numbers);
    numbers.map(|(name, _)| name.as_str()).unique().collect()
}

fn from_hex(text: &str) -> Option<Rgb> {
    let digits = text.trim().strip_prefix('#').filter(|digits| digits.len() == 6)?;
    let [_, colour @ ..] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some(colour)
}

/// What the columns of a Shapefile stand for, as their own names have ten bytes at most. It is kept
/// in a file beside the others.
#[derive(Default)]
pub(super) struct FullNames(BTreeMap<String, String>);

impl FullNames {
    pub const EXTENSION: &str = "columns.json";

    /// Finds a column for each name that cannot be one itself.
    pub fn shortening(names: &[&str]) -> Self {
        const LONGEST: usize = 10;
        let mut taken = HashSet::from([ID, NAME, COLOUR].map(String::from));
        let is_plain = |c: &char| c.is_ascii_alphanumeric() || *c == '_';
        let mut fits = |name: &str| {
            (1..=LONGEST).contains(&name.len())
                && name.chars().all(|c| is_plain(&c))
                && taken.insert(name.to_lowercase())
        };
        let unfit = names.iter().filter(|name| !fits(name)).collect_vec();
        let shortened = unfit.into_iter().map(|name| {
            let stem = name.chars().filter(is_plain).collect::<String>();
            let numbered = (1..).map(|number| format!("_{number}"));
            let mut columns = numbered.map(|end| format!("{stem:.*}{end}", LONGEST - end.len()));
            let column = columns.find(|column| taken.insert(column.to_lowercase()));
            (column.expect("there is no end of numbers"), (*name).to_owned())
        });
        Self(shortened.collect())
    }

    pub fn column<'a>(&'a self, name: &'a str) -> &'a str {
        self.0.iter().find(|(_, full)| *full == name).map_or(name, |(column, _)| column)
    }

    pub fn load(shapefile: &Path) -> Result<Self, Fault> {
        let fault = |cause: String| format!("its .{} file: {cause}", Self::EXTENSION).into();
        match fs::read(shapefile.with_extension(Self::EXTENSION)) {
            Ok(json) => serde_json::from_slice(&json).map(Self).map_err(|e| fault(e.to_string())),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(fault(error.to_string())),
        }
    }

    pub fn save(&self, shapefile: &Path) -> Result<(), Fault> {
        if !self.0.is_empty() {
            let json = format!("{:#}\n", serde_json::json!(self.0));
            fs::write(shapefile.with_extension(Self::EXTENSION), json)?;
        }
        Ok(())
    }
}
