use itertools::{Itertools, izip};
use rayon::prelude::*;

use super::{Lattice, Relief, Reliefs, Resource, Rover, Site, Survey, Usage};
use crate::geo::Pixel;
use crate::work::Progress;
use crate::{Error, Result};

/// Columns and rows to each neighbour. The second half reverses the first, which never leads up.
pub(super) const HEADINGS: [[isize; 2]; 8] =
    [[1, 0], [0, 1], [1, 1], [-1, 1], [-1, 0], [0, -1], [-1, -1], [1, -1]];
pub(super) const HALF_TURN: usize = HEADINGS.len() / 2;

/// The legs that the rover can drive between neighbouring sites, and what each costs either way.
#[derive(Clone, Debug)]
pub struct Ground {
    lattice: Lattice,
    resource: Resource,
    measurement: Usage,
    forbidden: Vec<bool>,
    reliefs: Reliefs,
    approach: Option<Approach>,
    /// By site and heading; `None` where the way is blocked.
    legs: Vec<[Option<Usage>; 8]>,
    /// The budget's share of `legs`, packed for the planners; infinite where the way is blocked.
    costs: Vec<[f64; 8]>,
    /// What each heading adds to a site's number.
    offsets: [isize; 8],
    least_leg_cost: f64,
    typical_leg_cost: f64,
}

/// The drive to the lattice of a rover that stands between its sites.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Approach {
    /// Where the rover is.
    pub from: Pixel,
    /// The nearest site that it can drive straight to.
    pub to: Site,
    /// What that takes.
    pub usage: Usage,
}

impl Ground {
    /// Surveys every leg of the lattice.
    pub fn new(
        lattice: &Lattice,
        survey: Survey<'_>,
        rover: Rover,
        resource: Resource,
        progress: &Progress,
    ) -> Result<Self> {
        Self::with_reliefs(lattice, survey, survey.reliefs(lattice, progress)?, rover, resource)
    }

    /// The same with the terrain along the legs known already.
    pub fn with_reliefs(
        lattice: &Lattice,
        survey: Survey<'_>,
        reliefs: Reliefs,
        rover: Rover,
        resource: Resource,
    ) -> Result<Self> {
        rover.check()?;
        let survey_site = |site: Site| {
            let mut ways = [None; HALF_TURN];
            let around = reliefs.get(site).copied().unwrap_or_default();
            for (way, heading, relief) in izip!(&mut ways, HEADINGS, around) {
                if let Some(other) = lattice.beside(site, heading) {
                    *way = survey.both_ways(
                        lattice.pixel(site),
                        lattice.pixel(other),
                        relief,
                        &rover,
                    )?;
                }
            }
            Ok(ways)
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
            reliefs,
            approach: None,
            legs,
            costs,
            offsets,
        })
    }

    /// The same ground with a way onto it from where the rover stands, unless that is a site.
    pub fn approached_from(self, from: Pixel, survey: Survey<'_>, rover: Rover) -> Result<Self> {
        if self.lattice.is_site(from) {
            return Ok(self);
        }
        let nearest = self.lattice.nearest_site(from);
        let around =
            HEADINGS.into_iter().filter_map(|heading| self.lattice.beside(nearest, heading));
        let mut approaches = Vec::new();
        for to in [nearest].into_iter().chain(around) {
            let site = self.lattice.pixel(to);
            let ways = survey.both_ways(from, site, survey.relief(from, site)?, &rover)?;
            approaches.extend(ways.map(|[usage, _]| Approach { from, to, usage }));
        }
        let shortest =
            approaches.into_iter().min_by(|a, b| a.usage.length_m.total_cmp(&b.usage.length_m));
        let stranded = || {
            Error::invalid(format!(
                "the rover at {from} cannot drive straight to any site around it, because of a keep-out zone, missing data or a steep slope: move the start"
            ))
        };
        Ok(Self { approach: Some(shortest.ok_or_else(stranded)?), ..self })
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

    /// The terrain along all legs.
    pub fn reliefs(&self) -> &Reliefs {
        &self.reliefs
    }

    /// The terrain between two neighbouring sites.
    pub fn relief(&self, from: Site, to: Site) -> Relief {
        let leads_there =
            |&heading: &usize| self.lattice.beside(from, HEADINGS[heading]) == Some(to);
        match (0..8).find(leads_there).filter(|_| !self.reliefs.is_empty()) {
            Some(heading) if heading < HALF_TURN => self.reliefs[from][heading],
            Some(heading) => self.reliefs[to][heading - HALF_TURN].reversed(),
            None => Relief::default(),
        }
    }

    /// How steep the ground is under a rover that stands at a site.
    pub fn slope_deg(&self, site: Site) -> f64 {
        let around = HEADINGS.into_iter().filter_map(|heading| self.lattice.beside(site, heading));
        let steepest_cdeg = around.map(|other| self.relief(site, other).ends_cdeg[0]).max();
        f64::from(steepest_cdeg.unwrap_or(0)) / 100.0
    }

    /// The way onto the lattice from a start that lies off it.
    pub(super) fn approach(&self, start: Pixel) -> Option<Approach> {
        self.approach.filter(|approach| approach.from == start)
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
