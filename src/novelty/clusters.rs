use itertools::Itertools;

use super::{Embedding, Likenesses, Tile};
use crate::geo::PixelRect;
use crate::raster::{Label, Labels};

/// The unseen ground in groups of similar tiles, and what measuring in each is worth to a planner.
///
/// Each cluster gathers round the tile that is least like anything seen or any earlier cluster, so
/// a rare thing gets one to itself. A tile that is more like a seen tile than like any cluster's
/// belongs to none.
#[derive(Clone, Debug, PartialEq)]
pub struct Clusters {
    /// Each pixel's cluster, counted from 1.
    pub labels: Labels,
    /// `curves[c - 1][n]` is the gain of n measurements in cluster c, from n = 0; further ones add
    /// nothing. The first is worth the cluster's squared novelty, which is 1 for the most novel,
    /// and each later one half of the one before.
    pub curves: Vec<Vec<f64>>,
}

const MOST_CLUSTERS: usize = 48;
const MOST_MEASUREMENTS: usize = 8;

impl Clusters {
    /// What each further measurement in each cluster adds, if the most novel is worth `weight`.
    pub fn increments(&self, weight: f64) -> Vec<Vec<f64>> {
        let increments =
            |curve: &Vec<f64>| curve.windows(2).map(|pair| weight * (pair[1] - pair[0])).collect();
        self.curves.iter().map(increments).collect()
    }

    /// Groups the tiles of a scene with these `bounds`, given one or more usable tiles as seen.
    pub fn new(embedding: &Embedding, seen: &[Tile], bounds: PixelRect) -> Self {
        let (tiling, mut likenesses) = (embedding.tiling(), Likenesses::new(embedding, seen[0]));
        seen[1..].iter().for_each(|&tile| likenesses.see(tile));

        // A tile's novelty is what it had left when it joined its cluster, so that two clusters
        // which resemble each other are not both paid in full.
        let mut members: Vec<(Label, f32)> = vec![(0, 0.0); tiling.states().len()];
        for label in 1..=MOST_CLUSTERS as Label {
            let before = likenesses.clone();
            let novelty = |tile: Tile| before.of(tile).distance;
            let tiles = tiling.usable().iter().copied();
            let farthest = tiles.clone().max_by(|&a, &b| novelty(a).total_cmp(&novelty(b)));
            let Some(centre) = farthest.filter(|&tile| novelty(tile) > 0.0) else { break };
            likenesses.see(centre);
            for tile in tiles.filter(|&tile| likenesses.of(tile).tile == centre) {
                members[tile] = (label, novelty(tile));
            }
        }

        let clusters = members.iter().copied().filter(|member| member.0 != 0).into_group_map();
        let worth = |(_, novelties): (Label, Vec<f32>)| {
            let squares = novelties.iter().map(|&novelty| f64::from(novelty).powi(2));
            (squares.sum::<f64>() / novelties.len() as f64, novelties.len())
        };
        let worths = clusters.into_iter().sorted_by_key(|it| it.0).map(worth).collect_vec();
        let greatest = worths.iter().map(|worth| worth.0).fold(0.0, f64::max);
        let curve = |(worth, tiles): (f64, usize)| {
            let counts = 0..=tiles.min(MOST_MEASUREMENTS) as i32;
            counts.map(|count| worth / greatest * 2.0 * (1.0 - 0.5_f64.powi(count))).collect()
        };
        Self {
            labels: tiling.layout().labels(bounds, |tile| members[tile].0),
            curves: worths.into_iter().map(curve).collect(),
        }
    }
}
