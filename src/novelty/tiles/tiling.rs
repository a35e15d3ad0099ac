use std::sync::Arc;

use itertools::{Itertools, iproduct};

use super::Layout;
use crate::geo::Pixel;

/// A tile's number in its [`Tiling`], in raster order from 0.
pub type Tile = usize;

/// Where a scene's tiles lie, and which of them can be scored. At least one can.
#[derive(Clone, Debug, PartialEq)]
pub struct Tiling {
    layout: Layout,
    states: Arc<[State]>,
    usable: Arc<[Tile]>,
}

/// Whether a tile takes part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// It is embedded and scored.
    Usable,
    /// It holds too little data to be scored: the map ends here.
    Frontier,
    /// It is painted out.
    Skipped,
}

impl Tiling {
    /// Takes a state for each tile of the layout, and fails if none is usable.
    pub fn new(layout: Layout, states: Vec<State>) -> Option<Self> {
        assert_eq!(states.len(), layout.count(), "one state for each tile");
        let usable: Arc<[Tile]> = states.iter().positions(|s| *s == State::Usable).collect();
        (!usable.is_empty()).then(|| Self { layout, states: states.into(), usable })
    }

    /// Where the tiles lie.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// The state of every tile.
    pub fn states(&self) -> &[State] {
        &self.states
    }

    /// The usable tiles in ascending order.
    pub fn usable(&self) -> &[Tile] {
        &self.usable
    }

    /// A tile's place in [`Self::usable`], if it has one.
    pub fn index(&self, tile: Tile) -> Option<usize> {
        self.usable.binary_search(&tile).ok()
    }

    /// Whether a tile exists and is usable.
    pub fn is_usable(&self, tile: Tile) -> bool {
        self.states.get(tile) == Some(&State::Usable)
    }

    /// The usable tile whose centre is nearest to a pixel.
    pub fn nearest(&self, pixel: Pixel) -> Tile {
        let gap = |tile: &Tile| {
            let centre = self.layout.centre(*tile);
            let gaps = [centre.col.abs_diff(pixel.col), centre.row.abs_diff(pixel.row)];
            gaps.map(|gap| u128::from(gap).pow(2)).iter().sum::<u128>()
        };
        let under = self.layout.at(pixel).filter(|&tile| self.is_usable(tile));
        under.or_else(|| self.usable.iter().copied().min_by_key(gap)).expect("a tile is usable")
    }

    /// The usable tiles among the eight around one.
    pub fn neighbours(&self, tile: Tile) -> impl Iterator<Item = Tile> {
        let [col, row] = self.layout.position(tile);
        let [cols, rows] = self.layout.shape();
        let around = |at: u32, count: u32| at.saturating_sub(1)..count.min(at + 2);
        iproduct!(around(row, rows), around(col, cols))
            .map(|(row, col)| self.layout.tile([col, row]))
            .filter(move |&other| other != tile && self.is_usable(other))
    }
}
