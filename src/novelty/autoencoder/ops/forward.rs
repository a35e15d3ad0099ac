//! A block's forward pass: normalise, convolve, resample and activate, in one trip through memory.

use pulp::Simd;
use rayon::prelude::*;

use super::Moments;
use super::filters::Filters;
use super::gates::{Gates, largest};
use super::layout::{Layout, Pixels, STRIP};
use super::memory::{Square, load, with_scratch};
use super::winograd::Scheme;

pub struct Forward<'a, S, W> {
    pub layout: Layout<S, W>,
    pub moments: &'a Moments,
    pub bias: &'a [f32],
    /// Of the activation, below zero.
    pub slope: f32,
}

impl<S: Simd, W: Scheme> Forward<'_, S, W> {
    /// The output images, and the gates of each patch and vector if `keep_gates` is set.
    pub fn run(
        &self,
        filters: &Filters,
        input: &[f32],
        keep_gates: bool,
    ) -> (Vec<f32>, Vec<Gates<S>>) {
        let layout = &self.layout;
        let images = input.len() / layout.input_length();
        let mut output = vec![0.0; images * layout.output_length()];
        let gate_count = if keep_gates { images * layout.gates_length() } else { 0 };
        let mut gates = vec![Gates::shut(); gate_count];

        let mut gate_groups = gates.chunks_mut(layout.group() * layout.gates_length());
        let groups: Vec<_> = (input.chunks(layout.group() * layout.input_length()))
            .zip(output.chunks_mut(layout.group() * layout.output_length()))
            .map(|(input, output)| (input, output, gate_groups.next()))
            .collect();
        let lengths = [
            layout.framed_length(),
            STRIP * W::PITCH * layout.input_width,
            STRIP * W::PITCH * layout.output_width,
        ];
        groups.into_par_iter().for_each(|(input, output, gates)| {
            with_scratch::<S, _, _>(lengths, |scratch| {
                super::vectorised(
                    layout.simd,
                    #[inline(always)]
                    || self.group(filters, input, output, gates, scratch),
                )
            })
        });
        (output, gates)
    }

    #[inline(always)]
    fn group(
        &self,
        filters: &Filters,
        input: &[f32],
        output: &mut [f32],
        mut gates: Option<&mut [Gates<S>]>,
        [framed, points, products]: [&mut [S::f32s]; 3],
    ) {
        let (layout, simd) = (&self.layout, self.layout.simd);
        let slope = simd.splat_f32s(self.slope);
        layout.frame(input, self.moments, framed);
        for strip in layout.strips(input) {
            layout.to_points(framed, strip.clone(), points);
            filters.multiply::<S, W>(simd, strip.len(), points, products);
            for vector in 0..layout.output_width {
                let bias = load(simd, self.bias, vector);
                for (place, patch) in strip.clone().enumerate() {
                    let pixels = self.convolved(products, place, vector);
                    let mut activated = pixels;
                    // The bias and the activation keep order, so only the pooled pixels need them.
                    unrolled!((y, x) < W::OUTPUT_STEP, {
                        let pooled =
                            if W::POOLS { largest(simd, &pixels, y, x) } else { pixels[y][x] };
                        let sum = simd.add_f32s(pooled, bias);
                        activated[y][x] = simd.max_f32s(sum, simd.mul_f32s(sum, slope));
                    });
                    layout.write_output(output, patch, vector, &activated);
                    if let Some(gates) = &mut gates {
                        gates[patch * layout.output_width + vector] =
                            Gates::new::<W>(simd, &pixels, &activated);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn convolved(&self, products: &[S::f32s], place: usize, vector: usize) -> Pixels<S> {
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
}
