//! NetCDF and HDF5 cubes in miniature, laid out as their products are.

use std::ffi::CStr;
use std::path::Path;
use std::ptr::{null, null_mut};

use gdal::programs::raster::{
    MultiDimTranslateDestination, MultiDimTranslateOptions, multi_dim_translate,
};
use gdal::{Dataset, DatasetOptions, GdalOpenFlags, Metadata};
use itertools::Itertools;
use ndarray::{Array3, s};
use outcrop::geo::{Grid, Pixel, PixelRect};
use outcrop::scene::Image;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{assert_fails, geotiff, grid_in, read_all};
use crate::cli::Shell;

/// An array, with more of GDAL's description in `more`.
fn array_with(name: &str, kind: &str, dimensions: &[&str], values: &str, more: &str) -> String {
    let dimensions =
        dimensions.iter().map(|name| format!("<DimensionRef ref='/{name}'/>")).join("");
    format!(
        "<Array name='{name}'><DataType>{kind}</DataType>{dimensions}{more}\
         <InlineValues>{values}</InlineValues></Array>"
    )
}

fn array(name: &str, kind: &str, dimensions: &[&str], values: &str) -> String {
    array_with(name, kind, dimensions, values, "")
}

fn coordinate(name: &str, unit: &str, values: &str) -> String {
    array_with(name, "Float64", &[name], values, &format!("<Unit>{unit}</Unit>"))
}

fn attribute(name: &str, kind: &str, values: &[&str]) -> String {
    let values = values.iter().map(|value| format!("<Value>{value}</Value>")).join("");
    format!("<Attribute name='{name}'><DataType>{kind}</DataType>{values}</Attribute>")
}

fn group(name: &str, parts: &[String]) -> String {
    format!("<Group name='{name}'>{}</Group>", parts.concat())
}

fn write(path: &Path, sizes: &[(&str, usize)], parts: &[String], options: &[&str]) {
    let dimensions =
        sizes.iter().map(|(name, size)| format!("<Dimension name='{name}' size='{size}'/>"));
    let root = group("/", &dimensions.chain(parts.iter().cloned()).collect_vec());
    let open_flags = GdalOpenFlags::GDAL_OF_MULTIDIM_RASTER;
    let layout = format!("<VRTDataset>{root}</VRTDataset>");
    let source = Dataset::open_ex(layout, DatasetOptions { open_flags, ..Default::default() });
    // HDF5 locks what it writes, and a command that another test starts meanwhile inherits the lock.
    let draft = path.with_extension("draft");
    let destination = MultiDimTranslateDestination::path(&draft).unwrap();
    let options = MultiDimTranslateOptions::new([&["-of", "netCDF"], options].concat()).unwrap();
    multi_dim_translate(&[source.unwrap()], destination, Some(options)).unwrap().close().unwrap();
    std::fs::copy(draft, path).unwrap();
}

/// The values of a cube of 2 rows, 3 columns and 4 bands, whose axes are stored in some order. The
/// digits of a value are its row and column, from 1, and its band.
fn values_in(order: [usize; 3]) -> String {
    small_cube().permuted_axes(order).iter().join(" ")
}

fn small_cube() -> Array3<f32> {
    Array3::from_shape_fn((2, 3, 4), |(row, col, band)| (110 + row * 100 + col * 10 + band) as f32)
}

fn wavelengths_nm(image: &Image) -> Vec<f64> {
    image.bands().iter().map(|band| band.wavelength_nm.unwrap()).collect()
}

