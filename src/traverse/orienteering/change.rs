//! Random tours to start from, and random changes to a tour. Either may exceed the budget.

use itertools::{Itertools, chain};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_pcg::Pcg64Mcg;

use super::network::Node;
use super::tour::Tour;

/// The most random nodes that give a new tour its direction.
const MOST_FIRST_NODES: usize = 4;
/// The most strings of consecutive nodes that one change removes, and their greatest length.
const MOST_STRINGS: usize = 3;
const LONGEST_STRING: usize = 5;
/// How often one long string is removed instead, so that a tour can leave a whole cluster.
const LONG_STRING_CHANCE: f64 = 0.05;
const LONGEST_SINGLE_STRING: usize = 40;
/// How often a change takes in a random node from outside the tour, however dear.
const FORCING_CHANCE: f64 = 0.7;
/// By how many mean legs a tour may exceed the budget before it is shortened and trimmed.
const MOST_EXCESS_LEGS: f64 = 4.0;
/// How many nodes far from a change may leave the tour to pay for it.
const DISTANT_REMOVALS: usize = 128;
/// At how many random nodes what is left of the budget may be spent.
const DISTANT_INSERTIONS: usize = 6;

impl Tour<'_> {
    /// The required nodes of this tour, and some random ones that the budget allows.
    pub fn with_random_direction(&self, rng: &mut Pcg64Mcg) -> Self {
        let mut tour = self.required_part(rng);
        for _ in 0..rng.random_range(1..=MOST_FIRST_NODES) {
            let node = rng.random_range(self.network.visits());
            if tour.position(node).is_none() {
                let mut longer = tour.clone();
                longer.insert_cheaply(node);
                if longer.is_within_budget() {
                    tour = longer;
                }
            }
        }
        tour
    }

    /// The required nodes of this tour, and the most valuable others wherever they lie.
    pub fn with_most_valuable(&self, rng: &mut Pcg64Mcg) -> Self {
        let mut tour = self.required_part(rng);
        let limit = self.network.budget * rng.random_range(1.0..1.5);
        let mut nodes =
            self.network.visits().filter(|&node| tour.position(node).is_none()).collect_vec();
        nodes.shuffle(rng);
        nodes.sort_by(|&a, &b| tour.gain(b).total_cmp(&tour.gain(a)));
        for node in nodes {
            if tour.gain(node) > 0.0 && tour.cost() < limit {
                tour.insert_cheaply(node);
                tour.shorten(vec![node]);
            }
        }
        tour
    }

    /// Shortens, trims and fills the whole tour.
    pub fn improve(&mut self, rng: &mut Pcg64Mcg) {
        for _ in 0..2 {
            self.shorten_all();
            let mut nodes = self.order().to_vec();
            self.trim(&nodes);
            self.fill(&mut nodes, self.network.budget, rng);
        }
    }

    /// A tour that differs from this one in one or two parts, unless the change undid itself.
    pub fn changed(&self, rng: &mut Pcg64Mcg) -> Option<Self> {
        let (mut tour, network) = (self.clone(), self.network);
        let node = rng.random_range(network.visits());
        let forced =
            (self.position(node).is_none() && rng.random_bool(FORCING_CHANCE)).then_some(node);
        let mut changed =
            if forced.is_none() || rng.random() { tour.remove_strings(rng) } else { Vec::new() };
        if let Some(node) = forced {
            tour.insert_cheaply(node);
            changed.push(node);
        }
        let excess_legs = if rng.random() { rng.random_range(0.0..MOST_EXCESS_LEGS) } else { 0.0 };
        let limit = network.budget.max(tour.cost()) + excess_legs * self.mean_leg();
        tour.fill(&mut changed, limit, rng);

        changed.retain(|&node| tour.sides(node).is_some_and(|now| Some(now) != self.sides(node)));
        changed.sort_unstable();
        changed.dedup();
        if changed.is_empty() {
            return None;
        }
        tour.shorten(changed.clone());

        let visits = tour.visits();
        let distant = visits.iter().cycle().skip(rng.random_range(0..=visits.len()));
        let removable = chain(&changed, distant.take(visits.len().min(DISTANT_REMOVALS)));
        let removable = removable.copied().filter(|&node| Some(node) != forced).collect_vec();
        let mut changed = tour.trim(&removable);
        changed.extend((0..DISTANT_INSERTIONS).map(|_| rng.random_range(network.visits())));
        tour.fill(&mut changed, network.budget, rng);
        Some(tour)
    }

    /// Removes strings of nodes near a random one, and puts the required ones back. Returns the
    /// nodes round which to fill the tour again.
    fn remove_strings(&mut self, rng: &mut Pcg64Mcg) -> Vec<Node> {
        let network = self.network;
        let Some(&centre) = self.visits().choose(rng) else { return Vec::new() };
        let (mut strings, longest) = if rng.random_bool(LONG_STRING_CHANCE) {
            (1, LONGEST_SINGLE_STRING)
        } else {
            (rng.random_range(1..=MOST_STRINGS), LONGEST_STRING)
        };
        let (mut changed, mut removed) = (Vec::new(), Vec::new());
        for &node in chain([&centre], &network.near[centre]) {
            let visits = self.visits().len();
            if let Some(at) =
                self.position(node).filter(|at| strings > 0 && (1..=visits).contains(at))
            {
                let length = rng.random_range(1..=longest.min(visits));
                let from =
                    at.saturating_sub(rng.random_range(0..length)).clamp(1, visits + 1 - length);
                changed.extend([self.order()[from - 1], self.order()[from + length]]);
                removed.extend(self.remove(from..from + length));
                strings -= 1;
            }
        }
        removed.shuffle(rng);
        // Half of the time the removed nodes must wait their turn, which lets others in.
        let offered_at_once: bool = rng.random();
        for node in removed {
            if network.required[node] {
                self.insert_cheaply(node);
            }
            if network.required[node] || offered_at_once {
                changed.push(node);
            }
        }
        changed
    }

    /// The required nodes: in a new order if that keeps the budget, or else in this tour's.
    fn required_part(&self, rng: &mut Pcg64Mcg) -> Self {
        let required = self.visits().iter().copied().filter(|&node| self.network.required[node]);
        let mut shuffled = required.clone().collect_vec();
        shuffled.shuffle(rng);
        let tour = Self::by_insertion(self.network, shuffled);
        if tour.is_within_budget() { tour } else { Self::new(self.network, required) }
    }

    /// The nodes before and after `node`, if it is in the tour.
    fn sides(&self, node: Node) -> Option<[Option<&Node>; 2]> {
        let at = self.position(node)?;
        Some([self.order()[..at].last(), self.order().get(at + 1)])
    }
}
