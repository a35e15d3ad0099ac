//! Lays sites out on real ground, and links them round its obstacles.

mod chain;
mod spread;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use chain::Chain;
use itertools::Itertools;
use rayon::prelude::*;

use super::ground::{LegStyle, Link};
use super::{Ground, Lattice, Problem, Request, Site, Sites};
use crate::geo::Pixel;
use crate::raster::Labels;
use crate::terrain::{DriveGrid, Position};
use crate::work::Progress;
use crate::{Error, Result};

/// What decides where the sites are.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// The even spread that sites keep to where the ground lets them.
    pub lattice: Lattice,
    /// Each region that can be driven to gets a site.
    pub regions: Labels,
    /// Its places are sites, and so are points along its cheapest route. The budget plays no part.
    pub request: Option<Request>,
    /// The points of a drawn route, which then takes the place of the cheapest.
    pub via: Vec<Pixel>,
    /// Those of these that can be driven to are sites.
    pub targets: Vec<Pixel>,
    /// What the request's stops are called, where they have names.
    pub names: Vec<(Pixel, String)>,
    /// Whether only the places above are to be measured.
    pub is_targets_only: bool,
    /// Whether the traverse takes several days, and so needs sites all along its way.
    pub has_nights: bool,
    /// Whether the sites are just the lattice's and the start, with straight legs between them.
    pub is_papers: bool,
}

/// Sites with a neighbour in common are linked too if they are at most this many steps apart.
const NEAR_STEPS: f64 = 1.3;
/// Such a link is given up if it must stray farther than this share of its length.
const NEAR_DETOUR: f64 = 0.4;

impl Layout {
    /// Sites all over the ground, for no request in particular.
    pub fn even(lattice: Lattice, regions: Labels) -> Self {
        Self {
            lattice,
            regions,
            request: None,
            via: Vec::new(),
            targets: Vec::new(),
            names: Vec::new(),
            is_papers: false,
            is_targets_only: false,
            has_nights: false,
        }
    }

    /// The paper's lattice and legs, with a start that may lie between its points.
    pub fn papers(lattice: Lattice, start: Option<Pixel>) -> Self {
        let request = start.map(|start| Request::between(start, start));
        Self { request, is_papers: true, ..Self::even(lattice, Labels::new(0, 0)) }
    }

    /// Fails if the request names a place that cannot be driven to, saying what would do.
    pub fn ground(&self, grid: Arc<DriveGrid>, progress: &Progress) -> Result<Ground> {
        if self.is_papers {
            let start = self.request.as_ref().map(|request| request.start);
            return Ground::on_lattice(grid, &self.lattice, start, progress);
        }
        let Some(request) = &self.request else {
            let mut sites = Sites::at(&self.lattice, []);
            self.fill(&mut sites, &[], &|at| grid.is_drivable(at));
            return link(grid, sites, 0, Vec::new(), LegStyle::AsLinked, progress);
        };
        let reachable = grid.reachable_from(request.start.centre());
        let can_host = |at: Position| reachable.contains(at);
        if !request.places().map(Pixel::centre).all(can_host) {
            drop(reachable);
            return Err(Error::invalid(self.refusal(request, &grid, progress)?));
        }
        let via = self.via.iter().copied().filter(|point| can_host(point.centre())).collect_vec();
        let targets = self.targets.iter().copied().filter(|at| can_host(at.centre()));
        let mut sites =
            Sites::at(&self.lattice, request.places().chain(via.clone()).chain(targets));
        let given = sites.count();

        let between = if !via.is_empty() {
            via
        } else if request.stops.len() < 2 {
            request.stops.clone()
        } else {
            // The order of the stops needs costs, so the ground is linked once without the route.
            let mut sites = sites.clone();
            self.fill(&mut sites, &[], &can_host);
            let draft = link(grid.clone(), sites, given, Vec::new(), LegStyle::AsLinked, progress)?;
            let problem = Problem::on_any_budget(&draft, request)?;
            problem.course.stop_sites().map(|site| draft.sites().pixel(site)).collect()
        };
        let route = [request.start].into_iter().chain(between).chain(request.goal).dedup();
        let ends = route.tuple_windows().unique_by(|&(a, b): &(Pixel, Pixel)| (a.min(b), a.max(b)));
        let paths = (ends.collect_vec().into_par_iter())
            .map(|(from, to)| grid.cheapest_path(from.centre(), to.centre(), progress))
            .collect::<Result<Vec<_>>>()?;
        let chain = |path: &Vec<Position>| match self.is_filled() {
            true => Chain::along(path, &mut sites, &grid),
            false => Chain::whole(path, &mut sites),
        };
        let chains = paths.iter().flatten().map(chain).collect_vec();

        let on_route = sites.pixels().skip(given).collect_vec();
        self.fill(&mut sites, &on_route, &can_host);
        drop(reachable);
        let style = if self.has_nights { LegStyle::Straightened } else { LegStyle::WithShortcuts };
        link(grid, sites, given, chains, style, progress)
    }

    /// Whether it needs sites that no one has asked for, to measure or to spend a night at.
    fn is_filled(&self) -> bool {
        let ends_anywhere = self.request.as_ref().is_some_and(|request| request.goal.is_none());
        !self.is_targets_only || self.has_nights || ends_anywhere
    }

