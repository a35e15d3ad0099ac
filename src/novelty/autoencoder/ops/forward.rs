//! A block's forward pass: normalise, convolve, resample and activate, in one trip through memory.

use pulp::Simd;
use rayon::prelude::*;

use super::Moments;
use super::filters::Filters;
use super::layout::{Layout, STRIP};
use super::memory::{Square, load, store, with_scratch};
use super::winograd::Scheme;

pub struct Forward<'a, S, W> {
    pub layout: Layout<S, W>,
    pub moments: &'a Moments,
    pub filters: &'a Filters,
    pub bias: &'a [f32],
    /// Of the activation, below zero.
    pub slope: f32,
}

impl<S: Simd, W: Scheme> Forward<'_, S, W> {
    /// The output images. If asked for, also which of its four pixels each pooled value came from.
    pub fn run(&self, input: &[f32], keep_winners: bool) -> (Vec<f32>, Vec<f32>) {
        let layout = &self.layout;
        let length = input.len() / layout.input_length() * layout.output_length();
        let mut output = vec![0.0; length];
        let mut winners = vec![0.0; if keep_winners && W::POOLS { length } else { 0 }];

        let output_step = layout.group() * layout.output_length();
        let mut winner_groups = winners.chunks_mut(output_step);
        let groups: Vec<_> = (input.chunks(layout.group() * layout.input_length()))
            .zip(output.chunks_mut(output_step))
            .map(|(input, output)| (input, output, winner_groups.next()))
            .collect();
        let lengths = [
            layout.framed_length(),
            STRIP * W::PITCH * layout.input_width,
            STRIP * W::PITCH * layout.output_width,
        ];
        groups.into_par_iter().for_each(|(input, output, winners)| {
            with_scratch::<S, _, _>(lengths, |scratch| {
                super::vectorised(
                    layout.simd,
                    #[inline(always)]
                    || self.group(input, output, winners, scratch),
                )
            })
        });
        (output, winners)
    }

    #[inline(always)]
    fn group(
        &self,
        input: &[f32],
        output: &mut [f32],
        mut winners: Option<&mut [f32]>,
        [framed, points, products]: [&mut [S::f32s]; 3],
    ) {
        let layout = &self.layout;
        layout.frame(input, self.moments, framed);
        for strip in layout.strips(input) {
            layout.to_points(framed, strip.clone(), points);
            self.filters.multiply::<S, W>(layout.simd, strip.len(), points, products);
            for (place, patch) in strip.enumerate() {
                for vector in 0..layout.output_width {
                    let pixels = self.convolved(products, place, vector);
                    self.finish(&pixels, patch, vector, output, winners.as_deref_mut());
                }
            }
        }
    }

    #[inline(always)]
    fn convolved(&self, products: &[S::f32s], place: usize, vector: usize) -> [[S::f32s; 4]; 4] {
        let simd = self.layout.simd;
        let (start, steps) = Layout::<S, W>::in_strip(place, vector, self.layout.output_width);
        let products = Square::new(&products[start..], W::POINTS, steps);
        let mut pixels = [[simd.splat_f32s(0.0); 4]; 4];
        W::OUTPUT.apply(
            simd,
            #[inline(always)]
            |y, x| products[[y, x]],
            #[inline(always)]
            |y, x, value| pixels[y][x] = value,
        );
        pixels
    }

    /// Pools first: the bias and the activation keep order, so a quarter of the pixels need them.
    #[inline(always)]
    fn finish(
        &self,
        pixels: &[[S::f32s; 4]; 4],
        patch: usize,
        vector: usize,
        output: &mut [f32],
        mut winners: Option<&mut [f32]>,
    ) {
        let simd = self.layout.simd;
        let (bias, slope) = (load(simd, self.bias, vector), simd.splat_f32s(self.slope));
        for y in 0..W::OUTPUT_STEP {
            for x in 0..W::OUTPUT_STEP {
                let channels = self.layout.in_output(patch, y, x);
                let mut value = pixels[y][x];
                if W::POOLS {
                    let (above, below) = (&pixels[2 * y][2 * x..], &pixels[2 * y + 1][2 * x..]);
                    let four = [above[0], above[1], below[0], below[1]];
                    value = largest(simd, four);
                    if let Some(winners) = &mut winners {
                        let winner = position(simd, four, value);
                        store(simd, &mut winners[channels.clone()], vector, winner);
                    }
                }
                let value = simd.add_f32s(value, bias);
                let activated = simd.max_f32s(value, simd.mul_f32s(value, slope));
                store(simd, &mut output[channels], vector, activated);
            }
        }
    }
}

#[inline(always)]
fn largest<S: Simd>(simd: S, [a, b, c, d]: [S::f32s; 4]) -> S::f32s {
    simd.max_f32s(simd.max_f32s(a, b), simd.max_f32s(c, d))
}

/// In each lane, the first of `four` that equals `value`.
#[inline(always)]
fn position<S: Simd>(simd: S, four: [S::f32s; 4], value: S::f32s) -> S::f32s {
    let mut position = simd.splat_f32s(3.0);
    for corner in (0..3).rev() {
        let is_equal = simd.equal_f32s(four[corner], value);
        position = simd.select_f32s(is_equal, simd.splat_f32s(corner as f32), position);
    }
    position
}