/// A swath of 2 rows, 3 columns and 4 bands that lies turned by a quarter on a 3 × 3 map.
fn write_granule(path: &Path) {
    let wkt = grid_in("EPSG:4326", [0.0; 2], 1.0, [1, 1]).crs_wkt.unwrap();
    let sizes = [("downtrack", 2), ("crosstrack", 3), ("bands", 4), ("ortho_y", 3), ("ortho_x", 3)];
    let parts = [
        attribute("geotransform", "Float64", &["-116.5", "0.25", "0", "32.75", "0", "-0.25"]),
        attribute("spatial_ref", "String", &[&wkt]),
        array(
            "reflectance",
            "Float32",
            &["downtrack", "crosstrack", "bands"],
            &values_in([0, 1, 2]),
        ),
        group(
            "sensor_band_parameters",
            &[
                array("wavelengths", "Float32", &["bands"], "381 900 1400 2493"),
                array("good_wavelengths", "Byte", &["bands"], "1 1 0 1"),
            ],
        ),
        group(
            "location",
            &[
                array("glt_x", "Int32", &["ortho_y", "ortho_x"], "3 3 0 2 2 0 1 1 0"),
                array("glt_y", "Int32", &["ortho_y", "ortho_x"], "1 2 0 1 2 0 1 2 0"),
            ],
        ),
    ];
    write(path, &sizes, &parts, &[]);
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

#[test]
fn axes_may_come_in_any_order() {
    let folder = tempfile::tempdir().unwrap();
    let names = ["latitude", "longitude", "wavelengths"];
    for (order, case) in (0..3).permutations(3).zip(0..) {
        let (order, path) =
            ([order[0], order[1], order[2]], folder.path().join(format!("{case}.nc")));
        let parts = [
            coordinate("latitude", "degrees_north", "37.5 37.25"),
            coordinate("longitude", "degrees_east", "-117 -116.5 -116"),
            coordinate("wavelengths", "um", "0.5 1 1.5 2"),
            array("uncertainty", "Float32", &names, &["1"; 24].join(" ")),
            array("cube", "Int16", &order.map(|axis| names[axis]), &values_in(order)),
        ];
        write(&path, &[(names[0], 2), (names[1], 3), (names[2], 4)], &parts, &[]);
        let image = Image::open(path).unwrap();
        assert_eq!(read_all(&image), small_cube(), "{order:?}");
        assert_eq!(wavelengths_nm(&image), [500.0, 1000.0, 1500.0, 2000.0]);
        assert_eq!(image.grid().map_position([2.5, 1.5]), Some([-116.0, 37.25]));
    }
}

#[test]
fn a_packed_cube_from_south_to_north_opens_north_up() {
    let folder = tempfile::tempdir().unwrap();
    let wkt = grid_in("EPSG:32611", [0.0; 2], 1.0, [1, 1]).crs_wkt.unwrap();
    let packing = [
        "<Offset>1</Offset><Scale>0.5</Scale><NoDataValue>110</NoDataValue>".to_owned(),
        attribute("missing_value", "Int16", &["111"]),
        attribute("valid_range", "Int16", &["0", "232"]),
    ];
    let dimensions = ["time", "wavelength", "northing", "easting"];
    let parts = [
        attribute("crs_wkt", "String", &[&wkt]),
        coordinate("northing", "km", "4100 4101"),
        coordinate("easting", "km", "500 501 502"),
        group(
            "reflectance",
            &[
                coordinate("wavelength", "nm", "400 410 420 430"),
                array_with(
                    "reflectance",
                    "Int16",
                    &dimensions,
                    &values_in([2, 0, 1]),
                    &packing.concat(),
                ),
            ],
        ),
    ];
    let sizes = dimensions.into_iter().zip([1, 4, 2, 3]).collect_vec();
    write(&folder.path().join("cube.nc"), &sizes, &parts, &[]);
    let image = Image::open(folder.path().join("cube.nc")).unwrap();
    assert_eq!(image.grid().map_position([0.5; 2]), Some([500_000.0, 4_101_000.0]));
    assert_eq!(image.grid().crs_name().unwrap(), "WGS 84 / UTM zone 11N");
    assert_eq!(wavelengths_nm(&image), [400.0, 410.0, 420.0, 430.0]);
    let at = |col, row| image.spectrum(Pixel::new(col, row)).unwrap().iter().join(" ");
    assert_eq!([at(0, 1), at(2, 0)], ["NaN NaN 57 57.5", "116 116.5 117 NaN"]);
}

#[test]
fn an_aviris_swath_is_laid_on_its_map() {
    let folder = tempfile::tempdir().unwrap();
    let wkt = grid_in("EPSG:32611", [0.0; 2], 1.0, [1, 1]).crs_wkt.unwrap();
    let sizes = [("wavelength", 4), ("lines", 2), ("samples", 3), ("northing", 2), ("easting", 2)];
    let system = attribute("spatial_ref", "String", &[&wkt]);
    let parts = [
        array_with("transverse_mercator", "Byte", &[], "0", &system),
        group(
            "radiance",
            &[
                array(
                    "radiance",
                    "Float32",
                    &["wavelength", "lines", "samples"],
                    &values_in([2, 0, 1]),
                ),
                array("wavelength", "Float32", &["wavelength"], "390 397.5 405 412.5"),
            ],
        ),
        group(
            "geolocation_lookup_table",
            &[
                coordinate("easting", "m", "500002 500006"),
                coordinate("northing", "m", "4099998 4099994"),
                array("sample", "Float32", &["northing", "easting"], "3 -3 0 1"),
                array("line", "Float32", &["northing", "easting"], "1 -2 0 2"),
            ],
        ),
    ];
    write(&folder.path().join("AV3_RDN.nc"), &sizes, &parts, &[]);
    let image = Image::open(folder.path().join("AV3_RDN.nc")).unwrap();
    assert_eq!(read_all(&image).slice(s![.., .., 1]).iter().join(" "), "131 231 NaN 211");
    assert_eq!(image.grid().map_position([0.0; 2]), Some([500_000.0, 4_100_000.0]));
    assert_eq!(image.grid().body().unwrap(), "Earth");
    assert_eq!(wavelengths_nm(&image), [390.0, 397.5, 405.0, 412.5]);
}

/// Adds an array of one string, which a VRT cannot describe.
fn add_text(path: &Path, group: &CStr, name: &CStr, text: &CStr) {
    use gdal_sys::*;
    let open_flags = GdalOpenFlags::GDAL_OF_MULTIDIM_RASTER | GdalOpenFlags::GDAL_OF_UPDATE;
    let dataset =
        Dataset::open_ex(path, DatasetOptions { open_flags, ..Default::default() }).unwrap();
    // SAFETY: the group exists, an array without dimensions takes one pointer, and all is freed.
    unsafe {
        let root = GDALDatasetGetRootGroup(dataset.c_dataset());
        let group = GDALGroupOpenGroupFromFullname(root, group.as_ptr(), null_mut());
        let kind = GDALExtendedDataTypeCreateString(0);
        let array = GDALGroupCreateMDArray(group, name.as_ptr(), 0, null_mut(), kind, null_mut());
        let texts = [text.as_ptr()];
        let values = texts.as_ptr().cast();
        assert_eq!(
            GDALMDArrayWrite(array, null(), null(), null(), null(), kind, values, null(), 0),
            1
        );
        GDALMDArrayRelease(array);
        GDALExtendedDataTypeRelease(kind);
        GDALGroupRelease(group);
        GDALGroupRelease(root);
    }
}

#[test]
fn a_neon_tile_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    let described = [
        attribute("Scale_Factor", "Float64", &["4"]),
        attribute("Data_Ignore_Value", "Float64", &["110"]),
        attribute("Dimension_Labels", "String", &["Line, Sample, Wavelength"]),
    ];
    let weather =
        array("Weather_Quality_Indicator", "Byte", &["a", "b", "b"], &["1"; 18].join(" "));
    let reflectance = group(
        "Reflectance",
        &[
            attribute("Band_Window_1_Nanometers", "Int32", &["1340", "1445"]),
            array_with(
                "Reflectance_Data",
                "Int16",
                &["a", "b", "c"],
                &values_in([0, 1, 2]),
                &described.concat(),
            ),
            group(
                "Metadata",
                &[
                    group("Ancillary_Imagery", &[weather]),
                    group("Coordinate_System", &[]),
                    group(
                        "Spectral_Data",
                        &[array("Wavelength", "Float64", &["c"], "383 900 1400 2511")],
                    ),
                ],
            ),
        ],
    );
    let (draft, path) = (folder.path().join("draft.nc"), folder.path().join("NEON_reflectance.h5"));
    write(&draft, &[("a", 2), ("b", 3), ("c", 4)], &[group("SJER", &[reflectance])], &[]);
    let map_info = c"UTM,  1.000,  1.000,  257000.00,  4113000.0,  1.0,  1.0,  11,  North,  WGS-84,  units=Meters, 0";
    add_text(&draft, c"/SJER/Reflectance/Metadata/Coordinate_System", c"Map_Info", map_info);
    std::fs::copy(draft, &path).unwrap();

    let image = Image::open(path).unwrap();
    assert_eq!(
        read_all(&image).slice(s![.., .., 1..]),
        (small_cube() / 4.0).slice(s![.., .., 1..])
    );
    assert!(image.spectrum(Pixel::new(0, 0)).unwrap()[0].is_nan());
    assert_eq!(wavelengths_nm(&image), [383.0, 900.0, 1400.0, 2511.0]);
    assert_eq!(image.bands().iter().positions(|band| band.flagged_bad).collect_vec(), [2]);
    assert_eq!(image.grid().map_position([3.0, 2.0]), Some([257_003.0, 4_112_998.0]));
    assert_eq!(image.grid().crs_name().unwrap(), "WGS 84 / UTM zone 11N");
}

