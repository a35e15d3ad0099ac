//! Chooses the nodes that enter and leave a tour, by their value for their cost.

use std::ops::Range;

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::network::{END, Network, Node};
use super::tour::Tour;

/// The most legs that are all tried for one node, though some of its neighbours are in the tour.
const TRIED_LEGS: usize = 32;
/// Beside how many of its neighbours in the tour a node is tried.
const TRIED_NEIGHBOURS: usize = 3;
/// How many of a node's neighbours become candidates when the tour changes there.
const OFFERED_NEIGHBOURS: usize = 6;
/// The largest share by which a candidate's value is understated at random.
const MOST_NOISE: f64 = 0.8;

/// Where a node could go, and what that would cost.
#[derive(Clone, Copy)]
struct Slot {
    after: Node,
    detour: f64,
}

struct Candidate {
    node: Node,
    slot: Slot,
    /// A random factor on its value, so that the same gap is not always filled in the same way.
    weight: f64,
}

impl<'a> Tour<'a> {
    /// The tour that inserting `nodes` one after another makes, whatever the budget.
    pub fn by_insertion(network: &'a Network, nodes: impl IntoIterator<Item = Node>) -> Self {
        let mut tour = Self::new(network, []);
        for node in nodes {
            tour.insert_cheaply(node);
        }
        tour
    }

    /// Inserts `node` where it costs little, whatever the budget.
    pub fn insert_cheaply(&mut self, node: Node) {
        let legs = 0..self.order().len() - 1;
        let mut slot = self.nearby_slot(node);
        if legs.len() <= TRIED_LEGS || slot.detour.is_infinite() {
            slot = self.cheapest_slot(node, legs);
        }
        self.insert(node, self.position_of(slot));
    }

    /// Inserts the best candidate for as long as one keeps the cost within `limit`. Candidates are
    /// the nodes in `changed` and those near them. Each inserted node joins `changed`.
    pub fn fill(&mut self, changed: &mut Vec<Node>, limit: f64, rng: &mut Pcg64Mcg) {
        let noise = rng.random_range(0.0..MOST_NOISE);
        let mut candidates = Vec::new();
        let mut listed = vec![false; self.network.len()];
        let mut known = 0;
        loop {
            for &centre in &changed[known..] {
                let near = self.network.near[centre].iter().take(OFFERED_NEIGHBOURS);
                for &node in near.chain([&centre]) {
                    if !listed[node] && self.position(node).is_none() && self.gain(node) > 0.0 {
                        listed[node] = true;
                        let weight = 1.0 - noise * rng.random::<f64>();
                        candidates.push(Candidate { node, slot: self.nearby_slot(node), weight });
                    }
                }
            }
            known = changed.len();
            candidates.retain(|other| self.cost() + other.slot.detour <= limit);

            let Some(best) = self.best_candidate(&candidates) else { return };
            let Candidate { node, slot, .. } = candidates.swap_remove(best);
            let at = self.position_of(slot);
            self.insert(node, at);
            changed.push(node);

            for other in &mut candidates {
                let beside = self.cheapest_slot(other.node, at..at + 2);
                if beside.detour <= other.slot.detour {
                    other.slot = beside;
                } else if other.slot.after == slot.after {
                    other.slot = beside.or_cheaper(self.nearby_slot(other.node));
                }
            }
        }
    }

    /// Removes those of `nodes` that add nothing, and then those that add least for their cost
    /// until the budget is kept. Required nodes stay. Returns the nodes where the tour changed.
    pub fn trim(&mut self, nodes: &[Node]) -> Vec<Node> {
        let mut changed = Vec::new();
        while let Some(at) = self.worst_position(nodes)
            && (!self.is_within_budget() || self.loss(self.order()[at]) == 0.0)
        {
            changed.extend(&self.order()[at - 1..=at + 1]);
            self.remove(at..at + 1);
        }
        changed
    }

    fn best_candidate(&self, candidates: &[Candidate]) -> Option<usize> {
        let (mut best, mut least_price) = (None, f64::INFINITY);
        for (index, &Candidate { node, slot, weight }) in candidates.iter().enumerate() {
            let gain = weight * self.gain(node);
            if slot.detour < least_price * gain && gain > 0.0 {
                (best, least_price) = (Some(index), slot.detour / gain);
            }
        }
        best
    }

    fn worst_position(&self, nodes: &[Node]) -> Option<usize> {
        let (mut worst, mut least_rate) = (None, f64::INFINITY);
        for &node in nodes {
            let Some(at) = self.position(node) else { continue };
            let (loss, saving) = (self.loss(node), self.stop(node).saving);
            if loss < least_rate * saving && saving > 0.0 && !self.network.required[node] {
                (worst, least_rate) = (Some(at), loss / saving);
            }
        }
        worst
    }

    /// The cheapest slot beside the neighbours of `node`.
    fn nearby_slot(&self, node: Node) -> Slot {
        let legs = self.order().len() - 1;
        let near = self.network.near[node].iter().filter_map(|&other| self.position(other));
        near.take(TRIED_NEIGHBOURS)
            .map(|at| self.cheapest_slot(node, at.saturating_sub(1)..legs.min(at + 1)))
            .fold(Slot::NONE, Slot::or_cheaper)
    }

    fn cheapest_slot(&self, node: Node, positions: Range<usize>) -> Slot {
        positions
            .map(|at| Slot { after: self.order()[at], detour: self.detour(node, at) })
            .fold(Slot::NONE, Slot::or_cheaper)
    }

    fn position_of(&self, slot: Slot) -> usize {
        self.position(slot.after).expect("a slot follows a node of the tour")
    }
}

impl Slot {
    const NONE: Self = Self { after: END, detour: f64::INFINITY };

    fn or_cheaper(self, other: Self) -> Self {
        if other.detour < self.detour { other } else { self }
    }
}
