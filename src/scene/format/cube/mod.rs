//! Cubes in NetCDF and HDF5, such as those of EMIT, AVIRIS-3 and NEON. Their axes may come in any
//! order, so they are read through GDAL's multidimensional interface.

mod axes;
mod catalogue;
mod chunks;
mod place;

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use gdal::GdalOpenFlags;
use itertools::Itertools;

pub(super) use axes::is_spatial;

use super::dataset::Pool;
use super::{Fault, Raster, StatedBand, Statements, plausible_grid};
use crate::ffi;
use crate::scene::fill::Encoding;
use axes::Axes;
use catalogue::{Array, Catalogue};
use chunks::Chunks;

/// Opens the file's cube. One that has only plain maps is left to GDAL's raster interface.
pub(super) fn open(path: &Path) -> Result<Option<Raster>, Fault> {
    // GDAL's HDF5 driver aborts on the attribute `Dimension_Labels`, which NEON's cubes have. Its
    // NetCDF driver reads HDF5 as well.
    gdal::DriverManager::get_driver_by_name("netCDF")
        .map_err(|_| "needs GDAL's netCDF driver, which is not installed")?;
    let name = OsString::from_iter(["NETCDF:\"".as_ref(), path.as_os_str(), "\"".as_ref()]);
    let pool = || Pool::new(&name, GdalOpenFlags::GDAL_OF_MULTIDIM_RASTER);
    let first = pool();
    // GDAL would say that there is no file of that name.
    first.with(|_| Ok(())).map_err(|_| "is truncated, damaged, or still being written")?;
    first.with(|dataset| {
        let file = Catalogue::of(dataset)?;
        require_whole(path, &file)?;
        let Some(cube) = choose(&file)? else { return Ok(None) };
        let axes = Axes::of(cube, &file)?;
        let [height, width, count] = axes.sizes(cube);
        let mut stated =
            Statements::new(vec![path.to_owned()], plausible_grid(width, height, count)?);
        stated.bands = vec![StatedBand::default(); count];
        for other in &file.unreadable {
            stated.assume(format!("The image is {}; GDAL cannot open {other}.", cube.path));
        }
        state_numbers(&file, cube, &mut stated);
        state_bands(&file, cube, &axes, &mut stated)?;
        let mapping = place::state(path, &file, cube, &axes, &mut stated)?;
        let stored = ffi::chunk_shape(dataset, &cube.path).unwrap_or_default();
        stated.interpret(Chunks::new(pool(), cube, axes, &stored, mapping)).map(Some)
    })
}

/// The NetCDF library reads zeros past the end of a file in the classic format, which has no
/// compression.
fn require_whole(path: &Path, file: &Catalogue) -> Result<(), Fault> {
    let (mut stored, mut signature) = (File::open(path)?, [0; 3]);
    stored.read_exact(&mut signature)?;
    let found = stored.metadata()?.len();
    let needed = file.arrays.iter().map(|array| array.bytes).fold(0, u64::saturating_add);
    match &signature == b"CDF" && found < needed {
        true => {
            Err(format!("is truncated: its arrays need {needed} bytes, and it has {found}").into())
        }
        false => Ok(()),
    }
}

/// The one array that is the image, among its uncertainties, masks and angles.
fn choose<'a>(file: &'a Catalogue) -> Result<Option<&'a Array>, Fault> {
    let of_rank = |rank| file.arrays.iter().filter(move |a| a.is_numeric && a.rank() == rank);
    let mut cubes = of_rank(3).collect_vec();
    if cubes.is_empty() {
        if let Some(path) = file.unreadable.first() {
            return Err(format!("GDAL cannot open its array {path}").into());
        }
        // GDAL would turn a map without coordinates upside down, unlike a cube beside it.
        let only = of_rank(2).exactly_one().ok();
        return Ok(only.filter(|map| !place::has_coordinates(file, map)));
    }
    let is_called = |array: &Array, words: &[&str]| {
        words.iter().any(|word| array.name().to_lowercase().contains(word))
    };
    let preferences: [&dyn Fn(&Array) -> bool; 4] = [
        &|cube| !is_called(cube, &["uncert", "error", "_unc", "flag", "mask", "quality"]),
        &|cube| cube.sizes().any(|size| axes::wavelengths(file, cube, size).is_some()),
        &|cube| is_called(cube, &["reflectance", "rfl"]),
        &|cube| is_called(cube, &["radiance"]),
    ];
    for is_preferred in preferences {
        if cubes.iter().any(|cube| is_preferred(cube)) {
            cubes.retain(|cube| is_preferred(cube));
        }
    }
    match cubes[..] {
        [cube] => Ok(Some(cube)),
        _ => Err(format!(
            "holds several cubes ({}); extract one with gdalmdimtranslate -array",
            cubes.iter().map(|cube| &cube.path).join(", ")
        )
        .into()),
    }
}

/// Scale and fill, by the CF conventions or by NEON's.
fn state_numbers(file: &Catalogue, cube: &Array, stated: &mut Statements) {
    let numbers = |key| file.numbers_of(&cube.path, key);
    let number = |key| numbers(key).first().copied();
    let divisor = number("Scale_Factor").filter(|factor| *factor > 0.0);
    let encoding = Encoding {
        gain: number("scale_factor").or(divisor.map(f64::recip)).unwrap_or(1.0),
        offset: number("add_offset").unwrap_or(0.0),
        fill: cube.fill.or(number("Data_Ignore_Value")),
    };
    stated.bands.iter_mut().for_each(|band| band.encoding = encoding);
    stated.kind = cube.kind;
    stated.state_unit(Some(&cube.unit));
    let range = numbers("valid_range");
    stated.special.least_valid = number("valid_min").or(range.first().copied());
    stated.special.greatest_valid = number("valid_max").or(range.get(1).copied());
    stated.special.codes = numbers("missing_value");
    stated.special.codes.retain(|code| Some(*code) != encoding.fill);
}

fn state_bands(
    file: &Catalogue,
    cube: &Array,
    axes: &Axes,
    stated: &mut Statements,
) -> Result<(), Fault> {
    let count = stated.bands.len();
    let of_axis = axes.band.and_then(|axis| axes::spectral_coordinate(file, cube, axis));
    let (wavelengths, unit) = match of_axis {
        Some(array) => (file.read(array)?, Some(array.unit.clone())),
        None => axes::wavelengths(file, cube, count).unwrap_or_default(),
    };
    stated.state_wavelengths(&wavelengths, unit.as_deref());

    let is_flag_list = |name: &str| ["good_wavelengths", "bbl"].contains(&name);
    let good = match file.list_near(cube, count, is_flag_list) {
        Some(array) => file.read(array)?,
        None => file.numbers_of(&cube.path, "good_wavelengths"),
    };
    // NEON gives the ranges in which water vapour leaves no signal.
    let windows = ["Band_Window_1_Nanometers", "Band_Window_2_Nanometers"]
        .map(|key| file.numbers_of(cube.group(), key));
    let is_absorbed =
        |nm: f64| windows.iter().any(|w| matches!(w[..], [a, b] if a <= nm && nm <= b));
    for (index, band) in stated.bands.iter_mut().enumerate() {
        band.flagged_bad =
            good.get(index) == Some(&0.0) || band.wavelength.is_some_and(is_absorbed);
    }
    Ok(())
}
