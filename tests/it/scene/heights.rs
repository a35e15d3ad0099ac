//! Heights in metres, however a model stores them.

use std::path::Path;

use gdal::Metadata;
use gdal::raster::GdalType;
use itertools::Itertools;
use outcrop::geo::Grid;
use outcrop::scene::{Image, Terrain};
use tempfile::tempdir;

use super::{assert_fails, geotiff, grid_in, labelled, pds3_label, pds4_label, rows_of};
use crate::support::assert_near;

const RAMP: [f32; 8] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];

/// The first row of a model, which both ways of reading it must agree on.
fn first_row(path: &Path) -> Vec<f32> {
    let grid = Image::open(path).unwrap().grid().clone();
    let terrain = Terrain::open(path, &grid).unwrap();
    let own = terrain.read_heights(grid.bounds()).unwrap();
    assert_eq!(own.iter().join(" "), terrain.heights(grid.bounds(), 1).unwrap().iter().join(" "));
    own.row(0).to_vec()
}

#[track_caller]
fn assert_ramp(path: &Path, step_m: f64) {
    for (height_m, steps) in first_row(path).into_iter().zip_eq(RAMP) {
        assert_near(f64::from(height_m) / f64::from(steps) / step_m, 1.0, 1e-6);
    }
}

fn on_earth() -> Grid {
    grid_in("EPSG:32611", [500_000.0, 4_100_000.0], 10.0, [8, 4])
}

#[test]
fn the_unit_of_height_counts_wherever_a_format_keeps_it() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    let envi = "ENVI\nsamples = 8\nlines = 4\ndata type = 4\ndata units = Feet";
    for (name, label, step_m) in [
        ("pds3.lbl", pds3_label("UNIT = KILOMETER", ""), 1000.0),
        ("pds3.lbl", pds3_label("UNIT = \"CENTIMETERS\"\nSCALING_FACTOR = 2", ""), 0.02),
        ("pds3.lbl", pds3_label("UNIT = \"N/A\"", ""), 1.0),
        ("pds4.xml", pds4_label("<unit>km</unit>", ""), 1000.0),
        ("data.hdr", envi.to_owned(), 0.3048),
    ] {
        assert_ramp(&labelled(folder, name, &label, rows_of(RAMP)), step_m);
    }

    let path = folder.join("model.tif");
    let write = |grid: &Grid, unit: &str| {
        let dataset = geotiff(&path, grid, 1, |col, _, _| RAMP[col]);
        dataset.rasterband(1).unwrap().set_metadata_item("units", unit, "").unwrap();
    };
    for (unit, step_m) in [
        ("mm", 0.001),
        ("decimetres", 0.1),
        ("US survey foot", 1200.0 / 3937.0),
        ("ftUS", 1200.0 / 3937.0),
        ("meters above sea level", 1.0),
    ] {
        write(&on_earth(), unit);
        assert_ramp(&path, step_m);
    }
    write(&grid_in("EPSG:26911+6360", [500_000.0, 4_100_000.0], 10.0, [8, 4]), "");
    assert_ramp(&path, 1200.0 / 3937.0);
    for unit in ["degrees", "W / (m**2 sr)"] {
        write(&on_earth(), unit);
        assert_fails(Terrain::open(&path, &on_earth()), &["model.tif", unit, "no unit of height"]);
    }
}

#[test]
fn radii_become_heights_without_losing_a_millimetre() {
    let folder = tempdir().unwrap();
    let (folder, mars) = (folder.path(), grid_in("IAU_2015:49910", [1e5, 2e5], 0.25, [8, 4]));
    let radius_m = |col: usize| 3_396_190.0 + 0.0647 * f64::from(RAMP[col]);
    geotiff(&folder.join("float.tif"), &mars, 1, |col, _, _| radius_m(col));
    assert_ramp(&folder.join("float.tif"), 0.0647);

    // Without a body, radii count from the nearest whole kilometre.
    let header = "ENVI\nsamples = 8\nlines = 1\ndata type = 5\nbyte order = 1";
    let data = (0..8).flat_map(|col| (radius_m(col) - 190.0).to_be_bytes());
    assert_ramp(&labelled(folder, "data.hdr", header, data), 0.0647);

    let map = "OBJECT = IMAGE_MAP_PROJECTION\nMAP_PROJECTION_TYPE = \"SIMPLE CYLINDRICAL\"\n\
               A_AXIS_RADIUS = 1737.4 <km>\nC_AXIS_RADIUS = 1737.4 <km>\n\
               MAP_SCALE = 0.01 <km/pix>\nEND_OBJECT = IMAGE_MAP_PROJECTION";
    let label = pds3_label("UNIT = KILOMETER\nSCALING_FACTOR = 0.00001\nOFFSET = 1737.4", map);
    assert_ramp(&labelled(folder, "lola.lbl", &label, rows_of(RAMP)), 0.01);
}

fn read_back<T: GdalType + Copy>(row: [T; 3], unit: &str, fill: Option<f64>) -> String {
    let folder = tempdir().unwrap();
    let path = folder.path().join("model.tif");
    let dataset = geotiff(&path, &Grid { width: 3, ..on_earth() }, 1, |col, _, _| row[col]);
    dataset.rasterband(1).unwrap().set_metadata_item("units", unit, "").unwrap();
    dataset.rasterband(1).unwrap().set_no_data_value(fill).unwrap();
    drop(dataset);
    first_row(&path).iter().join(" ")
}

#[test]
fn voids_are_no_heights_even_if_undeclared() {
    assert_eq!(read_back([-32768_i16, 1181, 32767], "m", None), "NaN 1181 NaN");
    assert_eq!(read_back([-32768_i16, -9999, 0], "m", Some(-1.0)), "NaN NaN 0");
    assert_eq!(read_back([-32768_i16, 50, -32767], "dm", None), "NaN 5 NaN");
    assert_eq!(read_back([65535_u16, 0, 8848], "m", None), "NaN 0 8848");
    assert_eq!(read_back([-32767_f32, -8200.0, -1e10], "m", None), "NaN -8200 NaN");
    assert_eq!(read_back([f64::MIN, 21_229.0, -999_999.0], "m", None), "NaN 21229 NaN");
    // In millimetres the same codes are ordinary heights.
    assert_eq!(read_back([65535, i32::MIN, -32768], "mm", None), "65.535 NaN -32.768");
    // No radius is zero.
    assert_eq!(read_back([0.0, 6_378_140.5, 0.0], "m", None), "NaN 3.5 NaN");
}
