//! Arithmetic on discrete probability distributions.

use ndarray::ArrayView2;

/// Equal probabilities for `count` outcomes.
pub fn uniform(count: usize) -> Vec<f64> {
    vec![1.0 / count as f64; count]
}

/// The weights scaled to sum to 1; uniform if they are all 0.
pub fn normalised(weights: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let weights: Vec<f64> = weights.into_iter().collect();
    let total: f64 = weights.iter().sum();
    if total > 0.0 {
        weights.iter().map(|weight| weight / total).collect()
    } else {
        uniform(weights.len())
    }
}

/// The distribution with outcome `index` set to `share`, and the others scaled to make up the rest.
pub fn with_share(distribution: &[f64], index: usize, share: f64) -> Vec<f64> {
    let mut others = distribution.to_vec();
    others.remove(index);
    let share = if others.is_empty() { 1.0 } else { share };
    let mut changed: Vec<f64> = normalised(others).iter().map(|p| p * (1.0 - share)).collect();
    changed.insert(index, share);
    changed
}

/// Shannon entropy.
pub fn entropy_bits(distribution: &[f64]) -> f64 {
    distribution.iter().filter(|&&p| p > 0.0).fold(0.0, |bits, p| bits - p * p.log2())
}

/// The first of the most probable outcomes.
pub fn most_probable(distribution: &[f64]) -> Option<usize> {
    (0..distribution.len()).rev().max_by(|&a, &b| distribution[a].total_cmp(&distribution[b]))
}

/// Hellinger distance: 0 for equal distributions, 1 for those that share no outcome.
pub fn hellinger<'a>(
    a: impl IntoIterator<Item = &'a f64>,
    b: impl IntoIterator<Item = &'a f64>,
) -> f64 {
    let overlap: f64 = a.into_iter().zip(b).map(|(a, b)| (a * b).sqrt()).sum();
    (1.0 - overlap).max(0.0).sqrt()
}

/// The row of a table of distributions that is nearest to another by Hellinger distance.
pub fn nearest_other(table: ArrayView2<'_, f64>, row: usize) -> Option<usize> {
    let distance = |other: usize| hellinger(table.row(row), table.row(other));
    (0..table.nrows())
        .filter(|&other| other != row)
        .min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn setting_a_share_keeps_the_odds_among_the_others() {
        assert_eq!(with_share(&[0.25, 0.5, 0.25], 1, 0.75), [0.125, 0.75, 0.125]);
        assert_eq!(with_share(&[0.0, 1.0, 0.0], 1, 0.5), [0.25, 0.5, 0.25]);
        assert_eq!(with_share(&[1.0], 0, 0.5), [1.0]);
    }
}
