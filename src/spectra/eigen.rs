use faer::{Mat, Side};
use ndarray::{Array1, Array2, ArrayView2};

use crate::{Error, Result};

/// The eigenvalues of a symmetric matrix, largest first, and its eigenvectors as rows.
///
/// Each vector's largest element is positive, so that pictures keep their colours from run to run.
pub(super) fn eigen(symmetric: ArrayView2<'_, f64>) -> Result<(Array1<f64>, Array2<f64>)> {
    let size = symmetric.nrows();
    let solved = Mat::from_fn(size, size, |row, col| symmetric[[row, col]])
        .self_adjoint_eigen(Side::Lower)
        .map_err(|_| Error::invalid("the spectra's covariance has no principal components"))?;
    let values = solved.S().column_vector().iter().rev().copied().collect();
    let mut vectors = Array2::from_shape_fn((size, size), |(k, i)| solved.U()[(i, size - 1 - k)]);
    for mut vector in vectors.outer_iter_mut() {
        let largest = vector.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs()));
        vector *= largest.map_or(1.0, f64::signum);
    }
    Ok((values, vectors))
}
