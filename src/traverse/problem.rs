use itertools::Itertools;
use ndarray::Array2;

use super::course::{Course, Target};
use super::field::Field;
use super::rover::QUANTUM;
use super::{Approach, Ground, Site, Usage};
use crate::geo::Pixel;
use crate::{Error, Result};

/// The default budget, in cheapest routes.
const DEFAULT_BUDGET_RATIO: f64 = 1.5;

/// What a traverse must do. Each pixel stands for its nearest site.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    /// Where it begins.
    pub start: Pixel,
    /// Where it ends, which may be the start; `None` leaves that to the planner.
    pub goal: Option<Pixel>,
    /// Where it must measure, in any order.
    pub stops: Vec<Pixel>,
    /// What it may spend, in the ground's resource. The default is 1.5 times the cheapest route,
    /// or, if that route goes nowhere, the cost of a drive along the lattice's longer side.
    pub budget: Option<f64>,
}

impl Request {
    /// The most required stops that a request may have.
    pub const MAX_STOPS: usize = 64;

    /// From one pixel to another on the default budget.
    pub fn between(start: Pixel, goal: Pixel) -> Self {
        Self { start, goal: Some(goal), stops: Vec::new(), budget: None }
    }
}

/// A request that is known to be possible on its ground.
#[derive(Clone, Debug)]
pub struct Problem<'a> {
    pub(super) ground: &'a Ground,
    approach: Option<Approach>,
    pub(super) start: Site,
    pub(super) course: Course,
    budget: f64,
}

impl<'a> Problem<'a> {
    /// Fails if no traverse can meet the request, saying why and what budget would do.
    pub fn new(ground: &'a Ground, request: &Request) -> Result<Self> {
        let problem = Self::on_any_budget(ground, request)?;
        problem.with_budget(problem.budget)
    }

    /// The same for scoring a route that was drawn, where the budget may be too small for any.
    pub fn on_any_budget(ground: &'a Ground, request: &Request) -> Result<Self> {
        if request.stops.len() > Request::MAX_STOPS {
            let (count, most) = (request.stops.len(), Request::MAX_STOPS);
            return Err(Error::invalid(format!("{count} required stops are more than {most}")));
        }
        let approach = ground.approach(request.start);
        let start = approach.map_or_else(
            || open_site(ground, request.start, "the start"),
            |approach| Ok(approach.to),
        )?;
        let target = |pixel, role| {
            let site = open_site(ground, pixel, role)?;
            let target = Target::new(ground, Some(site), f64::INFINITY);
            if target.field[start].is_finite() {
                return Ok(target);
            }
            Err(Error::invalid(format!(
                "no budget reaches {role} at {}: keep-out zones, missing data or steep slopes cut \
                 it off from the start",
                ground.lattice().pixel(site)
            )))
        };
        let goal = match request.goal {
            Some(pixel) => target(pixel, "the goal")?,
            None => Target::new(ground, None, f64::INFINITY),
        };
        let stops = request.stops.iter().map(|&stop| ground.lattice().nearest(stop)).unique();
        let stops: Vec<_> = stops.map(|stop| target(stop, "the required stop")).try_collect()?;

        let course = Course::cheapest(start, &stops, goal);
        let problem = Self { ground, approach, start, course, budget: 0.0 };
        Ok(Self { budget: request.budget.unwrap_or_else(|| problem.default_budget()), ..problem })
    }

    /// The same request on another budget.
    pub fn with_budget(&self, budget: f64) -> Result<Self> {
        let unit = self.ground.resource().unit();
        if !(0.0..f64::INFINITY).contains(&budget) {
            return Err(Error::invalid(format!(
                "the budget must be 0 {unit} or more, not {budget}"
            )));
        }
        if budget < self.least_budget() {
            let enough = (self.least_budget() * 10.0).ceil() / 10.0;
            let (symbol, size) = self.ground.resource().everyday_unit();
            let everyday = format!(" ({} {symbol})", (enough / size * 100.0).ceil() / 100.0);
            let everyday = if symbol == unit { "" } else { &everyday };
            return Err(Error::invalid(format!(
                "a budget of {budget} {unit} is too small for the cheapest route; {enough} {unit} \
                 would do{everyday}"
            )));
        }
        Ok(Self { budget, ..self.clone() })
    }

