//! Routes that a scientist draws.

use itertools::Itertools;

use super::field::Field;
use super::planner::Task;
use super::{Ground, Objective, Problem, Settings, Site, Waypoint};
use crate::Result;
use crate::geo::Pixel;
use crate::work::Progress;

impl Problem<'_> {
    /// The route from the start through the sites at `via`, in order, to the goal.
    ///
    /// It takes the cheapest way between them, leaves out those that it cannot reach, and turns
    /// aside for the required stops. It may well exceed the budget.
    pub fn sketch(
        &self,
        via: &[Pixel],
        objective: &Objective,
        progress: &Progress,
    ) -> Result<Vec<Waypoint>> {
        let ground = self.ground;
        let from_start = Field::outwards(ground, self.start, |_, _| true);
        let via = via
            .iter()
            .filter_map(|&pixel| ground.sites().site(pixel))
            .filter(|&site| from_start[site].is_finite());
        let mut walk =
            ground.walk_through([self.start].into_iter().chain(via).chain(self.course.goal().site));
        for (stop, target) in self.course.stop_sites().zip(self.course.stops()) {
            progress.check()?;
            let costs = walk.iter().map(|&site| target.field[site]);
            let nearest = costs.position_min_by(f64::total_cmp).expect("it has a start");
            walk.insert(nearest + 1, stop);
            walk = ground.walk_through(walk.into_iter().chain(self.course.goal().site));
        }
        // A free goal is on level ground too.
        let onwards =
            |&site: &Site| Some(self.course.goal().field.descents(ground, site).next()?.0);
        walk.extend(std::iter::successors(onwards(&walk[walk.len() - 1]), onwards));
        let gains = objective.scores_at(walk.iter().copied().unique(), progress)?;
        let visits = Task::new(self, &gains, Settings::default(), progress).visits(&walk);
        Ok(visits.into_iter().map(|visit| visit.waypoint(ground.sites())).collect())
    }
}

impl Ground {
    /// Joins sites that can all reach each other by cheapest drives.
    pub(super) fn walk_through(&self, sites: impl IntoIterator<Item = Site>) -> Vec<Site> {
        let mut walk: Vec<Site> = Vec::new();
        for site in sites.into_iter().dedup() {
            match walk.last() {
                Some(&last) if self.leg_cost(last, site).is_infinite() => {
                    walk.extend(self.cheapest_walk(last, site))
                }
                _ => walk.push(site),
            }
        }
        walk
    }

    /// The sites after `from` on the straightest of the cheapest ways.
    pub(super) fn cheapest_walk(&self, from: Site, to: Site) -> Vec<Site> {
        // Most drives are short, so the search is widened only as far as it must be.
        let limits =
            std::iter::successors(Some(4.0 * self.typical_leg_cost()), |limit| Some(4.0 * limit));
        let mut fields = limits.map(|limit| Field::towards(self, to, |_, cost| cost <= limit));
        let field = fields.find(|field| field[from].is_finite()).expect("the limits are endless");

        let [[x0, y0], [x1, y1]] = [from, to].map(|site| self.sites().positions()[site]);
        let aside = |site: Site| {
            let [x, y] = self.sites().positions()[site];
            ((x - x0) * (y1 - y0) - (y - y0) * (x1 - x0)).abs()
        };
        let onwards = |&site: &Site| {
            field
                .descents(self, site)
                .map(|(next, _)| next)
                .min_by(|&a, &b| aside(a).total_cmp(&aside(b)))
        };
        std::iter::successors(onwards(&from), onwards).collect()
    }
}
