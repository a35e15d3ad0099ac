use std::sync::Arc;

use itertools::Itertools;

use super::crs::Crs;
use super::grid::apply;
use super::{Grid, lerp};
use crate::{Error, Result};

/// Measures the ground under a grid, in metres on the grid's own body.
#[derive(Clone, Debug, PartialEq)]
pub struct Ruler {
    shape: Shape,
    north: Option<Field<2>>,
}

#[derive(Clone, Debug, PartialEq)]
enum Shape {
    Uniform(PixelShape),
    Varying(Field<3>),
}

/// A pixel's width and height on the ground, and the cosine of the angle between them.
type PixelShape = [f64; 3];

/// How far a projection's scale may be from 1 and count as 1, so that UTM metres stay metres.
const SCALE_TOLERANCE: f64 = 1e-3;

/// The parts of each side of a grid between which the ground is surveyed.
const CELLS: usize = 64;

impl Ruler {
    /// Surveys a grid, which takes some milliseconds if it has a projection.
    pub fn new(grid: &Grid) -> Result<Self> {
        let Some((affine, crs)) = grid.georeference() else {
            return Self::of_square_pixels(grid.pixel_size_m);
        };
        let nominal = crs.unit_m().map(|unit_m| {
            let edge = |x: f64, y: f64| [x * unit_m, y * unit_m, 0.0];
            shape_of([edge(affine[1], affine[4]), edge(affine[2], affine[5])])
        });
        let Some(edges) = survey(grid, &affine, &crs) else {
            // A local frame has a scale but no body.
            return match nominal.filter(|_| grid.pixel_size_m.is_none()) {
                Some(shape) => Ok(Self { shape: Shape::Uniform(shape), north: None }),
                None => Self::of_square_pixels(grid.pixel_size_m),
            };
        };
        let shapes = Field::over(grid, edges.iter().copied().map(shape_of));
        let is_true = |nominal: &PixelShape| {
            shapes.nodes.iter().all(|shape| {
                let errors = [
                    shape[0] / nominal[0] - 1.0,
                    shape[1] / nominal[1] - 1.0,
                    shape[2] - nominal[2],
                ];
                errors.iter().all(|error| error.abs() <= SCALE_TOLERANCE)
            })
        };
        Ok(Self {
            shape: nominal.filter(is_true).map_or(Shape::Varying(shapes), Shape::Uniform),
            north: Some(Field::over(grid, edges.into_iter().map(north_of))),
        })
    }

    fn of_square_pixels(size_m: Option<f64>) -> Result<Self> {
        match size_m {
            Some(size_m) if size_m > 0.0 && size_m.is_finite() => {
                Ok(Self { shape: Shape::Uniform([size_m, size_m, 0.0]), north: None })
            }
            Some(size_m) => {
                Err(Error::invalid(format!("the pixel size must be above 0 m, not {size_m}")))
            }
            None => Err(Error::invalid(
                "the scene has no map projection to take its scale from; give a pixel size in metres (outcrop new --pixel-size)",
            )),
        }
    }

    /// The length of the ground under the straight line between two pixel positions.
    pub fn distance_m(&self, a: [f64; 2], b: [f64; 2]) -> f64 {
        let offset = [b[0] - a[0], b[1] - a[1]];
        match &self.shape {
            Shape::Uniform(shape) => length_m(*shape, offset),
            Shape::Varying(shapes) => {
                let cells = (offset[0] / shapes.cell[0]).hypot(offset[1] / shapes.cell[1]);
                let pieces = (cells as usize).min(2 * CELLS) + 1;
                let middle = |piece: usize| lerp(a, b, (piece as f64 + 0.5) / pieces as f64);
                let lengths = (0..pieces).map(|piece| length_m(shapes.at(middle(piece)), offset));
                lengths.sum::<f64>() / pieces as f64
            }
        }
    }

    /// The width and height of a pixel at a position.
    pub fn pixel_size_m(&self, at: [f64; 2]) -> [f64; 2] {
        let [width_m, height_m, _] = match &self.shape {
            Shape::Uniform(shape) => *shape,
            Shape::Varying(shapes) => shapes.at(at),
        };
        [width_m, height_m]
    }

