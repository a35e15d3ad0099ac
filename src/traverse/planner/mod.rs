//! The planners. Each turns a [`Task`] into a walk over the sites; where along it to measure is
//! then decided in one place, [`Task::visits`].

mod branch_and_bound;
mod direct;
mod greedy;
mod max_n;
mod padding;
mod pspiel;
mod random;
mod search;
mod task;
mod walker;

use std::fmt;
use std::str::FromStr;
use std::time::Instant;

use itertools::Itertools;
pub(super) use task::{Task, Visit};

use super::gains::Gains;
use super::{Objective, Problem, Score, Site};
use crate::geo::Pixel;
use crate::terrain::Resource;
use crate::work::Progress;
use crate::{Error, Result};

/// A way to choose a traverse: the six of Candela et al., and Outcrop's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Planner {
    /// The cheapest route.
    Direct,
    /// Random steps.
    Random,
    /// As many sites as possible.
    MaxN,
    /// The best next site.
    Greedy,
    /// The best next few sites.
    BranchAndBound,
    /// Orienteering over chains of sites.
    Pspiel,
    /// Beam search and large-neighbourhood search on the true objective.
    #[default]
    Search,
}

/// How a planner goes about its work. The same settings always give the same traverse.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The seed of its random choices.
    pub seed: u64,
    /// Multiplies the iterations of `search` and `pspiel`; 1 by default.
    pub effort: f64,
    /// The steps that `branch-and-bound` looks ahead; 3 by default.
    pub lookahead: usize,
}

/// A planned route with its figures.
#[derive(Clone, Debug, PartialEq)]
pub struct Traverse {
    /// Its waypoints, in order.
    pub waypoints: Vec<Waypoint>,
    /// The distance driven.
    pub length_m: f64,
    /// The time to drive and measure.
    pub time_s: f64,
    /// The energy to drive and measure.
    pub energy_wh: f64,
    /// Whichever of those three the budget counts.
    pub cost: f64,
    /// What it was allowed to cost.
    pub budget: f64,
    /// The expected information gain.
    pub gain_bits: f64,
    /// That weighted by the regions' priorities, with the values of the targets.
    pub score_bits: f64,
    /// A score that no traverse within the budget exceeds. Only `search` gives one.
    pub bound_bits: Option<f64>,
    /// The time that went into gain curves.
    pub curves_s: f64,
    /// The time that went into choosing the route and bounding its gain.
    pub search_s: f64,
}

/// A site on a traverse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Waypoint {
    /// The site.
    pub pixel: Pixel,
    /// Whether the rover measures there, which it does on one pass at most.
    pub measure: bool,
}

impl Planner {
    /// Every planner, from blind to best.
    pub const ALL: [Self; 7] = [
        Self::Direct,
        Self::Random,
        Self::MaxN,
        Self::Greedy,
        Self::BranchAndBound,
        Self::Pspiel,
        Self::Search,
    ];

