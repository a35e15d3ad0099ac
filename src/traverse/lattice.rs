use super::Site;
use crate::geo::{Pixel, PixelRect};
use crate::{Error, Result};

/// How many sites span the study area's longer side when no spacing is given.
const DEFAULT_SITES_ACROSS: f64 = 50.0;

/// Evenly spaced pixels of an area, numbered in raster order. They are the paper's sites, and the
/// spread that sites on real ground keep to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lattice {
    area: PixelRect,
    first: Pixel,
    step: [u32; 2],
    cols: usize,
    rows: usize,
}

impl Lattice {
    /// The most sites that a lattice may have.
    pub const MAX_SITES: usize = 250_000;

    /// The pixels of `area` that lie a whole number of steps, across and down, from `anchor`.
    pub fn new(area: PixelRect, anchor: Pixel, step: [u32; 2]) -> Result<Self> {
        if step.contains(&0) {
            return Err(Error::invalid("sites must be at least one pixel apart"));
        }
        if area.area() > 1 && step[0] > area.width && step[1] > area.height {
            return Err(Error::invalid(
                "the spacing is wider than the study area; choose a smaller spacing",
            ));
        }
        let along = |start: u32, length: u32, anchor: u32, step: u32| {
            let inset = (i64::from(anchor) - i64::from(start)).rem_euclid(step.into()) as u32;
            (start.saturating_add(inset), length.saturating_sub(inset).div_ceil(step) as usize)
        };
        let (col, cols) = along(area.col, area.width, anchor.col, step[0]);
        let (row, rows) = along(area.row, area.height, anchor.row, step[1]);
        match cols * rows {
            0 => Err(Error::invalid("no site lies in the study area; choose a smaller spacing")),
            1..=Self::MAX_SITES => Ok(Self { area, first: Pixel::new(col, row), step, cols, rows }),
            _ => Err(Error::invalid(format!(
                "{cols} × {rows} sites are more than the limit of {}; choose a larger spacing or a \
                 smaller study area",
                Self::MAX_SITES
            ))),
        }
    }

    /// The step, in whole pixels across and down, that comes nearest to a spacing. Without one,
    /// about 50 sites span the longer side of `area`.
    pub fn step_for(area: PixelRect, spacing_m: Option<f64>, pixel_size_m: [f64; 2]) -> [u32; 2] {
        let [width_m, height_m] =
            [f64::from(area.width) * pixel_size_m[0], f64::from(area.height) * pixel_size_m[1]];
        let spacing_m = spacing_m.unwrap_or(width_m.max(height_m) / DEFAULT_SITES_ACROSS);
        pixel_size_m.map(|size_m| ((spacing_m / size_m).round() as u32).max(1))
    }

    /// The area that it covers.
    pub fn area(&self) -> PixelRect {
        self.area
    }

    /// The pixels from one site to the next, across and down.
    pub fn step(&self) -> [u32; 2] {
        self.step
    }

    /// The number of rows and of columns of sites.
    pub fn shape(&self) -> (usize, usize) {
        (self.rows, self.cols)
    }

    /// The number of sites.
    pub fn sites(&self) -> usize {
        self.cols * self.rows
    }

    /// The pixel of a site.
    pub fn pixel(&self, site: Site) -> Pixel {
        let [col, row] = [site % self.cols, site / self.cols].map(|index| index as u32);
        Pixel::new(self.first.col + col * self.step[0], self.first.row + row * self.step[1])
    }

    /// The pixels of all sites, in order.
    pub fn pixels(&self) -> impl Iterator<Item = Pixel> {
        (0..self.sites()).map(|site| self.pixel(site))
    }

    /// The site at a pixel, if there is one.
    pub fn site(&self, pixel: Pixel) -> Option<Site> {
        Some(self.nearest_site(pixel)).filter(|&site| self.pixel(site) == pixel)
    }

    /// The whole steps between two pixels, along the axis on which they are more.
    pub fn steps_between(&self, a: Pixel, b: Pixel) -> u32 {
        (a.col.abs_diff(b.col) / self.step[0]).max(a.row.abs_diff(b.row) / self.step[1])
    }

    /// Whether a pixel is a site.
    pub fn is_site(&self, pixel: Pixel) -> bool {
        self.site(pixel).is_some()
    }

    /// Whether a pixel is kept from learning, so that simulated traverses are scored on unseen
    /// ground. Sites are, unless that would leave nothing to learn from.
    pub fn is_held_out(&self, pixel: Pixel) -> bool {
        self.step != [1, 1] && self.is_site(pixel)
    }

    /// Whether a pixel is a whole number of steps from the sites, in the area or not.
    pub(super) fn is_in_step_with(&self, pixel: Pixel) -> bool {
        let gaps = [pixel.col.abs_diff(self.first.col), pixel.row.abs_diff(self.first.row)];
        gaps.into_iter().zip(self.step).all(|(gap, step)| gap % step == 0)
    }

    /// The pixel of the nearest site.
    pub fn nearest(&self, pixel: Pixel) -> Pixel {
        self.pixel(self.nearest_site(pixel))
    }

    pub(super) fn nearest_site(&self, pixel: Pixel) -> Site {
        let along = |at: u32, first: u32, step: u32, count: usize| {
            ((at.saturating_sub(first) as usize + step as usize / 2) / step as usize).min(count - 1)
        };
        along(pixel.row, self.first.row, self.step[1], self.rows) * self.cols
            + along(pixel.col, self.first.col, self.step[0], self.cols)
    }

    /// The site so many columns and rows away, if the lattice reaches that far.
    pub(super) fn beside(&self, site: Site, [across, down]: [isize; 2]) -> Option<Site> {
        let col = (site % self.cols).checked_add_signed(across).filter(|&col| col < self.cols)?;
        let row = (site / self.cols).checked_add_signed(down).filter(|&row| row < self.rows)?;
        Some(row * self.cols + col)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sites_line_up_with_an_anchor_outside_the_area() {
        let area = PixelRect { col: 10, row: 20, width: 9, height: 6 };
        let lattice = Lattice::new(area, Pixel::new(3, 41), [4, 5]).unwrap();
        let pixels: Vec<_> = lattice.pixels().collect();
        assert_eq!(pixels, [Pixel::new(11, 21), Pixel::new(15, 21)]);
        assert_eq!(lattice.nearest(Pixel::new(12, 0)), pixels[0]);
        assert_eq!(lattice.nearest(Pixel::new(u32::MAX, 99)), pixels[1]);
        assert_eq!(pixels.iter().map(|&p| lattice.site(p)).collect::<Vec<_>>(), [Some(0), Some(1)]);
        assert!(!lattice.is_site(Pixel::new(19, 21)));
    }

    #[test]
    fn spacing_rounds_to_whole_pixels_on_each_axis() {
        let area = PixelRect::of_size(1000, 100);
        assert_eq!(Lattice::step_for(area, Some(200.0), [17.0, 30.0]), [12, 7]);
        assert_eq!(Lattice::step_for(area, Some(1.0), [17.0, 30.0]), [1, 1]);
        assert_eq!(Lattice::step_for(area, None, [2.0, 4.0]), [20, 10]);
    }

    #[test]
    fn too_many_sites_are_refused() {
        let lattice = Lattice::new(PixelRect::of_size(40_000, 40_000), Pixel::default(), [1, 1]);
        assert!(lattice.unwrap_err().to_string().contains("larger spacing"));
    }
}
