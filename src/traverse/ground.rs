use itertools::Itertools;
use rayon::prelude::*;

use super::{Lattice, Resource, Rover, Site, Usage};
use crate::geo::{Pixel, PixelRect};
use crate::raster::Labels;
use crate::work::Progress;
use crate::{Error, Result};

/// Columns and rows to each neighbour. The second half reverses the first, which never leads up.
const HEADINGS: [[isize; 2]; 8] =
    [[1, 0], [0, 1], [1, 1], [-1, 1], [-1, 0], [0, -1], [-1, -1], [1, -1]];
const HALF_TURN: usize = HEADINGS.len() / 2;

/// The legs that the rover can drive between neighbouring sites, and what each costs either way.
#[derive(Clone, Debug)]
pub struct Ground {
    lattice: Lattice,
    resource: Resource,
    measurement: Usage,
    forbidden: Vec<bool>,
    /// By site and heading; `None` where the way is blocked.
    legs: Vec<[Option<Usage>; 8]>,
    /// The budget's share of `legs`, packed for the planners; infinite where the way is blocked.
    costs: Vec<[f64; 8]>,
    /// What each heading adds to a site's number.
    offsets: [isize; 8],
    least_leg_cost: f64,
    typical_leg_cost: f64,
}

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

impl Ground {
    /// Surveys every leg of the lattice.
    pub fn new(
        lattice: &Lattice,
        survey: Survey<'_>,
        rover: Rover,
        resource: Resource,
        progress: &Progress,
    ) -> Result<Self> {
        rover.check()?;
        progress.begin(lattice.sites());
        let survey_site = |site| {
            let mut ways = [None; HALF_TURN];
            for (way, heading) in ways.iter_mut().zip(HEADINGS) {
                if let Some(other) = lattice.beside(site, heading) {
                    *way = survey.both_ways(lattice.pixel(site), lattice.pixel(other), &rover)?;
                }
            }
            progress.advance(1).map(|()| ways)
        };
        let ways: Vec<_> =
            (0..lattice.sites()).into_par_iter().map(survey_site).collect::<Result<_>>()?;

        let offsets = HEADINGS.map(|[across, down]| down * lattice.shape().1 as isize + across);
        let mut legs = vec![[None; 8]; lattice.sites()];
        for (site, heading) in (0..lattice.sites()).cartesian_product(0..HALF_TURN) {
            if let Some([there, back]) = ways[site][heading] {
                legs[site][heading] = Some(there);
                legs[site.wrapping_add_signed(offsets[heading])][heading + HALF_TURN] = Some(back);
            }
        }
        let cost = |leg: Option<Usage>| leg.map_or(f64::INFINITY, |usage| usage.of(resource));
        let costs: Vec<_> = legs.iter().map(|legs| legs.map(cost)).collect();
        let cheapest_of_each_site = (costs.iter())
            .filter_map(|costs| costs.iter().copied().filter(|c| c.is_finite()).reduce(f64::min))
            .sorted_by(f64::total_cmp)
            .collect_vec();
        // Where there is no leg at all, any positive figure does.
        let ranked = |rank: usize| cheapest_of_each_site.get(rank).copied().unwrap_or(1.0);
        Ok(Self {
            lattice: lattice.clone(),
            resource,
            measurement: rover.measurement(),
            forbidden: lattice.pixels().map(|pixel| survey.forbidden.get(pixel) != 0).collect(),
            least_leg_cost: ranked(0),
            typical_leg_cost: ranked(cheapest_of_each_site.len() / 2),
            legs,
            costs,
            offsets,
        })
    }

    /// Its sites.
    pub fn lattice(&self) -> &Lattice {
        &self.lattice
    }

    /// What its costs count.
    pub fn resource(&self) -> Resource {
        self.resource
    }

