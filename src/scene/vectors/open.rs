use std::cell::Cell;
use std::ffi::{c_char, c_int, c_void};
use std::path::Path;

use gdal::{Dataset, DatasetOptions, GdalOpenFlags};

use super::{Fault, Format};
use crate::geo::prepare_gdal;
use crate::scene::format::require_local;

/// A local vector file. While it is open, GDAL fetches nothing on this thread: a GeoJSON file can
/// give its coordinate system as a link, which passes none of the file systems that are disabled.
pub(super) struct Source {
    pub dataset: Dataset,
    _offline: Offline,
}

impl Source {
    pub fn open(path: &Path, format: Format) -> Result<Self, Fault> {
        prepare_gdal();
        let path = require_local(path)?;
        let offline = Offline::begin();
        let options = DatasetOptions {
            open_flags: GdalOpenFlags::GDAL_OF_VECTOR | GdalOpenFlags::GDAL_OF_VERBOSE_ERROR,
            // With one driver, a file that points at others cannot pass under a harmless name.
            allowed_drivers: Some(&[format.driver()]),
            open_options: (format == Format::GeoJson).then_some(&["DATE_AS_STRING=YES"]),
            sibling_files: None,
        };
        let dataset = Dataset::open_ex(path, options)?;
        Ok(Self { dataset, _offline: offline })
    }

    /// Fails if what has been read so far made GDAL ask for something on the network.
    pub fn require_self_contained(&self) -> Result<(), Fault> {
        match FETCH_REFUSED.get() {
            true => Err("links to the network for its coordinate system; name it instead".into()),
            false => Ok(()),
        }
    }
}

struct Offline;

thread_local! {
    static FETCH_REFUSED: Cell<bool> = const { Cell::new(false) };
}

type Fetch = extern "C" fn(
    url: *const c_char,
    options: *const c_void,
    progress: *const c_void,
    progress_data: *mut c_void,
    write: *const c_void,
    write_data: *mut c_void,
    user_data: *mut c_void,
) -> *mut c_void;

// From `cpl_http.h`, which `gdal-sys` leaves out.
unsafe extern "C" {
    fn CPLHTTPPushFetchCallback(fetch: Fetch, user_data: *mut c_void) -> c_int;
    fn CPLHTTPPopFetchCallback() -> c_int;
}

impl Offline {
    fn begin() -> Self {
        extern "C" fn fail(
            _: *const c_char,
            _: *const c_void,
            _: *const c_void,
            _: *mut c_void,
            _: *const c_void,
            _: *mut c_void,
            _: *mut c_void,
        ) -> *mut c_void {
            const ROOM_FOR_A_RESULT: usize = 256;
            FETCH_REFUSED.set(true);
            // SAFETY: GDAL frees the result. It starts with a status, and all else may be zero.
            unsafe {
                let result = gdal_sys::CPLCalloc(1, ROOM_FOR_A_RESULT);
                result.cast::<c_int>().write(1);
                result
            }
        }
        FETCH_REFUSED.set(false);
        // SAFETY: the callback has the signature of `CPLHTTPFetchCallbackFunc`.
        unsafe { CPLHTTPPushFetchCallback(fail, std::ptr::null_mut()) };
        Self
    }
}

impl Drop for Offline {
    fn drop(&mut self) {
        // SAFETY: it undoes the push of `begin`.
        unsafe { CPLHTTPPopFetchCallback() };
    }
}
