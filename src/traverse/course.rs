use std::sync::Arc;

use itertools::Itertools;

use super::field::Field;
use super::{Ground, Site};

/// Up to this many stops, every order is tried.
const MOST_STOPS_ORDERED_EXACTLY: usize = 8;

/// The places that a walk must still reach, in order: stops, and last the goal.
///
/// A walk's *stage* is the index of the target that it is heading for.
#[derive(Clone, Debug)]
pub struct Course {
    targets: Vec<Target>,
    /// The cheapest drive from each target through those after it.
    onward_costs: Vec<f64>,
}

/// A place to reach, with the cost of reaching it from everywhere.
#[derive(Clone, Debug)]
pub struct Target {
    /// `None` for a goal that may be anywhere.
    pub site: Option<Site>,
    pub field: Arc<Field>,
}

impl Target {
    /// Drives that cost more than `limit` count as impossible.
    pub fn new(ground: &Ground, site: Option<Site>, limit: f64) -> Self {
        let field = match site {
            Some(site) => Field::towards(ground, site, |_, cost| cost <= limit),
            None => Field::zero(ground),
        };
        Self { site, field: Arc::new(field) }
    }
}

impl Course {
    /// Through the stops in the order given.
    pub fn new(stops: impl IntoIterator<Item = Target>, goal: Target) -> Self {
        let targets = stops.into_iter().chain([goal]).collect_vec();
        let mut onward_costs = vec![0.0; targets.len()];
        for stage in (1..targets.len()).rev() {
            let stop = targets[stage - 1].site.expect("only the goal may be anywhere");
            onward_costs[stage - 1] = targets[stage].field[stop] + onward_costs[stage];
        }
        Self { targets, onward_costs }
    }

    /// Through the stops in the cheapest order, or in a good one if they are many.
    pub fn cheapest(start: Site, stops: &[Target], goal: Target) -> Self {
        let cost = |order: &Vec<&Target>| {
            let (mut at, mut cost) = (start, 0.0);
            for target in order.iter().copied().chain([&goal]) {
                cost += target.field[at];
                at = target.site.unwrap_or(at);
            }
            cost
        };
        let by_cost = |a: &Vec<&Target>, b: &Vec<&Target>| cost(a).total_cmp(&cost(b));
        let mut order = stops.iter().collect_vec();
        if stops.len() <= MOST_STOPS_ORDERED_EXACTLY {
            order = stops.iter().permutations(stops.len()).min_by(by_cost).unwrap_or(order);
        } else {
            while let Some(better) =
                reorderings(&order).min_by(by_cost).filter(|other| cost(other) < cost(&order))
            {
                order = better;
            }
        }
        Self::new(order.into_iter().cloned().collect_vec(), goal)
    }

    /// The stops that `walk` passes, in the order in which it first does, and then `goal`.
    pub fn along(&self, walk: &[Site], goal: Target) -> Self {
        let passed = |stop: &Target| walk.iter().position(|&site| Some(site) == stop.site);
        let stops = self.stops().iter().filter(|stop| passed(stop).is_some());
        Self::new(stops.sorted_by_key(|stop| passed(stop)).cloned(), goal)
    }

    pub fn targets(&self) -> &[Target] {
        &self.targets
    }

    pub fn stops(&self) -> &[Target] {
        &self.targets[..self.targets.len() - 1]
    }

    pub fn stop_sites(&self) -> impl Iterator<Item = Site> {
        self.stops().iter().filter_map(|stop| stop.site)
    }

    pub fn goal(&self) -> &Target {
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

/// The orders that reversing one stretch, or moving one item to its other end, makes of `order`.
fn reorderings<T: Copy>(order: &[T]) -> impl Iterator<Item = Vec<T>> {
    let changes: [fn(&mut [T]); 3] = [<[T]>::reverse, |s| s.rotate_left(1), |s| s.rotate_right(1)];
    let stretches = (0..order.len()).flat_map(|last| (0..last).map(move |first| first..=last));
    stretches.cartesian_product(changes).map(|(stretch, change)| {
        let mut changed = order.to_vec();
        change(&mut changed[stretch]);
        changed
    })
}