    /// What the leg between two sites takes, if they are neighbours and it can be driven.
    pub fn leg(&self, from: Site, to: Site) -> Option<Usage> {
        let leads_there = |&heading: &usize| from.wrapping_add_signed(self.offsets[heading]) == to;
        (0..8).filter(leads_there).find_map(|heading| self.legs[from][heading])
    }

    /// What one measurement takes.
    pub fn measurement(&self) -> Usage {
        self.measurement
    }

    pub(super) fn is_forbidden(&self, site: Site) -> bool {
        self.forbidden[site]
    }

    #[inline]
    pub(super) fn measure_cost(&self) -> f64 {
        self.measurement.of(self.resource)
    }

    pub(super) fn least_leg_cost(&self) -> f64 {
        self.least_leg_cost
    }

    /// The median over the sites of the cheapest leg from each.
    pub(super) fn typical_leg_cost(&self) -> f64 {
        self.typical_leg_cost
    }

    /// Infinite where there is no leg.
    pub(super) fn leg_cost(&self, from: Site, to: Site) -> f64 {
        self.legs_from(from).find(|leg| leg.0 == to).map_or(f64::INFINITY, |leg| leg.1)
    }

    pub(super) fn drive_cost(&self, walk: &[Site]) -> f64 {
        walk.windows(2).fold(0.0, |cost, leg| cost + self.leg_cost(leg[0], leg[1]))
    }

    /// Where the leg on one of the eight headings ends, and its cost.
    #[inline]
    pub(super) fn leg_on(&self, site: Site, heading: usize) -> Option<(Site, f64)> {
        let cost = self.costs[site][heading];
        (cost < f64::INFINITY).then(|| (site.wrapping_add_signed(self.offsets[heading]), cost))
    }

    /// Each neighbour that can be driven to, and the cost.
    pub(super) fn legs_from(&self, site: Site) -> impl Iterator<Item = (Site, f64)> {
        (0..8).filter_map(move |heading| self.leg_on(site, heading))
    }

    /// Each neighbour that can be driven from, and the cost. A leg is open both ways or neither.
    pub(super) fn legs_into(&self, site: Site) -> impl Iterator<Item = (Site, f64)> {
        (0..8).filter_map(move |heading| {
            let (other, _) = self.leg_on(site, heading)?;
            Some((other, self.costs[other][(heading + HALF_TURN) % 8]))
        })
    }
}

impl Survey<'_> {
    /// What a leg takes there and back, unless it is blocked. `to` is not above `from`.
    fn both_ways(&self, from: Pixel, to: Pixel, rover: &Rover) -> Result<Option<[Usage; 2]>> {
        let is_forbidden = |strip| self.forbidden.spans(strip).next().is_some();
        if !self.forbidden.is_empty() && touched_strips(from, to).any(is_forbidden) {
            return Ok(None);
        }
        let length_m = (self.distance_m)(from.centre(), to.centre());
        if length_m == 0.0 {
            return Err(Error::invalid(format!("sites {from} and {to} are at the same place")));
        }
        // A position off the edge of the map projection has no distance to anywhere.
        if !length_m.is_finite() {
            return Ok(None);
        }
        let heights_m = match self.profile {
            Some(profile) => profile(from.centre(), to.centre())?,
            None => Vec::new(),
        };
        let run_m = length_m / (heights_m.len().max(2) - 1) as f64;
        let greatest_rise_m = run_m * rover.max_slope_deg.to_radians().tan();
        let (mut climb_m, mut descent_m) = (0.0, 0.0);
        for pair in heights_m.windows(2) {
            let rise_m = f64::from(pair[1]) - f64::from(pair[0]);
            if rise_m.is_nan() || rise_m.abs() > greatest_rise_m {
                return Ok(None);
            }
            climb_m += rise_m.max(0.0);
            descent_m -= rise_m.min(0.0);
        }
        let there = rover.drive(length_m, climb_m, descent_m);
        Ok(Some([there, rover.drive(length_m, descent_m, climb_m)]))
    }
}

/// Row by row, the pixels that the line between two centres touches, if only at a corner.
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
