//! Where a cube lies: by its coordinates, by a lookup table that lays a swath on a map, or by the
//! fields of an ENVI header that NEON keeps in its files.

use std::path::Path;

use gdal::GdalOpenFlags;
use itertools::Itertools;

use super::axes::Axes;
use super::catalogue::{Array, Catalogue, with_array};
use crate::geo::{Grid, Pixel};
use crate::scene::format::dataset::Pool;
use crate::scene::format::envi_map::MapFields;
use crate::scene::format::{Fault, Statements, plausible_grid};
use crate::scene::length::unit_m;

/// The way from a pixel of the image to one of the stored array.
pub(super) enum Mapping {
    Same,
    /// The array has this many rows, from south to north.
    Flipped(u32),
    /// The array's pixel for each of the image, row by row.
    Lookup {
        pixels: Vec<Option<Pixel>>,
        width: usize,
    },
}

impl Mapping {
    pub fn stored(&self, pixel: Pixel) -> Option<Pixel> {
        match self {
            Self::Same => Some(pixel),
            Self::Flipped(rows) => Some(Pixel::new(pixel.col, rows - 1 - pixel.row)),
            Self::Lookup { pixels, width } => {
                pixels[pixel.row as usize * width + pixel.col as usize]
            }
        }
    }
}

/// The columns and rows of the lookup tables of EMIT and of AVIRIS-3.
const LOOKUP_TABLES: [[&str; 2]; 2] = [
    ["/location/glt_x", "/location/glt_y"],
    ["/geolocation_lookup_table/sample", "/geolocation_lookup_table/line"],
];

/// What those two call the rows of a swath.
const SWATH_ROWS: [&str; 2] = ["downtrack", "lines"];

/// States the grid of the image.
pub(super) fn state(
    path: &Path,
    file: &Catalogue,
    cube: &Array,
    axes: &Axes,
    stated: &mut Statements,
) -> Result<Mapping, Fault> {
    if let Some(map_info) = file.find("/Coordinate_System/Map_Info") {
        let map_info = read_text(path, map_info)?;
        MapFields { map_info: Some(&map_info), ..MapFields::default() }.state(stated)?;
        return Ok(Mapping::Same);
    }
    let has_coordinates = has_coordinates(file, cube);
    let table = LOOKUP_TABLES.iter().find_map(|[cols, rows]| file.find(cols).zip(file.find(rows)));
    // A cube that is on the map already may still come with the table that put it there.
    if let Some((cols, rows)) = table.filter(|_| !has_coordinates) {
        let mapping = lookup(file, cols, rows, &mut stated.grid)?;
        state_map(file, cols, [1, 0], stated)?;
        return Ok(mapping);
    }
    if !has_coordinates && SWATH_ROWS.contains(&cube.dimensions[axes.row].0.as_str()) {
        // Any transform in the file is that of the table.
        stated.assume("It lies nowhere: it is a swath without the table that lays it on a map.");
        return Ok(Mapping::Same);
    }
    state_map(file, cube, [axes.col, axes.row], stated)?;
    Ok(match &mut stated.grid.map_from_pixel {
        Some([_, _, 0.0, top, 0.0, down]) if *down > 0.0 => {
            (*top, *down) = (*top + *down * f64::from(stated.grid.height), -*down);
            Mapping::Flipped(stated.grid.height)
        }
        _ => Mapping::Same,
    })
}

/// Whether two of an array's dimensions have map coordinates.
pub(super) fn has_coordinates(file: &Catalogue, array: &Array) -> bool {
    let is_spatial = |axis: &usize| super::axes::spectral_coordinate(file, array, *axis).is_none();
    array.axes().filter(is_spatial).filter_map(|axis| map_coordinate(file, array, axis)).count()
        >= 2
}

/// Without a unit or a system, a coordinate only numbers the pixels.
fn map_coordinate<'a>(file: &'a Catalogue, array: &Array, axis: usize) -> Option<&'a Array> {
    let is_of_map = |list: &&Array| !list.unit.is_empty() || system_wkt(file, array).is_some();
    file.coordinate(array, axis).filter(is_of_map)
}

