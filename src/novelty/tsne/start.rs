use ndarray::{Array1, ArrayView2};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// The first two principal components of centred points, shrunk to a speck. They give the map its
/// large-scale order, and a little jitter parts points that they do not.
pub(super) fn positions(points: ArrayView2<'_, f32>, seed: u64) -> Vec<[f32; 2]> {
    const SPREAD: f32 = 1e-4;
    const JITTER: f32 = SPREAD / 100.0;
    const POWER_STEPS: usize = 40;

    let mut rng = Pcg64Mcg::seed_from_u64(seed);
    let mut random = || rng.random_range(-1.0..1.0);
    let mut covariance = points.t().dot(&points) / points.nrows() as f32;
    let [x, y] = [(); 2].map(|()| {
        let mut axis = Array1::from_shape_simple_fn(points.ncols(), &mut random);
        let mut variance = 0.0;
        for _ in 0..POWER_STEPS {
            axis = covariance.dot(&axis);
            variance = axis.dot(&axis).sqrt();
            axis /= variance.max(f32::EPSILON);
        }
        covariance.indexed_iter_mut().for_each(|((i, j), c)| *c -= variance * axis[i] * axis[j]);
        points.dot(&axis)
    });
    let scale = SPREAD / x.std(0.0).max(f32::EPSILON);
    let place = |(x, y)| [x, y].map(|along: f32| scale * along + JITTER * random());
    let mut positions: Vec<_> = x.into_iter().zip(y).map(place).collect();
    super::centre(&mut positions);
    positions
}
