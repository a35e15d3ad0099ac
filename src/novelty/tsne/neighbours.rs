use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;

use crate::Result;
use crate::work::Progress;

#[derive(Clone, Copy)]
pub(super) struct Neighbour {
    pub point: u32,
    pub squared_distance: f32,
}

/// Each row's `count` nearest other rows, exactly and in no order. The rows are in standard layout.
///
/// In dozens of dimensions an index saves little, and a matrix product compares all pairs quickly.
pub(super) fn nearest(
    points: ArrayView2<'_, f32>,
    count: usize,
    progress: &Progress,
) -> Result<Vec<Vec<Neighbour>>> {
    // A block of products stays in the second-level cache.
    const QUERIES: usize = 128;
    const CANDIDATES: usize = 512;

    let total = points.nrows();
    let squares = points.map_axis(Axis(1), |point| point.dot(&point)).to_vec();
    let values = points.as_slice().expect("standard layout");
    let columns = MatRef::from_column_major_slice(values, points.ncols(), total);
    let block = |start: usize, most: usize| columns.subcols(start, most.min(total - start));

    progress.begin(total);
    let blocks = (0..total).into_par_iter().step_by(QUERIES).map(|first| {
        let queries = block(first, QUERIES);
        let mut lists =
            Vec::from_iter((first..).take(queries.ncols()).map(|own| Shortlist::new(own, count)));
        let mut products = Mat::zeros(CANDIDATES, queries.ncols());
        for start in (0..total).step_by(CANDIDATES) {
            let candidates = block(start, CANDIDATES).transpose();
            let out = products.subrows_mut(0, candidates.nrows());
            matmul(out, Accum::Replace, candidates, queries, -2.0, Par::Seq);
            for (query, list) in lists.iter_mut().enumerate() {
                let distances = &mut products.col_as_slice_mut(query)[..candidates.nrows()];
                for (distance, square) in distances.iter_mut().zip(&squares[start..]) {
                    *distance += square + squares[first + query];
                }
                list.offer(start, distances);
            }
        }
        progress.advance(lists.len())?;
        Ok(lists.into_iter().map(Shortlist::into_nearest).collect())
    });
    Ok(blocks.collect::<Result<Vec<Vec<_>>>>()?.into_iter().flatten().collect())
}

/// The nearest so far. It fills to twice its count before it is pruned, which is cheaper than a heap.
struct Shortlist {
    own: usize,
    count: usize,
    kept: Vec<Neighbour>,
    limit: f32,
}

impl Shortlist {
    fn new(own: usize, count: usize) -> Self {
        Self { own, count, kept: Vec::new(), limit: f32::INFINITY }
    }

    fn offer(&mut self, first_point: usize, squared_distances: &[f32]) {
        const RUN: usize = 16;
        for (run, start) in squared_distances.chunks(RUN).zip((first_point..).step_by(RUN)) {
            // Without a short circuit, the test of a whole run is a few vector instructions.
            if !run.iter().fold(false, |any, distance| any | (*distance < self.limit)) {
                continue;
            }
            for (point, &squared_distance) in (start..).zip(run) {
                if squared_distance < self.limit && point != self.own {
                    self.kept.push(Neighbour { point: point as u32, squared_distance });
                }
            }
            if self.kept.len() > 2 * self.count {
                self.prune();
            }
        }
    }

    fn prune(&mut self) {
        if self.kept.len() > self.count {
            let by_distance =
                |a: &Neighbour, b: &Neighbour| a.squared_distance.total_cmp(&b.squared_distance);
            self.limit =
                self.kept.select_nth_unstable_by(self.count, by_distance).1.squared_distance;
            self.kept.truncate(self.count);
        }
    }

    fn into_nearest(mut self) -> Vec<Neighbour> {
        self.prune();
        self.kept.shrink_to_fit();
        self.kept
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use ndarray::Array2;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn finds_what_sorting_finds() {
        let mut rng = rand_pcg::Pcg64Mcg::seed_from_u64(1);
        // Small whole numbers make every distance exact.
        let points = Array2::from_shape_simple_fn((700, 5), || rng.random_range(-20..20) as f32);
        let found = nearest(points.view(), 12, &Progress::default()).unwrap();
        for (own, found) in found.iter().enumerate().step_by(7) {
            let distance = |other| (&points.row(own) - &points.row(other)).pow2().sum() as u32;
            let others = (0..700).filter(|other| *other != own).map(distance);
            let found = found.iter().map(|neighbour| distance(neighbour.point as usize));
            itertools::assert_equal(found.sorted(), others.k_smallest(12));
        }
    }
}
