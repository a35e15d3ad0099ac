//! How one block's images are cut into patches, and the steps that both passes share.

use std::marker::PhantomData;
use std::ops::Range;

use pulp::Simd;

use super::Moments;
use super::memory::{Square, load, store};
use super::winograd::Scheme;

/// Patches that are transformed and multiplied together, few enough to stay in cache.
pub const STRIP: usize = 32;

/// One vector of channels at each pixel of a patch. A pooled patch fills only the top left quarter.
pub type Pixels<S> = [[<S as Simd>::f32s; 4]; 4];

/// The sizes of one block's work. Images are square, and stored by row, column and channel.
pub struct Layout<S, W> {
    pub simd: S,
    /// Pixels along an input image.
    pub side: usize,
    /// Channels in.
    pub inputs: usize,
    /// Channels out.
    pub outputs: usize,
    /// Vectors to an input pixel.
    pub input_width: usize,
    /// Vectors to an output pixel.
    pub output_width: usize,
    /// Patches along an image, as a power of two.
    patch_bits: u32,
    scheme: PhantomData<fn() -> W>,
}

impl<S: Simd, W: Scheme> Layout<S, W> {
    pub fn new(simd: S, side: usize, inputs: usize, outputs: usize) -> Self {
        assert!(side.is_power_of_two() && side >= W::INPUT_STEP);
        Self {
            simd,
            side,
            inputs,
            outputs,
            input_width: inputs.div_ceil(S::F32_LANES),
            output_width: outputs.div_ceil(S::F32_LANES),
            patch_bits: (side / W::INPUT_STEP).ilog2(),
            scheme: PhantomData,
        }
    }

    /// Floats to an input image.
    pub fn input_length(&self) -> usize {
        self.side * self.side * self.inputs
    }

    /// Floats to an output image.
    pub fn output_length(&self) -> usize {
        self.output_side().pow(2) * self.outputs
    }

    /// Gates to an image: one for each vector of each patch.
    pub fn gates_length(&self) -> usize {
        self.output_width << (2 * self.patch_bits)
    }

    pub fn output_side(&self) -> usize {
        W::OUTPUT_STEP << self.patch_bits
    }

    /// The fewest images that fill a strip.
    pub fn group(&self) -> usize {
        STRIP.div_ceil(1 << (2 * self.patch_bits))
    }

    /// Vectors to a group of input images with their rims.
    pub fn framed_length(&self) -> usize {
        self.group() * (self.side + 2).pow(2) * self.input_width
    }

    /// The patches of a group of input images, a strip at a time.
    pub fn strips(&self, input: &[f32]) -> impl Iterator<Item = Range<usize>> + use<S, W> {
        let patches = (input.len() / self.input_length()) << (2 * self.patch_bits);
        (0..patches).step_by(STRIP).map(move |start| start..patches.min(start + STRIP))
    }

    /// A patch's image, row and column.
    #[inline(always)]
    fn place(&self, patch: usize) -> [usize; 3] {
        let mask = (1 << self.patch_bits) - 1;
        [patch >> (2 * self.patch_bits), (patch >> self.patch_bits) & mask, patch & mask]
    }

    /// Where a patch starts in framed images, and the steps to its next row and column.
    #[inline(always)]
    pub fn in_frame(&self, patch: usize) -> (usize, [usize; 2]) {
        let ([image, row, column], side) = (self.place(patch), self.side + 2);
        let pixel = (image * side + row * W::INPUT_STEP) * side + column * W::INPUT_STEP;
        (pixel * self.input_width, [side * self.input_width, self.input_width])
    }

    /// The pixels of one line of the images, counted through all of them, inside their frames.
    #[inline(always)]
    pub fn line_in_frame(&self, line: usize) -> Range<usize> {
        let framed_line = line + 2 * (line / self.side) + 1;
        let start = (framed_line * (self.side + 2) + 1) * self.input_width;
        start..start + self.side * self.input_width
    }

    /// Where a vector of a patch starts in output images, and the steps to its next row and column.
    #[inline(always)]
    fn in_output(&self, patch: usize, vector: usize) -> (usize, [usize; 2]) {
        let ([image, row, column], side) = (self.place(patch), self.output_side());
        let pixel = (image * side + row * W::OUTPUT_STEP) * side + column * W::OUTPUT_STEP;
        (pixel * self.outputs + vector * S::F32_LANES, [side * self.outputs, self.outputs])
    }

    /// Lanes past the last channel hold whatever follows it.
    #[inline(always)]
    pub fn read_output(&self, output: &[f32], patch: usize, vector: usize) -> Pixels<S> {
        let (start, [down, across]) = self.in_output(patch, vector);
        let mut pixels = [[self.simd.splat_f32s(0.0); 4]; 4];
        unrolled!((y, x) < W::OUTPUT_STEP, {
            pixels[y][x] = load(self.simd, &output[start + y * down + x * across..], 0);
        });
        pixels
    }

    #[inline(always)]
    pub fn write_output(
        &self,
        output: &mut [f32],
        patch: usize,
        vector: usize,
        pixels: &Pixels<S>,
    ) {
        let (start, [down, across]) = self.in_output(patch, vector);
        let channels = self.outputs - vector * S::F32_LANES;
        unrolled!((y, x) < W::OUTPUT_STEP, {
            store(
                self.simd,
                &mut output[start + y * down + x * across..][..channels],
                0,
                pixels[y][x],
            );
        });
    }

    /// Where a vector starts among the points of a strip, and the steps between its points.
    #[inline(always)]
    pub fn in_strip(place: usize, vector: usize, width: usize) -> (usize, [usize; 2]) {
        (place * W::PITCH * width + vector, [W::POINTS * width, width])
    }

    /// Normalises images into whole vectors, inside a rim of zeros.
    #[inline(always)]
    pub fn frame(&self, input: &[f32], moments: &Moments, framed: &mut [S::f32s]) {
        let simd = self.simd;
        let mut written = 0;
        for (line, pixels) in input.chunks_exact(self.side * self.inputs).enumerate() {
            let inside = self.line_in_frame(line);
            framed[written..inside.start].fill(simd.splat_f32s(0.0));
            written = inside.end;
            let framed = &mut framed[inside];
            for vector in 0..self.input_width {
                let mean = load(simd, &moments.mean, vector);
                let scale = load(simd, &moments.scale, vector);
                for column in 0..self.side {
                    // Spare lanes read on into the next pixel, and their scale of 0 clears them.
                    let value = load(simd, &pixels[column * self.inputs..], vector);
                    framed[column * self.input_width + vector] =
                        simd.mul_f32s(simd.sub_f32s(value, mean), scale);
                }
            }
        }
        framed[written..].fill(simd.splat_f32s(0.0));
    }

    /// Transforms a strip of framed input to the points.
    #[inline(always)]
    pub fn to_points(&self, framed: &[S::f32s], strip: Range<usize>, points: &mut [S::f32s]) {
        for (place, patch) in strip.enumerate() {
            for vector in 0..self.input_width {
                let (start, steps) = self.in_frame(patch);
                let pixels = Square::new(&framed[start + vector..], W::INPUT.columns, steps);
                let (start, steps) = Self::in_strip(place, vector, self.input_width);
                let mut points = Square::new(&mut points[start..], W::POINTS, steps);
                W::INPUT.apply(
                    self.simd,
                    #[inline(always)]
                    |y, x| pixels[[y, x]],
                    #[inline(always)]
                    |y, x, value| points[[y, x]] = value,
                );
            }
        }
    }
}
