//! Rasters in and out.

mod bands;
mod cubes;
mod envi;
mod heights;
mod layers;
mod local;
mod masks;
mod places;
mod real;
mod written;

use std::fmt::Debug;
use std::path::{Path, PathBuf};

use gdal::raster::{Buffer, GdalType};
use gdal::{Dataset, DriverManager};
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

/// A GeoTIFF on a grid, from a function of the column, row and band. It is whole once dropped.
fn geotiff<T: GdalType + Copy>(
    path: &Path,
    grid: &Grid,
    bands: usize,
    value: impl Fn(usize, usize, usize) -> T,
) -> Dataset {
    let size @ (width, height) = (grid.width as usize, grid.height as usize);
    let driver = DriverManager::get_driver_by_name("GTiff").unwrap();
    let mut dataset = driver.create_with_band_type::<T, _>(path, width, height, bands).unwrap();
    if let Some((affine, wkt)) = grid.map_from_pixel.zip(grid.crs_wkt.as_ref()) {
        dataset.set_geo_transform(&affine).unwrap();
        dataset.set_projection(wkt).unwrap();
    }
    for (band, index) in dataset.rasterbands().zip(0..) {
        let values = (0..width * height).map(|at| value(at % width, at / width, index)).collect();
        band.unwrap().write((0, 0), size, &mut Buffer::new(size, values)).unwrap();
    }
    dataset
}

/// Writes a header or label of this name, and its data as `data.img`.
fn labelled(folder: &Path, name: &str, text: &str, data: impl IntoIterator<Item = u8>) -> PathBuf {
    std::fs::write(folder.join("data.img"), Vec::from_iter(data)).unwrap();
    std::fs::write(folder.join(name), text).unwrap();
    folder.join(name)
}

/// Opens an ENVI raster of 32 × 24 bytes with these further fields.
fn open_envi(fields: &str) -> outcrop::Result<Image> {
    let folder = tempfile::tempdir().unwrap();
    let header = format!("ENVI\nsamples = 32\nlines = 24\ndata type = 1\n{fields}");
    Image::open(labelled(folder.path(), "data.hdr", &header, [1; 32 * 24]))
}

/// An ISIS label for `data.img`, of a size and type of pixel and with further groups.
fn isis_label([samples, lines, bands]: [u32; 3], kind: &str, groups: &str) -> String {
    format!(
        "Object = IsisCube\nObject = Core\nStartByte = 1\n^Core = data.img\n\
         Format = BandSequential\nGroup = Dimensions\nSamples = {samples}\nLines = {lines}\n\
         Bands = {bands}\nEnd_Group\nGroup = Pixels\nType = {kind}\nByteOrder = Lsb\nBase = 0\n\
         Multiplier = 1\nEnd_Group\nEnd_Object\n{groups}\nEnd_Object\nEnd\n"
    )
}

/// A PDS3 label for `data.img` of 8 × 4 pixels, with more in its image and after it.
fn pds3_label(image: &str, after: &str) -> String {
    format!(
        "PDS_VERSION_ID = PDS3\nRECORD_TYPE = FIXED_LENGTH\nRECORD_BYTES = 32\n\
         ^IMAGE = \"data.img\"\nOBJECT = IMAGE\nLINES = 4\nLINE_SAMPLES = 8\n\
         SAMPLE_TYPE = PC_REAL\nSAMPLE_BITS = 32\n{image}\nEND_OBJECT = IMAGE\n{after}\nEND\n"
    )
}

/// A PDS4 label for `data.img` of 8 × 4 floats, with more in its elements and in its array.
fn pds4_label(element: &str, array: &str) -> String {
    let axes = [("Line", 4, 1), ("Sample", 8, 2)].map(|(name, size, number)| {
        format!(
            "<Axis_Array><axis_name>{name}</axis_name><elements>{size}</elements>\
             <sequence_number>{number}</sequence_number></Axis_Array>"
        )
    });
    format!(
        "<Product_Observational xmlns='http://pds.nasa.gov/pds4/pds/v1'><File_Area_Observational>\
         <File><file_name>data.img</file_name></File><Array_2D_Image><offset unit='byte'>0</offset>\
         <axes>2</axes><axis_index_order>Last Index Fastest</axis_index_order><Element_Array>\
         <data_type>IEEE754LSBSingle</data_type>{element}</Element_Array>{}{array}\
         </Array_2D_Image></File_Area_Observational></Product_Observational>",
        axes.concat()
    )
}

/// The bytes of 8 × 4 floats whose every row is this.
fn rows_of(row: [f32; 8]) -> Vec<u8> {
    row.repeat(4).into_iter().flat_map(f32::to_le_bytes).collect()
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
