use std::sync::Arc;

use itertools::{Itertools, iproduct};
use rayon::prelude::*;

use super::{Lattice, Site, Sites};
use crate::geo::Pixel;
use crate::terrain::{DriveGrid, Elevation, HALF_TURN, HEADINGS, Position, Resource, Usage};
use crate::work::Progress;
use crate::{Error, Result, Shared};

/// The sites, the legs that the rover can drive between them, and what each costs either way.
#[derive(Clone, Debug)]
pub struct Ground {
    grid: Arc<DriveGrid>,
    sites: Shared<Sites>,
    style: LegStyle,
    links: Vec<Link>,
    /// The legs from each site, one site after another.
    legs: Vec<Leg>,
    /// Where each site's legs begin, and where the last site's end.
    first_leg: Vec<usize>,
    /// For each site, the leg that serves best for each of the eight headings, packed for the
    /// search: where it ends, and its cost. That is infinite where there is none.
    by_heading: Vec<([u32; 8], [f64; 8])>,
    slopes_deg: Vec<f64>,
    /// The cheapest leg from each site that has one, in rising order.
    cheapest_legs: Vec<f64>,
    measure_cost: f64,
}

/// How a walk over the sites is driven.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LegStyle {
    /// Along the straight legs of a lattice, as in the paper.
    Lattice,
    /// Along its legs, which go round obstacles.
    AsLinked,
    /// From stop to stop by the cheapest path, past the sites between them.
    Straightened,
    /// The same, and any two sites in sight of each other have a leg for those who ask for it.
    WithShortcuts,
}

/// A drivable line between two sites.
#[derive(Clone, Debug)]
pub(super) struct Link {
    pub ends: [Site; 2],
    pub turns: Vec<Position>,
    /// There and back.
    pub usages: [Usage; 2],
    /// Whether it is part of the cheapest route.
    pub is_on_route: bool,
}

/// A link in one direction.
#[derive(Clone, Copy, Debug)]
struct Leg {
    to: u32,
    link: u32,
    cost: f64,
    cost_back: f64,
}

impl Link {
    /// `line` has both ends.
    pub fn along(grid: &DriveGrid, ends: [Site; 2], line: &[Position]) -> Self {
        let mut usages = [Usage::default(); 2];
        for (&from, &to) in line.iter().tuple_windows() {
            let [there, back] = grid.surface().usage_both_ways(from, to);
            usages[0] += there;
            usages[1] += back;
        }
        Self { ends, turns: line[1..line.len() - 1].to_vec(), usages, is_on_route: false }
    }
}

impl Ground {
    /// The paper's world: every point of a lattice is a site, with a straight leg to each of the
    /// eight around it if that can be driven. A start between them is joined to those near it.
    pub fn on_lattice(
        grid: Arc<DriveGrid>,
        lattice: &Lattice,
        start: Option<Pixel>,
        progress: &Progress,
    ) -> Result<Self> {
        if let Elevation::AlongLegs(slopes) = &grid.surface().elevation
            && (slopes.step != lattice.step() || !lattice.is_in_step_with(slopes.first))
        {
            return Err(Error::invalid(
                "this hypothesis map knows the terrain between its own sites only: for other sites, export it again from the whole mission",
            ));
        }
        let mut sites = Sites::of_lattice(lattice);
        let mut pairs = iproduct!(0..lattice.sites(), &HEADINGS[..HALF_TURN])
            .filter_map(|(site, &heading)| Some([site, lattice.beside(site, heading)?]))
            .collect_vec();
        let off_lattice = start.filter(|&start| !lattice.is_site(start));
        if let Some(start) = off_lattice {
            let (site, nearest) = (sites.add(start), lattice.nearest_site(start));
            let around =
                HEADINGS.into_iter().filter_map(|heading| lattice.beside(nearest, heading));
            pairs.extend(around.chain([nearest]).map(|other| [other, site]));
        }
        let straight = |ends: [Site; 2]| {
            let line @ [from, to] = ends.map(|site| sites.positions()[site]);
            grid.is_clear(from, to).then(|| Link::along(&grid, ends, &line))
        };
        let links = pairs.into_par_iter().filter_map(straight).collect();
        progress.check()?;
        let ground = Self::new(grid, sites, links, LegStyle::Lattice)?;
        match off_lattice.filter(|_| ground.legs_from(lattice.sites()).next().is_none()) {
            Some(start) => Err(Error::invalid(format!(
                "the rover at {start} cannot drive straight to any site around it, because of a keep-out zone, or ground that is steep or unknown: move the start"
            ))),
            None => Ok(ground),
        }
    }

