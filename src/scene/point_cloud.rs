//! A coloured point cloud (LAS, LAZ) seen from above, as an image of colour and height.

use std::path::Path;

use gdal::spatial_ref::SpatialRef;
use itertools::{Itertools, iproduct, izip};
use las::crs::GeoTiffData;
use las::{Header, PointDataBuilder, Reader};
use ndarray::{Array2, s};

use super::Image;
use super::fill::Encoding;
use super::format::{Fault, Raster, Source, StatedBand, Statements, extension};
use super::length::{FOOT_M, SURVEY_FOOT_M};
use crate::geo::{Grid, PixelRect};

/// The band that holds heights, if the image is a point cloud's top view.
pub fn height_band(image: &Image) -> Option<usize> {
    is_named(image.path()).then_some(HEIGHT)
}

const BANDS: [&str; 4] = ["Red", "Green", "Blue", "Height"];
const HEIGHT: usize = 3;

/// Opening reads every point, at a few million a second.
const MOST_POINTS: u64 = 200_000_000;

/// A top view is held in memory, at 16 bytes a pixel.
const MOST_PIXELS: f64 = 16e6;

/// With this many points to a pixel on average, few pixels are empty by chance.
const POINTS_A_PIXEL: f64 = 2.0;

const POINTS_A_READ: u64 = 1 << 16;

const PROJECTED_UNITS_KEY: u16 = 3076;
const VERTICAL_SYSTEM_KEY: u16 = 4096;
const VERTICAL_UNITS_KEY: u16 = 4099;

/// The colour and height of the highest point in each pixel; NaN where there is none.
struct TopView(Array2<[f32; 4]>);

pub(super) fn is_named(path: &Path) -> bool {
    matches!(extension(path).as_str(), "las" | "laz")
}

pub(super) fn open(path: &Path) -> Result<Raster, Fault> {
    let mut reader = Reader::from_path(path).map_err(unreadable)?;
    let grid = grid_of(reader.header())?;
    let mut view = TopView::of(&mut reader, &grid)?;
    view.close_pinholes();

    // Colours should fill 16 bits, but many files hold 0 to 255.
    let is_wide = view.0.iter().any(|pixel| pixel[..HEIGHT].iter().any(|value| *value > 255.0));
    let colour_gain = if is_wide { 255.0 / 65535.0 } else { 1.0 };
    let mut stated = Statements::new(vec![path.to_owned()], grid);
    stated.map_unit_m = unit_of_key(reader.header(), PROJECTED_UNITS_KEY)?;
    let height_gain = match vertical_unit_m(reader.header())?.or(stated.vertical_unit_m()) {
        Some(unit_m) => unit_m,
        None => {
            stated.assume("Heights are in the unit of the map coordinates; the file gives none.");
            stated.map_unit_m.or(stated.system_unit_m()).unwrap_or(1.0)
        }
    };
    let band = |(name, gain): (&str, f64)| StatedBand {
        name: Some(name.to_owned()),
        encoding: Encoding { gain, offset: 0.0, fill: Some(f64::NAN) },
        ..StatedBand::default()
    };
    let gains = [colour_gain, colour_gain, colour_gain, height_gain];
    stated.bands = izip!(BANDS, gains).map(band).collect();
    stated.interpret(view)
}

/// Square pixels over the cloud's bounds, as fine as its points allow.
fn grid_of(header: &Header) -> Result<Grid, Fault> {
    let (points, las::Bounds { min, max }) = (header.number_of_points(), header.bounds());
    if !header.point_format().has_color {
        return Err("is a point cloud without colours".into());
    }
    if !(1..=MOST_POINTS).contains(&points) {
        return Err(format!("has {points} points; a point cloud has 1 to {MOST_POINTS}").into());
    }
    let (width, height) = (max.x - min.x, max.y - min.y);
    if !(width > 0.0 && height > 0.0 && (width * height).is_normal()) {
        return Err("its header gives bounds that enclose no area".into());
    }
    let pixels = (points as f64 / POINTS_A_PIXEL).clamp(1.0, MOST_PIXELS);
    let side = (width * height / pixels).sqrt().max(width.max(height) / pixels);
    Ok(Grid {
        map_from_pixel: Some([min.x, side, 0.0, max.y, 0.0, -side]),
        crs_wkt: crs_wkt(header),
        ..Grid::plain((width / side).ceil() as u32, (height / side).ceil() as u32)
    })
}

