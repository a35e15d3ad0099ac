//! Barnes and Hut's method on a k-d tree. The points of a leaf share one walk of the tree, which
//! leaves nearly all the work to vector arithmetic.

use rayon::prelude::*;
use wide::f32x8;

use super::LANES;

/// The push of all points on each other.
pub(super) struct Repulsion {
    /// In the order of the leaves, which changes little from step to step.
    bodies: Vec<Body>,
    /// In preorder. Every leaf but the last is full.
    nodes: Vec<Node>,
}

const LEAF: usize = 4 * LANES;

#[derive(Clone, Copy)]
struct Body {
    at: [f32; 2],
    point: u32,
}

/// Bodies that act as one from afar.
#[derive(Clone, Copy, Default)]
struct Node {
    whole: Source,
    squared_diagonal: f32,
}

#[derive(Clone, Copy, Default)]
struct Source {
    at: [f32; 2],
    mass: f32,
}

impl Repulsion {
    pub fn new(count: usize) -> Self {
        Self {
            bodies: (0..count as u32).map(|point| Body { at: [0.0; 2], point }).collect(),
            nodes: vec![Node::default(); node_count(count)],
        }
    }

    /// The force on each point, normalised by the similarity of all pairs.
    pub fn forces(&mut self, positions: &[[f32; 2]]) -> Vec<[f32; 2]> {
        self.bodies.iter_mut().for_each(|body| body.at = positions[body.point as usize]);
        build(&mut self.bodies, &mut self.nodes);
        let leaves = self.bodies.par_chunks(LEAF).map_init(Vec::new, |sources, leaf| {
            sources.clear();
            gather(&self.bodies, &self.nodes, &Bounds::of(leaf), sources);
            sums(leaf, sources)
        });
        let leaves: Vec<_> = leaves.collect();
        let sums = || self.bodies.iter().zip(leaves.as_flattened());

        // Each point has met itself, with a similarity of 1.
        let total = sums().map(|(_, sum)| f64::from(sum.similarity) - 1.0).sum::<f64>();
        let scale = (total as f32).max(f32::EPSILON).recip();
        let mut forces = vec![[0.0; 2]; positions.len()];
        for (body, sum) in sums() {
            forces[body.point as usize] = sum.force.map(|along| along * scale);
        }
        forces
    }
}

fn node_count(bodies: usize) -> usize {
    2 * bodies.div_ceil(LEAF) - 1
}

/// How many of a node's bodies go to its first child; 0 for a leaf.
fn first_half(bodies: usize) -> usize {
    bodies.div_ceil(LEAF) / 2 * LEAF
}

fn build(bodies: &mut [Body], nodes: &mut [Node]) -> Source {
    const WORTH_A_THREAD: usize = 1024;
    let Bounds { low, high } = Bounds::of(bodies);
    let [width, height] = [0, 1].map(|axis| high[axis] - low[axis]);
    let (half, mass) = (first_half(bodies.len()), bodies.len() as f32);
    let sum = if half == 0 {
        [0, 1].map(|axis| bodies.iter().map(|body| body.at[axis]).sum::<f32>())
    } else {
        let axis = usize::from(height > width);
        bodies.select_nth_unstable_by(half, |a, b| a.at[axis].total_cmp(&b.at[axis]));
        let (bodies, nodes) =
            (bodies.split_at_mut(half), nodes[1..].split_at_mut(node_count(half)));
        let (mut first, mut second) = (|| build(bodies.0, nodes.0), || build(bodies.1, nodes.1));
        let (a, b) =
            if half < WORTH_A_THREAD { (first(), second()) } else { rayon::join(first, second) };
        [0, 1].map(|axis| a.mass * a.at[axis] + b.mass * b.at[axis])
    };
    let whole = Source { at: sum.map(|along| along / mass), mass };
    nodes[0] = Node { whole, squared_diagonal: width * width + height * height };
    whole
}

