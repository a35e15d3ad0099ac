//! What Outcrop writes reads back the same.

use std::fs;

use itertools::{Itertools, iproduct};
use ndarray::{Array2, s};
use outcrop::geo::{PixelRect, Ruler};
use outcrop::raster::Labels;
use outcrop::scene::{Class, ClassMap, Image, write_cube, write_layers};
use outcrop::work::Progress;
use tempfile::tempdir;

use super::{assert_fails, grid_in, read_all, strip_of};

const NAMES: [&str; 2] = ["out.tif", "out.hdr"];

#[test]
fn cubes_keep_values_wavelengths_and_place_and_leave_no_other_files() {
    let folder = tempdir().unwrap();
    let grid = grid_in("EPSG:32611", [318_000.0, 4_160_000.0], 20.0, [90, 60]);
    let wavelengths = Vec::from_iter((0..224).map(|band| 400.25 + 9.5 * f64::from(band)));
    let values = strip_of(224, |col, row, band| match (col, row) {
        (3, 4) => f32::NAN,
        _ => (col + 7 * row) as f32 / 1000.0 + band as f32 / 999.0,
    });
    for name in NAMES {
        write_cube(folder.path().join(name), &grid, &wavelengths, &values).unwrap();
        let image = Image::open(folder.path().join(name)).unwrap();
        let found = image.bands().iter().map(|band| band.wavelength_nm.unwrap());
        assert_eq!(found.collect_vec(), wavelengths);
        assert_eq!(Ruler::new(image.grid()).unwrap().pixel_size_m([0.0; 2]), [20.0; 2]);
        let whole = read_all(&image);
        for (found, written) in whole.iter().zip(values(grid.bounds())) {
            assert!((found - written).abs() < 6e-5 || (found.is_nan() && written.is_nan()));
        }
        let part = image.read(PixelRect::spanning(5..90, 1..60), 7, &[2, 3]).unwrap();
        assert_eq!(part, whole.slice(s![1..60;7, 5..90;7, 2..4]));
    }
    let files = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(files.sorted().collect_vec(), ["out.hdr", "out.img", "out.tif"]);
}

#[test]
fn layers_keep_names_gaps_and_body() {
    let folder = tempdir().unwrap();
    let grid = grid_in("IAU_2015:49910", [8e6, -2e5], 1.0, [4, 3]);
    let names = ["Entropy".to_owned(), "Gain".to_owned()];
    let values = strip_of(2, |col, _, band| if col == 0 { f32::NAN } else { band as f32 });
    for name in NAMES {
        write_layers(folder.path().join(name), &grid, &names, &values).unwrap();
        let image = Image::open(folder.path().join(name)).unwrap();
        assert_eq!(image.bands().iter().map(|band| band.name.clone()).collect_vec(), names);
        assert_eq!(image.grid().body().as_deref(), Some("Mars"));
        assert_eq!(read_all(&image).to_string(), values(grid.bounds()).to_string());
    }
    let unknown = write_layers(folder.path().join("out.png"), &grid, &names, &values);
    assert_fails(unknown, &["out.png", ".tif"]);
}

#[test]
fn class_maps_keep_numbers_names_and_colours() {
    let folder = tempdir().unwrap();
    let grid = grid_in("EPSG:32611", [318_000.0, 4_160_000.0], 20.0, [9, 7]);
    for (name, highest) in iproduct!(NAMES, [5, 3000]) {
        let numbers = Array2::from_shape_fn((7, 9), |(row, col)| [0, 2, highest][(row + col) % 3]);
        let classes = vec![
            Class { number: 2, name: "Alunite + kaolinite".into(), colour: Some([1, 2, 3]) },
            Class { number: highest, name: "Grès".into(), colour: Some([250, 128, 0]) },
        ];
        let map = ClassMap { labels: Labels::from_array(numbers.view()), classes };
        let path = folder.path().join(name);
        map.write(&path, &grid).unwrap();
        assert_eq!(ClassMap::read(path, &grid, &Progress::default()).unwrap(), map);
    }
}

#[test]
fn transparent_pixels_hold_no_data() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("mosaic.png");
    image::RgbaImage::from_raw(2, 1, vec![9, 8, 7, 0, 0, 0, 0, 255]).unwrap().save(&path).unwrap();
    let values = read_all(&Image::open(path).unwrap());
    assert_eq!(values.iter().join(" "), "NaN NaN NaN NaN 0 0 0 255");
}
