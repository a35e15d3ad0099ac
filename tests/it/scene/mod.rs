//! Rasters in and out.

mod emit;
mod envi;
mod layers;
mod local;
mod real;
mod written;

use std::fmt::Debug;

use outcrop::geo::Grid;
use outcrop::scene::Image;

/// A north-up grid in a system that GDAL knows by name or by PROJ string.
pub fn grid_in(system: &str, corner: [f64; 2], pixel: f64, [width, height]: [u32; 2]) -> Grid {
    let system = gdal::spatial_ref::SpatialRef::from_definition(system).unwrap();
    Grid {
        map_from_pixel: Some([corner[0], pixel, 0.0, corner[1], 0.0, -pixel]),
        crs_wkt: Some(system.to_wkt().unwrap()),
        ..Grid::plain(width, height)
    }
}

#[track_caller]
pub fn assert_fails<T: Debug>(result: outcrop::Result<T>, words: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not in: {message}");
}

fn read_all(image: &Image) -> ndarray::Array3<f32> {
    image.read(image.grid().bounds(), 1, &Vec::from_iter(0..image.bands().len())).unwrap()
}

/// An array of a strip, from a function of the grid's column, row and band.
fn strip_of(
    bands: usize,
    value: impl Fn(u32, u32, usize) -> f32,
) -> impl Fn(outcrop::geo::PixelRect) -> ndarray::Array3<f32> {
    move |strip| {
        let (rows, cols) = strip.shape_at(1);
        ndarray::Array3::from_shape_fn((rows, cols, bands), |(row, col, band)| {
            value(strip.col + col as u32, strip.row + row as u32, band)
        })
    }
}
