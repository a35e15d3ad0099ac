//! t-SNE (van der Maaten and Hinton, 2008): a map in two dimensions on which neighbours stay
//! neighbours. `docs/tsne.md` gives the settings and measurements.

mod affinities;
mod neighbours;
mod repulsion;
mod start;

use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;

use crate::work::Progress;
use crate::{Error, Result};
use affinities::Affinities;
use repulsion::Repulsion;

/// A map of points that settles step by step. A seed gives the same map on any number of threads.
///
/// ```
/// use outcrop::{novelty::tsne::Tsne, work::Progress};
/// let embeddings = ndarray::array![[0.0, 0.0, 1.0], [0.0, 0.1, 1.0], [5.0, 5.0, 0.0]];
/// let mut tsne = Tsne::new(embeddings.view(), Tsne::PERPLEXITY, 1, &Progress::default())?;
/// tsne.run(Tsne::ITERATIONS, |positions| assert_eq!(positions.len(), 3), &Progress::default())?;
/// # Ok::<(), outcrop::Error>(())
/// ```
pub struct Tsne {
    affinities: Affinities,
    repulsion: Repulsion,
    positions: Vec<[f32; 2]>,
    motions: Vec<Motion>,
    iteration: usize,
}

impl Tsne {
    /// The usual number of neighbours that a point heeds.
    pub const PERPLEXITY: f32 = 30.0;
    /// The usual number of steps.
    pub const ITERATIONS: usize = 750;
    /// The most points, as the search for neighbours compares every pair.
    pub const MOST_POINTS: usize = 200_000;

    /// Finds the neighbours of each row of `embeddings` and lays out a first map.
    ///
    /// `perplexity` runs from 1 to 100, and is lowered to a third of the other points if need be.
    pub fn new(
        embeddings: ArrayView2<'_, f32>,
        perplexity: f32,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self> {
        if !(1.0..=100.0).contains(&perplexity) {
            return Err(Error::invalid(format!(
                "the perplexity is {perplexity}; expected 1 to 100"
            )));
        }
        let points = normalised(embeddings)?;
        Ok(Self {
            affinities: Affinities::new(points.view(), perplexity, progress)?,
            repulsion: Repulsion::new(points.nrows()),
            positions: start::positions(points.view(), seed),
            motions: vec![Motion::AT_REST; points.nrows()],
            iteration: 0,
        })
    }

    /// A position for each point, centred on the origin. The map grows as it settles.
    pub fn positions(&self) -> &[[f32; 2]] {
        &self.positions
    }

    /// The number of steps so far.
    pub fn iteration(&self) -> usize {
        self.iteration
    }

    /// Takes `iterations` more steps, and shows `watch` the positions after every fifth and the last.
    pub fn run(
        &mut self,
        iterations: usize,
        mut watch: impl FnMut(&[[f32; 2]]),
        progress: &Progress,
    ) -> Result<()> {
        const STEPS_PER_VIEW: usize = 5;
        progress.begin(iterations);
        for done in 1..=iterations {
            self.step();
            if done % STEPS_PER_VIEW == 0 || done == iterations {
                watch(&self.positions);
            }
            progress.advance(1)?;
        }
        Ok(())
    }

    /// Takes one step down the gradient.
    pub fn step(&mut self) {
        // Stronger attraction at first lets clusters form while they can still pass one another.
        const EARLY_STEPS: usize = 250;
        const EARLY_EXAGGERATION: f32 = 12.0;
        let exaggeration = if self.iteration < EARLY_STEPS { EARLY_EXAGGERATION } else { 1.0 };
        let rate = self.positions.len() as f32 / exaggeration;

        let pushes = self.repulsion.forces(&self.positions);
        let points = self.motions.par_iter_mut().zip(pushes).enumerate();
        points.with_min_len(256).for_each(|(point, (motion, push))| {
            let pull = self.affinities.force(point, &self.positions);
            motion.accelerate([0, 1].map(|axis| rate * (exaggeration * pull[axis] + push[axis])));
        });
        for (position, motion) in self.positions.iter_mut().zip(&self.motions) {
            *position = [0, 1].map(|axis| position[axis] + motion.velocity[axis]);
        }
        centre(&mut self.positions);
        self.iteration += 1;
    }
}

/// Momentum, with a gain that grows while the force keeps its direction (Jacobs, 1988).
#[derive(Clone, Copy)]
struct Motion {
    velocity: [f32; 2],
    gain: [f32; 2],
}

impl Motion {
    const AT_REST: Self = Self { velocity: [0.0; 2], gain: [1.0; 2] };