    /// What a traverse may spend.
    pub fn budget(&self) -> f64 {
        self.budget
    }

    /// The drive to the first site, if the rover is on none.
    pub fn approach(&self) -> Option<Approach> {
        self.approach
    }

    pub(super) fn usage_at_start(&self) -> Usage {
        self.approach.map(|approach| approach.usage).unwrap_or_default()
    }

    /// The cost of the cheapest route, with its measurements at the required stops.
    pub fn least_budget(&self) -> f64 {
        self.least_drive_cost() + self.fixed_cost()
    }

    /// For each site, by row and column, whether a traverse can pass it. With several required
    /// stops, each is considered alone, so a few sites may be marked that cannot be passed.
    pub fn reach(&self) -> Array2<bool> {
        let allowance = self.allowance();
        let to_goal = &*self.course.goal().field;
        let outwards = |origin, spent: f64| {
            let affordable = |site, cost| spent + cost + to_goal[site] <= allowance;
            Field::outwards(self.ground, origin, affordable)
        };
        let from_start = outwards(self.start, 0.0);
        let mut reach =
            (0..self.ground.lattice().sites()).map(|s| from_start[s].is_finite()).collect_vec();
        for (stop, target) in self.course.stop_sites().zip(self.course.stops()) {
            let from_stop = outwards(stop, from_start[stop]);
            for (site, reached) in reach.iter_mut().enumerate() {
                let before = from_start[site] + target.field[site] + to_goal[stop] <= allowance;
                *reached &= before || from_stop[site].is_finite();
            }
        }
        Array2::from_shape_vec(self.ground.lattice().shape(), reach).expect("one for each site")
    }

    /// What is left for driving and for measuring by choice, once the stops are measured.
    pub(super) fn allowance(&self) -> f64 {
        self.budget - self.budget % QUANTUM - self.fixed_cost()
    }

    /// No traverse measures at more sites than this.
    pub(super) fn most_measurements(&self) -> usize {
        let (leg, measure) = (self.ground.least_leg_cost(), self.ground.measure_cost());
        // The first measurement needs no leg.
        ((self.budget + leg) / (leg + measure)) as usize
    }

    /// What remains for a rover at `start` that has spent `spent` and still means to measure at
    /// `planned`, in that order.
    pub(super) fn rest(&self, spent: f64, start: Site, planned: &[Site]) -> Self {
        let course = self.course.along(planned, self.course.goal().clone());
        Self { ground: self.ground, approach: None, start, course, budget: self.budget - spent }
    }

    fn least_drive_cost(&self) -> f64 {
        self.course.cost_to_finish(0, self.start)
    }

    /// What no choice of route changes: the approach, and measuring at the required stops.
    fn fixed_cost(&self) -> f64 {
        self.usage_at_start().of(self.ground.resource())
            + self.course.stops().len() as f64 * self.ground.measure_cost()
    }

    fn default_budget(&self) -> f64 {
        if self.least_drive_cost() > 0.0 {
            return DEFAULT_BUDGET_RATIO * self.least_budget();
        }
        let (rows, cols) = self.ground.lattice().shape();
        (rows.max(cols) - 1) as f64 * self.ground.typical_leg_cost() + self.fixed_cost()
    }
}

fn open_site(ground: &Ground, pixel: Pixel, role: &str) -> Result<Site> {
    let site = ground.lattice().nearest_site(pixel);
    if ground.is_forbidden(site) {
        let pixel = ground.lattice().pixel(site);
        return Err(Error::invalid(format!(
            "{role} at {pixel} lies in a keep-out zone or where there is no data"
        )));
    }
    Ok(site)
}
