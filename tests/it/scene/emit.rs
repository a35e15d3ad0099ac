//! A whole EMIT L2A granule in miniature, laid out as the product is.

use std::path::Path;

use gdal::programs::raster::{MultiDimTranslateDestination, multi_dim_translate};
use gdal::{Dataset, DatasetOptions, GdalOpenFlags};
use itertools::{Itertools, iproduct};
use outcrop::geo::Pixel;
use outcrop::scene::Image;

use super::{grid_in, read_all};
use crate::cli::Shell;

fn array(name: &str, kind: &str, dimensions: &[&str], values: &str) -> String {
    let dimensions =
        dimensions.iter().map(|name| format!("<DimensionRef ref='/{name}'/>")).join("");
    format!(
        "<Array name='{name}'><DataType>{kind}</DataType>{dimensions}\
         <InlineValues>{values}</InlineValues></Array>"
    )
}

/// A swath of 2 rows, 3 columns and 4 bands that lies turned by a quarter on a 3 × 3 map.
fn write_granule(path: &Path) {
    let wkt = grid_in("EPSG:4326", [0.0; 2], 1.0, [1, 1]).crs_wkt.unwrap();
    let sizes = [("downtrack", 2), ("crosstrack", 3), ("bands", 4), ("ortho_y", 3), ("ortho_x", 3)];
    let dimensions = sizes.map(|(name, size)| format!("<Dimension name='{name}' size='{size}'/>"));
    let affine = [-116.5, 0.25, 0.0, 32.75, 0.0, -0.25].map(|v| format!("<Value>{v}</Value>"));
    let cube = iproduct!(1..=2, 1..=3, 0..4).map(|(row, col, band)| row * 100 + col * 10 + band);
    let layout = [
        "<VRTDataset><Group name='/'>",
        &dimensions.concat(),
        "<Attribute name='geotransform'><DataType>Float64</DataType>",
        &affine.concat(),
        "</Attribute><Attribute name='spatial_ref'><DataType>String</DataType>",
        &format!("<Value>{wkt}</Value></Attribute>"),
        &array(
            "reflectance",
            "Float32",
            &["downtrack", "crosstrack", "bands"],
            &{ cube }.join(" "),
        ),
        "<Group name='sensor_band_parameters'>",
        &array("wavelengths", "Float32", &["bands"], "381 900 1400 2493"),
        &array("good_wavelengths", "Byte", &["bands"], "1 1 0 1"),
        "</Group><Group name='location'>",
        &array("glt_x", "Int32", &["ortho_y", "ortho_x"], "3 3 0 2 2 0 1 1 0"),
        &array("glt_y", "Int32", &["ortho_y", "ortho_x"], "1 2 0 1 2 0 1 2 0"),
        "</Group></Group></VRTDataset>",
    ];
    let open_flags = GdalOpenFlags::GDAL_OF_MULTIDIM_RASTER;
    let source =
        Dataset::open_ex(layout.concat(), DatasetOptions { open_flags, ..Default::default() });
    let destination = MultiDimTranslateDestination::path(path).unwrap();
    multi_dim_translate(&[source.unwrap()], destination, None).unwrap().close().unwrap();
}

#[test]
fn a_granule_opens_upright_on_its_map_grid() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("EMIT_L2A_RFL.nc");
    write_granule(&path);
    let image = Image::open(path).unwrap();

    let bands = image.bands().iter().map(|band| (band.wavelength_nm.unwrap(), band.flagged_bad));
    let expected = [(381.0, false), (900.0, false), (1400.0, true), (2493.0, false)];
    assert_eq!(bands.collect_vec(), expected);
    assert_eq!(image.grid().lon_lat(&[[2.0, 1.0]]), Some(vec![[-116.0, 32.5]]));
    let second_band = read_all(&image).into_iter().skip(1).step_by(4).join(" ");
    assert_eq!(second_band, "131 231 NaN 121 221 NaN 111 211 NaN");
    assert_eq!(image.spectrum(Pixel::new(1, 2)).unwrap(), [210.0, 211.0, 212.0, 213.0]);
}

#[test]
fn a_granule_is_read_in_silence_on_any_thread() {
    let shell = Shell::new(Path::new(""));
    write_granule(&shell.path("granule.nc"));
    let output = shell.output("new granule.json --image granule.nc --segment 2");
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
}