fn crs_wkt(header: &Header) -> Option<String> {
    if let Some(wkt) = header.get_wkt_crs_bytes() {
        return Some(String::from_utf8_lossy(wkt).trim_end_matches('\0').to_owned());
    }
    let keys = header.get_geotiff_crs().ok()??;
    let code = keys.get_projected_crs_geo_key_value().or(keys.get_geodetic_crs_geo_key_value())?;
    SpatialRef::from_epsg(code.into()).ok()?.to_wkt().ok()
}

/// The value of a GeoTIFF key that is a code.
fn code_of_key(header: &Header, key: u16) -> Option<u16> {
    let keys = header.get_geotiff_crs().ok()??.entries;
    match keys.into_iter().find(|entry| entry.id == key)?.data {
        GeoTiffData::U16(code) if code != 0 => Some(code),
        _ => None,
    }
}

/// The length of the unit that a key gives by its EPSG code. It overrides that of the system.
fn unit_of_key(header: &Header, key: u16) -> Result<Option<f64>, Fault> {
    let length_m = |code| match code {
        9001 => Ok(1.0),
        9002 => Ok(FOOT_M),
        9003 => Ok(SURVEY_FOOT_M),
        _ => Err(format!("its unit of length, {code}, is neither metres nor feet").into()),
    };
    code_of_key(header, key).map(length_m).transpose()
}

fn vertical_unit_m(header: &Header) -> Result<Option<f64>, Fault> {
    let of_system = || {
        let system =
            SpatialRef::from_epsg(code_of_key(header, VERTICAL_SYSTEM_KEY)?.into()).ok()?;
        system.is_vertical().then(|| system.linear_units())
    };
    Ok(unit_of_key(header, VERTICAL_UNITS_KEY)?.or_else(of_system))
}

fn unreadable(error: las::Error) -> Fault {
    format!("is not a whole LAS or LAZ point cloud ({error})").into()
}

impl TopView {
    fn of(reader: &mut Reader, grid: &Grid) -> Result<Self, Fault> {
        // The classes of low and high noise.
        const NOISE: [u8; 2] = [7, 18];
        const FLAGS_BYTE: usize = 15;
        let withheld_bit = if reader.header().point_format().is_extended { 1 << 2 } else { 1 << 7 };
        let [left, side, _, top, ..] = grid.map_from_pixel.expect("the grid is placed");
        let mut pixels = Array2::from_elem(grid.bounds().shape_at(1), [f32::NAN; 4]);
        let mut points = PointDataBuilder::new().for_header(reader.header()).build();
        while reader.fill_points(POINTS_A_READ, &mut points).map_err(unreadable)? > 0 {
            let colours = points.rgb().into_iter().flatten();
            let records = points.raw_bytes().chunks(points.record_len());
            for (x, y, z, (red, green, blue), class, record) in
                izip!(points.x(), points.y(), points.z(), colours, points.classification(), records)
            {
                let at = grid.bounds().nearest([(x - left) / side, (top - y) / side]);
                let pixel = &mut pixels[[at.row as usize, at.col as usize]];
                let is_hidden = pixel[HEIGHT] >= z as f32;
                let is_withheld = record[FLAGS_BYTE] & withheld_bit != 0;
                if !is_hidden && !is_withheld && !NOISE.contains(&class) {
                    *pixel = [red.into(), green.into(), blue.into(), z as f32];
                }
            }
        }
        Ok(Self(pixels))
    }

    /// An empty pixel among mostly full ones was only missed, and takes their mean.
    fn close_pinholes(&mut self) {
        const LEAST_NEIGHBOURS: usize = 5;
        let (rows, cols) = self.0.dim();
        let empty = self.0.indexed_iter().filter(|(_, pixel)| pixel[HEIGHT].is_nan());
        let closed = empty.filter_map(|((row, col), _)| {
            let around = |at: usize, count: usize| at.saturating_sub(1)..count.min(at + 2);
            let block = self.0.slice(s![around(row, rows), around(col, cols)]);
            let full = || block.iter().filter(|pixel| !pixel[HEIGHT].is_nan());
            let count = full().count();
            let mean = |band| full().map(|pixel| pixel[band]).sum::<f32>() / count as f32;
            (count >= LEAST_NEIGHBOURS).then(|| ((row, col), std::array::from_fn(mean)))
        });
        for (at, pixel) in closed.collect_vec() {
            self.0[at] = pixel;
        }
    }
}

impl Source for TopView {
    fn read(
        &self,
        window: PixelRect,
        step: u32,
        bands: &[usize],
        out: &mut [f32],
    ) -> Result<(), Fault> {
        let [rows, cols] = [window.rows(), window.cols()].map(|all| all.step_by(step as usize));
        for (out, (row, col, &band)) in izip!(out, iproduct!(rows, cols, bands)) {
            *out = self.0[[row as usize, col as usize]][band];
        }
        Ok(())
    }
}
