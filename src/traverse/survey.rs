use rayon::prelude::*;

use super::ground::{HALF_TURN, HEADINGS};
use super::{Lattice, Relief, Rover, Usage};
use crate::geo::{Pixel, PixelRect};
use crate::raster::Labels;
use crate::work::Progress;
use crate::{Error, Result};

/// What is known about the ground. Positions are in pixels of the scene.
#[derive(Clone, Copy)]
pub struct Survey<'a> {
    /// The distance between two positions.
    pub distance_m: &'a (dyn Fn([f64; 2], [f64; 2]) -> f64 + Sync),
    /// Labelled where the rover must not go. A leg may not touch even a corner of such a pixel.
    pub forbidden: &'a Labels,
    /// The terrain, or `None` for flat ground.
    pub profile: Option<&'a Profile<'a>>,
}

/// Evenly spaced heights in metres from one position to another, both included, at the terrain
/// model's own resolution; NaN where it has no data.
pub type Profile<'a> = dyn Fn([f64; 2], [f64; 2]) -> Result<Vec<f32>> + Sync + 'a;

/// For each site, the legs to the right, down, down right and down left. Flat ground has none.
pub type Reliefs = Vec<[Relief; HALF_TURN]>;

impl Survey<'_> {
    /// Reads the terrain along every leg of a lattice.
    pub fn reliefs(&self, lattice: &Lattice, progress: &Progress) -> Result<Reliefs> {
        if self.profile.is_none() {
            return Ok(Vec::new());
        }
        progress.begin(lattice.sites());
        let around = |site| {
            let mut reliefs = [Relief::default(); HALF_TURN];
            for (relief, heading) in reliefs.iter_mut().zip(HEADINGS) {
                if let Some(other) = lattice.beside(site, heading) {
                    *relief = self.relief(lattice.pixel(site), lattice.pixel(other))?;
                }
            }
            progress.advance(1).map(|()| reliefs)
        };
        (0..lattice.sites()).into_par_iter().map(around).collect()
    }

    pub(super) fn relief(&self, from: Pixel, to: Pixel) -> Result<Relief> {
        let Some(profile) = self.profile else { return Ok(Relief::default()) };
        let (from, to) = (from.centre(), to.centre());
        Ok(Relief::of(&profile(from, to)?, (self.distance_m)(from, to)))
    }

    /// What a straight drive takes there and back, unless it is blocked.
    pub(super) fn both_ways(
        &self,
        from: Pixel,
        to: Pixel,
        relief: Relief,
        rover: &Rover,
    ) -> Result<Option<[Usage; 2]>> {
        let is_forbidden = |strip| self.forbidden.spans(strip).next().is_some();
        if !self.forbidden.is_empty()
            && touched_strips(from.min(to), from.max(to)).any(is_forbidden)
        {
            return Ok(None);
        }
        let length_m = (self.distance_m)(from.centre(), to.centre());
        if length_m == 0.0 {
            return Err(Error::invalid(format!("sites {from} and {to} are at the same place")));
        }
        // A position off the edge of the map projection has no distance to anywhere.
        let is_open = length_m.is_finite() && relief.steepest_deg() <= rover.max_slope_deg;
        Ok(is_open.then(|| [relief, relief.reversed()].map(|relief| rover.drive(length_m, relief))))
    }
}

/// Row by row, the pixels that the line between two centres touches, if only at a corner. `to`
/// is not above `from`.
fn touched_strips(from: Pixel, to: Pixel) -> impl Iterator<Item = PixelRect> {
    let ([x0, y0], [x1, y1]) = (from.centre(), to.centre());
    (from.row..=to.row).map(move |row| {
        let x_at = |y: u32| x0 + (x1 - x0) * (f64::from(y).clamp(y0, y1) - y0) / (y1 - y0);
        let [a, b] = if from.row == to.row { [x0, x1] } else { [x_at(row), x_at(row + 1)] };
        PixelRect::spanning(a.min(b).ceil() as u32 - 1..a.max(b) as u32 + 1, row..row + 1)
    })
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn a_line_touches_the_pixels_whose_corners_it_passes() {
        let cols = |from, to| touched_strips(from, to).map(PixelRect::cols).collect_vec();
        assert_eq!(cols(Pixel::new(0, 0), Pixel::new(2, 2)), [0..2, 0..3, 1..3]);
        assert_eq!(cols(Pixel::new(4, 0), Pixel::new(0, 1)), [2..5, 0..3]);
        assert_eq!(cols(Pixel::new(3, 5), Pixel::new(3, 6)), [3..4, 3..4]);
        assert_eq!(cols(Pixel::new(1, 5), Pixel::new(4, 5))[0], 1..5);
    }
}
