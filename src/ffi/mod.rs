//! Safe wrappers for the parts of GDAL's C interface that the `gdal` crate lacks. Every unsafe
//! call into GDAL is here.

mod array;
mod network;
mod raster;
mod vector;
mod xml;

use std::ffi::{CStr, c_char};

pub use array::{array_system, chunk_shape};
pub use network::{Offline, disable_remote_file_systems};
pub use raster::{category_names, driver_name, files, set_category_names, silence_hdf5, transfer};
pub use vector::{
    clear_last_error, is_field_set, key_column, last_failure, with_linear, with_polygonized,
};
pub use xml::{XmlText, xml_texts};

/// # Safety
/// `text` must be a C string.
unsafe fn string(text: *const c_char) -> String {
    // SAFETY: the caller vouches for it.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// The text of this thread's last error, which may be empty.
fn last_error() -> String {
    // SAFETY: GDAL keeps the text, which is never null.
    unsafe { string(gdal_sys::CPLGetLastErrorMsg()) }
}
