//! Beam search over (site, cost so far).
//!
//! Partial walks are extended in layers of rising cost. Only walks that end at the same place in
//! the same layer compete, so one that crosses barren ground is not crowded out by those that
//! collect early.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::rivals::{Label, Rivals};
use super::tree::Tree;
use crate::Result;
use crate::traverse::course::Course;
use crate::traverse::field::Field;
use crate::traverse::gains::Tally;
use crate::traverse::{Ground, Site};
use crate::work::Progress;

/// A layer's range of costs, in typical legs at a stride of 1.
const LAYER_LEGS: f64 = 0.8;
/// The greatest random part of a rank, in the worth of typical legs.
const JITTER_LEGS: f64 = 0.01;
/// No search is wider, however few its states.
const MOST_WIDTH: usize = 64;
/// The heading that follows a cheapest way to finish, after the eight of the lattice.
const HOMEWARDS: u8 = 8;
/// The heading of the first walk, which stays at the start.
const STAY: u8 = 9;

/// The best walk from a site along a course is wanted.
pub struct Beam<'a> {
    pub ground: &'a Ground,
    pub start: Site,
    pub course: &'a Course,
    pub allowance: f64,
    /// What a unit of cost is thought to be worth in gain, to compare walks in one layer.
    pub rate: f64,
    /// About how many walks to extend.
    pub iterations: usize,
}

impl Beam<'_> {
    /// The best walk found; empty if none is within the allowance. `tally` holds what is measured
    /// elsewhere.
    pub fn run(
        &self,
        tally: Tally<'_>,
        rng: &mut Pcg64Mcg,
        progress: &Progress,
    ) -> Result<Vec<Site>> {
        let (stride, width) = self.resolution();
        let leg_cost = self.ground.typical_leg_cost();
        let mut rivals = Rivals::new(self.ground.sites(), self.course, stride, width);
        let mut sweep = Sweep {
            beam: self,
            stride,
            layers_per_cost: 1.0 / (self.layer_cost() * stride as f64),
            layers: Vec::new(),
            next_layer: 0,
            tree: Tree::new(self.start, tally),
            open_sites: Vec::new(),
        };
        sweep.offer_move(Label { site: self.start as u32, heading: STAY, ..Label::default() });

        let (mut best, mut best_node) = ((f64::NEG_INFINITY, 0.0), 0);
        while let Some(layer) = sweep.layers.get_mut(sweep.next_layer).map(std::mem::take) {
            progress.check()?;
            sweep.next_layer += 1;
            for label in rivals.survivors(layer) {
                let node = sweep.grow(label);
                let may_end =
                    self.course.cost_to_finish(label.stage.into(), label.site as Site) == 0.0;
                // Equal gains differ by rounding, which must not favour the costlier walk.
                if may_end && (label.gain - 1e-12, -label.spent) > best {
                    (best, best_node) = ((label.gain, -label.spent), node);
                }
                // Ties abound, and breaking them afresh makes each search find other walks.
                let rank = JITTER_LEGS * self.rate * leg_cost * rng.random::<f64>();
                sweep.extend(Label { parent: node, rank, ..*label });
            }
        }
        Ok(sweep.tree.walk(best_node))
    }

    /// The legs in a move and the rivals kept, such that the search takes about its iterations.
    fn resolution(&self) -> (usize, usize) {
        let to_goal = &self.course.goal().field;
        let slack = |site, cost| self.allowance - cost - to_goal[site];
        let reach = Field::outwards(self.ground, self.start, |site, cost| slack(site, cost) >= 0.0);
        let layer_cost = self.layer_cost();
        let layers = |&site: &Site| 1.0 + slack(site, reach[site]) / layer_cost;
        let states: f64 = reach.reached().iter().map(layers).sum();
        // A stride thins out the columns, the rows and the layers alike.
        let stride = (states / self.iterations as f64).cbrt().ceil().max(1.0);
        let width = (self.iterations as f64 * stride.powi(3) / states) as usize;
        (stride as usize, width.clamp(1, MOST_WIDTH))
    }

    /// Where measuring is dear, a walk makes few moves for its cost, and wider layers serve.
    fn layer_cost(&self) -> f64 {
        LAYER_LEGS * self.ground.typical_leg_cost().max(self.ground.measure_cost() / 2.0)
    }

    /// The sites of a move, each with the stage there and the cost of the leg to it.
    fn legs(
        &self,
        from: Site,
        mut stage: usize,
        heading: u8,
        stride: usize,
    ) -> impl Iterator<Item = (Site, usize, f64)> {
        let mut at = from;
        let next = move || {
            let (site, cost) = match heading {
                STAY => (at, 0.0),
                HOMEWARDS => self.course.descents(self.ground, stage, at).next()?,
                _ => self.ground.leg_on(at, heading.into())?,
            };
            (at, stage) = (site, self.course.stage_at(stage, site));
            Some((site, stage, cost))
        };
        std::iter::from_fn(next).take(if heading == STAY { 1 } else { stride })
    }
}

