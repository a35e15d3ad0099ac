//! What the `gdal` crate lacks: sharing a dataset between threads, and a few calls.

use std::cell::Cell;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::mem::transmute;
use std::path::{Path, PathBuf};
use std::ptr::null;
use std::sync::Mutex;

use gdal::raster::RasterBand;
use gdal::{Dataset, DatasetOptions, Driver, GdalOpenFlags};
use gdal_sys::{CPLErr, GDALDataType, GDALRWFlag};
use itertools::Itertools;

use super::Fault;
use crate::geo::{Grid, PixelRect};

/// Handles on one file. A handle serves one thread at a time, so more are opened as needed.
pub(super) struct Pool {
    path: PathBuf,
    kind: GdalOpenFlags,
    idle: Mutex<Vec<Dataset>>,
}

impl Pool {
    pub fn new(path: &Path, kind: GdalOpenFlags) -> Self {
        Self { path: path.to_owned(), kind, idle: Mutex::default() }
    }

    pub fn with<T>(&self, work: impl FnOnce(&Dataset) -> Result<T, Fault>) -> Result<T, Fault> {
        silence_hdf5();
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

/// HDF5 prints its failures, even those that NetCDF expects, unless each thread tells it not to.
fn silence_hdf5() {
    type SetPrinter = unsafe extern "C" fn(i64, *const c_void, *const c_void) -> c_int;
    thread_local!(static IS_SILENT: Cell<bool> = const { Cell::new(false) });
    if cfg!(unix) && !IS_SILENT.replace(true) {
        // SAFETY: no library's name means the whole process, which has the symbol if GDAL was built
        // with HDF5. The signature is that of HDF5 1.10 and later, and 0 is the default stack.
        unsafe {
            let symbol = gdal_sys::CPLGetSymbol(null(), c"H5Eset_auto2".as_ptr());
            if let Some(set_printer) = transmute::<*mut c_void, Option<SetPrinter>>(symbol) {
                set_printer(0, null(), null());
            }
        }
    }
}

/// The driver that would read a file.
pub(super) fn driver_name(path: &Path) -> Option<String> {
    let path = CString::new(path.as_os_str().as_encoded_bytes()).ok()?;
    let (kind, any) = (GdalOpenFlags::GDAL_OF_RASTER.bits(), null());
    // SAFETY: the path outlives the call, and drivers live as long as the process.
    unsafe {
        let driver = gdal_sys::GDALIdentifyDriverEx(path.as_ptr(), kind, any, any);
        (!driver.is_null()).then(|| Driver::from_c_driver(driver).short_name())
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

pub(super) fn files(dataset: &Dataset) -> Vec<PathBuf> {
    // SAFETY: the dataset is open, and the list is ours to free.
    unsafe {
        let list = gdal_sys::GDALGetFileList(dataset.c_dataset());
        let files = strings(list).into_iter().map(PathBuf::from).collect();
        gdal_sys::CSLDestroy(list);
        files
    }
}

pub(super) fn category_names(band: &RasterBand) -> Vec<String> {
    // SAFETY: the band is open, and keeps the list.
    unsafe { strings(gdal_sys::GDALGetRasterCategoryNames(band.c_rasterband())) }
}

/// # Safety
/// `list` must be null or a null-terminated list of C strings.
unsafe fn strings(list: *mut *mut c_char) -> Vec<String> {
    // SAFETY: the indices stay below the count, which is 0 for null.
    unsafe {
        let text = |index| CStr::from_ptr(*list.add(index)).to_string_lossy().into_owned();
        (0..gdal_sys::CSLCount(list) as usize).map(text).collect()
    }
}

/// Reads or writes several bands at once, so that GDAL goes through the file in its own order.
/// `values` runs by row, column and band; a `step` above 1 resamples.
pub(in crate::scene) fn transfer(
    dataset: &Dataset,
    direction: GDALRWFlag::Type,
    window: PixelRect,
    step: u32,
    bands: &[usize],
    values: &mut [f32],
) -> Result<(), Fault> {
    let (rows, cols) = window.shape_at(step);
    assert_eq!(values.len(), rows * cols * bands.len());
    let mut numbers = bands.iter().map(|band| *band as c_int + 1).collect_vec();
    let [value_bytes, pixel_bytes] = [1, bands.len()].map(|n| (n * size_of::<f32>()) as i64);
    // SAFETY: the dataset is open, and `values` has the size that the shape and spacings describe.
    unsafe {
        let outcome = gdal_sys::GDALDatasetRasterIOEx(
            dataset.c_dataset(),
            direction,
            window.col as c_int,
            window.row as c_int,
            window.width as c_int,
            window.height as c_int,
            values.as_mut_ptr().cast(),
            cols as c_int,
            rows as c_int,
            GDALDataType::GDT_Float32,
            numbers.len() as c_int,
            numbers.as_mut_ptr(),
            pixel_bytes,
            pixel_bytes * cols as i64,
            value_bytes,
            std::ptr::null_mut(),
        );
        if outcome == CPLErr::CE_None {
            return Ok(());
        }
        Err(CStr::from_ptr(gdal_sys::CPLGetLastErrorMsg()).to_string_lossy().into_owned().into())
    }
}
