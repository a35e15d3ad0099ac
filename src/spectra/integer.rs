//! Projecting 16-bit spectra as they are stored. That needs no decoding, and AVX2 multiplies twice
//! as many such numbers at once as it does floats.

use itertools::{Itertools, izip};

use super::projection::{GROUP, Projection};
use crate::scene::{Batch, Integers, Lanes, Pairs};

/// Gives what a [`Projection`] gives, but for the rounding of floats.
pub(super) struct IntegerProjection {
    groups: Vec<Group>,
    axes: usize,
    /// Stored numbers strictly between these are no fill, and cannot overflow a sum.
    range: [i16; 2],
}

struct Group {
    /// For each pair of bands.
    weights: Vec<[[i16; 2]; GROUP]>,
    axes: [Axis; GROUP],
}

/// A coordinate is (`start` + the sum of products) × `unit` + `rest`.
#[derive(Clone, Copy, Default)]
struct Axis {
    start: i32,
    unit: f32,
    rest: f32,
}

/// How far a stored number may lie from the origin.
const REACH: i32 = 1 << 14;

/// Rounds the weights of an axis to whole multiples of a step, by about a thousandth of their
/// size, so that an [`IntegerProjection`] can stand in for it.
pub(super) fn round_axis(weights: &mut [f32]) {
    // Rounding may add half a step to each.
    let step = finest_step(weights, weights.len());
    weights.iter_mut().for_each(|weight| *weight = (*weight / step).round() * step);
}

/// The smallest power of two that keeps weights within 16 bits and sums within 32.
fn finest_step(weights: &[f32], spare_steps: usize) -> f32 {
    let sizes = || weights.iter().map(|weight| f64::from(weight.abs()));
    let for_sum = sizes().sum::<f64>() / (f64::from(i32::MAX / REACH) - spare_steps as f64);
    let for_each = sizes().fold(0.0, f64::max) / f64::from(i16::MAX);
    for_sum.max(for_each).log2().ceil().exp2() as f32
}

impl IntegerProjection {
    /// There is none unless the axes went through [`round_axis`] and the processor has AVX2.
    pub fn new(projection: &Projection, stored: &Integers) -> Option<Self> {
        kernel::Simd::try_new()?;
        let exact = izip!(projection.origin(), &stored.offsets);
        let exact = exact.map(|(&at, offset)| (f64::from(at) - offset) / stored.gain).collect_vec();
        let origin = exact.iter().map(|at| at.round() as i16).collect_vec();
        let (least, most) = origin.iter().copied().minmax().into_option()?;
        let range = [
            most.saturating_sub(REACH as i16).max(stored.plain[0]),
            least.saturating_add(REACH as i16).min(stored.plain[1]),
        ];

        let mut groups = Vec::new();
        for (index, weights) in projection.axes().enumerate() {
            if index % GROUP == 0 {
                let weights = vec![Default::default(); origin.len().div_ceil(2)];
                groups.push(Group { weights, axes: Default::default() });
            }
            let (group, step) = (groups.last_mut()?, finest_step(&weights, 0));
            let (mut start, mut rest) = (0_i32, 0.0);
            for (band, weight) in weights.iter().enumerate() {
                let steps = Some(weight / step).filter(|steps| steps.fract() == 0.0)? as i16;
                group.weights[band / 2][index % GROUP][band % 2] = steps;
                start = start.wrapping_sub(i32::from(steps) * i32::from(origin[band]));
                rest += f64::from(steps) * (f64::from(origin[band]) - exact[band]);
            }
            let unit = f64::from(step) * stored.gain;
            group.axes[index % GROUP] =
                Axis { start, unit: unit as f32, rest: (rest * unit) as f32 };
        }
        Some(Self { groups, axes: projection.axes().count(), range })
    }

    /// The coordinates along each axis, unless the batch may hold fill or has extreme values.
    pub fn apply<'a>(&self, batch: &mut Batch, out: &'a mut Vec<Lanes>) -> Option<&'a [Lanes]> {
        let (simd, pairs) = (kernel::Simd::try_new()?, batch.integers(self.range)?);
        out.resize(self.groups.len() * GROUP, Lanes::default());
        for (group, out) in izip!(&self.groups, out.as_chunks_mut().0) {
            kernel::project(simd, group, pairs, out);
        }
        Some(&out[..self.axes])
    }
}

#[cfg(target_arch = "x86_64")]
mod kernel {
    use bytemuck::cast;
    use pulp::i16x16;
    pub use pulp::x86::V3 as Simd;

    use super::*;
    use crate::scene::LANES;

    pub fn project(simd: Simd, group: &Group, batch: &[Pairs], out: &mut [Lanes; GROUP]) {
        simd.vectorize(
            #[inline(always)]
            move || {
                for half in 0..LANES / 16 {
                    let mut sums = group.axes.map(|axis| [simd.splat_i32x8(axis.start); 2]);
                    for (weights, line) in izip!(&group.weights, batch) {
                        let values = bytemuck::cast_slice::<_, [i16x16; 2]>(&line.0)[half];
                        for (sums, &weights) in izip!(&mut sums, weights) {
                            let weights = cast(simd.splat_i32x8(cast(weights)));
                            for (sum, values) in izip!(sums, values) {
                                let both =
                                    simd.multiply_wrapping_add_adjacent_i16x16(weights, values);
                                *sum = simd.wrapping_add_i32x8(*sum, both);
                            }
                        }
                    }
                    for (out, sums, axis) in izip!(&mut *out, sums, group.axes) {
                        for (out, sum) in izip!(&mut out[16 * half..], cast::<_, [i32; 16]>(sums)) {
                            *out = sum as f32 * axis.unit + axis.rest;
                        }
                    }
                }
            },
        );
    }
}

/// Other processors gain nothing over floats.
#[cfg(not(target_arch = "x86_64"))]
mod kernel {
    use super::*;

    #[derive(Clone, Copy)]
    pub enum Simd {}

    impl Simd {
        pub fn try_new() -> Option<Self> {
            None
        }
    }

    pub fn project(simd: Simd, _: &Group, _: &[Pairs], _: &mut [Lanes; GROUP]) {
        match simd {}
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::*;

    #[test]
    fn rounded_axes_hardly_turn_and_fit_the_integers() {
        let mut rng = Pcg64Mcg::seed_from_u64(1);
        for bands in 1..500 {
            let exact = (0..bands).map(|_| rng.random_range(-0.1..1.0)).collect_vec();
            let mut rounded = exact.clone();
            round_axis(&mut rounded);
            let error: f32 = izip!(&exact, &rounded).map(|(a, b)| (a - b).powi(2)).sum();
            assert!(error < 5e-6 * exact.iter().map(|weight| weight * weight).sum::<f32>());

            let step = finest_step(&rounded, 0);
            let steps = rounded.iter().map(|weight| (weight / step).abs()).collect_vec();
            assert!(steps.iter().all(|&steps| steps.fract() == 0.0 && steps <= 32_767.0));
            assert!(steps.iter().sum::<f32>() * (REACH as f32) < i32::MAX as f32);
        }
    }
}
