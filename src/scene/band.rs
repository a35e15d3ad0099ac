use itertools::Itertools;

use super::length::unit_m;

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
        unit if is_no_unit(unit) && value < 100.0 => value * 1e3,
        unit if is_no_unit(unit) => value,
        "wavenumber" | "cm-1" | "1/cm" => 1e7 / value,
        unit => value * unit_nm(unit)?,
    };
    (nm > 0.0 && nm.is_finite()).then_some(nm)
}

/// The unit of a whole list of wavelengths: the stated one, or else the one that fits them all.
/// Fails with the reason if they cannot be wavelengths.
pub(super) fn unit_of_list<'a>(values: &[f64], stated: Option<&'a str>) -> Result<&'a str, String> {
    let stated = stated.filter(|unit| !is_no_unit(unit));
    let positive = values.iter().copied().filter(|value| *value > 0.0);
    let (least, most) = positive.minmax().into_option().ok_or("none is above zero")?;
    let are_whole = values.iter().all(|value| value.fract() == 0.0);
    let count_up = values.len() > 2 && values.iter().tuple_windows().all(|(a, b)| b - a == 1.0);
    match stated {
        _ if count_up && least == 1.0 => Err("they are band numbers".into()),
        Some(unit) if wavelength_nm(1.0, stated).is_some() => Ok(unit),
        Some(unit) => Err(format!("\"{unit}\" is not a unit of wavelength")),
        None if least >= 100.0 => Ok("nm"),
        None if are_whole => Err("they have no unit, and look like band numbers".into()),
        // A spectrum in micrometres may reach past 100 of them.
        None if most < 300.0 => Ok("µm"),
        None => Err("they have no unit, and neither nm nor µm fits them all".into()),
    }
}

/// Whether the text is one of the ways in which files decline to give a unit.
pub(super) fn is_no_unit(text: &str) -> bool {
    const BLANKS: [&str; 9] =
        ["", "unknown", "unk", "<unspecified>", "unspecified", "n/a", "none", "null", "dn"];
    BLANKS.contains(&text.trim().to_lowercase().as_str())
}

/// Whether it rises from above zero, and has an end.
pub fn is_wavelength_range([from, to]: [f64; 2]) -> bool {
    0.0 < from && from < to && to.is_finite()
}

fn unit_nm(name: &str) -> Option<f64> {
    // Rounded to a tenth, so that the powers of ten are exact.
    Some((unit_m(name)? * 1e10).round() / 10.0)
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
        // Anything longer, as in `Red 10m`, is the size of a pixel.
        let unit_nm = unit_nm(unit).filter(|nm| *nm <= 1e6);
        if let (Ok(number), Some(unit_nm)) = (number.parse::<f64>(), unit_nm) {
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
            ("Red 10m", None),
        ];
        for (name, expected) in names {
            assert_eq!(wavelength_in_name(name), expected, "{name}");
        }
    }
}
