use gdal::vector::{Feature, Geometry, Layer, LayerAccess};
use gdal_sys::{CPLErr, OGRGeometryH};

use super::{last_error, string};

/// The name of the column that holds a layer's feature numbers; empty if it has none.
pub fn key_column(layer: &Layer) -> String {
    // SAFETY: the layer is open, and keeps the name, which is never null.
    unsafe { string(gdal_sys::OGR_L_GetFIDColumn(layer.c_layer())) }
}

/// False also for a field that the feature does not have.
pub fn is_field_set(feature: &Feature, index: i32) -> bool {
    // SAFETY: the feature is alive, and GDAL checks the index.
    unsafe { gdal_sys::OGR_F_IsFieldSet(feature.c_feature(), index) != 0 }
}

pub fn clear_last_error() {
    // SAFETY: it only clears this thread's last error.
    unsafe { gdal_sys::CPLErrorReset() };
}

/// This thread's last error, if it was more than a warning.
pub fn last_failure() -> Option<String> {
    // SAFETY: it only reads this thread's last error.
    (unsafe { gdal_sys::CPLGetLastErrorType() } >= CPLErr::CE_Failure).then(last_error)
}

/// Looks at the polygons that some lines enclose.
pub fn with_polygonized<T>(lines: &Geometry, look: impl FnOnce(&Geometry) -> T) -> Option<T> {
    // SAFETY: the geometry is alive, and the result is the caller's.
    unsafe { with_new(gdal_sys::OGR_G_Polygonize(lines.c_geometry()), look) }
}

/// Looks at a geometry with its arcs cut into straight pieces of `step_deg`.
pub fn with_linear<T>(
    curved: &Geometry,
    step_deg: f64,
    look: impl FnOnce(&Geometry) -> T,
) -> Option<T> {
    let options = std::ptr::null_mut();
    // SAFETY: the geometry is alive, and the result is the caller's.
    unsafe {
        with_new(gdal_sys::OGR_G_GetLinearGeometry(curved.c_geometry(), step_deg, options), look)
    }
}

/// # Safety
/// `handle` must be null, or a geometry that nothing else uses. It is freed.
unsafe fn with_new<T>(handle: OGRGeometryH, look: impl FnOnce(&Geometry) -> T) -> Option<T> {
    if handle.is_null() {
        return None;
    }
    // SAFETY: the wrapper only borrows the geometry, and is not used after that is freed.
    unsafe {
        let borrowed = Geometry::lazy_feature_geometry();
        borrowed.set_c_geometry(handle);
        let found = look(&borrowed);
        gdal_sys::OGR_G_DestroyGeometry(handle);
        Some(found)
    }
}