    fn accelerate(&mut self, force: [f32; 2]) {
        const MOMENTUM: f32 = 0.8;
        const TOP_SPEED: f32 = 5.0;
        for ((velocity, gain), force) in self.velocity.iter_mut().zip(&mut self.gain).zip(force) {
            *gain = if force * *velocity > 0.0 { *gain + 0.2 } else { *gain * 0.8 + 0.01 };
            *velocity = MOMENTUM * *velocity + *gain * force;
        }
        let speed = self.velocity.iter().map(|along| along * along).sum::<f32>().sqrt();
        if speed > TOP_SPEED {
            self.velocity = self.velocity.map(|along| along * TOP_SPEED / speed);
        }
    }
}

/// Centred and scaled to at most 1, so that single precision serves whatever the units.
fn normalised(embeddings: ArrayView2<'_, f32>) -> Result<Array2<f32>> {
    let (count, most) = (embeddings.nrows(), Tsne::MOST_POINTS);
    if count > most {
        return Err(Error::invalid(format!("t-SNE takes at most {most} points, not {count}")));
    }
    if !embeddings.iter().all(|value| value.is_finite()) {
        return Err(Error::invalid("an embedding holds a value that is not a finite number"));
    }
    let mut points = embeddings.as_standard_layout().mapv(f64::from);
    let mean = points.mean_axis(Axis(0)).filter(|mean| !mean.is_empty());
    points -= &mean.ok_or_else(|| Error::invalid("t-SNE needs at least one point"))?;
    let largest = points.fold(f64::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
    Ok(points.mapv(|value| (value / largest) as f32))
}

fn centre(positions: &mut [[f32; 2]]) {
    let sum = |axis: usize| positions.iter().map(|at| f64::from(at[axis])).sum::<f64>();
    let mean = [0, 1].map(|axis| (sum(axis) / positions.len() as f64) as f32);
    positions.iter_mut().for_each(|at| *at = [at[0] - mean[0], at[1] - mean[1]]);
}

/// The width of [`wide::f32x8`].
const LANES: usize = 8;

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// Point `i` lies in cluster `i % 3`.
    fn clusters(count: usize) -> Array2<f32> {
        let mut rng = rand_pcg::Pcg64Mcg::seed_from_u64(1);
        Array2::from_shape_fn((count, 10), |(point, axis)| {
            rng.random::<f32>() + if axis == point % 3 { 4.0 } else { 0.0 }
        })
    }

    fn settled(points: &Array2<f32>, iterations: usize) -> Vec<[f32; 2]> {
        let (progress, mut last_seen) = (Progress::default(), Vec::new());
        let mut tsne = Tsne::new(points.view(), Tsne::PERPLEXITY, 7, &progress).unwrap();
        tsne.run(iterations, |positions| last_seen = positions.to_vec(), &progress).unwrap();
        assert_eq!(last_seen, tsne.positions());
        last_seen
    }

    /// Each point's nearest other point on the map.
    fn partners(positions: &[[f32; 2]]) -> impl Iterator<Item = (usize, usize)> {
        (0..positions.len()).filter_map(|own| {
            let distance = |other: &usize| {
                let [dx, dy] = [0, 1].map(|axis| positions[own][axis] - positions[*other][axis]);
                dx.hypot(dy).to_bits()
            };
            Some((own, (0..positions.len()).filter(|other| *other != own).min_by_key(distance)?))
        })
    }

    #[test]
    fn clusters_stay_apart_at_any_size_and_scale() {
        for (count, scale) in [(6, 1.0), (12, 1e30), (33, 1e-30), (200, 1.0)] {
            let positions = settled(&(clusters(count) * scale), Tsne::ITERATIONS);
            assert!(partners(&positions).all(|(a, b)| a % 3 == b % 3), "{count} points");
            assert!(positions.as_flattened().iter().any(|along| along.abs() > 1.0));
        }
    }

    #[test]
    fn a_helix_keeps_its_order() {
        let helix = Array2::from_shape_fn((150, 3), |(point, axis)| {
            let turn = point as f32 / 10.0;
            [turn.cos(), turn.sin(), turn / 2.0][axis]
        });
        assert!(partners(&settled(&helix, Tsne::ITERATIONS)).all(|(a, b)| a.abs_diff(b) <= 2));
    }

    #[test]
    fn few_or_equal_points_get_finite_places() {
        let equal = [2, 40, 150].map(|count| Array2::ones((count, 4)));
        for points in (1..6).map(clusters).chain(equal).chain([clusters(9).reversed_axes()]) {
            let positions = settled(&points, 303);
            assert_eq!(positions.len(), points.nrows());
            assert!(positions.as_flattened().iter().all(|along| along.abs() < 2e3));
        }
    }

    #[test]
    fn the_number_of_threads_changes_nothing() {
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| settled(&clusters(2100), 30))
        };
        assert!([1, 3].map(on).iter().all_equal());
    }

    #[test]
    fn bad_input_is_refused_and_work_stops_when_cancelled() {
        let progress = Progress::default();
        let new =
            |points: Array2<f32>, perplexity| Tsne::new(points.view(), perplexity, 1, &progress);
        let too_many = Array2::zeros((Tsne::MOST_POINTS + 1, 1));
        for points in [clusters(0), clusters(4) * f32::NAN, too_many] {
            assert!(matches!(new(points, 30.0), Err(Error::Invalid(_))));
        }
        assert!(matches!(new(clusters(4), 0.0), Err(Error::Invalid(_))));

        let mut tsne = new(clusters(9), 30.0).unwrap();
        assert_eq!(tsne.run(99, |_| progress.cancel(), &progress), Err(Error::Cancelled));
        assert_eq!(tsne.iteration(), 5);
    }
}
