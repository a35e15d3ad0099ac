//! EMIT's NetCDF products: a swath stored by row, column and band, and a lookup table that lays it
//! on the map. GDAL's raster view takes the rows for bands.

use std::path::Path;

use gdal::cpl::CslStringList;
use gdal::raster::{GdalType, Group};
use gdal::{Dataset, GdalOpenFlags};
use itertools::{Itertools, iproduct};

use super::dataset::Pool;
use super::{Fault, Raster, Source, plausible_grid};
use crate::geo::{Grid, Pixel, PixelRect};
use crate::scene::band::{Band, wavelength_nm};
use crate::scene::fill::Encoding;

/// Opens the file if it has EMIT's layout.
pub(super) fn open(path: &Path) -> Result<Option<Raster>, Fault> {
    let pool = || Pool::new(path, GdalOpenFlags::GDAL_OF_MULTIDIM_RASTER);
    pool().with(|dataset| {
        let root = dataset.root_group()?;
        let Some((name, [height, width, count])) = find_cube(&root) else { return Ok(None) };
        let swath = plausible_grid(width, height, count)?;
        let (grid, lookup) = match root.open_group("location", CslStringList::new()) {
            Ok(location) => {
                map_grid(&root, &location, &swath).map(|(grid, to)| (grid, Some(to)))?
            }
            Err(_) => (swath, None),
        };
        let fill = root.open_md_array(&name, CslStringList::new())?.no_data_value_as_double();
        Ok(Some(Raster {
            files: vec![path.to_owned()],
            bands: bands(&root, count),
            encodings: vec![Encoding { gain: 1.0, offset: 0.0, fill }; count],
            unit: String::new(),
            class_names: Vec::new(),
            class_colours: Vec::new(),
            source: Box::new(Swath { pool: pool(), name, lookup, width: grid.width as usize }),
            grid,
        }))
    })
}

/// The name and shape of the first array that runs down track, across track and over bands.
fn find_cube(root: &Group) -> Option<(String, [usize; 3])> {
    root.array_names(CslStringList::new()).into_iter().find_map(|name| {
        let array = root.open_md_array(&name, CslStringList::new()).ok()?;
        let [rows, cols, bands] = <[_; 3]>::try_from(array.dimensions().ok()?).ok()?;
        let is_swath = rows.name() == "downtrack" && cols.name() == "crosstrack";
        is_swath.then(|| (name, [rows.size(), cols.size(), bands.size()]))
    })
}

fn bands(root: &Group, count: usize) -> Vec<Band> {
    let parameters = root.open_group("sensor_band_parameters", CslStringList::new()).ok();
    let list = |name| read_all::<f64>(parameters.as_ref()?, name, &[count]).ok();
    let (wavelengths, good) = (list("wavelengths"), list("good_wavelengths"));
    let band = |index: usize| Band {
        flagged_bad: good.as_ref().is_some_and(|good| good[index] == 0.0),
        ..Band::new(
            index,
            None,
            wavelengths.as_ref().and_then(|all| wavelength_nm(all[index], None)),
        )
    };
    (0..count).map(band).collect()
}

/// The map grid, and the swath's pixel for each of its own.
fn map_grid(
    root: &Group,
    location: &Group,
    swath: &Grid,
) -> Result<(Grid, Vec<Option<Pixel>>), Fault> {
    // A granule's table has about five million entries.
    const LARGEST_TABLE: usize = 1 << 27;
    let table = location.open_md_array("glt_x", CslStringList::new())?;
    let shape = table.dimensions()?.iter().map(|dimension| dimension.size()).collect_vec();
    let (height, width) = match shape[..] {
        [height, width] if height.saturating_mul(width) <= LARGEST_TABLE => (height, width),
        _ => return Err(format!("its location/glt_x has the impossible shape {shape:?}").into()),
    };
    let grid = Grid {
        map_from_pixel: root.attribute("geotransform")?.read_as_f64_array().try_into().ok(),
        crs_wkt: Some(root.attribute("spatial_ref")?.read_as_string()),
        ..plausible_grid(width, height, 1)?
    };
    // The table counts from 1, and has 0 beside the swath.
    let pixel = |(x, y): (u32, u32)| {
        let pixel = Pixel::new(x.checked_sub(1)?, y.checked_sub(1)?);
        swath.bounds().contains(pixel).then_some(pixel)
    };
    let (cols, rows) = (read_all(location, "glt_x", &shape)?, read_all(location, "glt_y", &shape)?);
    Ok((grid, cols.into_iter().zip(rows).map(pixel).collect()))
}

fn read_all<T: Copy + GdalType>(
    group: &Group,
    name: &str,
    shape: &[usize],
) -> Result<Vec<T>, Fault> {
    let array = group.open_md_array(name, CslStringList::new())?;
    if array.num_dimensions() != shape.len() {
        return Err(format!("its {name} does not have the shape {shape:?}").into());
    }
    Ok(array.read_as(vec![0; shape.len()], shape.to_vec())?)
}

struct Swath {
    pool: Pool,
    /// The array that holds the cube.
    name: String,
    /// The swath's pixel for each of the grid, row by row. Without it, the grid is the swath.
    lookup: Option<Vec<Option<Pixel>>>,
    width: usize,
}

impl Source for Swath {
    fn read(
        &self,
        window: PixelRect,
        step: u32,
        bands: &[usize],
        out: &mut [f32],
    ) -> Result<(), Fault> {
        out.fill(f32::NAN);
        let step = step as usize;
        let pixels = iproduct!(window.rows().step_by(step), window.cols().step_by(step));
        let mut wanted = pixels
            .zip(out.chunks_mut(bands.len()))
            .filter_map(|((row, col), out)| Some((self.in_swath(Pixel::new(col, row))?, out)))
            .collect_vec();
        wanted.sort_unstable_by_key(|(pixel, _)| *pixel);
        let (&first_band, &last_band) = bands.iter().minmax().into_option().expect("some band");
        let depth = last_band - first_band + 1;

        self.pool.with(|dataset: &Dataset| {
            let root = dataset.root_group()?;
            let cube = root.open_md_array(&self.name, CslStringList::new())?;
            for line in wanted.chunk_by_mut(|a, b| a.0.row == b.0.row) {
                let (first, last) = (line[0].0, line[line.len() - 1].0);
                let start = vec![first.row.into(), first.col.into(), first_band as u64];
                let shape = vec![1, (last.col - first.col + 1) as usize, depth];
                let values: Vec<f32> = cube.read_as(start, shape)?;
                for (pixel, out) in line {
                    let spectrum = &values[(pixel.col - first.col) as usize * depth..];
                    for (out, band) in out.iter_mut().zip(bands) {
                        *out = spectrum[band - first_band];
                    }
                }
            }
            Ok(())
        })
    }
}

impl Swath {
    fn in_swath(&self, pixel: Pixel) -> Option<Pixel> {
        let index = pixel.row as usize * self.width + pixel.col as usize;
        self.lookup.as_ref().map_or(Some(pixel), |lookup| lookup[index])
    }
}