    /// True north at a position, as a unit vector in pixel axes: `[0, -1]` is up.
    pub fn north(&self, at: [f64; 2]) -> Option<[f64; 2]> {
        let [x, y] = self.north.as_ref()?.at(at);
        let length = x.hypot(y);
        (length > 0.0).then(|| [x / length, y / length])
    }
}

fn length_m([width_m, height_m, cosine]: PixelShape, [cols, rows]: [f64; 2]) -> f64 {
    let (x, y) = (cols * width_m, rows * height_m);
    (x * x + y * y + 2.0 * x * y * cosine).max(0.0).sqrt()
}

/// A pixel's top and left edge as vectors in metres, with z along the body's axis.
type Edges = [[f64; 3]; 2];

/// The edges of the pixel at each node of the mesh, unless none lies on a body.
fn survey(grid: &Grid, affine: &[f64; 6], crs: &Crs) -> Option<Vec<Edges>> {
    const REACH: f64 = 0.125;
    let projection = crs.projection()?;
    let radii_m = crs.planetographic_radii_m().or(crs.radii_m())?;
    let point = |at| Some(body_fixed(projection.lon_lat(apply(affine, at))?, radii_m));
    let edge = |from, to| {
        let (from, to) = (point(from)?, point(to)?);
        Some([0, 1, 2].map(|axis| (to[axis] - from[axis]) / (2.0 * REACH)))
    };
    let inside = |at: f64, side: u32| at.min(f64::from(side) - REACH).max(REACH);
    let edges = grid.mesh(CELLS).map(|[x, y]| {
        let (x, y) = (inside(x, grid.width), inside(y, grid.height));
        Some([edge([x - REACH, y], [x + REACH, y])?, edge([x, y - REACH], [x, y + REACH])?])
    });
    let edges = edges.collect_vec();
    // The corners of a global map may lie in space; they borrow from the node before them.
    let mut last = edges.iter().find_map(|edges| *edges)?;
    let filled = edges.into_iter().map(|edges| {
        last = edges.unwrap_or(last);
        last
    });
    Some(filled.collect())
}

fn body_fixed(lon_lat: [f64; 2], [equatorial_m, polar_m]: [f64; 2]) -> [f64; 3] {
    let [(sin_lon, cos_lon), (sin_lat, cos_lat)] = lon_lat.map(|deg| deg.to_radians().sin_cos());
    let scale = (equatorial_m * cos_lat).hypot(polar_m * sin_lat);
    let from_axis_m = equatorial_m.powi(2) * cos_lat / scale;
    [from_axis_m * cos_lon, from_axis_m * sin_lon, polar_m.powi(2) * sin_lat / scale]
}

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn shape_of([x, y]: Edges) -> PixelShape {
    let (width_m, height_m) = (dot(x, x).sqrt(), dot(y, y).sqrt());
    [width_m, height_m, dot(x, y) / (width_m * height_m)]
}

/// The body's axis, laid on the ground and written in pixel axes.
fn north_of([x, y]: Edges) -> [f64; 2] {
    [dot(y, y) * x[2] - dot(x, y) * y[2], dot(x, x) * y[2] - dot(x, y) * x[2]]
}

/// Values at the nodes of a grid's mesh, interpolated between them.
#[derive(Clone, Debug, PartialEq)]
struct Field<const N: usize> {
    /// The distance between nodes, in pixels.
    cell: [f64; 2],
    nodes: Arc<[[f64; N]]>,
}

impl<const N: usize> Field<N> {
    fn over(grid: &Grid, nodes: impl Iterator<Item = [f64; N]>) -> Self {
        let cell = [grid.width, grid.height].map(|side| f64::from(side) / CELLS as f64);
        Self { cell, nodes: nodes.collect() }
    }

    fn at(&self, position: [f64; 2]) -> [f64; N] {
        let [(col, right), (row, down)] = [0, 1].map(|axis| {
            let at = (position[axis] / self.cell[axis]).clamp(0.0, CELLS as f64);
            let node = (at as usize).min(CELLS - 1);
            (node, at - node as f64)
        });
        let along = |row: usize| {
            let left = row * (CELLS + 1) + col;
            lerp(self.nodes[left], self.nodes[left + 1], right)
        };
        lerp(along(row), along(row + 1), down)
    }
}
