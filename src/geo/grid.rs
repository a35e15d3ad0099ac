use gdal::GeoTransformEx;

use super::PixelRect;
use super::crs::{Crs, nearest_turn};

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
    /// A pixel size that the user or a header gives, which counts only where there is no map projection.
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

    /// The planet or moon that it lies on, such as `Earth`, `Moon` or `a body of radius 470 km`.
    pub fn body(&self) -> Option<String> {
        Some(self.crs()?.body()?.to_string())
    }

    /// The equatorial radius of its system's ellipsoid.
    pub fn radius_m(&self) -> Option<f64> {
        Some(self.crs()?.radii_m()?[0])
    }

    /// Whether it lies off Earth, and [`lon_lat`](Self::lon_lat) gives planetographic latitudes.
    pub fn is_planetographic(&self) -> bool {
        self.crs().is_some_and(|crs| crs.planetographic_radii_m().is_some())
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

    /// The system of [`lon_lat`](Self::lon_lat) as a URN or else as WKT, unless it is WGS 84.
    pub fn geographic_crs(&self) -> Option<String> {
        self.crs()?.lon_lat_system()
    }

    /// Whether its coordinates are those of a place on its body, if it has one.
    pub fn is_possible(&self) -> bool {
        // Far more than the ways there and back through a datum shift differ by.
        const ROUND_TRIP_M: f64 = 100.0;
        let Some((affine, crs)) = self.georeference() else { return true };
        let Some(projection) = crs.projection() else { return true };
        let full_turn = crs.full_turn();
        let mut positions = self.mesh(8).map(|at| apply(&affine, at));
        if let (None, Some(turn)) = (crs.unit_m(), full_turn) {
            // The centres of the outermost pixels may lie on a pole.
            let slack = affine[4].abs() + affine[5].abs();
            let pole = turn / 4.0 + slack.min(turn / 36.0);
            return positions.all(|[x, y]| x.abs() <= 2.0 * turn && y.abs() <= pole);
        }
        // The corners of a global map may lie in space, so one place is enough.
        positions.any(|[x, y]| {
            let back = projection.lon_lat([x, y]).and_then(|at| projection.map_position(at));
            back.zip(crs.unit_m()).is_some_and(|([back_x, back_y], unit_m)| {
                let turns = full_turn.filter(|turn| (back_x - x).abs() < 1.5 * turn);
                let back_x = turns.map_or(back_x, |turn| nearest_turn(back_x, x, turn));
                (back_x - x).hypot(back_y - y) * unit_m < ROUND_TRIP_M
            })
        })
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
