use std::collections::{BTreeMap, BTreeSet, VecDeque};

use itertools::Itertools;

use super::gains::Gains;
use super::planner::{Task, Visit};
use super::{Interest, Objective, Planner, Problem, Settings, Usage, Waypoint};
use crate::Result;
use crate::belief::{Belief, Effort, entropy_bits};
use crate::geo::Pixel;
use crate::raster::Label;
use crate::work::Progress;

/// The share of the first plan's effort that a replan gets, as it starts from the last route.
const REPLAN_EFFORT: f64 = 0.2;

/// A rover that drives a planner's traverse, takes readings and replans after each. It updates a
/// copy of the beliefs.
#[derive(Clone, Copy, Debug)]
pub struct Simulation<'a> {
    /// Who plans.
    pub planner: Planner,
    /// What the traverse must do.
    pub problem: &'a Problem<'a>,
    /// The beliefs at the start.
    pub objective: &'a Objective,
    /// [`Settings::trial`] is for one of many; the default begins as [`Planner::plan`] does.
    pub settings: Settings,
}

/// The rover at one waypoint, after any reading and replanning there.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// Where it is.
    pub pixel: Pixel,
    /// The region there; 0 for none.
    pub region: Label,
    /// Whether it measured.
    pub measured: bool,
    /// The reading that the region's belief took in, if any.
    pub reading: Option<usize>,
    /// What the traverse has taken so far.
    pub usage: Usage,
    /// The part of that which the budget counts.
    pub cost: f64,
    /// The sum of all regions' entropies.
    pub entropy_bits: f64,
    /// The waypoints that it now plans to pass after this one.
    pub ahead: Vec<Waypoint>,
}

/// How a simulated traverse ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// What it took.
    pub usage: Usage,
    /// The number of readings.
    pub readings: usize,
    /// The regions with at least one of them.
    pub regions: BTreeSet<Label>,
    /// The sum of all regions' entropies.
    pub entropy_bits: f64,
    /// Every region's belief.
    pub beliefs: BTreeMap<Label, Belief>,
}

impl Simulation<'_> {
    /// Drives to the end. `read` gives the reading at a site of a region, or `None` if there is no
    /// usable one, and `report` hears of each waypoint as it is passed.
    pub fn run(
        &self,
        mut read: impl FnMut(Pixel, Label) -> Result<Option<usize>>,
        mut report: impl FnMut(Step),
        progress: &Progress,
    ) -> Result<Outcome> {
        let Self { planner, problem, objective, settings } = *self;
        let ground = problem.ground;
        let entropy = |(id, interest): &(Label, Interest)| {
            entropy_bits(&interest.belief.posterior(objective.curves(*id).likelihood()))
        };
        let mut interests = objective.interests.clone();
        let mut entropies = interests.iter().map(entropy).collect_vec();
        let mut gains = planner.gains(problem, objective, progress)?;
        let task = Task::new(problem, &gains, settings, progress);
        let mut ahead = VecDeque::from(planner.route(&task, &mut |_| ())?);

        let (mut usage, mut readings, mut regions) = (problem.usage_at_start(), 0, BTreeSet::new());
        while let Some(Visit { site, measure }) = ahead.pop_front() {
            progress.check()?;
            let (pixel, region) = (ground.lattice().pixel(site), objective.region(site));
            if measure {
                usage += ground.measurement();
            }
            let cost = usage.of(ground.resource());
            let mut reading = None;
            if let Some(group) = gains.group(site).filter(|_| measure) {
                gains.group_of[site] = None;
                // An attraction has no belief to update, only one measurement less to offer.
                if group >= interests.len() && !gains.increments[group].is_empty() {
                    gains.increments[group].remove(0);
                }
                let interest = objective.interest_at(site);
                reading = interest.map(|_| read(pixel, region)).transpose()?.flatten();
                if let Some((index, reading)) = interest.zip(reading) {
                    interests[index].1.belief.observe(reading);
                    entropies[index] = entropy(&interests[index]);
                    readings += 1;
                    regions.insert(region);
                }
                // What a blind planner would choose does not depend on what was read.
                if !planner.is_blind() {
                    ahead.push_front(Visit { site, measure: false });
                    let rest = self.rest(cost, &ahead);
                    if let Some(index) = interest {
                        let count = gains.increments[index].len().min(rest.most_measurements());
                        gains.increments[index] = interests[index].1.increments(
                            objective.curves(region),
                            count,
                            Effort::Coarse,
                        );
                    }
                    ahead = self.replan(&rest, &gains, &ahead, progress)?;
                }
            }
            report(Step {
                pixel,
                region,
                measured: measure,
                reading,
                usage,
                cost,
                entropy_bits: entropies.iter().sum(),
                ahead: ahead.iter().map(|visit| visit.waypoint(ground.lattice())).collect(),
            });
            if let Some(next) = ahead.front() {
                usage += ground.leg(site, next.site).expect("planners keep to open legs");
            }
        }
        let beliefs = interests.into_iter().map(|(id, interest)| (id, interest.belief)).collect();
        Ok(Outcome { usage, readings, regions, entropy_bits: entropies.iter().sum(), beliefs })
    }

    fn rest(&self, spent: f64, route: &VecDeque<Visit>) -> Problem<'_> {
        let measured = route.iter().filter(|visit| visit.measure).map(|visit| visit.site);
        self.problem.rest(spent, route[0].site, &measured.collect_vec())
    }

    /// The visits after the present one.
    fn replan(
        &self,
        rest: &Problem<'_>,
        gains: &Gains,
        route: &VecDeque<Visit>,
        progress: &Progress,
    ) -> Result<VecDeque<Visit>> {
        let settings = Settings {
            seed: self.settings.seed ^ rest.budget().to_bits(),
            effort: self.settings.effort * REPLAN_EFFORT,
            ..self.settings
        };
        let previous = route.iter().map(|visit| visit.site).collect_vec();
        let task = Task::new(rest, gains, settings, progress).after(&previous);
        Ok(self.planner.route(&task, &mut |_| ())?.into_iter().skip(1).collect())
    }
}
