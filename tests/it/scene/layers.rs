//! Terrain and class maps on grids of their own.

use std::path::PathBuf;

use outcrop::geo::{Grid, Pixel};
use outcrop::scene::{ClassMap, Terrain, write_layers};
use outcrop::work::Progress;
use tempfile::{TempDir, tempdir};

use super::{assert_fails, grid_in, strip_of};
use crate::support::{assert_near, shared};

fn write(folder: &TempDir, grid: &Grid, value: impl Fn(u32, u32) -> f32) -> PathBuf {
    let path = folder.path().join("layer.tif");
    write_layers(&path, grid, &[String::new()], strip_of(1, |col, row, _| value(col, row)))
        .unwrap();
    path
}

fn scene() -> Grid {
    grid_in("EPSG:32611", [318_000.0, 4_160_000.0], 20.0, [200, 150])
}

#[test]
fn a_coarser_class_map_gives_each_pixel_the_class_under_it() {
    let (folder, scene) = (tempdir().unwrap(), scene());
    // Seven of the scene's pixels a side, from its third column, and too short for it.
    let coarse = grid_in("EPSG:32611", [318_040.0, 4_160_000.0], 140.0, [40, 15]);
    let path = write(&folder, &coarse, |col, row| (1 + col + 40 * row) as f32);
    let map = ClassMap::read(path, &scene, &Progress::default()).unwrap();
    for ((row, col), &class) in map.labels.read(scene.bounds(), 1).indexed_iter() {
        let expected = if col < 2 || row >= 105 { 0 } else { 1 + (col - 2) / 7 + 40 * (row / 7) };
        assert_eq!(usize::from(class), expected, "{col},{row}");
    }
}

#[test]
fn layers_in_degrees_line_up_with_a_projected_scene() {
    let (folder, scene) = (tempdir().unwrap(), scene());
    // Its longitudes count from 0 to 360.
    let model = grid_in("EPSG:4326", [240.9, 37.6], 0.001, [120, 100]);
    let path = write(&folder, &model, |col, row| (1 + col + 200 * row) as f32);
    let heights = Terrain::open(&path, &scene).unwrap().heights(scene.bounds(), 1).unwrap();
    let classes = ClassMap::read(&path, &scene, &Progress::default()).unwrap();
    for pixel in [Pixel::new(0, 0), Pixel::new(71, 33), Pixel::new(199, 149)] {
        let [lon, lat] = scene.lon_lat(&[pixel.centre()]).unwrap()[0];
        let (x, y) = ((lon + 360.0 - 240.9) / 0.001, (37.6 - lat) / 0.001);
        let height = heights[[pixel.row as usize, pixel.col as usize]];
        assert_near(height.into(), 1.0 + (x - 0.5) + 200.0 * (y - 0.5), 2.0);
        assert_eq!(f64::from(classes.labels.get(pixel)), 1.0 + x.floor() + 200.0 * y.floor());
    }
}

#[test]
fn mars_lines_up_across_its_many_spheres() {
    let gale = shared!("data/elevation/gale_crater_1m.tif");
    // Pixel 232,112 of the model, on a smaller sphere with another central meridian.
    let [lon, lat] = [8_142_638.5, -276_567.5].map(|metres: f64| metres / 3_396_190.0);
    let centre = [(lon - std::f64::consts::PI) * 3_376_200.0, lat * 3_376_200.0];
    let scene = grid_in("+proj=eqc +lon_0=180 +R=3376200", centre, 0.25, [40, 40]);
    let [x, y] = Terrain::open(gale, &scene).unwrap().registration().position([0.0; 2]);
    assert!((x - 232.5).hypot(y - 112.5) < 0.01);
}

#[test]
fn layers_that_do_not_belong_are_refused() {
    let folder = tempdir().unwrap();
    let open = |grid| Terrain::open(write(&folder, &grid, |_, _| 1.5), &scene());
    let moon = grid_in("IAU_2015:30100", [-180.0, 90.0], 10.0, [36, 18]);
    assert_fails(open(moon), &["layer.tif", "Moon", "Earth"]);
    let beside = grid_in("EPSG:32611", [418_000.0, 4_160_000.0], 20.0, [200, 150]);
    assert_fails(open(beside), &["layer.tif", "does not overlap"]);
    assert_fails(open(Grid::plain(20, 15)), &["layer.tif", "no map projection"]);
    let fractions = write(&folder, &scene(), |_, _| 1.5);
    assert_fails(ClassMap::read(fractions, &scene(), &Progress::default()), &["1.5", "whole"]);
}
