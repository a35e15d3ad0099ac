//! The orienteering problem: which places to measure within a budget, and in what order.
//!
//! Several tours that set out in different directions are annealed. Each step takes some places
//! out of a tour, puts others in, and shortens the result by 3-opt moves.

mod anneal;
mod change;
mod insert;
mod network;
mod shorten;
mod tour;

use itertools::Itertools;
use ndarray::ArrayView2;

use self::network::Network;
use self::tour::Tour;
use crate::Result;
use crate::work::Progress;

/// The most required places of which every order is tried.
const MOST_ORDERED_EXACTLY: usize = 8;
/// The effort spent on ordering more required places than that.
const ORDERING_EFFORT: f64 = 0.1;

/// Places with values, the costs between them, and a budget.
///
/// A tour lists the places measured, in order. The start and the goal are in it only if they are
/// measured, and then first and last. It costs the legs from the start through its places to the
/// goal, and `visit_cost` for each place. All costs, `visit_cost` too, must be multiples of 2⁻²⁸, so
/// that their sums are exact and the budget needs no tolerance.
#[derive(Clone, Copy, Debug)]
pub struct Orienteering<'a> {
    /// The cost from each place (row) to each other: finite, and zero on the diagonal. The search
    /// does best where it is nearly symmetric and nearly obeys the triangle inequality.
    pub costs: ArrayView2<'a, f64>,
    /// Where the tour starts.
    pub start: usize,
    /// Where it ends: the start for a loop, or `None` for anywhere.
    pub goal: Option<usize>,
    /// The places that every tour measures.
    pub required: &'a [usize],
    /// The cost of one measurement.
    pub visit_cost: f64,
    /// The most that a tour may cost.
    pub budget: f64,
    /// The group of each place. A place without one is worth nothing.
    pub group_of: &'a [Option<u16>],
    /// What each group's first, second and later measurements add. They fall, and any past the end
    /// add nothing. A place with a value of its own is a group of one.
    pub increments: &'a [Vec<f64>],
}

impl Orienteering<'_> {
    /// The most valuable tour found, and the cheapest among equals. It is never worth less than
    /// `first`, which must hold the required places and keep the budget.
    ///
    /// `effort` scales the number of steps, and 1 is usual. A seed gives the same tour on any
    /// number of threads. `progress` is only asked whether the work is cancelled.
    pub fn solve(
        &self,
        first: &[usize],
        seed: u64,
        effort: f64,
        progress: &Progress,
    ) -> Result<Vec<usize>> {
        let candidates = (0..self.costs.nrows()).filter(|&place| self.is_candidate(place));
        let network = Network::new(self, first.iter().copied().chain(candidates));
        let first = Tour::new(&network, network.nodes_of(first));
        Ok(anneal::search(first, seed, effort, progress)?.places())
    }

    /// The required places alone, whatever the budget: in the cheapest order if there are up to
    /// eight, and otherwise in the cheapest that a short search finds.
    pub fn cheapest_order(&self) -> Vec<usize> {
        let unlimited = Orienteering { budget: f64::INFINITY, ..*self };
        let network = Network::new(&unlimited, self.required.iter().copied());
        let count = network.visits().len();
        if count <= MOST_ORDERED_EXACTLY {
            let orders = network.visits().permutations(count);
            let costed = orders.map(|order| (network.cost(&order), order));
            let (_, order) = costed.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
            return Tour::new(&network, order).places();
        }
        let tour = Tour::by_insertion(&network, network.visits());
        anneal::search(tour, 0, ORDERING_EFFORT, &Progress::default())
            .expect("nobody can cancel this search")
            .places()
    }

    /// Whether `place` has a value and may be within reach.
    fn is_candidate(&self, place: usize) -> bool {
        /// A way through other places can be a little cheaper than the direct one.
        const MARGIN: f64 = 1.1;
        let value = self.group_of[place].and_then(|group| self.increments[group as usize].first());
        let onward = self.goal.map_or(0.0, |goal| self.costs[[place, goal]]);
        value.is_some_and(|&value| value > 0.0)
            && self.costs[[self.start, place]] + self.visit_cost + onward <= MARGIN * self.budget
    }
}
