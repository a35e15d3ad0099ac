use std::collections::{BTreeMap, BTreeSet, VecDeque};

use itertools::Itertools;

use super::gains::Gains;
use super::planner::{Task, Visit};
use super::{Interest, Objective, Planner, Problem, Settings, Site, Waypoint};
use crate::Result;
use crate::belief::{Belief, Effort, entropy_bits};
use crate::geo::{Pixel, lerp};
use crate::raster::Label;
use crate::terrain::{Position, Usage};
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

/// The rover at one place, after any reading and replanning there. Steps are about a leg apart.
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
    /// The line that it drove from the step before, with both ends.
    pub path: Vec<Position>,
    /// The line that it now plans to drive from here.
    pub path_ahead: Vec<Position>,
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

        let (mut usage, mut readings, mut regions) = (Usage::default(), 0, BTreeSet::new());
        let mut path = ground.line(&[problem.start]);
        while let Some(Visit { site, measure }) = ahead.pop_front() {
            progress.check()?;
            let (pixel, region) = (ground.sites().pixel(site), objective.region(site));
            if measure {
                usage += ground.measurement();
            }
            let cost = usage.of(ground.resource());
            let mut reading = None;
            if let Some(group) = gains.group(site).filter(|_| measure) {
                gains.group_of[site] = None;
                // An attraction or a target has no belief to update, only one measurement less to offer.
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
                if let Some(index) = interest.filter(|_| !planner.is_blind()) {
                    ahead.push_front(Visit { site, measure: false });
                    let rest = self.rest(cost, &ahead);
                    let count = gains.increments[index].len().min(rest.most_measurements());
                    gains.increments[index] = interests[index].1.increments(
                        objective.curves(region),
                        count,
                        Effort::Coarse,
                    );
                    ahead = self.replan(&rest, &gains, &ahead, progress)?;
                }
            }
            let drives = self.drives(site, &ahead);
            let next_line = match drives.first() {
                Some(drive) => ground.drive(drive, progress)?,
                None => ground.line(&[site]),
            };
            let later = drives.iter().skip(1).flat_map(|drive| ground.line(drive)).collect_vec();
            let mut step = Step {
                pixel,
                region,
                measured: measure,
                reading,
                usage,
                cost,
                entropy_bits: entropies.iter().sum(),
                ahead: ahead.iter().map(|visit| visit.waypoint(ground.sites())).collect(),
                path,
                path_ahead: [&next_line[..], &later].concat(),
            };
            let Some(drive) = drives.first() else {
                report(step);
                break;
            };
            ahead.drain(..drive.len() - 2);
            let [across, down] = ground.sites().offset(site, drive[drive.len() - 1]);
            let legs = across.abs().max(down.abs()) as usize;
            let mut parts = split(&next_line, if ground.straightens() { legs.max(1) } else { 1 });
            path = parts.pop().expect("there is at least one");
            let surface = ground.grid().surface();
            for (index, part) in parts.iter().enumerate() {
                let mut so_far = step.usage;
                so_far += surface.usage(part);
                let passing = Step {
                    pixel: Pixel::containing(part[part.len() - 1]),
                    measured: false,
                    reading: None,
                    usage: so_far,
                    cost: so_far.of(ground.resource()),
                    path: part.clone(),
                    path_ahead: [&parts[index + 1..].concat()[..], &path, &later].concat(),
                    ..step.clone()
                };
                report(std::mem::replace(&mut step, passing));
            }
            report(step);
            usage += match ground.straightens() {
                true => surface.usage(&next_line),
                false => ground.leg(site, drive[1]).expect("planners keep to open legs"),
            };
        }
        let beliefs = interests.into_iter().map(|(id, interest)| (id, interest.belief)).collect();
        Ok(Outcome { usage, readings, regions, entropy_bits: entropies.iter().sum(), beliefs })
    }

    /// The sites of each drive from one stop to the next, with both ends.
    fn drives(&self, here: Site, ahead: &VecDeque<Visit>) -> Vec<Vec<Site>> {
        let (mut drives, mut drive) = (Vec::new(), vec![here]);
        for (index, visit) in ahead.iter().enumerate() {
            drive.push(visit.site);
            if visit.measure || index + 1 == ahead.len() || !self.problem.ground.straightens() {
                drives.push(std::mem::replace(&mut drive, vec![visit.site]));
            }
        }
        drives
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

/// Cuts a line into so many parts of equal length, each with both its ends.
fn split(line: &[Position], count: usize) -> Vec<Vec<Position>> {
    let length = |(a, b): (&Position, &Position)| (a[0] - b[0]).hypot(a[1] - b[1]);
    let each = line.iter().tuple_windows().map(length).sum::<f64>() / count as f64;
    let (mut parts, mut part, mut before) = (Vec::new(), vec![line[0]], 0.0);
    for (from, to) in line.iter().tuple_windows() {
        let after = before + length((from, to));
        while parts.len() + 1 < count && (parts.len() + 1) as f64 * each < after {
            let cut =
                lerp(*from, *to, ((parts.len() + 1) as f64 * each - before) / (after - before));
            part.push(cut);
            parts.push(std::mem::replace(&mut part, vec![cut]));
        }
        part.push(*to);
        before = after;
    }
    parts.push(part);
    parts
}
