use std::cell::RefCell;
use std::sync::Once;

use gdal::errors::CplErrType;
use gdal::{DriverManager, config};

use crate::ffi;

/// Sets GDAL up for the process: quiet, strict, bounded in memory and cut off from the network.
/// Every way into GDAL calls this first.
pub(crate) fn prepare_gdal() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        for (key, value) in OPTIONS {
            config::set_config_option(key, value).expect("the options hold no NUL");
        }
        // Failures reach the user as errors, and warnings through `with_warnings`.
        config::set_error_handler(|class, _, text| {
            if class == CplErrType::Warning {
                keep_warning(text);
            }
        });
        DriverManager::register_all();
        let remote = REMOTE_DRIVERS.split_whitespace();
        for driver in remote.filter_map(|name| DriverManager::get_driver_by_name(name).ok()) {
            DriverManager::deregister_driver(&driver);
        }
        ffi::disable_remote_file_systems();
    });
}

thread_local! {
    /// What GDAL has warned of on this thread, while [`with_warnings`] listens.
    static WARNINGS: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

/// The result of `work`, and what GDAL warned of meanwhile.
pub(crate) fn with_warnings<T>(work: impl FnOnce() -> T) -> (T, Vec<String>) {
    let outer = WARNINGS.replace(Some(Vec::new()));
    let result = work();
    (result, WARNINGS.replace(outer).unwrap_or_default())
}

fn keep_warning(text: &str) {
    let text = text.replace('\n', " ");
    // GDAL may warn while a thread ends, when nobody listens any more.
    let _ = WARNINGS.try_with(|warnings| {
        if let Some(warnings) = &mut *warnings.borrow_mut()
            && !warnings.contains(&text)
        {
            warnings.push(text);
        }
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
