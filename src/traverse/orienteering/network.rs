//! A problem in the form that the search reads.

use std::iter::once;
use std::ops::Range;

use itertools::{Itertools, chain};
use rayon::prelude::*;

use super::Orienteering;

/// One of a tour's two ends, or the measurement of a place.
pub type Node = usize;

/// The node with which every tour begins.
pub const START: Node = 0;
/// The node with which every tour ends. Without a goal, it costs nothing to reach.
pub const END: Node = 1;
const FIRST_VISIT: Node = 2;

/// How many of its nearest nodes each node knows.
const NEIGHBOURS: usize = 20;

/// The places that a tour may measure, renumbered as nodes.
pub struct Network {
    pub visit_cost: f64,
    pub budget: f64,
    /// Each node's place. The end has none if there is no goal.
    pub place: Vec<Option<usize>>,
    /// Whether every tour holds each node.
    pub required: Vec<bool>,
    /// Each node's group. Nodes without a value share a last group with no increments.
    pub group: Vec<usize>,
    pub increments: Vec<Vec<f64>>,
    /// Each node's nearest nodes, the nearest first.
    pub near: Vec<Vec<Node>>,
    legs: Vec<f64>,
}

impl Network {
    /// The network of the required places and `others`.
    pub fn new(problem: &Orienteering, others: impl Iterator<Item = usize>) -> Self {
        let visits = chain(problem.required.iter().copied(), others).unique().map(Some);
        let place = chain([Some(problem.start), problem.goal], visits).collect_vec();
        let mut legs = vec![0.0; place.len().pow(2)];
        let near = (legs.par_chunks_mut(place.len()).enumerate())
            .map(|(from, row)| {
                for (to, cost) in row.iter_mut().enumerate() {
                    *cost = leg(problem, &place, from, to);
                }
                nearest(from, row)
            })
            .collect();
        let mut required = vec![true; FIRST_VISIT + problem.required.iter().unique().count()];
        required.resize(place.len(), false);
        let worthless = problem.increments.len();
        let visits = place[FIRST_VISIT..].iter().flatten();
        let groups = visits.map(|&place| problem.group_of[place].map_or(worthless, usize::from));
        Self {
            visit_cost: problem.visit_cost,
            budget: problem.budget,
            required,
            group: chain([worthless; FIRST_VISIT], groups).collect(),
            increments: exactly_summable(problem.increments).chain(once(Vec::new())).collect(),
            place,
            near,
            legs,
        }
    }

    pub fn len(&self) -> usize {
        self.place.len()
    }

    /// Every node but the two ends.
    pub fn visits(&self) -> Range<Node> {
        FIRST_VISIT..self.len()
    }

    pub fn leg(&self, from: Node, to: Node) -> f64 {
        self.legs[from * self.len() + to]
    }

    /// The cost of the tour that makes `visits`.
    pub fn cost(&self, visits: &[Node]) -> f64 {
        let legs = chain!(&[START], visits, &[END]).tuple_windows().map(|(&a, &b)| self.leg(a, b));
        legs.sum::<f64>() + self.visit_cost * visits.len() as f64
    }

    /// The nodes that measure `places`, with the start moved to the front and the goal to the back.
    pub fn nodes_of(&self, places: &[usize]) -> impl Iterator<Item = Node> {
        let node = |&place| self.visits().find(|&node| self.place[node] == Some(place));
        let is_at = |node: Node, end: Node| self.place[node] == self.place[end];
        places
            .iter()
            .filter_map(node)
            .sorted_by_key(|&node| (!is_at(node, START), is_at(node, END)))
    }

    /// What a measurement of `node` adds to `earlier` ones in its group.
    pub fn increment(&self, node: Node, earlier: u32) -> f64 {
        self.increments[self.group[node]].get(earlier as usize).copied().unwrap_or(0.0)
    }
}

/// The cost between two nodes. It is infinite if it would measure the start other than first or
/// the goal other than last, so that no move needs to know that rule.
fn leg(problem: &Orienteering, place: &[Option<usize>], from: Node, to: Node) -> f64 {
    let (Some(here), Some(there)) = (place[from], place[to]) else { return 0.0 };
    let measures_start_late = there == problem.start && to >= FIRST_VISIT && from != START;
    let measures_goal_early =
        problem.goal == Some(here) && here != problem.start && from >= FIRST_VISIT && to != END;
    if measures_start_late || measures_goal_early {
        f64::INFINITY
    } else {
        problem.costs[[here, there]]
    }
}

fn nearest(from: Node, legs: &[f64]) -> Vec<Node> {
    let others = legs.iter().enumerate().filter(|&(to, _)| to != from);
    // The bits of costs, which are never negative, have the order of the costs.
    others.map(|(to, leg)| (leg.to_bits(), to)).k_smallest(NEIGHBOURS).map(|(_, to)| to).collect()
}

/// Rounds off the last bits of values, so that a tour's does not depend on how it came about.
fn exactly_summable(increments: &[Vec<f64>]) -> impl Iterator<Item = Vec<f64>> {
    let total = increments.iter().flatten().sum::<f64>().max(f64::MIN_POSITIVE);
    let unit = 2.0 * (total.next_up() - total);
    let round = move |value: &f64| (value / unit).ceil() * unit;
    increments.iter().map(move |group| group.iter().map(round).collect())
}
