use std::ffi::CString;
use std::ptr::{NonNull, null_mut};

use gdal::Dataset;
use gdal::spatial_ref::SpatialRef;
use gdal_sys::GDALMDArrayH;

/// The sizes of the chunks that an array is stored in; 0 along a dimension that is not cut up.
pub fn chunk_shape(dataset: &Dataset, path: &str) -> Option<Vec<usize>> {
    // SAFETY: the array is open, and its `count` sizes are ours to free.
    with_array(dataset, path, |array| unsafe {
        let mut count = 0;
        let sizes = NonNull::new(gdal_sys::GDALMDArrayGetBlockSize(array, &mut count))?.as_ptr();
        let shape = (0..count).map(|index| *sizes.add(index) as usize).collect();
        gdal_sys::VSIFree(sizes.cast());
        Some(shape)
    })
}

/// An array's system. The `gdal` crate panics if it has none.
pub fn array_system(dataset: &Dataset, path: &str) -> Option<SpatialRef> {
    // SAFETY: the array is open. Its system is ours to free, once the wrapper has copied it.
    with_array(dataset, path, |array| unsafe {
        let handle = NonNull::new(gdal_sys::GDALMDArrayGetSpatialRef(array))?.as_ptr();
        let system = SpatialRef::from_c_obj(handle);
        gdal_sys::OSRDestroySpatialReference(handle);
        system.ok()
    })
}

/// Works on the open array at a path such as `/group/name`.
fn with_array<T>(
    dataset: &Dataset,
    path: &str,
    work: impl FnOnce(GDALMDArrayH) -> Option<T>,
) -> Option<T> {
    let path = CString::new(path).ok()?;
    // SAFETY: the dataset is open. The group and the array are ours to free, and are checked first.
    unsafe {
        let root = NonNull::new(gdal_sys::GDALDatasetGetRootGroup(dataset.c_dataset()))?.as_ptr();
        let array = gdal_sys::GDALGroupOpenMDArrayFromFullname(root, path.as_ptr(), null_mut());
        gdal_sys::GDALGroupRelease(root);
        let result = work(NonNull::new(array)?.as_ptr());
        gdal_sys::GDALMDArrayRelease(array);
        result
    }
}
