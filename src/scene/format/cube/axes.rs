//! Which dimension of a cube runs down, which across and which over the bands.

use itertools::Itertools;

use super::catalogue::{Array, Catalogue};
use crate::scene::format::Fault;
use crate::scene::wavelength_nm;

/// Places among an array's dimensions.
pub(super) struct Axes {
    pub row: usize,
    pub col: usize,
    /// None for a plain map.
    pub band: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Row,
    Column,
    Band,
}

/// The words that give a dimension's role away, in its name or in its coordinate's attributes.
const WORDS: [(Role, &str); 3] = [
    (Role::Band, "band bands wavelength wavelengths wl wvl lambda channel channels spectral"),
    (
        Role::Column,
        "x nx xdim lon longitude east easting sample samples col cols column columns \
                    crosstrack across pixel pixels width",
    ),
    (Role::Row, "y ny ydim lat latitude north northing line lines row rows downtrack along scans"),
];

fn role_of(name: &str) -> Option<Role> {
    let name = name.to_lowercase();
    let has = |word| name.split(|c: char| !c.is_alphabetic()).contains(&word);
    WORDS.into_iter().find(|(_, words)| words.split_whitespace().any(has)).map(|(role, _)| role)
}

/// Whether a dimension of this name runs over the ground.
pub(in crate::scene::format) fn is_spatial(name: &str) -> bool {
    role_of(name).is_some_and(|role| role != Role::Band)
}

impl Axes {
    /// Fails unless names, or the number of wavelengths, tell where the bands are.
    pub fn of(cube: &Array, file: &Catalogue) -> Result<Self, Fault> {
        let labels =
            ["Dimension_Labels", "DIMENSION_LABELS"].map(|key| file.text_of(&cube.path, key));
        let labels = labels.into_iter().flatten().next().unwrap_or_default();
        let role = |axis: usize| {
            let of_coordinate = || {
                let coordinate = file.coordinate(cube, axis)?;
                let texts =
                    ["axis", "standard_name"].map(|key| file.text_of(&coordinate.path, key));
                texts.iter().flatten().chain([&coordinate.unit]).find_map(|text| role_of(text))
            };
            let of_label = || role_of(labels.split(',').nth(axis)?);
            role_of(&cube.dimensions[axis].0).or_else(of_label).or_else(of_coordinate)
        };
        let mut axes = cube.axes().map(|axis| (axis, role(axis))).collect_vec();

        let mut band = None;
        if axes.len() == 3 {
            let only = |is_band: &dyn Fn(usize, Option<Role>) -> bool| {
                axes.iter().positions(|&(axis, role)| is_band(axis, role)).exactly_one().ok()
            };
            let has_wavelengths = |axis: usize, role: Option<Role>| {
                role.is_none() && wavelengths(file, cube, cube.dimensions[axis].1).is_some()
            };
            let place = only(&|_, role| role == Some(Role::Band))
                .or_else(|| only(&|_, role| role.is_none()))
                .or_else(|| only(&has_wavelengths));
            band = Some(axes.remove(place.ok_or_else(|| unclear(cube))?).0);
        }
        let [(first, first_role), (second, second_role)] = axes[..] else {
            return Err(unclear(cube));
        };
        let is_transposed = first_role == Some(Role::Column) || second_role == Some(Role::Row);
        let (row, col) = if is_transposed { (second, first) } else { (first, second) };
        Ok(Self { row, col, band })
    }

    /// The number of rows, columns and bands.
    pub fn sizes(&self, cube: &Array) -> [usize; 3] {
        self.pick(&cube.sizes().collect_vec(), 1)
    }

    /// Of something for each dimension, that of the rows, the columns and the bands.
    pub fn pick(&self, values: &[usize], without_bands: usize) -> [usize; 3] {
        [values[self.row], values[self.col], self.band.map_or(without_bands, |axis| values[axis])]
    }
}

fn unclear(cube: &Array) -> Fault {
    format!(
        "does not say which axis of {} ({}) runs over the bands; name its dimensions, such as y, x \
         and wavelength, or add a list of wavelengths",
        cube.path,
        cube.sizes().join(" × ")
    )
    .into()
}

/// The coordinate of the bands' dimension, if it is in a unit that wavelengths have.
pub(super) fn spectral_coordinate<'a>(
    file: &'a Catalogue,
    cube: &Array,
    axis: usize,
) -> Option<&'a Array> {
    let is_spectral = |unit: &str| wavelength_nm(1.0, Some(unit)).is_some_and(|nm| nm <= 1e3);
    file.coordinate(cube, axis).filter(|list| !list.unit.is_empty() && is_spectral(&list.unit))
}

/// A list of `count` wavelengths and their unit, from an array or an attribute that is called so.
pub(super) fn wavelengths(
    file: &Catalogue,
    cube: &Array,
    count: usize,
) -> Option<(Vec<f64>, Option<String>)> {
    let is_named = |name: &str| {
        let is_other = ["good", "bad", "fwhm", "width"].iter().any(|word| name.contains(word));
        (name.contains("wavelength") && !is_other)
            || ["wl", "wvl", "wave", "lambda"].contains(&name)
    };
    if let Some(list) = file.list_near(cube, count, is_named) {
        return Some((file.read(list).ok()?, Some(list.unit.clone())));
    }
    let places = itertools::iproduct!([cube.path.as_str(), ""], ["wavelength", "wavelengths"]);
    places.into_iter().find_map(|(path, key)| {
        let values = Some(file.numbers_of(path, key)).filter(|values| values.len() == count)?;
        Some((values, file.text_of(path, &format!("{key}_units"))))
    })
}