#[test]
fn any_window_of_a_cube_in_many_chunks_reads_right() {
    let folder = tempfile::tempdir().unwrap();
    let cube =
        Array3::from_shape_fn((70, 90, 20), |(r, c, b)| (1 + r * 10_000 + c * 100 + b) as f32);
    let values = cube.view().permuted_axes([2, 0, 1]).iter().join(" ");
    let parts = [array("cube", "Float32", &["band", "y", "x"], &values)];
    let sizes = [("band", 20), ("y", 70), ("x", 90)];
    let chunked = ["-co", "ARRAY:BLOCKSIZE=9,48,40", "-co", "ARRAY:COMPRESS=DEFLATE"];
    let mut random = Pcg64Mcg::seed_from_u64(1);
    for (name, options) in [("plain.nc", &[][..]), ("chunked.nc", &chunked)] {
        write(&folder.path().join(name), &sizes, &parts, options);
        let image = Image::open(folder.path().join(name)).unwrap();
        for _ in 0..30 {
            let (col, row, step) =
                (random.random_range(0..90), random.random_range(0..70), random.random_range(1..5));
            let bands = [0; 3].map(|_| random.random_range(0..20));
            let found = image.read(PixelRect::spanning(col..90, row..70), step, &bands).unwrap();
            let part =
                cube.slice(s![row as usize..;step as usize, col as usize..;step as usize, ..]);
            assert_eq!(found, part.select(ndarray::Axis(2), &bands));
        }
    }
}

