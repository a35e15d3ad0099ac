use std::array::from_fn;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{SIDE, Tile};
use crate::geo::{Grid, Pixel, PixelRect, Ruler};
use crate::raster::{Label, Labels, Span};
use crate::{Error, Result};

/// Equal tiles in rows and columns over a study area. Pairs are across, then down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    origin: [u32; 2],
    side_px: [u32; 2],
    stride_px: [u32; 2],
    shape: [u32; 2],
}

/// The length of a tile's side on the ground. Whatever it is, the network sees 64 × 64 samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TileSize {
    /// 64 pixels, or fewer on a tiny scene and more on a huge one.
    #[default]
    Automatic,
    /// In pixels of the image.
    Pixels(u32),
    /// In metres, rounded to whole pixels on each axis.
    Metres(f64),
}

const LEAST_SIDE_PX: u32 = 4;

/// Tiles overlap until there are this many, which is about the least that trains a network.
const ENOUGH_TILES: usize = 1000;

/// Beyond this many tiles to a side's length, neighbours are too alike to add anything.
const MOST_OVERLAP: u32 = 8;

/// What an automatic size stays below.
const COMFORTABLE_TILES: f64 = 10_000.0;

impl Layout {
    /// The most tiles that a layout may have. Each takes 12 to 16 kB.
    pub const MAX_TILES: usize = 40_000;

    /// Fills `area` of `grid` from its top left. What is left over at the far edges has no tile.
    pub fn new(grid: &Grid, area: PixelRect, size: TileSize) -> Result<Self> {
        let area = area.intersection(grid.bounds());
        let area = area.ok_or_else(|| Error::invalid("the study area lies outside the image"))?;
        let side_px @ [width, height] = size.side_px(grid, area)?;
        let refusal = |why: String| {
            Err(Error::invalid(format!("a tile size of {width} × {height} pixels {why}")))
        };
        if width.min(height) < LEAST_SIDE_PX {
            return refusal(format!("is too small; the least is {LEAST_SIDE_PX} pixels"));
        }
        if width > area.width || height > area.height {
            return refusal(format!("exceeds the study area of {} × {}", area.width, area.height));
        }
        let overlapping = |overlap: u32| {
            let stride_px = side_px.map(|side| side.div_ceil(overlap));
            let room = [area.width - width, area.height - height];
            let shape = from_fn(|axis| room[axis] / stride_px[axis] + 1);
            Self { origin: [area.col, area.row], side_px, stride_px, shape }
        };
        let enough = (1..MOST_OVERLAP).map(overlapping).find(|it| it.count() >= ENOUGH_TILES);
        let layout = enough.unwrap_or_else(|| overlapping(MOST_OVERLAP));
        if layout.count() > Self::MAX_TILES {
            return refusal(format!(
                "gives {} tiles, and the limit is {}; choose larger tiles or a smaller study area",
                layout.count(),
                Self::MAX_TILES
            ));
        }
        Ok(layout)
    }

    /// The number of tiles.
    pub fn count(self) -> usize {
        self.shape[0] as usize * self.shape[1] as usize
    }

    /// The number of columns and of rows.
    pub fn shape(self) -> [u32; 2] {
        self.shape
    }

    /// A tile's width and height.
    pub fn side_px(self) -> [u32; 2] {
        self.side_px
    }

    /// Whether neighbours share pixels.
    pub fn overlaps(self) -> bool {
        self.stride_px != self.side_px
    }

    /// A tile's column and row.
    pub fn position(self, tile: Tile) -> [u32; 2] {
        [tile as u32 % self.shape[0], tile as u32 / self.shape[0]]
    }

    /// The tile at a column and row.
    pub fn tile(self, [col, row]: [u32; 2]) -> Tile {
        (row * self.shape[0] + col) as Tile
    }

    /// The pixels that a tile shows.
    pub fn window(self, tile: Tile) -> PixelRect {
        let position = self.position(tile);
        let [col, row] = from_fn(|axis| self.origin[axis] + position[axis] * self.stride_px[axis]);
        PixelRect { col, row, width: self.side_px[0], height: self.side_px[1] }
    }

    /// The middle of a tile's window, which a map shades for it. Cells meet and never overlap.
    pub fn cell(self, tile: Tile) -> PixelRect {
        let (window, [width, height]) = (self.window(tile), self.stride_px);
        let col = window.col + (window.width - width) / 2;
        PixelRect { col, row: window.row + (window.height - height) / 2, width, height }
    }

    /// All the cells together.
    pub fn cells(self) -> PixelRect {
        let [width, height] = from_fn(|axis| self.shape[axis] * self.stride_px[axis]);
        PixelRect { width, height, ..self.cell(0) }
    }

    /// The pixel in the middle of a tile.
    pub fn centre(self, tile: Tile) -> Pixel {
        let cell = self.cell(tile);
        Pixel::new(cell.col + cell.width / 2, cell.row + cell.height / 2)
    }

    /// The tile whose cell holds a pixel.
    pub fn at(self, pixel: Pixel) -> Option<Tile> {
        let (cells, [width, height]) = (self.cells(), self.stride_px);
        let position = || [(pixel.col - cells.col) / width, (pixel.row - cells.row) / height];
        cells.contains(pixel).then(|| self.tile(position()))
    }

    /// Paints each tile's cell with its label, on a grid with these `bounds`.
    pub fn labels(self, bounds: PixelRect, label: impl Fn(Tile) -> Label) -> Labels {
        let (mut labels, [cols, rows]) = (Labels::new(bounds.width, bounds.height), self.shape());
        let spans = (0..rows).flat_map(|row| {
            let tiles = (0..cols).map(|col| self.tile([col, row]));
            let cells = tiles.map(|tile| (self.cell(tile).cols(), label(tile))).collect_vec();
            let lines = self.cell(self.tile([0, row])).rows().cartesian_product(cells);
            lines.map(|(row, (cols, label))| (Span { row, cols }, label))
        });
        labels.paint(spans, |new, _| new);
        labels
    }

    /// The distance between two tiles, counted in columns and rows.
    pub fn steps_between(self, a: Tile, b: Tile) -> f32 {
        let (a, b) = (self.position(a), self.position(b));
        let [across, down] = from_fn(|axis| a[axis].abs_diff(b[axis]) as f32);
        (across * across + down * down).sqrt()
    }
}

impl TileSize {
    fn side_px(self, grid: &Grid, area: PixelRect) -> Result<[u32; 2]> {
        match self {
            Self::Automatic => {
                let shorter = area.width.min(area.height);
                let fitting = (shorter / 4).clamp(LEAST_SIDE_PX, SIDE as u32);
                let comfortable = (area.area() as f64 / COMFORTABLE_TILES).sqrt().ceil() as u32;
                Ok([fitting.max(comfortable.min(shorter)); 2])
            }
            Self::Pixels(side) => Ok([side; 2]),
            Self::Metres(side_m) if side_m > 0.0 && side_m.is_finite() => {
                let middle = Pixel::new(area.col + area.width / 2, area.row + area.height / 2);
                let pixel_size_m = Ruler::new(grid)?.pixel_size_m(middle.centre());
                Ok(pixel_size_m.map(|pixel_m| (side_m / pixel_m).round() as u32))
            }
            Self::Metres(side_m) => {
                Err(Error::invalid(format!("the tile size must be above 0 m, not {side_m}")))
            }
        }
    }
}
