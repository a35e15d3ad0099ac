//! Small random changes to a walk.

use std::ops::Range;

use crate::traverse::field::Field;
use crate::traverse::planner::{Task, Visit};
use crate::traverse::{Ground, Site};

const MOST_STRETCH_LEGS: usize = 24;

/// Proposes changes that keep a walk connected, and keep its start and any goal.
pub struct Reshaper<'a> {
    ground: &'a Ground,
    /// The field of a goal that may be any of many sites.
    free_goal: Option<&'a Field>,
    is_regular: bool,
}

/// New visits for some of a walk's.
#[derive(Default)]
pub struct Change {
    pub replaced: Range<usize>,
    pub visits: Vec<Visit>,
}

/// Several small random numbers out of one large one.
struct Dice(u64);

impl<'a> Reshaper<'a> {
    pub fn new(task: &Task<'a>) -> Self {
        let (ground, goal) = (task.ground, task.course.goal());
        let free_goal = goal.site.is_none().then_some(&*goal.field);
        Self { ground, free_goal, is_regular: ground.is_regular() }
    }

    /// Writes the change that `random` stands for, and returns what it adds to the cost of the
    /// drive; `None` if it cannot be driven.
    #[inline]
    pub fn propose(&self, walk: &[Visit], random: u64, change: &mut Change) -> Option<f64> {
        let mut dice = Dice(random);
        let kept = dice.roll(walk.len());
        // Short stretches are cheap to try and more often taken.
        let legs = (dice.roll(256).pow(3) * walk.len().min(MOST_STRETCH_LEGS)) >> 24;
        let visits = &mut change.visits;
        visits.clear();
        let resumed = match dice.roll(16) {
            0..4 if self.ground.measure_cost() > 0.0 => {
                visits.push(Visit { measure: !walk[kept].measure, ..walk[kept] });
                change.replaced = kept..kept + 1;
                return Some(0.0);
            }
            4 if !self.is_regular => self.turn_aside(walk, kept, &mut dice, visits)?,
            kind @ 0..13 => {
                self.shift(walk, kept, if kind < 6 { 0 } else { legs }, &mut dice, visits)?
            }
            13 => self.reverse(walk, kept, legs + 1, visits)?,
            // One visit is left out.
            _ => kept + 2,
        };
        let cost = |visits: &[Visit]| {
            let (mut at, mut cost) = (walk[kept].site, 0.0);
            for visit in visits {
                cost += self.leg(at, visit.site)?;
                at = visit.site;
            }
            Some(cost + self.rejoin(at, walk, resumed)?)
        };
        change.replaced = kept + 1..resumed;
        Some(cost(visits)? - cost(&walk[kept + 1..resumed])?)
    }

    /// Moves a stretch by one site on some heading, and returns where the old walk resumes. Each end
    /// may gain or lose a visit, so this also adds detours, and stretches and shrinks loops.
    #[inline(always)]
    fn shift(
        &self,
        walk: &[Visit],
        kept: usize,
        legs: usize,
        dice: &mut Dice,
        visits: &mut Vec<Visit>,
    ) -> Option<usize> {
        let first = kept + dice.roll(4).div_ceil(2);
        let resumed = first + legs + dice.roll(4).div_ceil(2);
        let heading = dice.roll(8);
        let shifted = |visit: Visit| {
            Some(Visit { site: self.ground.leg_on(visit.site, heading)?.0, ..visit })
        };
        let stretch = walk.get(first..=first + legs).filter(|_| resumed > kept)?;
        // Most proposals fail at their ends.
        self.leg(walk[kept].site, shifted(stretch[0])?.site)?;
        self.rejoin(shifted(stretch[legs])?.site, walk, resumed)?;
        for &visit in stretch {
            visits.push(shifted(visit)?);
        }
        Some(resumed)
    }

    /// Goes by any neighbour, as one may lie on no heading, and returns where the old walk resumes.
    fn turn_aside(
        &self,
        walk: &[Visit],
        kept: usize,
        dice: &mut Dice,
        visits: &mut Vec<Visit>,
    ) -> Option<usize> {
        let mut legs = self.ground.legs_from(walk[kept].site);
        let (site, _) = legs.nth(dice.roll(legs.len()))?;
        let resumed = kept + 1 + dice.roll(2);
        self.rejoin(site, walk, resumed)?;
        visits.push(Visit { site, measure: true });
        Some(resumed)
    }

    /// Drives a stretch backwards, and returns where the old walk resumes.
    #[inline(always)]
    fn reverse(
        &self,
        walk: &[Visit],
        kept: usize,
        legs: usize,
        visits: &mut Vec<Visit>,
    ) -> Option<usize> {
        let stretch = walk.get(kept + 1..=kept + 1 + legs)?;
        self.leg(walk[kept].site, stretch[legs].site)?;
        visits.extend(stretch.iter().rev());
        Some(kept + 1 + stretch.len())
    }

    /// The cost from a site to the visit at `index`, which may be one past a free end.
    #[inline(always)]
    fn rejoin(&self, from: Site, walk: &[Visit], index: usize) -> Option<f64> {
        match walk.get(index) {
            Some(visit) => self.leg(from, visit.site),
            None => (index == walk.len() && self.free_goal?[from] == 0.0).then_some(0.0),
        }
    }

    #[inline(always)]
    fn leg(&self, from: Site, to: Site) -> Option<f64> {
        match self.is_regular {
            true => self.ground.cost_on_a_heading(from, to),
            false => self.ground.legs_from(from).find(|leg| leg.0 == to).map(|leg| leg.1),
        }
    }
}

impl Dice {
    /// A number below `sides`. The fraction that is left over serves the next roll.
    #[inline]
    fn roll(&mut self, sides: usize) -> usize {
        let product = u128::from(self.0) * sides as u128;
        self.0 = product as u64;
        (product >> 64) as usize
    }
}