/// The NetCDF library garbles the single strings of HDF5, so GDAL's HDF5 driver reads them.
fn read_text(path: &Path, array: &Array) -> Result<String, Fault> {
    Pool::new(path, GdalOpenFlags::GDAL_OF_MULTIDIM_RASTER).with(|dataset| {
        Ok(with_array(dataset, &array.path, |array| array.read_as_string_array())?.join(","))
    })
}

/// Reads a lookup table into the swath that `grid` is, and gives the grid the table's size.
fn lookup(file: &Catalogue, cols: &Array, rows: &Array, grid: &mut Grid) -> Result<Mapping, Fault> {
    // A granule's table has about five million entries.
    const LARGEST_TABLE: usize = 1 << 27;
    let shape = cols.sizes().collect_vec();
    let (height, width) = match shape[..] {
        [h, w] if h.saturating_mul(w) <= LARGEST_TABLE && rows.sizes().eq([h, w]) => (h, w),
        _ => return Err(format!("its {} has the impossible shape {shape:?}", cols.path).into()),
    };
    let swath = std::mem::replace(grid, plausible_grid(width, height, 1)?).bounds();
    // It counts from 1. Zero or fill lies beside the swath, and a minus sign marks a gap that was
    // filled from a neighbour.
    let index = |entry: i32, table: &Array| {
        (Some(entry.into()) != table.fill).then(|| entry.unsigned_abs().checked_sub(1))?
    };
    let pixel = |(col, row)| {
        Some(Pixel::new(index(col, cols)?, index(row, rows)?)).filter(|at| swath.contains(*at))
    };
    let pixels = file.read(cols)?.into_iter().zip(file.read(rows)?).map(pixel).collect();
    Ok(Mapping::Lookup { pixels, width })
}

/// States the place of an array whose `axes` run across and down.
fn state_map(
    file: &Catalogue,
    array: &Array,
    axes: [usize; 2],
    stated: &mut Statements,
) -> Result<(), Fault> {
    // Coordinates go first: cutting a cube leaves its transform as it was.
    stated.grid.map_from_pixel = match axes.map(|axis| map_coordinate(file, array, axis)) {
        [Some(x), Some(y)] if x.sizes().chain(y.sizes()).all(|size| size > 1) => {
            stated.map_unit_m = unit_m(&x.unit);
            let ([left, across], [top, down]) = (spacing(file, x)?, spacing(file, y)?);
            Some([left, across, 0.0, top, 0.0, down])
        }
        _ => holders(file)
            .cartesian_product(["GeoTransform", "geotransform"])
            .find_map(|(path, key)| file.numbers_of(path, key).try_into().ok()),
    };
    stated.grid.crs_wkt = stated.grid.map_from_pixel.and(system_wkt(file, array));
    Ok(())
}

/// The outer edge of the first pixel and the step, from a list of the pixels' centres.
fn spacing(file: &Catalogue, coordinate: &Array) -> Result<[f64; 2], Fault> {
    let centres: Vec<f64> = file.read(coordinate)?;
    let (first, last) = (centres[0], centres[centres.len() - 1]);
    let step = (last - first) / (centres.len() - 1) as f64;
    // They may have been rounded to single precision.
    let slack = (0.05 * step.abs()).max(first.abs().max(last.abs()) * f64::from(f32::EPSILON));
    let is_in_step =
        |(at, index): (&f64, u32)| (at - first - f64::from(index) * step).abs() <= slack;
    match step != 0.0 && centres.iter().zip(0..).all(is_in_step) {
        true => Ok([first - step / 2.0, step]),
        false => Err(format!("its {} is not evenly spaced; resample it", coordinate.path).into()),
    }
}

fn system_wkt(file: &Catalogue, array: &Array) -> Option<String> {
    let mut attributes = holders(file).cartesian_product(["crs_wkt", "spatial_ref"]);
    file.system_wkt(array).or_else(|| attributes.find_map(|(path, key)| file.text_of(path, key)))
}

/// What may have the map's system and transform as attributes: the file, or an array of no size.
fn holders<'a>(file: &'a Catalogue) -> impl Iterator<Item = &'a str> {
    let scalars = file.arrays.iter().filter(|array| array.dimensions.is_empty());
    std::iter::once("").chain(scalars.map(|array| array.path.as_str()))
}