    pub(super) fn new(
        grid: Arc<DriveGrid>,
        sites: Sites,
        mut links: Vec<Link>,
        style: LegStyle,
    ) -> Result<Self> {
        // A position off the edge of the map projection has no distance to anywhere.
        links.retain(|link| link.usages[0].length_m.is_finite());
        if let Some(link) = links.iter().find(|link| link.usages[0].length_m == 0.0) {
            let [from, to] = link.ends.map(|site| sites.pixel(site));
            return Err(Error::invalid(format!("sites {from} and {to} are at the same place")));
        }
        let resource = grid.resource();
        let mut legs_by_site = vec![Vec::new(); sites.count()];
        for (link, Link { ends, usages, .. }) in (0..).zip(&links) {
            for way in [0, 1] {
                let [cost, cost_back] = [way, 1 - way].map(|way| usages[way].of(resource));
                legs_by_site[ends[way]].push(Leg {
                    to: ends[1 - way] as u32,
                    link,
                    cost,
                    cost_back,
                });
            }
        }
        let by_heading = (legs_by_site.par_iter_mut().enumerate())
            .map(|(site, legs)| sort_by_heading(legs, |leg| sites.offset(site, leg.to as Site)))
            .collect();
        let cheapest = |legs: &Vec<Leg>| legs.iter().map(|leg| leg.cost).reduce(f64::min);
        let ends = legs_by_site.iter().scan(0, |end, legs| {
            *end += legs.len();
            Some(*end)
        });
        let surface = grid.surface();
        Ok(Self {
            first_leg: [0].into_iter().chain(ends).collect(),
            cheapest_legs: legs_by_site
                .iter()
                .filter_map(cheapest)
                .sorted_by(f64::total_cmp)
                .collect(),
            legs: legs_by_site.concat(),
            slopes_deg: sites.positions().par_iter().map(|&at| surface.tilt_deg(at)).collect(),
            measure_cost: surface.rover.measurement().of(resource),
            sites: sites.into(),
            by_heading,
            links,
            style,
            grid,
        })
    }

    /// Where the rover may drive.
    pub fn grid(&self) -> &Arc<DriveGrid> {
        &self.grid
    }

    /// Where it may stop.
    pub fn sites(&self) -> &Shared<Sites> {
        &self.sites
    }

    /// What its costs count.
    pub fn resource(&self) -> Resource {
        self.grid.resource()
    }

    /// What the leg between two sites takes, if there is one.
    pub fn leg(&self, from: Site, to: Site) -> Option<Usage> {
        match self.link(from, to) {
            Some(link) => Some(link.usages[usize::from(link.ends[0] != from)]),
            None => self.shortcut(from, to).map(|[there, _]| there),
        }
    }

    /// The tilt of a rover that stands at a site.
    pub fn slope_deg(&self, site: Site) -> f64 {
        self.slopes_deg[site]
    }

    /// What one measurement takes.
    pub fn measurement(&self) -> Usage {
        self.grid.surface().rover.measurement()
    }

    pub(super) fn style(&self) -> LegStyle {
        self.style
    }

    pub(super) fn is_on_route(&self, from: Site, to: Site) -> bool {
        self.link(from, to).is_some_and(|link| link.is_on_route)
    }

    /// Whether every leg has a heading of its own.
    pub(super) fn is_regular(&self) -> bool {
        self.style == LegStyle::Lattice && self.sites.count() == self.sites.lattice().sites()
    }

    /// What the straight drive between two sites takes there and back, if the ground has shortcuts
    /// and it is clear.
    pub(super) fn shortcut(&self, from: Site, to: Site) -> Option<[Usage; 2]> {
        let [a, b] = [from.min(to), from.max(to)].map(|site| self.sites.positions()[site]);
        let is_open =
            self.style == LegStyle::WithShortcuts && from != to && self.grid.is_clear(a, b);
        let [there, back] = is_open.then(|| self.grid.surface().usage_both_ways(a, b))?;
        Some(if from < to { [there, back] } else { [back, there] })
    }

    /// The line that the legs of a walk make, with both ends.
    pub(super) fn line(&self, walk: &[Site]) -> Vec<Position> {
        let mut line = vec![self.sites.positions()[walk[0]]];
        for (&from, &to) in walk.iter().tuple_windows() {
            match self.link(from, to) {
                Some(link) if link.ends[0] == from => line.extend(&link.turns),
                Some(link) => line.extend(link.turns.iter().rev()),
                None => {}
            }
            line.push(self.sites.positions()[to]);
        }
        line
    }

    #[inline]
    pub(super) fn measure_cost(&self) -> f64 {
        self.measure_cost
    }

    /// The cheapest leg from each site that has one, in rising order.
    pub(super) fn cheapest_legs(&self) -> &[f64] {
        &self.cheapest_legs
    }

    /// Where there is no leg at all, any positive figure does.
    pub(super) fn least_leg_cost(&self) -> f64 {
        self.cheapest_legs.first().copied().unwrap_or(1.0)
    }

