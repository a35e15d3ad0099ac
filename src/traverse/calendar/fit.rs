//! Makes the routes of planners, which know nothing of days, fit them.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use itertools::Itertools;

use super::{Calendar, Cut};
use crate::Result;
use crate::traverse::course::Course;
use crate::traverse::field::Field;
use crate::traverse::gains::Tally;
use crate::traverse::{Objective, Problem, Score, Site, Waypoint};
use crate::work::Progress;

/// Days end short of their share of the budget, so planners are also tried on less than all of it.
const SHARES_OF_BUDGET: [f64; 4] = [1.0, 0.95, 0.89, 0.8];

/// The most nights from which the rest of a traverse is planned again.
const MOST_REPLANS: usize = 6;

impl Calendar {
    /// A route that fits the days, made of those that `plan` gives. It finds one if any route does,
    /// with the stops in the planner's order; otherwise it gives one that does not.
    pub fn fit(
        &self,
        problem: &Problem<'_>,
        objective: &Objective,
        mut plan: impl FnMut(&Problem<'_>, &Objective) -> Result<Vec<Waypoint>>,
        progress: &Progress,
    ) -> Result<Vec<Waypoint>> {
        let score_bits = |route: &[Waypoint]| {
            Score::of_walk(route, problem, objective, progress).map(|score| score.score_bits)
        };
        let measured = |part: &[Waypoint]| {
            part.iter().filter(|stop| stop.measure).map(|stop| stop.pixel).collect_vec()
        };
        let ground = problem.ground;
        if self.days == 1 {
            return plan(problem, objective);
        }
        let mut route = self.fit_whole(problem, objective, &mut plan, progress)?;
        // Only once the first days are settled is it known what they leave for the others.
        for days_past in (1..self.days).step_by(self.days.div_ceil(MOST_REPLANS)) {
            let nights = self.nights(&route, problem).unwrap_or_default();
            let Some(&night) = nights.get(days_past - 1) else { break };
            let (head, tail) = route.split_at(night + 1);
            let rest = problem.rest(
                days_past as f64 * self.daily_budget(problem),
                ground.site_of(&head[night]),
                &tail
                    .iter()
                    .filter(|stop| stop.measure)
                    .map(|stop| ground.site_of(stop))
                    .collect_vec(),
            );
            let later = Self { days: self.days - days_past, ..*self };
            let tail =
                later.fit_whole(&rest, &objective.after(&measured(head)), &mut plan, progress)?;
            let mut other = [head, &tail[1..]].concat();
            other[night].measure |= tail[0].measure;
            if self.nights(&other, problem).is_ok() && score_bits(&other)? > score_bits(&route)? {
                route = other;
            }
        }
        Ok(route)
    }

    /// The best of the routes that `plan` gives for a few budgets, each made to fit.
    fn fit_whole(
        &self,
        problem: &Problem<'_>,
        objective: &Objective,
        plan: &mut impl FnMut(&Problem<'_>, &Objective) -> Result<Vec<Waypoint>>,
        progress: &Progress,
    ) -> Result<Vec<Waypoint>> {
        let mut best = (f64::NEG_INFINITY, Vec::new());
        for budget in SHARES_OF_BUDGET
            .map(|share| (share * problem.budget()).max(problem.least_budget()))
            .into_iter()
            .dedup()
        {
            let planned = self.sheltered(plan(&problem.with_budget(budget)?, objective)?, problem);
            let fits = self.nights(&planned, problem).is_ok();
            let route = if fits {
                Some(planned.clone())
            } else {
                self.cut_short(&planned, problem, objective, progress)?
            };
            let score_bits = |route: &Vec<_>| {
                Score::of_walk(route, problem, objective, progress).map(|score| score.score_bits)
            };
            let score_bits = route.as_ref().map_or(Ok(f64::MIN), score_bits)?;
            if score_bits > best.0 {
                best = (score_bits, route.unwrap_or(planned));
            }
            if fits {
                break;
            }
        }
        Ok(best.1)
    }

    /// The route with a detour to level ground wherever a day could not end otherwise.
    pub fn sheltered(&self, mut route: Vec<Waypoint>, problem: &Problem<'_>) -> Vec<Waypoint> {
        let ground = problem.ground;
        for _ in 1..self.days {
            let cut = self.cut(&route, problem);
            let Some((turn, shelter)) = self.shelter(&cut, problem) else { break };
            let detour = ground.walk_through([cut.passed[turn].0, shelter, cut.passed[turn].0]);
            let passing = |site| Waypoint { pixel: ground.sites().pixel(site), measure: false };
            route.splice(turn + 1..turn + 1, detour.into_iter().skip(1).map(passing));
        }
        route
    }

    /// For a stranded rover, the latest waypoint from which a safe site is in reach, and that site.
    fn shelter(&self, cut: &Cut, problem: &Problem<'_>) -> Option<(usize, Site)> {
        let ground = problem.ground;
        let morning = cut.nights.last().map_or(0.0, |&night| cut.passed[night].1);
        let todays = cut.nights.last().map_or(0, |night| night + 1)..=cut.stranded_at?;
        todays.rev().find_map(|turn| {
            let (site, spent) = (cut.passed[turn].0, cut.passed[turn].1 - morning);
            // A detour that is longer than the day's progress would gain nothing.
            let allowed = (self.daily_budget(problem) - spent).min(spent);
            let near = Field::outwards(ground, site, |_, cost| cost <= allowed);
            near.reached()
                .iter()
                .find(|&&site| self.is_safe(ground, site))
                .map(|&site| (turn, site))
        })
    }

    /// As much of a route as leaves time to finish by the quickest way.
    fn cut_short(
        &self,
        route: &[Waypoint],
        problem: &Problem<'_>,
        objective: &Objective,
        progress: &Progress,
    ) -> Result<Option<Vec<Waypoint>>> {
        let Cut { passed, nights, stranded_at } = self.cut(route, problem);
        let finish_after = |last: usize| {
            let days_past = nights.partition_point(|&night| night < last);
            let morning = days_past.checked_sub(1).map_or(0.0, |night| passed[nights[night]].1);
            let due = (last + 1..route.len())
                .filter(|&index| route[index].measure)
                .map(|index| passed[index].0);
            let course = problem.course.along(&due.collect_vec(), problem.course.goal().clone());
            let tail = self.quickest(
                problem,
                &course,
                (passed[last].0, passed[last].1 - morning),
                self.days.checked_sub(days_past)?,
                progress,
            )?;
            let (sites, mut stops) = (problem.ground.sites(), course.stop_sites().peekable());
            let tail = tail.into_iter().map(|site| Waypoint {
                pixel: sites.pixel(site),
                measure: stops.next_if_eq(&site).is_some(),
            });
            let whole = route[..=last].iter().copied().chain(tail).collect_vec();
            self.nights(&whole, problem).is_ok().then_some(whole)
        };
        let Some(mut whole) = finish_after(0) else { return progress.check().map(|()| None) };
        let (mut possible, mut too_late) = (0, stranded_at.map_or(route.len(), |index| index + 1));
        while too_late - possible > 1 {
            progress.check()?;
            let middle = possible.midpoint(too_late);
            match finish_after(middle) {
                Some(longer) => (possible, whole) = (middle, longer),
                None => too_late = middle,
            }
        }
        self.measure_on_the_way(whole, possible + 1, problem, objective, progress).map(Some)
    }

    /// The sites after `from` on a way through the course that takes at most so many days, of the
    /// first of which some has been spent. Each day is searched from all of the last one's safe ends.
    fn quickest(
        &self,
        problem: &Problem<'_>,
        course: &Course,
        (from, spent): (Site, f64),
        days: usize,
        progress: &Progress,
    ) -> Option<Vec<Site>> {
        let (ground, daily) = (problem.ground, self.daily_budget(problem));
        // Each site that has been reached, with the place in this list of the one before it.
        let mut trail: Vec<(Site, usize)> = vec![(from, 0)];
        let (mut mornings, mut camps) = (vec![(spent, 0, 0)], HashSet::new());
        for days_after in (0..days).rev() {
            let mut queue: BinaryHeap<_> = mornings
                .drain(..)
                .map(|(cost, stage, step)| Reverse((cost.to_bits(), stage, step)))
                .collect();
            progress.check().ok()?;
            let mut settled = HashSet::new();
            while let Some(Reverse((bits, stage, step))) = queue.pop() {
                let (site, cost) = (trail[step].0, f64::from_bits(bits));
                if stage == course.stops().len() && course.cost_to_finish(stage, site) == 0.0 {
                    let steps = std::iter::successors(Some(step), |&step| Some(trail[step].1));
                    let sites =
                        steps.take_while(|&step| step > 0).map(|step| trail[step].0).collect_vec();
                    return Some(sites.into_iter().rev().collect());
                }
                if !settled.insert((stage, site)) {
                    continue;
                }
                if self.is_safe(ground, site) && camps.insert((stage, site)) {
                    mornings.push((0.0, stage, step));
                }
                for (next, leg_cost) in ground.legs_from(site) {
                    let next_stage = course.stage_at(stage, next);
                    let cost =
                        cost + leg_cost + (next_stage - stage) as f64 * ground.measure_cost();
                    let is_in_time = cost + course.cost_to_finish(next_stage, next)
                        <= daily * (days_after + 1) as f64;
                    if cost <= daily && is_in_time && !settled.contains(&(next_stage, next)) {
                        queue.push(Reverse((cost.to_bits(), next_stage, trail.len())));
                        trail.push((next, step));
                    }
                }
            }
        }
        None
    }

    /// Adds the measurements from one waypoint on that the days have room for, the best first.
    fn measure_on_the_way(
        &self,
        mut route: Vec<Waypoint>,
        first: usize,
        problem: &Problem<'_>,
        objective: &Objective,
        progress: &Progress,
    ) -> Result<Vec<Waypoint>> {
        let sites = route.iter().map(|stop| problem.ground.site_of(stop)).collect_vec();
        let gains = objective.scores_at(sites.iter().copied().unique(), progress)?;
        let mut tally = Tally::new(&gains);
        tally.add_all(
            sites.iter().zip(&route).filter(|(_, stop)| stop.measure).map(|(&site, _)| site),
        );
        let offers =
            (first..route.len()).filter_map(|index| Some((index, tally.add(sites[index])?)));
        for (index, _) in offers.sorted_by(|a, b| b.1.total_cmp(&a.1)) {
            route[index].measure = true;
            route[index].measure =
                problem.ground.measure_cost() == 0.0 || self.nights(&route, problem).is_ok();
        }
        Ok(route)
    }
}
