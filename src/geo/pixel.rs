use std::fmt;
use std::ops::Range;
use std::str::FromStr;

/// A pixel of a grid, counted from 0 at the top left.
///
/// Positions between pixels are `[x, y]` pairs, in which this pixel covers `col..col + 1`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pixel {
    /// Counts downwards. It comes first so that pixels sort in raster order.
    pub row: u32,
    /// Counts to the right.
    pub col: u32,
}

impl Pixel {
    /// The pixel at `col`, `row`.
    pub const fn new(col: u32, row: u32) -> Self {
        Self { row, col }
    }

    /// The pixel that covers a position, or the nearest if that is above or left of the grid.
    pub fn containing([x, y]: [f64; 2]) -> Self {
        Self::new(x as u32, y as u32)
    }

    /// The position of the pixel's centre.
    pub fn centre(self) -> [f64; 2] {
        [f64::from(self.col) + 0.5, f64::from(self.row) + 0.5]
    }
}

impl fmt::Display for Pixel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.col, self.row)
    }
}

impl FromStr for Pixel {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.split_once(',')
            .and_then(|(col, row)| {
                Some(Self::new(col.trim().parse().ok()?, row.trim().parse().ok()?))
            })
            .ok_or("expected COL,ROW: two whole numbers from 0")
    }
}

/// A rectangle of whole pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PixelRect {
    /// The leftmost column.
    pub col: u32,
    /// The top row.
    pub row: u32,
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
}

impl PixelRect {
    /// A whole grid of this size.
    pub const fn of_size(width: u32, height: u32) -> Self {
        Self { col: 0, row: 0, width, height }
    }

    /// The rectangle over these columns and rows.
    pub fn spanning(cols: Range<u32>, rows: Range<u32>) -> Self {
        Self {
            col: cols.start,
            row: rows.start,
            width: cols.len() as u32,
            height: rows.len() as u32,
        }
    }

    /// The smallest rectangle that holds both pixels.
    pub fn between(a: Pixel, b: Pixel) -> Self {
        Self::spanning(
            a.col.min(b.col)..a.col.max(b.col) + 1,
            a.row.min(b.row)..a.row.max(b.row) + 1,
        )
    }

    /// Its columns.
    pub fn cols(self) -> Range<u32> {
        self.col..self.col + self.width
    }

    /// Its rows.
    pub fn rows(self) -> Range<u32> {
        self.row..self.row + self.height
    }

    /// The number of pixels in it.
    pub fn area(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    /// The position of its middle.
    pub fn middle(self) -> [f64; 2] {
        [(self.col, self.width), (self.row, self.height)]
            .map(|(first, count)| f64::from(first) + f64::from(count) / 2.0)
    }

    /// Whether `pixel` lies in it.
    pub fn contains(self, pixel: Pixel) -> bool {
        self.cols().contains(&pixel.col) && self.rows().contains(&pixel.row)
    }

    /// The pixel that covers a position, if it is one of this rectangle's.
    pub fn pixel_at(self, [x, y]: [f64; 2]) -> Option<Pixel> {
        Some(Pixel::new(x as u32, y as u32))
            .filter(|&pixel| x >= 0.0 && y >= 0.0 && self.contains(pixel))
    }

    /// The pixels that lie in both, if any do.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let overlap = |a: Range<u32>, b: Range<u32>| a.start.max(b.start)..a.end.min(b.end);
        let both =
            Self::spanning(overlap(self.cols(), other.cols()), overlap(self.rows(), other.rows()));
        (both.area() > 0).then_some(both)
    }

    /// The pixel of this rectangle, which must not be empty, that is nearest to a position.
    pub fn nearest(self, [x, y]: [f64; 2]) -> Pixel {
        let clamp = |at: f64, range: Range<u32>| (at as u32).clamp(range.start, range.end - 1);
        Pixel::new(clamp(x, self.cols()), clamp(y, self.rows()))
    }

    /// The rows and columns that are left when every `step`th pixel is taken, from the top left.
    pub fn shape_at(self, step: u32) -> (usize, usize) {
        (self.height.div_ceil(step) as usize, self.width.div_ceil(step) as usize)
    }
}
