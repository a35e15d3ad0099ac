//! The matrix product that classifying and matching spend their time in.

use itertools::izip;
use pulp::{Arch, Simd, WithSimd};

use crate::scene::{LANES, Lanes};

/// Takes each pixel of a batch to its coordinates along some axes, from an origin.
///
/// Every lane is summed in the same order, so a pixel's result does not depend on its company.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Projection {
    origin: Vec<f32>,
    axes: usize,
    /// For each group of axes, their weights on each input up to the last that any of them uses.
    groups: Vec<Vec<[f32; GROUP]>>,
}

/// Axes that are summed at once, for two vectors of pixels: that takes 13 of AVX2's 16 registers.
pub(super) const GROUP: usize = 5;

pub(super) type Pair<S> = [<S as Simd>::f32s; 2];

impl Projection {
    /// It has no axes yet.
    pub fn new(origin: Vec<f32>) -> Self {
        Self { origin, axes: 0, groups: Vec::new() }
    }

    /// Adds an axis. Inputs beyond its weights count for nothing, and cost nothing.
    pub fn push(&mut self, weights: impl ExactSizeIterator<Item = f32>) {
        self.groups.resize(self.axes / GROUP + 1, Vec::new());
        let group = &mut self.groups[self.axes / GROUP];
        group.resize(group.len().max(weights.len()), [0.0; GROUP]);
        izip!(group, weights).for_each(|(input, weight)| input[self.axes % GROUP] = weight);
        self.axes += 1;
    }

    pub fn origin(&self) -> &[f32] {
        &self.origin
    }

    /// The weights of each axis.
    pub fn axes(&self) -> impl Iterator<Item = Vec<f32>> {
        (0..self.axes)
            .map(|axis| self.groups[axis / GROUP].iter().map(|all| all[axis % GROUP]).collect())
    }

    /// The coordinates along each axis, for which `out` lends its memory.
    pub fn apply<'a>(&self, batch: &[Lanes], out: &'a mut Vec<Lanes>) -> &'a [Lanes] {
        out.resize(out.len().max(self.groups.len() * GROUP), Lanes::default());
        Arch::new().dispatch(Apply { projection: self, batch, out });
        &out[..self.axes]
    }

    pub fn groups(&self) -> usize {
        self.groups.len()
    }

    /// Along one group of axes, for one pair of a batch's vectors.
    #[inline(always)]
    pub fn coordinates<S: Simd>(
        &self,
        simd: S,
        group: usize,
        batch: &[Lanes],
        pair: usize,
    ) -> [Pair<S>; GROUP] {
        let mut sums = [[simd.splat_f32s(0.0); 2]; GROUP];
        for (weights, &origin, line) in izip!(&self.groups[group], &self.origin, batch) {
            let ([left, right], origin) = (pairs::<S>(line)[pair], simd.splat_f32s(origin));
            let (left, right) = (simd.sub_f32s(left, origin), simd.sub_f32s(right, origin));
            for (sums, &weight) in izip!(&mut sums, weights) {
                let weight = simd.splat_f32s(weight);
                sums[0] = simd.mul_add_e_f32s(weight, left, sums[0]);
                sums[1] = simd.mul_add_e_f32s(weight, right, sums[1]);
            }
        }
        sums
    }
}

/// A line as pairs of vectors.
#[inline(always)]
fn pairs<S: Simd>(line: &Lanes) -> &[Pair<S>] {
    bytemuck::cast_slice(&line.0)
}

/// A line as pairs of vectors, to write to.
#[inline(always)]
fn pairs_mut<S: Simd>(line: &mut Lanes) -> &mut [Pair<S>] {
    bytemuck::cast_slice_mut(&mut line.0)
}

struct Apply<'a> {
    projection: &'a Projection,
    batch: &'a [Lanes],
    out: &'a mut [Lanes],
}

impl WithSimd for Apply<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { projection, batch, out } = self;
        for pair in 0..LANES / (2 * S::F32_LANES) {
            for (group, out) in izip!(0..projection.groups(), out.as_chunks_mut::<GROUP>().0) {
                for (out, sums) in izip!(out, projection.coordinates(simd, group, batch, pair)) {
                    pairs_mut::<S>(out)[pair] = sums;
                }
            }
        }
    }
}
