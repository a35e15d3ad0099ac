use std::path::Path;

use itertools::iproduct;
use las::point::Format;
use las::{Builder, Color, Point, Writer};
use outcrop::geo::Pixel;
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
