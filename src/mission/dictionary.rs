//! The commands that a rover understands, as far as a traverse needs them.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use serde_json::Value;

use crate::{Error, Result};

/// How drives and measurements are spelled in a sequence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dictionary {
    /// Drives to a waypoint.
    pub drive: Template,
    /// Measures there.
    pub measure: Template,
}

/// A stem and its arguments, written as `DRIVE_TO x y limit=0.5 mode="auto"`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template {
    /// The command's name.
    pub stem: String,
    /// Each with its name, if it has one.
    pub arguments: Vec<(Option<String>, Argument)>,
}

/// Where an argument's value comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// One of [`Template::FIELDS`].
    Field(&'static str),
    /// A number, a string or a truth value.
    Literal(Value),
}

impl Default for Dictionary {
    fn default() -> Self {
        let [drive, measure] = ["DRIVE_TO x y", "MEASURE_SPECTRUM waypoint duration_s"]
            .map(|text| text.parse().expect("the defaults are well formed"));
        Self { drive, measure }
    }
}

impl Template {
    /// What is known about each command.
    pub const FIELDS: [&str; 12] = [
        "waypoint",
        "col",
        "row",
        "x",
        "y",
        "lon",
        "lat",
        "leg_m",
        "duration_s",
        "speed_m_s",
        "region",
        "region_name",
    ];
}

impl FromStr for Template {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut is_quoted = false;
        let parts_words = |letter: char| {
            is_quoted ^= letter == '"';
            !is_quoted && (letter.is_whitespace() || letter == ',')
        };
        let mut words = text.split(parts_words).filter(|word| !word.is_empty());
        let stem = words.next().filter(|stem| is_name(stem)).ok_or_else(|| {
            Error::invalid("a command begins with its stem, of letters, digits and underscores")
        })?;
        Ok(Self { stem: stem.to_owned(), arguments: words.map(argument).try_collect()? })
    }
}

impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.stem)?;
        self.arguments.iter().try_for_each(|(name, argument)| {
            let value = match argument {
                Argument::Field(field) => (*field).to_owned(),
                Argument::Literal(value) => {
                    value.to_string().replace(r"\\", r"\u005c").replace(r#"\""#, r"\u0022")
                }
            };
            write!(f, " {}{value}", name.as_ref().map_or(String::new(), |name| format!("{name}=")))
        })
    }
}

fn argument(word: &str) -> Result<(Option<String>, Argument)> {
    let (name, value) = match word.split_once('=') {
        Some((name, value)) if is_name(name) => (Some(name.to_owned()), value),
        _ => (None, word),
    };
    let field = Template::FIELDS.into_iter().find(|field| field.eq_ignore_ascii_case(value));
    let is_plain = |value: &Value| value.is_number() || value.is_string() || value.is_boolean();
    let literal = || value.parse().ok().filter(is_plain).map(Argument::Literal);
    let argument = field.map(Argument::Field).or_else(literal).ok_or_else(|| {
        let fields = Template::FIELDS.join(", ");
        Error::invalid(format!("the argument {value} is not a number, true, false, text in double quotes, or one of {fields}"))
    })?;
    Ok((name, argument))
}

fn is_name(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_survives_its_own_text() {
        let template: Template =
            r#"GO  LAT, east=lon -0.5 note="a = b, \u0022c" "C:\\" true"#.parse().unwrap();
        assert_eq!(template.arguments[1], (Some("east".into()), Argument::Field("lon")));
        assert_eq!(template.arguments[3].1, Argument::Literal("a = b, \"c".into()));
        assert_eq!(template.to_string().parse(), Ok(template));
        assert!("GO north".parse::<Template>().unwrap_err().to_string().contains("north"));
    }
}
