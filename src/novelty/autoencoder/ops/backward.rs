//! A block's backward pass: the forward steps in reverse, each transposed.

use std::ops::Range;

use pulp::Simd;
use rayon::prelude::*;

use super::Moments;
use super::filters::Filters;
use super::gates::Gates;
use super::layout::{Layout, STRIP};
use super::memory::{Square, load, store, with_scratch};
use super::product::{PANEL, Product};
use super::winograd::Scheme;

/// The fewest images to a task. Tasks do not depend on the threads, so neither do their sums.
const TASK: usize = 4;

pub struct Backward<'a, S: Simd, W> {
    pub layout: Layout<S, W>,
    pub moments: &'a Moments,
    /// Of the kernel with its channels exchanged, if the input needs a gradient.
    pub transposed: Option<&'a Filters>,
    pub slope: f32,
    pub input: &'a [f32],
    pub gates: &'a [Gates<S>],
    pub output_gradient: &'a [f32],
}

pub struct Gradients {
    /// With respect to the input after its normalisation.
    pub normalised: Option<Vec<f32>>,
    pub kernel: Vec<f32>,
    pub bias: Vec<f32>,
}

impl<S: Simd, W: Scheme> Backward<'_, S, W> {
    pub fn run(&self) -> Gradients {
        let layout = &self.layout;
        let mut normalised = self.transposed.map(|_| vec![0.0; self.input.len()]);
        let images = layout.group().max(TASK);
        let step = images * layout.input_length();
        let mut parts = normalised.iter_mut().flat_map(|all| all.chunks_mut(step));
        let tasks: Vec<_> = self.input.chunks(step).map(|input| (input, parts.next())).collect();
        let lengths = [
            layout.framed_length(),
            layout.framed_length(),
            STRIP * W::PITCH * layout.input_width,
            STRIP * W::PITCH * layout.output_width,
            W::POINTS * W::POINTS * self.point_step(),
        ];
        let sums = tasks.into_par_iter().enumerate().map(|(task, (input, normalised))| {
            with_scratch::<S, _, _>(lengths, |scratch| {
                super::vectorised(
                    layout.simd,
                    #[inline(always)]
                    || self.task(task * images, input, normalised, scratch),
                )
            })
        });
        let mut kernel = super::total(sums.collect());
        let bias = kernel.split_off(9 * layout.inputs * layout.outputs);
        Gradients { normalised, kernel, bias }
    }

    /// Vectors from one point's gradient matrix to the next, with a gap to spare the cache sets.
    fn point_step(&self) -> usize {
        self.layout.inputs * self.layout.output_width + PANEL
    }

    /// These images' share of the kernel's gradient, followed by that of the bias.
    #[inline(always)]
    fn task(
        &self,
        first_image: usize,
        input: &[f32],
        mut normalised: Option<&mut [f32]>,
        [framed, framed_gradient, points, products, filters]: [&mut [S::f32s]; 5],
    ) -> Vec<f32> {
        let (layout, simd) = (&self.layout, self.layout.simd);
        let mut sums = vec![0.0; (9 * layout.inputs + 1) * layout.outputs];
        let (kernel, bias) = sums.split_at_mut(9 * layout.inputs * layout.outputs);
        let step = layout.group() * layout.input_length();
        for (group, input) in input.chunks(step).enumerate() {
            let image = first_image + group * layout.group();
            layout.frame(input, self.moments, framed);
            if normalised.is_some() {
                framed_gradient.fill(simd.splat_f32s(0.0));
            }
            for strip in layout.strips(input) {
                layout.to_points(framed, strip.clone(), points);
                self.to_products(image, strip.clone(), products, bias);
                let add = group > 0 || strip.start > 0;
                self.to_filters(strip.len(), points, products, filters, add);
                if let Some(transposed) = self.transposed {
                    transposed.multiply::<S, W>(simd, strip.len(), products, points);
                    self.add_to_frame(strip, points, framed_gradient);
                }
            }
            if let Some(normalised) = &mut normalised {
                self.unframe(framed_gradient, &mut normalised[group * step..][..input.len()]);
            }
        }
        self.to_kernel(filters, kernel);
        sums
    }

    /// Takes the gradient back through the activation, the pooling and the output transform.
    #[inline(always)]
    fn to_products(
        &self,
        first_image: usize,
        strip: Range<usize>,
        products: &mut [S::f32s],
        bias: &mut [f32],
    ) {
        let (layout, simd) = (&self.layout, self.layout.simd);
        let output_gradient = &self.output_gradient[first_image * layout.output_length()..];
        let gates = &self.gates[first_image * layout.gates_length()..];
        for vector in 0..layout.output_width {
            let mut bias_sum = load(simd, bias, vector);
            for (place, patch) in strip.clone().enumerate() {
                let above = layout.read_output(output_gradient, patch, vector);
                let gates = gates[patch * layout.output_width + vector];
                let pixels = gates.backward::<W>(simd, &above, self.slope, &mut bias_sum);
                let (start, steps) = Layout::<S, W>::in_strip(place, vector, layout.output_width);
                let mut products = Square::new(&mut products[start..], W::POINTS, steps);
                const { W::OUTPUT.transposed() }.apply(
                    simd,
                    #[inline(always)]
                    |y, x| pixels[y][x],
                    #[inline(always)]
                    |y, x, value| products[[y, x]] = value,
                );
            }
            store(simd, bias, vector, bias_sum);
        }
    }

    /// The gradient of each point's matrix, summed over the patches.
    #[inline(always)]
    fn to_filters(
        &self,
        patches: usize,
        points: &[S::f32s],
        products: &[S::f32s],
        filters: &mut [S::f32s],
        add: bool,
    ) {
        let layout = &self.layout;
        for (point, filter) in filters.chunks_exact_mut(self.point_step()).enumerate() {
            let product = Product::<S> {
                rows: layout.inputs,
                depth: patches,
                width: layout.output_width,
                left: bytemuck::cast_slice(&points[point * layout.input_width..]),
                left_steps: [1, W::PITCH * layout.input_width * S::F32_LANES],
                right: &products[point * layout.output_width..],
                right_steps: [W::PITCH * layout.output_width, PANEL],
            };
            product.write(layout.simd, filter, layout.output_width, add);
        }
    }

    #[inline(always)]
    fn to_kernel(&self, filters: &[S::f32s], kernel: &mut [f32]) {
        let (layout, simd) = (&self.layout, self.layout.simd);
        let steps = [W::POINTS * self.point_step(), self.point_step()];
        for row in 0..layout.inputs {
            for vector in 0..layout.output_width {
                let start = row * layout.output_width + vector;
                let points = Square::new(&filters[start..], W::POINTS, steps);
                const { W::KERNEL.transposed() }.apply(
                    simd,
                    #[inline(always)]
                    |y, x| points[[y, x]],
                    #[inline(always)]
                    |y, x, value| {
                        let start = ((3 * y + x) * layout.inputs + row) * layout.outputs;
                        store(simd, &mut kernel[start..][..layout.outputs], vector, value);
                    },
                );
            }
        }
    }

    /// Patches overlap at their rims, so their gradients add up.
    #[inline(always)]
    fn add_to_frame(&self, strip: Range<usize>, points: &[S::f32s], framed: &mut [S::f32s]) {
        let (layout, simd) = (&self.layout, self.layout.simd);
        for (place, patch) in strip.enumerate() {
            for vector in 0..layout.input_width {
                let (start, steps) = Layout::<S, W>::in_strip(place, vector, layout.input_width);
                let points = Square::new(&points[start..], W::POINTS, steps);
                let (start, steps) = layout.in_frame(patch);
                let mut sums = Square::new(&mut framed[start + vector..], W::INPUT.columns, steps);
                const { W::INPUT.transposed() }.apply(
                    simd,
                    #[inline(always)]
                    |y, x| points[[y, x]],
                    #[inline(always)]
                    |y, x, value| sums[[y, x]] = simd.add_f32s(sums[[y, x]], value),
                );
            }
        }
    }

    #[inline(always)]
    fn unframe(&self, framed: &[S::f32s], images: &mut [f32]) {
        let layout = &self.layout;
        for (line, pixels) in images.chunks_exact_mut(layout.side * layout.inputs).enumerate() {
            let framed = &framed[layout.line_in_frame(line)];
            for column in 0..layout.side {
                let pixel = &mut pixels[column * layout.inputs..][..layout.inputs];
                for vector in 0..layout.input_width {
                    store(layout.simd, pixel, vector, framed[column * layout.input_width + vector]);
                }
            }
        }
    }
}