    /// Its name on the command line and in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Direct => "direct",
            Self::Random => "random",
            Self::MaxN => "max-n",
            Self::Greedy => "greedy",
            Self::BranchAndBound => "branch-and-bound",
            Self::Pspiel => "pspiel",
            Self::Search => "search",
        }
    }

    /// What it does, in a sentence.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Direct => "Takes the cheapest path to the goal, and measures along it.",
            Self::Random => "Steps to random neighbours for as long as the budget allows.",
            Self::MaxN => "Measures at as many sites as it can, whatever they would tell.",
            Self::Greedy => "Steps to the neighbour with the greatest gain.",
            Self::BranchAndBound => "Takes the first of the best three steps, then looks again.",
            Self::Pspiel => "Chooses which regions to visit, and how far to go into each.",
            Self::Search => "Searches whole traverses for the greatest gain, and bounds the best.",
        }
    }

    /// Whether it ignores gain.
    pub fn is_blind(self) -> bool {
        matches!(self, Self::Direct | Self::Random | Self::MaxN)
    }

    /// Plans from today's beliefs.
    pub fn plan(
        self,
        problem: &Problem<'_>,
        objective: &Objective,
        settings: Settings,
        progress: &Progress,
    ) -> Result<Traverse> {
        self.plan_with_drafts(problem, objective, settings, |_| (), progress)
    }

    /// The same, showing `draft` each better route that `search` finds on the way.
    pub fn plan_with_drafts(
        self,
        problem: &Problem<'_>,
        objective: &Objective,
        settings: Settings,
        mut draft: impl FnMut(Vec<Waypoint>),
        progress: &Progress,
    ) -> Result<Traverse> {
        let sites = problem.ground.sites();
        let waypoints = |route: &[Visit]| route.iter().map(|v| v.waypoint(sites)).collect_vec();
        let began = Instant::now();
        let gains = self.gains(problem, objective, progress)?;

        let search_began = Instant::now();
        let task = Task::new(problem, &gains, settings, progress);
        let route = self.route(&task, &mut |route| draft(waypoints(route)))?;
        let bound = || search::bound(&task, &route.iter().map(|visit| visit.site).collect_vec());
        let bound_bits = (self == Self::Search).then(bound).transpose()?;
        let search_s = search_began.elapsed().as_secs_f64();

        let waypoints = waypoints(&route);
        let score = Score::of_walk(&waypoints, problem, objective, progress)?;
        Ok(Traverse {
            // The two are summed in different orders.
            bound_bits: bound_bits.map(|bits| bits.max(score.score_bits)),
            curves_s: began.elapsed().as_secs_f64() - search_s,
            search_s,
            ..Traverse::of(&score, problem.ground.resource(), problem.budget())
        })
    }

    pub(super) fn gains(
        self,
        problem: &Problem<'_>,
        objective: &Objective,
        progress: &Progress,
    ) -> Result<Gains> {
        if self.is_blind() {
            Ok(objective.blind_gains())
        } else {
            objective.gains_for(problem, progress)
        }
    }

    pub(super) fn route(
        self,
        task: &Task<'_>,
        draft: &mut dyn FnMut(&[Visit]),
    ) -> Result<Vec<Visit>> {
        task.progress.check()?;
        let walk = match self {
            Self::Direct => direct::walk(task),
            Self::Random => random::walk(task)?,
            Self::MaxN => max_n::walk(task)?,
            Self::Greedy => greedy::walk(task)?,
            Self::BranchAndBound => branch_and_bound::walk(task)?,
            Self::Pspiel => pspiel::walk(task)?,
            Self::Search => search::walk(task, draft)?,
        };
        Ok(task.visits(&walk))
    }
}

/// The gain in bits that `search` reaches on each of `budgets`, as `[budget, gain]` in rising
/// order. It never falls, as each search begins from the route before. Budgets that are too small
/// for any route are left out.
pub fn gain_by_budget(
    problem: &Problem<'_>,
    objective: &Objective,
    budgets: &[f64],
    settings: Settings,
    progress: &Progress,
) -> Result<Vec<[f64; 2]>> {
    let budgets = budgets.iter().copied().sorted_by(f64::total_cmp);
    let problems = budgets.filter_map(|budget| problem.with_budget(budget).ok()).collect_vec();
    let Some(widest) = problems.last() else { return Ok(Vec::new()) };
    let gains = objective.gains_for(widest, progress)?;

    progress.begin(problems.len());
    let (mut points, mut walk, mut best_bits) = (Vec::new(), Vec::<Site>::new(), 0.0);
    for problem in &problems {
        let task = Task::new(problem, &gains, settings, progress);
        walk = search::walk(&task.after(&walk), &mut |_| ())?;
        best_bits = task.gain(&walk).max(best_bits);
        points.push([problem.budget(), best_bits]);
        progress.advance(1)?;
    }
    Ok(points)
}

impl Traverse {
    /// A route that took no search.
    pub fn of(score: &Score, resource: Resource, budget: f64) -> Self {
        Self {
            waypoints: score.waypoints.iter().map(|scored| scored.waypoint).collect(),
            length_m: score.usage.length_m,
            time_s: score.usage.time_s,
            energy_wh: score.usage.energy_wh,
            cost: score.usage.of(resource),
            budget,
            gain_bits: score.gain_bits,
            score_bits: score.score_bits,
            bound_bits: None,
            curves_s: 0.0,
            search_s: 0.0,
        }
    }
}

impl fmt::Display for Planner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Planner {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|planner| planner.name() == name).ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Error::invalid(format!("there is no planner '{name}'; choose from {names}"))
        })
    }
}

impl Settings {
    /// The default settings with this seed.
    pub fn seeded(seed: u64) -> Self {
        Self { seed, effort: 1.0, lookahead: 3 }
    }

    /// Settings for one of many simulated traverses, where speed counts.
    pub fn trial(seed: u64) -> Self {
        Self { effort: 0.1, ..Self::seeded(seed) }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::seeded(0)
    }
}