/// Lists what acts on the points within `leaf`: far nodes as wholes, and near bodies one by one.
fn gather(bodies: &[Body], nodes: &[Node], leaf: &Bounds, sources: &mut Vec<Source>) {
    // The largest ratio of a whole's diagonal to its distance, squared.
    const SQUARED_OPENING: f32 = 0.5;
    // The kernel is flat at its centre, so a node much smaller than 1 is a whole even from within.
    const SQUARED_CORE: f32 = 0.1;
    let Node { whole, squared_diagonal } = nodes[0];
    let half = first_half(bodies.len());
    if squared_diagonal < SQUARED_OPENING * (leaf.squared_distance(whole.at) + SQUARED_CORE) {
        sources.push(whole);
    } else if half == 0 {
        sources.extend(bodies.iter().map(|body| Source { at: body.at, mass: 1.0 }));
    } else {
        let (bodies, nodes) = (bodies.split_at(half), nodes[1..].split_at(node_count(half)));
        gather(bodies.0, nodes.0, leaf, sources);
        gather(bodies.1, nodes.1, leaf, sources);
    }
}

#[derive(Clone, Copy, Default)]
struct Sum {
    force: [f32; 2],
    similarity: f32,
}

fn sums(leaf: &[Body], sources: &[Source]) -> [Sum; LEAF] {
    let mut sums = [Sum::default(); LEAF];
    for (bodies, sums) in leaf.chunks(LANES).zip(sums.chunks_mut(LANES)) {
        let body = |lane: usize| bodies.get(lane).unwrap_or(&bodies[0]);
        let [x, y] =
            [0, 1].map(|axis| f32x8::from_array(std::array::from_fn(|lane| body(lane).at[axis])));
        let mut totals = [f32x8::ZERO; 3];
        for source in sources {
            let (dx, dy) = (x - source.at[0], y - source.at[1]);
            let kernel = f32x8::ONE / (dx * dx + dy * dy + 1.0);
            let similarity = kernel * source.mass;
            let strength = kernel * similarity;
            totals[0] += strength * dx;
            totals[1] += strength * dy;
            totals[2] += similarity;
        }
        let [x, y, similarity] = totals.map(f32x8::to_array);
        for (lane, sum) in sums.iter_mut().enumerate() {
            *sum = Sum { force: [x[lane], y[lane]], similarity: similarity[lane] };
        }
    }
    sums
}

struct Bounds {
    low: [f32; 2],
    high: [f32; 2],
}

impl Bounds {
    fn of(bodies: &[Body]) -> Self {
        let nothing = Self { low: [f32::INFINITY; 2], high: [f32::NEG_INFINITY; 2] };
        bodies.iter().fold(nothing, |Self { low, high }, &Body { at: [x, y], .. }| Self {
            low: [x.min(low[0]), y.min(low[1])],
            high: [x.max(high[0]), y.max(high[1])],
        })
    }

    fn squared_distance(&self, to: [f32; 2]) -> f32 {
        let gap =
            |axis: usize| (self.low[axis] - to[axis]).max(to[axis] - self.high[axis]).max(0.0);
        gap(0).powi(2) + gap(1).powi(2)
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn forces_are_near_the_sum_over_all_pairs() {
        let mut rng = rand_pcg::Pcg64Mcg::seed_from_u64(1);
        for (count, spread) in iproduct!([2, 33, 1500], [1e-4, 0.3, 3.0, 50.0]) {
            let mut coordinate = || spread * rng.random_range(-1.0_f32..1.0).powi(3);
            let positions = Vec::from_iter((0..count).map(|_| [coordinate(), coordinate()]));
            let (mut exact, mut total) = (vec![[0.0; 2]; count], 0.0);
            for (i, j) in iproduct!(0..count, 0..count).filter(|(i, j)| i != j) {
                let [dx, dy] =
                    [0, 1].map(|axis| f64::from(positions[i][axis] - positions[j][axis]));
                let kernel = 1.0 / (1.0 + dx * dx + dy * dy);
                exact[i] = [exact[i][0] + kernel * kernel * dx, exact[i][1] + kernel * kernel * dy];
                total += kernel;
            }
            let found = Repulsion::new(count).forces(&positions);
            let (mut error, mut size) = (0.0, 0.0);
            for (&found, exact) in found.as_flattened().iter().zip(exact.as_flattened()) {
                error += (f64::from(found) - exact / total).powi(2);
                size += (exact / total).powi(2);
            }
            assert!((error / size).sqrt() < 0.04, "{count} points within {spread}");
        }
    }
}
