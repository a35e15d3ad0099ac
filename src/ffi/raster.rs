use std::cell::Cell;
use std::ffi::{CString, c_char, c_int, c_void};
use std::mem::transmute;
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};

use gdal::cpl::CslStringList;
use gdal::raster::{GdalType, RasterBand};
use gdal::{Dataset, Driver, GdalOpenFlags};
use gdal_sys::{CPLErr, GDALRWFlag};
use itertools::Itertools;

use super::{last_error, string};

/// HDF5 prints its failures, even those that NetCDF expects, unless each thread tells it not to.
pub fn silence_hdf5() {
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
pub fn driver_name(path: &Path) -> Option<String> {
    let path = CString::new(path.as_os_str().as_encoded_bytes()).ok()?;
    let (kind, any) = (GdalOpenFlags::GDAL_OF_RASTER.bits(), null());
    // SAFETY: the path outlives the call, and drivers live as long as the process.
    unsafe {
        let driver = gdal_sys::GDALIdentifyDriverEx(path.as_ptr(), kind, any, any);
        (!driver.is_null()).then(|| Driver::from_c_driver(driver).short_name())
    }
}

/// The files that a dataset consists of.
pub fn files(dataset: &Dataset) -> Vec<PathBuf> {
    // SAFETY: the dataset is open, and the list is ours to free.
    unsafe {
        let list = gdal_sys::GDALGetFileList(dataset.c_dataset());
        let files = strings(list).into_iter().map(PathBuf::from).collect();
        gdal_sys::CSLDestroy(list);
        files
    }
}

/// The name of each class, by its number.
pub fn category_names(band: &RasterBand) -> Vec<String> {
    // SAFETY: the band is open, and keeps the list.
    unsafe { strings(gdal_sys::GDALGetRasterCategoryNames(band.c_rasterband())) }
}

pub fn set_category_names(band: &mut RasterBand, names: &CslStringList) {
    // SAFETY: the band is open, and GDAL copies the list.
    unsafe { gdal_sys::GDALSetRasterCategoryNames(band.c_rasterband(), names.as_ptr()) };
}

/// # Safety
/// `list` must be null or a null-terminated list of C strings.
unsafe fn strings(list: *mut *mut c_char) -> Vec<String> {
    // SAFETY: the indices stay below the count, which is 0 for null.
    unsafe {
        let text = |index| string(*list.add(index));
        (0..gdal_sys::CSLCount(list) as usize).map(text).collect()
    }
}

/// Reads or writes several bands at once, so that GDAL goes through the file in its own order.
/// `window` is a column, a row, a width and a height. `values` runs by row, column and band, and
/// is resampled if it has another shape.
pub fn transfer<T: GdalType>(
    dataset: &Dataset,
    direction: GDALRWFlag::Type,
    window: [u32; 4],
    (rows, cols): (usize, usize),
    bands: &[usize],
    values: &mut [T],
) -> Result<(), String> {
    let [left, top, width, height] = window.map(|number| number as c_int);
    assert_eq!(values.len(), rows * cols * bands.len());
    let mut numbers = bands.iter().map(|band| *band as c_int + 1).collect_vec();
    let [value_bytes, pixel_bytes] = [1, bands.len()].map(|n| (n * size_of::<T>()) as i64);
    // SAFETY: the dataset is open, and `values` has the size that the shape and spacings describe.
    unsafe {
        let outcome = gdal_sys::GDALDatasetRasterIOEx(
            dataset.c_dataset(),
            direction,
            left,
            top,
            width,
            height,
            values.as_mut_ptr().cast(),
            cols as c_int,
            rows as c_int,
            T::gdal_ordinal(),
            numbers.len() as c_int,
            numbers.as_mut_ptr(),
            pixel_bytes,
            pixel_bytes * cols as i64,
            value_bytes,
            null_mut(),
        );
        if outcome == CPLErr::CE_None { Ok(()) } else { Err(last_error()) }
    }
}
