//! Beam search over (site, cost so far).
//!
//! Partial walks are extended in layers of rising cost. Only walks that end at the same place in
//! the same layer compete, so one that crosses barren ground is not crowded out by those that
//! collect early. With unlimited width the search is exhaustive.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use crate::Result;
use crate::traverse::course::Course;
use crate::traverse::field::Field;
use crate::traverse::gains::Tally;
use crate::traverse::{Ground, Site};
use crate::work::Progress;

/// A layer's range of costs, in typical legs at a stride of 1.
const LAYER_LEGS: f64 = 0.5;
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

/// A partial walk: one move on from a node of the tree.
#[derive(Clone, Copy)]
struct Label {
    parent: u32,
    site: u32,
    stage: u8,
    heading: u8,
    measures: bool,
    spent: f64,
    gain: f64,
    /// Its standing among its rivals.
    rank: f64,
}

/// The walks that have been extended, sharing their beginnings. Node 0 is the empty walk.
struct Tree {
    nodes: Vec<Node>,
    /// The node whose walk the tally holds.
    current: u32,
    descent: Vec<Site>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    parent: u32,
    site: u32,
    stage: u8,
    measured: bool,
}

impl Beam<'_> {
    /// The best walk found, and the iterations that it took. `tally` holds what is measured
    /// elsewhere. The cheapest walk must be within the allowance.
    pub fn run(
        &self,
        tally: &mut Tally<'_>,
        rng: &mut Pcg64Mcg,
        progress: &Progress,
    ) -> Result<(Vec<Site>, usize)> {
        let (stride, width, mut iterations) = self.resolution();
        let layer_cost = LAYER_LEGS * self.ground.typical_leg_cost() * stride as f64;
        let jitter = 0.01 * self.rate * self.ground.typical_leg_cost();
        let mut rivals = Rivals::new(self, stride, width);
        let mut tree = Tree {
            nodes: vec![Node { site: self.start as u32, ..Node::default() }],
            current: 0,
            descent: Vec::new(),
        };
        let mut layers: Vec<Vec<Label>> = vec![Vec::new()];
        let (mut sites, mut best) = (Vec::new(), (f64::NEG_INFINITY, 0.0, 0));

        let site = self.start as u32;
        let empty = Label {
            parent: 0,
            site,
            stage: 0,
            heading: STAY,
            measures: false,
            spent: 0.0,
            gain: 0.0,
            rank: 0.0,
        };
        self.extend(&empty, 0, STAY, stride, tally, &mut sites, |label| layers[0].push(label));

        let mut layer = 0;
        while layer < layers.len() {
            progress.check()?;
            for label in rivals.survivors(std::mem::take(&mut layers[layer])) {
                iterations += 1;
                tree.go_to(label.parent, tally);
                let node = self.grow(&mut tree, label, stride, tally);
                if (label.gain - 1e-12, best.1) > (best.0, label.spent)
                    && self.course.cost_to_finish(label.stage.into(), label.site as Site) == 0.0
                {
                    best = (label.gain, label.spent, node);
                }
                for heading in 0..HOMEWARDS + u8::from(stride > 1) {
                    self.extend(label, node, heading, stride, tally, &mut sites, |mut next| {
                        next.rank += jitter * f64::from(rng.random::<f32>());
                        let later = ((next.spent / layer_cost) as usize).max(layer + 1);
                        if later >= layers.len() {
                            layers.resize_with(later + 1, Vec::new);
                        }
                        layers[later].push(next);
                    });
                }
            }
            layer += 1;
        }
        tree.go_to(0, tally);
        Ok((tree.walk(best.2), iterations))
    }

    /// The legs in a move and the rivals kept, such that the search takes about its iterations;
    /// and what finding that out took.
    fn resolution(&self) -> (usize, usize, usize) {
        let to_goal = &self.course.goal().field;
        let slack = |site, cost| self.allowance - cost - to_goal[site];
        let reach = Field::outwards(self.ground, self.start, |site, cost| slack(site, cost) >= 0.0);
        let layer_cost = LAYER_LEGS * self.ground.typical_leg_cost();
        let layers = |&site: &Site| 1.0 + slack(site, reach[site]) / layer_cost;
        let states: f64 = reach.reached().iter().map(layers).sum();
        // A stride thins out the columns, the rows and the layers alike.
        let stride = (states / self.iterations as f64).cbrt().ceil().max(1.0);
        let width = (self.iterations as f64 * stride.powi(3) / states) as usize;
        (stride as usize, width.clamp(1, MOST_WIDTH), reach.reached().len())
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

    /// Offers the move on `heading`, with and without measuring, as far as it can be afforded.
    #[allow(clippy::too_many_arguments)]
    #[inline(always)]
    fn extend(
        &self,
        from: &Label,
        node: u32,
        heading: u8,
        stride: usize,
        tally: &mut Tally<'_>,
        worthwhile: &mut Vec<Site>,
        mut offer: impl FnMut(Label),
    ) {
        let mut to = Label { parent: node, heading, measures: false, ..*from };
        let mut moved = false;
        worthwhile.clear();
        for (site, stage, cost) in self.legs(from.site as Site, from.stage.into(), heading, stride)
        {
            (to.site, to.stage, moved) = (site as u32, stage as u8, true);
            to.spent += cost;
            if tally.is_open(site) && !worthwhile.contains(&site) {
                worthwhile.push(site);
            }
        }
        let slack = self.allowance
            - to.spent
            - self.course.cost_to_finish(to.stage.into(), to.site as Site);
        if !moved || slack < 0.0 {
            return;
        }
        let measuring = worthwhile.len() as f64 * self.ground.measure_cost();
        if measuring > 0.0 {
            offer(Label { rank: to.gain - self.rate * to.spent, ..to });
        }
        if measuring <= slack {
            to.gain += if let [site] = worthwhile[..] {
                tally.marginal(site)
            } else {
                tally.gain_of(worthwhile)
            };
            to.spent += measuring;
            offer(Label { rank: to.gain - self.rate * to.spent, measures: true, ..to });
        }
    }

    /// Adds a label's move to the tree, whose current node must be its parent.
    fn grow(&self, tree: &mut Tree, label: &Label, stride: usize, tally: &mut Tally<'_>) -> u32 {
        let Node { site: from, stage, .. } = tree.nodes[tree.current as usize];
        for (site, stage, _) in self.legs(from as Site, stage.into(), label.heading, stride) {
            let measured = label.measures && tally.add(site).is_some();
            tree.nodes.push(Node {
                parent: tree.current,
                site: site as u32,
                stage: stage as u8,
                measured,
            });
            tree.current = tree.nodes.len() as u32 - 1;
        }
        tree.current
    }
}

