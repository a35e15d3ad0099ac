//! The differential entropy of a Gaussian fitted to embeddings: equation 3 of Puck et al.

use std::f64::consts::{E, TAU};

use faer::{Mat, Side};
use ndarray::Axis;

use super::{Embedding, Tile};

/// Added to every variance, as a share of the embedding's mean variance.
const FLOOR: f64 = 1e-6;

/// Tiles between the points of a curve.
const CURVE_STEP: usize = 10;

impl Embedding {
    /// The entropy of one or more usable tiles, in nats. It compares only within one embedding.
    ///
    /// Fewer than [`Self::full_rank`] tiles span no volume. A floor under the variances keeps their
    /// entropy finite, but it then compares only between sets of the same size.
    pub fn entropy(&self, tiles: &[Tile]) -> f64 {
        let points = self.select(tiles).mapv(f64::from);
        let centred = &points - &points.mean_axis(Axis(0)).expect("there is a tile");
        let covariance = centred.t().dot(&centred) / (tiles.len() - 1).max(1) as f64;
        let (dimensions, floor) = (covariance.nrows(), FLOOR * f64::from(self.variance()));
        let floored = Mat::from_fn(dimensions, dimensions, |row, col| {
            covariance[[row, col]] + if row == col { floor } else { 0.0 }
        });
        let cholesky = floored.llt(Side::Lower).expect("the floor is far above rounding errors");
        let log_volume: f64 = cholesky.L().diagonal().column_vector().iter().map(|d| d.ln()).sum();
        dimensions as f64 / 2.0 * (TAU * E).ln() + log_volume
    }

    /// The fewest tiles whose covariance can be regular: one more than the dimensions.
    pub fn full_rank(&self) -> usize {
        self.points().ncols() + 1
    }

    /// The entropy of every usable tile.
    pub fn scene_entropy(&self) -> f64 {
        self.entropy(self.tiling().usable())
    }

    /// The lengths of a path's beginnings, in steps of ten from [`Self::full_rank`] on and last
    /// the whole path, each with its entropy.
    pub fn entropy_curve(&self, path: &[Tile]) -> Vec<(usize, f64)> {
        let first = self.full_rank().next_multiple_of(CURVE_STEP);
        let lengths = (first..path.len()).step_by(CURVE_STEP).chain([path.len()]);
        lengths.map(|length| (length, self.entropy(&path[..length]))).collect()
    }
}