#[test]
fn cubes_that_leave_doubt_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let open = |name: &str, dimensions: [&str; 3], parts: &[String]| {
        let sizes = dimensions.into_iter().zip([2, 3, 4]).collect_vec();
        write(&folder.path().join(name), &sizes, parts, &[]);
        Image::open(folder.path().join(name))
    };
    let cube =
        |name, dimensions: [&str; 3]| array(name, "Float32", &dimensions, &values_in([0, 1, 2]));
    let (unnamed, named) = (["a", "b", "c"], ["y", "x", "band"]);
    assert_fails(open("1.nc", unnamed, &[cube("cube", unnamed)]), &["which axis", "2 × 3 × 4"]);
    let two = [cube("vnir", named), cube("swir", named)];
    assert_fails(open("2.nc", named, &two), &["several cubes", "/vnir", "/swir"]);
    let uneven = [coordinate("y", "m", "2 1"), coordinate("x", "m", "1 2 5"), cube("cube", named)];
    assert_fails(open("3.nc", named, &uneven), &["/x is not evenly spaced"]);

    let path = folder.path().join("cut.nc");
    let large = [array("cube", "Float32", &named, &["1"; 8000].join(" "))];
    for format in ["FORMAT=NC", "FORMAT=NC4"] {
        write(&path, &named.map(|name| (name, 20)), &large, &["-co", format]);
        let whole = std::fs::read(&path).unwrap();
        std::fs::write(&path, &whole[..whole.len() * 3 / 4]).unwrap();
        assert_fails(Image::open(&path), &["cut.nc", "truncated"]);
        std::fs::remove_file(path.with_extension("draft")).unwrap();
    }

    let path = folder.path().join("converted.tif");
    let mut converted = geotiff(&path, &Grid::plain(4, 3), 2, |_, _, _| 1_u8);
    converted.set_metadata_item("NETCDF_DIM_EXTRA", "{latitude}", "").unwrap();
    drop(converted);
    assert_fails(Image::open(path), &["on its side"]);
}
