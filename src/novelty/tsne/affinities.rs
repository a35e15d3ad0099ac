use itertools::Itertools;
use ndarray::ArrayView2;
use rayon::prelude::*;
use wide::f32x8;

use super::LANES;
use super::neighbours::{Neighbour, nearest};
use crate::Result;
use crate::work::Progress;

/// The symmetric probabilities that two points are neighbours, as a sparse row for each point.
pub(super) struct Affinities {
    rows: Vec<Vec<Links>>,
}

/// Spare lanes have no weight.
struct Links {
    points: [u32; LANES],
    weights: f32x8,
}

impl Affinities {
    pub fn new(points: ArrayView2<'_, f32>, perplexity: f32, progress: &Progress) -> Result<Self> {
        const NEIGHBOURS_PER_PERPLEXITY: f32 = 3.0;
        let others = points.nrows() - 1;
        let perplexity = perplexity.min(others as f32 / NEIGHBOURS_PER_PERPLEXITY).max(1.0);
        let count = others.min((NEIGHBOURS_PER_PERPLEXITY * perplexity).round() as usize);
        let neighbours = nearest(points, count, progress)?;
        let chances: Vec<_> = neighbours.par_iter().map(|near| chances(near, perplexity)).collect();
        progress.check()?;

        let mut rows = vec![Vec::new(); points.nrows()];
        for (own, (near, chances)) in neighbours.into_iter().zip(chances).enumerate() {
            for (Neighbour { point, .. }, chance) in near.into_iter().zip(chances) {
                let weight = chance / (2 * points.nrows()) as f32;
                rows[own].push((point, weight));
                rows[point as usize].push((own as u32, weight));
            }
        }
        Ok(Self { rows: rows.into_par_iter().map(packed).collect() })
    }

    /// The pull of a point's neighbours on it.
    pub fn force(&self, point: usize, positions: &[[f32; 2]]) -> [f32; 2] {
        let [x, y] = positions[point];
        let mut force = [f32x8::ZERO; 2];
        for Links { points, weights } in &self.rows[point] {
            let others: [_; LANES] = std::array::from_fn(|lane| positions[points[lane] as usize]);
            let along =
                |axis: usize| f32x8::from_array(std::array::from_fn(|lane| others[lane][axis]));
            let (dx, dy) = (along(0) - x, along(1) - y);
            let strength = *weights / (dx * dx + dy * dy + 1.0);
            force[0] += strength * dx;
            force[1] += strength * dy;
        }
        force.map(f32x8::reduce_add)
    }
}

/// A Gaussian over the neighbours, of the width that gives it the `perplexity`.
fn chances(neighbours: &[Neighbour], perplexity: f32) -> Vec<f32> {
    const TOLERANCE_NATS: f32 = 1e-4;
    const MOST_HALVINGS: usize = 30;
    // Smaller chances do nothing, and would slow the forces down as subnormal numbers.
    const LARGEST_EXPONENT: f32 = 30.0;

    let distances = || neighbours.iter().map(|neighbour| neighbour.squared_distance);
    let least = distances().fold(f32::INFINITY, f32::min);
    let mut weights = vec![0.0; neighbours.len()];
    let (mut low, mut high, mut total) = (-10.0_f32, 50.0, 0.0);
    for _ in 0..MOST_HALVINGS {
        let log_precision = (low + high) / 2.0;
        let (precision, mut energy) = (log_precision.exp2(), 0.0);
        for (weight, distance) in weights.iter_mut().zip(distances()) {
            let exponent = (precision * (distance - least)).min(LARGEST_EXPONENT);
            *weight = (-exponent).exp();
            energy += *weight * exponent;
        }
        total = weights.iter().sum::<f32>();
        match total.ln() + energy / total - perplexity.ln() {
            excess if excess > TOLERANCE_NATS => low = log_precision,
            excess if excess < -TOLERANCE_NATS => high = log_precision,
            _ => break,
        }
    }
    weights.into_iter().map(|weight| weight / total).collect()
}

/// Adds up the weights that name the same point.
fn packed(row: Vec<(u32, f32)>) -> Vec<Links> {
    let sorted = row.into_iter().sorted_unstable_by_key(|(point, _)| *point);
    let row = sorted.coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) });
    let pack = |links: &[(u32, f32)]| {
        let link = |lane: usize| links.get(lane).copied().unwrap_or_default();
        Links {
            points: std::array::from_fn(|lane| link(lane).0),
            weights: f32x8::from_array(std::array::from_fn(|lane| link(lane).1)),
        }
    };
    row.collect_vec().chunks(LANES).map(pack).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chances_have_the_perplexity_at_any_scale() {
        for (scale, perplexity) in [(1e-7, 30.0), (1e-3, 2.0), (1.0, 55.0)] {
            let at = |point: u32| Neighbour { point, squared_distance: scale * (5 + point) as f32 };
            let chances = chances(&(0..90).map(at).collect_vec(), perplexity);
            let entropy = -chances.iter().map(|chance| chance * chance.ln()).sum::<f32>();
            assert!((entropy.exp() / perplexity - 1.0).abs() < 1e-3);
        }
    }
}
