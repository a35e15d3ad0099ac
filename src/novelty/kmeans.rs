//! Lloyd's k-means, which makes visual words and starts a mixture.

use itertools::{Itertools, izip};
use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use rand::RngExt;
use rand_distr::Distribution;
use rand_distr::weighted::WeightedIndex;
use rand_pcg::Pcg64Mcg;

const MOST_ROUNDS: usize = 10;

/// Up to `count` centres of one or more points, a row each; fewer if fewer points differ.
pub fn centres(points: ArrayView2<'_, f32>, count: usize, rng: &mut Pcg64Mcg) -> Array2<f32> {
    let mut centres = points.select(Axis(0), &seeds(points, count, rng));
    let mut groups = Vec::new();
    for _ in 0..MOST_ROUNDS {
        let regrouped = nearest(points, centres.view());
        if regrouped == groups {
            break;
        }
        groups = regrouped;
        let mut sizes = vec![0.0_f32; centres.nrows()];
        for (point, &group) in izip!(points.rows(), &groups) {
            sizes[group] += 1.0;
            let share = sizes[group].recip();
            centres.row_mut(group).zip_mut_with(&point, |mean, x| *mean += share * (x - *mean));
        }
    }
    centres
}

/// For each point, the row of the nearest centre.
pub fn nearest(points: ArrayView2<'_, f32>, centres: ArrayView2<'_, f32>) -> Vec<usize> {
    let halves = centres.map_axis(Axis(1), |centre| centre.dot(&centre) / 2.0);
    let affinities = points.dot(&centres.t()) - halves;
    let best = |row: ArrayView1<'_, f32>| row.iter().position_max_by(|a, b| a.total_cmp(b));
    affinities.rows().into_iter().filter_map(best).collect()
}

/// The square of the distance between two contiguous rows.
pub fn squared_distance(a: ArrayView1<'_, f32>, b: ArrayView1<'_, f32>) -> f32 {
    const LANES: usize = 8;
    let [a, b] = [a.to_slice(), b.to_slice()].map(|row| row.expect("rows are contiguous"));
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in izip!(a, b) {
        izip!(&mut sums, a, b).for_each(|(sum, a, b)| *sum += (a - b) * (a - b));
    }
    izip!(a_rest, b_rest).map(|(a, b)| (a - b) * (a - b)).chain(sums).sum()
}

/// k-means++: each seed is drawn by its squared distance from those before it.
fn seeds(points: ArrayView2<'_, f32>, count: usize, rng: &mut Pcg64Mcg) -> Vec<usize> {
    let mut seeds = vec![rng.random_range(0..points.nrows())];
    let mut gaps = vec![f32::INFINITY; points.nrows()];
    while seeds.len() < count {
        let newest = points.row(seeds[seeds.len() - 1]);
        for (gap, point) in izip!(&mut gaps, points.rows()) {
            *gap = gap.min(squared_distance(point, newest));
        }
        let Ok(lottery) = WeightedIndex::new(&gaps) else { break };
        seeds.push(lottery.sample(rng));
    }
    seeds
}
