use itertools::Itertools;
use rayon::prelude::*;

use super::course::{Course, Destination};
use super::field::Field;
use super::{Ground, Site};
use crate::geo::Pixel;
use crate::terrain::QUANTUM;
use crate::{Error, Result};

/// Each required stop holds a cost for every site, and they may hold this many in all.
const MOST_STOP_COSTS: usize = 50_000_000;
/// The default budget, in cheapest routes.
const DEFAULT_BUDGET_RATIO: f64 = 1.5;

/// What a traverse must do. Its pixels must be sites of the ground.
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
    /// The steepest ground that the planner may choose to end on, as the rover stays the night there.
    pub end_slope_deg: f64,
}

impl Request {
    /// From one pixel to another on the default budget.
    pub fn between(start: Pixel, goal: Pixel) -> Self {
        Self { start, goal: Some(goal), stops: Vec::new(), budget: None, end_slope_deg: 90.0 }
    }

    /// The start, the goal and the stops.
    pub fn places(&self) -> impl Iterator<Item = Pixel> {
        [self.start].into_iter().chain(self.goal).chain(self.stops.iter().copied())
    }
}

/// A request that is known to be possible on its ground.
#[derive(Clone, Debug)]
pub struct Problem<'a> {
    pub(super) ground: &'a Ground,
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
        let (stops, sites) = (request.stops.len(), ground.sites().count());
        if stops * sites > MOST_STOP_COSTS {
            return Err(Error::invalid(format!(
                "{stops} required stops among {sites} sites are too many: choose a larger spacing"
            )));
        }
        let start = open_site(ground, request.start, "the start")?;
        let destination = |pixel, role| {
            let destination =
                Destination::at(ground, open_site(ground, pixel, role)?, f64::INFINITY);
            if destination.field[start].is_finite() {
                return Ok(destination);
            }
            Err(Error::invalid(format!(
                "no budget reaches {role} at {pixel}: keep-out zones, missing data or steep slopes \
                 cut it off from the start"
            )))
        };
        let goal = match request.goal {
            Some(pixel) => destination(pixel, "the goal")?,
            None => Destination::level_ground(ground, request.end_slope_deg),
        };
        if goal.field[start].is_infinite() {
            return Err(Error::invalid(format!(
                "no site in reach is level enough to end the day on: set a goal, or raise the \
                 overnight slope limit of {}°",
                request.end_slope_deg
            )));
        }
        let stops = request.stops.iter().copied().unique().collect_vec();
        let stops = stops.into_par_iter().map(|stop| destination(stop, "the required stop"));
        let stops: Vec<_> = stops.collect::<Vec<_>>().into_iter().try_collect()?;

        let course = Course::cheapest(start, &stops, goal);
        let problem = Self { ground, start, course, budget: 0.0 };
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
            let given = (budget * 100.0).floor() / 100.0;
            let enough = (self.least_budget() * 10.0).ceil() / 10.0;
            let (symbol, size) = self.ground.resource().everyday_unit();
            let everyday = format!(" ({} {symbol})", (enough / size * 100.0).ceil() / 100.0);
            let everyday = if symbol == unit { "" } else { &everyday };
            return Err(Error::invalid(format!(
                "a budget of {given} {unit} is too small for the cheapest route; {enough} {unit} \
                 would do{everyday}"
            )));
        }
        Ok(Self { budget, ..self.clone() })
    }

    /// What a traverse may spend.
    pub fn budget(&self) -> f64 {
        self.budget
    }

    /// The cost of the cheapest route, with its measurements at the required stops.
    pub fn least_budget(&self) -> f64 {
        self.least_drive_cost() + self.fixed_cost()
    }

    /// For each site, whether a traverse can pass it. With several required
    /// stops, each is considered alone, so a few sites may be marked that cannot be passed.
    pub fn reach(&self) -> Vec<bool> {
        let allowance = self.allowance();
        let to_goal = &*self.course.goal().field;
        let outwards = |origin, spent: f64| {
            let affordable = |site, cost| spent + cost + to_goal[site] <= allowance;
            Field::outwards(self.ground, origin, affordable)
        };
        let from_start = outwards(self.start, 0.0);
        let mut reach =
            (0..self.ground.sites().count()).map(|s| from_start[s].is_finite()).collect_vec();
        for (stop, target) in self.course.stop_sites().zip(self.course.stops()) {
            let from_stop = outwards(stop, from_start[stop]);
            for (site, reached) in reach.iter_mut().enumerate() {
                let before = from_start[site] + target.field[site] + to_goal[stop] <= allowance;
                *reached &= before || from_stop[site].is_finite();
            }
        }
        reach
    }

    /// What is left for driving and for measuring by choice, once the stops are measured.
    pub(super) fn allowance(&self) -> f64 {
        self.budget - self.budget % QUANTUM - self.fixed_cost()
    }

    /// No traverse measures at more sites than this.
    pub(super) fn most_measurements(&self) -> usize {
        let (legs, measure) = (self.ground.cheapest_legs(), self.ground.measure_cost());
        // The rover leaves each but the last, by its cheapest leg at best.
        let costs = legs.iter().scan(measure, |spent, leg| {
            *spent += leg + measure;
            Some(*spent)
        });
        usize::from(measure <= self.budget) + costs.take_while(|&cost| cost <= self.budget).count()
    }

    /// What remains for a rover at `start` that has spent `spent` and still means to measure at
    /// `planned`, in that order.
    pub(super) fn rest(&self, spent: f64, start: Site, planned: &[Site]) -> Self {
        let course = self.course.along(planned, self.course.goal().clone());
        Self { ground: self.ground, start, course, budget: self.budget - spent }
    }

    fn least_drive_cost(&self) -> f64 {
        self.course.cost_to_finish(0, self.start)
    }

    /// What no choice of route changes: measuring at the required stops.
    fn fixed_cost(&self) -> f64 {
        self.course.stops().len() as f64 * self.ground.measure_cost()
    }

    fn default_budget(&self) -> f64 {
        let goes_nowhere = self.course.goal().site.is_none_or(|goal| goal == self.start)
            && self.course.stop_sites().all(|stop| stop == self.start);
        match goes_nowhere {
            true => self.ground.crossing_cost() + self.least_budget(),
            false => DEFAULT_BUDGET_RATIO * self.least_budget(),
        }
    }
}

fn open_site(ground: &Ground, pixel: Pixel, role: &str) -> Result<Site> {
    let site = ground.sites().site(pixel);
    let site = site.ok_or_else(|| Error::invalid(format!("{role} at {pixel} is not a site")))?;
    if !ground.grid().is_drivable(ground.sites().positions()[site]) {
        return Err(Error::invalid(format!(
            "{role} at {pixel} lies in a keep-out zone, or on ground that is steep or has no data"
        )));
    }
    Ok(site)
}
