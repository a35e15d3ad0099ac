//! Traverses that last several days.

mod fit;

use itertools::Itertools;

use super::score::{broken, passed};
use super::{Ground, Problem, Site, Waypoint};
use crate::quantity::count;
use crate::{Error, Result};

/// How a traverse is cut into days. Each has an equal share of the budget, and what it leaves is lost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calendar {
    /// The most days that it may take.
    pub days: usize,
    /// The steepest ground that the rover may spend a night on.
    pub overnight_slope_deg: f64,
}

/// A route cut into days, each as long as it can be.
struct Cut {
    /// Each waypoint's site, and the cost of the route up to leaving it.
    passed: Vec<(Site, f64)>,
    /// The waypoints at which the rover stays overnight.
    nights: Vec<usize>,
    /// The farthest waypoint in reach of the last day, if that has no safe place to end.
    stranded_at: Option<usize>,
}

impl Default for Calendar {
    fn default() -> Self {
        Self { days: 1, overnight_slope_deg: 10.0 }
    }
}

impl Calendar {
    /// The most days that a traverse may take.
    pub const MAX_DAYS: usize = 100;

    /// Fails, naming the figure, if one makes no sense.
    pub fn check(&self) -> Result<()> {
        if !(1..=Self::MAX_DAYS).contains(&self.days) {
            return Err(Error::invalid(format!("a traverse takes 1 to {} days", Self::MAX_DAYS)));
        }
        if !(0.0..=90.0).contains(&self.overnight_slope_deg) {
            return Err(Error::invalid("the overnight slope limit must be from 0° to 90°"));
        }
        Ok(())
    }

    /// The days that a rehearsal plays unless it is told: all of them, or a few traverses of one.
    pub fn days_to_rehearse(&self) -> usize {
        if self.days > 1 { self.days } else { 3 }
    }

    /// What one day may cost.
    pub fn daily_budget(&self, problem: &Problem<'_>) -> f64 {
        problem.budget() / self.days as f64
    }

    /// The waypoints at which the rover stays overnight. Fails if the route does not fit the days.
    pub fn nights(&self, waypoints: &[Waypoint], problem: &Problem<'_>) -> Result<Vec<usize>> {
        if self.days == 1 {
            return Ok(Vec::new());
        }
        let Cut { nights, stranded_at, .. } = self.cut(waypoints, problem);
        let daily = problem.ground.resource().quantity(self.daily_budget(problem));
        if stranded_at.is_some() {
            let from = waypoints[nights.last().copied().unwrap_or(0)].pixel;
            if self.daily_budget(problem) < problem.ground.least_leg_cost() {
                return Err(broken(format!(
                    "has only {daily} a day, which does not reach the next site: give it fewer days"
                )));
            }
            return Err(broken(format!(
                "has no site to stay overnight at within a day's {daily} of {from}: raise the \
                 daily budget, or the overnight slope limit of {}°",
                self.overnight_slope_deg
            )));
        }
        if nights.len() >= self.days {
            let (needed, days) = (count(nights.len() + 1, "day"), self.days);
            return Err(broken(format!("takes {needed} of {daily} each, but has only {days}")));
        }
        Ok(nights)
    }

    fn cut(&self, route: &[Waypoint], problem: &Problem<'_>) -> Cut {
        let (ground, daily) = (problem.ground, self.daily_budget(problem));
        let passed = passed(route, problem).into_iter();
        let passed = passed.map(|(site, usage)| (site, usage.of(ground.resource()))).collect_vec();
        let (mut nights, mut first, mut morning) = (Vec::new(), 0, 0.0);
        loop {
            let end = passed.partition_point(|(_, cost)| cost - morning <= daily);
            if end == passed.len() {
                return Cut { passed, nights, stranded_at: None };
            }
            let will_do =
                |&index: &usize| passed[index].1 > morning && self.is_safe(ground, passed[index].0);
            let Some(night) = (first..end).rfind(will_do) else {
                return Cut { passed, nights, stranded_at: Some(end.saturating_sub(1)) };
            };
            nights.push(night);
            (first, morning) = (night + 1, passed[night].1);
        }
    }

    fn is_safe(&self, ground: &Ground, site: Site) -> bool {
        ground.slope_deg(site) <= self.overnight_slope_deg
    }
}