/// The state of one search.
struct Sweep<'a> {
    beam: &'a Beam<'a>,
    /// The legs in a move. Long walks are searched in long moves, and refined later.
    stride: usize,
    layers_per_cost: f64,
    layers: Vec<Vec<Label>>,
    /// The first layer that still takes labels.
    next_layer: usize,
    tree: Tree<'a>,
    open_sites: Vec<Site>,
}

impl Sweep<'_> {
    /// Adds a label's move to the tree, and returns its last node.
    fn grow(&mut self, label: &Label) -> u32 {
        let (from, stage) = self.tree.go_to(label.parent);
        let legs = self.beam.legs(from, stage, label.heading, self.stride);
        legs.fold(label.parent, |_, (site, stage, _)| self.tree.push(site, stage, label.measures))
    }

    /// Offers every move from the tree's current node.
    fn extend(&mut self, from: Label) {
        if self.stride > 1 {
            return (0..=HOMEWARDS).for_each(|heading| self.offer_move(Label { heading, ..from }));
        }
        // Most of the time goes here, so a single leg is spared the bookkeeping of a long move.
        for heading in 0..HOMEWARDS {
            if let Some((site, cost)) = self.beam.ground.leg_on(from.site as Site, heading.into()) {
                let stage = self.beam.course.stage_at(from.stage.into(), site) as u8;
                let to =
                    Label { site: site as u32, stage, heading, spent: from.spent + cost, ..from };
                let tally = &self.tree.tally;
                self.offer(to, tally.is_open(site).into(), tally.marginal(site));
            }
        }
        // Off the lattice, the way to finish may lie on none of the eight headings.
        if !self.beam.ground.is_regular() {
            self.offer_move(Label { heading: HOMEWARDS, ..from });
        }
    }

    /// Offers the move on the label's heading from its site.
    fn offer_move(&mut self, mut label: Label) {
        let legs =
            self.beam.legs(label.site as Site, label.stage.into(), label.heading, self.stride);
        let mut moved = false;
        self.open_sites.clear();
        for (site, stage, cost) in legs {
            (label.site, label.stage, moved) = (site as u32, stage as u8, true);
            label.spent += cost;
            if self.tree.tally.is_open(site) && !self.open_sites.contains(&site) {
                self.open_sites.push(site);
            }
        }
        if moved {
            let gain = self.tree.tally.gain_of(&self.open_sites);
            self.offer(label, self.open_sites.len() as u32, gain);
        }
    }

    /// Offers a move with and without its `measurements`, as far as each can be afforded.
    #[inline(always)]
    fn offer(&mut self, label: Label, measurements: u32, gain: f64) {
        let Beam { ground, course, allowance, .. } = *self.beam;
        let slack =
            allowance - label.spent - course.cost_to_finish(label.stage.into(), label.site as Site);
        let measuring = f64::from(measurements) * ground.measure_cost();
        if measuring > 0.0 && slack >= 0.0 {
            self.queue(Label { measures: false, ..label });
        }
        if measuring <= slack {
            let (spent, gain) = (label.spent + measuring, label.gain + gain);
            self.queue(Label { measures: true, spent, gain, ..label });
        }
    }

    #[inline(always)]
    fn queue(&mut self, mut label: Label) {
        label.rank += label.gain - self.beam.rate * label.spent;
        let layer = ((label.spent * self.layers_per_cost) as u32 as usize).max(self.next_layer);
        if layer >= self.layers.len() {
            self.layers.resize_with(layer + 1, Vec::new);
        }
        self.layers[layer].push(label);
    }
}
