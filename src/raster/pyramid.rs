use itertools::iproduct;

use crate::geo::PixelRect;

/// One tile of a scene at one resolution. Each level halves the resolution of the one below.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PyramidTile {
    /// 0 is the scene's own resolution.
    pub level: u32,
    /// Counts tiles to the right.
    pub col: u32,
    /// Counts tiles downwards.
    pub row: u32,
}

impl PyramidTile {
    /// Samples along a tile's edge.
    pub const SIDE: u32 = 512;

    /// The finest tile that holds a whole scene.
    pub fn overview(scene: PixelRect) -> Self {
        let tiles = scene.width.max(scene.height).div_ceil(Self::SIDE);
        Self { level: tiles.next_power_of_two().ilog2(), col: 0, row: 0 }
    }

    /// The tiles of one level that cover `window`.
    pub fn covering(window: PixelRect, level: u32) -> impl Iterator<Item = Self> {
        let side = Self::SIDE << level;
        let rows = window.row / side..window.rows().end.div_ceil(side);
        let cols = window.col / side..window.cols().end.div_ceil(side);
        iproduct!(rows, cols).map(move |(row, col)| Self { level, col, row })
    }

    /// Pixels from one sample to the next.
    pub fn step(self) -> u32 {
        1 << self.level
    }

    /// The pixels that it covers; none if it lies outside the scene.
    pub fn window(self, scene: PixelRect) -> PixelRect {
        let side = Self::SIDE << self.level;
        let whole =
            PixelRect { col: self.col * side, row: self.row * side, width: side, height: side };
        whole.intersection(scene).unwrap_or_default()
    }

    /// The tile of a coarser level that holds this one.
    pub fn ancestor(self, level: u32) -> Self {
        let up = level - self.level;
        Self { level, col: self.col >> up, row: self.row >> up }
    }
}
