//! Files as missions publish them, against what GDAL and Spectral Python read.

use outcrop::geo::Pixel;
use outcrop::scene::Image;
use serde_json::{Value, json};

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
