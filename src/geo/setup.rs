use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::Once;

use gdal::{DriverManager, config};

/// Sets GDAL up for the process: quiet, strict, bounded in memory and cut off from the network.
/// Every way into GDAL calls this first.
pub(crate) fn prepare_gdal() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        for (key, value) in OPTIONS {
            config::set_config_option(key, value).expect("the options hold no NUL");
        }
        // Failures reach the user as errors; GDAL would print them as well.
        config::set_error_handler(|_, _, _| {});
        DriverManager::register_all();
        let remote = REMOTE_DRIVERS.split_whitespace();
        for driver in remote.filter_map(|name| DriverManager::get_driver_by_name(name).ok()) {
            DriverManager::deregister_driver(&driver);
        }
        disable_remote_file_systems();
    });
}

const OPTIONS: [(&str, &str); 4] = [
    ("GDAL_CACHEMAX", "256"),
    // Without these two, what a truncated raw file or JPEG lacks is made up.
    ("GDAL_ONE_BIG_READ", "NO"),
    ("GDAL_ERROR_ON_LIBJPEG_WARNING", "TRUE"),
    ("GDAL_VRT_ENABLE_PYTHON", "NO"),
];

/// Drivers whose files, however local, describe a server or list files to fetch.
const REMOTE_DRIVERS: &str = "AmigoCloud Carto CSW DAAS EEDA EEDAI Elasticsearch GTI HTTP \
    KMLSUPEROVERLAY MSSQLSpatial MySQL NGW OAPIF ODBC OGCAPI OGR_OGDI PLMOSAIC PLSCENES \
    PostGISRaster PostgreSQL STACIT STACTA WCS WFS WMS WMTS";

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
fn disable_remote_file_systems() {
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
