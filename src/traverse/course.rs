use std::sync::Arc;

use itertools::Itertools;
use ndarray::Array2;

use super::field::Field;
use super::orienteering::Orienteering;
use super::{Ground, Site};

/// The places that a walk must still reach, in order: stops, and last the goal.
///
/// A walk's *stage* is the index of the target that it is heading for.
#[derive(Clone, Debug)]
pub struct Course {
    targets: Vec<Destination>,
    /// The cheapest drive from each target through those after it.
    onward_costs: Vec<f64>,
}

/// A place to reach, with the cost of reaching it from everywhere.
#[derive(Clone, Debug)]
pub struct Destination {
    /// `None` for a goal that may be any of many sites.
    pub site: Option<Site>,
    pub field: Arc<Field>,
}

impl Destination {
    /// Drives that cost more than `limit` count as impossible.
    pub fn at(ground: &Ground, site: Site, limit: f64) -> Self {
        let field = Field::towards(ground, site, |_, cost| cost <= limit);
        Self { site: Some(site), field: Arc::new(field) }
    }

    /// Any site that is no steeper than `slope_deg`.
    pub fn level_ground(ground: &Ground, slope_deg: f64) -> Self {
        let level = (0..ground.sites().count()).filter(|&site| ground.slope_deg(site) <= slope_deg);
        Self { site: None, field: Arc::new(Field::towards_any(ground, level)) }
    }
}

impl Course {
    /// Through the stops in the order given.
    pub fn new(stops: impl IntoIterator<Item = Destination>, goal: Destination) -> Self {
        let targets = stops.into_iter().chain([goal]).collect_vec();
        let mut onward_costs = vec![0.0; targets.len()];
        for stage in (1..targets.len()).rev() {
            let stop = targets[stage - 1].site.expect("only the goal may be anywhere");
            onward_costs[stage - 1] = targets[stage].field[stop] + onward_costs[stage];
        }
        Self { targets, onward_costs }
    }

    /// Through the stops in the cheapest order, or in a good one if they are many.
    pub fn cheapest(start: Site, stops: &[Destination], goal: Destination) -> Self {
        // The start comes first, then the stops, and last the goal.
        let origins =
            [start].into_iter().chain(stops.iter().filter_map(|stop| stop.site)).collect_vec();
        let last = origins.len();
        let cost = |from: usize, to: usize| stops.get(to - 1).unwrap_or(&goal).field[origins[from]];
        let costs = Array2::from_shape_fn((last + 1, last + 1), |(from, to)| match (from, to) {
            _ if from == to => 0.0,
            _ if to == 0 || from == last => cost(to, from),
            _ => cost(from, to),
        });
        let problem = Orienteering {
            costs: costs.view(),
            start: 0,
            goal: Some(last),
            required: &(1..last).collect_vec(),
            visit_cost: 0.0,
            budget: f64::INFINITY,
            group_of: &vec![None; last + 1],
            increments: &[],
        };
        Self::new(problem.cheapest_order().into_iter().map(|place| stops[place - 1].clone()), goal)
    }

    /// The stops that `walk` passes, in the order in which it first does, and then `goal`.
    pub fn along(&self, walk: &[Site], goal: Destination) -> Self {
        let passed = |stop: &Destination| walk.iter().position(|&site| Some(site) == stop.site);
        let stops = self.stops().iter().filter(|stop| passed(stop).is_some());
        Self::new(stops.sorted_by_key(|stop| passed(stop)).cloned(), goal)
    }

    pub fn targets(&self) -> &[Destination] {
        &self.targets
    }

    pub fn stops(&self) -> &[Destination] {
        &self.targets[..self.targets.len() - 1]
    }

    pub fn stop_sites(&self) -> impl Iterator<Item = Site> {
        self.stops().iter().filter_map(|stop| stop.site)
    }

    pub fn goal(&self) -> &Destination {
        &self.targets[self.targets.len() - 1]
    }

    /// The stage of a walk that was at `stage` and has come to `site`.
    #[inline]
    pub fn stage_at(&self, stage: usize, site: Site) -> usize {
        stage
            + usize::from(stage + 1 < self.targets.len() && self.targets[stage].site == Some(site))
    }

    /// The cheapest drive that completes a walk; 0 exactly when the walk may end where it is.
    #[inline]
    pub fn cost_to_finish(&self, stage: usize, site: Site) -> f64 {
        self.targets[stage].field[site] + self.onward_costs[stage]
    }

    /// The legs that begin a cheapest completion.
    pub fn descents(
        &self,
        ground: &Ground,
        stage: usize,
        site: Site,
    ) -> impl Iterator<Item = (Site, f64)> {
        self.targets[stage].field.descents(ground, site)
    }
}
