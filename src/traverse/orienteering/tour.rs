//! A tour that keeps its cost and value up to date as it is changed.

use std::cmp::Ordering;
use std::ops::Range;

use itertools::chain;

use super::network::{END, Network, Node, START};

/// The position of a node that is not in the tour.
const ABSENT: i32 = -1;

/// Nodes in order, from [`START`] to [`END`]. It may exceed the budget.
#[derive(Clone)]
pub struct Tour<'a> {
    pub network: &'a Network,
    order: Vec<Node>,
    positions: Vec<i32>,
    /// By node, since reading the large matrix of costs is what takes the time.
    stops: Vec<Stop>,
    /// How many nodes of each group are in the tour.
    counts: Vec<u32>,
    cost: f64,
    value: f64,
}

/// The costs round a node of the tour.
#[derive(Clone, Copy, Default)]
pub struct Stop {
    /// The leg to the next node.
    pub onward: f64,
    /// How much more that leg costs backwards.
    pub reversal: f64,
    /// What leaving the node out would save.
    pub saving: f64,
}

impl<'a> Tour<'a> {
    pub fn new(network: &'a Network, visits: impl IntoIterator<Item = Node>) -> Self {
        let order: Vec<Node> = chain!([START], visits, [END]).collect();
        let mut tour = Self {
            network,
            order: order.clone(),
            positions: vec![ABSENT; network.len()],
            stops: vec![Stop::default(); network.len()],
            counts: vec![0; network.increments.len()],
            cost: network.cost(&order[1..order.len() - 1]),
            value: 0.0,
        };
        for &node in &order {
            tour.count(node);
        }
        tour.number(0..order.len());
        tour.update_stops(0..order.len());
        tour
    }

    pub fn order(&self) -> &[Node] {
        &self.order
    }

    /// The order without its two ends.
    pub fn visits(&self) -> &[Node] {
        &self.order[1..self.order.len() - 1]
    }

    pub fn places(&self) -> Vec<usize> {
        self.visits().iter().filter_map(|&node| self.network.place[node]).collect()
    }

    pub fn cost(&self) -> f64 {
        self.cost
    }

    /// The cost for each leg, measurements included.
    pub fn mean_leg(&self) -> f64 {
        self.cost / (self.order.len() - 1) as f64
    }

    pub fn value(&self) -> f64 {
        self.value
    }

    pub fn is_within_budget(&self) -> bool {
        self.cost <= self.network.budget
    }

    /// The more valuable tour is the greater, or else the cheaper one.
    pub fn compare(&self, other: &Self) -> Ordering {
        self.value.total_cmp(&other.value).then(other.cost.total_cmp(&self.cost))
    }

    pub fn position(&self, node: Node) -> Option<usize> {
        usize::try_from(self.positions[node]).ok()
    }

    pub fn stop(&self, node: Node) -> Stop {
        self.stops[node]
    }

    /// The value that inserting `node` would add.
    pub fn gain(&self, node: Node) -> f64 {
        self.network.increment(node, self.counts[self.network.group[node]])
    }

    /// The value that removing `node` would lose.
    pub fn loss(&self, node: Node) -> f64 {
        self.network.increment(node, self.counts[self.network.group[node]] - 1)
    }

    /// The cost that inserting `node` after position `at` would add.
    pub fn detour(&self, node: Node, at: usize) -> f64 {
        let (network, from, to) = (self.network, self.order[at], self.order[at + 1]);
        network.leg(from, node) + network.leg(node, to) - self.stops[from].onward
            + network.visit_cost
    }

    /// Inserts `node` after position `at`.
    pub fn insert(&mut self, node: Node, at: usize) {
        self.cost += self.detour(node, at);
        self.count(node);
        self.order.insert(at + 1, node);
        self.shift_after(at, 1);
        self.number(at + 1..at + 2);
        self.update_stops(at..at + 3);
    }

    /// Removes the nodes at the positions `span`, and returns them.
    pub fn remove(&mut self, span: Range<usize>) -> Vec<Node> {
        let before = span.start - 1;
        self.cost -= self.cost_of_legs(before..span.end);
        let removed: Vec<Node> = self.order.drain(span).collect();
        for &node in &removed {
            self.value -= self.loss(node);
            self.counts[self.network.group[node]] -= 1;
            self.positions[node] = ABSENT;
        }
        self.shift_after(before, -(removed.len() as i32));
        self.update_stops(before..before + 2);
        self.cost +=
            self.cost_of_legs(before..before + 1) - self.network.visit_cost * removed.len() as f64;
        removed
    }

    /// Lets `change` reorder the nodes at the positions `span`.
    pub fn reorder(&mut self, span: Range<usize>, change: impl FnOnce(&mut [Node])) {
        let legs = span.start - 1..span.end;
        self.cost -= self.cost_of_legs(legs.clone());
        change(&mut self.order[span.clone()]);
        self.number(span);
        self.update_stops(legs.start..legs.end + 1);
        self.cost += self.cost_of_legs(legs);
    }

    fn cost_of_legs(&self, from: Range<usize>) -> f64 {
        self.order[from].iter().map(|&node| self.stops[node].onward).sum()
    }

    fn count(&mut self, node: Node) {
        self.value += self.gain(node);
        self.counts[self.network.group[node]] += 1;
    }

    fn number(&mut self, span: Range<usize>) {
        for at in span {
            self.positions[self.order[at]] = at as i32;
        }
    }

    /// A pass over every node, which vectorises, is quicker than one over the nodes that moved.
    fn shift_after(&mut self, at: usize, by: i32) {
        for position in &mut self.positions {
            *position += if *position > at as i32 { by } else { 0 };
        }
    }

    fn update_stops(&mut self, span: Range<usize>) {
        let network = self.network;
        for at in span.start..span.end.min(self.order.len() - 1) {
            let (node, next) = (self.order[at], self.order[at + 1]);
            let previous = self.order[at.saturating_sub(1)];
            let onward = network.leg(node, next);
            let detour = network.leg(previous, node) + onward - network.leg(previous, next);
            let reversal = network.leg(next, node) - onward;
            self.stops[node] = Stop { onward, reversal, saving: detour + network.visit_cost };
        }
    }
}
