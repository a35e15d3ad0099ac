//! Files as missions publish them, against what GDAL and Spectral Python read.

use std::path::Path;

use outcrop::geo::{Grid, Pixel};
use outcrop::scene::{Class, ClassMap, Image};
use outcrop::work::Progress;
use serde_json::{Value, json};

use super::{assert_fails, read_all};
use crate::support::{assert_near, read_json, shared};

fn check(image: &Image, expected: &Value) {
    let (grid, bands) = (image.grid(), image.bands());
    let number = |value: &Value| value.as_f64().unwrap();
    assert_eq!(
        json!([grid.width, grid.height, bands.len(), grid.body()]),
        json!([expected["width"], expected["height"], expected["bands"], expected["body"]])
    );
    for (band, nm) in [&bands[0], &bands[bands.len() - 1]].into_iter().zip(0..) {
        let expected = expected["first_last_nm"][nm].as_f64();
        assert_near(band.wavelength_nm.unwrap_or(0.0), expected.unwrap_or(0.0), 0.006);
    }
    let flagged = bands.iter().filter(|band| band.flagged_bad).count();
    assert_eq!(flagged as u64, expected["flagged_bad_bands"].as_u64().unwrap_or(0));

    let [col, row] = [0, 1].map(|axis| number(&expected["pixel"][axis]) as u32);
    let spectrum = image.spectrum(Pixel::new(col, row)).unwrap();
    for (band, value) in expected["values"].as_object().unwrap() {
        let found = spectrum[band.parse::<usize>().unwrap()];
        assert_near(found.into(), number(value), 1e-5 * number(value).abs());
    }
    let position = grid.map_position(Pixel::new(col, row).centre());
    assert_eq!(position.is_none(), expected["x_y"].is_null());
    for (axis, found) in position.into_iter().flatten().enumerate() {
        assert_near(found, number(&expected["x_y"][axis]), 0.001);
    }
}

#[test]
fn every_raster_reads_right_by_any_of_its_files() {
    let data = shared!("data");
    let rasters = read_json(data.join("expected.json"));
    assert_eq!(rasters.as_array().unwrap().len(), 18);
    for expected in rasters.as_array().unwrap() {
        let image = Image::open(data.join(expected["file"].as_str().unwrap())).unwrap();
        let files = image.files();
        assert!(files.contains(&image.path().to_owned()), "{files:?}");
        for file in files.iter().filter(|file| !file.to_string_lossy().ends_with(".aux.xml")) {
            println!("{}", file.display());
            check(&Image::open(file).unwrap(), expected);
        }
    }
}

#[test]
fn unusable_files_say_why() {
    let data = shared!("data");
    let open = |name: &str| Image::open(data.join(name));
    assert_fails(open("formats/LDEM_4.LBL"), &["LDEM_4.LBL", "LDEM_4.IMG"]);
    let all_fill = "formats/ang20140912t192359_corr_v1c_img_400-410_10-20.hdr";
    assert_fails(open(all_fill), &[all_fill, "only fill"]);
    assert_fails(open("README.md"), &["README.md", "not a raster"]);
}

#[test]
fn truncated_files_fail_on_opening() {
    let (data, folder) = (shared!("data"), tempfile::tempdir().unwrap());
    for name in [
        "elevation/gale_crater_1m.tif",
        "formats/hsp00017ba0_01_ra218s_trr3_truncated.img",
        "formats/byte_pds4_cart_1g00_1950.img",
        "formats/isis3_detached.cub",
        "imagery/park.jpg",
    ] {
        let whole = Image::open(data.join(name)).unwrap();
        let copy = |file: &Path| folder.path().join(file.file_name().unwrap());
        for file in whole.files() {
            let bytes = std::fs::read(&file).unwrap();
            let kept = if file == whole.path() { bytes.len() / 2 } else { bytes.len() };
            std::fs::write(copy(&file), &bytes[..kept]).unwrap();
        }
        let cut = copy(whole.path());
        assert_fails(Image::open(&cut), &[cut.to_str().unwrap()]);
    }
}

#[test]
fn crism_fill_is_found_though_undeclared() {
    let image = Image::open(shared!("data/formats/hsp00017ba0_01_ra218s_trr3_truncated.lbl"));
    let values = read_all(&image.unwrap());
    assert!(values.iter().any(|value| value.is_nan()));
    assert!(values.iter().all(|value| *value != 65535.0));
}

#[test]
fn classes_take_names_and_colours_from_the_header() {
    let path = shared!("data/cuprite/units.hdr");
    let units = ClassMap::read(&path, &Grid::plain(614, 750), &Progress::default()).unwrap();
    assert_eq!(units.classes.len(), 7);
    let alunite = Class { number: 3, name: "Alunite zone".into(), colour: Some([238, 31, 37]) };
    assert_eq!(units.classes[2], alunite);
    let elsewhere = ClassMap::read(&path, &Grid::plain(100, 100), &Progress::default());
    assert_fails(elsewhere, &["units.hdr", "614 × 750", "100 × 100"]);
}
