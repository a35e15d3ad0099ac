use gdal::GeoTransformEx;

use super::PixelRect;
use super::crs::{Crs, EARTH, nearest_turn};

/// The size of a raster and where it lies.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
    /// The affine map from pixel positions to map positions, in GDAL's order.
    pub map_from_pixel: Option<[f64; 6]>,
    /// The system of the map positions.
    pub crs_wkt: Option<String>,
    /// The user's pixel size, which counts only where there is no map projection.
    pub pixel_size_m: Option<f64>,
}

impl Grid {
    /// A grid that lies nowhere and has no scale.
    pub fn plain(width: u32, height: u32) -> Self {
        Self { width, height, map_from_pixel: None, crs_wkt: None, pixel_size_m: None }
    }

    /// All its pixels.
    pub fn bounds(&self) -> PixelRect {
        PixelRect::of_size(self.width, self.height)
    }

    /// A pixel position in the grid's map system.
    pub fn map_position(&self, position: [f64; 2]) -> Option<[f64; 2]> {
        Some(apply(&self.map_from_pixel?, position))
    }

    /// Whether it has a map projection.
    pub fn is_placed(&self) -> bool {
        self.georeference().is_some()
    }

    /// The pixel positions of map positions, unless it has no map system.
    pub fn positions_of(&self, map_positions: &[[f64; 2]]) -> Option<Vec<[f64; 2]>> {
        let pixel_from_map = self.map_from_pixel?.invert().ok()?;
        let (centre, full_turn) = (
            self.map_position(self.bounds().middle())?[0],
            self.crs().and_then(|crs| crs.full_turn()),
        );
        let position = |&[x, y]: &[f64; 2]| {
            apply(&pixel_from_map, [full_turn.map_or(x, |turn| nearest_turn(x, centre, turn)), y])
        };
        Some(map_positions.iter().map(position).collect())
    }

    /// The reverse of [`lon_lat`](Self::lon_lat), with NaN for what its projection does not reach.
    pub fn positions_of_lon_lat(&self, lon_lats: &[[f64; 2]]) -> Option<Vec<[f64; 2]>> {
        let projection = self.crs()?.projection()?;
        let on_map =
            lon_lats.iter().map(|&at| projection.map_position(at).unwrap_or([f64::NAN; 2]));
        self.positions_of(&on_map.collect::<Vec<_>>())
    }

    /// The planet or moon that it lies on, such as `Earth`, `Mars` or `Moon`.
    pub fn body(&self) -> Option<String> {
        Some(self.crs()?.body()?.name.to_owned())
    }

    /// The name of its map system.
    pub fn crs_name(&self) -> Option<String> {
        self.crs()?.name()
    }

    /// What its map positions count in, such as `metre`, `US survey foot` or `degree`.
    pub fn map_unit(&self) -> Option<String> {
        self.crs()?.unit_name()
    }

    /// Whether map positions are angles.
    pub fn is_geographic(&self) -> bool {
        self.crs().is_some_and(|crs| crs.is_geographic())
    }

    /// Pixel positions as degrees east (-180 to 180) and north on the grid's body; WGS 84 on Earth.
    ///
    /// A call takes milliseconds however few the positions, so pass them together.
    pub fn lon_lat(&self, positions: &[[f64; 2]]) -> Option<Vec<[f64; 2]>> {
        let projection = self.crs()?.projection()?;
        positions.iter().map(|&at| projection.lon_lat(self.map_position(at)?)).collect()
    }

    /// The system of [`lon_lat`](Self::lon_lat), where a reader would be wrong to assume WGS 84.
    pub fn geographic_crs_urn(&self) -> Option<String> {
        let body = self.crs()?.body().filter(|body| *body != EARTH)?;
        Some(format!("urn:ogc:def:crs:IAU_2015::{}00", body.number))
    }

    pub(super) fn crs(&self) -> Option<Crs> {
        Crs::parse(self.crs_wkt.as_ref()?)
    }

    /// The affine map and the system, if it has both.
    pub(super) fn georeference(&self) -> Option<([f64; 6], Crs)> {
        Some((self.map_from_pixel?, self.crs()?))
    }

    /// The corners of `cells` × `cells` equal parts of the grid, row by row.
    pub(super) fn mesh(&self, cells: usize) -> impl Iterator<Item = [f64; 2]> {
        let along = move |side: u32, node: usize| f64::from(side) * node as f64 / cells as f64;
        itertools::iproduct!(0..=cells, 0..=cells)
            .map(move |(row, col)| [along(self.width, col), along(self.height, row)])
    }
}

pub(super) fn apply(affine: &[f64; 6], [x, y]: [f64; 2]) -> [f64; 2] {
    [affine[0] + x * affine[1] + y * affine[2], affine[3] + x * affine[4] + y * affine[5]]
}
