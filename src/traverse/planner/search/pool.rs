use std::cmp::Reverse;

use crate::traverse::Site;
use crate::traverse::planner::Task;

/// Two walks are alike if their visits to each group differ, in all, by no more than this share
/// of their length.
const ALIKE_SHARE: f64 = 0.3;

/// The walks found so far, best first. Of those that are alike only the best stays, so that later
/// rounds do not all polish one route.
pub struct Pool<'a> {
    task: &'a Task<'a>,
    members: Vec<Member>,
}

struct Member {
    walk: Vec<Site>,
    /// The most gain comes first, and then the cheapest drive.
    rank: (Reverse<u64>, u64),
    visits_by_group: Vec<usize>,
}

impl<'a> Pool<'a> {
    pub fn new(task: &'a Task<'a>, walk: Vec<Site>) -> Self {
        Self { task, members: vec![Member::new(task, walk)] }
    }

    pub fn admit(&mut self, walks: Vec<Vec<Site>>) {
        let mut candidates = std::mem::take(&mut self.members);
        candidates.extend(walks.into_iter().map(|walk| Member::new(self.task, walk)));
        candidates.sort_by_key(|member| member.rank);
        for candidate in candidates {
            if !self.members.iter().any(|member| member.is_like(&candidate)) {
                self.members.push(candidate);
            }
        }
    }

    pub fn best(&self) -> &[Site] {
        &self.members[0].walk
    }

    pub fn walks(&self) -> impl Iterator<Item = &[Site]> {
        self.members.iter().map(|member| &member.walk[..])
    }
}

impl Member {
    fn new(task: &Task<'_>, walk: Vec<Site>) -> Self {
        let mut visits_by_group = vec![0; task.gains.increments.len()];
        for group in walk.iter().filter_map(|&site| task.gains.group(site)) {
            visits_by_group[group] += 1;
        }
        // Equal gains differ by rounding, which the last bits hold. Neither figure is negative, so
        // their bits sort as they do.
        let gain = task.gain(&walk).max(0.0).to_bits() >> 12;
        let rank = (Reverse(gain), task.ground.drive_cost(&walk).to_bits());
        Self { walk, rank, visits_by_group }
    }

    fn is_like(&self, other: &Self) -> bool {
        let pairs = self.visits_by_group.iter().zip(&other.visits_by_group);
        let difference: usize = pairs.map(|(a, b)| a.abs_diff(*b)).sum();
        difference as f64 <= ALIKE_SHARE * self.walk.len() as f64
    }
}
