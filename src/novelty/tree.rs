use std::array::from_fn;

use itertools::Itertools;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::{Layout, State, Tile, Tiling};

/// A rapidly exploring random tree over the tiles.
///
/// Its edges cross only usable tiles. An edge that runs out of data ends in a leaf on the first
/// [`State::Frontier`] tile, as in Figure 7 of Puck et al.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    /// The root first, and each node after its parent. No two share a tile.
    pub nodes: Vec<Node>,
}

/// A place that a [`Tree`] reaches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Node {
    /// Where it is.
    pub tile: Tile,
    /// Where the edge to it begins; the root's is itself.
    pub parent: Tile,
}

const SAMPLES: usize = 200;

/// The most columns or rows that an edge spans.
const REACH: usize = 4;

impl Tree {
    pub(super) fn grow(tiling: &Tiling, root: Tile, rng: &mut Pcg64Mcg) -> Self {
        let layout = tiling.layout();
        let mut nodes = vec![Node { tile: root, parent: root }];
        for _ in 0..SAMPLES {
            let target = rng.random_range(0..layout.count());
            let branches = nodes.iter().map(|node| node.tile).filter(|&t| tiling.is_usable(t));
            let steps = |tile| layout.steps_between(tile, target);
            let parent = branches.min_by(|&a, &b| steps(a).total_cmp(&steps(b))).unwrap_or(root);
            let end = line(layout, parent, target)
                .take(REACH)
                .take_while(|&tile| tiling.states()[tile] != State::Skipped)
                .take_while_inclusive(|&tile| tiling.is_usable(tile))
                .last();
            if let Some(tile) = end.filter(|&end| nodes.iter().all(|node| node.tile != end)) {
                nodes.push(Node { tile, parent });
            }
        }
        Self { nodes }
    }
}

/// The tiles on the straight way to `to`, each a neighbour of the one before, without `from`.
fn line(layout: Layout, from: Tile, to: Tile) -> impl Iterator<Item = Tile> {
    let [from, to] = [from, to].map(|tile| layout.position(tile).map(f64::from));
    let steps = (to[0] - from[0]).abs().max((to[1] - from[1]).abs());
    (1..=steps as u32).map(move |step| {
        let share = f64::from(step) / steps;
        layout.tile(from_fn(|axis| (from[axis] + share * (to[axis] - from[axis])).round() as u32))
    })
}
