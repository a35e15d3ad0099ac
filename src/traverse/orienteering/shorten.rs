//! Makes a tour cheaper by 2-opt and 3-opt moves, which change only its order.
//!
//! A cut is the position of the node after which a leg is taken out.

use super::network::Node;
use super::tour::Tour;

/// Less than any difference between exact costs, and more than rounding leaves of inexact ones.
const LEAST_SAVING: f64 = 1e-9;
/// How many new legs are tried from one node.
const BREADTH: usize = 3;

impl Tour<'_> {
    /// Makes moves until none is found at the `pending` nodes or at those that the moves touch.
    pub fn shorten(&mut self, mut pending: Vec<Node>) {
        while let Some(node) = pending.pop() {
            if let Some(rejoining) = self.find_move(node) {
                let touched = self.nodes_beside(rejoining.cuts);
                self.apply(rejoining);
                pending.retain(|node| !touched.contains(node));
                pending.extend(touched);
            }
        }
    }

    /// Makes moves everywhere, and drives the tour the other way round if that is cheaper.
    pub fn shorten_all(&mut self) {
        self.shorten(self.order().to_vec());
        let last = self.visits().len();
        // A measurement at the start has to stay first.
        for first in [0, last.min(1)] {
            if let Some(rejoining) = self.rejoin([first, last, last]) {
                self.apply(rejoining);
            }
        }
    }

    /// Follows legs out and in by turns, as Lin and Kernighan do, for as long as they save cost.
    fn find_move(&self, node: Node) -> Option<Rejoining> {
        let leg = |from, to| self.network.leg(from, to);
        for (first, loose, saved) in self.cuts_beside(self.position(node)?) {
            for (at, saved) in self.joins(node, saved) {
                for (second, next, cut) in self.cuts_beside(at).filter(|cut| cut.1 != node) {
                    let saved = saved + cut;
                    if saved > leg(next, loose)
                        && let Some(found) = self.rejoin([first, second, second])
                    {
                        return Some(found);
                    }
                    for (at, saved) in self.joins(next, saved) {
                        for (third, last, cut) in self.cuts_beside(at) {
                            if saved + cut > leg(last, loose)
                                && let Some(found) = self.rejoin([first, second, third])
                            {
                                return Some(found);
                            }
                        }
                    }
                }
            }
        }
        None
    }

    /// The cuts on both sides of position `at`, each with the node beyond it and its leg's cost.
    fn cuts_beside(&self, at: usize) -> impl Iterator<Item = (usize, Node, f64)> {
        let order = self.order();
        let before = at.checked_sub(1).map(|cut| (cut, order[cut]));
        let after = order.get(at + 1).map(|&next| (at, next));
        [before, after]
            .into_iter()
            .flatten()
            .map(|(cut, beyond)| (cut, beyond, self.stop(order[cut]).onward))
    }

    /// The positions that a new leg from `node` reaches for less than `saved`, with what is left.
    fn joins(&self, node: Node, saved: f64) -> impl Iterator<Item = (usize, f64)> {
        let own = self.position(node).unwrap_or_default();
        (self.network.near[node].iter())
            .map(move |&other| (other, saved - self.network.leg(node, other)))
            .take_while(|&(_, left)| left > 0.0)
            .filter_map(|(other, left)| Some((self.position(other)?, left)))
            .filter(move |&(at, _)| at.abs_diff(own) > 1)
            .take(BREADTH)
    }

    /// A cheaper way to join the pieces between `cuts`, of which two may be the same.
    fn rejoin(&self, mut cuts: [usize; 3]) -> Option<Rejoining> {
        cuts.sort_unstable();
        let [i, j, k] = cuts;
        let [a, b, c, d, e, f] = self.nodes_beside(cuts);
        let leg = |from, to| self.network.leg(from, to);
        let onward = |node| self.stop(node).onward;
        if i == k {
            return None;
        }
        if i == j || j == k {
            let saved = onward(a) + onward(e) - leg(a, e) - leg(b, f);
            let reversal = Rejoining { cuts: [i, k, k], swapped: false, reversed: [true, false] };
            return self.if_cheaper(reversal, saved);
        }
        let cut = onward(a) + onward(c) + onward(e);
        let ways = [
            (true, [false, false], leg(a, d) + leg(e, b) + leg(c, f)),
            (true, [true, false], leg(a, d) + leg(e, c) + leg(b, f)),
            (true, [false, true], leg(a, e) + leg(d, b) + leg(c, f)),
            (false, [true, true], leg(a, c) + leg(b, e) + leg(d, f)),
        ];
        ways.into_iter().filter(|&(.., joined)| joined < cut).find_map(
            |(swapped, reversed, joined)| {
                self.if_cheaper(Rejoining { cuts, swapped, reversed }, cut - joined)
            },
        )
    }

    /// `rejoining`, if what is `saved` at its cuts outweighs driving its pieces backwards.
    fn if_cheaper(&self, rejoining: Rejoining, saved: f64) -> Option<Rejoining> {
        let pieces = rejoining.cuts.windows(2).zip(rejoining.reversed);
        let backwards = pieces.filter(|&(_, reversed)| reversed);
        let nodes = backwards.flat_map(|(cuts, _)| &self.order()[cuts[0] + 1..cuts[1]]);
        let added: f64 = nodes.map(|&node| self.stop(node).reversal).sum();
        (saved - added > LEAST_SAVING).then_some(rejoining)
    }

    fn nodes_beside(&self, [i, j, k]: [usize; 3]) -> [Node; 6] {
        [i, i + 1, j, j + 1, k, k + 1].map(|at| self.order()[at])
    }

    fn apply(&mut self, Rejoining { cuts: [i, j, k], swapped, reversed }: Rejoining) {
        self.reorder(i + 1..k + 1, |nodes| {
            let (first, second) = nodes.split_at_mut(j - i);
            for (piece, reversed) in [first, second].into_iter().zip(reversed) {
                if reversed {
                    piece.reverse();
                }
            }
            if swapped {
                nodes.rotate_left(j - i);
            }
        });
    }
}

/// A way to put back the two pieces between three cuts. For 2-opt the second piece is empty.
struct Rejoining {
    cuts: [usize; 3],
    swapped: bool,
    reversed: [bool; 2],
}