    /// Adds the sites that no one has asked for by name.
    fn fill(
        &self,
        sites: &mut Sites,
        on_route: &[Pixel],
        can_host: &(dyn Fn(Position) -> bool + Sync),
    ) {
        if self.is_filled() {
            spread::over_lattice(sites, on_route, can_host);
        }
        if !self.is_targets_only {
            spread::into_regions(sites, &self.regions, can_host);
        }
    }

    /// Why some place of a request cannot be driven to, and what would do.
    fn refusal(&self, request: &Request, grid: &DriveGrid, progress: &Progress) -> Result<String> {
        let places = request.places().map(Pixel::centre).collect_vec();
        let steepest = grid.with_slope_limit(90.0, progress)?;
        let Some(at) = steepest.first_unreachable(&places) else {
            drop(steepest);
            let at = grid.first_unreachable(&places).unwrap_or(places[0]);
            let (place, limit_deg) = (self.name(request, at), grid.surface().rover.max_slope_deg);
            let remedy = format!(
                "a slope limit of {}° would do",
                grid.least_slope_limit_deg(&places, progress)?
            );
            return Ok(match grid.is_drivable(at) {
                true => format!(
                    "no drivable way leads to {place} within the slope limit of {limit_deg}°; {remedy}"
                ),
                false => format!(
                    "{place} is on undrivable ground, as a vehicle there {}: move it, or {remedy}",
                    grid.why_undrivable(at)
                ),
            });
        };
        let place = self.name(request, at);
        Ok(match steepest.is_drivable(at) {
            true => format!(
                "no drivable way leads to {place}, at any slope limit: keep-out zones or missing data cut it off from the start"
            ),
            false => format!(
                "{place} is on undrivable ground, as a vehicle there {}: move it",
                steepest.why_undrivable(at)
            ),
        })
    }

    fn name(&self, request: &Request, at: Position) -> String {
        let pixel = Pixel::containing(at);
        match self.names.iter().find(|target| target.0 == pixel) {
            _ if pixel == request.start => format!("the start at {pixel}"),
            _ if Some(pixel) == request.goal => format!("the goal at {pixel}"),
            Some((_, name)) => format!("the target \"{name}\" at {pixel}"),
            None => format!("the required stop at {pixel}"),
        }
    }
}

/// Links neighbouring sites. The first `given` of them were asked for by name.
fn link(
    grid: Arc<DriveGrid>,
    sites: Sites,
    given: usize,
    chains: Vec<Chain>,
    style: LegStyle,
    progress: &Progress,
) -> Result<Ground> {
    let meeting = match &chains[..] {
        [only] if only.sites().count() == sites.count() => Vec::new(),
        _ => grid.neighbouring_sites(sites.positions(), progress)?,
    };
    let mut neighbours = vec![Vec::new(); sites.count()];
    for &[a, b] in &meeting {
        neighbours[a].push(b);
        neighbours[b].push(a);
    }
    let is_near = |&[a, b]: &[Site; 2]| {
        b < given || sites.offset(a, b).iter().all(|steps| steps.abs() <= NEAR_STEPS)
    };
    let sharing = neighbours.iter().flat_map(|around| around.iter().array_combinations());
    let sharing: BTreeSet<_> = sharing
        .map(|[&a, &b]| [a.min(b), a.max(b)])
        .filter(|pair| is_near(pair) && meeting.binary_search(pair).is_err())
        .collect();

    // A link past a site of the cheapest route would let a walk along it skip that site.
    let chains_of: HashMap<Site, Vec<usize>> = (chains.iter().enumerate())
        .flat_map(|(index, chain)| chain.sites().map(move |site| (site, index)))
        .into_group_map();
    let is_chained = |[a, b]: [Site; 2]| {
        let both = chains_of.get(&a).zip(chains_of.get(&b));
        both.is_some_and(|(of_a, of_b)| of_a.iter().any(|chain| of_b.contains(chain)))
    };
    let pairs = meeting.iter().map(|&pair| (pair, f64::INFINITY));
    let pairs = pairs.chain(sharing.into_iter().map(|pair| (pair, NEAR_DETOUR)));
    let pairs = pairs.filter(|&(pair, _)| !is_chained(pair)).collect_vec();

    progress.begin(pairs.len());
    let linked = |(ends, most_detour): ([Site; 2], f64)| {
        let [from, to] = ends.map(|site| sites.positions()[site]);
        let path = grid.short_path(from, to, most_detour, progress)?;
        progress.advance(1).map(|()| path.map(|path| Link::along(&grid, ends, &path)))
    };
    let links = pairs.into_par_iter().map(linked).collect::<Result<Vec<_>>>()?;
    let mut seen = HashSet::new();
    let pieces = chains.iter().flat_map(|chain| &chain.pieces);
    let on_route = pieces
        .filter(|([a, b], _)| seen.insert([*a.min(b), *a.max(b)]))
        .map(|(ends, line)| Link { is_on_route: true, ..Link::along(&grid, *ends, line) });
    let links = links.into_iter().flatten().chain(on_route).collect();
    Ground::new(grid, sites, links, style)
}