impl Tree {
    /// Changes the tally by the measurements in which two walks differ.
    fn go_to(&mut self, node: u32, tally: &mut Tally<'_>) {
        let (mut old, mut new) = (self.current, node);
        // A parent comes before its children, so the later of the two is not their common ancestor.
        while old != new {
            let Node { parent, site, measured, .. } = self.nodes[old.max(new) as usize];
            if old > new {
                if measured {
                    tally.remove(site as Site);
                }
                old = parent;
            } else {
                self.descent.extend(measured.then_some(site as Site));
                new = parent;
            }
        }
        tally.add_all(self.descent.drain(..));
        self.current = node;
    }

    fn walk(&self, mut node: u32) -> Vec<Site> {
        let mut walk = Vec::new();
        while node != 0 {
            walk.push(self.nodes[node as usize].site as Site);
            node = self.nodes[node as usize].parent;
        }
        walk.reverse();
        walk
    }
}

/// Keeps the best few of a layer's labels in each block of the lattice, at each stage.
struct Rivals {
    width: usize,
    sites: usize,
    cols: usize,
    stride: usize,
    /// For each stage and block, the index of its contest in this layer, plus 1.
    contest_of: Vec<u32>,
    /// Each holds its labels in falling rank.
    contests: Vec<(usize, Vec<Label>)>,
}

impl Rivals {
    fn new(beam: &Beam<'_>, stride: usize, width: usize) -> Self {
        let lattice = beam.ground.lattice();
        let (sites, cols) = (lattice.sites(), lattice.shape().1);
        let contest_of = vec![0; sites * beam.course.targets().len()];
        Self { width, sites, cols, stride, contest_of, contests: Vec::new() }
    }

    fn survivors(&mut self, labels: Vec<Label>) -> impl Iterator<Item = &Label> {
        let mut used = 0;
        for label in labels {
            let key = self.key(&label);
            if self.contest_of[key] == 0 {
                if used == self.contests.len() {
                    self.contests.push(Default::default());
                }
                self.contests[used].0 = key;
                self.contests[used].1.clear();
                used += 1;
                self.contest_of[key] = used as u32;
            }
            enter(&mut self.contests[self.contest_of[key] as usize - 1].1, label, self.width);
        }
        for (key, _) in &self.contests[..used] {
            self.contest_of[*key] = 0;
        }
        self.contests[..used].iter().flat_map(|(_, labels)| labels)
    }

    fn key(&self, label: &Label) -> usize {
        let mut site = label.site as usize;
        if self.stride > 1 {
            site = site / self.cols / self.stride * self.cols + site % self.cols / self.stride;
        }
        usize::from(label.stage) * self.sites + site
    }
}

/// Walks of equal gain have almost surely measured alike, so only the better stays.
fn enter(contest: &mut Vec<Label>, label: Label, width: usize) {
    if contest.len() == width && contest[width - 1].rank >= label.rank {
        return;
    }
    match contest.iter().position(|other| (other.gain - label.gain).abs() < 1e-9) {
        Some(twin) if contest[twin].rank >= label.rank => return,
        Some(twin) => drop(contest.remove(twin)),
        None => contest.truncate(width - 1),
    }
    contest.insert(contest.partition_point(|other| other.rank >= label.rank), label);
}