    /// The median over the sites of the cheapest leg from each.
    pub(super) fn typical_leg_cost(&self) -> f64 {
        self.cheapest_legs.get(self.cheapest_legs.len() / 2).copied().unwrap_or(1.0)
    }

    /// What a drive along the lattice's longer side would cost on typical ground.
    pub(super) fn crossing_cost(&self) -> f64 {
        let (lattice, surface) = (self.sites.lattice(), self.grid.surface());
        let (rows, cols) = lattice.shape();
        if self.style == LegStyle::Lattice {
            return (rows.max(cols) - 1) as f64 * self.typical_leg_cost();
        }
        let [across_m, down_m] = surface.ruler.pixel_size_m(surface.area.middle());
        let side_m =
            (across_m * f64::from(surface.area.width)).max(down_m * f64::from(surface.area.height));
        let rate = |link: &Link| link.usages[0].of(self.resource()) / link.usages[0].length_m;
        let rates = self.links.iter().map(rate).sorted_by(f64::total_cmp).collect_vec();
        side_m * rates.get(rates.len() / 2).unwrap_or(&0.0)
    }

    /// Infinite unless the two are neighbours.
    pub(super) fn leg_cost(&self, from: Site, to: Site) -> f64 {
        self.legs_from(from).find(|leg| leg.0 == to).map_or(f64::INFINITY, |leg| leg.1)
    }

    pub(super) fn drive_cost(&self, walk: &[Site]) -> f64 {
        let cost = |leg: &[Site]| match self.leg_cost(leg[0], leg[1]) {
            f64::INFINITY => {
                self.leg(leg[0], leg[1]).map_or(f64::INFINITY, |usage| usage.of(self.resource()))
            }
            cost => cost,
        };
        walk.windows(2).map(cost).fold(0.0, |sum, cost| sum + cost)
    }

    /// Where the leg on one of the eight headings ends, and its cost.
    #[inline]
    pub(super) fn leg_on(&self, site: Site, heading: usize) -> Option<(Site, f64)> {
        let (ends, costs) = &self.by_heading[site];
        (costs[heading] < f64::INFINITY).then(|| (ends[heading] as Site, costs[heading]))
    }

    /// The cost of the leg to a site that lies on one of the eight headings.
    #[inline(always)]
    pub(super) fn cost_on_a_heading(&self, from: Site, to: Site) -> Option<f64> {
        let (ends, costs) = &self.by_heading[from];
        let matches = wide::u32x8::from(*ends).simd_eq(wide::u32x8::splat(to as u32));
        costs.get(matches.to_bitmask().trailing_zeros() as usize).copied()
    }

    /// Each neighbour that can be driven to, and the cost.
    #[inline]
    pub(super) fn legs_from(&self, site: Site) -> impl ExactSizeIterator<Item = (Site, f64)> {
        self.legs_of(site).iter().map(|leg| (leg.to as Site, leg.cost))
    }

    /// Each neighbour that can be driven from, and the cost. A leg is open both ways or neither.
    pub(super) fn legs_into(&self, site: Site) -> impl Iterator<Item = (Site, f64)> {
        self.legs_of(site).iter().map(|leg| (leg.to as Site, leg.cost_back))
    }

    #[inline]
    fn legs_of(&self, site: Site) -> &[Leg] {
        &self.legs[self.first_leg[site]..self.first_leg[site + 1]]
    }

    fn link(&self, from: Site, to: Site) -> Option<&Link> {
        let leg = self.legs_of(from).iter().find(|leg| leg.to as Site == to)?;
        Some(&self.links[leg.link as usize])
    }
}

/// Sorts a site's legs by the lattice's leg that each is most like, and gives the likest for each.
fn sort_by_heading(legs: &mut [Leg], offset: impl Fn(&Leg) -> [f64; 2]) -> ([u32; 8], [f64; 8]) {
    let likeness = |leg: &Leg| {
        let [x, y] = offset(leg);
        let along = |[across, down]: [f64; 2]| {
            (x * across + y * down) / (across * across + down * down).sqrt()
        };
        let headings = HEADINGS.map(|heading| heading.map(|offset| offset as f64));
        let heading = headings.map(along).into_iter().position_max_by(f64::total_cmp).unwrap_or(0);
        let [across, down] = headings[heading];
        (heading, ((x - across).powi(2) + (y - down).powi(2)).to_bits())
    };
    legs.sort_by_cached_key(likeness);
    let (mut ends, mut costs) = ([u32::MAX; 8], [f64::INFINITY; 8]);
    for leg in legs.iter().rev() {
        let (heading, _) = likeness(leg);
        (ends[heading], costs[heading]) = (leg.to, leg.cost);
    }
    (ends, costs)
}
