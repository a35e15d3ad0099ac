use std::sync::Arc;

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};

use super::{Tile, Tiling};

/// Every usable tile as a point in a latent space. Clones share the points, and only clones are
/// equal.
#[derive(Clone, Debug)]
pub struct Embedding {
    tiling: Tiling,
    points: Arc<Array2<f32>>,
    variance: f32,
}

impl Embedding {
    /// Takes a row of finite numbers for each usable tile, in their order.
    pub fn new(tiling: Tiling, points: Array2<f32>) -> Self {
        assert_eq!(points.nrows(), tiling.usable().len(), "one point for each usable tile");
        let variance = points.var_axis(Axis(0), 0.0).mean().unwrap_or(0.0).max(1e-12);
        Self { tiling, points: Arc::new(points.as_standard_layout().into_owned()), variance }
    }

    /// The tiles.
    pub fn tiling(&self) -> &Tiling {
        &self.tiling
    }

    /// A row for each of [`Tiling::usable`].
    pub fn points(&self) -> ArrayView2<'_, f32> {
        self.points.view()
    }

    /// The point of a usable tile.
    pub fn point(&self, tile: Tile) -> ArrayView1<'_, f32> {
        self.points.row(self.index(tile))
    }

    /// A row for each of some usable tiles.
    pub fn select(&self, tiles: &[Tile]) -> Array2<f32> {
        let mut points = Array2::zeros((tiles.len(), self.points.ncols()));
        points
            .outer_iter_mut()
            .zip(tiles)
            .for_each(|(mut row, &tile)| row.assign(&self.point(tile)));
        points
    }

    /// The latent distance between two usable tiles.
    pub fn distance(&self, a: Tile, b: Tile) -> f32 {
        super::kmeans::squared_distance(self.point(a), self.point(b)).sqrt()
    }

    /// The mean variance of a dimension, which is the space's scale. It is above 0.
    pub(super) fn variance(&self) -> f32 {
        self.variance
    }

    pub(super) fn index(&self, tile: Tile) -> usize {
        self.tiling.index(tile).expect("the tile is usable")
    }
}

impl PartialEq for Embedding {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.points, &other.points)
    }
}
