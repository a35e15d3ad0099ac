/// One band of an image.
#[derive(Clone, Debug, PartialEq)]
pub struct Band {
    /// The file's name for it, or `Band 1` and so on.
    pub name: String,
    /// Its centre.
    pub wavelength_nm: Option<f64>,
    /// Whether the file says not to use it.
    pub flagged_bad: bool,
}

impl Band {
    /// The band at `index`, from what its file states. Failing a wavelength, the name may be one.
    pub(super) fn new(index: usize, name: Option<&str>, wavelength_nm: Option<f64>) -> Self {
        let name = name.map(str::trim).filter(|name| !name.is_empty());
        Self {
            name: name.map_or_else(|| format!("Band {}", index + 1), str::to_owned),
            wavelength_nm: wavelength_nm.or_else(|| wavelength_in_name(name?)),
            flagged_bad: false,
        }
    }
}

/// A stated wavelength in nanometres. Without a unit, small numbers are micrometres: no imager
/// sees below 100 nm or above 100 µm.
pub fn wavelength_nm(value: f64, unit: Option<&str>) -> Option<f64> {
    let unit = unit.unwrap_or_default().trim().to_lowercase();
    let nm = match unit.as_str() {
        "" | "unknown" | "<unspecified>" if value < 100.0 => value * 1e3,
        "" | "unknown" | "<unspecified>" => value,
        "wavenumber" => 1e7 / value,
        unit => value * unit_nm(unit)?,
    };
    (nm > 0.0 && nm.is_finite()).then_some(nm)
}

/// Whether it rises from above zero, and has an end.
pub fn is_wavelength_range([from, to]: [f64; 2]) -> bool {
    0.0 < from && from < to && to.is_finite()
}

fn unit_nm(lower_case: &str) -> Option<f64> {
    match lower_case.trim_end_matches('s') {
        "angstrom" => Some(0.1),
        "nm" | "nanometer" | "nanometre" => Some(1.0),
        // The micro sign, the Greek letter, and a Latin-1 micro sign that was read as UTF-8.
        "um" | "\u{b5}m" | "\u{3bc}m" | "\u{fffd}m" => Some(1e3),
        "micron" | "micrometer" | "micrometre" => Some(1e3),
        "mm" | "millimeter" | "millimetre" => Some(1e6),
        _ => None,
    }
}

/// The first number with a unit of length in a name such as `Band 3 (2.2 µm)` or `R_450nm`.
fn wavelength_in_name(name: &str) -> Option<f64> {
    let in_number = |c: char| c.is_ascii_digit() || c == '.';
    let name = name.to_lowercase();
    let mut rest = name.as_str();
    loop {
        rest = &rest[rest.find(in_number)?..];
        let (number, after) = rest.split_at(rest.find(|c| !in_number(c))?);
        let unit = after.trim_start().split(|c: char| !c.is_alphabetic()).next()?;
        if let (Ok(number), Some(unit_nm)) = (number.parse::<f64>(), unit_nm(unit)) {
            return Some(number * unit_nm);
        }
        rest = after;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_wavelengths_in_names() {
        let names = [
            ("376.44 Nanometers", Some(376.44)),
            ("Band 3 (2.5 µm)", Some(2500.0)),
            ("R_450nm", Some(450.0)),
            ("channel_12", None),
            ("TM5 mosaic", None),
        ];
        for (name, expected) in names {
            assert_eq!(wavelength_in_name(name), expected, "{name}");
        }
    }
}
