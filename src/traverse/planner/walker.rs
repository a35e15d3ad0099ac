use super::Task;
use crate::traverse::Site;
use crate::traverse::gains::Tally;

/// A leg to a site, and its cost.
pub type Leg = (Site, f64);

/// A walk that grows a leg at a time and can always still be finished within the budget. It
/// measures wherever that adds something and can be afforded.
pub struct Walker<'a> {
    task: &'a Task<'a>,
    tally: Tally<'a>,
    trail: Vec<Footprint>,
}

#[derive(Clone, Copy, Default)]
struct Footprint {
    site: Site,
    stage: usize,
    spent: f64,
    gain: f64,
    measured: bool,
}

impl<'a> Walker<'a> {
    pub fn new(task: &'a Task<'a>) -> Self {
        let mut walker = Self { task, tally: task.tally(), trail: Vec::new() };
        walker.step((task.start, 0.0));
        walker
    }

    pub fn site(&self) -> Site {
        self.here().site
    }

    pub fn tally(&self) -> &Tally<'a> {
        &self.tally
    }

    /// What its measurements have added so far.
    pub fn gain(&self) -> f64 {
        self.here().gain
    }

    /// Orders walks by gain, and equal gains by what the cheapest finish would leave of the budget.
    pub fn merit(&self) -> (f64, f64) {
        (self.gain(), self.slack_at(self.here()))
    }

    /// The legs that it can afford to take next.
    pub fn options(&self) -> Vec<Leg> {
        let legs = self.task.ground.legs_from(self.site());
        legs.filter(|&leg| self.slack_at(self.arrival(leg)) >= 0.0).collect()
    }

    /// The next leg of a cheapest way to finish, or `None` if it may end here.
    pub fn way_home(&self) -> Option<Leg> {
        self.task.course.descents(self.task.ground, self.here().stage, self.site()).next()
    }

    pub fn step(&mut self, leg: Leg) {
        let mut next = self.arrival(leg);
        let cost = self.task.ground.measure_cost();
        if self.tally.marginal(next.site) > 0.0 && self.slack_at(next) >= cost {
            next.gain += self.tally.add_all([next.site]);
            next.spent += cost;
            next.measured = true;
        }
        self.trail.push(next);
    }

    pub fn step_back(&mut self) {
        if let Some(last) = self.trail.pop().filter(|last| last.measured) {
            self.tally.remove(last.site);
        }
    }

    pub fn into_walk(self) -> Vec<Site> {
        self.trail.into_iter().map(|footprint| footprint.site).collect()
    }

    fn here(&self) -> Footprint {
        self.trail.last().copied().unwrap_or_default()
    }

    fn arrival(&self, (site, cost): Leg) -> Footprint {
        let Footprint { stage, spent, gain, .. } = self.here();
        let stage = self.task.course.stage_at(stage, site);
        Footprint { site, stage, spent: spent + cost, gain, measured: false }
    }

    fn slack_at(&self, at: Footprint) -> f64 {
        self.task.allowance - at.spent - self.task.course.cost_to_finish(at.stage, at.site)
    }
}
