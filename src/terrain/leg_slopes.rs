//! The terrain as hypothesis maps of format 2 hold it: along the legs of one lattice, with no tilt.

use super::{HALF_TURN, HEADINGS};
use crate::geo::Pixel;

/// The slopes along the straight legs between evenly spaced sites.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LegSlopes {
    /// The top left site.
    pub first: Pixel,
    /// The bottom right site.
    pub last: Pixel,
    /// The pixels from one site to the next, across and down.
    pub step: [u32; 2],
    /// For each site in raster order, the legs to the right, down, down right and down left.
    pub legs: Vec<[LegSlope; HALF_TURN]>,
}

/// The terrain along one leg.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LegSlope {
    /// The sum of all rises.
    pub climb_mm: u32,
    /// The sum of all falls.
    pub descent_mm: u32,
    /// The steepest stretch, in hundredths of a degree.
    pub steepest_cdeg: u16,
    /// The first and the last stretch, in hundredths of a degree.
    pub ends_cdeg: [u16; 2],
}

impl LegSlopes {
    /// The leg between two pixels, if they are neighbouring sites.
    pub(super) fn leg(&self, from: Pixel, to: Pixel) -> Option<LegSlope> {
        let (from, to) = (self.place(from)?, self.place(to)?);
        let offset = [to[0] - from[0], to[1] - from[1]];
        let heading = HEADINGS.iter().position(|&heading| heading == offset)?;
        let cols = self.place(self.last)?[0] + 1;
        let legs_of = |[col, row]: [isize; 2]| self.legs.get((row * cols + col) as usize);
        match heading.checked_sub(HALF_TURN) {
            None => Some(legs_of(from)?[heading]),
            Some(reverse) => Some(legs_of(to)?[reverse].reversed()),
        }
    }

    /// The steepest first stretch of the legs from a site.
    pub(super) fn slope_deg(&self, site: Pixel) -> Option<f64> {
        let first_stretch = |[across, down]: [isize; 2]| {
            let col = site.col.checked_add_signed(across as i32 * self.step[0] as i32)?;
            let row = site.row.checked_add_signed(down as i32 * self.step[1] as i32)?;
            Some(self.leg(site, Pixel::new(col, row))?.ends_cdeg[0])
        };
        HEADINGS.into_iter().filter_map(first_stretch).max().map(|cdeg| f64::from(cdeg) / 100.0)
    }

    /// A site's column and row among the sites.
    fn place(&self, pixel: Pixel) -> Option<[isize; 2]> {
        let along = |at: u32, first: u32, last: u32, step: u32| {
            let offset = at.checked_sub(first).filter(|_| at <= last)?;
            (offset % step == 0).then_some((offset / step) as isize)
        };
        Some([
            along(pixel.col, self.first.col, self.last.col, self.step[0])?,
            along(pixel.row, self.first.row, self.last.row, self.step[1])?,
        ])
    }
}

impl LegSlope {
    pub(super) fn steepest_deg(self) -> f64 {
        f64::from(self.steepest_cdeg) / 100.0
    }

    fn reversed(self) -> Self {
        let [first, last] = self.ends_cdeg;
        Self {
            climb_mm: self.descent_mm,
            descent_mm: self.climb_mm,
            ends_cdeg: [last, first],
            ..self
        }
    }
}
