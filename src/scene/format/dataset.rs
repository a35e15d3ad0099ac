//! GDAL's datasets, as the formats share them.

use std::path::PathBuf;
use std::sync::Mutex;

use gdal::raster::GdalType;
use gdal::{Dataset, DatasetOptions, GdalOpenFlags};
use gdal_sys::GDALRWFlag;

use super::Fault;
use crate::ffi;
use crate::geo::{Grid, PixelRect};

/// Handles on one file. A handle serves one thread at a time, so more are opened as needed.
pub(super) struct Pool {
    path: PathBuf,
    kind: GdalOpenFlags,
    idle: Mutex<Vec<Dataset>>,
}

impl Pool {
    pub fn new(path: impl Into<PathBuf>, kind: GdalOpenFlags) -> Self {
        Self { path: path.into(), kind, idle: Mutex::default() }
    }

    pub fn with<T>(&self, work: impl FnOnce(&Dataset) -> Result<T, Fault>) -> Result<T, Fault> {
        ffi::silence_hdf5();
        let idle = || self.idle.lock().expect("the list does not panic");
        let open_flags = GdalOpenFlags::from_bits_retain(self.kind.bits())
            | GdalOpenFlags::GDAL_OF_VERBOSE_ERROR;
        let open =
            || Dataset::open_ex(&self.path, DatasetOptions { open_flags, ..Default::default() });
        let dataset = idle().pop();
        let dataset = dataset.map_or_else(open, Ok)?;
        // After a failure GDAL may hold half-read blocks, so the handle is not used again.
        let result = work(&dataset)?;
        idle().push(dataset);
        Ok(result)
    }
}

/// `grid` with the place that the dataset states.
pub(super) fn placed(grid: Grid, dataset: &Dataset) -> Grid {
    // Drivers report the identity where they know nothing, and ENVI has a system for "none".
    let is_real = |a: &[f64; 6]| *a != [0.0, 1.0, 0.0, 0.0, 0.0, 1.0] && a[1] * a[5] != a[2] * a[4];
    let map_from_pixel = dataset.geo_transform().ok().filter(is_real);
    let crs_wkt = Some(dataset.projection())
        .filter(|wkt| !wkt.is_empty() && !wkt.starts_with("LOCAL_CS[\"Arbitrary\""));
    Grid { crs_wkt: map_from_pixel.and(crs_wkt), map_from_pixel, ..grid }
}

/// Reads or writes `values`, which run by row, column and band. A `step` above 1 resamples.
pub(in crate::scene) fn transfer<T: GdalType>(
    dataset: &Dataset,
    direction: GDALRWFlag::Type,
    window: PixelRect,
    step: u32,
    bands: &[usize],
    values: &mut [T],
) -> Result<(), Fault> {
    let PixelRect { col, row, width, height } = window;
    let shape = window.shape_at(step);
    Ok(ffi::transfer(dataset, direction, [col, row, width, height], shape, bands, values)?)
}
