//! Units of length, as files spell them.

pub(super) const FOOT_M: f64 = 0.3048;
pub(super) const SURVEY_FOOT_M: f64 = 1200.0 / 3937.0;

/// The length of the first unit in a text such as `KILOMETER`, `ftUS` or `metres above sea level`.
pub(super) fn unit_m(text: &str) -> Option<f64> {
    let text = text.to_lowercase();
    // A rate or a power, such as `W / (m**2 sr)`, is no length.
    if text.contains(['/', '^', '*']) {
        return None;
    }
    // The last is a Latin-1 micro sign that was read as UTF-8.
    let words = || text.split(|c: char| !c.is_alphanumeric() && c != '\u{fffd}');
    let length_m = words().find_map(word_m)?;
    let is_survey = length_m == FOOT_M && words().any(|word| matches!(word, "us" | "survey"));
    Some(if is_survey { SURVEY_FOOT_M } else { length_m })
}

fn word_m(lower_case: &str) -> Option<f64> {
    Some(match lower_case.replace("metre", "meter").trim_end_matches('s') {
        "angstrom" => 1e-10,
        "nm" | "nanometer" => 1e-9,
        "um" | "\u{b5}m" | "\u{3bc}m" | "\u{fffd}m" | "micron" | "micrometer" => 1e-6,
        "mm" | "millimeter" => 1e-3,
        "cm" | "centimeter" => 0.01,
        "dm" | "decimeter" => 0.1,
        "m" | "meter" | "masl" => 1.0,
        "km" | "kilometer" => 1000.0,
        "inch" | "inche" => 0.0254,
        "ft" | "foot" | "feet" => FOOT_M,
        "ftu" | "usft" => SURVEY_FOOT_M,
        "yd" | "yard" => 0.9144,
        "fathom" => 1.8288,
        _ => return None,
    })
}
