//! Ground distance and direction. Expected figures are pyproj 3.7.2's (`Geod.inv`, `Transformer`,
//! `Proj.get_factors`), or follow from a sphere's geometry.

use outcrop::geo::{Grid, Ruler};
use outcrop::scene::Image;

use crate::scene::{assert_fails, grid_in};
use crate::support::{assert_near, shared};

fn diagonal_m(grid: &Grid) -> f64 {
    Ruler::new(grid).unwrap().distance_m([0.0; 2], [grid.width.into(), grid.height.into()])
}

#[test]
fn utm_metres_are_ground_metres() {
    let image = Image::open(shared!("reference/world/regions.tif")).unwrap();
    let ruler = Ruler::new(image.grid()).unwrap();
    assert_eq!(ruler.distance_m([0.5, 0.5], [3.5, 4.5]), 1000.0);
    let [lon, lat] = image.grid().lon_lat(&[[0.0; 2]]).unwrap()[0];
    assert_near(lon, -119.060_839_402, 1e-8);
    assert_near(lat, 37.569_066_691, 1e-8);
    let [x, y] = ruler.north([0.0; 2]).unwrap();
    assert_near(x.atan2(-y).to_degrees(), 1.2564, 0.002);
    assert_eq!(image.grid().geographic_crs(), None);
}

#[test]
fn a_system_that_a_header_gives_by_its_parameters_has_a_name() {
    let path = shared!("data/formats/ang20150420t182808_corr_v1e_img_4200-4210_70-80.hdr");
    assert_eq!(Image::open(path).unwrap().grid().crs_name().unwrap(), "WGS 84 / UTM zone 12N");
    let local = grid_in("+proj=sinu +R=3396190", [0.0; 2], 1.0, [1, 1]);
    assert_eq!(local.crs_name().unwrap(), "Sinusoidal");
}

#[test]
fn distorted_projections_and_degrees_give_ground_metres() {
    assert_near(diagonal_m(&grid_in("EPSG:3857", [1e6, 8.4e6], 10.0, [300, 400])), 2504.191, 0.01);
    assert_near(diagonal_m(&grid_in("EPSG:4326", [10.0, 60.0], 1e-4, [300, 400])), 4760.867, 0.01);

    let mars = grid_in("IAU_2015:49910", [0.0, 3_396_190.0 * 60_f64.to_radians()], 2.0, [9, 9]);
    let [width_m, height_m] = Ruler::new(&mars).unwrap().pixel_size_m([0.0; 2]);
    assert_near(width_m, 1.0, 1e-5);
    assert_near(height_m, 2.0, 1e-5);
    assert_eq!(mars.geographic_crs().unwrap(), "urn:ogc:def:crs:IAU_2015::49900");

    let moon = Ruler::new(&grid_in("IAU_2015:30100", [-180.0, 90.0], 0.25, [1440, 720])).unwrap();
    let equator_m = std::f64::consts::TAU * 1_737_400.0;
    assert_near(moon.distance_m([700.0, 0.0], [700.0, 360.0]), equator_m / 4.0, 1.0);
    assert_near(moon.distance_m([0.0, 120.0], [144.0, 120.0]) / (equator_m / 20.0), 1.0, 1e-3);
}

#[test]
fn rotated_oblong_pixels_in_feet() {
    let grid = Grid {
        // Columns run north in steps of 30 ft and rows run east in steps of 40 ft.
        map_from_pixel: Some([6_561_667.0, 0.0, 40.0, 1_900_000.0, 30.0, 0.0]),
        ..grid_in("EPSG:2229", [0.0; 2], 1.0, [10, 10])
    };
    assert_near(diagonal_m(&grid), 500.0 * 1200.0 / 3937.0, 1e-9);
    assert_near(Ruler::new(&grid).unwrap().north([0.0; 2]).unwrap()[0], 1.0, 1e-6);
}

#[test]
fn a_scene_without_projection_needs_a_pixel_size() {
    assert_fails(Ruler::new(&Grid::plain(3, 4)), &["pixel size"]);
    assert_fails(Ruler::new(&Grid { pixel_size_m: Some(0.0), ..Grid::plain(3, 4) }), &["above 0"]);
    assert_eq!(diagonal_m(&Grid { pixel_size_m: Some(17.0), ..Grid::plain(3, 4) }), 85.0);
}
