use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Index;

use super::{Ground, Site};

/// The cost of the cheapest drive between one site and every other; infinite where there is none.
#[derive(Clone, Debug)]
pub struct Field {
    costs: Vec<f64>,
    reached: Vec<Site>,
}

impl Field {
    /// The costs to `target`, over the sites at which `keep(site, cost)` holds.
    pub fn towards(ground: &Ground, target: Site, keep: impl Fn(Site, f64) -> bool) -> Self {
        Self::spread(ground, [target], |site| ground.legs_into(site), keep)
    }

    /// The costs from `origin`, over the sites at which `keep(site, cost)` holds.
    pub fn outwards(ground: &Ground, origin: Site, keep: impl Fn(Site, f64) -> bool) -> Self {
        Self::spread(ground, [origin], |site| ground.legs_from(site), keep)
    }

    /// The costs to the nearest of some sites.
    pub fn towards_any(ground: &Ground, targets: impl IntoIterator<Item = Site>) -> Self {
        Self::spread(ground, targets, |site| ground.legs_into(site), |_, _| true)
    }

    /// The sites with a finite cost, cheapest first.
    pub fn reached(&self) -> &[Site] {
        &self.reached
    }

    /// In a field towards a target, the legs from `site` that begin a cheapest way there.
    pub fn descents(&self, ground: &Ground, site: Site) -> impl Iterator<Item = (Site, f64)> {
        let on_the_way = move |&(next, cost): &(Site, f64)| self[next] + cost == self[site];
        ground.legs_from(site).filter(on_the_way)
    }

    /// Dijkstra's algorithm. Costs are never negative, so their bits sort as they do.
    fn spread<Legs: Iterator<Item = (Site, f64)>>(
        ground: &Ground,
        sources: impl IntoIterator<Item = Site>,
        legs: impl Fn(Site) -> Legs,
        keep: impl Fn(Site, f64) -> bool,
    ) -> Self {
        let mut costs = vec![f64::INFINITY; ground.sites().count()];
        let (mut reached, mut queue) = (Vec::new(), BinaryHeap::new());
        for source in sources {
            costs[source] = 0.0;
            queue.push(Reverse((0, source)));
        }
        while let Some(Reverse((bits, site))) = queue.pop() {
            if bits != costs[site].to_bits() {
                continue;
            }
            reached.push(site);
            for (other, leg_cost) in legs(site) {
                let cost = costs[site] + leg_cost;
                if cost < costs[other] && keep(other, cost) {
                    costs[other] = cost;
                    queue.push(Reverse((cost.to_bits(), other)));
                }
            }
        }
        Self { costs, reached }
    }
}

impl Index<Site> for Field {
    type Output = f64;

    #[inline]
    fn index(&self, site: Site) -> &f64 {
        &self.costs[site]
    }
}
