use std::path::Path;

use itertools::iproduct;
use las::point::Format;
use las::{Builder, Color, Point, Vlr, Writer};
use outcrop::geo::{Pixel, Ruler};
use outcrop::novelty::{Channels, Source, State};
use outcrop::scene::Image;

use super::cut;
use crate::scene::assert_fails;
use crate::support::{assert_near, shared};

/// Ground of 40 × 40 m with a hole at its top left, and a roof 5 m above its bottom right.
fn write(path: &Path, white: Option<u16>) {
    let mut builder = Builder::from((1, 2));
    builder.point_format = Format::new(if white.is_some() { 2 } else { 0 }).unwrap();
    let mut writer = Writer::from_path(path, builder.into_header().unwrap()).unwrap();
    for (x, y, z) in iproduct!(0..=40, 0..=40, [5, 0]) {
        let is_there = if z == 0 { x > 10 || y < 30 } else { x > 30 && y < 10 };
        let color = white.map(|white| Color::new(white, if z == 0 { 0 } else { white }, 0));
        let [x, y, z] = [x, y, z].map(f64::from);
        if is_there {
            writer.write_point(Point { x, y, z, color, ..Point::default() }).unwrap();
        }
    }
    writer.close().unwrap();
}

#[test]
fn the_highest_point_shows_in_either_range_of_colours() {
    let folder = tempfile::tempdir().unwrap();
    for (name, white) in [("narrow.las", 255), ("wide.LAZ", 65535)] {
        write(&folder.path().join(name), Some(white));
        let image = Image::open(folder.path().join(name)).unwrap();
        let at = |col, row| image.spectrum(Pixel::new(col, row)).unwrap();
        assert_eq!([at(14, 14), at(26, 26)], [[255.0, 0.0, 0.0, 0.0], [255.0, 255.0, 0.0, 5.0]]);
        assert!(at(2, 2).iter().all(|value| value.is_nan()));
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn broken_and_colourless_clouds_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("grey.las"), None);
    assert_fails(Image::open(folder.path().join("grey.las")), &["grey.las", "without colours"]);
    for name in ["cut.las", "cut.laz"] {
        let path = folder.path().join(name);
        write(&path, Some(255));
        let bytes = std::fs::read(&path).unwrap();
        std::fs::write(&path, &bytes[..bytes.len() * 3 / 4]).unwrap();
        assert_fails(Image::open(&path), &[name, "not a whole"]);
    }
}

/// A point at each of 11 × 11 places, 10 units high, and a withheld one far above each.
fn write_surveyed(path: &Path, format: u8, keys: &[[u16; 2]]) {
    let mut builder = Builder::from((1, 4));
    builder.point_format = Format::new(format).unwrap();
    let entries = keys.iter().flat_map(|&[key, code]| [key, 0, 1, code]);
    let directory = [1, 1, 0, keys.len() as u16].into_iter().chain(entries);
    builder.vlrs.push(Vlr {
        user_id: "LASF_Projection".into(),
        record_id: 34735,
        data: directory.flat_map(u16::to_le_bytes).collect(),
        ..Vlr::default()
    });
    let gps_time = builder.point_format.has_gps_time.then_some(0.0);
    let mut writer = Writer::from_path(path, builder.into_header().unwrap()).unwrap();
    for (x, y, (z, is_withheld)) in iproduct!(0..=10, 0..=10, [(10.0, false), (500.0, true)]) {
        let (x, y) = (f64::from(2_000_000 + 11 * x), f64::from(600_000 + 11 * y));
        let color = Some(Color::new(1, 2, 3));
        writer
            .write_point(Point { x, y, z, color, is_withheld, gps_time, ..Point::default() })
            .unwrap();
    }
    writer.close().unwrap();
}

#[test]
fn units_are_honoured_and_withheld_points_left_out() {
    const SURVEY_FOOT_M: f64 = 1200.0 / 3937.0;
    let path = tempfile::tempdir().unwrap();
    let path = path.path().join("cloud.las");
    // California zone 3 in metres and in feet, and heights above NAVD88 in feet.
    let (in_metres, in_feet, vertical_feet) = ([3072, 26943], [3072, 2227], [4096, 6360]);
    for (format, keys, map_unit_m, height_unit_m) in [
        (2, &[in_metres][..], 1.0, 1.0),
        (7, &[in_metres, [3076, 9003]], SURVEY_FOOT_M, SURVEY_FOOT_M),
        (3, &[in_metres, vertical_feet], 1.0, SURVEY_FOOT_M),
        (7, &[in_feet, [4099, 9001]], SURVEY_FOOT_M, 1.0),
    ] {
        write_surveyed(&path, format, keys);
        let image = Image::open(&path).unwrap();
        let pixel_m = Ruler::new(image.grid()).unwrap().pixel_size_m([0.0; 2])[0];
        assert_near(pixel_m / (10.0 * map_unit_m), 1.0, 0.01);
        let height_m = image.spectrum(Pixel::new(1, 1)).unwrap()[3];
        assert_near(height_m.into(), 10.0 * height_unit_m, 1e-5);
    }
}

/// The corners and greatest heights are those that laspy reads.
#[test]
fn real_clouds_open_on_their_map_grid() {
    for (file, system, corner, highest) in [
        ("park.laz", "UTM zone 15N", [576_661.975, 5_188_211.70], 168.92),
        ("ahn4.laz", "RD New", [121_908.073, 487_444.139], 1.892),
    ] {
        let image = Image::open(shared!("data/point-clouds").join(file)).unwrap();
        let grid = image.grid();
        assert!(grid.crs_name().unwrap().contains(system) && grid.body().unwrap() == "Earth");
        assert_near(grid.map_position([0.0; 2]).unwrap()[0], corner[0], 0.01);
        assert_near(grid.map_position([0.0; 2]).unwrap()[1], corner[1], 0.01);
        let heights = image.read(grid.bounds(), 1, &[3]).unwrap();
        assert_near(heights.fold(f32::MIN, |a, &b| a.max(b)).into(), highest, 0.01);

        let tiles = cut(&Source::new(image));
        assert_eq!(tiles.channels(), Channels::ColourAndHeight);
        assert!(tiles.tiling().states().contains(&State::Frontier));
    }
}
