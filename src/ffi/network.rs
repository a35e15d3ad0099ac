//! Keeps GDAL off the network.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_void};

const REMOTE_FILE_SYSTEMS: [&CStr; 16] = [
    c"/vsiadls/",
    c"/vsiaz/",
    c"/vsiaz_streaming/",
    c"/vsicurl/",
    c"/vsicurl?",
    c"/vsicurl_streaming/",
    c"/vsigs/",
    c"/vsigs_streaming/",
    c"/vsihdfs/",
    c"/vsioss/",
    c"/vsioss_streaming/",
    c"/vsis3/",
    c"/vsis3_streaming/",
    c"/vsiswift/",
    c"/vsiswift_streaming/",
    c"/vsiwebhdfs/",
];

/// Any label or sidecar can name another file, so the check of the user's path is not enough.
/// GDAL cannot remove a file system, but it can replace one with another that has no files.
pub fn disable_remote_file_systems() {
    extern "C" fn open(_: *mut c_void, _: *const c_char, _: *const c_char) -> *mut c_void {
        std::ptr::null_mut()
    }
    extern "C" fn stat(
        _: *mut c_void,
        _: *const c_char,
        _: *mut gdal_sys::VSIStatBufL,
        _: c_int,
    ) -> c_int {
        -1
    }
    // SAFETY: GDAL allocates the zeroed table, which is never freed, and the prefixes are static.
    unsafe {
        let callbacks = gdal_sys::VSIAllocFilesystemPluginCallbacksStruct();
        (*callbacks).open = Some(open);
        (*callbacks).stat = Some(stat);
        for prefix in REMOTE_FILE_SYSTEMS {
            gdal_sys::VSIInstallPluginHandler(prefix.as_ptr(), callbacks);
        }
        gdal_sys::OSRSetPROJEnableNetwork(0);
    }
}

/// While it lives, GDAL fetches nothing on this thread.
pub struct Offline(());

thread_local! {
    static FETCH_REFUSED: Cell<bool> = const { Cell::new(false) };
}

// From `cpl_http.h`, which `gdal-sys` leaves out.
unsafe extern "C" {
    fn CPLHTTPPushFetchCallback(fetch: Fetch, user_data: *mut c_void) -> c_int;
    fn CPLHTTPPopFetchCallback() -> c_int;
}

/// `CPLHTTPFetchCallbackFunc`.
type Fetch = extern "C" fn(
    url: *const c_char,
    options: *const c_void,
    progress: *const c_void,
    progress_data: *mut c_void,
    write: *const c_void,
    write_data: *mut c_void,
    user_data: *mut c_void,
) -> *mut HttpResult;

/// `CPLHTTPResult`.
#[repr(C)]
struct HttpResult {
    status: c_int,
    content_type: *mut c_char,
    error: *mut c_char,
    data_length: c_int,
    data_capacity: c_int,
    data: *mut u8,
    headers: *mut *mut c_char,
    mime_part_count: c_int,
    mime_parts: *mut c_void,
}

impl Offline {
    pub fn begin() -> Self {
        extern "C" fn fail(
            _: *const c_char,
            _: *const c_void,
            _: *const c_void,
            _: *mut c_void,
            _: *const c_void,
            _: *mut c_void,
            _: *mut c_void,
        ) -> *mut HttpResult {
            FETCH_REFUSED.set(true);
            // SAFETY: GDAL frees the result, and aborts rather than return null.
            unsafe {
                let result = gdal_sys::CPLCalloc(1, size_of::<HttpResult>()).cast::<HttpResult>();
                (*result).status = 1;
                result
            }
        }
        FETCH_REFUSED.set(false);
        // SAFETY: the callback is a plain function that needs no data.
        unsafe { CPLHTTPPushFetchCallback(fail, std::ptr::null_mut()) };
        Self(())
    }

    /// Whether GDAL has asked for anything since it began.
    pub fn has_refused(&self) -> bool {
        FETCH_REFUSED.get()
    }
}

impl Drop for Offline {
    fn drop(&mut self) {
        // SAFETY: it undoes the push of `begin`.
        unsafe { CPLHTTPPopFetchCallback() };
    }
}
